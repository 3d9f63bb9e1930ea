"""Which cells of a gradebook's column the grader filled, and which a person typed.

An export does not say, and a person may type the very number that the grader once offered. But an
import changes every cell of its file at once, so the other cells show whether a file went in.
"""

import re

from msgspec import Struct

from grader.gradebook.model import Gradebook, Row, loose_id
from grader.gradebook.numbers import readings
from grader.gradebook.table import plain

# Any other word may be somebody's mark, such as "B+" or "complete".
_NO_MARK = {"", "needs grading", "needs marking", "in progress", "not graded", "ungraded"}
# Blackboard shows the mark so far like this when a further attempt waits.
_WAITING = re.compile(r"(?:needs grading|needs marking|in progress) ?\((.*)\)", re.I)
_MOST_OFFERS = 20


class Sheets(Struct):
    """One column's last export, and each gradebook.csv made from it, oldest first.

    `export` tells that very file from a later export with the same content. `seen` has its marks
    by row. `own` are the rows whose marks were the grader's, and `doubtful` those whose marks may
    have been. An offer has the cells that it changed.
    """

    export: str = ""
    seen: dict[str, str] = {}
    own: set[str] = set()
    doubtful: set[str] = set()
    offers: list[dict[str, str]] = []

    def offer(self, written: dict[str, str]) -> None:
        self.offers = [*(each for each in self.offers if each != written), written][-_MOST_OFFERS:]


def row_key(row: Row) -> str:
    return loose_id(row.key)


def mark_in(book: Gradebook, row: Row) -> str:
    """What the row's cell holds, or nothing if that is no mark."""
    cell = row.record[book.column.index]
    if waiting := _WAITING.fullmatch(cell):
        cell = waiting[1]
    return "" if plain(cell) in _NO_MARK else cell


def same_mark(one: str, other: str) -> bool:
    # As numbers, because the LMS exports 21.50 again as 21.5 or 21,50000.
    return one == other or not set(readings(one)).isdisjoint(readings(other))


def after_export(earlier: Sheets, book: Gradebook, export: str) -> tuple[Sheets, set[str]]:
    """The column's new state, and the rows where a person typed the old mark over an import."""
    if export == earlier.export:
        return earlier, set()
    now = {row_key(row): mark_in(book, row) for row in book.rows}
    # The column is as one of these left it: no import at all, or the import of one offer.
    sheets = [{}, *earlier.offers]
    fits = [
        {row for row in now if same_mark(now[row], sheet.get(row, earlier.seen.get(row, "")))}
        for sheet in sheets
    ]

    def lead(row: str, one: int, other: int) -> int:
        """By how many of the other rows one sheet fits better than another."""
        return (len(fits[one]) - (row in fits[one])) - (len(fits[other]) - (row in fits[other]))

    def gives(row: str, sheet: int) -> bool:
        """Whether the sheet has the row's present mark, as a mark of the grader's."""
        return row in fits[sheet] and (row in sheets[sheet] or row in earlier.own)

    def was_left_by(row: str, sheet: int) -> bool:
        # A later sheet with another mark may have gone in, and a person typed this one back.
        for later in range(sheet + 1, len(sheets)):
            has_mark = row in sheets[later] or row in earlier.seen
            if has_mark and row not in fits[later] and lead(row, sheet, later) <= 0:
                return False
        return row not in sheets[sheet] or lead(row, sheet, 0) >= 0

    sources = {row: [n for n in range(len(sheets)) if gives(row, n)] for row in now}
    own = {row for row in now if any(was_left_by(row, sheet) for sheet in sources[row])}
    doubtful = {row for row in now if sources[row]} | (earlier.doubtful & fits[0])
    typed_back = {
        row
        for number, sheet in enumerate(sheets)
        for row in fits[0].intersection(sheet)
        if lead(row, number, 0) > 0
    }
    seen = {row: mark for row, mark in now.items() if mark}
    return Sheets(export, seen, own, doubtful - own - typed_back), typed_back
