"""Reads the staff's overrides from the CSV file or workbook that they edit.

The staff may add columns of their own. Anything that looks meant to change a mark and would not,
such as a misspelt heading, is refused.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta, timezone
from difflib import get_close_matches
from pathlib import Path

from grader.course.config import Config
from grader.course.times import is_day_first, parse_time
from grader.errors import InputError, nearest
from grader.results import Override
from grader.spreadsheets.numbers import readings
from grader.spreadsheets.table import Record, Table, lowercase_words, read_table
from grader.text import clip

# `upload` is last, so that a row typed without it still fits.
COLUMNS = (
    "student",
    "question",
    "mark",
    "due",
    "submitted",
    "file",
    "roster_id",
    "reason",
    "upload",
)
# A row must fill in at least one of these.
DECIDING_COLUMNS = ("mark", "due", "submitted", "file", "roster_id")
# The content of a new overrides.csv.
BLANK = ",".join(COLUMNS) + "\n"

# A workbook's sheet of overrides has at least a student, a decision and a reason.
_FEWEST_COLUMNS = 3
_NO_ZONE = timezone(timedelta(0), "no zone")

# Our columns, by each `lowercase_words` heading that is accepted for them.
_BY_HEADING = {
    form: name for name in COLUMNS for form in (lowercase_words(name), name.replace("_", ""))
}
# The column that a heading with this word in it was probably meant to be.
_MEANT_BY_WORD = {
    word: name
    for name, words in {
        "student": "student studentid",
        "question": "question",
        "mark": "mark score grade points pts total newmark",
        "due": "due duedate deadline extension extended",
        "submitted": "submitted submission handed handin",
        "file": "file filename",
        "roster_id": "roster rosterid",
        "reason": "reason",
        "upload": "upload",
    }.items()
    for word in words.split()
}
# Headings like "Old mark", "Graded by" and "Student name" have one of those words, but are plainly
# for the staff's own notes.
_STAFFS_OWN = re.compile(
    r"(my|old|original|previous|auto|autograder|max|maximum|notes?) .*"
    r"|(?!due |extend|adjust).* by|.* (notes?|comments?|link|request|requested)"
    r"|student .*(name|email|section|group)"
)
# These are a letter or two from one of those words, but are not misspellings of it.
_OTHER_WORDS = {"graded", "grader", "graders", "handled", "filed"}
_QUESTION_LIKE = re.compile(r"(q|qn|ques|problem|part|task|exercise)s?( (no|number|name|id))?")
# Whoever fills in a column with such a heading expects it to change the mark, and it would not.
_ADJUSTING = re.compile(
    r"\b(adjust|bonus|penalt|deduct|waive|extra credit|out of$|(extra|slip|grace) days)"
)


@dataclass(frozen=True)
class OverrideRow:
    """One row of a file of overrides, before it is known which student it is about."""

    # The id as it was typed.
    student: str
    override: Override
    # "FILE, line N" or "FILE, row N".
    where: str


def read_overrides(path: Path, config: Config) -> list[OverrideRow]:
    """In the file's order. A row that only repeats another is left out."""
    expected = f"Overrides begin with the header {BLANK.strip()}"
    table = read_table(path, _header_likeness, expected, _FEWEST_COLUMNS)
    columns = _find_columns(table)
    _refuse_unread_question(table, columns, config.questions)
    day_first = _is_day_first(table, columns)
    rows: dict[tuple[str, Override], OverrideRow] = {}
    for record in table.records:
        cells = {name: record[columns.get(name)] for name in COLUMNS}
        if not any(cells.values()):
            continue  # it has only the staff's own columns
        student = cells["student"]
        try:
            _refuse_split_mark(table, record, columns.get("mark"))
            if table.sheet is not None:
                _refuse_midnight(cells["due"])
            override = _override(cells, config, day_first)
        except InputError as error:
            raise InputError(f"{table.where(record)}: {clip(str(error), 600)}") from None
        rows.setdefault((student, override), OverrideRow(student, override, table.where(record)))
    return list(rows.values())


def roster_ids(overrides: Mapping[str, Sequence[Override]]) -> dict[str, str]:
    """From each student's overrides, the gradebook row that the staff said is theirs, if any."""
    return {s: each.roster_id for s in overrides for each in overrides[s] if each.roster_id}


