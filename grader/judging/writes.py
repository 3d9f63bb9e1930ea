"""Tells whether a case writes to a file that another case, or another judge, could meet."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from traceback import walk_stack
from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR
_STARTS_A_PROGRAM = {"os.system", "os.posix_spawn", "subprocess.Popen"}
# Of each of Python's audit events, the arguments that name what it changes.
_PATHS = {
    "os.mkdir": [0],
    "os.truncate": [0],
    "sqlite3.connect": [0],
    "os.link": [1],
    "os.symlink": [1],
    "os.rename": [0, 1],
}


class WriteWatch:
    """A temporary file or folder that a case makes for itself does not count."""

    def __init__(self) -> None:
        self.were_written = self._is_on = False
        self._private: tuple[str, ...] = (os.devnull, os.environ["PYTEST_DEBUG_TEMPROOT"])
        sys.addaudithook(self._hear)

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._is_on, self.were_written = True, False
        try:
            yield
        finally:
            self._is_on = False

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self._is_on:
            return
        if event in ("tempfile.mkstemp", "tempfile.mkdtemp"):
            self._private += (os.fsdecode(arguments[0]),)
        elif event in _STARTS_A_PROGRAM or any(map(self._is_shared, _changed(event, arguments))):
            self.were_written |= not _is_importing()

    def _is_shared(self, file: Any) -> bool:
        # A number is a file that was opened, and heard of, before.
        if isinstance(file, int):
            return False
        return not os.path.abspath(os.fsdecode(file)).startswith(self._private)


def _changed(event: str, arguments: tuple[Any, ...]) -> list[Any]:
    if event == "open":
        # `tempfile` opens its files by the name of their folder.
        return [arguments[0]] if arguments[2] & _WRITING and not os.path.isdir(arguments[0]) else []
    if event in ("os.remove", "os.rmdir"):
        # `rmtree` names what is in a tree from an open folder, and then the tree by its path.
        return [arguments[0]] if arguments[1] == -1 else []
    return [arguments[place] for place in _PATHS.get(event, ())]


def _is_importing() -> bool:
    """An import writes bytecode, and a library may fill a cache of its own as it loads."""
    files = (frame.f_code.co_filename for frame, _ in walk_stack(sys._getframe()))
    return any(file.startswith("<frozen importlib") for file in files)
