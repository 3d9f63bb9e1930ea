"""What a suite reads beyond its own folders, so that a change there has it graded again."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from enum import Enum
from io import FileIO
from os import stat
from pathlib import Path
from stat import S_ISREG
from types import FrameType
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec
from msgspec import Struct

from grader.confinement.routes import ENGINE, package_folders, python_folders
from grader.course.assignment import Assignment
from grader.errors import GraderFault
from grader.store.cache import Cache

# A shell changes these from one command to the next.
_RESTLESS = {"PWD", "OLDPWD", "SHLVL", "_"}


class ReadKind(str, Enum):
    FILE = "file"
    LISTING = "listing"
    # With no name, it stands for the names of all the variables.
    VARIABLE = "variable"
    # A file that the suite itself may have changed.
    WRITTEN = "written"
    # We cannot see what another program reads, so a mark that one helped to make is never kept.
    PROGRAM = "program"


class Reads(Struct):
    """`generation` goes up each time that one of `states` no longer holds."""

    generation: int = 0
    course: str = ""
    states: list[tuple[ReadKind, bytes, str]] = []


def packages_fingerprint() -> str:
    """Changes when a package is installed, upgraded or removed."""
    found = []
    for folder in package_folders():
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            # Not a folder's own time, which moves when Python caches bytecode in it.
            inside = "/RECORD" if entry.name.endswith("-info") else "/__init__.py"
            if entry.name != "__pycache__":
                found.append(entry.name)
                with suppress(OSError):
                    status = os.stat(entry.path + inside if entry.is_dir() else entry.path)
                    found.append(f"{status.st_size} {status.st_mtime_ns}")
    return hashlib.sha256(ascii([sys.version, found]).encode()).hexdigest()[:12]


class SuiteReads:
    """`version` names the suite together with all that it is known to read."""

    def __init__(self, assignment: Assignment, cache: Cache, log: Path) -> None:
        self._log = log
        self._cache, self._key = cache, f"reads of {assignment.fingerprint}"
        self._environment = {k: value for k, value in os.environ.items() if k not in _RESTLESS}
        course = ascii(assignment.public.parents[1])
        self._reads = reads = cache.recall(self._key, Reads, Reads(0, course))
        written = [each for each in reads.states if each[0] is ReadKind.WRITTEN]
        # In a copy of the course, the same suite would read the copy's files.
        if reads.course != course or any(
            state != state_of(kind, os.fsdecode(name), self._environment)
            for kind, name, state in reads.states
        ):
            self._reads = reads = Reads(reads.generation + 1, course, written)
        cache.note(self._key, reads)
        self.version = assignment.fingerprint + (f".{reads.generation}" if reads.generation else "")

    def refuse_if_edited(self) -> None:
        """Raises GraderFault if somebody has edited a file since the suite read it."""
        states = self._reads.states
        if any(kind is ReadKind.PROGRAM for kind, _, _ in states):
            return  # it may have been that program
        written = {os.path.realpath(name) for kind, name, _ in states if kind is ReadKind.WRITTEN}
        for kind, name, state in states:
            if kind is not ReadKind.FILE or state == NOT_THERE or os.path.realpath(name) in written:
                continue
            if state != state_of(kind, os.fsdecode(name), {}):
                # It may be the suite's own compiled code that writes it, so it stops only one run.
                excused = [
                    (ReadKind.WRITTEN, name, ""),
                    *(s for s in states if s[0] is ReadKind.WRITTEN),
                ]
                reads = Reads(self._reads.generation + 1, self._reads.course, excused)
                self._cache.note(self._key, reads)
                raise GraderFault(
                    f"{os.fsdecode(name)} changed while the class was being graded, so the marks "
                    "may be of two versions. Run the command again."
                )

    @contextmanager
    def watching(self) -> Iterator[Callable[[], None]]:
        """Gives a function that saves what has been read so far. Call it before keeping a mark."""
        known = {(kind, os.fsdecode(name)) for kind, name, _ in self._reads.states}
        with self._log.open("ab", buffering=0) as writer, self._log.open("rb") as reader:
            watch = ReadWatch(writer.write, known, self._environment)

            def save() -> None:
                lines = reader.readlines()
                # A judge may be in the middle of writing its line.
                if lines and not lines[-1].endswith(b"\n"):
                    reader.seek(-len(lines.pop()), os.SEEK_CUR)
                for line in lines:
                    read = msgspec.json.decode(line, type=tuple[ReadKind, bytes, str])
                    known.add((read[0], os.fsdecode(read[1])))
                    self._reads.states.append(read)
                if lines:
                    self._reads.states = list(dict.fromkeys(self._reads.states))
                    self._cache.note(self._key, self._reads)

            with watch.on():
                yield save


_ONLY_WRITING = os.O_WRONLY | os.O_TRUNC | os.O_EXCL
_OPENS = {"open", "sqlite3.connect", "ctypes.dlopen"}
_LISTS = {"os.listdir", "os.scandir"}
_MAKES = {"tempfile.mkstemp", "tempfile.mkdtemp"}
_STARTS = {"os.system", "os.posix_spawn", "subprocess.Popen"}
# Of each event that changes a file, the argument that names it.
_CHANGES = {"os.remove": 0, "os.rename": 1, "os.truncate": 0}
_HEARD = _OPENS | _LISTS | _MAKES | _STARTS | _CHANGES.keys()
NOT_THERE = "absent"


def state_of(kind: ReadKind, name: str, environment: Mapping[str, str]) -> str:
    """Calls neither `open` nor `os.path.exists`, which a suite may have replaced for a case."""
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


class ReadWatch:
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
        # Packages have a fingerprint of their own, and temporary files are added as they are made.
        self._ignored = (*self._libraries, "/proc/", "/sys/", "/dev/")
        self._is_on = False

    @contextmanager
    def on(self) -> Iterator[None]:
        """Python has no audit event for where an import looks, a variable, or a file's status."""
        watch = self

        class Environment(type(os.environ)):  # type: ignore[misc]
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
                    self._file(ReadKind.FILE, path)
                return function(path, *arguments, **options)

            return call

        sys.addaudithook(self._hear)
        with ExitStack() as stack:
            for owner, name, value in (
                (os.environ, "__class__", Environment),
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
                self._file(ReadKind.FILE, stem)
                self._file(ReadKind.FILE, f"{stem}.py")

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _HEARD or not self._is_on:
            return
        if event in _MAKES:
            self._ignored += (os.fsdecode(arguments[0]),)
        elif event in _STARTS:
            if self._by_course():
                self._log(ReadKind.PROGRAM, "")
        elif event in _LISTS:
            # An import lists every folder on the path, where the TA also keeps downloads.
            if not sys._getframe(1).f_code.co_filename.startswith("<frozen importlib"):
                self._file(ReadKind.LISTING, arguments[0] or ".")
        elif event in _CHANGES:
            self._file(ReadKind.WRITTEN, arguments[_CHANGES[event]])
        elif event == "sqlite3.connect":
            address = os.fsdecode(arguments[0])
            file = unquote(urlsplit(address).path) if address.startswith("file:") else address
            self._file(ReadKind.FILE, file)
            self._file(ReadKind.WRITTEN, file)
        else:
            flags = arguments[2] if event == "open" else 0
            if flags & (_ONLY_WRITING | os.O_RDWR):
                self._file(ReadKind.WRITTEN, arguments[0])
            if not flags & _ONLY_WRITING:
                self._file(ReadKind.FILE, arguments[0])

    def _file(self, kind: ReadKind, file: Any) -> None:
        if not isinstance(file, str | bytes | os.PathLike):
            return  # the number of a file that is already open
        # With any `..` left in: after a link, it does not lead back to where the path came from.
        path = os.fsdecode(file)
        try:
            path = path if os.path.isabs(path) else os.path.join(os.getcwd(), path)
        except FileNotFoundError:
            return  # a case has removed the current folder, so nothing is there to read
        if (os.path.normpath(path) + os.sep).startswith(self._ignored) or "\0" in path:
            return
        if ".pyc" in (name := os.path.basename(path)) and "." in name.partition(".")[2]:
            if kind is ReadKind.WRITTEN:
                return
            # With cached bytecode, an import does not open the source.
            folder = os.path.dirname(path).removeprefix(sys.pycache_prefix or "")
            path = os.path.join(folder.removesuffix("__pycache__"), name.partition(".")[0] + ".py")
        # pytest imports a conftest's plugins itself, so code counts whoever asks for it.
        is_code = kind is ReadKind.FILE and path.endswith(".py")
        if (kind, path) not in self._known and (is_code or self._by_course(True)):
            self._log(kind, path)

    def _by_course(self, through_packages: bool = False) -> bool:
        """Whether the call comes from the course's code, and not from the engine or a package."""
        frame: FrameType | None = sys._getframe(1)
        while frame:
            file = frame.f_code.co_filename
            if file == __file__ or file.startswith("<"):
                pass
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
