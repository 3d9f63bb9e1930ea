"""Blackboard's download and gradebook.

The download is one folder of `<title>_<username>_attempt_<time>_<file name>`, with a receipt for
each attempt. The receipt gives the student's name and the files' original names.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from grader.course.assignment import Assignment
from grader.course.times import read_stamp
from grader.lms.entries import Entry
from grader.lms.gradebook import Column, GradebookFormat, Layout, Row, ids_in, name_in
from grader.lms.names import tell_apart
from grader.lms.reading import GROUP, DownloadFormat, DownloadReading, mostly, shared_id_flags
from grader.lms.sampling import Files
from grader.spreadsheets.table import Table, lowercase_words
from grader.submissions.model import IdKind, Submission
from grader.submissions.unpack import composed
from grader.text import to_text

SYSTEM = "Blackboard"

# The word for "attempt" and the receipt's labels follow the site's language.
_NAME = re.compile(
    r"(?P<head>.+?)_[^\W\d_][^_]{0,30}_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?:\.txt|_(?P<file>.+))",
    re.DOTALL,
)
_RECEIPT_PERSON = re.compile(
    r"[^:\n]*: *(?P<name>[^\n]*?)(?: ?\((?P<username>[^()\n]+)\))? *(?:\n|\Z)"
)
_RECEIPT_FILE = re.compile(r"^\t[^:\n]+: (.+)\n\t[^:\n]+: (.+)$", re.MULTILINE)
_MAX_RECEIPT = 1 << 20

# A heading is `<title> [Total Pts: 10 Score] |<id>`. The title may hold brackets of its own.
_COLUMN = re.compile(r"(?P<title>.*?) ?(\[(?P<about>[^\[\]]*)\])? ?\|(?P<key>\d+)")
_ABOUT = re.compile(r"[^:]*: ?(?P<up_to>up to )?(?P<points>\d[\d.,]*) ?(?P<shown>.*)", re.I)
_NOT_POINTS = {"text", "letter", "percentage", "complete incomplete"}


@dataclass
class _AttemptFiles:
    """One attempt: the text of its receipt, and the files that were uploaded."""

    receipt: str = ""
    uploads: Files = field(default_factory=list)

    @property
    def files(self) -> Files:
        """The uploads, under the names that the student gave them."""
        # The receipt lists the files last, so that list wins over a comment that imitates it.
        own = {stored: name for name, stored in _RECEIPT_FILE.findall(self.receipt)}
        # Some browsers send the whole path.
        return [
            (re.split(r"[/\\]", own.get(entry.name, name))[-1].lstrip(".") or name, entry)
            for name, entry in self.uploads
        ]


def parse(stored: str) -> tuple[str, datetime, str | None] | None:
    """Splits a name into `<title>_<username>`, the time, and the file (None for a receipt)."""
    if not (found := _NAME.fullmatch(stored)):
        return None
    time = read_stamp(found["time"])
    return (found["head"], time, found["file"]) if time and "_" in found["head"] else None


def _recognises_download(folder: Entry, assignment: Assignment) -> bool:
    parsed = {entry: found for entry in folder.children if (found := parse(entry.name))}
    # A class of `cs1_hw1_sent_<time>_<student>.py` would be read as one student's attempts.
    is_certain = len({head for head, _, _ in parsed.values()}) > 1 or any(
        not file or "_attempt_" in entry.name for entry, (_, _, file) in parsed.items()
    )
    return is_certain and mostly(folder.children, parsed.get)


def _read_download(folder: Entry, reading: DownloadReading) -> None:
    students: dict[str, dict[datetime, _AttemptFiles]] = defaultdict(
        lambda: defaultdict(_AttemptFiles)
    )
    for entry in folder.children:
        if parsed := parse(entry.name):
            head, time, file = parsed
            if file:
                students[head][time].uploads.append((file, entry))
            else:
                students[head][time].receipt = composed(to_text(entry.head(_MAX_RECEIPT)))
                reading.skip(entry, "is Blackboard's receipt")
    people = {head: _person(attempts.values()) for head, attempts in students.items()}
    title = _title(people)
    for head, attempts in students.items():
        name, username = people[head]
        student = username if username and head.endswith(f"_{username}") else head[len(title) :]
        _add(student, name, username, attempts, reading)


def _title(people: dict[str, tuple[str, str]]) -> str:
    """The `<title>_` that starts each `<title>_<username>`, given what each one's receipt says.

    Titles and usernames may both hold underscores, so it is found as the part that all share.
    """
    titles = [
        head.removesuffix(username)
        for head, (_, username) in people.items()
        if username and head.endswith(f"_{username}")
    ]
    shared = os.path.commonprefix(titles or list(people))
    return shared[: shared.rfind("_") + 1]


def _add(
    student: str,
    name: str,
    username: str,
    attempts: dict[datetime, _AttemptFiles],
    reading: DownloadReading,
) -> None:
    """Add the attempts filed under one id. `name` and `username` are from a receipt, or blank."""
    is_group = bool(name) and student != username
    ids = ((IdKind.USERNAME, username or student),) if username or not is_group else ()
    # An attempt that is only a comment plays no part.
    real = {time: attempt for time, attempt in attempts.items() if attempt.uploads} or attempts
    # A group's receipts may each name the member who handed that attempt in.
    names = {time: name if is_group else _person([real[time]])[0] for time in real}
    whose = tell_apart((student, each) for each in names.values())
    apart: dict[str, dict[datetime, Files]] = defaultdict(dict)
    for time, attempt in real.items():
        apart[whose[student, names[time]]][time] = attempt.files
    for who, theirs in apart.items():
        flags = (GROUP,) if is_group else shared_id_flags(who, student)
        called = name if who == student else names[max(theirs)]
        reading.add_attempts(Submission(who, (), called, ids, flags=flags), theirs)


def _person(attempts: Iterable[_AttemptFiles]) -> tuple[str, str]:
    """The name and the username on a receipt's first line."""
    lines = (_RECEIPT_PERSON.match(attempt.receipt[:500]) for attempt in attempts)
    found = next(filter(None, lines), None)
    return (found["name"], found["username"] or "") if found else ("", "")


