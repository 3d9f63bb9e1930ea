"""The files and folders of a download, which look the same whether or not it is zipped."""

import io
import itertools
import os
import posixpath
import shutil
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

from grader.errors import InputError
from grader.submissions.archive import (
    BAD_ZIP,
    count_listed,
    is_folder,
    read_blocks,
    safe_name,
    why_unreadable,
)
from grader.submissions.unpack import MAX_DEPTH, composed, is_litter

MAX_MEMBERS = 500_000
MAX_UNPACKED_GB = 10
_MAX_LISTING = 128 << 20
_UNPACK_IT = "Unpack it yourself, and give the folder."


class CannotUnpack(Exception):
    """One file cannot be unpacked. The message is to follow its name, as in "is encrypted"."""


class Entry(ABC):
    """A file or a folder in a download."""

    def __init__(self, name: str, place: str, is_folder: bool) -> None:
        # `place` is its path within the download, as messages give it.
        self.name, self.place, self.is_folder = name, place, is_folder

    @property
    def stem(self) -> str:
        return self.name if self.is_folder else posixpath.splitext(self.name)[0]

    @property
    @abstractmethod
    def children(self) -> list["Entry"]:
        """In order of name, without what `is_litter` leaves out."""

    @property
    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def holds(self, name: str) -> bool:
        """Whether this folder has a child of that name, even one that `children` leaves out."""

    @abstractmethod
    def fetch(self) -> Path:
        """Its path on disk. A file in a zip is unpacked first, which may raise `CannotUnpack`."""

    def head(self, limit: int) -> bytes:
        """A file's first `limit` bytes. Empty if it cannot be read, or is many times as long."""
        try:
            if self.size > 16 * limit or (path := self.fetch()).is_symlink() or not path.is_file():
                return b""
            with path.open("rb") as file:
                return file.read(limit)
        except (CannotUnpack, OSError):
            return b""

    def hidden_file(self, path: str) -> "Entry | None":
        """A file that `children` leaves out, such as `.git/HEAD`. Always None in a zip."""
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


class DiskEntry(Entry):
    """A file or a folder of a download that is not zipped. Links are never followed."""

    def __init__(self, path: Path, place: str, is_folder: bool, ignore: Collection[Path]) -> None:
        super().__init__(composed(path.name), place, is_folder)
        # `ignore` holds the resolved paths of the staff's own files, such as the output folder.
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
            DiskEntry(path, posixpath.join(self.place, composed(name)), is_folder, self._ignore)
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

    def hidden_file(self, path: str) -> Entry | None:
        file = self._path / path
        # A path that goes through a link or through ".." is not its own real path.
        if os.path.realpath(file) != str(file):
            return None
        return DiskEntry(file, posixpath.join(self.place, path), False, ())

    def parts(self, name: str) -> Iterator[tuple[str, Entry]]:
        return self.files(name) if self._holds_ignored else iter([(name, self)])


class _ZipWithBoundedListing(io.BufferedReader):
    """A zip's file, which stops zipfile from reading a list of members that is too long.

    zipfile reads that list in one call, and then spends a kilobyte of memory on each member.
    """

    # Whether zipfile is still reading the list, and not yet the members.
    listing = True

    def read(self, size: int | None = -1, /) -> bytes:
        if not self.listing:
            return super().read(size)
        if (size or 0) <= _MAX_LISTING:
            data = super().read(size)
            if count_listed(data) <= MAX_MEMBERS:
                return data
        raise InputError(
            f"{self.name}: this zip lists more than the limit of {MAX_MEMBERS:,} files. "
            + _UNPACK_IT
        )


