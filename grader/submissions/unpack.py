"""Reads a submission's files into memory, within its limits. No path or link leads outside it."""

import io
import os
import posixpath
import stat
import unicodedata
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from grader.causes import Problem
from grader.course.config import Limits
from grader.errors import NeedsAttention
from grader.submissions.archive import (
    BAD_ZIP,
    count_listed,
    is_folder,
    read_blocks,
    safe_name,
    why_unreadable,
)
from grader.submissions.model import Submission

_LITTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "node_modules"}
_MAX_PATH = 1000
MAX_DEPTH = 50
# Litter does not count towards the limit on files, so a zip may list this many times the limit.
_LISTED_PER_FILE = 25


class Unpacked:
    """Every file of a submission, with its zips opened. Raises NeedsAttention if over a limit."""

    def __init__(self, submission: Submission, limits: Limits) -> None:
        self.limits = limits
        # By path. A zip counts as a folder: `work.zip/hw.py`.
        self.files: dict[str, bytes] = {}
        # For the student: which files were not read, and why.
        self.notes: list[str] = []
        self._bytes = self._count = 0
        for name, path in submission.parts:
            self._path(name, path)

    def _path(self, name: str, path: Path) -> None:
        status = path.lstat()
        if stat.S_ISDIR(status.st_mode):
            # A virtual environment is thousands of files that the student did not write.
            if name and (path / "pyvenv.cfg").exists():
                return
            if name.count("/") > MAX_DEPTH:
                raise NeedsAttention(
                    Problem.TOO_LARGE, f"Its folders are nested more than {MAX_DEPTH} deep."
                )
            for entry in sorted(os.listdir(path)):
                if not is_litter(entry):
                    self._path(posixpath.join(name, composed(entry)), path / entry)
        elif stat.S_ISREG(status.st_mode):
            self._file(name, status.st_size, path.read_bytes, 0)
        else:
            self._skip(name or path.name, "is a link or a special file")

    def _file(self, name: str, size: int, read: Callable[[], bytes], depth: int) -> None:
        self._admit(name, size)
        if not name.lower().endswith(".zip"):
            longest = max(map(len, name.encode(errors="replace").split(b"/")))
            if len(name) > _MAX_PATH or longest > 240:
                self._skip(name[:40], "has too long a name")
            else:
                self._keep(name, read())
            return
        if depth >= self.limits.archive_depth:
            raise NeedsAttention(
                Problem.TOO_LARGE,
                f"{name} is more than {depth} archives deep, which is the limit (archive_depth).",
            )
        try:
            data = read()
            check_total(count_listed(data) // _LISTED_PER_FILE, 0, self.limits)
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                self._archive(name, archive, depth + 1)
        except BAD_ZIP:
            self._skip(name, "is damaged or is not a zip file")

    def _keep(self, name: str, data: bytes) -> None:
        # An archive may list one name twice, and neither copy may silently win.
        if self.files.setdefault(name, data) != data:
            stem, extension = posixpath.splitext(name)
            self.files[f"{stem} ({self._count}){extension}"] = data

    def _archive(self, name: str, archive: zipfile.ZipFile, depth: int) -> None:
        listed = [(m.filename.replace("\\", "/"), m) for m in archive.infolist()]
        environments = tuple(
            path.removesuffix("pyvenv.cfg") for path, _ in listed if path.endswith("/pyvenv.cfg")
        )[:10]
        members = [
            member
            for path, member in listed
            if not (is_folder(member) or is_litter(path) or path.startswith(environments))
        ]
        # Refuse from the list of contents, before anything is inflated.
        size = self._bytes + sum(member.file_size for member in members)
        check_total(self._count + len(members), size, self.limits)
        for member in members:
            if (inner := safe_name(member)) is None:
                self._skip(member.filename, "is a link or points outside the archive")
            elif why := why_unreadable(member):
                self._skip(f"{inner} in {name}", why)
            else:
                read = partial(_read, archive, member)
                self._file(f"{name}/{inner}", member.file_size, read, depth)

    def _admit(self, name: str, size: int) -> None:
        """Count a file against the limits."""
        check_file(name, size, self.limits)
        self._count, self._bytes = self._count + 1, self._bytes + size
        check_total(self._count, self._bytes, self.limits)

    def _skip(self, name: str, why: str) -> None:
        if len(self.notes) < 10:
            self.notes.append(f"{name} {why}, so it was not read.")


def is_litter(name: str) -> bool:
    """Whether a tool left it there, and not the student. That covers Otter's log, a pickle."""
    return any(
        (part.startswith(".") and part not in (".", "..")) or part.lower() in _LITTER
        for part in name.split("/")
    )


def composed(name: str) -> str:
    """The name with each accent joined to its letter.

    macOS stores the two apart, and then no import or gradebook would match the name.
    """
    return unicodedata.normalize("NFC", name)


def check_file(name: str, size: int, limits: Limits) -> None:
    if size > limits.file_mb * 2**20:
        raise NeedsAttention(
            Problem.TOO_LARGE, f"{name} is over the limit of {limits.file_mb:g} MB (file_mb)."
        )


def check_total(count: int, size: int, limits: Limits) -> None:
    if count > limits.files:
        raise NeedsAttention(
            Problem.TOO_LARGE, f"It holds more than the limit of {limits.files:,} files."
        )
    if size > limits.unpacked_mb * 2**20:
        limit = limits.unpacked_mb
        raise NeedsAttention(
            Problem.TOO_LARGE, f"It unpacks to over the limit of {limit:g} MB (unpacked_mb)."
        )


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    return b"".join(read_blocks(archive, member))
