"""Describes a failed case in full: its inputs, what was expected, what came back and where."""

from collections.abc import Iterable
from functools import partial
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
    """Everything about a failure. The reports decide how much of it a student may see.

    Each value is cut to `most` numbers, of `digits` digits each.
    """
    assert outcome.cause is not None
    shown = partial(show, most=most, digits=digits)
    call, raised = _failing_call(outcome), outcome.raised
    error = call.reply.error if call else None
    method, arguments = _method_and_arguments(call, outcome, assignment) if call else ("", {})
    inputs = [f"{name} = {shown(value)}" for name, value in arguments.values()]
    if method:
        inputs.insert(0, f"{method}() with")

    expected, got, frames = "", "", []
    if error and error.kind is outcome.cause:
        message = _error_message(error, assignment.config.limits)
        frames = error.traceback[-_MAX_FRAMES:]
    else:
        message = _checks_message(raised)
        if isinstance(raised, Mismatch) and raised.values:
            got, expected = map(shown, raised.values)
    if outcome.cause in (Cause.NO_RETURN, Cause.NOT_WRITTEN):
        message = ""
    if call and not error:
        if raised and not got:
            got = shown(call.reply.value)
        for place, (name, _) in arguments.items():
            if place in call.reply.changed:
                after = shown(call.reply.changed[place])
                message += f" After the call, the caller's {name} is {after}."
    return Failure(
        case=outcome.case.partition("::")[2],
        cause=outcome.cause,
        message=clip(message.strip(), 600),
        inputs=tuple(inputs),
        expected=expected,
        got=got,
        traceback=tuple(clip(frame, 240) for frame in frames),
    )


def _failing_call(outcome: Outcome) -> Call | None:
    if outcome.cause is Cause.CHANGED_ARGUMENT:
        return next(call for call in outcome.calls if call.reply.changed)
    return outcome.calls[-1] if outcome.calls else None


def _method_and_arguments(
    call: Call, outcome: Outcome, assignment: Assignment
) -> tuple[str, dict[str, tuple[str, Any]]]:
    """The method's name, or "" for a function, and the arguments as the template names them."""
    if call.name:
        return "", _arguments(call, assignment.parameters.get(call.name, []))
    # A method is fetched by name in one call, and called without a name in the next.
    method = next((each.name for each in reversed(outcome.calls) if each.name), "")
    return method, _arguments(call, assignment.method_parameters.get(method, []))


def _checks_message(raised: BaseException | None) -> str:
    """What the case itself had to say, where the student's code returned a value."""
    if isinstance(raised, Mismatch):
        has_both = raised.place and raised.reason
        return f"{raised.reason} ({raised.place})" if has_both else raised.reason
    if isinstance(raised, AssertionError | pytest.fail.Exception | pytest.skip.Exception):
        # After an author's own words, pytest appends its picture of the expression.
        return str(raised).partition("\nassert ")[0].partition("\n +  where")[0]
    if raised:
        return f"The check could not use this result ({type(raised).__name__}: {raised})."
    return ""


def _error_message(error: Error, limits: Limits) -> str:
    if limit := {
        Cause.TIME_LIMIT: f"{limits.seconds:g} s",
        Cause.MEMORY_LIMIT: f"{limits.memory_mb} MB",
        Cause.SCRATCH_LIMIT: f"{limits.scratch_mb} MB",
    }.get(error.kind):
        return f"The limit is {limit}."
    if error.kind.is_exception:
        return ": ".join(filter(None, [*error.types[:1], error.text]))
    return "" if error.kind.is_interruption else error.text


class _Unquoted(str):
    """Text that is shown without quotes, for a function that a case passed."""

    def __repr__(self) -> str:
        return str(self)


def _arguments(call: Call, names: list[str]) -> dict[str, tuple[str, Any]]:
    """Each argument's name and value, by its position or keyword."""
    request = call.request(lambda ref: _Unquoted(f"<{ref.label or 'object'}>"))
    by_position = {
        str(index): names[index] if index < len(names) else f"argument {index + 1}"
        for index in range(len(request.args or ()))
    }
    return {key: (by_position.get(key, key), value) for key, value in request.arguments.items()}


def failure_words(failure: Failure) -> str:
    """One line for the staff, about a case that the course's own code failed."""
    values = f"expected {failure.expected}, got {failure.got}" if failure.expected else ""
    details = filter(None, [failure.message, values, *failure.traceback[-1:]])
    return " ".join([f"{failure.case} ({failure.cause.value.replace('_', ' ')}).", *details])


def first_failure(checked: Iterable[Checks]) -> str:
    """`failure_words` for the first case that failed. It is empty if none did."""
    return next((failure_words(checks.failures[0]) for checks in checked if checks.failures), "")
