"""Hooks into Python to log each file, folder and variable that the course's code reads."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from enum import Enum
from io import FileIO
from os import stat
from pathlib import Path
from stat import S_ISREG
from types import FrameType
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec

from grader.confinement.routes import ENGINE, package_folders, python_folders

_ONLY_WRITING = os.O_WRONLY | os.O_TRUNC | os.O_EXCL
# Python's audit events, by what they do.
_OPENS = {"open", "sqlite3.connect", "ctypes.dlopen"}
_LISTS = {"os.listdir", "os.scandir"}
_MAKES = {"tempfile.mkstemp", "tempfile.mkdtemp"}
_STARTS = {"os.system", "os.posix_spawn", "subprocess.Popen"}
# Of each event that changes a file, the argument that names it.
_CHANGES = {"os.remove": 0, "os.rename": 1, "os.truncate": 0}
_EVENTS = _OPENS | _LISTS | _MAKES | _STARTS | _CHANGES.keys()
NOT_THERE = "absent"


class ReadKind(str, Enum):
    """What sort of thing a suite depends on."""

    FILE = "file"
    LISTING = "listing"
    # With no name, it stands for the names of all the variables.
    VARIABLE = "variable"
    # A file that the suite itself may have changed.
    WRITTEN = "written"
    # We cannot see what another program reads, so a mark that one helped to make is never kept.
    PROGRAM = "program"


class ReadWatch:
    """Logs each read the first time that it happens, with the state of what was read.

    The log is a line of JSON for each, given to `write`. Forked processes go on logging to it.
    """

    def __init__(
        self,
        write: Callable[[bytes], object],
        known: set[tuple[ReadKind, str]],
        environment: Mapping[str, str],
    ) -> None:
        self._write, self._known, self._environment = write, known, environment
        # `mock.patch.dict` reads every variable, only so as to put it back.
        mock = os.path.join(os.path.dirname(os.__file__), "unittest", "mock.py")
        self._packages = (mock, *(folder + os.sep for folder in package_folders()))
        self._libraries = tuple(folder + os.sep for folder in python_folders())
        # Paths that are never logged. Installed packages have a fingerprint of their own. Each
        # temporary file or folder is added here as it is made.
        self._ignored = (*self._libraries, "/proc/", "/sys/", "/dev/")
        self._is_on = False

    @contextmanager
    def on(self) -> Iterator[None]:
        """Watch while inside this block.

        Python has no audit event for reading a variable or a file's status, or for where an import
        looks, so those are patched.
        """
        watch = self

        class WatchedEnvironment(type(os.environ)):  # type: ignore[misc]
            """Takes the place of the class of `os.environ`, to log the variables that are read."""

            def __getitem__(self, name: str) -> Any:
                if watch._is_on and not str(name).startswith("PYTEST_") and watch._by_course():
                    watch._log(ReadKind.VARIABLE, name)
                return super().__getitem__(name)

            def __iter__(self) -> Any:
                if watch._is_on and watch._by_course():
                    watch._log(ReadKind.VARIABLE, "")
                return super().__iter__()

        def watched(function: Callable[..., Any]) -> Callable[..., Any]:
            def call(path: Any, *arguments: Any, **options: Any) -> Any:
                if self._is_on and self._by_course():
                    self._log_path(ReadKind.FILE, path)
                return function(path, *arguments, **options)

            return call

        sys.addaudithook(self._on_audit_event)
        with ExitStack() as stack:
            for owner, name, value in (
                (os.environ, "__class__", WatchedEnvironment),
                (os, "stat", watched(os.stat)),
                (os, "access", watched(os.access)),
                (os, "readlink", watched(os.readlink)),
                (Path, "stat", watched(Path.stat)),
                (sys, "meta_path", [self, *sys.meta_path]),
                (self, "_is_on", True),
            ):
                stack.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, value)
            yield

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        """Finds nothing, but logs each place where a new file would be found for this module."""
        if self._is_on and self._by_course():
            for folder in path or sys.path:
                stem = os.path.join(folder, name.rpartition(".")[2])
                self._log_path(ReadKind.FILE, stem)
                self._log_path(ReadKind.FILE, f"{stem}.py")

    def _on_audit_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS or not self._is_on:
            return
        if event in _MAKES:
            self._ignored += (os.fsdecode(arguments[0]),)
        elif event in _STARTS:
            if self._by_course():
                self._log(ReadKind.PROGRAM, "")
        elif event in _LISTS:
            # An import lists every folder on the path, where the TA also keeps downloads.
            if not sys._getframe(1).f_code.co_filename.startswith("<frozen importlib"):
                self._log_path(ReadKind.LISTING, arguments[0] or ".")
        elif event in _CHANGES:
            self._log_path(ReadKind.WRITTEN, arguments[_CHANGES[event]])
        elif event == "sqlite3.connect":
            address = os.fsdecode(arguments[0])
            file = unquote(urlsplit(address).path) if address.startswith("file:") else address
            self._log_path(ReadKind.FILE, file)
            self._log_path(ReadKind.WRITTEN, file)
        else:
            flags = arguments[2] if event == "open" else 0
            if flags & (_ONLY_WRITING | os.O_RDWR):
                self._log_path(ReadKind.WRITTEN, arguments[0])
            if not flags & _ONLY_WRITING:
                self._log_path(ReadKind.FILE, arguments[0])

    def _log_path(self, kind: ReadKind, file: Any) -> None:
        if not isinstance(file, str | bytes | os.PathLike):
            return  # the number of a file that is already open
        # The path is logged with any `..` left in, since `link/..` is not the folder of the link.
        path = os.fsdecode(file)
        try:
            path = path if os.path.isabs(path) else os.path.join(os.getcwd(), path)
        except FileNotFoundError:
            return  # a case has removed the current folder, so nothing is there to read
        if (os.path.normpath(path) + os.sep).startswith(self._ignored) or "\0" in path:
            return
        name = os.path.basename(path)
        if ".pyc" in name and name.count(".") > 1:
            if kind is ReadKind.WRITTEN:
                return
            # With cached bytecode, an import does not open the source.
            folder = os.path.dirname(path).removeprefix(sys.pycache_prefix or "")
            path = os.path.join(folder.removesuffix("__pycache__"), name.partition(".")[0] + ".py")
        # A .py file is logged whoever opens it, since pytest imports a conftest's plugins itself.
        is_code = kind is ReadKind.FILE and path.endswith(".py")
        if (kind, path) not in self._known and (is_code or self._by_course(through_packages=True)):
            self._log(kind, path)

    def _by_course(self, through_packages: bool = False) -> bool:
        """Whether the call comes from the course's code, and not from the engine or a package.

        With `through_packages`, a call that the course's code makes by way of a package counts too.
        """
        frame: FrameType | None = sys._getframe(1)
        while frame:
            file = frame.f_code.co_filename
            if file == __file__ or file.startswith("<"):
                pass  # these hooks, and code with no file, do not show who is calling
            elif file.startswith(f"{ENGINE}{os.sep}"):
                return False
            elif not file.startswith(self._libraries):
                return True
            elif file.startswith(self._packages) and not through_packages:
                return False
            frame = frame.f_back
        return True  # the engine starts no threads, so this one is the course's

    def _log(self, kind: ReadKind, name: str) -> None:
        if (kind, name) not in self._known:
            self._known.add((kind, name))
            # Working out the state opens the file, which is now known and so is not logged again.
            state = state_of(kind, name, self._environment)
            self._write(msgspec.json.encode((kind, os.fsencode(name), state)) + b"\n")


def state_of(kind: ReadKind, name: str, environment: Mapping[str, str]) -> str:
    """A digest of what a read would find, which changes when that does.

    It calls neither `open` nor `os.path.exists`, which a suite may have replaced for a case.
    """
    if kind is ReadKind.PROGRAM:
        return os.urandom(8).hex()
    if kind is ReadKind.WRITTEN:
        return ""
    whole = hashlib.sha256()
    try:
        if kind is ReadKind.VARIABLE:
            value = environment.get(name) if name else sorted(environment)
            whole.update(ascii(value).encode())
        elif kind is ReadKind.LISTING:
            whole.update(ascii(sorted(set(os.listdir(name)) - {"__pycache__"})).encode())
        elif not S_ISREG(stat(name).st_mode):
            whole.update(os.fsencode(os.path.realpath(name)))
        else:
            with FileIO(name) as file:
                while block := file.read(1 << 20):
                    whole.update(block)
    except FileNotFoundError:
        return NOT_THERE
    except OSError:
        return "unreadable"
    return whole.hexdigest()[:32]
