"""Saves what a suite's cases share in memory, so that each question can start from the same."""

import gc
import operator
import os
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from grader.judge import generators
from grader.sandbox.load.annotations import is_annotator

# Past this size, looking at the state would cost more than running the cases.
_MAX_BYTES, _OBJECT_BYTES = 16 << 20, 200
_ATOMS = {type(None), bool, int, float, complex, str, bytes, range, CodeType}
_CONTAINERS = (dict, list, set, deque, bytearray, CellType)
_CACHED = type(cache(len))


class Snapshot:
    """The state of all that the course's `modules` reach, and of the process around them.

    The course's own objects and plain containers can be put back, in place. A change inside a
    library's object can be noticed, but not undone. The generators in `ignored` are left out.
    """

    def __init__(self, modules: Collection[ModuleType], ignored: Collection[Any] = ()) -> None:
        # Whether some state could not even be looked at, such as an iterator's position.
        self.is_partial = False
        # The random generators that the course's own code holds.
        self.generators: list[Any] = []
        self._names = {module.__name__ for module in modules}
        self._own: list[tuple[Any, Any]] = []
        self._watched: list[tuple[Any, Any]] = []
        self._process = dict(os.environ), os.getcwd(), np.geterr()
        self._seen = {id(value) for value in (os.environ, *ignored)}
        self._room = _MAX_BYTES
        foreign = self._walk(modules, is_own=True)
        self._walk(foreign, is_own=False)

    def has_changed(self) -> bool:
        return self._process != (dict(os.environ), os.getcwd(), np.geterr()) or not all(
            _holds(value, contents) for value, contents in chain(self._own, self._watched)
        )

    def restore(self) -> None:
        for value, contents in self._own:
            if not _holds(value, contents):
                _put_back(value, contents)
        for value, _ in self._watched:
            if type(value) is _CACHED and value.__module__ in self._names:
                value.cache_clear()
        environment, folder, errors = self._process
        if dict(os.environ) != environment:
            os.environ.clear()
            os.environ.update(environment)
        os.chdir(folder)
        np.seterr(**errors)

    def _walk(self, roots: Iterable[Any], is_own: bool) -> list[Any]:
        """Keep what `roots` reach. Returns the libraries' objects at which it stopped."""
        waiting, foreign = deque(roots), []
        while waiting:
            value = waiting.popleft()
            if type(value) in _ATOMS or id(value) in self._seen:
                continue
            # A class's annotator holds the class's own dictionary, which only `setattr` may change.
            if is_annotator(value):
                continue
            if is_own and not self._is_own(value):
                foreign.append(value)
                continue
            self._seen.add(id(value))
            if self._is_code_of_a_library(value):
                continue
            # An iterator's position cannot be read.
            if hasattr(type(value), "__next__") or not self._has_room_for(value):
                self.is_partial = True
                continue
            contents = _contents(value)
            (self._own if is_own else self._watched).append((value, contents))
            if generators.is_generator(value):
                if is_own:
                    self.generators.append(value)
            # Of a library's module, only the names are watched.
            elif type(contents) is list and (is_own or not _is(value, ModuleType)):
                waiting.extend(contents)
        return foreign

    def _has_room_for(self, value: Any) -> bool:
        size = _OBJECT_BYTES
        if _is(value, np.ndarray):
            size += value.nbytes
        elif _is(value, (dict, list, set, deque, tuple, frozenset)):
            size += _OBJECT_BYTES * len(value)
        if size > self._room:
            return False
        self._room -= size
        return True

    def _is_own(self, value: Any) -> bool:
        if _is(value, ModuleType):
            return vars(value).get("__name__") in self._names
        if _is(value, (type, FunctionType)):
            return value.__module__ in self._names
        holders = (tuple, frozenset, SimpleNamespace, MethodType, classmethod, staticmethod)
        return (
            _is(value, (*_CONTAINERS, *holders, np.ndarray, np.random.Generator))
            or generators.is_generator(value)
            or type(value).__module__ in self._names
            or _is_fixture(value)
        )

    def _is_code_of_a_library(self, value: Any) -> bool:
        """Whether no case changes it: a library's function or class, or an object of pytest's."""
        if _is(value, (type, FunctionType, _CACHED)):
            return value.__module__ not in self._names
        package = str(type(value).__module__).partition(".")[0]
        return package in ("_pytest", "grader") and not _is_fixture(value)


