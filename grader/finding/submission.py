"""One student's hand-in, however it arrived."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum
from pathlib import Path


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


@dataclass(frozen=True)
class Download:
    """Everything under one path. `unused` pairs each file that is not graded with the reason."""

    system: str
    submissions: list[Submission]
    unused: list[tuple[str, str]] = field(default_factory=list)
    is_class: bool = True


@dataclass(frozen=True)
class Doubt:
    """Something that we did, or lack, which may cost right code its marks.

    `names` are the graded names that it may touch. With none, it may touch any.
    """

    note: str
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Work:
    """What a sandbox gets. `files[path]` is the code to grade, as UTF-8.

    `label` is the name that the student knows it by. If it was a notebook, `cells` holds (first
    line, cell number) for each of their code cells, and `supplied` (cell number, text) for ours.
    """

    path: str
    label: str
    files: dict[str, bytes]
    cells: list[tuple[int, int]] = field(default_factory=list)
    notes: tuple[str, ...] = ()
    supplied: list[tuple[int, str]] = field(default_factory=list)
    doubts: tuple[Doubt, ...] = ()

    @property
    def code(self) -> bytes:
        return self.files[self.path]
