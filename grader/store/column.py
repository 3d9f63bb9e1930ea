"""Remembers the gradebook's column between runs, so that no mark that a person typed is lost."""

import hashlib
from collections.abc import Mapping, Sequence

from msgspec import Struct

from grader.course.assignment import Assignment
from grader.errors import InputError
from grader.lms.fill import Filled, fill
from grader.lms.gradebook import Gradebook
from grader.lms.gradebook_file import read_gradebook
from grader.lms.match import Matching, match
from grader.lms.ownership import ColumnState, after_export, mark_in, row_key, same_mark
from grader.marks.overrides import roster_ids
from grader.results import Notice, Override
from grader.store.decisions import MarkReplaced
from grader.store.store import Store
from grader.store.uploads import ClassList


class Export(Struct):
    """Describes the last gradebook that was given, so that it can be filled in again."""

    # The name of its copy among the uploads.
    file: str
    # When the original was written, in nanoseconds.
    saved: int
    heading: str
    points: float


class ColumnHistory:
    """Fills in one export's column, knowing which marks are ours and which may be replaced."""

    def __init__(self, store: Store, book: Gradebook, matching: Matching) -> None:
        self.store, self.book, self.matching = store, book, matching
        self._key = f"column {book.column.key}"
        self._state = store.decisions.recall(self._key, ColumnState, ColumnState())

    @property
    def export(self) -> str:
        """Identifies the export. A later one has another id, even if its content is the same."""
        return self._state.export

    def take_export(self, to_replace: Mapping[str, str]) -> list[Notice]:
        """Keep a copy of the export, and record what it shows.

        `to_replace` has the students whose marks the TA asked to replace, each with their upload.
        """
        book, decisions, earlier = self.book, self.store.decisions, last_export(self.store)
        content, saved = book.table.path.read_bytes(), book.table.path.stat().st_mtime_ns
        file = self.store.uploads.keep(hashlib.sha256(content).hexdigest(), content).name
        self._state, typed_back = after_export(self._state, book, f"{file} {saved}")
        with decisions.transaction():
            self._update_replacements(to_replace, typed_back)
            decisions.note(self._key, self._state)
            heading = book.table.header[book.column.index]
            decisions.note("export", Export(file, saved, heading, book.points))
        if earlier and earlier.file != file and earlier.saved > saved:
            heading = (
                f"{book.table.path} is older than the export that was given last time, so it "
                "lacks any mark typed since. Export the gradebook again before you import"
            )
            return [Notice(heading)]
        return []

    def _update_replacements(self, to_replace: Mapping[str, str], typed_back: set[str]) -> None:
        """End each --replace-mark whose cell has been changed since, and record the new ones."""
        decisions, column = self.store.decisions, self.book.column.key
        cells = {row_key(row): mark_in(self.book, row) for row in self.book.rows}
        for each in decisions.standing(MarkReplaced):
            what = each.what
            if what.column != column or what.row not in cells:
                continue
            if what.row in typed_back or not same_mark(cells[what.row], what.value):
                decisions.end([each])
        asked = self._rows_to_replace()
        for student, row in self.matching.rows.items():
            key = row_key(row)
            is_theirs = cells[key] and key not in self._state.own
            if student in to_replace and is_theirs and key not in asked:
                decisions.make(MarkReplaced(column, key, cells[key]), student, to_replace[student])

    def _rows_to_replace(self) -> set[str]:
        standing = self.store.decisions.standing(MarkReplaced)
        return {each.what.row for each in standing if each.what.column == self.book.column.key}

    def fill(self, scores: Mapping[str, float | None], points: float) -> Filled:
        own, doubtful = self._state.own, self._state.doubtful
        return fill(
            self.book, self.matching, scores, points, own, self._rows_to_replace(), doubtful
        )

    def offered(self, filled: Filled) -> None:
        """Record the marks that may now be imported. Call it once gradebook.csv is in place."""
        self._state.offer(filled.written)
        self.store.decisions.note(self._key, self._state)


def last_export(store: Store) -> Export | None:
    export = store.decisions.recall("export", Export, Export("", 0, "", 0))
    return export if export.file else None


def last_column(
    store: Store,
    assignment: Assignment,
    class_list: ClassList,
    overrides: Mapping[str, Sequence[Override]],
) -> ColumnHistory | None:
    """The column of the store's copy of the last export, to be filled in again.

    It is matched to those of the class who have an entry, even an empty one, in `overrides`.
    """
    if (export := last_export(store)) is None:
        return None
    work = [each.listed for student, each in class_list.members.items() if student in overrides]
    try:
        path = store.uploads.folder / export.file
        book = read_gradebook(path, assignment, export.heading, export.points)
        return ColumnHistory(store, book, match(book, work, roster_ids(overrides)))
    except InputError:
        return None  # the export is another class's
