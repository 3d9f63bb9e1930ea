"""Downloads from no known system: a file or a folder for each student, named after them.

`NUMBERED` is such a folder whose names look like Canvas's: `<name>_<number>_<number>_<file name>`.
Its numbers are a course's, a section's or a date, so the names alone say whose each file is.
"""

import re
from collections import Counter, defaultdict

from grader.course.assignment import Assignment
from grader.lms.entries import Entry
from grader.lms.names import letters
from grader.lms.reading import DownloadFormat, DownloadReading
from grader.lms.sampling import Files, code_in, is_answer, may_hold_code
from grader.lms.systems import canvas
from grader.submissions.model import Submission

SYSTEM = "folder"

_STAFF_FILE = re.compile(
    r"(?i)(?:(?:readme|notes?|index|requirements|licen[cs]e|makefile)(?:\.\w+)?"
    r"|.*\.(?:csv|tsv|xlsx?|ods|md|ya?ml|toml|log))"
)
_LOOKED_AT = 30
# A student's code may be quoted or copied in a file of any of these kinds.
_COPY = re.compile(r"(?i).*\.(?:txt|html?|json|md|[rq]md|rtf|tex|pdf|tar|bak|orig|old|log|py\w*~?)")
_PEEK = 1 << 16
# The most digits in a year or a course's number. The members of a Canvas group also share a number,
# their file's id, but that is longer.
_SHORT = 4
_YEAR = re.compile(r"20[2-9]\d")


def files_by_student(folder: Entry, assignment: Assignment) -> dict[str, Files]:
    """Each student's files. Loose files belong together only if they have the same stem."""
    found: dict[str, Files] = defaultdict(list)
    for entry in folder.children:
        found[_whose(entry, assignment)].append(("" if entry.is_folder else entry.name, entry))
    folders = sum(entry.is_folder for entry in folder.children)
    in_folders = folders > sum(may_hold_code(entry.name) for entry in folder.children)

    def is_work(entry: Entry) -> bool:
        if entry.is_folder:
            return True
        if may_hold_code(entry.name):
            return not (in_folders and entry.stem == assignment.name)
        # Among loose files, a PDF is more likely a student who must not be overlooked.
        return not (in_folders or _STAFF_FILE.fullmatch(entry.name))

    return {stem: files for stem, files in found.items() if any(is_work(e) for _, e in files)}


def _whose(entry: Entry, assignment: Assignment) -> str:
    """The student, which is usually the stem. But an answer saved as `ann.lee` is not `ann`'s."""
    if entry.stem == entry.name or may_hold_code(entry.name) or _COPY.fullmatch(entry.name):
        return entry.stem
    text = entry.head(_PEEK)
    answers = any(f"def {name}(".encode() in text for name in assignment.graded_names)
    return entry.name if answers and b"\0" not in text else entry.stem


def is_class(folder: Entry, assignment: Assignment, fewest: int) -> bool:
    """Whether it holds the work of `fewest` students or more, and not one student's files."""
    own_name = re.compile(rf"(?i){re.escape(assignment.name)}(?:[ _-]*\(?\d\)?)?")
    if any(own_name.fullmatch(entry.stem) for entry in folder.children):
        fewest += 1
    students = with_code = with_answer = 0
    for stem, files in list(files_by_student(folder, assignment).items())[:_LOOKED_AT]:
        code = code_in([(entry.name, entry) for _, entry in files], assignment)
        answered = [file for file in code if is_answer(file) and not file.stem.startswith("test")]
        if code:
            with_code += 1
        if answered:
            with_answer += 1
        if not own_name.fullmatch(stem) and any(not file.is_old for file in answered):
            students += 1
        if students >= fewest:
            return True
    # Many people's code with hardly an answer is a class too, but of another assignment.
    return with_code > max(fewest, 10 * with_answer)


def _read_folder(folder: Entry, reading: DownloadReading) -> None:
    for student, files in files_by_student(folder, reading.assignment).items():
        reading.add(Submission(student, ()), files)


def _recognises_numbered(folder: Entry, assignment: Assignment) -> bool:
    """Whether most people share a number that Canvas would have given to one of them alone."""
    if not canvas.DOWNLOAD.recognises(folder, assignment):
        return False
    parsed = [uploads for entry in folder.children if (uploads := canvas.parse(entry.name))]
    by_user, by_file = defaultdict(set), defaultdict(set)
    for uploads in parsed:
        for upload in uploads:
            by_user[upload.user].add(letters(upload.name))
            if 0 < len(upload.file_id) <= _SHORT:
                by_file[upload.file_id].add(letters(upload.name))
    everyone, same_user, same_file = set(), set(), set()
    for uploads in parsed:
        everyone.add(person := letters(uploads[0].name))
        if all(len(by_user[upload.user]) > 1 for upload in uploads):
            same_user.add(person)
        if len(by_file[uploads[0].file_id]) > 1:
            same_file.add(person)
    # In `<name>_<student number>_2027_<file name>` only the year is shared.
    has_year = any(_YEAR.fullmatch(id_) and len(names) > 1 for id_, names in by_file.items())
    return (bool(same_user) or has_year) and 2 * len(same_user | same_file) > len(everyone)


def _read_numbered(folder: Entry, reading: DownloadReading) -> None:
    people: dict[tuple[str, str], Files] = defaultdict(list)
    for stem, files in files_by_student(folder, reading.assignment).items():
        for name, entry in files:
            if uploads := canvas.parse(name):
                first = min(uploads, key=lambda upload: len(upload.name))
                people[first.name, first.user].append((first.file, entry))
            else:
                people[stem, ""].append((name, entry))
    namesakes = Counter(name for name, _ in people)
    for (name, number), files in people.items():
        student = f"{name}_{number}" if number and namesakes[name] > 1 else name
        reading.add(Submission(student, ()), files)


# Any folder can be read in this way, so it is tried last and is not in the list of systems.
PLAIN = DownloadFormat(SYSTEM, lambda folder, assignment: True, _read_folder)
NUMBERED = DownloadFormat(SYSTEM, _recognises_numbered, _read_numbered)
