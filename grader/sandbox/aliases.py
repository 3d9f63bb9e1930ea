"""Puts stand-ins wherever the student's code has kept a compiled function, and takes them out.

A Python function is guarded in place and needs none of this.
"""

import builtins
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from operator import is_not
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

import numpy as np

from grader.sandbox.guards import UFUNC_METHODS, CompiledGuard, StandIn

# A table of functions is small and shallow; a list of data may be neither.
_MAX_DEPTH, _MAX_ITEMS = 4, 50
_DATA = {int, float, str, bool, type(None), np.ndarray, np.float64, ModuleType}


class StandIns:
    """The stand-ins of `guards`, in place from when this is made until `remove`."""

    def __init__(self, guards: Collection[CompiledGuard], modules: Collection[str]) -> None:
        self._modules = modules
        self._by_id = {id(guard.target): guard.stand_in for guard in guards}
        self._in_libraries = [guard for guard in guards if guard.holder is not builtins]
        self._built_in = {g.name: g.stand_in for g in guards if g.holder is builtins}
        for guard in self._in_libraries:
            guard.put_on()
        _Search(self._stand_in, modules).run()
        if self._built_in:
            self._shadow_builtins()

    def remove(self) -> None:
        if self._built_in:
            builtins.__class__ = ModuleType
        for names in _namespaces(self._modules):
            for name, stand_in in self._built_in.items():
                if names.get(name) is stand_in:
                    del names[name]
        _Search(_original, self._modules).run()
        for guard in self._in_libraries:
            guard.take_off()

    def _stand_in(self, value: Any) -> Any:
        if type(value) is BuiltinFunctionType and value.__name__ in UFUNC_METHODS:
            ufunc = self._by_id.get(id(value.__self__))
            if ufunc is not None:
                return getattr(ufunc, value.__name__)
        return self._by_id.get(id(value), value)

    def _shadow_builtins(self) -> None:
        """For the student alone: every library would be slowed by a stand-in for `max`."""
        for names in _namespaces(self._modules):
            for name, stand_in in self._built_in.items():
                names.setdefault(name, stand_in)
        stand_in_for = self._stand_in

        class Builtins(ModuleType):
            """Changes what `builtins.max` gives, and not what a plain `max` does."""

            def __getattribute__(self, name: str) -> Any:
                return stand_in_for(super().__getattribute__(name))

        builtins.__class__ = Builtins


def _original(value: Any) -> Any:
    return value.__wrapped__ if type(value) is StandIn else value


def _namespaces(modules: Collection[str]) -> Iterator[dict[str, Any]]:
    return (vars(sys.modules[name]) for name in list(modules) if name in sys.modules)


class _Search:
    """Applies `change` to the student's names, tables, defaults, closures, classes and objects."""

    def __init__(self, change: Callable[[Any], Any], modules: Collection[str]) -> None:
        self._change, self._modules = change, modules
        self._seen = {id(vars(builtins))}

    def run(self) -> None:
        for names in _namespaces(self._modules):
            self._update(list(names.items()), names.__setitem__, _MAX_DEPTH)

    def _update(self, items: list[Any], put: Callable[[Any, Any], None], depth: int) -> None:
        for key, value in items:
            if (new := self._changed(value, depth)) is not value:
                put(key, new)

    def _changed(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind in _DATA:
            return value
        if (new := self._change(value)) is not value or not depth:
            return new
        if kind is tuple and len(value) <= _MAX_ITEMS:
            new = tuple([self._changed(item, depth - 1) for item in value])
            return new if any(map(is_not, new, value)) else value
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
        elif kind is FunctionType and value.__module__ in self._modules:
            defaults = [(name, getattr(value, name)) for name in ("__defaults__", "__kwdefaults__")]
            self._update(defaults, partial(setattr, value), depth)
            for cell in value.__closure__ or ():
                with suppress(ValueError):  # its variable has no value yet
                    held = [("cell_contents", cell.cell_contents)]
                    self._update(held, partial(setattr, cell), depth)
        elif issubclass(kind, type) and value.__module__ in self._modules:
            self._update(list(vars(value).items()), partial(type.__setattr__, value), depth)
        elif kind is np.vectorize or (kind.__module__ in self._modules and kind.__dictoffset__):
            self._look_inside(vars(value), depth)
