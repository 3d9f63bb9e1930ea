"""Reports the calls that confinement refuses, even where the student's code hides the error.

It listens to Python's audit events, and predicts from their arguments which calls will fail. The
kernel does the refusing.
"""

import os
import socket
import sys
from collections.abc import Callable
from typing import Any

from grader.sandbox.folders import is_inside
from grader.sandbox.load.notes import REFUSED, Notes

# The audit events of calls that are refused whatever their arguments.
_ALWAYS = """os.fork os.forkpty os.system os.exec os.posix_spawn subprocess.Popen os.link os.symlink
    os.chown socket.getaddrinfo socket.gethostbyname resource.setrlimit
    _posixsubprocess.fork_exec"""


def report_refusals(folder: str, notes: Notes) -> None:
    """From here on, raise a doubt for each refused call. Only `folder` may be written in."""

    def is_outside(path: Any) -> bool:
        if not isinstance(path, str | bytes | os.PathLike):
            return False
        whole = os.path.abspath(os.fsdecode(path))
        return whole != os.devnull and not is_inside(whole, folder)

    refused: dict[str, Callable[[Any], Any]] = {
        **dict.fromkeys(_ALWAYS.split(), lambda args: True),
        "open": lambda args: args[2] & (os.O_WRONLY | os.O_RDWR) and is_outside(args[0]),
        "os.mkdir": lambda args: is_outside(args[0]) and not os.path.isdir(args[0]),
        "os.truncate": lambda args: not isinstance(args[0], int),
        "mmap.__new__": lambda args: args[0] == -1,
        "socket.__new__": lambda args: args[1] != socket.AF_UNIX,
        "sqlite3.connect": lambda args: is_outside(args[0]),
    }

    def hear(event: str, args: Any) -> None:
        if event in refused:
            try:
                if refused[event](args):
                    notes.doubt_here(f"{REFUSED} ({event.partition('.__')[0]}).")
            except (OSError, ValueError, TypeError, LookupError):
                return  # an error here would be raised in the student's code

    # Python's own attempts to cache a library's bytecode would look like refused writes.
    sys.dont_write_bytecode = True
    sys.addaudithook(hear)