def _is_day_first(table: Table, columns: dict[str, int]) -> bool | None:
    """Whether 3/4/2027 is 3 April, if the file's other dates show that.

    Those under `due` and `submitted` decide. Failing that, the dates in the staff's own columns
    do, unless they contradict each other.
    """

    def shown_by(indexes: Collection[int | None]) -> bool | None:
        return is_day_first({r[index]: table.where(r) for r in table.records for index in indexes})

    day_first = shown_by([columns.get("due"), columns.get("submitted")])
    if day_first is None:
        with suppress(InputError):
            return shown_by(_own_columns(table, columns))
    return day_first


def _refuse_midnight(due: str) -> None:
    """A workbook stores a date typed without a time just as it stores that day's 0:00."""
    if due.endswith(" 00:00"):
        raise InputError(
            f"the due time '{due}' could mean the start of that day or the whole of it. Type the "
            f"last minute that is on time, like {due.removesuffix('00:00')}23:59."
        )


def _refuse_split_mark(table: Table, record: Record, mark: int | None) -> None:
    """In a CSV file, 7,5 without quotes is two cells, and could pass for a mark of 7."""
    if mark is None or table.sheet is not None or table.separator != ",":
        return
    whole, fraction = record[mark], record[mark + 1]
    is_shifted = len(record.cells) > len(table.header.cells) or (
        lowercase_words(table.header[mark + 1]) == "reason" and record[mark + 2]
    )
    if is_shifted and whole.isdecimal() and fraction.isdecimal() and len(fraction) <= 2:
        raise InputError(
            f"the mark '{whole},{fraction}' fills two cells. Write {whole}.{fraction}."
        )


def _override(cells: dict[str, str], config: Config, day_first: bool | None) -> Override:
    student = cells["student"]
    if not student:
        raise InputError("the student is blank. Write their id on every row.")
    if cells["upload"] and not (cells["mark"] or cells["submitted"]):
        raise InputError(
            f"the upload '{cells['upload']}' is for nothing. Put it on the row with the mark or "
            "the `submitted` time that it confirms."
        )
    if cells["upload"] and not re.fullmatch(r"(?i)u?[0-9a-f]{6,32}", cells["upload"]):
        raise InputError(
            f"'{cells['upload']}' under 'upload' is not an upload's id. Copy the one on the "
            "student's staff page, like u3fa91c2, or quote a reason that holds a comma."
        )
    if not any(cells[name] for name in DECIDING_COLUMNS):
        raise InputError(
            f"the row for '{student}' changes nothing. Fill in one of "
            f"{', '.join(DECIDING_COLUMNS)}, or remove it."
        )
    if not cells["reason"]:
        raise InputError(f"the row for '{student}' has no reason. Write one in that column.")
    question = _question(cells["question"], config)
    if question and not cells["mark"]:
        raise InputError(f"the question '{question}' has no mark. Give one, or leave both blank.")
    return Override(
        reason=cells["reason"],
        question=question,
        mark=_mark(cells["mark"], question, config) if cells["mark"] else None,
        due=_time(cells["due"], config, day_first),
        submitted=_time(cells["submitted"], config, day_first),
        file=cells["file"],
        roster_id=cells["roster_id"],
        upload=cells["upload"],
    )


def _question(text: str, config: Config) -> str:
    if not text or text in config.questions:
        return text
    alike = [name for name in config.questions if lowercase_words(name) == lowercase_words(text)]
    if len(alike) == 1:
        return alike[0]
    if lowercase_words(text) == "total":
        return ""
    raise InputError(
        f"there is no question '{text}'. {nearest(text, [*config.questions, 'total'])}"
    )


def _mark(text: str, question: str, config: Config) -> float:
    most = config.questions[question].points if question else config.points
    found = readings(text)
    if not found:
        raise InputError(f"the mark '{text}' is not a number. Write the points, like 7.5.")
    if text.startswith(("+", "＋")):
        raise InputError(f"the mark '{text}' reads like points to add. Write the new mark itself.")
    # 7.125 may mean 7125, but not if that is over the maximum. 7,125 is refused even then, since it
    # is as likely to be a mistyped large number.
    if len(found) > 1 and (found[1] <= most or "," in text):
        low, high = found
        raise InputError(
            f"the mark '{text}' could be {low:g} or {high:g}. Write {low:.4f} or {high:g}."
        )
    # A spreadsheet's arithmetic leaves numbers like 7.499999999.
    mark = round(found[0], 6)
    if not 0 <= mark <= most:
        raise InputError(
            f"the mark '{text}' is out of range for {question or 'the total'}. "
            f"Give one from 0 to {most:g}."
        )
    return abs(mark)  # not -0.0


