"""The download of GitHub Classroom, which is retired.

It is a folder `<slug>-submissions` with a clone `<slug>-<login or team>` for each repository.
"""

import csv
import io
import os
from collections import defaultdict
from contextlib import suppress

from grader.course.assignment import Assignment
from grader.course.times import read_stamp
from grader.lms.entries import Entry
from grader.lms.reading import DownloadFormat, DownloadReading, mostly
from grader.submissions.model import IdKind, Submission
from grader.text import to_text

_MAX_GRADES = 16 << 20


def _recognises_download(folder: Entry, assignment: Assignment) -> bool:
    return bool(_prefix(folder, assignment))


def _read_download(folder: Entry, reading: DownloadReading) -> None:
    prefix, members = _prefix(folder, reading.assignment), _members(folder, reading)
    for entry in folder.children:
        if entry.is_folder and entry.name.startswith(prefix):
            for submission in members.get(entry.name, [by_login(entry.name.removeprefix(prefix))]):
                reading.add(submission, [("", entry)])


def _prefix(folder: Entry, assignment: Assignment) -> str:
    """The slug and its hyphen. Logins hold hyphens too, so a name cannot simply be split."""
    clones = [entry.name for entry in folder.children if entry.is_folder and entry.holds(".git")]
    known = [f"{assignment.name.replace('_', '-')}-"] if clones else []
    if folder.name.endswith("-submissions"):
        known.insert(0, folder.name.removesuffix("submissions"))
    shared = os.path.commonprefix(clones) if len(clones) > 1 else ""
    prefixes = filter(None, [*known, shared[: shared.rfind("-") + 1]])
    return next((prefix for prefix in prefixes if _describes(prefix, folder)), "")


def _describes(prefix: str, folder: Entry) -> bool:
    return mostly(folder.children, lambda entry: entry.is_folder and entry.name.startswith(prefix))


def by_login(login: str) -> Submission:
    """A submission known only by a GitHub login, which may be another's username at the school."""
    return Submission(login, (), ids=((IdKind.GITHUB, login),))


def rows_of(file: Entry) -> list[dict[str, str]]:
    """The rows of a CSV file beside the clones, or none if it cannot be read."""
    if not file.is_folder and file.name.lower().endswith(".csv"):
        with suppress(csv.Error):
            text = io.StringIO(to_text(file.head(_MAX_GRADES)), newline="")
            return list(csv.DictReader(text, restval=""))
    return []


def _members(folder: Entry, reading: DownloadReading) -> dict[str, list[Submission]]:
    """Each repository's students, if Classroom's grades file lies beside the clones."""
    members: dict[str, list[Submission]] = defaultdict(list)
    for entry in folder.children:
        for row in rows_of(entry):
            if row.get("github_username") and row.get("student_repository_name"):
                members[row["student_repository_name"]].append(_student(row))
        if members:
            reading.skip(entry, "is Classroom's grades file")
            break
    return members


def _student(row: dict[str, str]) -> Submission:
    login, listed = row["github_username"], row.get("roster_identifier", "").strip()
    ids, name = [(IdKind.GITHUB, login)], ""
    # The teacher's roster may list people by name, by email, by number or by username.
    if "@" in listed:
        ids.append((IdKind.EMAIL, listed))
    elif " " in listed:
        name = listed
    elif listed:
        ids += [(IdKind.SIS, listed), (IdKind.USERNAME, listed)]
    return Submission(login, (), name, tuple(ids), read_stamp(row.get("submission_timestamp", "")))


DOWNLOAD = DownloadFormat("GitHub Classroom", _recognises_download, _read_download)
