"""The runs of a suite on its reference that the proof is made of."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum, auto
from hashlib import blake2b

from grader.confining.process import Launcher
from grader.confining.session import Budget, Session
from grader.errors import GraderFault, NeedsAttention
from grader.judging.cases import Outcome, describe, run_cases
from grader.judging.inprocess import InProcess
from grader.judging.student import Line
from grader.judging.suite import Case, Plan, Suite
from grader.judging.survey import survey
from grader.running.marker import Marker, failure_words, staff_work
from grader.text import to_text


class Order(Enum):
    AS_JUDGED = auto()
    # Of any two questions the later comes first, as when the earlier is lost. Then those that
    # errors can be carried into come again.
    BACKWARDS = auto()
    # As judged, but each question comes after the others' cases have been cut short.
    AFTER_SLIPS = auto()


@dataclass
class Seen:
    """How one case went for the reference. `inputs` is a digest of its calls."""

    case: str
    question: str
    hidden: bool
    touches: bool
    calls: int
    inputs: bytes
    failure: str


def from_the_top(launcher: Launcher, marker: Marker) -> tuple[Plan, list[Seen]]:
    """Run the suite as plain pytest would."""
    for name, cases in marker.suite.hidden.items():
        if not cases and marker.assignment.config.questions[name].points:
            raise GraderFault(f"The question {name} has no hidden case in test_hidden.py.")
    with _reference(launcher, marker.suite) as new_line:
        plan, outcomes = survey(marker.suite, new_line)
    return plan, _seen(marker.suite, outcomes)


def try_plan(launcher: Launcher, plan: Plan, order: Order, marker: Marker) -> list[Seen]:
    suite, config = marker.suite, marker.assignment.config
    suite.adopt(plan)
    names = config.marking_order()
    parts = [side[name] for side in (suite.public, suite.hidden) for name in names if side[name]]
    if order is not Order.AS_JUDGED:
        # No order can change a recorded case.
        parts = [cases for cases in parts if not all(map(suite.script, cases))]
    if order is Order.BACKWARDS:
        parts.reverse()
        parts += [cases for cases in parts if config.dependencies(cases[0].question)]
    if order is not Order.AS_JUDGED and len(parts) < 2:
        return []
    outcomes: list[Outcome] = []
    with _reference(launcher, suite) as new_line:
        for cases in parts:
            outcomes += run_cases(suite, cases, new_line(cases[0].question))
            if order is Order.AFTER_SLIPS:
                # A fault that only a wrong answer brings out is reported for that student.
                with suppress(GraderFault):
                    run_cases(suite, cases, Line(suite.student, InProcess({}), Budget(1)))
    return _seen(suite, outcomes)


@contextmanager
def _reference(launcher: Launcher, suite: Suite) -> Iterator[Callable[[str], Line]]:
    """The reference in a sandbox. Gives a way to start a question's calls to it."""
    assignment, config = suite.assignment, suite.assignment.config
    work = staff_work(assignment, to_text(assignment.reference.read_bytes()))
    session = Session(launcher, assignment, work)

    def new_line(name: str) -> Line:
        may_change = config.questions[name].may_change_arguments
        return Line(suite.student, session, Budget(config.limits.seconds), may_change=may_change)

    try:
        session.open()
        yield new_line
    except NeedsAttention as error:
        raise GraderFault(f"The reference cannot be loaded. {error}") from None
    finally:
        session.close()


def _seen(suite: Suite, outcomes: Iterable[Outcome]) -> list[Seen]:
    cases = {case.id: case for case in suite.cases()}
    return [_summary(suite, cases[outcome.case], outcome) for outcome in outcomes]


def _summary(suite: Suite, case: Case, outcome: Outcome) -> Seen:
    # A shared fixture ends after whichever case comes last, so its calls are no case's own.
    calls = outcome.calls[: outcome.teardown]
    inputs = blake2b(b"".join(call.frame for call in calls)).digest()
    words = failure_words(describe(outcome, suite.assignment, 60)) if outcome.cause else ""
    return Seen(case.id, case.question, case.hidden, bool(outcome.calls), len(calls), inputs, words)
