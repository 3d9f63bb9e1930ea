"""The late penalty. It starts from the raw score, so it is never taken twice."""

from datetime import datetime, timedelta

from msgspec.structs import replace

from grader.course.config import Late
from grader.course.times import last_moment
from grader.results import Lateness, Result


def with_penalty(result: Result, late: Late, submitted: datetime, due: datetime) -> Result:
    """Each day begun after `due` costs a share of the raw score, unless within the grace period."""
    # As timestamps: subtracting two times of one zone would ignore a change of the clocks.
    seconds = submitted.timestamp() - due.timestamp()
    if result.raw_score is None or seconds <= late.grace_minutes * 60:
        return replace(result, score=result.raw_score, late=None)
    days = _days_begun(submitted, due.astimezone(late.zone or due.tzinfo))
    percent = min(days * late.percent_per_day, late.max_percent)
    score = min(result.raw_score, round(result.raw_score * (100 - percent) / 100, 2))
    return replace(
        result, score=score, late=Lateness(days, percent, submitted.isoformat(), due.isoformat())
    )


def _days_begun(submitted: datetime, due: datetime) -> int:
    """Each day ends when the clocks of `due`'s zone show its time again, be that after 23 hours."""
    days = max(1, (submitted - due).days - 1)
    while last_moment(due + timedelta(days=days)).timestamp() < submitted.timestamp():
        days += 1
    return days
