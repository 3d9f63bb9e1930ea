"""From a rule's dotted name to the functions that it stands for."""

import gc
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

_MAX_WRAPPERS = 10
# Python calls these by itself: when it frees an object, for a submodule that loads lazily, and to
# work out annotations.
_UNASKED_IN_CLASS = ("__del__", "__annotate_func__")
_UNASKED_IN_MODULE = ("__getattr__", "__dir__", "__annotate__")


def look_up(rule: str) -> tuple[Any, Any] | None:
    """What holds the rule's object, and the object. None until it is imported."""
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
    return f"{module}.".startswith(f"{package}.")


def function_of(value: Any) -> FunctionType | None:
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


def has_shortcut(value: Any) -> bool:
    """Whether NumPy may answer without its Python function, as its newer `sum` and `max` do."""
    parts = gc.get_referents(value) if type(value) is type(np.sum) else ()
    return any(type(part) is BuiltinFunctionType for part in parts)


def methods_of(kind: type) -> Iterator[FunctionType]:
    """The Python functions that a class itself defines."""
    for name, member in list(vars(kind).items()):
        if name not in _UNASKED_IN_CLASS and (function := function_of(member)):
            yield function


def functions_in(modules: Iterable[Any], package: str) -> Iterator[FunctionType]:
    """The modules' functions, methods and properties, less those from outside `package`."""
    members = {
        id(value): value
        for module in modules
        for name, value in list(getattr(module, "__dict__", {}).items())
        if name not in _UNASKED_IN_MODULE and callable(value)
    }
    for value in members.values():
        if issubclass(type(value), type):
            found = [*methods_of(value), *_getters_of(value)]
        else:
            found = [function_of(value)]
        for function in filter(None, found):
            # A decorator from another package leaves its wrapper with that package's globals.
            homes = function.__module__, function.__globals__.get("__name__")
            if is_within(homes[0], package) or is_within(homes[1], package):
                yield function


def _getters_of(kind: type) -> Iterator[FunctionType | None]:
    for member in list(vars(kind).values()):
        if type(member) is property:
            yield function_of(member.fget)
        elif type(member) is cached_property:
            yield function_of(member.func)
