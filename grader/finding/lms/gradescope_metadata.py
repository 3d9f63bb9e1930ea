"""Who handed in what and when, from a YAML file that is nearly all old test results.

Only the few lines that matter reach the parser, one submission at a time. So the results cost a
scan, and neither a stray `...` line nor one bad entry costs the rest.
"""

import base64
import mmap
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain
from typing import NamedTuple

import yaml

from grader.course.times import read_stamp
from grader.errors import InputError
from grader.finding.entries import Entry, Unreadable

MAX_MB = 1024
# Room for a group of a hundred, and too little for nesting to exhaust the parser's stack.
_MAX_RECORD = 16 << 10
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WANTED = re.compile(
    rb"\n(?:['\"]?(?P<key>\w[^\n]{0,300}?)['\"]?:(?: &\w+)?(?=\r?\n)"
    rb"|(?P<over> {6}linreg_grader:\r?(?:\n {8}.{0,200}){0,500}?\n {8}status: over_limit)"
    rb"|  :(?:submitters|created_at|original_filename):.{0,2000}"
    rb"(?:\n(?:  - |   ).{0,2000}){0,1000})"
)


class Submitter(NamedTuple):
    name: str
    sid: str
    email: str


class Record(NamedTuple):
    submitters: list[Submitter]
    time: datetime | None
    filename: str
    over_limit: bool


def read_records(file: Entry) -> dict[str, Record | None]:
    """By the name of each submission's folder. None for an entry that cannot be read."""
    if file.size > MAX_MB << 20:
        raise InputError(f"{file.place} is over the limit of {MAX_MB:,} MB.")
    records = {}
    with suppress(Unreadable, OSError, ValueError):
        if file.fetch().is_file():
            with (
                file.fetch().open("rb") as source,
                mmap.mmap(source.fileno(), 0, access=mmap.ACCESS_READ) as text,
            ):
                records = {key: _record(lines) for key, lines in _excerpts(text)}
    if not any(record and record.submitters for record in records.values()):
        raise InputError(f"{file.place} is damaged or names no student. Export it again.")
    return records


def _excerpts(text: mmap.mmap) -> Iterator[tuple[str, bytes]]:
    key, lines = "", b""
    # A pattern that starts with a literal is searched for much faster than one with `^`.
    first = _WANTED.match(b"\n" + text[:400].removeprefix(b"\xef\xbb\xbf"))
    for found in chain([first] if first else [], _WANTED.finditer(text)):
        if found["key"]:
            if key:
                yield key, lines
            key, lines = found["key"].decode(errors="replace"), b""
        elif found["over"]:
            lines += b"\n  over_limit: true"
        elif len(lines) <= _MAX_RECORD:
            lines += found[0]
    if key:
        yield key, lines


def _record(lines: bytes) -> Record | None:
    if len(lines) > _MAX_RECORD:
        return None
    try:
        # Nodes, not objects: an id such as 0123 stays text, and no alias or tag is expanded.
        fields = _fields(yaml.compose(lines.decode(errors="replace") + "\n", _LOADER))
    except (yaml.YAMLError, RecursionError):
        return None
    listed = fields.get(":submitters")
    people = map(_fields, listed.value if isinstance(listed, yaml.SequenceNode) else [])
    return Record(
        [Submitter(*(_text(who.get(f":{key}")) for key in Submitter._fields)) for who in people],
        read_stamp(_text(fields.get(":created_at"))),
        _text(fields.get(":original_filename")),
        "over_limit" in fields,
    )


def _fields(node: yaml.Node | None) -> dict[str, yaml.Node]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return {_text(key): value for key, value in pairs}


def _text(node: yaml.Node | None) -> str:
    if not isinstance(node, yaml.ScalarNode) or node.tag.endswith(":null"):
        return ""
    if node.tag.endswith("binary"):
        with suppress(ValueError):
            return base64.b64decode(node.value).decode(errors="replace")
    return str(node.value).strip()
