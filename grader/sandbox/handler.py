"""Answers the judge's requests from one namespace. It returns values, never verdicts."""

import copy
import os
import sys
import tempfile
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from difflib import get_close_matches
from traceback import walk_tb
from types import FrameType
from typing import Any

import numpy as np

from grader.causes import Cause
from grader.sandbox import wire
from grader.sandbox.console import AskedForInput
from grader.sandbox.folders import remove
from grader.sandbox.forbid.callers import invoke
from grader.sandbox.forbid.watch import CallWatch
from grader.sandbox.holders import mentions
from grader.sandbox.load.loader import Loader
from grader.sandbox.load.notes import describe
from grader.sandbox.load.runner import Unreadable
from grader.sandbox.plain_data import as_plain_data
from grader.sandbox.protocol import (
    CallBack,
    CallBackResult,
    Error,
    Loaded,
    Reply,
    Request,
    StartQuestion,
    from_judge,
    to_frame,
)
from grader.sandbox.substitutes import substituted

# How many of the student's lines an error's traceback keeps.
_MAX_FRAMES = 6
# The types of argument that a call can change. A tuple counts, since it may hold a list.
_MUTABLE = {list, tuple, dict, set, np.ndarray}
# The cause that each of these exceptions, or a subclass, stands for. It overrides any other that
# `CallHandler._explain` finds.
_CAUSES: dict[type[BaseException], Cause] = {
    NotImplementedError: Cause.NOT_WRITTEN,
    Unreadable: Cause.SYNTAX_ERROR,
    SystemExit: Cause.EXITED,
    AskedForInput: Cause.ASKED_FOR_INPUT,
    RecursionError: Cause.ENDLESS_RECURSION,
    MemoryError: Cause.MEMORY_LIMIT,
}
# Held here because the student's code can replace the attributes of `sys`.
_settrace, _gettrace = sys.settrace, sys.gettrace


class _NotFound(Exception):
    """The student's file has no such name."""


