"""The files and folders of a download, which look the same whether or not it is zipped."""

import os
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

from grader.finding.unpacking import MAX_DEPTH, composed, is_litter


class Unreadable(Exception):
    """One file cannot be had. The message follows its name: "is encrypted"."""


class Entry(ABC):
    """`place` is its path within the download, as the staff see it."""

    def __init__(self, name: str, place: str, is_folder: bool) -> None:
        self.name, self.place, self.is_folder = name, place, is_folder

    @property
    def stem(self) -> str:
        return self.name if self.is_folder else posixpath.splitext(self.name)[0]

    @property
    @abstractmethod
    def children(self) -> list["Entry"]:
        """In order of name, without litter."""

    @property
    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def holds(self, name: str) -> bool:
        """Whether this folder has such a child, litter included."""

    @abstractmethod
    def fetch(self) -> Path:
        """Where it is on disk, once it has been unpacked."""

    def head(self, limit: int) -> bytes:
        """The first bytes of a file that the LMS wrote, or none if it cannot be read."""
        try:
            if self.size > 16 * limit or (path := self.fetch()).is_symlink() or not path.is_file():
                return b""
            with path.open("rb") as file:
                return file.read(limit)
        except (Unreadable, OSError):
            return b""

    def litter(self, path: str) -> "Entry | None":
        """A file under this folder that `children` leaves out. A zip keeps none."""
        return None

    def files(self, name: str) -> Iterator[tuple[str, "Entry"]]:
        """Every file at or under this entry, with its path if the entry were called `name`."""
        if not self.is_folder:
            yield name, self
        # A virtual environment is thousands of files that the student did not write.
        elif not (name and self.holds("pyvenv.cfg")) and name.count("/") <= MAX_DEPTH:
            for child in self.children:
                yield from child.files(posixpath.join(name, child.name))

    def parts(self, name: str) -> Iterator[tuple[str, "Entry"]]:
        """As `files`, but a folder that can be graded where it lies is left whole."""
        return self.files(name)


class OnDisk(Entry):
    """Links are never followed. `ignore` holds resolved paths that are the staff's own."""

    def __init__(self, path: Path, place: str, is_folder: bool, ignore: Collection[Path]) -> None:
        super().__init__(composed(path.name), place, is_folder)
        self._path, self._ignore = path, ignore

    @cached_property
    def children(self) -> list[Entry]:
        try:
            with os.scandir(self._path) as listing:
                found = sorted((item.name, item.is_dir(follow_symlinks=False)) for item in listing)
        except OSError:
            if not self.place:
                raise
            return []  # grading meets the same error, and reports it for this student alone
        entries = [
            OnDisk(path, posixpath.join(self.place, composed(name)), is_folder, self._ignore)
            for name, is_folder in found
            if not is_litter(name) and (path := self._path / name) not in self._ignore
        ]
        return [entry for entry in entries if not entry._holds_ignored or entry.children]

    @cached_property
    def _holds_ignored(self) -> bool:
        return any(str(path).startswith(f"{self._path}{os.sep}") for path in self._ignore)

    @property
    def size(self) -> int:
        try:
            return self._path.lstat().st_size
        except OSError:
            return 0

    def holds(self, name: str) -> bool:
        return os.path.lexists(self._path / name)

    def fetch(self) -> Path:
        return self._path

    def litter(self, path: str) -> Entry | None:
        file = self._path / path
        # A path that goes through a link or through ".." is not its own real path.
        if os.path.realpath(file) != str(file):
            return None
        return OnDisk(file, posixpath.join(self.place, path), False, ())

    def parts(self, name: str) -> Iterator[tuple[str, Entry]]:
        return self.files(name) if self._holds_ignored else iter([(name, self)])
