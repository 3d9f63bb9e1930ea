"""Reads dates and times, typed or written by a machine. One with two meanings is never guessed."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import NamedTuple

from grader.errors import InputError
from grader.text import clip

_EXAMPLE = "Write it like 2027-03-04 23:59"
_LONGEST = 100
# Parsed against two different defaults, so that a part left out shows as a difference.
_DEFAULTS = datetime(2000, 1, 1, 23, 59, 59), datetime(2004, 3, 3, 23, 59, 59)
_DASHES = str.maketrans("\u2010\u2011\u2012\u2013\u2014\u2212\uff0d\uff0b", "-------+")
_TRANSLATED_MONTHS = {
    word: english
    for year in (
        "januar februar märz april mai juni juli august september oktober november dezember",
        "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    )
    for word, english in zip(
        year.split(), re.findall("...", "janfebmaraprmayjunjulaugsepoctnovdec"), strict=True
    )
}
_TRANSLATED_FILLER = re.compile(
    r"(?i)\b(?:(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch|uhr"
    r"|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche"
    r"|lunes|martes|miércoles|jueves|viernes|sábado|domingo|de)\b"
)
# Spellings of the time of day that dateutil misreads, each with the one that it reads.
_RESPELLINGS = (
    (re.compile(r"^(\d{4}-\d\d-\d\d)-(\d\d)-(\d\d)-(\d\d)$"), r"\1 \2:\3:\4"),
    # After a year and without a colon, the last two digits are the minutes: "115 PM".
    (re.compile(r"(?i)(\b\d{4},? \d\d?)[_h]?(\d\d ?(?:[ap]\.?m\.?)?)$"), r"\1:\2"),
    # "5pm" is on the hour, not at 59 minutes past.
    (re.compile(r"(?i)(?<![:.\d])(\d\d?) ?(?=[ap]\.?m\b)"), r"\1:00 "),
)
# Offsets are read here, because dateutil follows POSIX, where UTC-5 is five hours ahead.
_OFFSET = re.compile(
    r"(?i)(?:\(?(?<![a-z])(?:UTC?|GMT) ?|(?:^|[ (])(?=[+-]\d\d:\d\d\)?$))"
    r"(?P<sign>[+-]) ?(?P<hours>\d\d??)(?::?(?P<minutes>[0-5]\d)|(?P<half>[.,]5))?(?![\d:.,])\)?"
    r"(?: \([a-z ]+\))?"
)
_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([./ -]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?![\d:])")
_YEAR_FIRST = re.compile(r"(?<!\d)\d{4}([./ -]) ?\d\d?\1 ?\d\d?(?![\d:])|^\d{8}")


class _Meaning(NamedTuple):
    """One time that a text may mean."""

    # It has a zone only if the text gives an offset.
    time: datetime
    # The name of a zone, such as EST, if the text has one.
    label: str
    # Whether the text gives a time of day, and not only a date.
    has_clock: bool


def zone(name: str) -> tzinfo:
    """Reads a zone's name, such as America/New_York, or an offset, such as UTC-5."""
    from dateutil import tz

    rest, offset = _without_offset(_tidy(name))
    if offset and not rest:
        return offset
    # Anything else with a digit would be read as a POSIX rule, whose sign is the other way round.
    key = "_".join(name.split())
    is_name = re.fullmatch(r"[A-Za-z_-]+(/[\w+-]+)*|[A-Z]ST\d[A-Z]DT", key, re.ASCII)
    if not is_name or (found := tz.gettz(key)) is None:
        raise InputError(f"'{name}' is not a time zone. Write one like America/New_York.")
    return found


def read_stamp(text: str, day_first: bool | None = None) -> datetime | None:
    """Reads a time that a machine wrote, such as `Mar 4, 2031 917 PM` or `2031-03-04T21:17:45Z`.

    Naive if the text has no zone. None if it is unreadable, ambiguous or only a date.
    """
    meanings = _meanings(text, day_first, 0)
    if len(meanings) != 1 or meanings[0].label or not meanings[0].has_clock:
        return None
    return meanings[0].time


def parse_time(text: str, local: tzinfo | None, day_first: bool | None = None) -> datetime:
    """Reads a time that a person typed, in the zone `local` unless it gives an offset.

    A date alone means the end of that day, and a time without seconds the end of its minute.
    """
    from dateutil import tz

    shown, meanings = f"'{clip(text, _LONGEST)}'", _meanings(text, day_first, 59)
    if not meanings:
        raise InputError(f"{shown} is not a date and time. {_EXAMPLE}.")
    if len(meanings) > 1:
        raise InputError(
            f"{shown} could mean more than one day. {_EXAMPLE}, in a cell formatted as text if a "
            "spreadsheet rewrites it."
        )
    time, label, has_clock = meanings[0]
    if time.tzinfo:
        return time
    if local is None:
        raise InputError(
            f"{shown} has no time zone. {_EXAMPLE} -05:00, or set `timezone` under `late`."
        )
    # The zone's names in winter and in summer, such as EST and EDT.
    seasons = {datetime(time.year, month, 1, tzinfo=local).tzname() for month in (1, 7)}
    if label and label not in seasons:
        raise InputError(f"{shown} is not in the course's time zone. {_EXAMPLE} -05:00.")
    # These differ only in an hour that the clocks repeat or skip.
    first, last = time.replace(tzinfo=local), time.replace(tzinfo=local, fold=1)
    if not has_clock:
        return last_moment(last)
    if not tz.datetime_exists(first):
        raise InputError(f"{shown} is skipped when the clocks go forward. Give another time.")
    if first.utcoffset() == last.utcoffset() or label == first.tzname():
        return first
    if label:
        return last
    raise InputError(
        f"{shown} comes twice when the clocks go back. Add {first.isoformat()[-6:]} for the "
        f"first or {last.isoformat()[-6:]} for the second."
    )


