"""Reads the stack to tell a call that the student chose from a library's own."""

import dis
import gc
from collections import ChainMap
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache, partial
from itertools import islice
from operator import attrgetter, methodcaller
from types import CodeType, FrameType
from typing import Any

import numpy as np
import numpy.random

from grader.sandbox.forbid.guards import parameters

# These run whatever they are handed, so what they call is the student's choice.
_THREAD_PACKAGES = ("threading", "concurrent", "multiprocessing")
# The bounds on the search of a call's arguments. It is deep enough for `agg(**{"v": ("a",
# partial(np.var))})`, and a longer list is taken to be data.
_MAX_DEPTH, _MAX_ITEMS = 5, 50
_DATA = {int, float, bool, type(None), np.ndarray, np.float64}
# The names of NumPy's ways to draw random numbers. The distributions `f` and `power` are left out,
# since those names nearly always mean something else.
_RANDOM_METHODS = {*np.random.__all__, *vars(np.random.Generator)} - {"f", "power", *vars(object)}
_HERE = globals()


def invoke(function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    """Call the student's function from a frame that counts as the student's own.

    So after `variance = np.var`, where no code of theirs runs, the call is still seen as theirs.
    """
    return function(*args, **kwargs)


def nearest_student(
    frame: FrameType | None, modules: Collection[str]
) -> tuple[FrameType | None, FrameType | None]:
    """The student's nearest frame from `frame` up, and the library frame that it called, if any."""
    library = None
    while frame is not None:
        names = frame.f_globals
        module = names.get("__name__")
        if module is None or module in modules or names is _HERE:
            break
        if str(module).partition(".")[0] not in _THREAD_PACKAGES:
            library = frame
        frame = frame.f_back
    return frame, library


def handed_to(frame: FrameType) -> list[Any]:
    """The strings and functions among a call's arguments, inside lists, dicts and partials too."""
    code, values = frame.f_code, frame.f_locals
    found: list[Any] = []
    _collect(map(values.get, parameters(code) + code.co_freevars), found, _MAX_DEPTH)
    return found


def _collect(values: Iterable[Any], found: list[Any], depth: int) -> None:
    for value in values:
        kind = type(value)
        if kind in _DATA:
            continue
        if kind is str or callable(value):
            found.append(value)
        if depth and (parts := _parts(value)):
            _collect(islice(parts, _MAX_ITEMS), found, depth - 1)


def _parts(value: Any) -> Iterable[Any]:
    kind = type(value)
    if issubclass(kind, dict):
        # Not the keys: in `agg({"var": "sum"})` that is the name of a column.
        return list(islice(dict.values(value), _MAX_ITEMS))
    if kind in (list, set) or issubclass(kind, tuple):
        return value  # type: ignore[no-any-return]
    if kind is partial:
        return value.func, value.args, value.keywords
    if kind is np.vectorize:
        return (value.pyfunc,)
    # pandas.NamedAgg is a dataclass.
    if kind in (methodcaller, attrgetter) or hasattr(kind, "__dataclass_fields__"):
        return [part for part in gc.get_referents(value) if part is not kind]
    return ()


def names_beside_random(frame: FrameType) -> list[Any]:
    """If the running line draws random numbers, the names on it and what they hold.

    NumPy's generators are compiled and leave no frame, so the `cumsum` inside `rng.choice` seems
    to be called by the student's own line.
    """
    names = _names_on_line(frame.f_code, frame.f_lineno)
    found, values = list(names), ChainMap(dict(frame.f_locals), frame.f_globals)
    _collect(map(values.get, names), found, _MAX_DEPTH)
    return found


@lru_cache(maxsize=256)
def _names_on_line(code: CodeType, line: int) -> tuple[str, ...]:
    spans = [range(start, end) for start, end, number in code.co_lines() if number == line]
    steps = [s for s in dis.get_instructions(code) if any(s.offset in span for span in spans)]
    attributes = {s.argval for s in steps if s.opname in ("LOAD_ATTR", "LOAD_METHOD")}
    if attributes.isdisjoint(_RANDOM_METHODS):
        return ()
    # Python 3.13 loads two variables in one instruction.
    used = [s.argval if type(s.argval) is tuple else (s.argval,) for s in steps]
    return tuple(name for names in used for name in names if type(name) is str)
