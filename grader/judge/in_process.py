"""Runs code in this very process, behind the same interface as a sandbox.

It serves a debugger, a notebook, and the course's own trusted code. No limit holds here.
"""

import io
import os
from collections.abc import Collection
from contextlib import nullcontext, redirect_stdout
from typing import Any

import msgspec

from grader.processes.session import Caller
from grader.sandbox import wire
from grader.sandbox.forbid.watch import CallWatch
from grader.sandbox.handler import CallHandler
from grader.sandbox.load.loader import Loader
from grader.sandbox.protocol import CallBack, Reply


class InProcess:
    """A `Backend` for names that are loaded already. With `quiet`, what they print is kept."""

    def __init__(
        self,
        names: dict[str, Any],
        graded: Collection[str] = (),
        loader: Loader | None = None,
        quiet: bool = True,
    ) -> None:
        if loader is None:
            loader = Loader(os.getcwd())
            loader.modules.add(names.get("__name__", ""))
        self.handler = CallHandler(names, loader, CallWatch(loader.modules), self._ask)
        self.overview = self.handler.overview(graded)
        self._output = io.StringIO() if quiet else None

    def load(self) -> None:
        pass

    def end_public(self) -> None:
        pass

    def fresh(self) -> "InProcess":
        return self

    def start_question(self, question: bytes) -> None:
        self.handler.answer(question)

    def request(self, key: str, frame: bytes, caller: Caller) -> Reply:
        self._caller = caller
        with redirect_stdout(self._output) if self._output else nullcontext():
            reply = self.handler.answer(frame)
        if isinstance(self.handler.last_error, KeyboardInterrupt):
            self.handler.last_error = None
            raise KeyboardInterrupt
        return msgspec.convert(wire.decode(reply, caller.resolve), Reply)

    def send_ahead(self, requests: list[tuple[str, bytes]]) -> None:
        pass

    def _ask(self, frame: bytes) -> bytes:
        # The reference's module has the student's name, so a forbidden call that it makes
        # would be charged to the student.
        with self.handler.watch.paused():
            call = CallBack(**wire.decode(frame, self._caller.resolve))
            return self._caller.call_back(call, len(frame))

    def take_output(self) -> str:
        if self._output is None:
            return ""
        text, self._output = self._output.getvalue(), io.StringIO()
        return text

    def close(self) -> None:
        self.handler.watch.active = ()
