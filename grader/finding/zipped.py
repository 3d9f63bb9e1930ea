"""A zipped download. A member is unpacked only when it is asked for, and under a number.

No name from the zip reaches the file system, so none can leave the scratch folder, be too long for
it, or collide with another.
"""

import io
import itertools
import posixpath
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

from grader.errors import InputError
from grader.finding.entries import Entry, Unreadable
from grader.finding.unpacking import BAD_ZIP, MAX_DEPTH, is_litter, obstacle, safe_name

MAX_MEMBERS = 500_000
MAX_UNPACKED_GB = 10
_MAX_LISTING = 128 << 20
_UNPACK_IT = "Unpack it yourself, and give the folder."


class _Guarded(io.BufferedReader):
    """zipfile reads the list of members in one call, then spends a kilobyte on each of them."""

    listing = True

    def read(self, size: int | None = -1, /) -> bytes:
        if not self.listing:
            return super().read(size)
        if (size or 0) > _MAX_LISTING or (data := super().read(size)).count(
            b"PK\1\2"
        ) > MAX_MEMBERS:
            raise InputError(
                f"{self.name}: this zip lists more than the limit of {MAX_MEMBERS:,} files. "
                + _UNPACK_IT
            )
        return data


class Archive:
    """`refused` pairs each member that has no place in the tree under `root` with the reason."""

    def __init__(self, path: Path, archive: zipfile.ZipFile, scratch: Path) -> None:
        self._path, self._archive, self._scratch = path, archive, scratch
        self._numbers = itertools.count()
        self._unpacked = 0
        self.root = _Member(self, path.stem, "", None)
        self.refused: list[tuple[str, str]] = []
        obstacles = []
        for member in archive.infolist():
            is_folder = member.filename.endswith(("/", "\\"))
            if (name := safe_name(member)) is None or name.count("/") > MAX_DEPTH:
                if not is_folder and not is_litter(member.filename):
                    why = "is nested too deep" if name else "is a link or points outside the zip"
                    self.refused.append((member.filename, why))
            elif self.root.add(name, None if is_folder else member) and not is_folder:
                obstacles.append(obstacle(member))
        if 2 * sum(map(bool, obstacles)) > len(obstacles):
            raise InputError(f"{path}: this zip {max(obstacles)}. {_UNPACK_IT}")

    def _check_size(self, size: int) -> None:
        if size > MAX_UNPACKED_GB << 30:
            raise InputError(
                f"{self._path}: this zip unpacks to over the limit of {MAX_UNPACKED_GB} GB. "
                + _UNPACK_IT
            )

    def make_room(self, size: int) -> None:
        self._check_size(size)
        if size > shutil.disk_usage(self._scratch).free:
            raise InputError(
                f"{self._path}: there is no room to unpack {size >> 20:,} MB in {self._scratch}. "
                + _UNPACK_IT
            )

    def unpack(self, member: zipfile.ZipInfo) -> Path:
        if why := obstacle(member):
            raise Unreadable(why)
        # A reader unpacks some members to look at them, before the total is known.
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
        # zipfile stops at the declared size, so a member that understates it fails its checksum.
        try:
            with self._archive.open(member) as source:
                while block := source.read(1 << 20):
                    yield block
        except BAD_ZIP:
            raise Unreadable("is damaged") from None


class _Member(Entry):
    def __init__(self, archive: Archive, name: str, place: str, info: zipfile.ZipInfo | None):
        super().__init__(name, place, info is None)
        self._archive, self._info = archive, info
        self._folders: dict[str, _Member] = {}
        # A list, since a zip may hold one name twice and neither copy may silently win.
        self._files: list[_Member] = []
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
            self._files.append(_Member(self._archive, name, place, info))
            return True
        if name not in self._folders:
            self._folders[name] = _Member(self._archive, name, place, None)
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
def open_archive(path: Path, scratch: Path) -> Iterator[Archive]:
    with ExitStack() as stack:
        file = stack.enter_context(_Guarded(io.FileIO(path)))
        try:
            archive = stack.enter_context(zipfile.ZipFile(file))
        except BAD_ZIP:
            raise InputError(
                f"{path}: this zip is damaged, cut short or not a zip. Download it again."
            ) from None
        file.listing = False
        yield Archive(path, archive, scratch.resolve())
