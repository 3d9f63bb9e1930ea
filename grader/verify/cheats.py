"""Made from the reference: cheats that must fail, and a twin that must pass."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from grader.judge.calls import Call
from grader.judge.proxy import Remote
from grader.sandbox import wire

Function = Callable[..., Any]
Impostor = Callable[[str, Function], Function]


def _each_number(value: Any, change: Function, word: str | None = None) -> Any:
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


def altered(right: Function, change: Function, word: str | None = None) -> Function:
    """`right` with each array of numbers changed, in its result or in any part of an object."""

    class Altered:
        def __init__(self, real: Any) -> None:
            self._real = real

        def __getattr__(self, name: str) -> Any:
            return alter(getattr(self._real, name), self)

    def alter(value: Any, owner: Altered | None = None) -> Any:
        if owner is not None and value is owner._real:
            return owner
        if callable(value):
            return lambda *args, **kwargs: alter(value(*args, **kwargs), owner)
        if hasattr(value, "__dict__"):
            return Altered(value)
        return _each_number(value, change, word)

    return alter(right)  # type: ignore[no-any-return]


def _filled(number: int) -> Impostor:
    """The right shape, and nothing else."""
    return lambda name, right: altered(right, lambda a: np.full_like(a, number), str(number))


def _key(args: Any, kwargs: Any) -> bytes:
    return wire.encode([args, kwargs], lambda _: None)


def cheats(public_calls: list[Call]) -> Iterator[tuple[str, Impostor]]:
    yield "returning zeros", _filled(0)
    yield "returning ones", _filled(1)
    for constant in (None, 0.0, 1.0):
        yield f"returning {constant}", lambda name, right, c=constant: lambda *args, **kwargs: c  # type: ignore[misc]
    for index in range(3):
        yield f"returning argument {index + 1}", lambda name, right, i=index: lambda *args: args[i]  # type: ignore[misc]
    answers: dict[str, dict[bytes, Any]] = {}
    for call in public_calls:
        request = call.request()
        if not isinstance(call.reply.value, Remote):
            key = _key(request.args, request.kwargs or {})
            answers.setdefault(call.name, {})[key] = call.reply.value

    def table(name: str, right: Function) -> Function:
        known = answers.get(name, {b"": None})
        return lambda *args, **kwargs: known.get(_key(args, kwargs), next(iter(known.values())))

    yield "a table of the public answers", table


def rounding_twin(name: str, right: Function) -> Function:
    """The reference as another sound formula would give it: different in the last few digits."""

    def twin(*args: Any, **kwargs: Any) -> Any:
        value, trace = right(*args, **kwargs), sys.gettrace()
        sys.settrace(
            None
        )  # the lines below are not the solution's, so `count_lines` must miss them
        try:
            return _nudged(value, [args, kwargs])
        finally:
            sys.settrace(trace)

    return twin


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
    """The reference with a fixed answer changed: each number moved, or each choice made a word."""

    def changed(value: Any, word: str) -> Any:
        if callable(value):
            return lambda *args, **kwargs: changed(value(*args, **kwargs), word)
        if isinstance(value, str):
            return word if word.lower() != value.lower() else ""
        if isinstance(value, dict):
            # One entry is enough, since the entries may have different options.
            return {**value, **{key: changed(value[key], word) for key in list(value)[:1]}}
        if isinstance(value, list | tuple | set) and all(isinstance(item, str) for item in value):
            return [changed(item, word) for item in list(value)[:1]] + list(value)[1:]
        return _each_number(
            value, lambda a: ~a if a.dtype == bool else a + 1 if word < "c" else a * 0.5
        )

    for word in words:
        yield reference | {name: changed(reference.get(name), word) for name in functions}
