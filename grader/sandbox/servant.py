"""Answers the judge's requests from one namespace. It returns values, never verdicts."""

import copy
import numbers
import os
import sys
import tempfile
import threading
from collections.abc import Callable, Collection, Iterator, Mapping, ValuesView
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice
from traceback import walk_tb
from types import FrameType
from typing import Any

import numpy as np

from grader.sandbox import wire
from grader.sandbox.console import AskedForInput
from grader.sandbox.folders import remove
from grader.sandbox.loader import Loader
from grader.sandbox.notes import describe
from grader.sandbox.offers import offered
from grader.sandbox.reach import mentions
from grader.sandbox.runner import Unreadable
from grader.sandbox.watch import Watch, invoke

_MAX_ITEMS = 200_000
_MAX_FRAMES = 6
# A tuple may hold something that is.
_MUTABLE = {list, tuple, dict, set, np.ndarray}
_settrace, _gettrace = sys.settrace, sys.gettrace


class _NotFound(Exception):
    pass


class Servant:
    """`ask` sends a frame to the judge and returns its answer, for functions that a test passed.

    A request has `id`, `name` and, unless it only reads that name, `args` and `kwargs`. With `of`
    the name is an attribute of an object that an earlier reply left here. A frame with `context`
    instead sets the forbidden calls and the offered functions for the requests after it.
    """

    def __init__(
        self, names: dict[str, Any], loader: Loader, watch: Watch, ask: Callable[[bytes], bytes]
    ) -> None:
        self.names, self.loader, self.watch, self.ask = names, loader, watch, ask
        self.last_error: BaseException | None = None
        self._objects: dict[str, Any] = {}
        self._keys: dict[int, str] = {}
        self._given_files: list[str] = []
        self._request, self._kept = "", 0
        self._offers: dict[str, Any] = {}
        self._graded: Collection[str] = ()
        self._threads_at_load = threading.active_count()

    def overview(self, graded: Collection[str]) -> dict[str, Any]:
        """Which graded names are not functions, and which of them each function mentions."""
        self._graded = graded
        present = [name for name in graded if name in self.names]
        return {
            "notes": self.loader.notes.said,
            "values": [name for name in present if not callable(self.names[name])],
            "mentions": {
                name: sorted(mentions(name, self.names, self.loader.modules) & set(graded))
                for name in present
            },
        }

    def answer(self, frame: bytes) -> bytes:
        request = wire.decode(frame, self._resolve, trusted=True)
        if "context" in request:
            self.watch.active, self._offers = request["context"]
            return b""
        if "nested" in request:
            return self._answer_nested(request)
        self._request, self._kept, self.watch.hit = request["id"], 0, None
        given = {**dict(enumerate(request.get("args", ()))), **request.get("kwargs", {})}
        before = [self._fingerprint(value) for value in given.values()]
        reply: dict[str, Any] = {"id": self._request}
        if "of" not in request:
            self.loader.functions.prepare_for(request["name"])
        with offered(self._offers, self.names, self.loader.modules):
            try:
                reply["value"] = self._perform(request, reply)
            except BaseException as error:
                reply["error"] = self._explain(error)
        for (key, value), was in zip(given.items(), before, strict=True):
            if was is not None and self._fingerprint(value) != was:
                reply.setdefault("changed", {})[str(key)] = value
        if threading.active_count() > self._threads_at_load:
            reply["threads"] = True
        frame = self._encode(reply)
        while self._given_files:
            remove(self._given_files.pop())
        return frame

    def _answer_nested(self, request: dict[str, Any]) -> bytes:
        """The student handed a function of theirs to one of the judge's, which now calls it."""
        try:
            reply = {"id": request["id"], "value": self._perform(request, {})}
            return wire.encode(reply, self._convert)
        except Exception as error:
            return wire.encode({"id": request["id"], "error": self._explain(error)})

    def _encode(self, reply: dict[str, Any]) -> bytes:
        # Converting a lazy result runs the student's code, which may fail or break a rule.
        try:
            frame = wire.encode(reply, self._convert)
            wire.frame_size(frame)
        except wire.Malformed as error:
            frame = self._reply(error={"kind": "bad_reply", "text": str(error)})
        except BaseException as error:
            frame = self._reply(error=self._explain(error))
        if self.watch.hit:
            rule, path, line = self.watch.hit
            return self._reply(forbidden=(rule, self._cite(path, line)))
        return frame

    def _reply(self, **fields: Any) -> bytes:
        return wire.encode({"id": self._request, **fields})

    def _perform(self, request: dict[str, Any], reply: dict[str, Any]) -> Any:
        name = request["name"]
        if "of" in request:
            target = self._objects[request["of"]]
            with self.watch:
                target = getattr(target, name) if name else target
        else:
            target = self._look_up(name)
        if "args" not in request:
            return target
        call = target, request["args"], request.get("kwargs", {})
        with self.watch:
            return self._count_lines(call, reply) if "count_lines" in request else invoke(*call)

    def _look_up(self, name: str) -> Any:
        if name in self.names:
            return self.names[name]
        if "__getattr__" in self.names:
            with suppress(AttributeError), self.watch:
                return self.names["__getattr__"](name)
        raise _NotFound(name)

    def _count_lines(self, call: tuple[Any, Any, Any], reply: dict[str, Any]) -> Any:
        """Library lines count too, so a loop handed to `np.apply_along_axis` is still a loop."""
        # Once beforehand, so that imports and caches on first use are not counted.
        invoke(call[0], copy.deepcopy(call[1]), copy.deepcopy(call[2]))
        lines = 0

        def trace(frame: FrameType, event: str, arg: Any) -> Any:
            nonlocal lines
            lines += event == "line"
            return trace

        # The first call was watched. A guard's own lines must not be counted in this one.
        with self.watch.lifted():
            before = _gettrace()
            _settrace(trace)
            try:
                return invoke(*call)
            finally:
                reply["lines"] = lines if _gettrace() is trace else sys.maxsize
                _settrace(before)

    def _fingerprint(self, value: Any) -> Any:
        if type(value) is np.ndarray and not value.dtype.hasobject:
            return value.shape, value.tobytes()
        if type(value) in _MUTABLE:
            with suppress(wire.Malformed):
                return wire.encode(value, id)
            return b""
        return None

    def _resolve(self, ref: wire.Ref) -> Any:
        if ref.key in self._objects:
            return self._objects[ref.key]
        if ref.key.startswith("file:"):
            self._given_files.append(tempfile.mkdtemp())
            path = os.path.join(self._given_files[-1], ref.label)
            with open(path, "wb") as file:
                file.write(bytes.fromhex(ref.key[5:]))
            return path
        if ref.key.startswith("name:"):
            return self.names.get(ref.label)

        def call_back(*args: Any, **kwargs: Any) -> Any:
            frame = wire.encode({"back": ref.key, "args": args, "kwargs": kwargs}, self._convert)
            answer = wire.decode(self.ask(frame), self._resolve, trusted=True)
            while "nested" in answer:
                answer = wire.decode(
                    self.ask(self._answer_nested(answer)), self._resolve, trusted=True
                )
            if "error" in answer:
                raise ValueError(answer["error"])
            return answer["value"]

        call_back.__name__ = ref.label
        return call_back

    def _convert(self, value: Any) -> Any:
        with self.watch:
            plain = invoke(_as_plain, (value,), {})
        if plain is not NotImplemented:
            return plain
        if (key := self._keys.get(id(value))) is None or self._objects[key] is not value:
            self._kept += 1
            key = self._keys[id(value)] = f"{self._request}.{self._kept}"
            self._objects[key] = value
        return wire.Ref(key, type(value).__name__)

    def _cite(self, path: str, line: int) -> str:
        source = self.loader.sources.get(path)
        return f"{source.where(line)}: {source.quote(line)}" if source else ""

    def _explain(self, error: BaseException) -> dict[str, Any]:
        self.last_error = error
        self.loader.notes.doubt_error(error)
        kind, text = "raised", describe(error)
        missing = error.args[0] if isinstance(error, _NotFound) else getattr(error, "name", None)
        if isinstance(error, _NotFound | NameError) and missing in self.loader.runner.unset:
            package, note = self.loader.runner.unset[missing]
            kind = "missing_package" if package else kind
            text = f"{missing} was never set. {note}"
        elif isinstance(error, _NotFound):
            kind, text = "not_found", self._misspelling(*error.args)
        elif isinstance(error, ModuleNotFoundError):
            kind, text = "missing_package", f"The package {missing} is not installed here."
        for family, name in _KINDS.items():
            kind = name if isinstance(error, family) else kind
        frames = [(f.f_code.co_filename, line) for f, line in walk_tb(error.__traceback__)]
        cited = dict.fromkeys(filter(None, (self._cite(*frame) for frame in frames)))
        types = [family.__name__ for family in type(error).__mro__ if family is not _NotFound]
        return {"kind": kind, "types": types, "text": text, "traceback": list(cited)[-_MAX_FRAMES:]}

    def _misspelling(self, name: str) -> str:
        others = {
            key.lower(): key
            for key, value in self.names.items()
            if getattr(value, "__module__", None) in self.loader.modules and key not in self._graded
        }
        close = get_close_matches(name.lower(), others, n=1)
        return f"Is {others[close[0]]} a misspelling of {name}?" if close else ""