def _recognises_gradebook(headings: list[str]) -> bool:
    return "username" in headings and (
        not {"student id", "last access", "availability"}.isdisjoint(headings)
        or any("total pts" in heading for heading in headings)
    )


def _read_gradebook(table: Table) -> Layout:
    names = table.find("First Name"), table.find("Last Name")
    id_columns = {IdKind.USERNAME: table.find("Username"), IdKind.SIS: table.find("Student ID")}
    rows = []
    for record in table.records:
        ids = ids_in(record, id_columns)
        if key := ids.get(IdKind.USERNAME):
            is_test = key.casefold().endswith("_previewuser")
            rows.append(Row(key, name_in(record, *names), ids, record, is_test=is_test))

    columns = []
    for index, heading in enumerate(table.headings):
        if found := _COLUMN.fullmatch(heading):
            about, refusal = _ABOUT.fullmatch(found["about"] or ""), ""
            if about and about["up_to"]:
                refusal = "is calculated from other columns"
            elif about and lowercase_words(about["shown"]) in _NOT_POINTS:
                refusal = f"is shown as {about['shown']}"
            points = about["points"] if about else ""
            columns.append(Column(index, found["title"], found["key"], points, refusal))
    return Layout(rows, columns)


GRADEBOOK = GradebookFormat(
    SYSTEM,
    _recognises_gradebook,
    _read_gradebook,
    headings=("Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"),
    separators=",\t",
    encodings=("UTF-8", "UTF-16LE", "UTF-16BE"),
)
DOWNLOAD = DownloadFormat(SYSTEM, _recognises_download, _read_download, GRADEBOOK)
