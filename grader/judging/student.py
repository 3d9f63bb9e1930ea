"""The `student` fixture: each call on it becomes a request to wherever the student's code runs."""

import builtins
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import msgspec
import numpy as np
import pytest

from grader.confining.session import Budget, Caller, Overview, Stopped, checked
from grader.errors import GraderFault
from grader.results import Cause
from grader.sandbox import wire

_MAX_CALL_BACKS, _MAX_DEPTH = 100_000, 20
_MAX_CALL_BACK_BYTES = 256 << 10
# Python and pretty-printers, such as that of Hypothesis, ask every object for these.
_NOT_THEIRS = ("__", "_repr_")


class Backend(Protocol):
    """A sandbox, a plain child, or this very process."""

    overview: Overview

    def open(self) -> Overview: ...

    def fresh(self) -> "Backend": ...

    def begin(self, context: bytes) -> None: ...

    def request(self, key: str, frame: bytes, caller: Caller) -> Any: ...

    def send_ahead(self, requests: list[tuple[str, bytes]]) -> None: ...

    def take_output(self) -> str: ...

    def close(self) -> None: ...


class Error(msgspec.Struct):
    kind: Cause
    text: str = ""
    types: list[str] = []
    traceback: list[str] = []


class Reply(msgspec.Struct):
    id: str = ""
    value: Any = None
    error: Error | None = None
    changed: dict[str, Any] = {}
    forbidden: tuple[str, str] | None = None
    lines: int = 0


@dataclass
class Call:
    """One request as it was sent, so that it can be shown and replayed, and its reply."""

    key: str
    name: str
    frame: bytes
    reply: Reply
    # Whether every student gets this very request.
    is_shared: bool = False


class Raised(Exception):
    """The student's code raised. It also derives from the built-in type, for `pytest.raises`."""


class Halt(pytest.fail.Exception):  # type: ignore[name-defined,misc]
    """The case ends here, whatever exceptions it expects.

    It is one of pytest's own outcomes, since pytest ends a case's fixtures only after those.
    """


class Remote:
    """A function or object in the sandbox. It equals nothing, whatever its own `__eq__` says."""

    def __init__(self, student: "Student", of: str | None, name: str, label: str) -> None:
        self._student, self._of, self._name, self._label = student, of, name, label

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        return self._student._line.call(self._of, self._name, args, kwargs).value

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        if name.startswith(_NOT_THEIRS) or self._name:
            raise AttributeError(name)
        return self._student._line.call(self._of, name).value

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, Remote) and value._label == self._name

    def __bool__(self) -> bool:
        return False

    def __repr__(self) -> str:
        return f"<{self._label[:60]}>"


class Student:
    _line: "Line"

    def __getattr__(self, name: str) -> Any:
        if name.startswith(_NOT_THEIRS) or name == "_line":
            raise AttributeError(name)
        if name in self._line.backend.overview.values or name.isupper():
            return self._line.call(None, name).value
        return Remote(self, None, name, f"function {name}")


def count_lines(function: Any, *args: Any, **kwargs: Any) -> int:
    """How many lines of Python one call runs: a measure of vectorisation that ignores load.

    >>> assert count_lines(student.norms, large) <= count_lines(student.norms, small) + 20
    """
    if not isinstance(function, Remote):
        raise TypeError("count_lines takes one of the student's functions, such as student.norms")
    return function._student._line.call(function._of, function._name, args, kwargs, True).lines


