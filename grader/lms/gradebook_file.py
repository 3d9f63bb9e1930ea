"""Reads a teacher's gradebook export, and finds the assignment's column in it."""

import math
import re
from pathlib import Path

from grader.course.assignment import Assignment
from grader.errors import InputError
from grader.lms.gradebook import Column, Gradebook, GradebookFormat, Row, loose_id
from grader.lms.systems import GRADEBOOKS
from grader.spreadsheets.numbers import readings
from grader.spreadsheets.table import Table, lowercase_words, read_table
from grader.text import clip

_EXPECTED = (
    "Give a gradebook as Canvas, Blackboard or Brightspace exports it in English, or a Moodle "
    "assignment's grading worksheet in English, German, French or Spanish."
)
_ROUNDED_ID = re.compile(r"\d([.,]\d+)?E\+\d+", re.I)


def read_gradebook(
    path: Path, assignment: Assignment, column: str | None, points: float | None
) -> Gradebook:
    """Read an export from any known system.

    `column` is the title, heading or id of the assignment's column, and `points` is what full marks
    are worth there. Either may be None, to go by the assignment's title and the column's own
    points.
    """
    table = read_table(path, lambda headings: _system(headings) is not None, _EXPECTED)
    system = _system(list(map(lowercase_words, table.headings)))
    if system is None:
        raise InputError(f"{table.where(table.header)}: this is not a header. {_EXPECTED}")
    layout = system.read(table)
    _check_rows(table, layout.rows)
    if system.one_assignment and column is None:
        chosen = layout.columns[0]
    else:
        chosen = _choose_column(table, layout.columns, assignment, column)
    about = f"{path}: the column '{clip(chosen.title, 80)}'"
    if chosen.refusal:
        raise InputError(
            f"{about} {chosen.refusal}, so it takes no points. Make it a column of points in "
            f"{system.name} and export it again."
        )

    stated = readings(chosen.points)
    most = stated[0] if len(stated) == 1 and 0 < stated[0] < math.inf else None
    if points is None:
        if most is None:
            says = f"is out of '{clip(chosen.points, 40)}'" if chosen.points else "has no points"
            raise InputError(f"{about} {says}. Say what full marks are worth with --points.")
        points = most
    elif not 0 < points < math.inf:
        raise InputError(f"--points is {points:g}. Give a number above 0.")
    elif system.skips_marks_above_maximum and most and points > most:
        raise InputError(
            f"{about} is out of {most:g}, and {system.name} skips any mark above that. "
            f"Give --points {most:g} or less."
        )
    return Gradebook(system, table, layout.rows, chosen, points, most, layout.obstacles)


def _system(headings: list[str]) -> GradebookFormat | None:
    return next((system for system in GRADEBOOKS if system.recognises(headings)), None)


def _check_rows(table: Table, rows: list[Row]) -> None:
    if not rows:
        raise InputError(f"{table.path} lists no students. Export it again, for the whole class.")
    seen: dict[str, Row] = {}
    for row in rows:
        about = f"{table.where(row.record)}: '{clip(row.key, 60)}'"
        if _ROUNDED_ID.fullmatch(row.key):
            raise InputError(f"{about} is an id that a spreadsheet rounded. Export it again.")
        first = seen.setdefault(row.key.casefold(), row)
        if first is not row:
            raise InputError(
                f"{about} is also on {table.place(first.record)}. Keep one of the rows."
            )


def _choose_column(
    table: Table, columns: list[Column], assignment: Assignment, typed: str | None
) -> Column:
    if not columns:
        raise InputError(f"{table.path} has no assignment's column. Export it again with one.")
    titles = [assignment.config.title, assignment.name] if typed is None else [typed]
    wanted = set(map(lowercase_words, titles)) - {""}
    # From the surest reading to the loosest, where "HW 1: Linear regression" holds the title.
    attempts = (
        [c for c in columns if typed and typed.strip() == table.header[c.index]],
        [
            c
            for c in columns
            if lowercase_words(table.header[c.index]) in wanted
            or lowercase_words(c.title) in wanted
        ],
        [c for c in columns if typed and loose_id(typed) == c.key],
        [
            c
            for c in columns
            if any(f" {title} " in f" {lowercase_words(c.title)} " for title in wanted)
        ],
    )
    found = next(filter(None, attempts), [])
    found = [c for c in found if not c.refusal] or found
    if len(found) == 1:
        return found[0]
    headings = [table.header[c.index] for c in found or columns]
    if found and len(set(headings)) == 1:
        raise InputError(f"{table.path} has the column '{clip(headings[0], 80)}' twice. Keep one.")
    listed = ", ".join(f"'{clip(heading, 80)}'" for heading in headings[:20])
    if len(headings) > 20:
        listed += " and more"
    raise InputError(
        f"{table.path} has {len(found) or 'no'} columns for '{titles[0]}'. Name one with --column: "
        f"{listed}."
    )
