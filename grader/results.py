"""The one immutable result of grading. Every report only formats it."""

from collections.abc import Iterable, Sequence
from enum import Enum

from msgspec import Struct

from grader.causes import Cause, Problem

FORMAT = 1


class Status(str, Enum):
    GRADED = "graded"
    NEEDS_ATTENTION = "needs_attention"
    GRADER_ERROR = "grader_error"


class Failure(Struct, frozen=True):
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
    mistake: str | None = None
    hint: str = ""
    observation: str = ""
    output: str = ""
    fix_first: tuple[str, ...] = ()

    @property
    def causes(self) -> set[Cause]:
        return {failure.cause for failure in self.failures}


class QuestionResult(Struct, frozen=True):
    name: str
    score: float
    max_score: float
    mistake: str | None = None
    carried_forward: bool = False
    hint: str = ""
    carried_from: tuple[str, ...] = ()
    charged_to: str | None = None
    public: Checks = Checks()
    hidden: Checks = Checks()
    score_before_override: float | None = None


class Lateness(Struct, frozen=True):
    days: int
    percent: float
    submitted: str
    due: str


class Override(Struct, frozen=True, omit_defaults=True):
    """One decision of the staff. A `mark` with no `question` is the total; times are ISO 8601."""

    reason: str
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
    """Fingerprints of all that a raw mark depends on. While they hold, so does the mark."""

    submission: str = ""
    suite: str = ""
    engine: str = ""
    packages: str = ""


class Result(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    student: str
    status: Status
    score: float | None = None
    raw_score: float | None = None
    max_score: float
    late: Lateness | None = None
    questions: tuple[QuestionResult, ...] = ()
    assignment: str
    title: str
    revision: str = ""
    file: str = ""
    upload: str = ""
    notes: tuple[str, ...] = ()
    problem: str = ""
    problem_code: Problem | None = None
    confinement: str = ""
    name: str = ""
    flags: tuple[str, ...] = ()
    overrides: tuple[Override, ...] = ()
    basis: Basis = Basis()
    revealed: bool = False

    @property
    def is_undecided(self) -> bool:
        """Whether it was graded, and has no score only until the staff choose between two."""
        return self.status is Status.NEEDS_ATTENTION and bool(self.questions)


class Change(Struct, frozen=True):
    """How a regrade moved one student's mark. `questions` holds (name, before, after)."""

    student: str
    before: float | None
    after: float | None
    questions: tuple[tuple[str, float | None, float | None], ...]
    why: str


class Notice(Struct, frozen=True):
    """Something about a whole run that the staff should know, with the people or files it is of."""

    heading: str
    items: tuple[str, ...] = ()
    needs_action: bool = True
