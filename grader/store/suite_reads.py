"""Notices a change to anything outside its own folders that a suite depends on.

That is the installed packages, and whatever `read_watch.py` saw the suite read on earlier runs.
"""

import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.confinement.routes import package_folders
from grader.course.assignment import Assignment
from grader.errors import GraderFault
from grader.store.cache import Cache
from grader.store.read_watch import NOT_THERE, ReadKind, ReadWatch, state_of

# A shell changes these variables from one command to the next, so they are not compared.
_SET_BY_THE_SHELL = {"PWD", "OLDPWD", "SHLVL", "_"}


class _KnownReads(Struct):
    """What the cache remembers of one suite's reads."""

    # Goes up each time that something which the suite read is found to have changed.
    generation: int = 0
    # The path of the course's folder.
    course: str = ""
    # The kind and name of each thing that was read, and its `state_of` at that time.
    states: list[tuple[ReadKind, bytes, str]] = []


class SuiteReads:
    """Remembers what a suite reads, and gives the suite a new version when any of that changes."""

    def __init__(self, assignment: Assignment, cache: Cache, log: Path) -> None:
        self._log = log
        self._cache, self._key = cache, f"reads of {assignment.fingerprint}"
        self._environment = {
            name: value for name, value in os.environ.items() if name not in _SET_BY_THE_SHELL
        }
        course = ascii(assignment.course)
        self._reads = cache.recall(self._key, _KnownReads, _KnownReads(0, course))
        # In a copy of the course, the same suite would read the copy's files.
        if self._reads.course != course or self._has_any_changed():
            self._reads = _KnownReads(self._reads.generation + 1, course, self._written())
        cache.note(self._key, self._reads)
        # A raw result is kept under this, so a new version has everyone graded again.
        self.version = assignment.fingerprint
        if self._reads.generation:
            self.version += f".{self._reads.generation}"

    def _has_any_changed(self) -> bool:
        return any(
            state != state_of(kind, os.fsdecode(name), self._environment)
            for kind, name, state in self._reads.states
        )

    def _written(self) -> list[tuple[ReadKind, bytes, str]]:
        return [each for each in self._reads.states if each[0] is ReadKind.WRITTEN]

    def refuse_if_edited(self) -> None:
        """Raises GraderFault if somebody has edited a file since the suite read it."""
        states = self._reads.states
        if any(kind is ReadKind.PROGRAM for kind, _, _ in states):
            return  # a program that the suite started may have made the change
        written = {os.path.realpath(name) for _, name, _ in self._written()}
        for kind, name, state in states:
            if kind is not ReadKind.FILE or state == NOT_THERE or os.path.realpath(name) in written:
                continue
            if state != state_of(kind, os.fsdecode(name), {}):
                # The suite's own compiled code may be writing it, which we cannot see. So it is
                # counted as written by the suite from here on, and stops only this one run.
                excused = [(ReadKind.WRITTEN, name, ""), *self._written()]
                reads = _KnownReads(self._reads.generation + 1, self._reads.course, excused)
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
                # Another process may be in the middle of writing the last line.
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
