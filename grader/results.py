"""The result of grading one submission. It is immutable, and every report only formats it.

Results are stored, so a field is never renamed or removed, and a new one has a default.
"""

from collections.abc import Iterable, Sequence
from enum import Enum

from msgspec import Struct

from grader.causes import Cause, Problem

FORMAT = 1


class Status(str, Enum):
    """Whether a submission has a mark and, if not, who has to act."""

    GRADED = "graded"
    NEEDS_ATTENTION = "needs_attention"
    GRADER_ERROR = "grader_error"


class Failure(Struct, frozen=True):
    """One failed case, with its values already put into words."""

    case: str
    cause: Cause
    message: str = ""
    inputs: tuple[str, ...] = ()
    expected: str = ""
    got: str = ""
    traceback: tuple[str, ...] = ()


def telling_failure(failures: Sequence[Failure]) -> Failure:
    """The failure to show of several: one that lost the whole question, or else the first."""
    return next((each for each in failures if each.cause.loses_question), failures[0])


class Checks(Struct, frozen=True):
    """How one question's public checks, or its hidden cases, went."""

    total: int = 0
    passed: int = 0
    failures: tuple[Failure, ...] = ()
    # The rest are set for public checks only. First, the known mistake that they show, if any.
    mistake: str | None = None
    hint: str = ""
    # A pattern in the wrong answers, such as a constant factor.
    observation: str = ""
    # What the student's code printed.
    output: str = ""
    # The questions that this one's code uses, and that fail their own checks.
    fix_first: tuple[str, ...] = ()

    @property
    def causes(self) -> set[Cause]:
        return {failure.cause for failure in self.failures}


class QuestionResult(Struct, frozen=True):
    """One question's mark, and how it came about."""

    name: str
    score: float
    max_score: float
    mistake: str | None = None
    # Whether it was marked with the reference in place of the wrong helpers in `carried_from`.
    carried_forward: bool = False
    hint: str = ""
    carried_from: tuple[str, ...] = ()
    # The question that pays for this same slip, so that it costs nothing here.
    charged_to: str | None = None
    public: Checks = Checks()
    hidden: Checks = Checks()
    score_before_override: float | None = None


class Lateness(Struct, frozen=True):
    """How late a submission was, and the penalty. Times are ISO 8601."""

    days: int
    percent: float
    submitted: str
    due: str


class Override(Struct, frozen=True, omit_defaults=True):
    """One decision of the staff about one student. Times are ISO 8601."""

    reason: str
    # The question that `mark` is for. With none, `mark` is the total.
    question: str = ""
    mark: float | None = None
    due: str = ""
    submitted: str = ""
    file: str = ""
    roster_id: str = ""
    upload: str = ""


def chosen_file(overrides: Iterable[Override]) -> str:
    """The file that the staff said to grade, if one student's overrides name any."""
    return next((each.file for each in overrides if each.file), "")


class Basis(Struct, frozen=True):
    """Fingerprints of all that a raw mark depends on. While they are the same, so is the mark."""

    submission: str = ""
    suite: str = ""
    engine: str = ""
    packages: str = ""


class Result(Struct, frozen=True, kw_only=True):
    """One student's mark, or why they have none."""

    format: int = FORMAT
    student: str
    status: Status
    score: float | None = None
    # Before the late penalty.
    raw_score: float | None = None
    max_score: float
    late: Lateness | None = None
    questions: tuple[QuestionResult, ...] = ()
    assignment: str
    title: str
    # Of the handout that it was graded against.
    revision: str = ""
    file: str = ""
    upload: str = ""
    # For the student, about their file.
    notes: tuple[str, ...] = ()
    # Why there is no mark.
    problem: str = ""
    problem_code: Problem | None = None
    confinement: str = ""
    name: str = ""
    # For the staff: reasons to look at this submission.
    flags: tuple[str, ...] = ()
    overrides: tuple[Override, ...] = ()
    basis: Basis = Basis()
    # Whether the student is shown their failing hidden cases.
    revealed: bool = False

    @property
    def is_undecided(self) -> bool:
        """Whether it was graded, and has no score only until the staff choose between two."""
        return self.status is Status.NEEDS_ATTENTION and bool(self.questions)


class Change(Struct, frozen=True):
    """How a regrade moved one student's mark."""

    student: str
    before: float | None
    after: float | None
    # (name, before, after) for each question that moved.
    questions: tuple[tuple[str, float | None, float | None], ...]
    why: str


class Notice(Struct, frozen=True):
    """Something that the staff should know about a whole run. `items` are its people or files."""

    heading: str
    items: tuple[str, ...] = ()
    needs_action: bool = True
