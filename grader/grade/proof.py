"""Proves a suite by grading its reference. If that loses anything, no mark can be trusted.

The suite is first run as plain pytest would run it. That gives a plan (`judge/survey.py`), which
is used only if the reference then fares the same under it, in more than one order of the questions.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from grader.course.assignment import Assignment
from grader.diagnose.mistakes import load_mistakes
from grader.errors import GraderFault
from grader.grade.reference_runs import CaseReport, Order, from_the_top, try_plan
from grader.judge.suite import Plan, Suite, open_suite
from grader.processes.forks import in_forks
from grader.processes.launcher import Launcher
from grader.processes.pool import SandboxPool

DIED = "The judge was killed, or a test ran without end."
_INDEPENDENCE = (
    "Each question is marked by itself, and may be marked twice, so build what the case needs in "
    "the case itself or in a fixture."
)

_T = TypeVar("_T")


def judge_seconds(assignment: Assignment) -> float:
    """The CPU time that one judge may use. Mostly it waits, but it also runs call-backs."""
    return 20 + 2 * assignment.config.limits.seconds * len(assignment.config.questions)


def jobs_for(suite: Suite, pool: SandboxPool) -> int:
    """How many judges may run at once: one, if they would write to the same file."""
    return 1 if suite.plan and suite.plan.shares_files else pool.jobs


def _in_a_fork(suite: Suite, run: Callable[[Suite], _T]) -> _T:
    """Do something with a copy of the suite, so that no case has run in the suite itself."""

    def work(_: None, slot: int) -> _T | GraderFault:
        try:
            return run(suite)
        except (GraderFault, OSError) as fault:
            return GraderFault(str(fault))

    _ = suite.start  # taken here once, and not in each fork
    [(_, _, outcome)] = in_forks([None], 1, work, judge_seconds(suite.assignment))
    if outcome is None:
        raise GraderFault(DIED)
    if isinstance(outcome, GraderFault):
        raise outcome
    return outcome


def prove(assignment: Assignment, launcher: Launcher, suite: Suite | None) -> Plan:
    """A plan by which the suite can be run. Raises GraderFault if there is none.

    Each trial runs in a fork of `suite`. Where there is no fork, pass None: each then
    collects the suite anew.
    """

    def afresh(run: Callable[[Suite], _T]) -> _T:
        if suite:
            return _in_a_fork(suite, run)
        with open_suite(assignment) as own:
            load_mistakes(own)  # as in grading, where what they import is part of the suite's state
            return run(own)

    def under(plan: Plan, order: Order = Order.AS_JUDGED) -> list[CaseReport]:
        return afresh(lambda fresh: try_plan(fresh, launcher, plan, order))

    def fault_of(plan: Plan) -> str:
        for order in Order:
            run = under(plan, order)
            fault = _failure(run, in_pytest) or _other_calls(run, in_pytest, plan)
            if fault or (order is Order.AS_JUDGED and (fault := _untouched(run))):
                return fault
        return ""

    surveyed, from_top = afresh(lambda fresh: from_the_top(fresh, launcher))
    in_pytest = {report.case: report for report in from_top if not report.failure}
    # Up to three plans, fastest first: with recordings, without them, and with no case seeing what
    # another question's cases changed. The first under which the reference passes is taken.
    plans: list[Plan] = [surveyed]
    if surveyed.stateful:
        alone = replace(surveyed, recordings={}, apart=set(surveyed.generators))
        plans = [
            _keep_apart(surveyed, under(alone), under(replace(surveyed, recordings={}))),
            alone,
        ]
    if plans[0].recordings:
        plans.insert(1, replace(plans[0], recordings={}))
    for plan in plans[:-1]:
        if not fault_of(plan):
            return plan
    if fault := fault_of(plans[-1]):
        raise GraderFault(fault)
    return plans[-1]


def check_reference(suite: Suite, launcher: Launcher) -> None:
    """A short proof, for a suite that has its plan and has been given one student's own inputs."""
    plan = suite.plan
    assert plan is not None
    run = _in_a_fork(suite, lambda fresh: try_plan(fresh, launcher, plan, Order.AS_JUDGED))
    if fault := _failure(run, {}):
        raise GraderFault(fault)


def _keep_apart(plan: Plan, alone: list[CaseReport], among_others: list[CaseReport]) -> Plan:
    """The plan, with `apart` set to the cases that must not run after other questions' cases.

    A suite may cache what a function returned, so as not to call it twice. Other questions' cases
    are run on the reference, so a later case would take the reference's cached result for the
    student's. Such a case makes fewer calls `among_others` than `alone`.
    """
    apart: set[str] = set()
    for part in dict.fromkeys((report.question, report.hidden) for report in alone):
        own, helped = (
            [report for report in run if (report.question, report.hidden) == part]
            for run in (alone, among_others)
        )
        if not any(report.failure for report in own):
            if any(a.calls > b.calls for a, b in zip(own, helped, strict=False)):
                apart |= {report.case for report in own}
            continue
        failing = {report.case for report in own if report.failure}
        for report in helped:
            if report.case in failing and not report.failure and not report.calls_student:
                raise GraderFault(
                    f"{report.case} calls nothing of the student's, and checks what a case of "
                    f"another question left. {_INDEPENDENCE}"
                )
    recordings = {
        case: recording for case, recording in plan.recordings.items() if case not in apart
    }
    return replace(plan, recordings=recordings, apart=apart)


def _failure(run: list[CaseReport], in_pytest: dict[str, CaseReport]) -> str:
    """Words for the first case that the reference failed, if any."""
    for report in run:
        if report.failure and report.case in in_pytest:
            return (
                f"{report.case} depends on what ran before it. The reference passes it when the "
                f"file is run once from the top, and otherwise fails {report.failure} "
                + _INDEPENDENCE
            )
        if report.failure:
            return f"The reference fails {report.failure}"
    return ""


def _other_calls(run: list[CaseReport], in_pytest: dict[str, CaseReport], plan: Plan) -> str:
    """Words for the first case whose calls are not those that it makes under plain pytest.

    A case that lacks what another left behind may still pass, by checking nothing. Other inputs do
    no harm in themselves, unless they come of replaying an earlier case in place of running it.
    """
    for report in run:
        plain = in_pytest.get(report.case, report)
        if (plain.calls and not report.calls) or (
            plan.recordings and report.inputs != plain.inputs
        ):
            return (
                f"{report.case} depends on what ran before it: it makes other calls when the file "
                f"is run once from the top. {_INDEPENDENCE}"
            )
    return ""


def _untouched(run: list[CaseReport]) -> str:
    """Words for the first question whose hidden cases never call the student's code."""
    touched = {report.question for report in run if report.hidden and report.calls_student}
    for report in run:
        if report.hidden and report.question not in touched:
            return (
                f"No hidden case of {report.question} uses the student's code, so everyone would "
                "get its marks. Call it through the `student` fixture: importing the assignment's "
                "module gives the reference."
            )
    return ""
