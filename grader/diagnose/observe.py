"""Says what can be seen in wrong answers to the public checks, where no known mistake fits."""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.causes import Cause
from grader.judge.calls import QuestionCaller
from grader.judge.cases import Outcome
from grader.judge.compare import Mismatch, is_close
from grader.judge.proxy import Remote
from grader.judge.show import show

_FACTORS = {0.5: "exactly half", 2: "exactly twice"}


def varies_between_calls(outcomes: list[Outcome], caller: QuestionCaller) -> str:
    """Make a call that gave a wrong answer once more, and say so if its answer is then another."""
    wrong = next((each for each in outcomes if each.cause is Cause.WRONG_ANSWER), None)
    if not wrong or len(wrong.calls) != 1 or wrong.calls[0].reply.error:
        return ""
    call = wrong.calls[0]
    again = caller.send(call.key, call.name, call.frame).reply
    if again.error or _has_objects(again.value) or is_close(again.value, call.reply.value):
        return ""
    return (
        "It gives a different answer each time on the same input. Does it use random "
        "numbers, or keep something from one call to the next?"
    )


def _has_objects(value: Any) -> bool:
    """Whether it holds one of the student's objects, which cannot be compared."""
    parts = value if isinstance(value, list | tuple) else [value]
    return any(isinstance(part, Remote) for part in parts)


def pattern_in(outcomes: list[Outcome]) -> str:
    """How the wrong numbers relate to the right ones, such as by a factor. Empty if they do not."""
    mismatches = [o.raised for o in outcomes if isinstance(o.raised, Mismatch) and o.raised.part]
    if not mismatches:
        return ""
    place = mismatches[0].place
    pairs = [m.part for m in mismatches if m.part and m.place == place]
    with np.errstate(all="ignore"):
        seen = _pattern(pairs)
        # A factor that depends on the input, such as N, shows within one answer only.
        if not seen and (seen := _pattern(pairs[:1])):
            seen = f"on this input, {seen}"
    seen = f"in {place}, {seen}" if place and seen else seen
    return f"{seen[0].upper()}{seen[1:]}." if seen else ""


def _pattern(pairs: list[tuple[NDArray[Any], NDArray[Any]]]) -> str:
    got, expected = pairs[0]
    if got.ndim == 2 and all(g.ndim == 2 and is_close(g.T, e) for g, e in pairs):
        return "the numbers are right, but the matrix is transposed"
    if got.shape != expected.shape:
        if expected.ndim == 1 and got.shape == (expected.size,) * 2:
            return "a square result like this comes of mixing a column with a flat vector"
        return ""
    if any(g.shape != e.shape or np.iscomplexobj(g) for g, e in pairs):
        return ""
    ours, right = (np.concatenate([pair[i].ravel() for pair in pairs]) * 1.0 for i in (0, 1))
    if not np.isfinite(ours).all():
        return "look for a division by zero, an overflow or a mean of nothing"
    subject = "every entry is" if expected.size > 1 else "the result is"
    if not ours.any():
        return f"{subject} 0"
    if is_close(-ours, right):
        return "the size is right, but the sign is reversed"
    if expected.ndim == 1 and all(is_close(g[::-1], e) for g, e in pairs):
        return "the numbers are right, but their order is reversed"
    # Any one number is some multiple of another, so a factor or an offset needs two to show.
    if len(set(right.round(9)) - {0}) > 1:
        largest = np.abs(right).argmax()
        factor, offset = ours[largest] / right[largest], ours[0] - right[0]
        if is_close(ours, factor * right):
            times = _FACTORS.get(round(factor, 6)) or f"{_simple(factor)} times"
            return f"{subject} {times} the expected one"
        if is_close(ours - offset, right):
            return f"{subject} too {'large' if offset > 0 else 'small'} by {show(abs(offset))}"
    for digits in range(7):
        if is_close(ours, right.round(digits), 1e-12):
            return f"{subject} rounded to {digits} decimals; return the number unrounded"
    if is_close(ours, np.trunc(right)):
        return f"{subject} cut to a whole number, as happens when it is stored in an integer array"
    return ""


def _simple(number: float) -> str:
    fraction = Fraction(number).limit_denominator(12)
    return str(fraction) if fraction and is_close(float(fraction), number) else show(number)
