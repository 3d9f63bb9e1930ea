"""The settings that `assignment.yaml` may hold, with their types, bounds and defaults.

`Assignment.fingerprint` hashes the `repr` of some of these classes, so renaming one, or one of its
fields, makes every stored result out of date.
"""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta, tzinfo
from graphlib import TopologicalSorter
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from grader.course.times import parse_time, zone
from grader.errors import InputError, nearest

Positive = Annotated[float, Meta(gt=0, le=1e6)]
Percent = Annotated[float, Meta(ge=0, le=100)]
Count = Annotated[int, Meta(gt=0, le=10**6)]
DottedName = Annotated[str, Meta(pattern=r"^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$")]
Requirement = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][\w.-]*(==[\w.+*]+)?$")]
# The packages that are imported under another name than pip's.
_IMPORT_NAMES = {"scikit_learn": "sklearn", "scikit_image": "skimage", "pillow": "PIL"}


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """The base of every group of settings. It refuses a key that it does not know."""


class Limits(Section, frozen=True):
    """What one submission may use. docs/marking.md explains each limit."""

    seconds: Positive = 5
    load_seconds: Positive = 20
    memory_mb: Annotated[int, Meta(ge=128, le=10**6)] = 512
    output_kb: Count = 64
    scratch_mb: Count = 32
    file_mb: Positive = 50
    unpacked_mb: Positive = 200
    files: Count = 2000
    archive_depth: Count = 3


class Question(Section, frozen=True):
    """One question's points, and the rules by which it is marked."""

    points: Annotated[float, Meta(ge=0, le=1e6)]
    # The questions whose functions this one may call. Errors are carried forward along these.
    uses: tuple[str, ...] = ()
    # The calls that cost this question, beside those that the whole assignment forbids.
    forbid: tuple[DottedName, ...] = ()
    # What it tests. If this is empty, it tests the function that has the question's name.
    functions: tuple[DottedName, ...] = ()
    # Whether the answer is one value, such as a choice, which no public check may give away.
    fixed_answer: bool = False
    may_change_arguments: bool = False
    enabled: bool = True


class Late(Section, frozen=True):
    """The deadline, and the penalty for missing it."""

    percent_per_day: Percent
    max_percent: Percent = 100
    grace_minutes: Annotated[float, Meta(ge=0, le=1e6)] = 0
    due: str | None = None
    timezone: str | None = None

    @property
    def zone(self) -> tzinfo | None:
        return zone(self.timezone) if self.timezone else None

    @property
    def due_time(self) -> datetime | None:
        return parse_time(self.due, self.zone) if self.due else None


class Attempts(Section, frozen=True):
    """How many uploads a student may make: in all, or in any period of `per_hours`."""

    limit: Count
    per_hours: Positive | None = None

    def used(self, earlier: Sequence[datetime], now: datetime) -> list[datetime]:
        """The earlier attempts that are recent enough to count towards the limit at `now`."""
        period = timedelta(hours=self.per_hours) if self.per_hours else timedelta.max
        return sorted(time for time in earlier if now - time < period)


class Gradescope(Section, frozen=True):
    """The settings that apply only on Gradescope."""

    hidden_marks: Literal["after_published", "after_due_date", "visible"] = "after_published"
    timeout_minutes: Positive = 10


class Config(Section, frozen=True):
    """All of one assignment's settings."""

    title: Annotated[str, Meta(min_length=1)]
    questions: dict[str, Question]
    # What the points must add up to, for `grader verify` to pass.
    total: Positive | None = None
    forbid: tuple[DottedName, ...] = ()
    packages: tuple[Requirement, ...] = ()
    # Whether every student gets the same hidden inputs.
    inputs: Literal["shared", "per_student"] = "shared"
    limits: Limits = Limits()
    late: Late | None = None
    attempts: Attempts | None = None
    gradescope: Gradescope = Gradescope()
    # The questions with `enabled: false`. It is not a key of the file: `load_config` fills it.
    dropped: dict[str, Question] = field(default_factory=dict, name="")

    @property
    def points(self) -> float:
        return round(sum(question.points for question in self.questions.values()), 6)

    @property
    def importable(self) -> dict[str, str]:
        """What a student may import beyond Python itself, with the name that pip knows it by."""
        names = {
            re.sub(r"[-.]", "_", p.partition("=")[0].lower()): p for p in ("numpy", *self.packages)
        }
        return {_IMPORT_NAMES.get(name, name): package for name, package in names.items()}

    def functions(self, question: str) -> tuple[str, ...]:
        """The functions, classes or constants that this question tests."""
        return self.questions[question].functions or (question,)

    def rules(self, question: str) -> tuple[str, ...]:
        """The dotted names that this question's code may not call."""
        return self.forbid + self.questions[question].forbid

    @property
    def all_rules(self) -> list[str]:
        return sorted({rule for name in self.questions for rule in self.rules(name)})

    def select(self, names: tuple[str, ...]) -> list[str]:
        """The questions with these names, or all if none is given. Raises InputError for a typo."""
        for name in names:
            if name not in self.questions:
                raise InputError(f"There is no question '{name}'. {nearest(name, self.questions)}")
        return [name for name in self.questions if name in names or not names]

    def dependencies(self, question: str) -> list[str]:
        """The questions that this one uses, directly or through others, in the handout's order."""
        found: set[str] = set()
        waiting = [question]
        while waiting:
            new = set(self.questions[waiting.pop()].uses) - found
            found |= new
            waiting += new
        return [name for name in self.questions if name in found]

    def marking_order(self) -> list[str]:
        """Each question after those that it uses."""
        graph = {name: question.uses for name, question in self.questions.items()}
        return list(TopologicalSorter(graph).static_order())