def _time(text: str, config: Config, day_first: bool | None) -> str:
    """In ISO 8601, or empty for an empty cell."""
    if not text:
        return ""
    if config.late:
        return parse_time(text, config.late.zone, day_first).isoformat()
    # It has no effect without a late policy, so no zone is asked for and none is made up.
    time = parse_time(text, _NO_ZONE, day_first)
    return (time.replace(tzinfo=None) if time.tzinfo is _NO_ZONE else time).isoformat()


def _header_likeness(headings: list[str]) -> int:
    """How much a row looks like the header, even a misspelt one."""
    meant = set(map(_column_meant, headings[:100])) - {None}
    if len(meant) < 2 and _BY_HEADING.keys().isdisjoint(headings):
        return 0
    # A title can mention marks and students too.
    return len(meant) + 1 if {"student", "reason"} <= set(headings) else len(meant)


def _find_columns(table: Table) -> dict[str, int]:
    """The index of each of our columns. A heading that only resembles one of them is refused."""
    where, columns = table.where(table.header), dict[str, int]()
    for index, heading in enumerate(table.headings):
        shown, key = clip(heading, 60), lowercase_words(heading)
        if name := _BY_HEADING.get(key):
            if columns.setdefault(name, index) != index:
                raise InputError(f"{where}: the column '{shown}' is there twice. Keep one.")
        elif name := _column_meant(key):
            raise InputError(
                f"{where}: there is no column '{shown}'. Did you mean '{name}'? If it is your own, "
                f"name it 'my {shown}'. The columns are {', '.join(COLUMNS)}."
            )
        elif why := _why_it_must_be_empty(key, shown):
            for record in table.records:
                if record[index]:
                    raise InputError(f"{_cell(table, record, index)} {why}.")
    for name in ("student", "reason"):
        if name not in columns:
            raise InputError(f"{where}: the column '{name}' is missing. Add it.")
    return columns


def _own_columns(table: Table, columns: dict[str, int]) -> list[int]:
    """The indexes of the columns that the staff added for themselves."""
    return [index for index in range(len(table.header.cells)) if index not in columns.values()]


def _refuse_unread_question(
    table: Table, columns: dict[str, int], questions: Iterable[str]
) -> None:
    """A mark with no question is the total, so refuse one whose question is in another column."""
    names = set(map(lowercase_words, questions))
    totals = [r for r in table.records if r[columns.get("mark")] and not r[columns.get("question")]]
    for index in _own_columns(table, columns):
        is_for_questions = _QUESTION_LIKE.fullmatch(lowercase_words(table.header[index]))
        for record in totals:
            if (text := lowercase_words(record[index])) and (text in names or is_for_questions):
                raise InputError(
                    f"{_cell(table, record, index)} is not read, so the mark would be the total. "
                    "Write the question's name, or total, in a column named 'question'."
                )


def _cell(table: Table, record: Record, index: int) -> str:
    value, heading = clip(record[index], 60), clip(table.header[index], 60)
    return f"{table.where(record)}: '{value}' under '{heading}'"


def _why_it_must_be_empty(heading: str, shown: str) -> str:
    """Why nothing may stand under this `lowercase_words` heading. Blank if anything may."""
    # This heading is reserved for text that students will see, so private notes must not use it.
    if heading == "comment":
        return "is not shown to students. For notes of your own, name the column 'note'"
    if _ADJUSTING.search(heading) and not _STAFFS_OWN.fullmatch(heading):
        return (
            "changes no mark. Write the new mark itself under 'mark', or the new deadline under "
            f"'due', and name this column 'my {shown}'"
        )
    return ""


def _column_meant(heading: str) -> str | None:
    """The column that a `lowercase_words` heading is or resembles."""
    if _STAFFS_OWN.fullmatch(heading[:200]):
        return None
    words = heading[:60].split()
    # The last word first, since "student mark" is a mark and not a student.
    for word in ("".join(words), *reversed(words)):
        stem = word.rstrip("0123456789")
        if stem in _OTHER_WORDS:
            continue
        swapped = [known for known in _MEANT_BY_WORD if sorted(known) == sorted(stem)]
        # With another first letter it is another word, as "regrade" and "season" are.
        alike = [known for known in _MEANT_BY_WORD if known[0] == stem[:1]]
        if close := swapped or get_close_matches(stem, alike, n=1, cutoff=0.82):
            return _MEANT_BY_WORD[close[0]]
    return None
