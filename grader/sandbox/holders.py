"""Replacing a function wherever the student's code has kept it, for one that cannot be changed."""

import builtins
import sys
from collections.abc import Callable, Collection, Iterable
from contextlib import ExitStack, suppress
from functools import partial
from itertools import islice
from operator import is_not
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

# A table of functions is small and shallow; a list of data may be neither.
_MAX_DEPTH, _MAX_ITEMS = 4, 50
_DATA = {int, float, str, bool, type(None), np.ndarray, np.float64, ModuleType}
# Libraries' objects that only keep what they were given.
_HOLDERS = (np.vectorize, SimpleNamespace)


def namespaces(modules: Collection[str]) -> list[dict[str, Any]]:
    return [vars(sys.modules[name]) for name in list(modules) if name in sys.modules]


def replace_held(
    change: Callable[[Any], Any], spaces: Iterable[dict[str, Any]], modules: Collection[str]
) -> ExitStack:
    """Apply `change` to the names, tables, defaults, closures, classes and objects in `spaces`.

    `modules` names the student's modules. A library's classes and functions are left alone.
    Closing what it returns puts back what was there.
    """
    search = _Search(change, modules)
    search.run(spaces)
    return search.undo


class _Search:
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