class CallHandler:
    """Carries out the judge's requests on the names that the student's file defines.

    `ask` sends a frame to the judge and returns the next one from it. It is used when the
    student's code calls a function that a test passed.
    """

    def __init__(
        self, names: dict[str, Any], loader: Loader, watch: CallWatch, ask: Callable[[bytes], bytes]
    ) -> None:
        self.names, self.loader, self.watch, self.ask = names, loader, watch, ask
        # For a caller in this process, such as pytest, which can show the exception itself.
        self.last_error: BaseException | None = None
        # Results that are not plain data stay here by key, and the judge gets only the key. `_keys`
        # leads from an object's id back to its key.
        self._objects: dict[str, Any] = {}
        self._keys: dict[int, str] = {}
        # The folders that hold the files which a test passed, until the request is answered.
        self._given_files: list[str] = []
        # A kept object's key is made of these two, so it does not depend on other requests.
        self._request_id, self._objects_kept = "", 0
        self._substitutes: dict[str, Any] = {}
        self._graded: Collection[str] = ()
        self._threads_at_load = threading.active_count()

    def overview(self, graded: Collection[str]) -> Loaded:
        """What the judge needs to know of the loaded file before it asks for anything."""
        self._graded = graded
        present = [name for name in graded if name in self.names]
        return Loaded(
            notes=self.loader.notes.said,
            values=[name for name in present if not callable(self.names[name])],
            mentions={
                name: sorted(mentions(name, self.names, self.loader.modules) & set(graded))
                for name in present
            },
        )

    def answer(self, frame: bytes) -> bytes:
        """The frame to send back for one from the judge. It is empty if none is due."""
        message = from_judge(frame, self._resolve)
        if isinstance(message, StartQuestion):
            self.watch.active, self._substitutes = message.rules, message.substitutes
            return b""
        assert isinstance(message, Request)
        return self._answer_nested(message) if message.nested else self._answer(message)

    def _answer(self, request: Request) -> bytes:
        self._request_id, self._objects_kept, self.watch.hit = request.id, 0, None
        arguments, reply = request.arguments, Reply(request.id)
        before = {key: self._fingerprint(value) for key, value in arguments.items()}
        if request.of is None:
            self.loader.reused_names.prepare_for(request.name)
        with substituted(self._substitutes, self.names, self.loader.modules):
            try:
                reply.value = self._perform(request, reply)
            except BaseException as error:
                reply.error = self._explain(error)
        for key, value in arguments.items():
            if before[key] is not None and self._fingerprint(value) != before[key]:
                reply.changed[key] = value
        reply.threads = threading.active_count() > self._threads_at_load
        frame = self._encode(reply)
        while self._given_files:
            remove(self._given_files.pop())
        return frame

    def _answer_nested(self, request: Request) -> bytes:
        """Answer a request that a judge's function makes while the student's code is calling it."""
        try:
            return to_frame(Reply(request.id, self._perform(request, Reply())), self._convert)
        except Exception as error:
            return to_frame(Reply(request.id, error=self._explain(error)))

    def _encode(self, reply: Reply) -> bytes:
        # Converting a lazy result runs the student's code, which may fail or break a rule.
        try:
            frame = to_frame(reply, self._convert)
            wire.frame_size(frame)
        except wire.Malformed as error:
            frame = to_frame(Reply(reply.id, error=Error(Cause.BAD_REPLY, str(error))))
        except BaseException as error:
            frame = to_frame(Reply(reply.id, error=self._explain(error)))
        if self.watch.hit:
            rule, path, line = self.watch.hit
            return to_frame(Reply(reply.id, forbidden=(rule, self._cite(path, line))))
        return frame

    def _perform(self, request: Request, reply: Reply) -> Any:
        """Read the requested name, and call it if there are arguments. May set `reply.lines`."""
        if request.of is None:
            target = self._look_up(request.name)
        else:
            target = self._objects[request.of]
            with self.watch:
                target = getattr(target, request.name) if request.name else target
        if request.args is None:
            return target
        args, kwargs = request.args, request.kwargs or {}
        with self.watch:
            if request.count_lines:
                return self._count_lines(target, args, kwargs, reply)
            return invoke(target, args, kwargs)

    def _look_up(self, name: str) -> Any:
        if name in self.names:
            return self.names[name]
        if "__getattr__" in self.names:
            with suppress(AttributeError), self.watch:
                return self.names["__getattr__"](name)
        raise _NotFound(name)

    def _count_lines(self, function: Any, args: Any, kwargs: Any, reply: Reply) -> Any:
        """Make the call, and put in `reply` the number of lines of Python that it ran.

        Library lines count too, so a loop handed to `np.apply_along_axis` is still a loop.
        """
        # Call it once beforehand, so that imports and caches on first use are not counted.
        invoke(function, copy.deepcopy(args), copy.deepcopy(kwargs))
        lines = 0

        def trace(frame: FrameType, event: str, arg: Any) -> Any:
            nonlocal lines
            if event == "line":
                lines += 1
            return trace

        # Forbidden calls were noticed in the first call. In this one the guards are off, so that
        # their own lines are not counted.
        with self.watch.lifted():
            before = _gettrace()
            _settrace(trace)
            try:
                return invoke(function, args, kwargs)
            finally:
                # Code that turned the tracing off must not pass for code that ran few lines.
                reply.lines = lines if _gettrace() is trace else sys.maxsize
                _settrace(before)

    def _fingerprint(self, value: Any) -> Any:
        """Something that differs once the value is changed. None where changes are not checked."""
        if type(value) is np.ndarray and not value.dtype.hasobject:
            return value.shape, value.tobytes()
        if type(value) in _MUTABLE:
            with suppress(wire.Malformed):
                return wire.encode(value, id)
            return b""
        return None

    def _resolve(self, ref: wire.Ref) -> Any:
        """What the student's code gets for a reference that `QuestionCaller.refer` made."""
        if ref.key in self._objects:
            return self._objects[ref.key]
        if ref.key.startswith("file:"):
            self._given_files.append(tempfile.mkdtemp())
            path = os.path.join(self._given_files[-1], ref.label)
            with open(path, "wb") as file:
                file.write(bytes.fromhex(ref.key.removeprefix("file:")))
            return path
        if ref.key.startswith("name:"):
            return self.names.get(ref.label)
        return self._call_back_to(ref)

    def _call_back_to(self, ref: wire.Ref) -> Callable[..., Any]:
        """A function that has the judge call one of its own, and returns the result."""

        def call_back(*args: Any, **kwargs: Any) -> Any:
            # Our own lines must not add to a count of the student's, so tracing pauses for them.
            counting = _gettrace()
            _settrace(None)
            try:
                frame = to_frame(CallBack(ref.key, args, kwargs), self._convert)
                while isinstance(answer := from_judge(self.ask(frame), self._resolve), Request):
                    _settrace(counting)
                    frame = self._answer_nested(answer)
                    _settrace(None)
            finally:
                _settrace(counting)
            assert isinstance(answer, CallBackResult)
            if answer.error:
                raise ValueError(answer.error)
            return answer.value

        call_back.__name__ = ref.label
        return call_back

    def _convert(self, value: Any) -> Any:
        """The plain data in a result. Any other object is kept here, and a reference is sent."""
        with self.watch:
            plain = invoke(as_plain_data, (value,), {})
        if plain is not NotImplemented:
            return plain
        if (key := self._keys.get(id(value))) is None or self._objects[key] is not value:
            self._objects_kept += 1
            key = self._keys[id(value)] = f"{self._request_id}.{self._objects_kept}"
            self._objects[key] = value
        return wire.Ref(key, type(value).__name__)

    def _cite(self, path: str, line: int) -> str:
        source = self.loader.sources.get(path)
        return f"{source.where(line)}: {source.quote(line)}" if source else ""

    def _explain(self, error: BaseException) -> Error:
        """An exception as a cause, some words, and the student's lines that led to it."""
        self.last_error = error
        self.loader.notes.doubt_error(error)
        kind, text = Cause.RAISED, describe(error)
        missing = error.args[0] if isinstance(error, _NotFound) else getattr(error, "name", None)
        if isinstance(error, _NotFound | NameError) and missing in self.loader.runner.unset:
            package, note = self.loader.runner.unset[missing]
            kind = Cause.MISSING_PACKAGE if package else kind
            text = f"{missing} was never set. {note.text}"
        elif isinstance(error, _NotFound):
            kind, text = Cause.NOT_FOUND, self._misspelling(*error.args)
        elif isinstance(error, ModuleNotFoundError):
            kind, text = Cause.MISSING_PACKAGE, f"The package {missing} is not installed here."
        for family, cause in _CAUSES.items():
            if isinstance(error, family):
                kind = cause
        frames = [(f.f_code.co_filename, line) for f, line in walk_tb(error.__traceback__)]
        cited = dict.fromkeys(filter(None, (self._cite(*frame) for frame in frames)))
        types = [family.__name__ for family in type(error).__mro__ if family is not _NotFound]
        return Error(kind, text, types, list(cited)[-_MAX_FRAMES:])

    def _misspelling(self, name: str) -> str:
        """A question that suggests the student's function with the nearest name, if one is near."""
        others = {
            key.lower(): key
            for key, value in self.names.items()
            if getattr(value, "__module__", None) in self.loader.modules and key not in self._graded
        }
        close = get_close_matches(name.lower(), others, n=1)
        return f"Is {others[close[0]]} a misspelling of {name}?" if close else ""
