"""Brightspace's download and gradebook.

The download has `<user id>-<assignment id> - <name> - <time>` for each attempt, as a folder or as
the start of each file's name.
"""

import posixpath
import re
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime

from grader.course.assignment import Assignment
from grader.lms.entries import Entry
from grader.lms.gradebook import Column, GradebookFormat, Layout, Row, ids_in, name_in
from grader.lms.names import tell_apart
from grader.lms.reading import (
    DownloadFormat,
    DownloadReading,
    mostly,
    read_local_stamp,
    shared_id_flags,
)
from grader.lms.sampling import Files
from grader.spreadsheets.table import Table, lowercase_words
from grader.submissions.model import IdKind, Submission

SYSTEM = "Brightspace"

# Some sites leave out the space before a dash. A hyphen in a name has none after it.
_DASH = " ?- "
_IN_FIELD = rf"(?:(?!{_DASH}).)"
# Loose about the time, so that a download in another language is still recognised.
_NAME = re.compile(
    rf"(?P<stem>(?P<user>[0-9]+)-(?P<task>[0-9]+){_DASH}(?P<name>.+?){_DASH}"
    rf"(?P<time>{_IN_FIELD}{{0,30}}?[0-9]{{4}}\D{_IN_FIELD}{{0,20}}?[0-9]{{2}}{_IN_FIELD}{{0,10}}))"
    rf"(?:{_DASH}(?P<file>.+))?",
    re.DOTALL,
)

_END = "End-of-Line Indicator"
_COLUMN = re.compile(r"(.*) (Points Grade|Grade Symbol|Text Grade) ?(?:<(.*)>)?", re.I)


def parse(stored: str) -> re.Match[str] | None:
    return _NAME.fullmatch(stored)


def _recognises_download(folder: Entry, assignment: Assignment) -> bool:
    return mostly(folder.children, lambda entry: parse(entry.name))


def _read_download(folder: Entry, reading: DownloadReading) -> None:
    parsed = {entry: found for entry in folder.children if (found := parse(entry.name))}
    [(task, _)] = Counter(found["task"] for found in parsed.values()).most_common(1)
    uploads = {}
    for entry in folder.children:
        if not (found := parsed.get(entry)):
            if entry.name == "index.html":
                reading.skip(entry, "is Brightspace's index")
        elif found["task"] != task:
            reading.skip(entry, "was handed in to another Brightspace assignment")
        elif found["file"] or entry.is_folder:
            uploads[entry] = found
    whose = tell_apart(map(_owner, uploads.values()))
    students: dict[str, dict[Entry, re.Match[str]]] = defaultdict(dict)
    for entry, found in uploads.items():
        students[whose[_owner(found)]][entry] = found
    # Some sites put the username before the name. A given name may equal a username by chance, so
    # most of the class must show it.
    roster = {id_.lstrip("#") for id_ in reading.roster_ids}
    names = {(found["user"], found["name"]) for found in uploads.values()}
    with_username = 2 * sum(name.partition(" ")[0] in roster for _, name in names) > len(names)
    for student, theirs in students.items():
        times = {found["time"]: read_local_stamp(found["time"]) for found in theirs.values()}
        last = max(theirs.values(), key=lambda found: times[found["time"]] or datetime.max)
        submission = Submission(
            student,
            (),
            last["name"],
            flags=shared_id_flags(student, last["user"]),
            # Brightspace delivers feedback by the id, so if people share one it would go astray.
            feedback_name=f"{last['stem']}/feedback.html" if student == last["user"] else "",
        )
        if with_username:
            username, _, name = last["name"].partition(" ")
            submission = replace(submission, name=name, ids=((IdKind.USERNAME, username),))
        _add(submission, theirs, times, reading)


def _owner(found: re.Match[str]) -> tuple[str, str]:
    """The id and the name, without any second name, which may be that of a group's member."""
    return found["user"], re.split(_DASH, found["name"])[0]


def _add(
    submission: Submission,
    uploads: dict[Entry, re.Match[str]],
    times: dict[str, datetime | None],
    reading: DownloadReading,
) -> None:
    """Add one student's attempts: in order if their times can be read, or else side by side."""
    attempts: dict[datetime, Files] = defaultdict(list)
    side_by_side: Files = []
    for entry, found in uploads.items():
        name = found["file"] or ""
        if time := times[found["time"]]:
            attempts[time].append((name, entry))
        place = posixpath.join(found["time"], name).rstrip("/") if len(times) > 1 else name
        side_by_side.append((place, entry))
    if all(times.values()):
        reading.add_attempts(submission, attempts)
        return
    # Each attempt is in a folder of its own, and if their answers differ a person must choose.
    if len(times) > 1:
        flag = "The times of its attempts could not be read, so the last is not known."
        submission = submission.with_flag(flag)
    reading.add(submission, side_by_side)


def _recognises_gradebook(headings: list[str]) -> bool:
    return "orgdefinedid" in headings or (
        "username" in headings
        and (
            lowercase_words(_END) in headings
            or any(" points grade" in heading for heading in headings)
        )
    )


def _read_gradebook(table: Table) -> Layout:
    names = table.find("First Name"), table.find("Last Name")
    # The username comes first, to be the key: an OrgDefinedId can be blank or shared.
    id_columns = {
        IdKind.USERNAME: table.find("Username"),
        IdKind.SIS: table.find("OrgDefinedId"),
        IdKind.EMAIL: table.find("Email"),
    }
    end, rows, obstacles = table.find(_END), [], []
    for record in table.records:
        if end is not None and record[end] != "#":
            obstacles.append(
                f"Brightspace wants # at the end of {table.place(record)} of the export."
            )
            if "#" not in record.raw:
                continue  # a total or a note that somebody added
        ids, name = ids_in(record, id_columns), name_in(record, *names)
        if key := ids.get(IdKind.USERNAME) or ids.get(IdKind.SIS):
            is_test = lowercase_words(name) in {"zzdemo zzstudent", "demo student"}
            rows.append(Row(key, name, ids, record, is_test=is_test))

    columns = []
    for index, heading in enumerate(table.headings):
        if found := _COLUMN.fullmatch(heading):
            title, kind, about = found[1], found[2], found[3] or ""
            points = re.search(r"MaxPoints: ?([\d.,]+)", about, re.I)
            refusal = "" if lowercase_words(kind) == "points grade" else f"is a {kind}"
            if lowercase_words(about).startswith(("passfail", "pass fail")):
                refusal = "is pass or fail"
            columns.append(
                Column(index, title, lowercase_words(title), points[1] if points else "", refusal)
            )

    last = next(heading for heading in reversed(table.headings) if heading)
    if lowercase_words(last) != lowercase_words(_END):
        obstacles = [f"Brightspace wants '{_END}' as the last column. Export the grades again."]
    return Layout(rows, columns, obstacles[:5])


GRADEBOOK = GradebookFormat(
    SYSTEM,
    _recognises_gradebook,
    _read_gradebook,
    headings=("OrgDefinedId", "Username", "Last Name", "First Name", "Email", _END),
    separators=",",
)
DOWNLOAD = DownloadFormat(SYSTEM, _recognises_download, _read_download, GRADEBOOK)
