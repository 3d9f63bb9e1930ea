"""Searches the student's objects for the functions that they hold.

Code can keep a function under another name, in a table, or as a default argument. `replace_held`
changes what is kept in such places. `mentions` only looks, to learn which functions one may call.
"""

import builtins
import gc
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from itertools import islice
from operator import is_not
from types import CodeType, FrameType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

# The bounds of `replace_held`. A table of functions is small and shallow, so they cut short only
# the search of data.
_MAX_DEPTH, _MAX_ITEMS = 4, 50
# The types that are neither replaced nor looked inside.
_DATA = {int, float, str, bool, type(None), np.ndarray, np.float64, ModuleType}
# The library types that are looked inside, since they only keep what they were given.
_HOLDERS = (np.vectorize, SimpleNamespace)
# The bound of `mentions`. One figure or logger refers to much of its library, so the search takes
# the nearest objects first and then stops.
_MAX_OBJECTS = 20_000
# With one of these, code can fetch a function by a name that it works out as it runs.
_LOOK_UPS = {"globals", "eval", "exec", "modules", "__import__", "import_module"}


def namespaces(modules: Collection[str]) -> list[dict[str, Any]]:
    return [vars(sys.modules[name]) for name in list(modules) if name in sys.modules]


def is_own_function(item: Any, modules: Collection[str]) -> bool:
    """Whether it was written in one of the student's modules, and not in a library."""
    return type(item) is FunctionType and item.__globals__.get("__name__") in modules


def replace_held(
    change: Callable[[Any], Any], spaces: Iterable[dict[str, Any]], modules: Collection[str]
) -> ExitStack:
    """Apply `change` to the names, tables, defaults, closures, classes and objects in `spaces`.

    `modules` names the student's modules. A library's classes and functions are left alone.
    Closing what it returns puts back what was there.
    """
    replacer = _Replacer(change, modules)
    replacer.run(spaces)
    return replacer.undo


class _Replacer:
    """One walk of `replace_held`. It records in `undo` how to reverse each change."""

    def __init__(self, change: Callable[[Any], Any], modules: Collection[str]) -> None:
        self._change, self._modules = change, modules
        self.undo = ExitStack()
        self._seen = {id(vars(builtins))}

    def run(self, spaces: Iterable[dict[str, Any]]) -> None:
        for names in spaces:
            self._update(list(names.items()), names.__setitem__, _MAX_DEPTH)

    def _update(self, items: list[Any], put: Callable[[Any, Any], None], depth: int) -> None:
        for key, value in items:
            if (new := self._changed(value, depth)) is not value:
                put(key, new)
                self.undo.callback(put, key, value)

    def _changed(self, value: Any, depth: int) -> Any:
        """What belongs in this value's place. A mutable holder is changed inside, and returned."""
        kind = type(value)
        if kind in _DATA:
            return value
        if (new := self._change(value)) is not value or not depth:
            return new
        is_tuple = kind is tuple or (issubclass(kind, tuple) and hasattr(kind, "_make"))
        if is_tuple and len(value) <= _MAX_ITEMS:
            new = [self._changed(item, depth - 1) for item in value]
            return tuple.__new__(kind, new) if any(map(is_not, new, value)) else value
        if kind is staticmethod:
            new = self._change(value.__func__)
            return value if new is value.__func__ else staticmethod(new)
        if id(value) not in self._seen:
            self._seen.add(id(value))
            self._look_inside(value, depth - 1)
        return value

    def _look_inside(self, value: Any, depth: int) -> None:
        kind = type(value)
        if issubclass(kind, dict):
            self._update(list(islice(dict.items(value), _MAX_ITEMS)), value.__setitem__, depth)
        elif kind is list:
            self._update(list(enumerate(value[:_MAX_ITEMS])), value.__setitem__, depth)
        elif kind is partial:
            state = value.func, value.args, value.keywords
            if (new := self._changed(state, 2)) is not state:
                value.__setstate__((*new, vars(value)))
                self.undo.callback(value.__setstate__, (*state, vars(value)))
        elif kind is FunctionType and value.__module__ in self._modules:
            defaults = [(name, getattr(value, name)) for name in ("__defaults__", "__kwdefaults__")]
            self._update(defaults, partial(setattr, value), depth)
            for cell in value.__closure__ or ():
                with suppress(ValueError):  # its variable has no value yet
                    held = [("cell_contents", cell.cell_contents)]
                    self._update(held, partial(setattr, cell), depth)
        elif issubclass(kind, type) and value.__module__ in self._modules:
            self._update(list(vars(value).items()), partial(type.__setattr__, value), depth)
        elif kind in _HOLDERS or (kind.__module__ in self._modules and kind.__dictoffset__):
            self._look_inside(vars(value), depth)


def mentions(name: str, names: dict[str, Any], modules: Collection[str]) -> set[str]:
    """The names of what a function may call, itself or through anything else of the student's."""
    reached = _reachable([names[name]], modules)
    words = {word for item in reached.values() for word in _words_of(item, modules)}
    if words & _LOOK_UPS:
        return words | set(names)
    # A copy, since a thread of the student's may be adding names.
    held = {key for key, value in names.copy().items() if id(value) in reached and callable(value)}
    return words | held


def _reachable(roots: Iterable[Any], modules: Collection[str]) -> dict[int, Any]:
    """The roots and all that they hold, by id. It does not go into modules or library classes."""
    found = {id(root): root for root in roots}
    waiting = deque(found.values())
    while waiting and len(found) < _MAX_OBJECTS:
        # Numbers and strings, which hold nothing, are the objects that Python does not track.
        parts = filter(gc.is_tracked, _parts(waiting.popleft(), modules))
        for part in islice(parts, _MAX_OBJECTS):
            if id(part) not in found:
                found[id(part)] = part
                waiting.append(part)
    return found


def _parts(item: Any, modules: Collection[str]) -> Iterable[Any]:
    """The objects that this one holds or, if it is the student's function, names in its code."""
    # `isinstance` would ask the object for its `__class__`, and so might run the student's code.
    kind = type(item)
    if kind is FunctionType:
        held = [item.__defaults__, item.__kwdefaults__, item.__closure__, vars(item)]
        return [*held, *_named_by(item, modules)]
    if issubclass(kind, type):
        is_own = vars(item).get("__module__") in modules
        return [*vars(item).values(), *item.__bases__] if is_own else []
    if issubclass(kind, ModuleType | FrameType):
        return []
    return gc.get_referents(item)


def _named_by(function: FunctionType, modules: Collection[str]) -> Iterator[Any]:
    """The values that the names in a function's code may stand for.

    The code of `helpers.loss` lists `helpers` and `loss` as two unrelated names, so each name is
    looked up in all of the student's modules.
    """
    words = _words_of(function, modules)
    spaces = [function.__globals__]
    for name in sorted(modules):
        module = sys.modules.get(name)
        if isinstance(module, ModuleType) and vars(module) is not function.__globals__:
            spaces.append(vars(module))
    for names in spaces:
        yield from (names[word] for word in words if word in names)
    if "getattr" in words:
        for names in spaces[1:]:
            yield from list(names.values())


def _words_of(item: Any, modules: Collection[str]) -> list[str]:
    """The global names and attributes in the code of one of the student's functions."""
    if not is_own_function(item, modules):
        return []
    words: list[str] = []
    waiting = [item.__code__]
    while waiting:
        code = waiting.pop()
        words += code.co_names
        waiting += [part for part in code.co_consts if isinstance(part, CodeType)]
    return words
