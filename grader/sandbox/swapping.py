"""Putting one callable in the place of another for a while, whatever holds the first."""

import inspect
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, suppress
from functools import cache, partial
from types import CellType, CodeType, FunctionType, SimpleNamespace
from typing import Any

from grader.sandbox.reach import is_own_function, reachable

_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_FORWARDER = """
def outer({cells}):
    def forward(*args, _stand_in, **kwargs):
        lambda: [{cells}]
        return _stand_in(*args, **kwargs)
    return forward
"""
Setter = Callable[[Any], None]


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
    new = _Proxy(old, new)
    roots = [value for names in spaces for key, value in names.items() if key != "__builtins__"]
    for holder in [*spaces, *reachable(roots, modules).values()]:
        for value, put in list(_places(holder, modules)):
            if (changed := _with(value, old, new)) is not value:
                put(changed)
                undo.callback(put, value)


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


def _places(holder: Any, modules: Collection[str]) -> Iterator[tuple[Any, Setter]]:
    """Each value that can be replaced in this object, with the way to replace it."""
    kind = type(holder)
    if issubclass(kind, dict):
        for key, value in dict.items(holder):
            yield value, partial(dict.__setitem__, holder, key)
    elif issubclass(kind, list):
        for index, value in enumerate(list.copy(holder)):
            yield value, partial(list.__setitem__, holder, index)
    elif kind is CellType:
        with suppress(ValueError):  # a variable that is not set yet
            yield holder.cell_contents, partial(setattr, holder, "cell_contents")
    elif kind is FunctionType:
        yield holder.__defaults__, partial(setattr, holder, "__defaults__")
    elif issubclass(kind, type):
        if vars(holder).get("__module__") in modules:
            for key, value in vars(holder).items():
                yield value, partial(type.__setattr__, holder, key)
    elif kind.__module__ in modules or callable(holder) or kind is SimpleNamespace:
        with suppress(AttributeError):
            yield from _places(object.__getattribute__(holder, "__dict__"), modules)


def _with(value: Any, old: Any, new: Any) -> Any:
    """`value` with `new` for `old`. What cannot be changed in place is built again."""
    kind = type(value)
    if value is old:
        return new
    if kind is staticmethod and value.__func__ is old:
        return staticmethod(new)
    if kind is partial:
        parts = value.func, *value.args
        if (changed := _with(parts, old, new)) is not parts:
            return partial(*changed, **value.keywords)
    if kind is tuple or (issubclass(kind, tuple) and hasattr(kind, "_make")):
        items = [_with(item, old, new) for item in value]
        if any(ours is not theirs for ours, theirs in zip(items, value, strict=True)):
            return tuple.__new__(kind, items)
    return value
