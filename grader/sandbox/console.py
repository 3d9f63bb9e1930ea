"""The terminal that a student's code expects: output that is capped, and no one at the keyboard."""

import builtins
import io
import os
import site
import sys
from contextlib import suppress
from typing import Any

_real_input = input


class AskedForInput(EOFError):
    """Raised by `input()`: nobody is at the keyboard."""


class Console:
    """Takes over the process's streams, and the built-ins such as `input` that use a terminal."""

    def __init__(self, allowance: int) -> None:
        # The allowance is how many bytes one call may print. The rest is dropped.
        self._allowance, self._sink = allowance, _Sink()
        self._streams = {name: self._new_stream() for name in ("stdout", "stderr")}
        vars(sys).update({f"__{name}__": stream for name, stream in self._streams.items()})
        self.reset()
        site.sethelper()
        vars(builtins).update(input=_input, exit=_exit, quit=_exit, display=_display)

    def keep_streams(self) -> None:
        """Keep the streams as the file's top level left them, for every call, as Python would."""
        self.flush()
        self._streams = {name: getattr(sys, name, None) for name in self._streams}

    def reset(self) -> None:
        """Undo what the last call did to the streams, and renew the allowance."""
        self._sink.allowance = self._allowance
        for name, stream in self._streams.items():
            if not _is_open(stream):
                stream = self._streams[name] = self._new_stream()
            setattr(sys, name, stream)

    def flush(self) -> None:
        """Flush both streams. One that the student put in place may be holding back output."""
        for name in self._streams:
            with suppress(Exception):
                getattr(sys, name).flush()

    def _new_stream(self) -> Any:
        stream: Any = io.TextIOWrapper(self._sink, "utf-8", "replace", write_through=True)
        stream.mode = "w"
        return stream


class _Sink(io.BufferedIOBase):
    """Takes the bytes of both output streams. Closing it does nothing, so no wrapper can end it."""

    name, mode = "<stdout>", "wb"
    allowance = 0

    def __init__(self) -> None:
        # A copy, since `open(sys.stdout.fileno(), "w")` closes the original when it is done.
        self._descriptor = os.dup(1)
        self._write = os.write

    @property
    def raw(self) -> "_Sink":
        return self

    def write(self, data: Any) -> int:
        if self.allowance > 0:
            self.allowance -= self._write(self._descriptor, data[: self.allowance])
        return len(data)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        # Every caller gets a descriptor that is open, whatever an earlier one did with it.
        os.dup2(self._descriptor, 1)
        return 1

    def close(self) -> None:
        pass


def _is_open(stream: Any) -> bool:
    try:
        return stream is not None and getattr(stream, "closed", False) is not True
    except Exception:  # it was detached
        return False


def _input(prompt: object = "") -> str:
    """Replaces `input`. It reads only from a `sys.stdin` that the student's code put in place."""
    if sys.stdin is not sys.__stdin__:
        with suppress(EOFError):
            return _real_input(prompt)
    raise AskedForInput("input() has nobody to ask")


def _exit(code: Any = None) -> None:
    raise SystemExit(code)


def _display(*values: object, **options: object) -> None:
    """Jupyter's built-in, which code that was pasted from a notebook still calls."""
    print(*values, sep="\n")
