"""Which guards each rule needs, among the modules that have been imported so far."""

import sys
from collections.abc import Collection, Iterable
from types import FunctionType, MethodType, ModuleType
from typing import Any

from grader.sandbox.guards import CompiledGuard, Guard, StandIn, can_guard, function_guard
from grader.sandbox.rules import (
    function_of,
    functions_in,
    has_shortcut,
    is_within,
    look_up,
    methods_of,
)


class Forbidden:
    """`rules` gives the rules that a call through each guard breaks."""

    def __init__(self) -> None:
        self.rules: dict[Guard, list[str]] = {}
        self._guards: dict[str, set[Guard]] = {}
        self._by_target: dict[int, Guard] = {}
        self._classes: dict[str, type] = {}
        self._searched: dict[str, set[str]] = {}

    def guards(self, rule: str, own: Collection[str]) -> set[Guard]:
        """`own` names the student's modules, which may share a name with a forbidden package."""
        # A package gains modules as they are imported; anything else is found once.
        is_open = rule not in self._guards or rule in self._searched
        if is_open and rule.partition(".")[0] not in own and (found := look_up(rule)):
            self._guards.setdefault(rule, set())
            holder, target = found
            if isinstance(target, ModuleType):
                self._add_package(rule)
            else:
                self._add(rule, holder, target)
        return self._guards.get(rule, set())

    def guard_of(self, value: Any) -> Guard | None:
        if type(value) is StandIn:
            return value._guard
        return self._by_target.get(id(function_of(value) or value))

    def applies(self, rule: str, first: Any) -> bool:
        """`Polynomial.fit` and `Chebyshev.fit` are one function, told apart by its class."""
        wanted = self._classes.get(rule)
        return wanted is None or not isinstance(first, type) or issubclass(first, wanted)

    def _add_package(self, rule: str) -> None:
        searched = self._searched.setdefault(rule, set())
        new = sys.modules.copy().keys() - searched
        searched |= new
        modules = [sys.modules.get(name) for name in new if is_within(name, rule)]
        self._add_functions(rule, functions_in(modules, rule))

    def _add(self, rule: str, holder: Any, target: Any) -> None:
        if isinstance(target, MethodType) and isinstance(target.__self__, type):
            self._classes[rule] = target.__self__
        if (function := function_of(target)) and not has_shortcut(target):
            self._add_functions(rule, [function])
        elif isinstance(target, type) and (methods := list(methods_of(target))):
            self._add_functions(rule, methods)
            if guard := self._by_target.get(id(function_of(vars(target).get("__init__")))):
                self._by_target[id(target)] = guard
        elif callable(target) and (home := _home(holder, target)):
            self._keep(rule, self._by_target.get(id(target)) or CompiledGuard(target, home))

    def _add_functions(self, rule: str, functions: Iterable[FunctionType]) -> None:
        for function in filter(can_guard, functions):
            self._keep(rule, function_guard(function))

    def _keep(self, rule: str, guard: Guard) -> None:
        if guard not in self._guards[rule]:
            self._guards[rule].add(guard)
            self._by_target[id(guard.target)] = guard
            self.rules.setdefault(guard, []).append(rule)


def _home(holder: Any, target: Any) -> Any:
    """The module, or the class among the holder's bases, whose own dict has `target`."""
    if isinstance(holder, ModuleType):
        return holder
    bases = holder.__mro__ if isinstance(holder, type) else ()
    return next((b for b in bases if any(value is target for value in vars(b).values())), None)
