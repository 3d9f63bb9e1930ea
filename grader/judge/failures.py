"""Describes a failed case in full: its inputs, what was expected, what came back and where."""

from collections.abc import Iterable
from typing import Any

import pytest

from grader.causes import Cause
from grader.course.assignment import Assignment
from grader.course.config import Limits
from grader.judge.calls import Call
from grader.judge.cases import Outcome
from grader.judge.compare import Mismatch
from grader.judge.show import show
from grader.results import Checks, Failure
from grader.sandbox.protocol import Error
from grader.text import clip

_MAX_FRAMES = 6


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
    return "" if error.kind.hides_error_text else error.text


class _Named(str):
    def __repr__(self) -> str:
        return str(self)


def _arguments(call: Call, names: list[str]) -> dict[str, tuple[str, Any]]:
    """Each argument's name and value, by its position or keyword."""
    request = call.request(lambda ref: _Named(f"<{ref.label or 'object'}>"))
    arguments = {
        str(index): (names[index] if index < len(names) else f"argument {index + 1}", value)
        for index, value in enumerate(request.args or ())
    }
    return arguments | {name: (name, value) for name, value in (request.kwargs or {}).items()}


def failure_words(failure: Failure) -> str:
    """One line for the staff, about a case that the course's own code failed."""
    values = f"expected {failure.expected}, got {failure.got}" if failure.expected else ""
    details = filter(None, [failure.message, values, *failure.traceback[-1:]])
    return " ".join([f"{failure.case} ({failure.cause.value.replace('_', ' ')}).", *details])


def first_failure(checked: Iterable[Checks]) -> str:
    """`failure_words` for the first case that failed. It is empty if none did."""
    return next((failure_words(checks.failures[0]) for checks in checked if checks.failures), "")
