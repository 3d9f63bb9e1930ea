"""One submission's sandbox: loaded, asked, held to its limits, and started again after a kill."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import msgspec

from grader.causes import Cause, Problem
from grader.course.assignment import Assignment, is_module
from grader.errors import GraderFault, NeedsAttention
from grader.processes.launcher import Launcher, Process
from grader.processes.provision import course_files, fill_folder, packages_to_preload
from grader.sandbox import protocol, wire
from grader.sandbox.load.loader import LeaveOut
from grader.sandbox.note import Note
from grader.sandbox.protocol import CallBack, Load, Loaded, Reply, Running
from grader.submissions.model import Work
from grader.text import clip

Resolve = Callable[[wire.Ref], Any]
_T = TypeVar("_T")

_SECONDS_BETWEEN_MEASURES = 0.02
_MAX_THREADS = 64
_MAX_LOADS = 12
_START_SECONDS = 120
_MAX_DOUBTS = 40
_SIGNALS = {-6: "it aborted", -9: "it was killed", -11: "a segmentation fault"}
# What a student is told of a top-level statement that was stopped for each of these causes.
_AT_TOP_LEVEL = {
    Cause.TIME_LIMIT: "did not finish in time",
    Cause.MEMORY_LIMIT: "took too much memory",
    Cause.SCRATCH_LIMIT: "wrote too much to disk",
    Cause.THREAD_LIMIT: "started too many threads",
}


class Stopped(Exception):
    """The sandbox was killed for breaking a limit, or died by itself."""

    def __init__(self, cause: Cause, detail: str = "") -> None:
        self.cause, self.detail = cause, detail


def checked(message: Any, model: type[_T]) -> _T:
    """A sandbox's message as a `model` from the protocol. Raises Stopped if it does not fit."""
    try:
        return msgspec.convert(message, model)
    # msgspec raises LookupError for an array in place of a dict, and UnicodeError for broken text.
    except (msgspec.ValidationError, LookupError, UnicodeError):
        raise Stopped(Cause.BAD_REPLY, "it is not well formed") from None


@dataclass
class Budget:
    """Seconds left. CPU time and time spent asleep count, but not waiting for a core."""

    seconds: float


class Caller(Protocol):
    """What a session needs of whoever makes a request. `judge.calls.QuestionCaller` is one."""

    budget: Budget

    @property
    def is_nested(self) -> bool: ...

    def resolve(self, ref: wire.Ref) -> Any: ...

    def call_back(self, call: CallBack, size: int) -> bytes: ...


