"""Writes every report of a class from what the store holds. It needs no suite and no submission."""

from msgspec.structs import replace

from grader.course.assignment import Assignment
from grader.marks.final import Finaliser
from grader.reports import tables
from grader.reports.class_report import ClassReport
from grader.reports.output_folder import OutputFolder
from grader.reports.terminal import SummaryRow, summary_row
from grader.results import Notice, Result, Status
from grader.store.column import ColumnHistory
from grader.store.store import Store
from grader.store.uploads import ClassList
from grader.submissions.fingerprint import upload_id


class Reports:
    """Writes the reports of one class into the output folder.

    `add` writes a student's pages as soon as the store has their raw result, so that a run need not
    hold every result. `add_the_rest` and `finish` do all that is left.
    """

    def __init__(self, assignment: Assignment, store: Store, class_list: ClassList) -> None:
        self._config, self._store, self._class_list = assignment.config, store, class_list
        self._finaliser = Finaliser(assignment, store.is_revealed)
        self._csv_lines: dict[str, str] = {}
        self.folder, self.class_report = OutputFolder(store), ClassReport(assignment)
        self.notices = list(class_list.notices)
        # The little that is kept of each student who has been added.
        self.rows: dict[str, SummaryRow] = {}
        # The names of the whole class's files, once `finish` has written them.
        self.written: list[str] = []
        self.folder.begin(class_list)

    def add(self, student: str) -> Result:
        """Apply the overrides and the late penalty to their raw result, and write their files."""
        member = self._class_list.members[student]
        raw, code = self._store.cache.raw(student, member.result_key)
        result = self._finaliser.finalise(
            replace(raw, upload=upload_id(member.graded)),
            member.facts,
            member.overrides,
            dict(member.outdated),
            member.is_time_stale,
        )
        self.folder.add(result, code)
        self.class_report.add(result)
        self._csv_lines[student] = tables.grades_line(result, self._config)
        self.rows[student] = summary_row(result)
        return result

    def add_the_rest(self) -> None:
        for student in self._class_list.members:
            if student not in self.rows:
                self.add(student)

    def stop_early(self) -> None:
        """After Ctrl+C: a first run gets a grades.csv of those done, and a regrade nothing."""
        if self.folder.is_new:
            table = tables.grades_table(self._csv_lines, self._config)
            self.folder.finish({"grades.csv": table}, self._class_list)

    def finish(self, column: ColumnHistory | None = None) -> None:
        """Put all the reports in place. With the gradebook's `column`, fill that in too.

        `store.column.last_column` gives the column of the export that the store has kept.
        """
        folder, table = self.folder, tables.grades_table(self._csv_lines, self._config)
        files: dict[str, str | bytes] = {"grades.csv": table}
        if gone := tuple(each.student for each in folder.remove_all_but(self.rows)):
            heading = "Graded before but not in this download, so moved to history/"
            self.notices.append(Notice(heading, gone))
        filled = None
        if column:
            scores = {student: row.score for student, row in self.rows.items()}
            filled = column.fill(scores, self._config.points)
            files["gradebook.csv"] = filled.content
            self.notices += filled.notices
        elif (folder.path / "gradebook.csv").exists():
            heading = "There is no gradebook.csv for these marks. Pass --gradebook to fill one in"
            self.notices.append(Notice(heading))
        files |= folder.feedback_zip(
            member.facts
            for student, member in self._class_list.members.items()
            if self.rows[student].status is not Status.GRADER_ERROR
        )
        folder.changes.sort(key=lambda change: change.student)
        if folder.changes:
            files["changes.csv"] = tables.changes_table(folder.changes)
        files["index.html"] = self.class_report.page(self.notices, folder.changes)
        folder.finish(files, self._class_list)
        if column and filled:
            column.offered(filled)
        self.written = list(files)
