"""Errors carried forward: which helpers to replace, and when the mark with them replaced stands."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from grader.confining.session import Budget
from grader.errors import GraderFault
from grader.judging.mistakes import Mistake
from grader.results import Cause, Checks


@dataclass
class Attempt:
    """One run of a question's hidden cases.

    The last three name other questions: those whose reference was called in place of the student's
    function, those whose reference raised on what it was given, and those that are to blame.
    """

    checks: Checks
    fraction: float
    mistake: Mistake | None = None
    used: set[str] = field(default_factory=set)
    refused: set[str] = field(default_factory=set)
    replaced: tuple[str, ...] = ()

    @property
    def credit(self) -> float:
        return max(self.fraction, self.mistake.credit if self.mistake else 0)

    @property
    def failed_cases(self) -> set[str]:
        return {failure.case for failure in self.checks.failures}


class StandIns:
    """The reference's functions as one run offers them. `encode` is how their results are sent."""

    def __init__(self, encode: Callable[[Any], bytes]) -> None:
        self.encode = encode
        self.used: set[str] = set()
        self.refused: set[str] = set()

    def of(self, question: str, right: Callable[..., Any]) -> Callable[..., Any]:
        def stand_in(*args: Any, **kwargs: Any) -> Any:
            self.used.add(question)
            try:
                value = right(*args, **kwargs)
                self.encode(value)
            except GraderFault:
                # The suite is sound, though such an object cannot be sent to a sandbox.
                self.refused.add(question)
                raise TypeError("it returns an object of the reference's own class") from None
            except Exception:
                self.refused.add(question)
                raise
            return value

        return stand_in


# Runs the question again, with the reference in place of its failed helpers and of these too.
Rerun = Callable[[Sequence[str], Budget], Attempt]


def never_started(checks: Checks) -> bool:
    """Missing, or a stub itself: no helper could have been the cause."""
    return bool(checks.failures) and all(
        failure.cause is Cause.NOT_FOUND
        or (failure.cause is Cause.NOT_WRITTEN and len(failure.traceback) == 1)
        for failure in checks.failures
    )


def past_failed_helpers(own: Attempt, attempt: Attempt) -> Attempt:
    """The attempt that stands. In the second, helpers that failed their cases were replaced."""
    if not attempt.used:
        return own
    # At equal marks, a mistake seen through a wrong helper may not be this function's own.
    is_clearer = attempt.credit == own.credit and bool(attempt.checks.failures)
    return attempt if attempt.credit > own.credit or is_clearer else own


def past_passing_helpers(
    best: Attempt, passed: Sequence[str], rerun: Rerun, seconds: float
) -> Attempt:
    """The attempt that stands, given that a helper may pass its own cases and still be the cause.

    Nothing else speaks against such a helper, so it is blamed only if replacing it mends cases,
    breaks none, and does what merely running again does not.
    """
    budget = Budget(seconds)
    attempt = rerun(passed, budget)
    # The student's version may take more than the reference does, such as an extra argument.
    while attempt.fraction < 1 and attempt.refused.intersection(passed):
        passed = [name for name in passed if name not in attempt.refused]
        if not passed:
            return best
        attempt = rerun(passed, budget)
    blamed = [name for name in passed if name in attempt.used]
    breaks_a_case = best.fraction > 0 and not attempt.failed_cases <= best.failed_cases
    if not blamed or breaks_a_case or not _is_better(attempt, best):
        return best
    if not _is_better(attempt, rerun([], Budget(seconds))):
        return best
    budget = Budget(seconds)
    for name in list(blamed):
        rest = [other for other in blamed if other != name]
        if rest and not _is_better(attempt, rerun(rest, budget)):
            blamed = rest
    attempt.replaced = tuple(blamed)
    return attempt


def _is_better(attempt: Attempt, other: Attempt) -> bool:
    if attempt.credit != other.credit:
        return attempt.credit > other.credit
    # A slip of a family may be charged elsewhere, so its name is worth marks.
    return bool(attempt.mistake and attempt.mistake.family and not other.mistake)
