"""Reads the members of a zip that nobody vouches for: a student's, or a whole class's download."""

import posixpath
import stat
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress

# Everything that zipfile may raise for a damaged archive.
BAD_ZIP = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    NotImplementedError,
    OverflowError,
    ValueError,
    OSError,
)
# Bits of a member's flags.
_ENCRYPTED, _NAMED_IN_UTF8 = 0x1, 0x800
_BLOCK = 1 << 20


def count_listed(data: bytes) -> int:
    """An upper bound on how many members these bytes of a zip list, found without parsing them.

    zipfile would take seconds and gigabytes to list a million empty members.
    """
    return data.count(b"PK\x01\x02")


def is_folder(member: zipfile.ZipInfo) -> bool:
    """Unlike `ZipInfo.is_dir`, this knows the backslashes that some Windows tools write."""
    return member.filename.endswith(("/", "\\"))


def safe_name(member: zipfile.ZipInfo) -> str | None:
    """A member's relative name, or None for a link or a path that leaves the archive."""
    name = member.filename
    if not member.flag_bits & _NAMED_IN_UTF8:
        # Many tools write UTF-8 without saying so, and zipfile then reads it as DOS's code page.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    name = posixpath.normpath(unicodedata.normalize("NFC", name).replace("\\", "/"))
    parts = name.split("/")
    if name == "." or name.startswith("/") or ".." in parts or parts[0][1:] == ":":
        return None
    return None if stat.S_ISLNK(member.external_attr >> 16) else name


def why_unreadable(member: zipfile.ZipInfo) -> str:
    """Words to follow the member's name, if the zip's listing shows that it cannot be unpacked."""
    if member.flag_bits & _ENCRYPTED:
        return "is encrypted"
    # zipfile inflates the other methods with no bound on the output.
    usual = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    return "" if usual else "is compressed in an unusual way"


def read_blocks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """A member's content. One that understates its size is not inflated whole.

    zipfile stops at the declared size, so such a member fails its checksum, as one of `BAD_ZIP`.
    """
    # With one byte to spare, even an empty member is read to its end and checked.
    left = member.file_size + 1
    with archive.open(member) as file:
        while block := file.read(min(left, _BLOCK)):
            left -= len(block)
            yield block