class SandboxSession:
    """Runs one submission in a sandbox, as a backend for the judge.

    If the sandbox is killed, the next request starts another and loads the file again, so that an
    endless loop costs only its own question.
    """

    def __init__(self, launcher: Launcher, assignment: Assignment, work: Work) -> None:
        self.launcher, self.assignment, self.work = launcher, assignment, work
        self.limits = assignment.config.limits
        self.overview = Loaded([])
        self.loading_output = ""
        self._process: Process | None = None
        # The top-level statement that is running, and why each earlier one has to be skipped.
        self._running: str | None = None
        self._skip: dict[str, str] = {}
        self._leave_out = LeaveOut.NOTHING
        # The signs so far that the code may behave differently here than on the student's machine.
        # True for one that came before any hidden input, which the student may therefore be shown.
        self.doubts: dict[Note, bool] = {}
        self._is_public = True
        # The frame that starts the present question, and the last such frame that this sandbox got.
        self._question = self._sent_question = b""
        self._output = bytearray()
        # How many questions this sandbox has been used for.
        self._questions_served = 0
        # The ids of the requests that were sent ahead, and whose replies are still to be read.
        self._ahead: set[str] = set()
        # Whether the student's code has a thread running, and had one when this question began.
        self._has_threads = self._inherited_threads = False

    def load(self) -> None:
        """Load the submission. Only what this first load says may be shown to the student."""
        self.overview = self._load()

    def fresh(self) -> "SandboxSession":
        """Another sandbox for the same work, which skips the statements known not to end."""
        session = SandboxSession(self.launcher, self.assignment, self.work)
        session.overview, session._skip = self.overview, dict(self._skip)
        session._leave_out, session.doubts, session._is_public = self._leave_out, self.doubts, False
        return session

    def end_public(self) -> None:
        """From here on, whatever the sandbox says may echo a hidden input."""
        self._is_public = False

    def start_question(self, question: bytes) -> None:
        if self._ahead:
            self.close()  # it is still at work on a question that was lost
        self._question, self._sent_question = question, b""
        self._questions_served += 1
        self._inherited_threads = self._has_threads

    def send_ahead(self, requests: list[tuple[str, bytes]]) -> None:
        """Send together the requests that are about to be made, to wake the sandbox once."""
        with suppress(Stopped):
            self._send(b"".join(frame for _, frame in requests))
            self._ahead.update(key for key, _ in requests)

    def _send(self, frames: bytes) -> None:
        if self._process is None:
            try:
                self._load()
            except NeedsAttention:
                raise Stopped(Cause.CRASHED, "the file could not be loaded again") from None
        assert self._process is not None
        question = b"" if self._question == self._sent_question else self._question
        self._sent_question = self._question
        self._process.send(question + frames)

    def request(self, key: str, frame: bytes, caller: Caller) -> Reply:
        """Send a request, whose id is `key`, and wait for its reply. Raises Stopped without one."""
        message = self._exchange(key, frame, caller)
        try:
            reply = checked(message, Reply)
        except Stopped:
            self.close()
            raise
        self._has_threads = reply.threads
        return reply

    def _exchange(self, key: str, frame: bytes, caller: Caller) -> dict[str, Any]:
        """The sandbox's answer to a request, not yet checked. Call-backs are served meanwhile."""
        if key in self._ahead:
            self._ahead.remove(key)
        else:
            self._send(frame)
        assert self._process is not None
        self._asked_at = time.monotonic()
        try:
            while True:
                message, size = self._receive(caller.resolve, caller.budget)
                kind = protocol.kind_from_sandbox(message)
                if kind is CallBack:
                    self._process.send(caller.call_back(checked(message, CallBack), size))
                # The id is not yet checked. If it were an array, `==` would give an array.
                elif kind is Reply and isinstance(message["id"], str) and message["id"] == key:
                    return message
                else:
                    raise Stopped(Cause.BAD_REPLY, "it answers no question")
        except Stopped as stop:
            self.close()
            if self._questions_served < 2 or caller.is_nested:
                raise
            if stop.cause is Cause.TIME_LIMIT:
                if not self._inherited_threads:
                    raise
                # The time may have gone to a thread that an earlier question left running.
                caller.budget.seconds = self.limits.seconds
        # An earlier question may have left the cause behind, so try once more in a new sandbox.
        return self._exchange(key, frame, caller)

    def take_output(self) -> str:
        self._keep_output()
        text, self._output = self._output.decode(errors="replace"), bytearray()
        return text

    def _keep_output(self) -> None:
        if self._process and (size := len(self._process.output)):
            self._output += self._process.output[:size]
            del self._process.output[:size]

    def close(self) -> None:
        self._ahead.clear()
        if self._process:
            self._keep_output()
            self._process.close()
            self._process = None

    def _load(self) -> Loaded:
        """Start a sandbox and load the file. Retry without any statement that stops it."""
        budget = Budget(self.limits.load_seconds)
        for _ in range(_MAX_LOADS):
            self._start()
            self._running = None
            try:
                return self._wait_until_loaded(budget)
            except Stopped as stop:
                self.close()
                if self._running is None or self._running in self._skip:
                    break
                self._skip[self._running] = _AT_TOP_LEVEL.get(stop.cause, "stopped Python")
                if budget.seconds <= 0:
                    self._leave_out = LeaveOut(min(self._leave_out + 1, LeaveOut.ALL_WORK))
                    budget = Budget(self.limits.load_seconds)
        raise NeedsAttention(
            Problem.STOPS_PYTHON, f"{self.work.label} stops Python each time that it is loaded."
        )

    def _wait_until_loaded(self, budget: Budget) -> Loaded:
        """Each statement has an allowance of its own, and what it uses comes off `budget` too."""
        limits = self.limits
        allowance = Budget(limits.load_seconds)
        while True:
            before = allowance.seconds
            try:
                message, _ = self._receive(_no_references, allowance)
            finally:
                budget.seconds -= before - allowance.seconds
            if protocol.kind_from_sandbox(message) is Loaded:
                self.loading_output = self.take_output()
                return checked(message, Loaded)
            statement = checked(message, Running)
            self._running = statement.at
            # Loading may overrun its time by as much again before it is cut short.
            if budget.seconds < -limits.load_seconds:
                raise Stopped(Cause.TIME_LIMIT)
            allowance = Budget(limits.load_seconds if statement.is_import else limits.seconds)

    def _start(self) -> None:
        folder = self.launcher.new_folder()
        from_course = course_files(self.assignment, self.work)
        self._bytes_given = fill_folder(folder, self.work, from_course)
        self._process = process = self.launcher.launch(folder, packages_to_preload(self.work.code))
        self._buffer, self._sent_question = bytearray(), b""
        self._has_threads = self._inherited_threads = False
        self._cpu, self._questions_served = time.process_time(), min(self._questions_served, 1)
        self._asked_at = self._measured_at = time.monotonic()
        load = Load(
            module=self.assignment.name,
            entry_point=self.work.entry_point,
            label=self.work.label,
            cells=self.work.cells,
            supplied=self.work.supplied,
            data=[name for name in from_course if not is_module(name)],
            graded=self.assignment.graded_names,
            constants=self.assignment.constants,
            skip=self._skip,
            leave_out=self._leave_out.value,
            output_bytes=self.limits.output_kb << 10,
        )
        process.send(protocol.to_frame(load))
        try:
            self._receive(_no_references, Budget(_START_SECONDS))
        except Stopped:
            # None of the student's code has run yet, so the fault is ours.
            self.close()
            raise GraderFault(f"A sandbox could not be set up. {self.take_output()}") from None

    def _receive(self, resolve: Resolve, budget: Budget) -> tuple[dict[str, Any], int]:
        """The next message and its size, after any doubts, which are kept.

        A doubt is sent the moment that it arises, so that it is known even if the call then hangs.
        """
        while True:
            message, size = self._next_message(resolve, budget)
            if protocol.kind_from_sandbox(message) is not protocol.Doubt:
                return message, size
            doubt = checked(message, protocol.Doubt).doubt
            if len(self.doubts) < _MAX_DOUBTS:
                names = tuple(name for name in self.assignment.graded_names if name in doubt.names)
                kept = Note(clip(doubt.text, 600), names, doubt.line[:600])
                self.doubts.setdefault(kept, self._is_public)

    def _next_message(self, resolve: Resolve, budget: Budget) -> tuple[dict[str, Any], int]:
        """Wait for one whole frame, and measure the sandbox at short intervals meanwhile."""
        process, buffer, has_measured = self._process, self._buffer, False
        assert process is not None
        try:
            while len(buffer) < wire.HEADER.size or len(buffer) < wire.frame_size(buffer):
                wait = (
                    max(self._measured_at, self._asked_at)
                    + _SECONDS_BETWEEN_MEASURES
                    - time.monotonic()
                )
                data = process.read(wait, bool(self._ahead) and not buffer) if wait > 0 else None
                if data is None:
                    data, has_measured = (
                        self._measure_while_waiting(process, budget, waited=wait > 0),
                        True,
                    )
                if data == b"":
                    raise self._died(process)
                buffer += data or b""
            size = wire.frame_size(buffer)
            message = wire.decode(bytes(buffer[:size]), resolve)
            del buffer[:size]
            if not isinstance(message, dict):
                raise wire.Malformed("it is not well formed")
        except wire.Malformed as error:
            raise Stopped(Cause.BAD_REPLY, str(error)) from None
        # Measure after a slow call, whose memory may have peaked at its very end, and now and then
        # among quick calls, whose time adds up too.
        if has_measured or time.monotonic() - self._measured_at > 5 * _SECONDS_BETWEEN_MEASURES:
            self._charge(process, budget)
        return message, size

    def _measure_while_waiting(
        self, process: Process, budget: Budget, waited: bool
    ) -> bytes | None:
        blocked = self._charge(process, budget)
        # A sandbox that sleeps with its reply already sent is waiting for us, and is not charged.
        if (data := process.read(0)) is None and waited:
            budget.seconds -= blocked * _SECONDS_BETWEEN_MEASURES
        return data

    def _charge(self, process: Process, budget: Budget) -> float:
        """Charge the time used since the last measure, and raise Stopped if any limit is broken.

        Returns `Usage.blocked`.
        """
        usage, now = process.usage(), time.monotonic()
        # The judge's own time counts too, or a flood of messages would cost the sandbox nothing.
        cpu = usage.cpu_seconds + time.process_time()
        used = max(0.0, cpu - self._cpu)
        budget.seconds -= min(used, now - max(self._measured_at, self._asked_at))
        self._cpu, self._measured_at = cpu, now
        if usage.peak_bytes > self.limits.memory_mb << 20:
            raise Stopped(Cause.MEMORY_LIMIT)
        if usage.scratch_bytes > self._bytes_given + (self.limits.scratch_mb << 20):
            raise Stopped(Cause.SCRATCH_LIMIT)
        if usage.threads > _MAX_THREADS:
            raise Stopped(Cause.THREAD_LIMIT)
        if budget.seconds <= 0:
            raise Stopped(Cause.TIME_LIMIT)
        return usage.blocked

    def _died(self, process: Process) -> Stopped:
        process.read(0)
        self._keep_output()
        self._process = None
        status = process.stop()
        how = _SIGNALS.get(status, f"signal {-status}") if status < 0 else f"exit status {status}"
        return Stopped(Cause.CRASHED, how)


def _no_references(ref: wire.Ref) -> Any:
    raise wire.Malformed("it is not well formed")
