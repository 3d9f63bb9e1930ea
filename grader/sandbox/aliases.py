"""Puts stand-ins wherever the student's code has kept a compiled function, and takes them out.

A Python function is guarded in place and needs none of this.
"""

import builtins
from collections.abc import Collection
from types import BuiltinFunctionType, ModuleType
from typing import Any

from grader.sandbox.guards import UFUNC_METHODS, CompiledGuard, StandIn
from grader.sandbox.holders import namespaces, replace_held


class StandIns:
    """The stand-ins of `guards`, in place from when this is made until `remove`."""

    def __init__(self, guards: Collection[CompiledGuard], modules: Collection[str]) -> None:
        self._modules = modules
        self._by_id = {id(guard.target): guard.stand_in for guard in guards}
        self._in_libraries = [guard for guard in guards if guard.holder is not builtins]
        self._built_in = {g.name: g.stand_in for g in guards if g.holder is builtins}
        for guard in self._in_libraries:
            guard.put_on()
        replace_held(self._stand_in, namespaces(modules), modules)
        if self._built_in:
            self._shadow_builtins()

    def remove(self) -> None:
        if self._built_in:
            builtins.__class__ = ModuleType
        for names in namespaces(self._modules):
            for name, stand_in in self._built_in.items():
                if names.get(name) is stand_in:
                    del names[name]
        replace_held(_original, namespaces(self._modules), self._modules)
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
        for names in namespaces(self._modules):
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
