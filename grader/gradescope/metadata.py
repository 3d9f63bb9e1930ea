"""`submission_metadata.json`. Any part of it may be absent, null or of another type."""

import json
import math
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from grader.course.times import read_stamp

OURS = "linreg_grader"


@dataclass
class Earlier:
    """Gradescope gives the `results` of the latest earlier attempt only."""

    time: datetime
    score: float | None
    failed: bool
    results: dict[str, Any]

    @property
    def record(self) -> dict[str, Any]:
        """What that run left for the next one."""
        return _object(_object(self.results.get("extra_data")).get(OURS))


@dataclass
class Metadata:
    student: str = "submission"
    submitted: datetime | None = None
    due: datetime | None = None
    earlier: list[Earlier] = field(default_factory=list)


def read_metadata(path: Path) -> Metadata:
    try:
        data = _object(json.loads(path.read_bytes()))
    except (OSError, ValueError, RecursionError):
        return Metadata()
    users, submitted = _objects(data.get("users")), read_time(data.get("created_at"))
    common = read_time(_object(data.get("assignment")).get("due_date"))
    # A group has until the last of its members' dates.
    dues = [read_time(_object(user.get("assignment")).get("due_date")) or common for user in users]
    ids = sorted(str(id) for user in users if (id := user.get("sid") or user.get("email")))
    earlier = [
        Earlier(
            time,
            _number(entry.get("score")),
            entry.get("autograder_error") is True,
            _object(entry.get("results")),
        )
        for entry in _objects(data.get("previous_submissions"))
        # On a rerun the list may hold this attempt, or later ones.
        if (time := read_time(entry.get("submission_time"))) and (not submitted or time < submitted)
    ]
    return Metadata(
        student=ids[0] if ids else Metadata.student,
        submitted=submitted,
        due=max(filter(None, dues), default=common),
        earlier=sorted(earlier, key=lambda attempt: attempt.time),
    )


def read_time(value: Any) -> datetime | None:
    time = read_stamp(value) if isinstance(value, str) else None
    return time and time.replace(tzinfo=time.tzinfo or timezone.utc)


def _number(value: Any) -> float | None:
    with suppress(TypeError, ValueError, OverflowError):
        return float(value) if math.isfinite(float(value)) else None
    return None


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


class History:
    def __init__(self, metadata: Metadata) -> None:
        earlier = metadata.earlier
        self.latest = next((attempt for attempt in reversed(earlier) if attempt.results), None)
        self._record = self.latest.record if self.latest else {}
        listed = self._record.get("uncounted")
        free = set(map(read_time, listed)) if isinstance(listed, list) else set()
        # A run that was cut short left no list. A zero before it may have been our fault too.
        lost = bool(earlier) and listed is None and (earlier[-1].failed or bool(self._record))
        self.counted = [
            attempt
            for attempt in earlier
            if not attempt.failed
            and attempt.time not in free
            and attempt.record.get("counted") is not False
            and not (lost and not attempt.score and not attempt.results)
        ]
        counted = {attempt.time for attempt in self.counted}
        self.uncounted = [
            attempt.time.isoformat() for attempt in earlier if attempt.time not in counted
        ]

    @property
    def standing(self) -> Earlier | None:
        """The last counted attempt, whose mark stands when this one gets none."""
        return self.counted[-1] if self.counted else None

    @property
    def standing_results(self) -> dict[str, Any]:
        """That attempt's results, if the latest result is it or repeats it."""
        if not self.latest or not self.standing:
            return {}
        repeats = read_time(self._record.get("repeats")) == self.standing.time
        return self.latest.results if repeats or self.latest is self.standing else {}

    @property
    def standing_suite(self) -> Any:
        """The fingerprint of the suite that marked it, if that is known."""
        return self._record.get("suite") if self.standing_results else None
