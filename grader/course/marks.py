"""Tells a file of students' marks from a data set that has columns such as student and score.

The readers in `gradebook` ask only which system wrote a table, and take any with an id and a grade.
"""

import re

from grader.course.contents import Content

_OPENING, _OPENING_OF_A_SHEET, _HEADER_WITHIN = 2000, 100_000, 4
# Our tables, results and pages, by how they begin, and then a column of Blackboard's.
_BEGINNINGS = re.compile(
    rb"""(?x)
    \W{0,4}student\W+status\W+score\W+max_score(?s:.*)\b(?:graded|needs_attention|grader_error)\b
    | \W{0,4}student\W+(?:question\W+)?before\W+after\W+(?:question\W+)?why
    | \W{0,4}when\W+who\W+student\W+upload
    | \{\s*"format":\s*\d+,\s*"student":.*\s*"status":
    | <!doctype\ html>(?s:.*)form-action\ 'none'(?s:.*)--ink:.*--wash:
    | .*\[Total\ Pts:[^]]*\]\ ?\|\d
    """
)
# Where .xlsx and .ods files keep their text.
_SHEET = re.compile(r"/(?:xl/sharedStrings|xl/worksheets/\w+|content)\.xml$")
_SHEET_TEXT = re.compile(rb"<(?:t|text:p)(?: [^<>]*)?>([^<]*)")
_SEPARATORS = bytes.maketrans(b";\t|\r", b",,,\n")
_IGNORED = bytes(set(range(256)) - set(b"abcdefghijklmnopqrstuvwxyz,;\t|\r\n"))


def _simplified(text: bytes) -> bytes:
    """Only ASCII letters and separators, which read alike in every code page."""
    return text.lower().translate(_SEPARATORS, _IGNORED)


def _headings(row: str) -> set[bytes]:
    return set(_simplified(row.encode()).split(b","))


_EXPORTS = [
    _headings("SIS User ID"),
    _headings("SIS Login ID"),
    _headings("Student, ID, Section, Points Possible"),
    _headings("End-of-Line Indicator"),
    _headings("Grade can be changed"),
    _headings("Bewertung kann geändert werden"),
    _headings("La note peut être modifiée"),
    _headings("La calificación puede ser cambiada"),
    _headings("username, score, max_score, submission_tag"),  # Classroom 50
]
_OVERRIDES = _headings("student, question, mark, due, submitted, file, roster_id, reason, upload")


def holds_marks(content: Content) -> bool:
    """Whether it is one of our reports, a gradebook's export or a table of overrides."""
    text = content.text[:_OPENING]
    if _SHEET.search(content.name):
        text = b",".join(_SHEET_TEXT.findall(content.text[:_OPENING_OF_A_SHEET]))[:_OPENING]
    if _BEGINNINGS.match(text):
        return True
    lines = [line for line in _simplified(text).split(b"\n") if line]
    rows = [line.split(b",") for line in lines[:_HEADER_WITHIN]]
    cells = set().union(*rows)
    # A Markdown table may well describe an export's columns.
    is_prose = content.name.endswith(".md")
    return not is_prose and (any(map(cells.issuperset, _EXPORTS)) or any(map(_is_overrides, rows)))


def _is_overrides(row: list[bytes]) -> bool:
    """A student, a reason and a decision, with at most one column of another kind among them."""
    ours = _OVERRIDES.intersection(row[: len(_OVERRIDES.intersection(row)) + 1])
    return ours > {b"student", b"reason"}
