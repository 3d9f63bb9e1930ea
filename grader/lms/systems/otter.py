"""Otter's exports, collected by hand: `<notebook>_<time>.zip`.

The time is from the student's own clock, so it is never taken as the time of handing in.
"""

import re
from collections import Counter

from grader.course.assignment import Assignment
from grader.lms.entries import Entry
from grader.lms.reading import Reading, mostly
from grader.lms.systems import folder as plain
from grader.submissions.model import Submission

SYSTEM = "Otter"
MARKER = "__zip_filename__"

_NAME = re.compile(r"(.+)_[0-9]{4}_[0-9]{2}_[0-9]{2}T[0-9]{2}_[0-9]{2}_[0-9]{2}_[0-9]+\.zip")


def recognises(folder: Entry, assignment: Assignment) -> bool:
    return mostly(folder.children, lambda entry: _NAME.fullmatch(entry.name))


def read(folder: Entry, reading: Reading) -> None:
    notebooks = {e.stem: found[1] for e in folder.children if (found := _NAME.fullmatch(e.name))}
    uses = Counter(notebooks.values())
    for student, files in plain.students(folder, reading.assignment).items():
        notebook = notebooks.get(student, "")
        nameless = notebook == reading.assignment.name or uses[notebook] > 1
        flag = "An Otter export does not say whose it is. Name the file after the student."
        reading.add(Submission(student, (), flags=(flag,) * nameless), files)