def last_moment(time: datetime) -> datetime:
    """Settles a deadline that a change of the clocks repeats or skips, in the student's favour."""
    from dateutil import tz

    return tz.resolve_imaginary(time.replace(fold=1))


def is_day_first(dates: Mapping[str, str]) -> bool | None:
    """Finds how one file writes its dates, from any that settles it, as 24/3/2027 does.

    `dates` maps each text to its place in the file. None if no date settles it.
    """
    # The first date that can only be day first (True), and the first that cannot be (False).
    proofs: dict[bool, str] = {}
    for text in dates:
        if not (found := _NUMERIC_DATE.search(_tidy(text))):
            continue
        larger = max(int(found[1]), int(found[3]))
        if larger > 12 and [each.time.day for each in _meanings(text, None, 0)] == [larger]:
            proofs.setdefault(int(found[1]) > 12, text)
    if len(proofs) == 2:
        day, month = proofs[True], proofs[False]
        raise InputError(
            f"{dates[day]}: '{day}' has the day first, but '{month}' ({dates[month]}) has the "
            "month first. Write every date like 2027-03-04 23:59."
        )
    return next(iter(proofs), None)


def _tidy(text: str) -> str:
    return " ".join(text.translate(_DASHES).split())


def _without_offset(text: str) -> tuple[str, timezone | None]:
    if not (found := _OFFSET.search(text)) or int(found["hours"]) > 14:
        return text, None
    minutes = 30 if found["half"] else int(found["minutes"] or 0)
    ahead = timedelta(hours=int(found["hours"]), minutes=minutes)
    rest = f"{text[: found.start()]} {text[found.end() :]}".strip()
    return rest, timezone(-ahead if found["sign"] == "-" else ahead)


@lru_cache(maxsize=4096)
def _meanings(text: str, day_first: bool | None, second: int) -> tuple[_Meaning, ...]:
    """Each time that `text` may mean. `second` stands in for seconds that it leaves out."""
    if len(text) > _LONGEST:
        return ()
    text, offset = _without_offset(_tidy(text))
    text = re.sub(r"\w+", lambda word: _TRANSLATED_MONTHS.get(word[0].lower(), word[0]), text)
    text = _tidy(_TRANSLATED_FILLER.sub("", text))
    for pattern, spelling in _RESPELLINGS:
        text = pattern.sub(spelling, text)
    if short := re.search(r"(?<![\d-])\d\d-\d\d-\d\d(?![\d-])", text):
        # 27-03-24 has its year at either end, but 03-24-27 is a date in one order only.
        days = set()
        for form in ("%y-%m-%d", "%d-%m-%y", "%m-%d-%y"):
            with suppress(ValueError):
                days.add(datetime.strptime(short[0], form).date())
        if len(days) != 1:
            return ()
        text = text.replace(short[0], str(days.pop()), 1)
    orders, defaults = {False}, list(_DEFAULTS)
    if _YEAR_FIRST.search(text):
        del defaults[1]  # the date is whole, so there is no missing part to find
    elif _NUMERIC_DATE.search(text):
        orders = {False, True} if day_first is None else {day_first}
    try:
        found = {
            _parse(text, offset, default.replace(second=second), order)
            for default in defaults
            for order in orders
        }
    except (ValueError, ArithmeticError):
        return ()
    return tuple(found)


def _parse(text: str, offset: timezone | None, default: datetime, day_first: bool) -> _Meaning:
    from dateutil import parser

    labels = []

    def zone_of(name: str | None, seconds: int | None) -> tzinfo | None:
        if seconds is None:
            labels.append(name or "")
            return offset
        # EST-5 is five hours ahead to some and behind to others.
        if offset or re.search(r"(?i)[a-z](?<![ap]m) ?[+-] ?[\d:]+$", text):
            raise ValueError(text)
        if abs(seconds) > 14 * 3600:
            raise ValueError(text)  # no zone is that far, so 17:00-18:00 is a span
        return timezone(timedelta(seconds=seconds))

    time = parser.parse(text, default=default, dayfirst=day_first, tzinfos=zone_of)
    if time.year == 9999:
        # The year 9999 stands for "never". 2999 does as well, and adding days cannot overflow it.
        time = time.replace(year=2999)
    if not 1900 < time.year < 3000:
        raise ValueError(text)
    has_clock = bool(re.search(r"\d:\d|\dT\d|\d ?h", text))
    return _Meaning(time.replace(tzinfo=time.tzinfo or offset), "".join(labels), has_clock)
