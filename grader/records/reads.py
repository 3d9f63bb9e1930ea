"""What a suite reads beyond its own folders, so that a change there has it graded again."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.confining.routes import package_folders
from grader.course.assignment import Assignment
from grader.errors import GraderFault
from grader.records.cache import Cache
from grader.records.watching import NOT_THERE, Kind, ReadWatch, state_of

# A shell changes these from one command to the next.
_RESTLESS = {"PWD", "OLDPWD", "SHLVL", "_"}


class Reads(Struct):
    """`generation` goes up each time that one of `states` no longer holds."""

    generation: int = 0
    course: str = ""
    states: list[tuple[Kind, bytes, str]] = []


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

    def __init__(self, assignment: Assignment, cache: Cache) -> None:
        self._cache, self._key = cache, f"reads of {assignment.fingerprint}"
        self._environment = {k: value for k, value in os.environ.items() if k not in _RESTLESS}
        course = ascii(assignment.public.parents[1])
        self._reads = reads = cache.recall(self._key, Reads, Reads(0, course))
        written = [each for each in reads.states if each[0] is Kind.WRITTEN]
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
        if any(kind is Kind.PROGRAM for kind, _, _ in states):
            return  # it may have been that program
        written = {os.path.realpath(name) for kind, name, _ in states if kind is Kind.WRITTEN}
        for kind, name, state in states:
            if kind is not Kind.FILE or state == NOT_THERE or os.path.realpath(name) in written:
                continue
            if state != state_of(kind, os.fsdecode(name), {}):
                # It may be the suite's own compiled code that writes it, so it stops only one run.
                excused = [(Kind.WRITTEN, name, ""), *(s for s in states if s[0] is Kind.WRITTEN)]
                reads = Reads(self._reads.generation + 1, self._reads.course, excused)
                self._cache.note(self._key, reads)
                raise GraderFault(
                    f"{os.fsdecode(name)} changed while the class was being graded, so the marks "
                    "may be of two versions. Run the command again."
                )

    @contextmanager
    def watching(self, log: Path) -> Iterator[Callable[[], None]]:
        """Gives a function that saves what has been read so far. Call it before keeping a mark."""
        known = {(kind, os.fsdecode(name)) for kind, name, _ in self._reads.states}
        with log.open("ab", buffering=0) as writer, log.open("rb") as reader:
            watch = ReadWatch(writer.write, known, self._environment)

            def save() -> None:
                lines = reader.readlines()
                # A judge may be in the middle of writing its line.
                if lines and not lines[-1].endswith(b"\n"):
                    reader.seek(-len(lines.pop()), os.SEEK_CUR)
                for line in lines:
                    read = msgspec.json.decode(line, type=tuple[Kind, bytes, str])
                    known.add((read[0], os.fsdecode(read[1])))
                    self._reads.states.append(read)
                if lines:
                    self._reads.states = list(dict.fromkeys(self._reads.states))
                    self._cache.note(self._key, self._reads)

            with watch.on():
                yield save
