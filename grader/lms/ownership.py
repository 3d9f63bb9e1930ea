"""Works out which marks in a gradebook's column are the grader's, and which a person typed.

An export does not say, and a person may type the very number that the grader once offered. But an
import changes every cell of its file at once, so the other cells show whether a file was imported.
An "offer" is a gradebook.csv that the grader wrote, which may or may not have been imported.
"""

import re

from msgspec import Struct

from grader.lms.gradebook import Gradebook, Row, loose_id
from grader.spreadsheets.numbers import readings
from grader.spreadsheets.table import lowercase_words

# What a cell with no mark may say. Any other word may be a mark, such as "B+" or "complete".
_NO_MARK = {"", "needs grading", "needs marking", "in progress", "not graded", "ungraded"}
# Blackboard shows the mark so far like this when a further attempt waits.
_WAITING = re.compile(r"(?:needs grading|needs marking|in progress) ?\((.*)\)", re.I)
_EXCUSED = {"ex", "excused", "exempt", "exempted", "n a"}
_MOST_OFFERS = 20
# An offer counts as imported only if over this many of its marks arrived for each cell still blank.
_TAKEN_FOR_A_BLANK = 4


class ColumnState(Struct):
    """What is remembered of one column: its last export, and the offers that may be imported."""

    # Identifies the export's file, and tells it from a later export with the same content.
    export: str = ""
    # The marks in that export. Rows go by their `row_key`, here and below.
    seen: dict[str, str] = {}
    # The rows whose marks were the grader's.
    own: set[str] = set()
    # The rows whose marks may have been.
    doubtful: set[str] = set()
    # For each offer, oldest first, the cells that it changed.
    offers: list[dict[str, str]] = []

    def offer(self, written: dict[str, str]) -> None:
        """Remember a gradebook.csv that was written, by the cells that it changed."""
        self.offers = [*(each for each in self.offers if each != written), written][-_MOST_OFFERS:]


def row_key(row: Row) -> str:
    return loose_id(row.key)


def mark_in(book: Gradebook, row: Row) -> str:
    """What the row's cell holds, or nothing if that is no mark."""
    cell = row.record[book.column.index]
    if waiting := _WAITING.fullmatch(cell):
        cell = waiting[1]
    return "" if lowercase_words(cell) in _NO_MARK else cell


def is_excused(cell: str) -> bool:
    return lowercase_words(cell) in _EXCUSED


def same_mark(one: str, other: str) -> bool:
    # As numbers, because the LMS exports 21.50 again as 21.5 or 21,50000.
    return one == other or not set(readings(one)).isdisjoint(readings(other))


def after_export(
    earlier: ColumnState, book: Gradebook, export: str
) -> tuple[ColumnState, set[str]]:
    """The column's new state, and the rows where a person typed the old mark over an import."""
    if export == earlier.export:
        return earlier, set()
    now = {row_key(row): mark_in(book, row) for row in book.rows}
    evidence = _Evidence(earlier, now)
    own = {
        row for row in now if any(evidence.was_written_by(n, row) for n in evidence.sources(row))
    }
    unchanged = evidence.fits[0]
    doubtful = {row for row in now if evidence.sources(row)} | (earlier.doubtful & unchanged)
    typed_back = evidence.typed_back()
    # If no mark has changed, the offers may yet be imported. Otherwise only their rows that this
    # export lacks, such as another section's, are still of use.
    offers = earlier.offers
    if len(unchanged) < len(now):
        offers = [{row: each[row] for row in each.keys() - now.keys()} for each in offers]
    state = ColumnState(
        export,
        {row: mark for row, mark in (earlier.seen | now).items() if mark},
        own | (earlier.own - now.keys()),
        (doubtful - own - typed_back) | (earlier.doubtful - now.keys()),
        list(filter(None, offers)),
    )
    return state, typed_back


class _Evidence:
    """Compares a new export with what each possible import would have left in the column.

    The possibilities, or sheets, are numbered: 0 is that nothing was imported, and the offers
    follow.
    """

    def __init__(self, earlier: ColumnState, now: dict[str, str]) -> None:
        self._earlier, self._now, self._sheets = earlier, now, [{}, *earlier.offers]
        # For each sheet, the rows whose present mark is the one that it would have left.
        self.fits = [
            {row for row in now if same_mark(now[row], sheet.get(row, earlier.seen.get(row, "")))}
            for sheet in self._sheets
        ]
        self._imported = [self._was_imported(number) for number in range(len(self._sheets))]

    def _was_imported(self, number: int) -> bool:
        """An import sets every one of its cells. Marks typed by hand agree with only some."""
        sheet = self._sheets[number]
        # An excused student's cell says nothing, and Moodle may skip a mark of 0.
        rows = {row for row in sheet.keys() & self._now.keys() if not is_excused(self._now[row])}
        taken = rows & self.fits[number]
        untaken = {row for row in rows & self.fits[0] if readings(sheet[row]) != [0]}
        # A person may have typed an old mark back after the import, so a cell that is still blank
        # is stronger evidence against one.
        blank = untaken - self._earlier.seen.keys()
        if len(taken) <= max(len(untaken), _TAKEN_FOR_A_BLANK * len(blank)):
            return False
        return 2 * len(taken) >= len(rows)

    def sources(self, row: str) -> list[int]:
        """The sheets that have the row's present mark, as a mark of the grader's."""
        return [
            number
            for number, sheet in enumerate(self._sheets)
            if row in self.fits[number] and (row in sheet or row in self._earlier.own)
        ]

    def was_written_by(self, number: int, row: str) -> bool:
        """Whether that sheet put the mark there, and not a person."""
        # Perhaps a later sheet with another mark was imported, and a person typed this one back.
        for later in range(number + 1, len(self._sheets)):
            has_mark = row in self._sheets[later] or row in self._earlier.seen
            if has_mark and row not in self.fits[later] and self._lead(row, number, later) <= 0:
                return False
        return row not in self._sheets[number] or self._imported[number]

    def typed_back(self) -> set[str]:
        """The rows that have their old mark, though the others show that an offer changed it."""
        return {
            row
            for number, sheet in enumerate(self._sheets)
            for row in self.fits[0].intersection(sheet)
            if self._lead(row, number, 0) > 0
        }

    def _lead(self, row: str, one: int, other: int) -> int:
        """By how many of the other rows one sheet fits better than another."""
        ours, theirs = self.fits[one], self.fits[other]
        return (len(ours) - (row in ours)) - (len(theirs) - (row in theirs))
