"""No system at all: a file or a folder for each student, named after them."""

import re
from collections import defaultdict

from grader.course.assignment import Assignment
from grader.lms.entries import Entry
from grader.lms.reading import Reading
from grader.lms.sampling import Files, code_in, is_answer, may_hold_code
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


def students(folder: Entry, assignment: Assignment) -> dict[str, Files]:
    """A file brings no siblings but those of its own stem: the others are classmates."""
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
    """An answer saved as `ann.lee` has no extension, and is not the work of `ann`."""
    if entry.stem == entry.name or may_hold_code(entry.name) or _COPY.fullmatch(entry.name):
        return entry.stem
    text = entry.head(_PEEK)
    answers = any(f"def {name}(".encode() in text for name in assignment.graded_names)
    return entry.name if answers and b"\0" not in text else entry.stem


def is_class(folder: Entry, assignment: Assignment, fewest: int) -> bool:
    """Whether it holds the work of `fewest` students or more, and not one student's files."""
    own_name = re.compile(rf"(?i){re.escape(assignment.name)}(?:[ _-]*\(?\d\)?)?")
    fewest += any(own_name.fullmatch(entry.stem) for entry in folder.children)
    answers = with_code = mine = 0
    for stem, files in list(students(folder, assignment).items())[:_LOOKED_AT]:
        code = code_in([(entry.name, entry) for _, entry in files], assignment)
        answered = [file for file in code if is_answer(file) and not file.stem.startswith("test")]
        with_code += bool(code)
        mine += bool(answered)
        answers += not own_name.fullmatch(stem) and any(not file.is_old for file in answered)
        if answers >= fewest:
            return True
    # Much code and hardly an answer is a class too: another assignment's.
    return with_code > max(fewest, 10 * mine)


def read(folder: Entry, reading: Reading) -> None:
    for student, files in students(folder, reading.assignment).items():
        reading.add(Submission(student, ()), files)
