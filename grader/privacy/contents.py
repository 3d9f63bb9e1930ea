"""Lists what is in some files and in any archives among them, for the search for private files.

Unlike `submissions/unpack.py`, it must overlook nothing. So it knows an archive by its first bytes,
not its name, and it skips no member for being litter, having an unsafe name or being compressed
oddly.
"""

import io
import posixpath
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO, NamedTuple

from grader.errors import InputError
from grader.sandbox.load.ipynb import read_cells
from grader.text import source_text, to_text

_HEAD = 512
_MOST_OF_A_TEXT, _MOST_OF_A_NOTEBOOK = 1 << 20, 50 << 20
_MOST_MB, _MOST_FILES, _MOST_DEPTH = 500, 200_000, 8
_ARCHIVE = re.compile(rb"(?s)(?P<zip>PK\x03\x04)|(?P<gz>\x1f\x8b)|(?P<bz2>BZh)|(?P<xz>\xfd7zXZ)")
_COMPRESSIONS = {"gz": "gzip", "bz2": "bz2", "xz": "lzma"}
_JSON = re.compile(rb"\W{0,20}\{")
_UTF16 = b"\xff\xfe", b"\xfe\xff"


class Content(NamedTuple):
    """One file to be searched."""

    # A file in an archive has the archive's name for its folder: `data.zip/train.csv`.
    name: str
    # In UTF-8 or a narrow code page, and cut short if long. Empty for a binary file, except for
    # bytecode, in which names can be read.
    text: bytes
    is_archived: bool


def contents(files: Mapping[str, Path]) -> Iterator[Content]:
    """Each file, then whatever is inside it. Raises InputError if one is too large to search."""
    for name, path in files.items():
        with path.open("rb") as file:
            yield from _ContentReader(path).read(name, file, 0)


def code_of(content: Content) -> str:
    """A file's text, or a notebook's cells."""
    text = to_text(content.text)
    cells = read_cells(text) if text.lstrip().startswith("{") else None
    return "\n".join(cell.text for cell in cells) if cells else text


class _ContentReader:
    """Reads one file on disk and every archive within it, under one set of limits."""

    def __init__(self, path: Path) -> None:
        self._path, self._bytes, self._files = path, 0, 0

    def read(self, name: str, file: IO[bytes], depth: int) -> Iterator[Content]:
        head = file.read(_HEAD)
        kind = _archive_kind(head)
        is_text = not kind and (
            b"\0" not in head or head.startswith(_UTF16) or name.endswith(".pyc")
        )
        data = io.BytesIO()
        self._count(data.write(head), depth, files=1)
        wanted = 0
        if is_text:
            wanted = _MOST_OF_A_NOTEBOOK if _JSON.match(head) else _MOST_OF_A_TEXT
        elif kind and depth:
            # An archive on disk is read where it lies. One inside another has to be held whole.
            wanted = sys.maxsize
        while data.tell() < wanted and (chunk := file.read(_MOST_OF_A_TEXT)):
            self._count(data.write(chunk), depth)
        text = data.getvalue() if is_text else b""
        if text.startswith(_UTF16):
            text = source_text(text).encode(errors="replace")
        yield Content(name, text, depth > 0)
        if kind:
            archive = data if depth else file
            archive.seek(0)
            with _as_far_as_readable():
                yield from self._archive(name, kind, archive, depth + 1)

    def _archive(self, name: str, kind: str, file: IO[bytes], depth: int) -> Iterator[Content]:
        if kind == "zip":
            import zipfile

            with zipfile.ZipFile(file) as zipped:
                for member in zipped.infolist():
                    opened: IO[bytes] = io.BytesIO()
                    # The name of an encrypted member still tells what it is.
                    with _as_far_as_readable():
                        opened = zipped.open(member)
                    with _as_far_as_readable():
                        yield from self.read(_inside(name, member.filename), opened, depth)
        elif kind == "tar":
            import tarfile

            with tarfile.open(fileobj=file, mode="r:") as tar:
                for entry in tar:
                    stored = tar.extractfile(entry) if entry.isfile() else None
                    yield from self.read(_inside(name, entry.name), stored or io.BytesIO(), depth)
        else:
            stream = import_module(_COMPRESSIONS[kind]).open(file)
            yield from self.read(name.removesuffix(f".{kind}"), stream, depth)

    def _count(self, size: int, depth: int, files: int = 0) -> None:
        self._bytes, self._files = self._bytes + size, self._files + files
        if self._bytes > _MOST_MB << 20 or self._files > _MOST_FILES or depth > _MOST_DEPTH:
            raise InputError(
                f"{self._path}: it is too large to search for the staff's files. The limit is "
                f"{_MOST_MB} MB unpacked, {_MOST_FILES:,} files and {_MOST_DEPTH} archives deep. "
                "Split it, or give it to students in another way."
            )


def _archive_kind(head: bytes) -> str | None:
    """Which kind of archive or compressed file begins with these bytes, if any does."""
    if head[257:262] == b"ustar" and b"\0" in head:
        return "tar"
    found = _ARCHIVE.match(head)
    return found.lastgroup if found else None


@contextmanager
def _as_far_as_readable() -> Iterator[None]:
    """Ignores errors: data may merely begin like an archive, and each format raises its own."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception:
        pass


def _inside(archive: str, member: str) -> str:
    """A member's name under its archive's, with any `..` that would lead out of it dropped."""
    return archive + posixpath.normpath("/" + member.replace("\\", "/").lstrip("/"))
