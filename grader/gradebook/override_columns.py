"""Tells the columns of an overrides file from near misses of them, and from the staff's own."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from grader.errors import InputError
from grader.gradebook.table import Record, Table, plain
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
# A table of decisions has at least a student, a decision and a reason.
ENOUGH = 3
_BY_HEADING = {form: name for name in COLUMNS for form in (plain(name), name.replace("_", ""))}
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
# "Old mark", "Graded by" and "Student name" describe a decision, and make none.
_OWN = re.compile(
    r"(my|old|original|previous|auto|autograder|max|maximum|notes?) .*"
    r"|(?!due |extend|adjust).* by|.* (notes?|comments?|link|request|requested)"
    r"|student .*(name|email|section|group)"
)
# These are a letter away from one of our words, but no slip for it.
_OTHER_WORDS = {"graded", "grader", "graders", "handled", "filed"}
_QUESTION_LIKE = re.compile(r"(q|qn|ques|problem|part|task|exercise)s?( (no|number|name|id))?")
# Whoever fills in one of these expects it to act.
_ADJUSTING = re.compile(
    r"\b(adjust|bonus|penalt|deduct|waive|extra credit|out of$|(extra|slip|grace) days)"
)


def likeness(headings: list[str]) -> int:
    """How much a row looks like the header, even a misspelt one."""
    meant = set(map(_meant, headings[:100])) - {None}
    if len(meant) < 2 and _BY_HEADING.keys().isdisjoint(headings):
        return 0
    # A title can mention marks and students too.
    return len(meant) + 1 if {"student", "reason"} <= set(headings) else len(meant)


def find_columns(table: Table) -> dict[str, int]:
    where, columns = table.where(table.header), dict[str, int]()
    for index, heading in enumerate(table.headings):
        shown, key = clip(heading, 60), plain(heading)
        if name := _BY_HEADING.get(key):
            if columns.setdefault(name, index) != index:
                raise InputError(f"{where}: the column '{shown}' is there twice. Keep one.")
        elif name := _meant(key):
            raise InputError(
                f"{where}: there is no column '{shown}'. Did you mean '{name}'? If it is your own, "
                f"name it 'my {shown}'. The columns are {', '.join(COLUMNS)}."
            )
        elif why := _why_empty(key, shown):
            for record in table.records:
                if record[index]:
                    raise InputError(f"{_cell(table, record, index)} {why}.")
    for name in ("student", "reason"):
        if name not in columns:
            raise InputError(f"{where}: the column '{name}' is missing. Add it.")
    return columns


def own_columns(table: Table, columns: dict[str, int]) -> list[int]:
    return [index for index in range(len(table.header.cells)) if index not in columns.values()]


def refuse_lost_question(table: Table, columns: dict[str, int], questions: Iterable[str]) -> None:
    """A mark without a question is the total, so a question in another column must not pass."""
    names = set(map(plain, questions))
    totals = [r for r in table.records if r[columns.get("mark")] and not r[columns.get("question")]]
    for index in own_columns(table, columns):
        is_for_questions = _QUESTION_LIKE.fullmatch(plain(table.header[index]))
        for record in totals:
            if (text := plain(record[index])) and (text in names or is_for_questions):
                raise InputError(
                    f"{_cell(table, record, index)} is not read, so the mark would be the total. "
                    "Write the question's name, or total, in a column named 'question'."
                )


def _cell(table: Table, record: Record, index: int) -> str:
    value, heading = clip(record[index], 60), clip(table.header[index], 60)
    return f"{table.where(record)}: '{value}' under '{heading}'"


def _why_empty(heading: str, shown: str) -> str:
    """Why nothing may stand under this `plain` heading. Blank if anything may."""
    # It is kept for text that students see, so nothing private may be stored under it.
    if heading == "comment":
        return "is not shown to students. For notes of your own, name the column 'note'"
    if _ADJUSTING.search(heading) and not _OWN.fullmatch(heading):
        return (
            "changes no mark. Write the new mark itself under 'mark', or the new deadline under "
            f"'due', and name this column 'my {shown}'"
        )
    return ""


def _meant(heading: str) -> str | None:
    """The column that a `plain` heading is or resembles."""
    if _OWN.fullmatch(heading[:200]):
        return None
    words = heading[:60].split()
    # From the end, where "student mark" has the word that matters.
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
