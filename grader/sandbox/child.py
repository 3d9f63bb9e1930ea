"""The life of one sandbox: load the submission, then answer until the judge hangs up.

It uses nothing that is particular to POSIX, since a student's laptop runs it too.
"""

import os
import random
import shutil
import sys
import tempfile
import threading
import warnings
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import numpy.random

from grader.sandbox import wire
from grader.sandbox.confine.refusals import report_refusals
from grader.sandbox.console import Console
from grader.sandbox.folders import is_inside
from grader.sandbox.forbid.watch import CallWatch
from grader.sandbox.handler import CallHandler
from grader.sandbox.load.loader import LeaveOut, Loader
from grader.sandbox.load.source import Source
from grader.sandbox.note import Note
from grader.sandbox.protocol import Doubt, Load, Ready, Running, from_judge, to_frame

# A pipe holds 64 kB, and a write to a full one waits until the judge reads.
_HALF_A_PIPE = 1 << 15
# The recursion limits of plain Python and of Jupyter (whose completer raises it), and what is added
# to either to make up for the grader's own frames under the student's code.
_PYTHON_DEPTH, _JUPYTER_DEPTH, _OUR_DEPTH = 1000, 3000, 40
# What is written to an eventfd to wake the process that waits on it.
_WAKE_UP = (1).to_bytes(8, sys.byteorder)


def serve(channel: "Channel", watch: CallWatch | None = None, is_confined: bool = False) -> None:
    """Load the file that the judge names, then answer requests. The process ends in here."""
    send, receive, ask = channel.send, channel.receive, channel.ask
    load = from_judge(receive())
    assert isinstance(load, Load)
    console = Console(load.output_bytes)
    folder = os.getcwd()
    path = os.path.join(folder, load.entry_point)
    with open(path, encoding="utf-8", errors="replace") as file:
        source = Source(load.label, file.read(), load.cells, load.supplied)
    _prepare_process(folder, path, source)

    def announce(key: str, is_import: bool) -> None:
        send(to_frame(Running(key, is_import)))

    def report(doubt: Note) -> None:
        send(to_frame(Doubt(doubt)))

    leave_out = LeaveOut(load.leave_out)
    loader = Loader(folder, load.graded, load.constants, announce, report, load.skip, leave_out)
    if is_confined:
        report_refusals(folder, loader.notes)
    watch = watch or CallWatch(set())
    watch.modules = loader.modules
    send(to_frame(Ready(True)))

    names = loader.load(load.module, path, source)
    console.keep_streams()
    working = _working_folder(folder, os.path.dirname(path), load.data)
    handler = CallHandler(names, loader, watch, ask)
    send(to_frame(handler.overview(load.graded)))
    while True:
        request = receive()
        # What one function did to the process must not reach the next.
        console.reset()
        with suppress(OSError):
            os.chdir(working)
        reply = handler.answer(request)
        console.flush()
        send(reply)


def main() -> None:
    """Serve without a fork server, over standard input and output. Prints go to standard error."""
    incoming, outgoing = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    serve(Channel(incoming, outgoing))


class Channel:
    """Carries frames to and from the judge, over two pipes.

    Each reply is written at once, so that a hang or a crash is blamed on the right call. Waking for
    each reply would be slow, so a judge that has sent several requests sleeps on a third
    descriptor, `wake_up`. That is written to when the sandbox has nothing left to do, or when the
    replies might fill the pipe.
    """

    def __init__(self, incoming: int, outgoing: int, wake_up: int | None = None) -> None:
        self._incoming, self._outgoing, self._wake_up = incoming, outgoing, wake_up
        self._buffer, self._sent_since_wake_up = bytearray(), 0
        # A doubt can arise in any of the student's threads.
        self._sending = threading.RLock()
        # Held here because the student's code can replace the attributes of `os`.
        self._read, self._write, self._exit = os.read, os.write, os._exit

    def send(self, frame: bytes) -> None:
        with self._sending:
            self._sent_since_wake_up += len(frame)
            if self._sent_since_wake_up > _HALF_A_PIPE:
                self._wake_judge()
            while frame:
                frame = frame[self._write(self._outgoing, frame) :]

    def receive(self) -> bytes:
        buffer = self._buffer
        while len(buffer) < wire.HEADER.size:
            self._read_more()
        size = wire.frame_size(buffer, trusted=True)
        while len(buffer) < size:
            self._read_more()
        frame = bytes(buffer[:size])
        del buffer[:size]
        return frame

    def ask(self, frame: bytes) -> bytes:
        self.send(frame)
        return self.receive()

    def _read_more(self) -> None:
        self._wake_judge()
        if not (data := self._read(self._incoming, 1 << 16)):
            self._exit(0)
        self._buffer += data

    def _wake_judge(self) -> None:
        if self._wake_up is not None and self._sent_since_wake_up:
            self._write(self._wake_up, _WAKE_UP)
        self._sent_since_wake_up = 0


def _prepare_process(folder: str, path: str, source: Source) -> None:
    """Give the student's code its folder, environment, recursion limit and random seeds."""
    os.chdir(os.path.dirname(path))
    os.environ.update(HOME=folder, TMPDIR=folder, MPLCONFIGDIR=folder, MPLBACKEND="Agg")
    os.environ.setdefault("USER", "student")  # `getpass` cannot read the list of users
    tempfile.tempdir = folder
    sys.argv = [os.path.basename(path)]
    sys.setrecursionlimit((_JUPYTER_DEPTH if source.is_notebook else _PYTHON_DEPTH) + _OUR_DEPTH)
    warnings.showwarning = lambda *args, **kwargs: None
    random.seed(0)
    np.random.seed(0)


def _working_folder(folder: str, home: str, data: Sequence[str]) -> str:
    """The folder in which each call starts: `home`, unless the file's top level changed folder.

    If it moved to another folder inside the sandbox, the course's data is copied there.
    """
    with suppress(OSError):
        if (moved := os.getcwd()) != home and is_inside(moved, folder):
            for name in data:
                if not os.path.exists(name):
                    os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
                    shutil.copyfile(os.path.join(home, name), name)
            return moved
    return home
