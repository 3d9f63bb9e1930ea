"""Code in this very process, behind the same interface as a sandbox.

For a debugger, a notebook, and the course's own trusted code. No limit holds here.
"""

import io
import os
from collections.abc import Collection
from contextlib import nullcontext, redirect_stdout
from typing import Any

import msgspec

from grader.confining.session import Caller, Overview
from grader.sandbox import wire
from grader.sandbox.loader import Loader
from grader.sandbox.servant import Servant
from grader.sandbox.watch import Watch


class InProcess:
    def __init__(
        self,
        names: dict[str, Any],
        graded: Collection[str] = (),
        rules: Collection[str] = (),
        loader: Loader | None = None,
        quiet: bool = True,
    ) -> None:
        if loader is None:
            loader = Loader(os.getcwd())
            loader.modules.add(names.get("__name__", ""))
        self.servant = Servant(names, loader, Watch(rules, loader.modules), self._ask)
        self.overview = msgspec.convert(self.servant.overview(graded), Overview)
        self._output = io.StringIO() if quiet else None

    def open(self) -> Overview:
        return self.overview

    def fresh(self) -> "InProcess":
        return self

    def begin(self, context: bytes) -> None:
        self.servant.answer(context)

    def request(self, key: str, frame: bytes, caller: Caller) -> Any:
        self._caller = caller
        with redirect_stdout(self._output) if self._output else nullcontext():
            reply = self.servant.answer(frame)
        if isinstance(self.servant.last_error, KeyboardInterrupt):
            self.servant.last_error = None
            raise KeyboardInterrupt
        return wire.decode(reply, caller.resolve)

    def send_ahead(self, requests: list[tuple[str, bytes]]) -> None:
        pass

    def _ask(self, frame: bytes) -> bytes:
        # The reference's module has the student's name, so its calls would count as theirs.
        with self.servant.watch.paused():
            return self._caller.call_back(wire.decode(frame, self._caller.resolve), len(frame))

    def take_output(self) -> str:
        if self._output is None:
            return ""
        text, self._output = self._output.getvalue(), io.StringIO()
        return text

    def close(self) -> None:
        self.servant.watch.active = ()
