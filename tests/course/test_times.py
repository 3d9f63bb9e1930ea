"""Dates and times, as people type them and as the systems write them."""

from contextlib import suppress
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from clocks import CHANGES
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from grader.course.times import parse_time, read_stamp, zone
from grader.errors import InputError

NEW_YORK = zone("America/New_York")
TIMES = st.datetimes(datetime(2020, 1, 1), datetime(2036, 1, 1))


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("2027-03-04 23:59", "2027-03-04T23:59:59-05:00"),
        ("2027-03-04", "2027-03-04T23:59:59-05:00"),
        ("12-24-27 5pm", "2027-12-24T17:00:59-05:00"),
        ("2027/7/4 9:00:00", "2027-07-04T09:00:00-04:00"),
        ("4 March 2027 5pm", "2027-03-04T17:00:59-05:00"),
        ("3/24/2027 11:59:00 PM", "2027-03-24T23:59:00-04:00"),
        ("24.03.2027 23:59 EDT", "2027-03-24T23:59:59-04:00"),
        ("2027-03-04T23:59:00Z", "2027-03-04T23:59:00+00:00"),
        ("2027-03-04 23:59:00 -08:00", "2027-03-04T23:59:00-08:00"),
        ("2027-03-04 -08:00", "2027-03-04T23:59:59-08:00"),
        ("2027-03-04 UTC-8", "2027-03-04T23:59:59-08:00"),
        ("2027-03-04 23:59UTC+5.5", "2027-03-04T23:59:59+05:30"),
        ("2027-03-04 11:59pm gmt \u2013 3", "2027-03-04T23:59:59-03:00"),
        ("(UTC+09:00) 2027-03-04 9am", "2027-03-04T09:00:59+09:00"),
        ("Thu Mar 04 2027 23:59:00 GMT-0500 (EST)", "2027-03-04T23:59:00-05:00"),
        ("March 4th, 2027 at 11:59 p.m.", "2027-03-04T23:59:59-05:00"),
        ("2027-11-07 01:30 EDT", "2027-11-07T01:30:59-04:00"),
        ("2027-11-07 01:30 EST", "2027-11-07T01:30:59-05:00"),
    ],
)
def test_times_as_people_type_them(text, meant):
    assert parse_time(text, NEW_YORK).isoformat() == meant


@pytest.mark.parametrize(
    "text",
    [
        *("3/4/2027", "March 4", "Friday", "46450", "soon", "27-03-24", "23:59", "1" * 10**6),
        *("2027-03-04 9:00 PST", "2027-03-04 9:00 EST-5", "2027-03-04 9:00 UTC +15"),
        *("2027-03-04 9:00 UTC+5.75", "2027-03-04 9:00 +01:00 UTC+2", "0027-03-04"),
        *("03-04-27", "13-13-27", "3027-03-04", "2027-03-04 17:00-18:00"),
    ],
    ids=lambda text: text[:30],
)
def test_a_time_is_never_guessed(text):
    with pytest.raises(InputError, match="Write it like"):
        parse_time(text, NEW_YORK)


def test_a_time_needs_a_zone():
    with pytest.raises(InputError, match="no time zone"):
        parse_time("2027-03-04 23:59", None)


def test_a_date_alone_ends_after_its_repeated_last_hour():
    end = parse_time("2024-04-06", zone("America/Santiago"))
    assert end.isoformat() == "2024-04-06T23:59:59-04:00"


@pytest.mark.parametrize(
    ("name", "hours"),
    {
        "UTC": 0,
        "UTC-5": -5,
        "GMT+8": 8,
        "utc\u221203:30": -3.5,
        "+05:30": 5.5,
        "Etc/GMT+5": -5,
    }.items(),
)
def test_a_zone_given_as_an_offset(name, hours):
    assert datetime(2027, 7, 1, tzinfo=zone(name)).utcoffset() == timedelta(hours=hours)


@pytest.mark.parametrize("name", ["", "CET+1", "UTC+25", "(UTC-05:00) Eastern Time", "Mars/Base"])
def test_what_is_no_zone(name):
    with pytest.raises(InputError, match="America/New_York"):
        zone(name)


