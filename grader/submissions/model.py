"""One student's hand-in, however it arrived."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Enum
from pathlib import Path

from grader.causes import Problem
from grader.sandbox.protocol import Note


class IdKind(str, Enum):
    CANVAS = "canvas"
    PARTICIPANT = "participant"
    USERNAME = "username"
    SIS = "sis"
    EMAIL = "email"
    GITHUB = "github"


@dataclass(frozen=True, slots=True)
class Submission:
    """`parts` pairs each file or folder with the name that the student gave it.

    `ids` join it to a gradebook. `time` has no zone where the download gives none, and `late` is
    None where the download does not say. `flags` are for the staff to look at, and a `problem`
    means that it cannot be graded as it is. `feedback_name` is where its page goes in the zip that
    the LMS takes back, and `chosen` is the file that the staff said to grade. `places` pairs each
    part's name with its path in the download, by which the staff may know it. `time_doubt` says
    why the code may be older than `time`, which matters only if that time is late.
    """

    student: str
    parts: tuple[tuple[str, Path], ...]
    name: str = ""
    ids: tuple[tuple[IdKind, str], ...] = ()
    time: datetime | None = None
    late: bool | None = None
    flags: tuple[str, ...] = ()
    problem: str = ""
    feedback_name: str = ""
    chosen: str = ""
    places: tuple[tuple[str, str], ...] = ()
    time_doubt: str = ""
    problem_code: Problem | None = None

    def with_problem(self, code: Problem | None, words: str) -> "Submission":
        """The same submission, held for a person to look at. An earlier problem is kept."""
        return self if self.problem else replace(self, problem=words, problem_code=code)

    def with_flag(self, flag: str) -> "Submission":
        return replace(self, flags=(*self.flags, flag))


@dataclass(frozen=True)
class Download:
    """Everything under one path. `unused` pairs each file that is not graded with the reason."""

    system: str
    submissions: list[Submission]
    unused: list[tuple[str, str]] = field(default_factory=list)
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
