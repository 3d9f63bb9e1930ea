"""Puts the reference's functions in place of the student's, for the length of one request.

This is how errors are carried forward: a function is run again with right helpers, so that a
mistake in a helper costs only the helper's own question.
"""

import copy
import inspect
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from grader.sandbox.holders import is_own_function, namespaces, replace_held

Function = Callable[..., Any]

# The flags of a generator's or a coroutine's code.
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
# The code that a swapped function is given. The lambda is never called: it only makes `forward`
# have the given free variables.
_FORWARDER = """
def outer({cells}):
    def forward(*args, _substitute, **kwargs):
        lambda: [{cells}]
        return _substitute(*args, **kwargs)
    return forward
"""


@contextmanager
def substituted(
    substitutes: dict[str, tuple[Function, bool]], main: dict[str, Any], modules: Collection[str]
) -> Iterator[None]:
    """Meanwhile, calls to the student's functions go to the substitutes, however they are made.

    `substitutes` is as in `protocol.StartQuestion`, and `main` holds the main file's names.
    """
    own: dict[str, Any] = {name: main.get(name) for name in substitutes}
    originals = {name: _unswapped(theirs) for name, theirs in own.items()}
    imitator, swapped = _Imitator(), set()
    with ExitStack() as undo:
        for name, (right, imitate) in substitutes.items():
            theirs = own[name]
            substitute = imitator.in_form_of(originals[name], right) if imitate else right
            # If two graded names are one function, it can be swapped only once. The second name is
            # just bound to its own substitute, as is a name that is missing.
            if callable(theirs) and id(theirs) not in swapped:
                swapped.add(id(theirs))
                _swap(theirs, substitute, [main, *namespaces(modules)], modules, undo)
                continue
            if name in main:
                undo.callback(main.__setitem__, name, main[name])
            else:
                undo.callback(main.pop, name, None)
            main[name] = substitute
        yield


def _unswapped(item: Any) -> Any:
    """Something that goes on behaving as `item` does, even after `_swap`."""
    if type(item) is not FunctionType:
        return item
    twin = FunctionType(item.__code__, item.__globals__, None, item.__defaults__, item.__closure__)
    twin.__kwdefaults__ = item.__kwdefaults__
    return twin


def _swap(
    old: Any, new: Any, spaces: list[dict[str, Any]], modules: Collection[str], undo: ExitStack
) -> None:
    """Until `undo` closes, calls to `old` go to `new`. `spaces` are the student's namespaces."""
    # Changing the function's own code is surest. But a library's function has other callers, and
    # Python deprecates giving a generator plain code. Those are replaced where they are held.
    if is_own_function(old, modules) and not old.__code__.co_flags & _SUSPENDS:
        _redirect(old, new, undo)
        return
    proxy = _Proxy(old, new)
    undo.push(replace_held(lambda value: proxy if value is old else value, spaces, modules))


class _Proxy:
    """Calls `new`, and keeps the other attributes of `old`, such as a cache's `cache_clear`."""

    def __init__(self, old: Any, new: Any) -> None:
        self._old, self._new = old, new

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._new(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        # `copy` and NumPy probe for special names, and must not be handed those of `old`.
        if name.startswith("_") and name != "__name__":
            raise AttributeError(name)
        return getattr(self._old, name)


def _redirect(function: FunctionType, new: Any, undo: ExitStack) -> None:
    """Change the function's own code to call `new`, so that every alias of it does so too."""
    for name, value in {
        "__code__": _forwarder(len(function.__closure__ or ())),
        "__defaults__": None,
        "__kwdefaults__": {"_substitute": new},
    }.items():
        undo.callback(setattr, function, name, getattr(function, name))
        setattr(function, name, value)


@cache
def _forwarder(cells: int) -> CodeType:
    """Code that passes its arguments on, and has this many free variables.

    A function accepts new code only if that has as many free variables as its old code.
    """
    names: dict[str, Any] = {}
    exec(_FORWARDER.format(cells=", ".join(f"cell{index}" for index in range(cells))), names)
    code: CodeType = names["outer"](*range(cells)).__code__
    return code


class _Imitator:
    """Gives the reference's result in the form that the student's own helper gives its result.

    Their other functions may rely on that form, such as a list or a column. It is learnt from a
    sample: the result of their helper on a copy of the same arguments.
    """

    def __init__(self) -> None:
        self._sampling = False

    def in_form_of(self, theirs: Function, right: Function) -> Function:
        def imitate(*args: Any, **kwargs: Any) -> Any:
            # Only the form of a sample matters, so its inner calls need not go to the judge.
            if self._sampling:
                return theirs(*args, **kwargs)
            sample = self._sample(theirs, args, kwargs)
            value = right(*args, **kwargs)
            with suppress(Exception):
                return _shaped_like(sample, value)
            return value

        return imitate

    def _sample(self, theirs: Function, args: Any, kwargs: Any) -> Any:
        self._sampling = True
        try:
            return theirs(*copy.deepcopy(args), **copy.deepcopy(kwargs))
        except (Exception, SystemExit):
            return None
        finally:
            self._sampling = False


def _shaped_like(sample: Any, value: Any) -> Any:
    """`value` with the shape and type of `sample`, where the two differ only in form."""
    # A tuple is left alone: its parts may be of different kinds, such as an index and a number.
    if sample is None or isinstance(value, tuple):
        return value
    # A vector may become a row or a column. Any other difference in shape is the student's mistake,
    # and is not imitated.
    as_column = np.ndim(value) == 1 and np.squeeze(sample).shape == np.squeeze(value).shape
    if np.ndim(value) == 0 or not (as_column or np.shape(sample) == np.shape(value)):
        return value
    shaped = np.reshape(value, np.shape(sample))
    if isinstance(sample, np.matrix):
        return np.asmatrix(shaped)
    return shaped.tolist() if isinstance(sample, list | tuple) else shaped
