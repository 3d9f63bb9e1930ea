"""What a student's function can reach: by name, or through whatever holds another function."""

import gc
import sys
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

# A figure or a logger leads on to much of its library. The nearest objects are seen first.
_MOST_OBJECTS = 20_000
# With one of these, code can fetch a function by a name that it works out as it runs.
_LOOK_UPS = {"globals", "eval", "exec", "modules", "__import__", "import_module"}


def mentions(name: str, names: dict[str, Any], modules: Collection[str]) -> set[str]:
    """The names of what a function may call, itself or through anything else of the student's."""
    reached = _reachable([names[name]], modules)
    words = {word for item in reached.values() for word in _words(item, modules)}
    if words & _LOOK_UPS:
        return words | set(names)
    # A copy, since a thread of the student's may be adding names.
    held = {key for key, value in names.copy().items() if id(value) in reached and callable(value)}
    return words | held


def _reachable(roots: Iterable[Any], modules: Collection[str]) -> dict[int, Any]:
    """The roots and all that they hold, by id. A library's own modules and classes end a path."""
    found = {id(root): root for root in roots}
    waiting = deque(found.values())
    while waiting and len(found) < _MOST_OBJECTS:
        # Numbers and strings, which hold nothing, are the objects that Python does not track.
        for part in islice(
            filter(gc.is_tracked, _parts(waiting.popleft(), modules)), _MOST_OBJECTS
        ):
            if id(part) not in found:
                found[id(part)] = part
                waiting.append(part)
    return found


def is_own_function(item: Any, modules: Collection[str]) -> bool:
    """Whether it was written in one of the student's modules, and not in a library."""
    return type(item) is FunctionType and item.__globals__.get("__name__") in modules


def _parts(item: Any, modules: Collection[str]) -> Iterable[Any]:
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
    """In `helpers.loss`, both are words of the function, so each of its modules is searched."""
    words = _words(function, modules)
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


def _words(item: Any, modules: Collection[str]) -> list[str]:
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
