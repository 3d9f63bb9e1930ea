"""Decodes users' files, and makes their text safe to print.

The benchmarks copy this file out of the package, so it imports nothing from `grader`.
"""

import re
from codecs import BOM_UTF8, BOM_UTF16_LE
from contextlib import suppress
from importlib.util import decode_source
from typing import NamedTuple

# The encodings that editors and spreadsheets write, as {charset-normalizer's name: the usual name}.
# A free guess among all code pages misreads short Western files. Latin-1 accepts any byte, so a
# file in another code page is still read, and only its characters outside ASCII come out wrong.
_NARROW = {"utf_8": "UTF-8", "cp1252": "Windows-1252", "latin_1": "ISO-8859-1"}
_WIDE = {"utf_16": "UTF-16", "utf_32": "UTF-32", "utf_16_le": "UTF-16LE", "utf_16_be": "UTF-16BE"}
# Control characters, lone surrogates and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


class Decoded(NamedTuple):
    """A file's text, and what it takes to write that text back as the same bytes."""

    # Without the byte-order mark, and with the line ends that the file has.
    text: str
    # A name that both people and `str.encode` know. None if no encoding fits the whole file.
    encoding: str | None
    has_bom: bool


def decode(data: bytes) -> Decoded:
    """Decode a file however it was saved."""
    text = data.decode("utf-8-sig", errors="replace")
    # Nearly every file is UTF-8, and that spares a 25 ms import.
    if "\ufffd" not in text and "\0" not in text:
        return Decoded(text, "UTF-8", data.startswith(BOM_UTF8))
    from charset_normalizer import from_bytes

    # Any even number of bytes is valid UTF-16, but only with zeros is it a likely reading.
    names = _NARROW | _WIDE if b"\0" in data else _NARROW
    matches = from_bytes(data, cp_isolation=list(names), threshold=10, preemptive_behaviour=False)
    if (best := matches.best()) is None:
        return Decoded(text, None, False)
    name = names[best.encoding]
    if name in ("UTF-16", "UTF-32"):
        # Under these names Python would write this machine's byte order, and not the file's.
        name += "LE" if data.startswith(BOM_UTF16_LE) else "BE"
    return Decoded(str(best), name, best.bom)


def to_text(data: bytes) -> str:
    """Decode a file however it was saved, with its line ends made `\\n`."""
    return decode(data).text.replace("\r\n", "\n").replace("\r", "\n")


def source_text(data: bytes) -> str:
    """As `to_text`, but a script that is not UTF-8 is believed if it declares its encoding."""
    try:
        data.decode()
    except UnicodeError:
        with suppress(SyntaxError, ValueError, LookupError):
            return decode_source(data)
    return to_text(data)


def clip(text: str, limit: int = 400) -> str:
    """Shortened to about `limit`, with any character that a terminal would obey escaped."""
    text = text if len(text) <= limit else text[:limit] + " ..."
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def first_of(names: list[str], most: int) -> str:
    """A list for a message, cut short after `most` names."""
    listed = ", ".join(names[:most])
    return f"{listed} and more" if len(names) > most else listed
