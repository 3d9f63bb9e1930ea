"""Starts unconfined sandboxes as child processes, for `grader check` and where nothing forks."""

import os
import queue
import subprocess
import tempfile
import threading
from contextlib import suppress
from typing import IO

from grader.processes.launcher import STEADY, Usage, python_command
from grader.sandbox.folders import remove


class PlainLauncher:
    """The launcher of plain child processes.

    It starts the first at once, so that NumPy loads there while pytest loads here.
    """

    def __init__(self, output_bytes: int) -> None:
        self._output_bytes = output_bytes
        self._next: PlainProcess | None = PlainProcess(output_bytes)

    def new_folder(self) -> str:
        self._next = self._next or PlainProcess(self._output_bytes)
        return self._next.folder

    def launch(self, folder: str, packages: list[str]) -> "PlainProcess":
        process, self._next = self._next, None
        assert process is not None
        return process

    def close(self) -> None:
        if self._next:
            self._next.stop()


class PlainProcess:
    """One child process. Windows cannot wait on a pipe with a timeout, so each has a thread."""

    def __init__(self, output_bytes: int) -> None:
        self._holder = tempfile.mkdtemp(prefix="grader-")
        self.folder = tempfile.mkdtemp(dir=self._holder)
        self.output = bytearray()
        self._output_bytes = output_bytes
        self._replies: queue.Queue[bytes] = queue.Queue(maxsize=16)
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        pipe = subprocess.PIPE
        # Output goes to a file, so that all of it is there by the time that the reply comes.
        prints = os.open(f"{self._holder}/prints", os.O_WRONLY | os.O_CREAT)
        self._prints = open(f"{self._holder}/prints", "rb", buffering=0)  # noqa: SIM115
        self._child = subprocess.Popen(
            python_command("child"),
            stdin=pipe,
            stdout=pipe,
            stderr=prints,
            bufsize=0,
            cwd=self.folder,
            env={**os.environ, **STEADY},
        )
        os.close(prints)
        for attend, stream in (
            (self._write_requests, self._child.stdin),
            (self._read_replies, self._child.stdout),
        ):
            threading.Thread(target=attend, args=[stream], daemon=True).start()

    def _write_requests(self, stream: IO[bytes]) -> None:
        with suppress(OSError), stream:
            while data := self._requests.get():
                while data:
                    data = data[stream.write(data) :]

    def _read_replies(self, stream: IO[bytes]) -> None:
        with stream:
            while data := stream.read(1 << 16):
                self._replies.put(data)
        self._replies.put(b"")

    def send(self, data: bytes) -> None:
        self._requests.put(data)

    def read(self, timeout: float, in_bulk: bool = False) -> bytes | None:
        try:
            return self._replies.get(timeout=max(timeout, 0))
        except queue.Empty:
            return None
        finally:
            self.output += self._prints.read(max(0, self._output_bytes - len(self.output)))
            if len(self.output) >= self._output_bytes:
                self._prints.seek(0, os.SEEK_END)

    def usage(self) -> Usage:
        """There is no portable way to measure another process, so all time on the clock counts."""
        return Usage(cpu_seconds=0, blocked=1)

    def stop(self) -> int:
        self._child.kill()
        self._requests.put(b"")
        status = self._child.wait()
        self._prints.close()
        remove(self._holder)
        return status

    def close(self) -> None:
        self.stop()