@seed(1)
@given(
    TIMES,
    st.sampled_from(["America/St_Johns", "Asia/Kathmandu", "Pacific/Kiritimati", "Europe/Paris"]),
    st.sampled_from(["UTC{}{}:{:02}", "GMT{}{:02}{:02}", "(UTC{}{:02}:{:02})", "{}{:02}:{:02}"]),
    st.sampled_from("-\u2212\u2013"),
)
def test_a_typed_offset_agrees_with_zoneinfo(utc, name, spelling, minus):
    moment = utc.replace(microsecond=0, tzinfo=timezone.utc)
    there = moment.astimezone(ZoneInfo(name))
    minutes = there.utcoffset() // timedelta(minutes=1)
    offset = spelling.format("+" if minutes >= 0 else minus, *divmod(abs(minutes), 60))
    assert parse_time(f"{there:%Y-%m-%d %H:%M:%S} {offset}", NEW_YORK) == moment


@seed(1)
@settings(max_examples=300)
@given(st.sampled_from(CHANGES), st.integers(-3 * 3600, 3 * 3600))
def test_times_around_a_clock_change_agree_with_zoneinfo(change, seconds):
    name, wall = change[0], change[1] + timedelta(seconds=seconds)
    first, second = (wall.replace(tzinfo=ZoneInfo(name), fold=n).timestamp() for n in (0, 1))
    if first == second:
        assert parse_time(str(wall), zone(name)).timestamp() == first
    else:
        with pytest.raises(InputError, match="comes twice" if first < second else "is skipped"):
            parse_time(str(wall), zone(name))


@seed(1)
@given(TIMES, st.integers(-48, 56))
def test_stamps_are_read_back(time, quarters):
    minute, hour = time.replace(second=0, microsecond=0), time.hour % 12 or 12
    assert read_stamp(f"{time:%Y-%m-%d-%H-%M-%S}") == time.replace(microsecond=0)
    assert read_stamp(f"{time:%b} {time.day}, {time.year} {hour}{time:%M %p}") == minute
    assert read_stamp(f"{time:%A}, {time.day} {time:%B %Y}, {hour}:{time:%M %p}") == minute
    aware = time.replace(tzinfo=timezone(timedelta(minutes=15 * quarters)))
    assert read_stamp(aware.isoformat()) == aware
    assert read_stamp(f"{aware:%Y-%m-%d %H:%M:%S.%f}999 {aware.isoformat()[-6:]}") == aware
    for name in ("Z", " Z", " UTC"):
        assert read_stamp(f"{time}{name}") == time.replace(tzinfo=timezone.utc)


@pytest.mark.parametrize(
    "text",
    [
        "Donnerstag, 4. Dezember 2031, 09:07",
        "jeudi 4 décembre 2031, 09:07",
        "jueves, 4 de diciembre de 2031, 09:07",
        "Thursday, December 4, 2031, 9:07\u202fAM",
    ],
)
def test_stamps_in_moodles_languages(text):
    assert read_stamp(text) == datetime(2031, 12, 4, 9, 7)


@pytest.mark.parametrize(
    "text", ["", "-", "2031-03-04", "3/4/2031 9:00", "March 4, 9:00", "2031-03-04 9:00 PST"]
)
def test_an_unclear_stamp_is_no_time(text):
    assert read_stamp(text) is None


PIECES = [*"0123456789:-+/., TZ(\u0663\u00b2\n", "2031", "UTC", "pm", "März", "9999", "inf", "h"]


@seed(1)
@settings(max_examples=500)
@given(st.lists(st.sampled_from([*PIECES, "2031-03-04 ", "23:59"]), max_size=12).map("".join))
def test_any_text_is_a_usable_time_or_refused(text):
    if time := read_stamp(text):
        assert datetime.fromisoformat(time.isoformat()) == time
    with suppress(InputError):
        time = parse_time(text, NEW_YORK)
        assert datetime.fromisoformat(time.isoformat()).timestamp() == time.timestamp()
