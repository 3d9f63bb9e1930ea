"""Puts the marks into the gradebook's column, and says what it left alone."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from itertools import chain

from grader.errors import InputError
from grader.lms.gradebook import Gradebook
from grader.lms.match import Matching
from grader.lms.ownership import is_excused, mark_in, row_key, same_mark
from grader.results import Notice
from grader.spreadsheets.numbers import decimal_mark, readings
from grader.spreadsheets.table import SEPARATORS, Table, lowercase_words
from grader.text import clip


class _StudentList(Enum):
    """The notices that list students: a heading, and whether a person has to act."""

    KEPT = "Others' marks were kept (--replace-mark ID replaces one, --replace-marks all)", True
    DOUBTFUL = (
        "Kept in doubt: the grader once gave these marks, but a person may have typed them. If "
        "nobody did, pass --replace-mark ID for each",
        True,
    )
    LOCKED = "Locked in the gradebook, so left as they were", True
    UNMATCHED = "Not matched to the roster, so not in the gradebook", True
    NO_SCORE = "No score yet, so their gradebook cells are as they were", False
    DRAFT = "Marked from a draft that was never submitted", True
    SHORTENED = "Ids that lost their leading zeros will not import (export again)", True
    REPLACED = "Others' marks were replaced", False
    EXCUSED = "Excused or not assigned, so left as they were", False
    ABSENT = "Did not submit, so their gradebook cells are as they were", False


@dataclass(frozen=True)
class Filled:
    """A gradebook with the marks put in, ready to import."""

    content: bytes
    # The new value of each cell that was changed, by `row_key`.
    written: dict[str, str]
    notices: list[Notice]


def fill(
    book: Gradebook,
    matching: Matching,
    scores: Mapping[str, float | None],
    max_score: float,
    own: Collection[str] = (),
    to_replace: Collection[str] = (),
    doubtful: Collection[str] = (),
) -> Filled:
    """Write each score, scaled to the column's points, unless a person's mark is in the way.

    A mark that is there already is changed only if its `row_key` is in `own`, the grader's own
    marks, or in `to_replace`. Those in `doubtful` are kept too, but are listed apart from the rest.
    """
    if max_score <= 0:
        raise InputError("The assignment has no points to put in a gradebook. Give it some.")
    written: dict[str, str] = {}
    listed: dict[_StudentList, list[str]] = {kind: [] for kind in _StudentList}
    values: dict[int, str] = {}
    mark, already = _decimal_mark(book), 0
    for student, row in matching.rows.items():
        cell, score = row.record[book.column.index], scores.get(student)
        if is_excused(cell):
            listed[_StudentList.EXCUSED].append(f"{row.label}: {cell}")
            continue
        if score is None:
            listed[_StudentList.NO_SCORE].append(f"{row.label}: {cell}" if cell else row.label)
            continue
        value = f"{score * book.points / max_score:.2f}"
        if row.is_draft:
            listed[_StudentList.DRAFT].append(row.label)
        if float(value) in readings(cell):
            already += 1
            continue
        key, theirs = row_key(row), mark_in(book, row)
        both = f"{row.label}: {cell or 'nothing'} in the gradebook, {value} from the grader"
        if row.is_locked:
            listed[_StudentList.LOCKED].append(both)
            continue
        if theirs and key not in own and not same_mark(theirs, value):
            if key not in to_replace:
                kind = _StudentList.DOUBTFUL if key in doubtful else _StudentList.KEPT
                listed[kind].append(both if student == row.key else f"{both} (ID {student})")
                continue
            listed[_StudentList.REPLACED].append(both)
        values[row.record.line] = value.replace(".", mark)
        written[key] = value

    for row in matching.absent:
        cell = row.record[book.column.index]
        kind = _StudentList.EXCUSED if is_excused(cell) else _StudentList.ABSENT
        listed[kind].append(f"{row.label}: {cell}" if cell else row.label)
    listed[_StudentList.UNMATCHED] = [
        f"{student}: {why}" for student, why in matching.unmatched.items()
    ]
    listed[_StudentList.SHORTENED] = [row.label for row in matching.shortened]

    content, mending = _importable(book, book.table.with_values(book.column.index, values))
    notices = [*_summary(book, max_score, len(values), already), *mending]
    for kind, items in listed.items():
        if items:
            heading, needs_action = kind.value
            notices.append(Notice(heading, tuple(map(clip, items)), needs_action))
    return Filled(content, written, notices)


def _decimal_mark(book: Gradebook) -> str:
    """The decimal mark that the column uses or, if it shows none, that any other number does."""
    cells = chain(
        [book.column.points],
        (row.record[book.column.index] for row in book.rows),
        (cell for row in book.rows for cell in row.record.cells if cell not in row.kinds.values()),
    )
    return next(filter(None, map(decimal_mark, filter(None, cells))), ".")


def _summary(book: Gradebook, max_score: float, changed: int, already: int) -> list[Notice]:
    """Says how many marks were written, and how they were scaled."""
    most, points = book.column_points, book.points
    how = f"out of {points:g}"
    if points != max_score:
        how = f"scaled from {max_score:g} to {points:g} points"
    if most and most != points:
        how += f" (the column is out of {most:g})"
    heading = clip(book.table.header[book.column.index], 120)
    count = "1 mark" if changed == 1 else f"{changed} marks"
    said = f"Wrote {count} in the {book.system.name} column '{heading}', {how}"
    if already:
        said += f"; {already} were there already"
    notices = [Notice(said, needs_action=False)]
    if most and points > most:
        notices.append(Notice(f"--points is above the column's {most:g}: the LMS may cap marks"))
    return notices


def _importable(book: Gradebook, table: Table) -> tuple[bytes, list[Notice]]:
    """The filled `table` as a file that the LMS imports, and notices of what that took.

    An export that was saved again from a spreadsheet may need mending. One straight from the LMS
    does not.
    """
    system, notices = book.system, list[Notice]()
    if system.prepare_import:
        table, notices = system.prepare_import(book, table)
    separator = table.separator if table.separator in system.separators else ","
    spellings = {lowercase_words(heading): heading for heading in system.headings}
    respelt = {
        index: spellings[lowercase_words(heading)]
        for index, heading in enumerate(table.header.cells)
        if spellings.get(lowercase_words(heading), heading) != heading
    }

    mended = [
        f"spelt the heading '{heading}' as {system.name} does" for heading in respelt.values()
    ]
    if table.sheet is not None:
        mended.append("wrote the workbook's sheet as CSV")
    if separator != table.separator:
        mended.append(f"put commas between cells in place of {SEPARATORS[table.separator]}s")
    if table.is_padded:
        mended.append("removed the spaces around the headings")
    if not all(table.headings):
        mended.append("left out empty columns")
    if any(len(record.cells) != len(table.header.cells) for record in table.records):
        mended.append("made every row as long as the header")
    if mended:
        table = table.rewritten(separator, respelt)
    mended += [f"left out {what}" for what in table.left_out]
    if system.encodings and table.encoding not in system.encodings:
        mended.append(f"changed the encoding from {table.encoding} to UTF-8")
        table = replace(table, encoding="UTF-8", bom="")

    obstacles = list(book.obstacles)
    if not system.encodings and (table.encoding, separator) != ("UTF-8", ","):
        obstacles.append(
            f"On {system.name}'s upload form, choose the encoding {table.encoding} and the "
            f"separator {SEPARATORS[separator]}."
        )
    if mended:
        heading = f"The export had been saved again, so for {system.name} the grader also"
        notices.append(Notice(heading, tuple(mended), needs_action=False))
    if obstacles:
        notices.append(Notice("Before you import the gradebook", tuple(obstacles)))
    return table.to_bytes(), notices
