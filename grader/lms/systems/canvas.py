"""Canvas's download and gradebook.

The download is one flat folder of `<name>[_LATE]_<user id>_<file id>_<file name>`. Names and file
names may hold numbers and underscores too, so some can be read in more than one way.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from grader.causes import Problem
from grader.course.assignment import Assignment
from grader.errors import InputError
from grader.lms.entries import Entry
from grader.lms.gradebook import (
    Column,
    Gradebook,
    GradebookFormat,
    Layout,
    Row,
    ids_in,
    loose_id,
    name_in,
)
from grader.lms.names import letters, sounds_like_group, tell_apart, words
from grader.lms.reading import GROUP, DownloadFormat, DownloadReading, mostly, shared_id_flags
from grader.lms.sampling import Files, code_in, holds_code, may_hold_code
from grader.spreadsheets.table import Table, lowercase_words
from grader.submissions.model import IdKind, Submission
from grader.text import clip

SYSTEM = "Canvas"

# A file id is taken to have three digits or more, or any name with a date in it would fit.
_REST = r"(?:(?P<file_id>[1-9][0-9]{2,})_(?P<file>.+)|(?P<page>(?:text|link)\.html))\Z"
_IDS = re.compile(rf"(?=_(?P<user>[1-9][0-9]*)_{_REST})", re.DOTALL)
_ANONYMOUS = re.compile(rf"(?P<late>(?i:late)_)?(?P<user>anon_[A-Za-z0-9]{{5}})_{_REST}", re.DOTALL)
_QUIZ = re.compile(rf"(?P<head>[^ .]*?[0-9])_question_[0-9]+_{_REST}", re.DOTALL)
# What Canvas adds to a file's name that the student has uploaded before, as in `hw-2.py`.
_NUMBERED = re.compile(
    r"(?<=.)-(?:[1-7]|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(?:\.[A-Za-z]\w*){0,2}\Z)"
)
_DATA = (".csv", ".tsv", ".txt", ".json", ".dat", ".npy", ".npz")
_LOOKED_AT = 15
# How alike two spellings of one name are, when one has lost its accented letters or a middle name.
_ALIKE = 0.75

# The gradebook's columns that say who a student is, in the order in which the import wants them.
_IDENTITY = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)
_ASSIGNMENT = re.compile(r"(.*?) ?\((\d+)\)")
_COMPUTED = re.compile(r"\b(current|final|override) (score|points|grade|status)\b")


@dataclass(frozen=True)
class Upload:
    """One way to read the name of a file in the download."""

    # The student's name, with its words run together.
    name: str
    user: str
    file_id: str
    # The file's own name.
    file: str
    # None for a quiz's upload, whose name does not say.
    late: bool | None


def parse(stored: str) -> list[Upload]:
    """Each way to read a name, likeliest first. Numbers on either side of the ids allow several."""
    if found := _ANONYMOUS.match(stored):
        return [_upload(found, "", found["user"], bool(found["late"]))]
    readings = []
    for found in _IDS.finditer(stored, 0, 1000):
        name = stored[: found.start()]
        if " " in name or "." in name or "_question" in name:
            break
        late = name.endswith(("_LATE", "_late"))
        readings.append(_upload(found, name[:-5] if late else name, found["user"], late))
    if not readings and (found := _QUIZ.match(stored)):
        # In a quiz's upload the id follows the name directly, and a name may end in digits.
        head = found["head"]
        starts = range(len(head.rstrip("0123456789")), len(head))[:30]
        readings = [_upload(found, head[:start], head[start:], None) for start in starts]
    return sorted(readings, key=lambda upload: len(upload.user) < 3)


def _upload(found: re.Match[str], name: str, user: str, late: bool | None) -> Upload:
    return Upload(name, user, found["file_id"] or "", found["file"] or found["page"], late)


def _recognises_download(folder: Entry, assignment: Assignment) -> bool:
    if not mostly(folder.children, lambda entry: not entry.is_folder and _is_upload(entry.name)):
        return False
    uploads = {entry: found[0] for entry in folder.children if (found := parse(entry.name))}
    ids = [(upload.user, upload.file_id) for upload in uploads.values() if upload.file_id]
    names = Counter(letters(upload.name) for upload in uploads.values())
    # A plain folder of `hw1_10_301_<student>.py` fits too, but has one name and repeated ids.
    if len(names) == 1 and len(set(ids)) < len(ids):
        return False
    # So does one of `hw_1_<time>_<student>.py`, where nearly all the code would be one user's.
    code = {entry: upload for entry, upload in uploads.items() if may_hold_code(upload.file)}
    for name, count in Counter(letters(upload.name) for upload in code.values()).items():
        if name and count >= 0.9 * len(code):
            return not _is_several_people(code, assignment)
    return True


def _is_several_people(uploads: dict[Entry, Upload], assignment: Assignment) -> bool:
    """Whether the code files of one supposed user are the work of several people."""
    [(user, _)] = Counter(upload.user for upload in uploads.values()).most_common(1)
    files = [(u.file, e) for e, u in uploads.items() if u.user == user]
    names = {name for name, _ in files}
    # Canvas would have added a number to a repeated file name, so one user never has it twice.
    if len(names) < len(files):
        return True
    # Beside the file that was asked for, other answers are its author's drafts.
    if any(name.partition(".")[0] == assignment.name for name in names):
        return False
    answers = Counter(
        function
        for file in files[:_LOOKED_AT]
        for function in {name for code in code_in([file], assignment) for name in code.answers}
    )
    # One student may well answer twice, in a notebook and its script. But few real ids are under
    # three digits, so with such an id two answers are enough.
    return max(answers.values(), default=0) > (1 if len(user) < 3 else 2)


def _is_upload(stored: str) -> bool:
    """Whether Canvas gave the file this name.

    A student's own `run_1_500_steps.csv` has the same shape, so a file that is not code needs long
    ids.
    """
    return any(
        may_hold_code(stored) or len(u.user + u.file_id) > 7 or not u.file_id for u in parse(stored)
    )


def _read_download(folder: Entry, reading: DownloadReading) -> None:
    parsed = {
        entry: _on_roster(uploads, reading.roster_ids)
        for entry in folder.children
        if not entry.is_folder and (uploads := parse(entry.name))
    }
    sure = [uploads[0] for uploads in parsed.values() if len(uploads) == 1]
    known = {(upload.name, upload.user) for upload in sure}
    lengths = Counter(len(upload.file_id) for upload in sure if upload.file_id)
    digits = max(lengths, key=lengths.__getitem__, default=0)
    chosen = []
    doubts = {}
    for entry, uploads in parsed.items():
        uploads = [u for u in uploads if (u.name, u.user) in known] or uploads
        # Files that were uploaded in the same weeks have ids of the same length.
        best = min(uploads, key=lambda u: abs(len(u.file_id) - digits) if digits else 0)
        chosen.append((best, entry))
        # In a quiz's upload (`late` is None) all the digits are nearly always the id, so other
        # readings raise a doubt only if the gradebook has them too.
        if len(uploads) > 1 and (best.late is not None or best.user in reading.roster_ids):
            users = " or ".join(upload.user for upload in uploads[:3])
            doubts[best.user] = f"{entry.name} could belong to Canvas user {users}."
    whose = tell_apart((upload.user, letters(upload.name)) for upload, _ in chosen)
    students: dict[str, list[tuple[Upload, Entry]]] = defaultdict(list)
    for upload, entry in chosen:
        students[whose[upload.user, letters(upload.name)]].append((upload, entry))
    for student, files in students.items():
        name, user = files[0][0].name, files[0][0].user
        flags = shared_id_flags(student, user)
        # With a gradebook, the name is compared with that of the user's row instead.
        if not reading.roster_ids and sounds_like_group(name):
            flags += (GROUP,)
        late = _is_late(files, reading.assignment)
        submission = Submission(student, (), name, ((IdKind.CANVAS, user),), late=late, flags=flags)
        if user.startswith("anon_"):
            flag = "Anonymous: Canvas's gradebook does not list this token, so it matches no row."
            submission = replace(submission, ids=(), flags=(flag,))
        elif user in doubts and user in reading.roster_ids:
            problem = f"{doubts[user]} Take the number out of the name before the user's id."
            submission = submission.with_problem(Problem.UNCLEAR_OWNER, problem)
        elif user in doubts:
            flag = f"{doubts[user]} It was read as {user}."
            submission = submission.with_flag(flag)
        reading.add(submission, _with_original_names(files))


def _is_late(uploads: list[tuple[Upload, Entry]], assignment: Assignment) -> bool | None:
    """Whether the code is late. A late write-up alone says nothing of when the code came."""
    late = [(upload.file, entry) for upload, entry in uploads if upload.late]
    if not late:
        return uploads[0][0].late
    on_time = [(upload.file, entry) for upload, entry in uploads if upload.late is False]
    if holds_code(late, assignment, code_in(on_time, assignment)):
        return True
    return False if holds_code(on_time, assignment) else None


def _on_roster(uploads: list[Upload], roster_ids: Collection[str]) -> list[Upload]:
    return [upload for upload in uploads if upload.user in roster_ids] or uploads


def _with_original_names(uploads: list[tuple[Upload, Entry]]) -> Files:
    """Without the number that Canvas adds to a name that the student has uploaded before."""
    names = [_NUMBERED.sub("", upload.file, count=1) for upload, _ in uploads]
    uses = Counter(names)
    files = []
    for name, (upload, entry) in zip(names, uploads, strict=True):
        files.append((name if uses[name] == 1 else upload.file, entry))
        # The number may be the student's own, and their code opens a data file by name.
        if files[-1][0] != upload.file and name.lower().endswith(_DATA) and ".py." not in name:
            files.append((upload.file, entry))
    return files


def _recognises_gradebook(headings: list[str]) -> bool:
    return "id" in headings and ("student" in headings or "lastname" in headings)


def _read_gradebook(table: Table) -> Layout:
    places = {name: index for name in _IDENTITY if (index := table.find(name)) is not None}
    names = [places.get(name) for name in ("Student", "FirstName", "LastName")]
    id_columns = {
        IdKind.CANVAS: places["ID"],
        IdKind.SIS: places.get("SIS User ID"),
        IdKind.USERNAME: places.get("SIS Login ID"),
    }
    rows, possible = [], None
    for record in table.records:
        name, ids = name_in(record, *names), ids_in(record, id_columns)
        if lowercase_words(name) == "points possible":
            possible = record
        elif ids:
            if not loose_id(ids.get(IdKind.CANVAS, "0")).isdecimal():
                raise InputError(
                    f"{table.where(record)}: '{clip(ids[IdKind.CANVAS], 60)}' is not a Canvas ID. "
                    "Export the gradebook again, and do not save it from a spreadsheet."
                )
            is_test = (
                lowercase_words(name) in {"student test", "test student"} and IdKind.SIS not in ids
            )
            rows.append(Row(next(iter(ids.values())), name, ids, record, is_test=is_test))

    columns = []
    for index, heading in enumerate(table.headings):
        points = possible[index] if possible else ""
        if found := _ASSIGNMENT.fullmatch(heading):
            if lowercase_words(points) != "read only":
                columns.append(Column(index, found[1], found[2], points))
        elif (
            heading
            and index not in places.values()
            and not _COMPUTED.search(lowercase_words(heading))
        ):
            # The import also finds an assignment by its title alone.
            columns.append(Column(index, heading, lowercase_words(heading), points))

    named = [index for index, heading in enumerate(table.headings) if heading]
    in_order = "Section" in places and list(places.values()) == named[: len(places)]
    obstacle = "Canvas wants Student, ID, the SIS columns and Section first. Export it again."
    return Layout(rows, columns, [] if in_order else [obstacle])


def _group_flags(book: Gradebook, work: Submission, row: Row | None) -> tuple[str, ...]:
    """Flags a group's work, which has one member's id, so that only that member gets the mark."""
    if IdKind.CANVAS not in dict(work.ids):
        return ()
    owner = book.row_with_id_of(work) or row
    if owner is None:
        return (GROUP,) if sounds_like_group(work.name) else ()
    if not _is_group_name(book, work.name, owner):
        return ()
    who = (row or owner).label
    return (clip(f"{GROUP} It is named {work.name}, and its mark reaches only {who}."),)


def _is_group_name(book: Gradebook, name: str, row: Row) -> bool:
    """Whether `name`, whose words are run together, is a group's and not that of `row`."""
    ours, theirs = letters(name), words(row.name)
    rest = ours
    for word in sorted(theirs, key=len, reverse=True):
        rest = rest.replace(word, "", 1)
    if not rest or not theirs:
        return False
    if sounds_like_group(rest):
        return True
    if SequenceMatcher(None, ours, "".join(theirs)).ratio() >= _ALIKE:
        return False
    # A student who changed one of their names still has the other. That is no group, unless the
    # rest is a classmate's family name, as when a pair is named after both members.
    if ours.startswith(theirs[0]) or any(len(w) > 2 and ours.endswith(w) for w in theirs):
        families = {word for other in book.rows for word in words(other.name)[:1]}
        return theirs[0] in ours and not families.isdisjoint({rest, rest.removeprefix("and")})
    return True


GRADEBOOK = GradebookFormat(
    SYSTEM, _recognises_gradebook, _read_gradebook, headings=_IDENTITY, separators=",;"
)
DOWNLOAD = DownloadFormat(
    SYSTEM, _recognises_download, _read_download, GRADEBOOK, group_flags=_group_flags
)
