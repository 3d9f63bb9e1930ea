"""A folder of `<name>_<number>_<number>_<file name>` that is not from Canvas.

The numbers are a course's, a section's or a date, so the names alone say whose each file is.
"""

import re
from collections import Counter, defaultdict

from grader.course.assignment import Assignment
from grader.lms.entries import Entry
from grader.lms.names import letters
from grader.lms.reading import Reading
from grader.lms.sampling import Files
from grader.lms.systems import canvas
from grader.lms.systems import folder as plain
from grader.submissions.model import Submission

SYSTEM = plain.SYSTEM

# A group's members share a file's id in Canvas too, but it is longer than a year or a course.
_SHORT = 4
_YEAR = re.compile(r"20[2-9]\d")


def recognises(folder: Entry, assignment: Assignment) -> bool:
    """Whether most people share a number that Canvas would have given to one of them alone."""
    if not canvas.recognises(folder, assignment):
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


def read(folder: Entry, reading: Reading) -> None:
    people: dict[tuple[str, str], Files] = defaultdict(list)
    for stem, files in plain.students(folder, reading.assignment).items():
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
