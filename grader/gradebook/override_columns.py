"""Tells the columns of an overrides file from near misses of them, and from the staff's own."""

from difflib import get_close_matches

from grader.errors import InputError
from grader.gradebook.table import Table, plain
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
# "Old mark" and "Graded by" describe a decision, and make none.
_OWN_PREFIXES = ("my ", "old ", "original ", "previous ", "max ", "maximum ", "note ", "notes ")
_OWN_HEADINGS = {
    *("student name", "student s name", "student email", "student notes"),
    *("grader", "graded by"),
}
# Whoever fills in one of these expects it to act. `comment` is kept for text that students see,
# so nothing private may be stored under it.
_ADJUSTING = "changes no mark. Write the new mark itself under 'mark', and remove the column"
_RESERVED = {
    "comment": "is not shown to students. For notes of your own, name the column 'note'",
    **dict.fromkeys(("adjust", "adjustment", "bonus", "penalty"), _ADJUSTING),
}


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
        elif key in _RESERVED and (record := next((r for r in table.records if r[index]), None)):
            raise InputError(
                f"{table.where(record)}: '{clip(record[index], 60)}' under '{shown}' "
                f"{_RESERVED[key]}."
            )
    for name in ("student", "reason"):
        if name not in columns:
            raise InputError(f"{where}: the column '{name}' is missing. Add it.")
    return columns


def _meant(heading: str) -> str | None:
    """The column that a `plain` heading is or resembles."""
    if heading in _OWN_HEADINGS or heading.startswith(_OWN_PREFIXES):
        return None
    words = heading[:60].split()
    # From the end, where "student mark" has the word that matters.
    for word in ("".join(words), *reversed(words)):
        stem = word.rstrip("0123456789")
        swapped = [known for known in _MEANT_BY_WORD if sorted(known) == sorted(stem)]
        if close := swapped or get_close_matches(stem, _MEANT_BY_WORD, n=1, cutoff=0.82):
            return _MEANT_BY_WORD[close[0]]
    return None
