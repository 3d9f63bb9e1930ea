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
