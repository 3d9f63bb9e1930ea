"""Makes one question's calls to the student's code, wherever that runs, and keeps a record."""

import builtins
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pytest

from grader.causes import Cause
from grader.errors import GraderFault
from grader.judge.proxy import Remote, Student
from grader.processes.session import Budget, Caller, Stopped
from grader.sandbox import wire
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

_MAX_CALL_BACKS, _MAX_DEPTH = 100_000, 20
_MAX_CALL_BACK_BYTES = 256 << 10


# The reference's functions that take the place of the student's, as in `StartQuestion`.
Substitutes = dict[str, tuple[Callable[..., Any], bool]]


class Backend(Protocol):
    """Where the student's code runs: in a sandbox, in a plain child process, or in this one."""

    overview: Loaded

    def load(self) -> None:
        """Load the student's file, and set `overview`."""

    def fresh(self) -> "Backend":
        """Another backend for the same file, in which no call has been made."""

    def end_public(self) -> None:
        """Say that hidden inputs may follow, so that no later text is shown to the student."""

    def start_question(self, question: bytes) -> None:
        """Start a question. `question` is the frame of its `StartQuestion`."""

    def request(self, key: str, frame: bytes, caller: Caller) -> Reply:
        """Send the frame of the `Request` whose id is `key`. Raises Stopped if no reply comes."""

    def send_ahead(self, requests: list[tuple[str, bytes]]) -> None:
        """Say which (key, frame) pairs are about to be requested, so that they can go together."""

    def take_output(self) -> str:
        """What the student's code has printed since this was last called."""

    def close(self) -> None: ...


@dataclass
class Call:
    """One request as it was sent, so that it can be shown and sent again, and its reply."""

    key: str
    name: str
    frame: bytes
    reply: Reply
    # Whether every student gets this very request.
    is_shared: bool = False

    def request(self, resolve: Callable[[wire.Ref], Any] = lambda ref: None) -> Request:
        """With the arguments as they were when sent. `resolve` stands in for each function."""
        request = from_judge(self.frame, resolve)
        assert isinstance(request, Request)
        return request


class Raised(Exception):
    """What a case sees when the student's code raises, if the cause's handling is `EXCEPTION`.

    Each one also derives from the built-in type that was raised, so that `pytest.raises` works.
    """


class EndOfCase(pytest.fail.Exception):  # type: ignore[name-defined,misc]
    """Ends a case whose call failed in a way that no `pytest.raises` may accept, such as a hang.

    It derives from one of pytest's own outcomes, as pytest ends a case's fixtures only after those.
    """


class QuestionCaller:
    """Sends one question's requests to a backend, and answers the call-backs that come of them.

    `calls` holds those of the case that is running. After a limit or a forbidden call, `lost`
    holds that call, and no more are sent.
    """

    def __init__(
        self,
        student: Student,
        backend: Backend,
        budget: Budget,
        rules: tuple[str, ...] = (),
        substitutes: Substitutes | None = None,
        may_change: bool = False,
    ) -> None:
        self.student, self.backend, self.budget = student, backend, budget
        self.rules, self.may_change = rules, may_change
        self.calls: list[Call] = []
        self.lost: Call | None = None
        # Whether any request has held a function or one of the student's objects.
        self.passed_objects = False
        self._call_backs = self._sent = self._depth = 0
        self._case = ""
        self._remotes: dict[wire.Ref, Remote] = {}
        self._functions: dict[str, Callable[..., Any]] = {}
        student._caller = self
        backend.start_question(to_frame(StartQuestion(rules, substitutes or {}), self.refer))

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
        """Call a function for the running case, or read a name if there are no `args`."""
        __tracebackhide__ = True
        if self.lost:
            raise EndOfCase
        request = Request(f"{self._case}#{len(self.calls)}", name, of, args, kwargs or None)
        if self.is_nested:
            return self._call_nested(request)
        request.count_lines = count
        reply = self.accept(self.send(request.id, name, to_frame(request, self.refer)))
        if self.may_change:
            for place, argument in request.arguments.items():
                if place in reply.changed:
                    _copy_into(argument, reply.changed[place])
        return reply

    def _call_nested(self, request: Request) -> Reply:
        """A call-back calls a function of the student's. That is part of the call under way."""
        request = replace(request, id=f"nested{self._depth}", nested=True)
        reply = self.backend.request(request.id, to_frame(request, self.refer), self)
        if reply.error:
            raise Raised(reply.error.text)
        return reply

    def accept(self, call: Call) -> Reply:
        """Record a call as the running case's, and raise what the student's code raised."""
        __tracebackhide__ = True
        self.calls.append(call)
        if call.reply.error:
            raise _exception(call.reply.error)
        return call.reply

    def send_ahead(self, requests: list[tuple[str, bytes]]) -> None:
        """Pass these on to the backend, unless the student's code has been given a call-back.

        The answer to a call-back would have to queue behind them, and never arrive.
        """
        if not self._functions:
            self.backend.send_ahead(requests)

    def send(self, key: str, name: str, frame: bytes) -> Call:
        """Send a ready-made request. A limit or a broken rule becomes the reply's error."""
        self._call_backs, self._sent = 0, len(frame)
        try:
            reply = self.backend.request(key, frame, self)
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

    def reset_call_back_count(self) -> None:
        """Give a known mistake the same allowance of call-backs as the student's code had."""
        self._call_backs = 0

    def refer(self, value: Any) -> Any:
        """What is sent in place of a value that is not plain data: a reference, or a conversion."""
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
        """The proxy for one of the student's objects. It is always the same one, so `is` works."""
        return self._remotes.setdefault(ref, Remote(self.student, ref.key, "", ref.label))

    def call_back(self, call: CallBack, size: int) -> bytes:
        """Run a function that a case passed, or one of the reference's, for the student's code."""
        self._call_backs += 1
        too_often = self._call_backs > _MAX_CALL_BACKS or self._depth > _MAX_DEPTH
        if too_often or size > _MAX_CALL_BACK_BYTES + 2 * self._sent:
            raise Stopped(Cause.BAD_REPLY, "it calls back too often, or with too much data")
        self._depth += 1
        try:
            with _cpu_alarm(self.budget.seconds):
                value = self._functions[call.back](*call.args, **call.kwargs)
                return to_frame(CallBackResult(value), self.refer)
        except (Stopped, GraderFault):
            raise
        except Exception as error:
            return to_frame(CallBackResult(None, f"{type(error).__name__}: {error}"))
        finally:
            self._depth -= 1


@contextmanager
def _cpu_alarm(seconds: float) -> Iterator[None]:
    """Limits a call-back's time. The student chooses its arguments, such as 10**12 steps."""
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
    """The exception that a case gets for this error."""
    if not error.kind.is_exception:
        return EndOfCase()
    for name in error.types:
        family = np.linalg.LinAlgError if name == "LinAlgError" else getattr(builtins, name, None)
        if isinstance(family, type) and issubclass(family, Exception) and family is not Exception:
            try:
                return type(name, (Raised, family), {})(error.text)  # type: ignore[no-any-return]
            except TypeError:
                continue
    return Raised(error.text)


def _copy_into(argument: Any, value: Any) -> None:
    """Change the case's own argument as the student's code changed its copy."""
    if isinstance(argument, dict | set):
        argument.clear()
        argument.update(value)
    else:
        argument[... if isinstance(argument, np.ndarray) else slice(None)] = value