_KINDS: dict[type[BaseException], str] = {
    NotImplementedError: "not_written",
    Unreadable: "syntax_error",
    SystemExit: "exited",
    AskedForInput: "asked_for_input",
    RecursionError: "endless_recursion",
    MemoryError: "memory_limit",
}


_PLAIN_TYPES: dict[type, Callable[[Any], Any]] = {
    numbers.Integral: int,
    complex: complex,
    numbers.Number: float,
    str: "".join,
    Mapping: dict,
    tuple: tuple,
    set: set,
}


def _as_plain(value: Any) -> Any:
    """The plain data that a result of some other type holds, or NotImplemented."""
    if isinstance(value, np.ndarray) and hasattr(value, "mask"):
        return np.asarray(np.ma.filled(value.astype(float), np.nan))
    if isinstance(value, type) or callable(value):
        return NotImplemented
    if hasattr(value, "__array__"):
        return np.asarray(value)
    for family, plain in _PLAIN_TYPES.items():
        if isinstance(value, family):
            return plain(value)
    own_class = hasattr(value, "__dict__")
    if isinstance(value, list | range | ValuesView | Iterator) or (
        hasattr(value, "__getitem__") and hasattr(value, "__len__") and not own_class
    ):
        items = list(islice(value, _MAX_ITEMS + 1))
        if len(items) > _MAX_ITEMS:
            raise wire.Malformed("it has too many parts")
        return items
    return NotImplemented
