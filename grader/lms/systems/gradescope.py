"""Gradescope's download: a folder for each submission, and an index that says whose each is.

The index is YAML, and also holds every autograder result, so it can be huge. Only the few lines
that are needed are picked out and parsed.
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

from grader.causes import Problem
from grader.course.assignment import Assignment
from grader.course.times import read_stamp
from grader.errors import InputError
from grader.lms.entries import CannotUnpack, Entry
from grader.lms.reading import DownloadFormat, DownloadReading
from grader.submissions.model import IdKind, Submission

_METADATA = "submission_metadata.yml"
_FOLDER = re.compile(r"submission_[0-9]+")
_OVER_LIMIT = (
    "This attempt is past the limit on attempts. On Gradescope, make the last counted one active, "
    "and export again."
)

MAX_MB = 1024
# Room for a group of a hundred, and too little for nesting to exhaust the parser's stack.
_MAX_RECORD = 16 << 10
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# A submission's key, our autograder's `over_limit` status, or one of three fields with its value.
_WANTED = re.compile(
    rb"\n(?:['\"]?(?P<key>\w[^\n]{0,300}?)['\"]?:(?: &\w+)?(?=\r?\n)"
    rb"|(?P<over> {6}linreg_grader:\r?(?:\n {8}.{0,200}){0,500}?\n {8}status: over_limit)"
    rb"|  :(?:submitters|created_at|original_filename):.{0,2000}"
    rb"(?:\n(?:  - |   ).{0,2000}){0,1000})"
)


class Submitter(NamedTuple):
    """One student, as the index lists them. The fields are named after its keys."""

    name: str
    sid: str
    email: str


class IndexRecord(NamedTuple):
    """What the index says of one submission."""

    submitters: list[Submitter]
    time: datetime | None
    filename: str
    # Whether our autograder found it to be past the limit on attempts.
    over_limit: bool


def _recognises_download(folder: Entry, assignment: Assignment) -> bool:
    return any(entry.name == _METADATA and not entry.is_folder for entry in folder.children)


def _read_download(folder: Entry, reading: DownloadReading) -> None:
    entries = {entry.name: entry for entry in folder.children}
    reading.skip(entries[_METADATA], "is Gradescope's index")
    records = read_records(entries[_METADATA])
    for key in dict.fromkeys([*records, *filter(_FOLDER.fullmatch, entries)]):
        entry, record = entries.get(key), records.get(key)
        own = "" if entry and entry.is_folder else (record and record.filename) or key
        files = [(own.rpartition("/")[2], entry)] if entry else []
        for submission in _submissions(key, record):
            if not entry:
                words = f"The export lists {key} but does not hold it."
                submission = submission.with_problem(Problem.MISSING_FROM_DOWNLOAD, words)
            elif record and record.over_limit and reading.assignment.config.attempts:
                submission = submission.with_problem(Problem.TOO_MANY_ATTEMPTS, _OVER_LIMIT)
            reading.add(submission, files)


def _submissions(key: str, record: IndexRecord | None) -> Iterator[Submission]:
    """One for each member of the group that handed the work in."""
    if not record or not record.submitters:
        yield Submission(key, (), flags=(f"{_METADATA} does not say whose this is.",))
        return
    for who in record.submitters:
        known = (IdKind.SIS, who.sid), (IdKind.EMAIL, who.email)
        ids = tuple((kind, value) for kind, value in known if value)
        yield Submission(who.sid or who.email or key, (), who.name, ids, record.time)


def read_records(file: Entry) -> dict[str, IndexRecord | None]:
    """The index's record for each submission's folder. None for one that cannot be read."""
    if file.size > MAX_MB << 20:
        raise InputError(f"{file.place} is over the limit of {MAX_MB:,} MB.")
    records = {}
    with suppress(CannotUnpack, OSError, ValueError):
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
    """Each submission's key, and the wanted lines of its record as a small YAML document."""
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


def _record(lines: bytes) -> IndexRecord | None:
    if len(lines) > _MAX_RECORD:
        return None
    try:
        # Nodes, not objects: an id such as 0123 stays text, and no alias or tag is expanded.
        fields = _fields(yaml.compose(lines.decode(errors="replace") + "\n", _LOADER))
    except (yaml.YAMLError, RecursionError):
        return None
    listed = fields.get(":submitters")
    people = map(_fields, listed.value if isinstance(listed, yaml.SequenceNode) else [])
    return IndexRecord(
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


DOWNLOAD = DownloadFormat("Gradescope", _recognises_download, _read_download)
