"""Reads `submission_metadata.json`: who submitted, when it was due, and their earlier attempts.

Any part of it may be absent, null or of another type, and that must cost only that part, since
lateness and the count of attempts depend on the rest. So it is read a field at a time: msgspec
would reject a whole struct for one such field.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from grader.course.times import read_stamp

# The key in a result's `extra_data` under which each run leaves a record for the next.
EXTRA_DATA_KEY = "linreg_grader"


@dataclass
class EarlierAttempt:
    """One of the student's earlier submissions, as Gradescope lists it."""

    time: datetime
    score: float | None
    # Whether Gradescope says that the autograder failed on it.
    failed: bool
    # Its `results.json`. Gradescope gives this for the latest earlier attempt only.
    results: dict[str, Any]

    @property
    def record(self) -> dict[str, Any]:
        """What that run left for the next one."""
        return _object(_object(self.results.get("extra_data")).get(EXTRA_DATA_KEY))


@dataclass
class SubmissionMetadata:
    """The parts of the file that grading uses. The defaults stand for parts that are unusable."""

    student: str = "submission"
    submitted: datetime | None = None
    due: datetime | None = None
    # Oldest first.
    earlier: list[EarlierAttempt] = field(default_factory=list)


def read_metadata(path: Path) -> SubmissionMetadata:
    try:
        data = _object(json.loads(path.read_bytes()))
    except (OSError, ValueError, RecursionError):
        return SubmissionMetadata()
    users, submitted = _objects(data.get("users")), _time(data.get("created_at"))
    ids = [str(id) for user in users if (id := user.get("sid") or user.get("email"))]
    common_due = _due_date(data)
    own_dues = [_due_date(user) or common_due for user in users]
    return SubmissionMetadata(
        student=min(ids, default=SubmissionMetadata.student),
        submitted=submitted,
        # A group has until the last of its members' dates.
        due=max(filter(None, own_dues), default=common_due),
        earlier=_attempts_before(submitted, _objects(data.get("previous_submissions"))),
    )


class AttemptHistory:
    """Works out which earlier attempts count towards the limit, and which one's mark stands.

    Only the latest result comes back from Gradescope. So each run's record lists all the attempts
    before it that did not count, and the next run carries that list on.
    """

    def __init__(self, earlier: Sequence[EarlierAttempt]) -> None:
        self._latest = next((attempt for attempt in reversed(earlier) if attempt.results), None)
        self._record = self._latest.record if self._latest else {}
        listed = self._record.get("uncounted")
        excused = set(map(_time, listed)) if isinstance(listed, list) else set()
        # A run that was cut short leaves no list, so any zero before it may have been our fault.
        is_list_lost = (
            bool(earlier) and listed is None and (earlier[-1].failed or bool(self._record))
        )

        def counts(attempt: EarlierAttempt) -> bool:
            if attempt.failed or attempt.time in excused or attempt.record.get("counted") is False:
                return False
            is_unexplained_zero = not attempt.score and not attempt.results
            return not (is_list_lost and is_unexplained_zero)

        self.counted = list(filter(counts, earlier))
        counted_times = {attempt.time for attempt in self.counted}
        # The list for this run's record.
        self.uncounted = [
            attempt.time.isoformat() for attempt in earlier if attempt.time not in counted_times
        ]

    @property
    def standing(self) -> EarlierAttempt | None:
        """The last counted attempt, whose mark stands when this one gets none."""
        return self.counted[-1] if self.counted else None

    @property
    def standing_results(self) -> dict[str, Any]:
        """The latest result, if it is the standing attempt's own or repeats it. Else empty."""
        if not self._latest or not self.standing:
            return {}
        repeats = _time(self._record.get("repeats")) == self.standing.time
        return self._latest.results if repeats or self._latest is self.standing else {}

    @property
    def standing_suite(self) -> Any:
        """The fingerprint of the suite that marked the standing attempt, if that is known."""
        return self._record.get("suite") if self.standing_results else None


def _attempts_before(now: datetime | None, entries: list[dict[str, Any]]) -> list[EarlierAttempt]:
    """When a submission is graded again, Gradescope's list may hold it too, and later ones."""
    attempts = []
    for entry in entries:
        time = _time(entry.get("submission_time"))
        if time and (now is None or time < now):
            score, failed = _number(entry.get("score")), entry.get("autograder_error") is True
            attempts.append(EarlierAttempt(time, score, failed, _object(entry.get("results"))))
    return sorted(attempts, key=lambda attempt: attempt.time)


def _due_date(owner: dict[str, Any]) -> datetime | None:
    return _time(_object(owner.get("assignment")).get("due_date"))


def _time(value: Any) -> datetime | None:
    time = read_stamp(value) if isinstance(value, str) else None
    return time.replace(tzinfo=time.tzinfo or timezone.utc) if time else None


def _number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
