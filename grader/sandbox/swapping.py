"""Putting one callable in the place of another for a while, whatever holds the first."""

import inspect
from collections.abc import Collection
from contextlib import ExitStack
from functools import cache
from types import CodeType, FunctionType
from typing import Any

from grader.sandbox.holders import replace_held
from grader.sandbox.reach import is_own_function

_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_FORWARDER = """
def outer({cells}):
    def forward(*args, _stand_in, **kwargs):
        lambda: [{cells}]
        return _stand_in(*args, **kwargs)
    return forward
"""


def unswapped(item: Any) -> Any:
    """Something that goes on behaving as `item` does, even after `swap`."""
    if type(item) is not FunctionType:
        return item
    twin = FunctionType(item.__code__, item.__globals__, None, item.__defaults__, item.__closure__)
    twin.__kwdefaults__ = item.__kwdefaults__
    return twin


def swap(
    old: Any, new: Any, spaces: list[dict[str, Any]], modules: Collection[str], undo: ExitStack
) -> None:
    """Until `undo` closes, calls to `old` go to `new`. `spaces` are the student's namespaces."""
    # A library's function has other users, and Python deprecates changing a generator's kind.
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
    """Change the function itself, so that there is no need to find those who hold it."""
    for name, value in {
        "__code__": _forwarder(len(function.__closure__ or ())),
        "__defaults__": None,
        "__kwdefaults__": {"_stand_in": new},
    }.items():
        undo.callback(setattr, function, name, getattr(function, name))
        setattr(function, name, value)


@cache
def _forwarder(cells: int) -> CodeType:
    """A function accepts new code only if that has as many free variables as its old code."""
    names: dict[str, Any] = {}
    exec(_FORWARDER.format(cells=", ".join(f"cell{index}" for index in range(cells))), names)
    code: CodeType = names["outer"](*range(cells)).__code__
    return code
