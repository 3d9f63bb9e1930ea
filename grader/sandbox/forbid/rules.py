"""Finds the functions that each rule forbids, among the modules imported so far."""

import gc
import sys
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from grader.sandbox.forbid.guards import CompiledGuard, Guard, StandIn, can_guard, function_guard

# How many layers of decorators are looked through to find a function.
_MAX_WRAPPERS = 10
# These are never guarded, since Python calls them by itself: when it frees an object, for a
# submodule that loads lazily, and to work out annotations.
_UNASKED_IN_CLASS = ("__del__", "__annotate_func__")
_UNASKED_IN_MODULE = ("__getattr__", "__dir__", "__annotate__")


class GuardFinder:
    """Makes the guards that each rule needs, and remembers them. It does not put them on."""

    def __init__(self) -> None:
        # The rules that a call through each guard breaks.
        self.rules: dict[Guard, list[str]] = {}
        self._guards: dict[str, set[Guard]] = {}
        # By the id of what is guarded.
        self._by_target: dict[int, Guard] = {}
        # For a rule that names a class method: the class.
        self._classes: dict[str, type] = {}
        # For a rule that names a package or a module: the modules already looked at.
        self._searched: dict[str, set[str]] = {}

    def guards_for(self, rule: str, own: Collection[str]) -> set[Guard]:
        """The guards for a rule. There are none until what it names has been imported.

        `own` names the student's modules, which may share a name with a forbidden package.
        """
        # A package gains modules as they are imported; anything else is found once.
        may_have_more = rule not in self._guards or rule in self._searched
        if may_have_more and rule.partition(".")[0] not in own and (found := _look_up(rule)):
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
        return self._by_target.get(id(_function_of(value) or value))

    def applies(self, rule: str, first: Any) -> bool:
        """Whether a call with this first argument is one that the rule means.

        `Polynomial.fit` and `Chebyshev.fit` are one function, and differ only in the class passed.
        """
        wanted = self._classes.get(rule)
        return wanted is None or not isinstance(first, type) or issubclass(first, wanted)

    def _add_package(self, rule: str) -> None:
        searched = self._searched.setdefault(rule, set())
        new = sys.modules.copy().keys() - searched
        searched |= new
        modules = [sys.modules.get(name) for name in new if is_within(name, rule)]
        self._add_functions(rule, _functions_in(modules, rule))

    def _add(self, rule: str, holder: Any, target: Any) -> None:
        """Guard one function, or every method of one class."""
        if isinstance(target, MethodType) and isinstance(target.__self__, type):
            self._classes[rule] = target.__self__
        if (function := _function_of(target)) and not _has_shortcut(target):
            self._add_functions(rule, [function])
        elif isinstance(target, type) and (methods := list(_methods_of(target))):
            self._add_functions(rule, methods)
            if guard := self._by_target.get(id(_function_of(vars(target).get("__init__")))):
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


def _look_up(rule: str) -> tuple[Any, Any] | None:
    """The module or class that holds what a rule names, and that thing. None until imported."""
    holder, target = None, None
    parts = rule.split(".")
    if parts[0] not in sys.modules:
        if len(parts) > 1:
            return None
        parts.insert(0, "builtins")
    for index, part in enumerate(parts):
        holder = target
        if module := sys.modules.get(".".join(parts[: index + 1])):
            target = module
        elif isinstance(holder, ModuleType):
            target = vars(holder).get(part)  # getattr would import a lazy submodule
        else:
            target = getattr(holder, part, None)
        if target is None:
            return None
    return holder, target


def is_within(module: object, package: str) -> bool:
    """Whether the first is the dotted name of this package, or of a module inside it."""
    return f"{module}.".startswith(f"{package}.")


def _function_of(value: Any) -> FunctionType | None:
    """The Python function that a call of `value` enters first. None if it is compiled."""
    for _ in range(_MAX_WRAPPERS):
        kind = type(value)
        if kind is FunctionType:
            return value  # type: ignore[no-any-return]
        if kind in (MethodType, classmethod, staticmethod):
            value = value.__func__
        elif not kind.__dictoffset__ or issubclass(kind, type):
            break
        else:
            # Not getattr: a library's lazy object would answer it by importing, or by raising.
            try:
                value = object.__getattribute__(value, "__dict__")["__wrapped__"]
            except (AttributeError, KeyError, TypeError):
                break
    return None


def _has_shortcut(value: Any) -> bool:
    """Whether NumPy may answer without calling the Python function, as newer `sum` and `max` do."""
    parts = gc.get_referents(value) if type(value) is type(np.sum) else ()
    return any(type(part) is BuiltinFunctionType for part in parts)


def _methods_of(kind: type) -> Iterator[FunctionType]:
    """The Python functions that a class itself defines."""
    for name, member in list(vars(kind).items()):
        if name not in _UNASKED_IN_CLASS and (function := _function_of(member)):
            yield function


def _functions_in(modules: Iterable[Any], package: str) -> Iterator[FunctionType]:
    """The modules' functions, methods and properties, less those from outside `package`."""
    members = {
        id(value): value
        for module in modules
        for name, value in list(getattr(module, "__dict__", {}).items())
        if name not in _UNASKED_IN_MODULE and callable(value)
    }
    for value in members.values():
        if issubclass(type(value), type):
            found = [*_methods_of(value), *_getters_of(value)]
        else:
            found = [_function_of(value)]
        for function in filter(None, found):
            # A decorator from another package leaves its wrapper with that package's globals.
            homes = function.__module__, function.__globals__.get("__name__")
            if is_within(homes[0], package) or is_within(homes[1], package):
                yield function


def _getters_of(kind: type) -> Iterator[FunctionType | None]:
    for member in list(vars(kind).values()):
        if type(member) is property:
            yield _function_of(member.fget)
        elif type(member) is cached_property:
            yield _function_of(member.func)
