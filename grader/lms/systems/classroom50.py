"""Classroom 50's download: clones named `<class>-<slug>-<login>`, and beside them `scores.csv`.

That file has a row for each submission, newest first, repeated for each member of a group. One who
submitted nothing has a row with no time.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Set
from dataclasses import replace

from grader.causes import Problem
from grader.course.assignment import Assignment
from grader.course.times import read_stamp
from grader.errors import InputError
from grader.lms.entries import Entry
from grader.lms.reading import DownloadFormat, DownloadReading
from grader.lms.sampling import code_in
from grader.lms.systems.classroom import by_login, rows_of
from grader.submissions.model import IdKind, Submission

_SCORES = "scores.csv"
_COLUMNS = {"username", "first_name", "last_name", "email", "datetime"}
_FOLDER = re.compile(r"(.+)_submissions_[0-9]{4}_[0-9]{2}_[0-9]{2}_t(?:_[0-9]{2}){3}")
_REPOSITORY = re.compile(r"https?://[^/]+/[^/]+/([^/]+)/")
_TAG = re.compile(r"submit/.*Z-([0-9a-f]{7,40})")
_AGAIN = "Collect the scores in Classroom 50, and download into a new folder."

_Row = dict[str, str]


def _recognises_download(folder: Entry, assignment: Assignment) -> bool:
    has_clones = any(entry.is_folder for entry in folder.children)
    return has_clones and bool(_prefix(folder, _rows(folder)))


def _read_download(folder: Entry, reading: DownloadReading) -> None:
    rows = _rows(folder)
    prefix = _prefix(folder, rows)
    clones: dict[str, Entry] = {}
    for entry in folder.children:
        if entry.is_folder and entry.name.lower().startswith(prefix):
            if clones.setdefault(entry.name.lower()[len(prefix) :], entry) is not entry:
                raise InputError(f"{entry.place}: two clones have this name. Keep one.")
        elif entry.name == _SCORES:
            if not rows:
                raise InputError(f"{entry.place} is damaged or names no student. {_AGAIN}")
            reading.skip(entry, "is Classroom 50's list of submissions")
    students: dict[str, list[_Row]] = defaultdict(list)
    for row in rows:
        # Repositories are named in lower case, whatever the login's own spelling.
        if login := row["username"].strip().lower():
            students[login].append(row)
    owners, contested = _repositories(students, clones.keys(), prefix)
    is_collected = any(row["datetime"] for row in rows)
    for login, theirs in students.items():
        submission = _student(login, theirs)
        if clone := clones.get(owners[login]):
            if owners[login] in contested:
                submission = submission.with_flag(f"Two groups' rows lead to {clone.name}.")
            if theirs[0]["datetime"]:
                submission = _flag_if_stale(submission, clone, theirs[0].get("submission_tag", ""))
            else:
                submission = _unsubmitted(submission, clone, is_collected, reading.assignment)
            reading.add(submission, [("", clone)])
        elif theirs[0]["datetime"]:
            problem = f"{_SCORES} lists a submission, but its clone is not in the download."
            reading.add(submission.with_problem(Problem.MISSING_FROM_DOWNLOAD, problem), [])
    claimed = set(owners.values())
    for login, clone in clones.items():
        if login in claimed:
            continue
        if login in students:
            reading.skip(clone, "is in their own clone, but their submission is a group's")
        elif rows:
            flag = f"{_SCORES} does not say whose this is."
            reading.add(by_login(login).with_flag(flag), [("", clone)])
        else:
            reading.add(by_login(login), [("", clone)])


def _rows(folder: Entry) -> list[_Row]:
    """The rows of `scores.csv`, or none if it is missing or is not Classroom 50's."""
    rows = [row for entry in folder.children if entry.name == _SCORES for row in rows_of(entry)]
    return rows if rows and rows[0].keys() >= _COLUMNS else []


