"""The late penalty."""

from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from clocks import CHANGES
from hypothesis import given, seed
from hypothesis import strategies as st
from msgspec.structs import replace

from grader.course.config import Late
from grader.marks.final import with_penalty
from grader.results import Result, Status

FULL = Result(
    student="s",
    status=Status.GRADED,
    score=100,
    raw_score=100,
    max_score=100,
    assignment="",
    title="",
)


def days_late(late, submitted, due):
    lateness = with_penalty(FULL, late, submitted, due).late
    return lateness.days if lateness else 0


@pytest.mark.parametrize(
    ("due", "submitted", "days"),
    [
        ("2027-10-30 18:00", "2027-10-31T18:00:30+01:00", 1),
        ("2027-10-30 18:00 UTC+2", "2027-10-31T17:01:00Z", 2),
        ("2027-10-30 16:00 UTC", "2027-10-31T17:00:30Z", 1),
        ("2027-03-26", "2027-03-29T00:00:00+02:00", 3),
        ("2027-03-27 02:30", "2027-03-28T03:30:00+02:00", 1),
        ("2027-10-30 02:30", "2027-10-31T02:15:00+01:00", 1),
    ],
)
def test_a_late_day_ends_at_the_deadlines_time_on_the_courses_clocks(due, submitted, days):
    late = Late(10, due=due, timezone="Europe/Berlin")
    time = datetime.fromisoformat(submitted.replace("Z", "+00:00"))
    assert days_late(late, time, late.due_time) == days


def test_without_a_zone_a_day_is_24_hours():
    late = Late(10, due="2027-10-30 18:00:00 +02:00")
    assert days_late(late, late.due_time + timedelta(hours=24), late.due_time) == 1
    assert days_late(late, late.due_time + timedelta(hours=24, seconds=1), late.due_time) == 2


@seed(1)
@given(st.sampled_from(CHANGES), st.integers(0, 4), st.integers(-8, 8), st.integers(1, 400))
def test_late_days_agree_with_zoneinfo(change, days_before, quarters, later):
    name, moment = change
    clocks, late = ZoneInfo(name), Late(0.1, timezone=name)
    wall = moment + timedelta(days=-days_before, minutes=15 * quarters)
    # An extension is stored with its offset alone.
    due = datetime.fromisoformat(wall.replace(tzinfo=clocks).isoformat())
    wall = due.astimezone(clocks).replace(tzinfo=None)
    for day in (1, 2, 3, 4, 5, later):
        shown = (wall + timedelta(days=day)).replace(tzinfo=clocks)
        end = max(shown.replace(fold=fold).astimezone(timezone.utc) for fold in (0, 1))
        assert days_late(late, end, due) == day
        assert days_late(late, end + timedelta(seconds=1), due) == day + 1


@given(st.floats(0, 100), st.floats(0, 100), st.integers(-(10**6), 10**7), st.integers(0, 10**6))
def test_later_never_earns_more_and_a_penalty_is_never_taken_twice(raw, percent, seconds, more):
    due, late = datetime(2027, 1, 1, tzinfo=timezone.utc), Late(percent, grace_minutes=5)
    result = replace(FULL, score=raw, raw_score=raw)
    first = with_penalty(result, late, due + timedelta(seconds=seconds), due)
    second = with_penalty(first, late, due + timedelta(seconds=seconds + more), due)
    assert 0 <= second.score <= first.score <= raw == second.raw_score
    assert with_penalty(second, late, due, due) == result


@pytest.mark.parametrize("timezone", ["America/Los Angeles", "UTC+14"])
@pytest.mark.parametrize("never", ["9999-12-31", "12/31/9999 23:59 -12:00"])
def test_the_last_date_there_is_means_no_deadline(timezone, never):
    late = Late(10, due=never, timezone=timezone)
    now = datetime.fromisoformat("2031-03-04T12:00:00+00:00")
    assert days_late(late, now, late.due_time) == 0
    assert days_late(late, late.due_time, now) > 1000