def _is(value: Any, kinds: type | tuple[type, ...]) -> bool:
    """As `isinstance`, but runs none of the value's code, which could be a call to the sandbox."""
    return issubclass(type(value), kinds)


def _is_fixture(value: Any) -> bool:
    return type(value).__module__ == "_pytest.fixtures" and callable(value)


def _attributes(value: Any) -> dict[str, Any]:
    """Its attributes, less Python's and pytest's own, and the modules that a package loads."""
    is_package = "__path__" in vars(value)
    return {
        name: item
        for name, item in vars(value).items()
        if name != "pytestmark"
        and (name[:2] != "__" or type(item) is FunctionType)
        and not (is_package and type(item) is ModuleType)
    }


def _flat(mapping: dict[Any, Any]) -> list[Any]:
    return [*mapping, *mapping.values()]


def _contents(value: Any) -> list[Any] | bytes:
    """The objects that it holds, or its bytes."""
    if _is(value, np.ndarray):
        return list(value.flat) if value.dtype.hasobject else bytes(np.asarray(value).tobytes())
    if generators.is_generator(value):
        return generators.save([value])
    if _is(value, np.random.Generator):
        return [value.bit_generator]
    if _is(value, dict):
        return _flat(value)
    if _is(value, bytearray):
        return bytes(value)
    if _is(value, (list, set, deque, tuple, frozenset)):
        return list(value)
    if _is(value, (ModuleType, type)):
        return _flat(_attributes(value))
    if _is(value, FunctionType):
        held = [value.__defaults__, value.__kwdefaults__, value.__closure__]
        return [*_flat(_attributes(value)), *held]
    if _is_fixture(value):
        return [getattr(value, "__wrapped__", None)]
    # Python makes an object's dictionary only when it is first asked for.
    with suppress(AttributeError):
        return [object.__getattribute__(value, "__dict__"), *gc.get_referents(value)]
    return gc.get_referents(value)


def _holds(value: Any, contents: list[Any] | bytes) -> bool:
    now = _contents(value)
    if isinstance(contents, bytes):
        return now == contents
    return len(now) == len(contents) and all(map(operator.is_, now, contents))


def _pairs(flat: list[Any]) -> Iterator[tuple[Any, Any]]:
    return zip(flat[: len(flat) // 2], flat[len(flat) // 2 :], strict=True)


def _put_back(value: Any, contents: Any) -> None:
    """Restore a value in place. An object of another kind is restored through its `__dict__`."""
    if _is(value, np.ndarray):
        if value.flags.writeable and value.dtype.hasobject:
            value.flat = np.fromiter(contents, object)
        elif value.flags.writeable:
            value.flat = np.frombuffer(contents, value.dtype)
    elif generators.is_generator(value):
        generators.load([value], contents)
    elif _is(value, (dict, set)):
        value.clear()
        value.update(dict(_pairs(contents)) if _is(value, dict) else contents)
    elif _is(value, (list, deque, bytearray)):
        value.clear()
        value.extend(contents)
    elif _is(value, CellType) and contents:
        value.cell_contents = contents[0]
    elif _is(value, (ModuleType, type, FunctionType)):
        was, now = (
            dict(_pairs(contents[:-3] if _is(value, FunctionType) else contents)),
            vars(value),
        )
        for name in _attributes(value).keys() - was.keys():
            delattr(value, name)
        for name, item in was.items():
            if name not in now or now[name] is not item:
                setattr(value, name, item)
