"""Running one question's cases, and putting each failure into words."""

from dataclasses import dataclass, replace
from itertools import groupby, islice, takewhile
from typing import Any
from unittest import SkipTest

import pytest

from grader.confining.session import Budget
from grader.course.assignment import Assignment
from grader.course.config import Limits
from grader.errors import GraderFault
from grader.judging.compare import Mismatch
from grader.judging.driver import Moment
from grader.judging.inprocess import InProcess
from grader.judging.scripts import play, sure_calls
from grader.judging.student import Call, Error, Halt, Line, Raised
from grader.judging.suite import Case, Suite
from grader.judging.values import show
from grader.results import Cause, Failure
from grader.sandbox import wire
from grader.text import clip

_MAX_FRAMES = 6


@dataclass
class Outcome:
    case: str
    calls: list[Call]
    cause: Cause | None
    raised: BaseException | None
    # Where in `calls` its fixtures began to end.
    teardown: int | None = None


def run_cases(suite: Suite, cases: list[Case], line: Line) -> list[Outcome]:
    """Run one question's cases. Once the question is lost, those left have no outcome.

    They meet the suite as plain pytest would leave it for them if every other question were
    answered rightly, whatever has really run before.
    """
    outcomes = []
    for _, group in groupby(cases, lambda case: case.hidden):
        of_one_file = list(group)
        recorded = list(takewhile(suite.script, of_one_file))
        outcomes += _play(suite, recorded, line)
        if (live := of_one_file[len(recorded) :]) and not line.lost:
            outcomes += _run_live(suite, live, line)
    return outcomes


def _play(suite: Suite, cases: list[Case], line: Line) -> list[Outcome]:
    scripts = [suite.script(case) or [] for case in cases]
    outcomes = []
    for index, (case, script) in enumerate(zip(cases, scripts, strict=True)):
        if line.lost:
            break
        if not index or len(scripts[index - 1]) > 1:
            line.send_ahead(sure_calls(scripts[index:]))
        line.start_case(case.id)
        raised = None
        try:
            play(script, line)
        except (Mismatch, Raised, Halt) as error:
            raised = error
        outcomes.append(outcome_of(case.id, line, raised))
    return outcomes


def _run_live(suite: Suite, cases: list[Case], line: Line) -> list[Outcome]:
    suite.rewind(cases[0])
    question, turns, outcomes = cases[0].question, suite.turns(cases), []
    stand_in = line
    if len(turns) > len(cases):
        names = InProcess(dict(vars(suite.reference)), suite.assignment.graded_names)
        stand_in = Line(suite.student, names, Budget(suite.assignment.config.limits.seconds))
    try:
        for index, case in enumerate(turns):
            following = next_through_pytest(turns, index)
            # A fixture may hold one of the student's objects, or one of the reference's.
            if following and (following.question == question) != (case.question == question):
                following = None
            if case.question != question:
                settings = suite.assignment.config.questions[case.question]
                stand_in.may_change = settings.may_change_arguments
                run_case(suite, case, following, stand_in)
            elif outcome := run_case(suite, case, following, line):
                outcomes.append(outcome)
    finally:
        suite.student._line = line
    return outcomes


def next_through_pytest(cases: list[Case], index: int) -> Case | None:
    """A plain case between two others must not end the fixtures that those two share."""
    if cases[index].plain:
        return None
    return next((case for case in islice(cases, index + 1, None) if not case.plain), None)


def run_case(suite: Suite, case: Case, following: Case | None, line: Line) -> Outcome | None:
    """Run a case as it is written. None if its question was lost before it."""
    # A case with fixtures still runs, so that pytest ends them; its calls are not sent.
    lost = line.lost
    if lost and case.plain:
        return None
    suite.student._line = line
    line.start_case(case.id)
    calls_at: dict[Moment, int] = {}
    raised = suite.run(case, following, lambda moment: calls_at.update({moment: len(line.calls)}))
    if isinstance(raised, GraderFault):
        raise raised
    if isinstance(raised, pytest.FixtureLookupError):
        raise GraderFault(f"{case.id}: there is no fixture '{raised.argname}' in its folder.")
    if isinstance(raised, OSError) and not isinstance(raised, Raised):
        raise GraderFault(f"{case.id}: {raised}")
    # pytest raises a shared fixture's error again in each later case, with no call to explain it.
    if isinstance(raised, Halt | Raised):
        first_time = vars(raised).setdefault("calls", line.calls)
        line.calls = line.calls or list(first_time)
    # Later subtests go on calling, but the feedback is about the call that failed.
    if calls_at.get(Moment.FIRST_FAILURE) and not line.lost:
        del line.calls[calls_at[Moment.FIRST_FAILURE] :]
    if lost:
        return None
    return replace(outcome_of(case.id, line, raised), teardown=calls_at.get(Moment.TEARDOWN))