class Line:
    """One question's calls. After a limit or a forbidden call, `lost` is set and none is sent.

    `offers` maps a function's name to the right version of it, and whether to give that version's
    results in the form of the student's own.
    """

    def __init__(
        self,
        student: Student,
        backend: Backend,
        budget: Budget,
        rules: tuple[str, ...] = (),
        offers: dict[str, tuple[Callable[..., Any], bool]] | None = None,
        may_change: bool = False,
    ) -> None:
        self.student, self.backend, self.budget = student, backend, budget
        self.rules, self.may_change = rules, may_change
        self.calls: list[Call] = []
        self.lost: Call | None = None
        self.passed_objects = False
        self._call_backs = self._sent = self._depth = 0
        self._case = ""
        self._remotes: dict[wire.Ref, Remote] = {}
        self._functions: dict[str, Callable[..., Any]] = {}
        student._line = self
        backend.begin(wire.encode({"context": (rules, offers or {})}, self.refer))

    @property
    def is_nested(self) -> bool:
        return self._depth > 0

    def start_case(self, case: str) -> None:
        self._case, self.calls = case, []

    def call(
        self,
        of: str | None,
        name: str,
        args: tuple[Any, ...] | None = None,
        kwargs: dict[str, Any] | None = None,
        count: bool = False,
    ) -> Reply:
        __tracebackhide__ = True
        if self.lost:
            raise Halt
        request: dict[str, Any] = {"id": f"{self._case}#{len(self.calls)}", "name": name}
        for key, value in (("of", of), ("args", args), ("kwargs", kwargs or None)):
            if value is not None:
                request[key] = value
        if self.is_nested:
            return self._call_nested(request)
        if count:
            request["count_lines"] = True
        reply = self.accept(self.send(request["id"], name, wire.encode(request, self.refer)))
        if self.may_change:
            for place, argument in [*enumerate(args or ()), *(kwargs or {}).items()]:
                if str(place) in reply.changed:
                    _copy_into(argument, reply.changed[str(place)])
        return reply

    def _call_nested(self, request: dict[str, Any]) -> Reply:
        """A call-back calls a function of the student's. That is part of the call under way."""
        request |= {"id": f"nested{self._depth}", "nested": True}
        reply = self._request(request["id"], wire.encode(request, self.refer))
        if reply.error:
            raise Raised(reply.error.text)
        return reply

    def _request(self, key: str, frame: bytes) -> Reply:
        message = self.backend.request(key, frame, self)
        try:
            return checked(message, Reply)
        except Stopped:
            self.backend.close()
            raise

    def accept(self, call: Call) -> Reply:
        """Count a call as the case's own, and raise what the student's code raised."""
        __tracebackhide__ = True
        self.calls.append(call)
        if call.reply.error:
            raise _exception(call.reply.error)
        return call.reply

    def send_ahead(self, requests: list[tuple[str, bytes]]) -> None:
        """A call-back's answer would have to queue behind them, so not where one is on offer."""
        if not self._functions:
            self.backend.send_ahead(requests)

    def send(self, key: str, name: str, frame: bytes) -> Call:
        self._call_backs, self._sent = 0, len(frame)
        try:
            reply = self._request(key, frame)
        except Stopped as stop:
            reply = Reply(error=Error(stop.cause, stop.detail))
        if reply.forbidden:
            rule, where = reply.forbidden
            if rule in self.rules:
                error = Error(Cause.FORBIDDEN_CALL, rule, traceback=[where] if where else [])
            else:
                error = Error(Cause.BAD_REPLY, "it names a rule that this question does not have")
            reply = Reply(error=error)
        call = Call(key, name, frame, reply)
        if reply.error and reply.error.kind.loses_question:
            self.lost = call
        return call

    def allow_replay(self) -> None:
        """A known mistake is about to get the same calls; its call-backs are not the student's."""
        self._call_backs = 0

    def refer(self, value: Any) -> Any:
        self.passed_objects |= callable(value)
        if isinstance(value, Remote) and value._of:
            return wire.Ref(value._of, "")
        if isinstance(value, Remote):
            return wire.Ref(f"name:{value._name}", value._name)
        if callable(value):
            key = f"function:{len(self._functions)}"
            self._functions[key] = value
            return wire.Ref(key, getattr(value, "__name__", "function").strip("<>"))
        if isinstance(value, Path):
            # The sandbox cannot read the judge's files, so it gets a copy.
            return wire.Ref(f"file:{value.read_bytes().hex()}", value.name)
        if hasattr(value, "__array__"):
            return np.asarray(value)
        if isinstance(value, dict):
            return dict(value)
        if isinstance(value, tuple | list | range):
            return tuple(value) if isinstance(value, tuple) else list(value)
        raise GraderFault(f"A test passes a {type(value).__name__}, which is not plain data.")

    def resolve(self, ref: wire.Ref) -> Any:
        """One stand-in for each object, so that `model.fit(X, y) is model` holds."""
        return self._remotes.setdefault(ref, Remote(self.student, ref.key, "", ref.label))

    def call_back(self, message: dict[str, Any], size: int) -> bytes:
        """Run a function that the test passed, or an offered one, on the student's arguments."""
        self._call_backs += 1
        too_often = self._call_backs > _MAX_CALL_BACKS or self._depth > _MAX_DEPTH
        if too_often or size > _MAX_CALL_BACK_BYTES + 2 * self._sent:
            raise Stopped(Cause.BAD_REPLY, "it calls back too often, or with too much data")
        self._depth += 1
        try:
            with _cpu_alarm(self.budget.seconds):
                value = self._functions[message["back"]](*message["args"], **message["kwargs"])
                return wire.encode({"value": value}, self.refer)
        except (Stopped, GraderFault):
            raise
        except Exception as error:
            return wire.encode({"error": f"{type(error).__name__}: {error}"})
        finally:
            self._depth -= 1


@contextmanager
def _cpu_alarm(seconds: float) -> Iterator[None]:
    """The student chooses the arguments, and `steps=10**12` must not hold the judge."""
    if not hasattr(signal, "setitimer") or threading.current_thread().name != "MainThread":
        yield
        return

    def ring(*_: object) -> None:
        raise Stopped(Cause.TIME_LIMIT)

    before = signal.signal(signal.SIGPROF, ring)
    outer, _ = signal.setitimer(signal.ITIMER_PROF, max(seconds, 0.01))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, outer)
        signal.signal(signal.SIGPROF, before)


def _exception(error: Error) -> BaseException:
    if error.kind is not Cause.RAISED:
        return Halt()
    for name in error.types:
        family = np.linalg.LinAlgError if name == "LinAlgError" else getattr(builtins, name, None)
        if isinstance(family, type) and issubclass(family, Exception) and family is not Exception:
            try:
                return type(name, (Raised, family), {})(error.text)  # type: ignore[no-any-return]
            except TypeError:
                continue
    return Raised(error.text)


def _copy_into(argument: Any, value: Any) -> None:
    if isinstance(argument, dict | set):
        argument.clear()
        argument.update(value)
    else:
        argument[... if isinstance(argument, np.ndarray) else slice(None)] = value
