"""Users' text, on its way in and on its way out."""

import re
from contextlib import suppress
from importlib.util import decode_source

# A free guess among all code pages misreads short Western files; these are what editors and
# spreadsheets write. Latin-1 takes any byte, so other code pages cost a comment, not the file.
_NARROW = ["utf_8", "cp1252", "latin_1"]
_WIDE = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]
# Control characters, lone surrogates and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def to_text(data: bytes) -> str:
    """Decode a file however it was saved, with its line ends made `\\n`."""
    text = data.decode("utf-8-sig", errors="replace")
    # Nearly every file is UTF-8, and that spares a 25 ms import.
    if "\ufffd" in text or "\0" in text:
        from charset_normalizer import from_bytes

        # Any even number of bytes is valid UTF-16, but only with zeros is it a likely reading.
        encodings = _NARROW + _WIDE * (b"\0" in data)
        matches = from_bytes(data, cp_isolation=encodings, threshold=10, preemptive_behaviour=False)
        text = str(matches.best() or text)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def source_text(data: bytes) -> str:
    """As `to_text`, but a script that is not UTF-8 is believed if it declares its encoding."""
    try:
        data.decode()
    except UnicodeError:
        with suppress(SyntaxError, ValueError, LookupError):
            return decode_source(data)
    return to_text(data)


def clip(text: str, limit: int = 400) -> str:
    """Shortened, and with no character that a terminal would obey."""
    text = text if len(text) <= limit else text[:limit] + " ..."
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