def outcome_of(case: str, line: Line, raised: BaseException | None) -> Outcome:
    last = (line.lost or line.calls[-1]).reply if line.lost or line.calls else None
    cause = None
    if last and last.error and (line.lost or isinstance(raised, Halt | Raised)):
        cause = last.error.kind
    elif isinstance(raised, pytest.skip.Exception | pytest.xfail.Exception | SkipTest):
        cause = Cause.SKIPPED
    elif raised:
        cause = (
            Cause.NO_RETURN
            if last and not last.error and last.value is None
            else Cause.WRONG_ANSWER
        )
        if cause is Cause.NO_RETURN and b'"args"' not in line.calls[-1].frame:
            cause = Cause.NOT_WRITTEN  # a constant, or an attribute, that is still None
    elif not line.may_change and any(call.reply.changed for call in line.calls):
        cause = Cause.CHANGED_ARGUMENT
    return Outcome(case, line.calls, cause, raised)


def describe(outcome: Outcome, assignment: Assignment, most: int, digits: int = 7) -> Failure:
    """Everything about a failure. The reports decide how much of it a student may see."""
    assert outcome.cause is not None
    changing = [call for call in outcome.calls if call.reply.changed]
    call = changing[0] if outcome.cause is Cause.CHANGED_ARGUMENT else None
    call = call or (outcome.calls[-1] if outcome.calls else None)
    method, names = "", None
    if call and call.name:
        names = assignment.parameters.get(call.name)
    elif call:
        # A method is fetched by name in one call, and called without one in the next.
        method = next((each.name for each in reversed(outcome.calls) if each.name), "")
        names = assignment.method_parameters.get(method)
    arguments = _arguments(call, names or []) if call else {}
    inputs = tuple(f"{name} = {show(value, most, digits)}" for name, value in arguments.values())
    inputs = (f"{method}() with", *inputs) if method else inputs
    expected = got = message = ""
    frames: list[str] = []
    raised = outcome.raised
    if call and (error := call.reply.error) and error.kind is outcome.cause:
        message, frames = (
            _error_message(error, assignment.config.limits),
            error.traceback[-_MAX_FRAMES:],
        )
    elif isinstance(raised, Mismatch):
        message = (
            f"{raised.reason} ({raised.place})" if raised.place and raised.reason else raised.reason
        )
        if raised.values:
            got, expected = (show(value, most, digits) for value in raised.values)
    elif isinstance(raised, AssertionError | pytest.fail.Exception | pytest.skip.Exception):
        # After an author's own words, pytest appends its picture of the expression.
        message = str(raised).partition("\nassert ")[0].partition("\n +  where")[0]
    elif raised:
        message = f"The check could not use this result ({type(raised).__name__}: {raised})."
    if call and raised and not got and not call.reply.error:
        got = show(call.reply.value, most, digits)
    if outcome.cause in (Cause.NO_RETURN, Cause.NOT_WRITTEN):
        message = ""
    if call and call.reply.changed and not call.reply.error:
        for place in call.reply.changed.keys() & arguments.keys():
            after = show(call.reply.changed[place], most, digits)
            message += f" After the call, the caller's {arguments[place][0]} is {after}."
    return Failure(
        case=outcome.case.partition("::")[2],
        cause=outcome.cause,
        message=clip(message.strip(), 600),
        inputs=inputs,
        expected=expected,
        got=got,
        traceback=tuple(clip(frame, 240) for frame in frames),
    )


def _error_message(error: Error, limits: Limits) -> str:
    if limit := {
        Cause.TIME_LIMIT: f"{limits.seconds:g} s",
        Cause.MEMORY_LIMIT: f"{limits.memory_mb} MB",
        Cause.SCRATCH_LIMIT: f"{limits.scratch_mb} MB",
    }.get(error.kind):
        return f"The limit is {limit}."
    if error.kind is Cause.RAISED:
        return ": ".join(filter(None, [*error.types[:1], error.text]))
    silent = (Cause.NOT_WRITTEN, Cause.EXITED, Cause.ASKED_FOR_INPUT, Cause.ENDLESS_RECURSION)
    return "" if error.kind in silent else error.text


class _Named(str):
    def __repr__(self) -> str:
        return str(self)


def _arguments(call: Call, names: list[str]) -> dict[str, tuple[str, Any]]:
    """Each argument's name and value, by its position or keyword."""
    request = wire.decode(
        call.frame, lambda ref: _Named(f"<{ref.label or 'object'}>"), trusted=True
    )
    return {
        **{
            str(index): (names[index] if index < len(names) else f"argument {index + 1}", value)
            for index, value in enumerate(request.get("args", ()))
        },
        **{name: (name, value) for name, value in request.get("kwargs", {}).items()},
    }
