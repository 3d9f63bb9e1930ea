"""Runs a suite on its reference solution, in the several ways that `proof.py` compares."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum, auto
from hashlib import blake2b

from grader.course.assignment import Assignment, is_module, visible_files
from grader.errors import GraderFault, NeedsAttention
from grader.judge.calls import QuestionCaller
from grader.judge.cases import Outcome, run_cases
from grader.judge.failures import describe, failure_words
from grader.judge.in_process import InProcess
from grader.judge.suite import Case, Plan, Suite
from grader.judge.survey import survey
from grader.processes.launcher import Launcher
from grader.processes.session import Budget, SandboxSession
from grader.submissions.model import Work
from grader.text import to_text


class Order(Enum):
    """The orders in which a plan is tried. Each is one that some submission would bring about."""

    AS_JUDGED = auto()
    # Last question first, so that each runs without the earlier ones, as it does when those are
    # lost. Then each question that uses others runs again, as when errors are carried forward.
    BACKWARDS = auto()
    # As judged, but after each question its cases run again and fail, as for a wrong answer.
    AFTER_SLIPS = auto()


@dataclass
class CaseReport:
    """How one case went for the reference."""

    case: str
    question: str
    hidden: bool
    calls_student: bool
    calls: int
    # A hash of the requests that it made.
    inputs: bytes
    failure: str


def from_the_top(suite: Suite, launcher: Launcher) -> tuple[Plan, list[CaseReport]]:
    """Run the suite as plain pytest would, and learn a plan from it."""
    for name, cases in suite.hidden.items():
        if not cases and suite.assignment.config.questions[name].points:
            raise GraderFault(f"The question {name} has no hidden case in test_hidden.py.")
    with _reference(launcher, suite) as new_caller:
        plan, outcomes = survey(suite, new_caller)
    return plan, _reports(suite, outcomes)


def try_plan(suite: Suite, launcher: Launcher, plan: Plan, order: Order) -> list[CaseReport]:
    """Run the suite by this plan, in this order."""
    config = suite.assignment.config
    suite.adopt(plan)
    names = config.marking_order()
    parts = [side[name] for side in (suite.public, suite.hidden) for name in names if side[name]]
    if order is not Order.AS_JUDGED:
        # No order can change a recorded case.
        parts = [cases for cases in parts if not all(map(suite.recording, cases))]
    if order is Order.BACKWARDS:
        parts.reverse()
        parts += [cases for cases in parts if config.dependencies(cases[0].question)]
    if order is not Order.AS_JUDGED and len(parts) < 2:
        return []
    outcomes: list[Outcome] = []
    with _reference(launcher, suite) as new_caller:
        for cases in parts:
            outcomes += run_cases(suite, cases, new_caller(cases[0].question))
            if order is Order.AFTER_SLIPS:
                # A fault that only a wrong answer brings out is reported for that student.
                with suppress(GraderFault):
                    run_cases(suite, cases, QuestionCaller(suite.student, InProcess({}), Budget(1)))
    return _reports(suite, outcomes)


@contextmanager
def _reference(launcher: Launcher, suite: Suite) -> Iterator[Callable[[str], QuestionCaller]]:
    """The reference in a sandbox. Gives a way to start a question's calls to it."""
    assignment, config = suite.assignment, suite.assignment.config
    work = staff_work(assignment, to_text(assignment.reference.read_bytes()))
    session = SandboxSession(launcher, assignment, work)

    def new_caller(name: str) -> QuestionCaller:
        may_change = config.questions[name].may_change_arguments
        return QuestionCaller(
            suite.student, session, Budget(config.limits.seconds), may_change=may_change
        )

    try:
        session.load()
        yield new_caller
    except NeedsAttention as error:
        raise GraderFault(f"The reference cannot be loaded. {error}") from None
    finally:
        session.close()


def _reports(suite: Suite, outcomes: Iterable[Outcome]) -> list[CaseReport]:
    cases = {case.id: case for case in suite.cases()}
    return [_summary(suite, cases[outcome.case], outcome) for outcome in outcomes]


def _summary(suite: Suite, case: Case, outcome: Outcome) -> CaseReport:
    # A shared fixture's teardown follows whichever case comes last, so its calls are left out.
    calls = outcome.calls[: outcome.teardown]
    inputs = blake2b(b"".join(call.frame for call in calls)).digest()
    words = failure_words(describe(outcome, suite.assignment, 60)) if outcome.cause else ""
    return CaseReport(
        case.id, case.question, case.hidden, bool(outcome.calls), len(calls), inputs, words
    )


def staff_work(assignment: Assignment, source: str) -> Work:
    """The course's own code as a submission, with the helper modules beside the reference.

    Where such a helper completes a module of the handout, only the reference itself gets it.
    """
    is_reference = source == to_text(assignment.reference.read_bytes())
    helpers = {
        name: path.read_bytes()
        for name, path in visible_files(assignment.reference.parent).items()
        if is_module(name) and name != "mistakes.py" and not name.startswith("alternatives/")
        if is_reference or name not in assignment.data
    }
    name = assignment.reference.name
    return Work(name, name, {**helpers, name: source.encode()})
