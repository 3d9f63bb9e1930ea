"""Grading the reference as a student. If it loses anything, no mark can be trusted.

The suite is first run as plain pytest would run it. That gives a plan (`judging/survey.py`), which
is used only if the reference then fares the same under it, in more than one order of the questions.
"""

import pickle
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from grader.confining.process import Launcher
from grader.course.assignment import Assignment
from grader.errors import GraderFault
from grader.judging.suite import Plan, Suite
from grader.running.experiments import Order, Seen, from_the_top, try_plan
from grader.running.machine import Machine
from grader.running.marker import Marker
from grader.running.pool import in_forks

DIED = "The judge was killed, or a test ran without end."
_INDEPENDENCE = (
    "Each question is marked by itself, and may be marked twice, so build what the case needs in "
    "the case itself or in a fixture."
)

# Something done with a suite in which no case has run yet.
Experiment = Callable[[Marker], Any]


def judge_seconds(assignment: Assignment) -> float:
    """A judge's own CPU time: mostly it waits, but it also serves the student's call-backs."""
    return 20 + 2 * assignment.config.limits.seconds * len(assignment.config.questions)


def jobs_for(suite: Suite, machine: Machine) -> int:
    """How many judges may run at once: one, if they would write to the same file."""
    return 1 if suite.plan and suite.plan.shares_files else machine.jobs


def in_a_fork(marker: Marker, experiment: Experiment) -> Any:
    def work(_: object, slot: int) -> bytes:
        # Pickled by our own judge: it holds the suite's values, and nothing of a sandbox's.
        try:
            return pickle.dumps(experiment(marker))
        except (GraderFault, OSError) as fault:
            return pickle.dumps(GraderFault(str(fault)))

    _ = marker.suite.start
    [(_, _, data)] = in_forks([True], 1, work, judge_seconds(marker.assignment))
    outcome = pickle.loads(data) if data else GraderFault(DIED)
    if isinstance(outcome, GraderFault):
        raise outcome
    return outcome


def prove(afresh: Callable[[Experiment], Any], launcher: Launcher) -> Plan:
    """A plan by which the suite can be run. Raises GraderFault if there is none."""

    def under(plan: Plan, order: Order = Order.AS_JUDGED) -> list[Seen]:
        return list(afresh(partial(try_plan, launcher, plan, order)))

    def fault_of(plan: Plan) -> str:
        for order in Order:
            run = under(plan, order)
            fault = _failure(run, in_pytest) or _other_calls(run, in_pytest, plan)
            if fault or (order is Order.AS_JUDGED and (fault := _untouched(run))):
                return fault
        return ""

    surveyed, from_top = afresh(partial(from_the_top, launcher))
    in_pytest = {seen.case: seen for seen in from_top if not seen.failure}
    # The quickest plan comes first, and the plainest last.
    plans: list[Plan] = [surveyed]
    if surveyed.stateful:
        alone = replace(surveyed, scripts={}, apart=set(surveyed.generators))
        plans = [_keep_apart(surveyed, under(alone), under(replace(surveyed, scripts={}))), alone]
    if plans[0].scripts:
        plans.insert(1, replace(plans[0], scripts={}))
    for plan in plans[:-1]:
        if not fault_of(plan):
            return plan
    if fault := fault_of(plans[-1]):
        raise GraderFault(fault)
    return plans[-1]


def check_reference(launcher: Launcher, marker: Marker) -> None:
    """The short proof, for a suite that has its plan and has been given other inputs."""
    assert marker.suite.plan is not None
    if fault := _failure(try_plan(launcher, marker.suite.plan, Order.AS_JUDGED, marker), {}):
        raise GraderFault(fault)


def _keep_apart(plan: Plan, alone: list[Seen], among_others: list[Seen]) -> Plan:
    """Find the questions that would take the reference's answer for the student's.

    A suite may keep an answer so as not to ask twice. If another question's case has run before,
    on the reference, it is the reference's answer that is kept, and fewer calls are made.
    """
    apart: set[str] = set()
    for part in dict.fromkeys((seen.question, seen.hidden) for seen in alone):
        own, helped = (
            [seen for seen in run if (seen.question, seen.hidden) == part]
            for run in (alone, among_others)
        )
        if not any(seen.failure for seen in own):
            if any(a.calls > b.calls for a, b in zip(own, helped, strict=False)):
                apart |= {seen.case for seen in own}
            continue
        failing = {seen.case for seen in own if seen.failure}
        for seen in helped:
            if seen.case in failing and not seen.failure and not seen.touches:
                raise GraderFault(
                    f"{seen.case} calls nothing of the student's, and checks what a case of "
                    f"another question left. {_INDEPENDENCE}"
                )
    scripts = {case: script for case, script in plan.scripts.items() if case not in apart}
    return replace(plan, scripts=scripts, apart=apart)


def _failure(run: list[Seen], in_pytest: dict[str, Seen]) -> str:
    for seen in run:
        if seen.failure and seen.case in in_pytest:
            return (
                f"{seen.case} depends on what ran before it. The reference passes it when the file "
                f"is run once from the top, and otherwise fails {seen.failure} {_INDEPENDENCE}"
            )
        if seen.failure:
            return f"The reference fails {seen.failure}"
    return ""


def _other_calls(run: list[Seen], in_pytest: dict[str, Seen], plan: Plan) -> str:
    """A case that lacks what another left may still pass, by checking nothing.

    Other inputs alone do no harm, unless they come of a skipped case.
    """
    for seen in run:
        plain = in_pytest.get(seen.case, seen)
        if (plain.calls and not seen.calls) or (plan.scripts and seen.inputs != plain.inputs):
            return (
                f"{seen.case} depends on what ran before it: it makes other calls when the file "
                f"is run once from the top. {_INDEPENDENCE}"
            )
    return ""


def _untouched(run: list[Seen]) -> str:
    touched = {seen.question for seen in run if seen.hidden and seen.touches}
    for seen in run:
        if seen.hidden and seen.question not in touched:
            return (
                f"No hidden case of {seen.question} uses the student's code, so everyone would get "
                "its marks. Call it through the `student` fixture: importing the assignment's "
                "module gives the reference."
            )
    return ""
