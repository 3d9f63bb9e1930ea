"""What a student handed in, whichever system it came through, and the code chosen from it."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Enum
from pathlib import Path

from grader.causes import Problem
from grader.sandbox.note import Note


class IdKind(str, Enum):
    """Says what an id is, so that it is only ever compared with an id of the same kind."""

    CANVAS = "canvas"
    # The number that Moodle gives a student in one assignment.
    PARTICIPANT = "participant"
    USERNAME = "username"
    # The id in the institution's student information system.
    SIS = "sis"
    EMAIL = "email"
    GITHUB = "github"


@dataclass(frozen=True, slots=True)
class Submission:
    """One student's hand-in: where its files are, and what the download says about it."""

    # The id by which results, reports and overrides know this student.
    student: str
    # Each file or folder: (the name that the student gave it, where it is on disk).
    parts: tuple[tuple[str, Path], ...]
    # The student's own name, if the download gives it.
    name: str = ""
    # The ids by which to find this student in a gradebook.
    ids: tuple[tuple[IdKind, str], ...] = ()
    # When it was handed in. It has no zone where the download gives none.
    time: datetime | None = None
    # Whether the download calls it late. None where the download does not say.
    late: bool | None = None
    # Remarks for the staff to look at. They do not stop it from being graded.
    flags: tuple[str, ...] = ()
    # Why it cannot be graded as it is, in words for a person. Empty if it can.
    problem: str = ""
    # The path of its feedback page in the zip that the LMS takes back. Empty if it has none.
    feedback_name: str = ""
    # The file, folder or zip that the staff's overrides say to grade, as they typed it.
    chosen: str = ""
    # For each part: (its name, its path in the download). `chosen` may give either.
    places: tuple[tuple[str, str], ...] = ()
    # Why the code may be older than `time`. It is shown only if that time makes it late.
    time_doubt: str = ""
    # Which kind of problem `problem` describes.
    problem_code: Problem | None = None

    def with_problem(self, code: Problem | None, words: str) -> "Submission":
        """The same submission, held for a person to look at. An earlier problem is kept."""
        return self if self.problem else replace(self, problem=words, problem_code=code)

    def with_flag(self, flag: str) -> "Submission":
        return replace(self, flags=(*self.flags, flag))


@dataclass(frozen=True)
class Download:
    """Everything that was found at the path given to `grader grade`."""

    # The system whose layout it has.
    system: str
    submissions: list[Submission]
    # Each file that is not graded: (its name, the reason).
    unused: list[tuple[str, str]] = field(default_factory=list)
    # False if the path is one student's work, and so says nothing of who else is in the class.
    is_class: bool = True


@dataclass(frozen=True)
class Work:
    """A submission made ready for a sandbox: a tree of files, one of which is the entry point."""

    # The path, among `files`, of the script to load. A notebook has been made into a script.
    entry_point: str
    # The name by which the student knows that file.
    label: str
    files: dict[str, bytes]
    # For a notebook: (first line in the script, cell number) of each of the student's code cells.
    cells: list[tuple[int, int]] = field(default_factory=list)
    # What the student is told about how the file was chosen and read.
    notes: tuple[str, ...] = ()
    # For a notebook: (cell number, text) of each cell that came with the handout, unedited.
    supplied: list[tuple[int, str]] = field(default_factory=list)
    # What was left out or passed over, and so may cost right code its marks.
    doubts: tuple[Note, ...] = ()

    @property
    def code(self) -> bytes:
        """The entry point's text, in UTF-8."""
        return self.files[self.entry_point]
