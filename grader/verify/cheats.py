"""Builds stand-ins for the reference, to see whether a suite marks each as it should.

A cheat does no real work, and must fail. A result that differs only by rounding error must pass.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from grader.judge.calls import Call
from grader.judge.proxy import Remote
from grader.sandbox import wire

Function = Callable[..., Any]
# Given a graded function's name and the reference's version of it, returns one to use in its place.
Cheat = Callable[[str, Function], Function]


def cheats(public_calls: list[Call]) -> Iterator[tuple[str, Cheat]]:
    """Each way to seek marks without doing the work, with the words that describe it."""
    yield "returning zeros", _filled_with(0)
    yield "returning ones", _filled_with(1)
    for constant in (None, 0.0, 1.0):
        yield f"returning {constant}", _returning(constant)
    for index in range(3):
        yield f"returning argument {index + 1}", _returning_argument(index)
    yield "a table of the public answers", _looking_up(public_calls)


def _filled_with(number: int) -> Cheat:
    """Gives results of the right shape, in which every entry is this number."""
    return lambda name, right: altered(right, lambda a: np.full_like(a, number), str(number))


def _returning(constant: float | None) -> Cheat:
    return lambda name, right: lambda *args, **kwargs: constant


def _returning_argument(index: int) -> Cheat:
    return lambda name, right: lambda *args: args[index]


def _looking_up(public_calls: list[Call]) -> Cheat:
    """Gives the right result for the input of a public check, and the first of those otherwise."""

    def key(args: Any, kwargs: Any) -> bytes:
        return wire.encode([args, kwargs], lambda _: None)

    answers: dict[str, dict[bytes, Any]] = {}
    for call in public_calls:
        request, value = call.request(), call.reply.value
        if not isinstance(value, Remote):
            answers.setdefault(call.name, {})[key(request.args, request.kwargs or {})] = value

    def cheat(name: str, right: Function) -> Function:
        known = answers.get(name, {b"": None})
        return lambda *args, **kwargs: known.get(key(args, kwargs), next(iter(known.values())))

    return cheat


def with_rounding_error(right: Function) -> Function:
    """`right` as another sound formula would give it: different in the last few digits."""

    def inexact(*args: Any, **kwargs: Any) -> Any:
        value, trace = right(*args, **kwargs), sys.gettrace()
        # The lines below are not the solution's, so `count_lines` must not count them.
        sys.settrace(None)
        try:
            return _nudged(value, [args, kwargs])
        finally:
            sys.settrace(trace)

    return inexact


def _nudged(value: Any, inputs: Any) -> Any:
    given: list[Any] = [np.zeros(0)]

    def note(array: Any) -> Any:
        given.append(array.ravel())
        return array

    def nudge(array: Any) -> Any:
        if array.dtype.kind != "f":
            return array
        # Whole numbers, and numbers copied from the input, come out exactly in any formula.
        exact = (array == array.round()) | np.isin(array, np.concatenate(given))
        return np.where(exact, array, array * (1 + 1e-13))

    _each_number(inputs, note)
    return _each_number(value, nudge)


def other_answers(
    reference: dict[str, Any], functions: Sequence[str], words: Sequence[str]
) -> Iterator[dict[str, Any]]:
    """For each word, the reference's names with a wrong answer of the right form in `functions`."""
    for word in words:
        yield reference | {name: _other_answer(reference.get(name), word) for name in functions}


def _other_answer(value: Any, word: str) -> Any:
    """A choice becomes this word, a truth value its opposite, and a number another number."""
    if callable(value):
        return lambda *args, **kwargs: _other_answer(value(*args, **kwargs), word)
    if isinstance(value, str):
        return word if word.lower() != value.lower() else ""
    if isinstance(value, dict):
        # Only one entry is changed: the word may not be among the other entries' options.
        return {**value, **{key: _other_answer(value[key], word) for key in list(value)[:1]}}
    if isinstance(value, list | tuple | set) and all(isinstance(item, str) for item in value):
        return [_other_answer(item, word) for item in list(value)[:1]] + list(value)[1:]

    def moved(array: Any) -> Any:
        if array.dtype == bool:
            return ~array
        # A check may want a whole number, or one in a range. The words include "a" to "e", so
        # both of these changes get tried.
        return array + 1 if word < "c" else array * 0.5

    return _each_number(value, moved)


def altered(right: Function, change: Function, word: str | None = None) -> Function:
    """`right` with `change` applied to the numbers in its result, and `word` for its strings.

    If the result is an object, the same goes for its attributes and for what its methods return.
    """

    class Altered:
        """Stands in for an object, and alters whatever is read from it."""

        def __init__(self, real: Any) -> None:
            self._real = real

        def __getattr__(self, name: str) -> Any:
            return alter(getattr(self._real, name), self)

    def alter(value: Any, owner: Altered | None = None) -> Any:
        if owner is not None and value is owner._real:
            return owner  # a method such as `fit` returned `self`
        if callable(value):
            return lambda *args, **kwargs: alter(value(*args, **kwargs), owner)
        if hasattr(value, "__dict__"):
            return Altered(value)
        return _each_number(value, change, word)

    return alter(right)  # type: ignore[no-any-return]


def _each_number(value: Any, change: Function, word: str | None = None) -> Any:
    """Apply `change` to each number or array in plain data. A `word` replaces each string."""
    if isinstance(value, str) and word is not None:
        return word
    if isinstance(value, dict):
        return {key: _each_number(item, change, word) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_each_number(item, change, word) for item in value)
    if (
        isinstance(value, int | float | np.number | np.ndarray)
        and np.asarray(value).dtype.kind in "biuf"
    ):
        changed = change(np.asarray(value))
        return changed if isinstance(value, np.ndarray) else changed.item()
    return value