def _prefix(folder: Entry, rows: list[_Row]) -> str:
    """What comes before the login. Logins hold hyphens too, so a name cannot simply be split."""
    clones = [entry.name.lower() for entry in folder.children if entry.is_folder]
    named = _FOLDER.match(folder.name.lower())
    if named and any(clone.startswith(f"{named[1]}-") for clone in clones):
        return f"{named[1]}-"
    logins = {row["username"].strip().lower() for row in rows}
    prefixes = Counter(
        clone[: dash.end()]
        for clone in clones
        for dash in re.finditer("-", clone[:200])
        if (rest := clone[dash.end() :]) in logins or (rows and re.fullmatch(r"group-\d+", rest))
    )
    return max(prefixes, key=lambda prefix: (prefixes[prefix], -len(prefix)), default="")


def _repositories(
    students: dict[str, list[_Row]], clones: Set[str], prefix: str
) -> tuple[dict[str, str], set[str]]:
    """The clone of each login, and the clones that more than one group lays claim to.

    A group's clone is named after its founder or is `group-N`. Its members have the same last row.
    """
    teams: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for login, [last, *_] in students.items():
        sent = last.get("submitted_by", ""), last.get("review_url", "")
        teams[(last["datetime"], *sent) if any(sent) else (login,)].append(login)
    owners: dict[str, str] = {}
    claims: Counter[str] = Counter()
    for team in teams.values():
        link = _REPOSITORY.match(students[team[0]][0].get("review_url", ""))
        linked = link[1].lower().removeprefix(prefix) if link else ""
        founders = [login for login in team if login in clones]
        # A student can edit the link, so it may not lead to the clone of someone outside the team.
        if linked in clones and (linked in team or not (founders or linked in students)):
            founders = [linked]
        owners |= {login: founders[0] if len(founders) == 1 else login for login in team}
        claims.update({owners[login] for login in team})
    return owners, {clone for clone, count in claims.items() if count > 1}


def _student(login: str, rows: list[_Row]) -> Submission:
    # An apostrophe is put before a cell that a spreadsheet would take for a formula.
    first, last, email = (rows[0][key].strip("' ") for key in ("first_name", "last_name", "email"))
    student = by_login(login)
    if email:
        student = replace(student, ids=(*student.ids, (IdKind.EMAIL, email)))
    if len(rows) > 1:
        doubt = "Classroom 50 does not say which of its submissions last changed the code."
        student = replace(student, time_doubt=doubt)
    return replace(student, name=f"{first} {last}".strip(), time=read_stamp(rows[0]["datetime"]))


def _flag_if_stale(submission: Submission, clone: Entry, tag: str) -> Submission:
    """Flags a clone that is not at the last submitted commit.

    Scores are collected only now and then, and a clone is never updated, so either may be the
    older.
    """
    submitted, cloned = _TAG.fullmatch(tag), _commit(clone)
    if not submitted or not cloned or cloned.startswith(submitted[1]):
        return submission
    flag = f"The clone is at commit {cloned[:7]}, but its last submission is {submitted[1][:7]}."
    return replace(submission, time=None).with_flag(f"{flag} {_AGAIN}")


def _commit(clone: Entry) -> str:
    """The commit that is checked out, if git's plain files show it."""

    def text(path: str) -> str:
        file = clone.hidden_file(f".git/{path}")
        return file.head(1000).decode(errors="replace").strip() if file else ""

    head = text("HEAD")
    if branch := re.fullmatch(r"ref: ([\w./-]+)", head):
        head = text(branch[1])
    return head if re.fullmatch("[0-9a-f]{40,64}", head) else ""


def _unsubmitted(
    submission: Submission, clone: Entry, is_collected: bool, assignment: Assignment
) -> Submission:
    """For a clone with no listed submission. Merely accepting an assignment makes a repository."""
    code = code_in([("", clone)], assignment)
    if any(file.definitions for file in code) and not any(file.answers for file in code):
        return submission.with_problem(
            Problem.NOT_HANDED_IN, "Nothing was submitted: the clone has no answers."
        )
    if is_collected:
        return submission.with_flag(f"{_SCORES} lists no submission, so the clone was graded.")
    return submission


DOWNLOAD = DownloadFormat("Classroom 50", _recognises_download, _read_download)