class ZippedDownload:
    """A download's zip, as a tree of entries whose files are unpacked only when asked for."""

    def __init__(self, path: Path, archive: zipfile.ZipFile, scratch: Path) -> None:
        self._path, self._archive, self._scratch = path, archive, scratch
        self._numbers = itertools.count()
        self._unpacked = 0
        self.root = _ZipEntry(self, path.stem, "", None)
        # The name of each file that is left out of the tree, and why.
        self.refused: list[tuple[str, str]] = []
        obstacles = []
        for member in archive.infolist():
            file = None if is_folder(member) else member
            if (name := safe_name(member)) is None or name.count("/") > MAX_DEPTH:
                if file and not is_litter(file.filename):
                    why = "is nested too deep" if name else "is a link or points outside the zip"
                    self.refused.append((file.filename, why))
            elif self.root.add(name, file) and file:
                obstacles.append(why_unreadable(file))
        # If most files cannot be unpacked, the fault is the download's and not some student's.
        if 2 * sum(map(bool, obstacles)) > len(obstacles):
            raise InputError(f"{path}: this zip {max(obstacles)}. {_UNPACK_IT}")

    def _check_size(self, size: int) -> None:
        if size > MAX_UNPACKED_GB << 30:
            raise InputError(
                f"{self._path}: this zip unpacks to over the limit of {MAX_UNPACKED_GB} GB. "
                + _UNPACK_IT
            )

    def make_room(self, size: int) -> None:
        """Raises InputError unless `size` bytes are within the limit and fit on the disk."""
        self._check_size(size)
        if size > shutil.disk_usage(self._scratch).free:
            raise InputError(
                f"{self._path}: there is no room to unpack {size >> 20:,} MB in {self._scratch}. "
                + _UNPACK_IT
            )

    def unpack(self, member: zipfile.ZipInfo) -> Path:
        if why := why_unreadable(member):
            raise CannotUnpack(why)
        # Some files are unpacked just to be looked at, before `make_room` has checked the total.
        self._unpacked += member.file_size
        self._check_size(self._unpacked)
        target = self._scratch / str(next(self._numbers))
        try:
            with target.open("xb") as file:
                file.writelines(self._blocks(member))
        except OSError as error:
            raise InputError(f"{self._path}: it could not be unpacked: {error.strerror}.") from None
        return target

    def _blocks(self, member: zipfile.ZipInfo) -> Iterator[bytes]:
        try:
            yield from read_blocks(self._archive, member)
        except BAD_ZIP:
            raise CannotUnpack("is damaged") from None


class _ZipEntry(Entry):
    """A file or a folder inside a `ZippedDownload`."""

    def __init__(
        self, archive: ZippedDownload, name: str, place: str, info: zipfile.ZipInfo | None
    ):
        super().__init__(name, place, info is None)
        self._archive, self._info = archive, info
        self._folders: dict[str, _ZipEntry] = {}
        # A list, since a zip may hold one name twice and neither copy may silently win.
        self._files: list[_ZipEntry] = []
        self._names: set[str] = set()
        self._path: Path | None = None

    def add(self, path: str, info: zipfile.ZipInfo | None) -> bool:
        """Put a file, or a folder if it has no `info`, under this folder. False for litter."""
        name, _, rest = path.partition("/")
        self._names.add(name)
        if is_litter(name):
            return False
        place = posixpath.join(self.place, name)
        if info and not rest:
            self._files.append(_ZipEntry(self._archive, name, place, info))
            return True
        if name not in self._folders:
            self._folders[name] = _ZipEntry(self._archive, name, place, None)
        return not rest or self._folders[name].add(rest, info)

    @cached_property
    def children(self) -> list[Entry]:
        return sorted([*self._folders.values(), *self._files], key=lambda entry: entry.name)

    @property
    def size(self) -> int:
        return self._info.file_size if self._info else 0

    def holds(self, name: str) -> bool:
        return name in self._names

    def fetch(self) -> Path:
        assert self._info is not None
        self._path = self._path or self._archive.unpack(self._info)
        return self._path


@contextmanager
def open_archive(path: Path, scratch: Path) -> Iterator[ZippedDownload]:
    """Open a download's zip. The files that are fetched from it are unpacked into `scratch`."""
    with ExitStack() as stack:
        file = stack.enter_context(_ZipWithBoundedListing(io.FileIO(path)))
        try:
            archive = stack.enter_context(zipfile.ZipFile(file))
        except BAD_ZIP:
            raise InputError(
                f"{path}: this zip is damaged, cut short or not a zip. Download it again."
            ) from None
        file.listing = False
        yield ZippedDownload(path, archive, scratch.resolve())
