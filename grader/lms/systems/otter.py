"""A folder of Otter's exports, which the staff collected themselves: `<notebook>_<time>.zip`.

The time is from the student's own clock, so it is never taken as the time of handing in.
"""

import re
from collections import Counter

from grader.course.assignment import Assignment
from grader.lms.entries import Entry
from grader.lms.reading import DownloadFormat, DownloadReading, mostly
from grader.lms.systems.folder import files_by_student
from grader.submissions.model import Submission

# A file that is in every export.
MARKER = "__zip_filename__"

_NAME = re.compile(r"(.+)_[0-9]{4}_[0-9]{2}_[0-9]{2}T[0-9]{2}_[0-9]{2}_[0-9]{2}_[0-9]+\.zip")


def _recognises_download(folder: Entry, assignment: Assignment) -> bool:
    return mostly(folder.children, lambda entry: _NAME.fullmatch(entry.name))


def _read_download(folder: Entry, reading: DownloadReading) -> None:
    notebooks = {e.stem: found[1] for e in folder.children if (found := _NAME.fullmatch(e.name))}
    uses = Counter(notebooks.values())
    for student, files in files_by_student(folder, reading.assignment).items():
        notebook = notebooks.get(student, "")
        submission = Submission(student, ())
        if notebook == reading.assignment.name or uses[notebook] > 1:
            flag = "An Otter export does not say whose it is. Name the file after the student."
            submission = submission.with_flag(flag)
        reading.add(submission, files)


DOWNLOAD = DownloadFormat("Otter", _recognises_download, _read_download, one_student_marker=MARKER)
