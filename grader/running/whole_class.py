"""One run of `grade`: only what changed is graded, and every report is brought up to date."""

import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from grader.confining.routes import ENGINE, Route
from grader.course.assignment import Assignment, digest, visible_files
from grader.course.packages import blaming_absent_packages
from grader.errors import GraderFault, InputError
from grader.finding.fingerprint import fingerprint, upload_id
from grader.records.reads import SuiteReads, packages_fingerprint
from grader.records.store import Store, file_stem
from grader.reporting import tables
from grader.reporting.class_report import ClassReport
from grader.reporting.folder import OutputFolder
from grader.reporting.summary import Line, line_of
from grader.results import Basis, Notice, Result, Status
from grader.running.intake import Intake
from grader.running.machine import Machine
from grader.scoring.final import Finaliser
from grader.scoring.unmarked import unmarked
from grader.text import clip

if TYPE_CHECKING:
    from grader.running.marker import Marked


def engine_fingerprint(route: Route) -> str:
    """With the route, since a mark got unconfined must not pass for a confined one."""
    python = ".".join(map(str, sys.version_info[:2]))
    code = digest(visible_files(ENGINE))[:12]
    return f"{code} python {python} numpy {version('numpy')} {route.value}"


class ClassRun:
    def __init__(
        self, assignment: Assignment, intake: Intake, store: Store, route: Route, fresh: bool
    ) -> None:
        self.assignment, self.intake, self.route = assignment, intake, route
        self.cache, self.folder = store.cache, OutputFolder(store)
        self.lines: dict[str, Line] = {}
        self.notices = list(intake.notices)
        self.report = ClassReport(assignment)
        self.fault: GraderFault | None = None
        self._rows: dict[str, str] = {}
        self._finaliser = Finaliser(assignment, intake.reveal)
        self._submissions, self._members = intake.roll.present, intake.roll.members
        self._reads = SuiteReads(assignment, self.cache)
        shared = self._reads.version, engine_fingerprint(route), packages_fingerprint()
        self._bases = {s: Basis(self._fingerprint(s), *shared) for s in self._submissions}
        unkept = self._without_files(fresh)
        self._bases |= unkept
        if fresh:
            # Otherwise a run that is stopped would leave new results among the doubted ones.
            self.cache.clear()
        self.pending = [
            submission
            for student, submission in self._submissions.items()
            if not self.cache.has(student, self._bases[student])
        ]

    def _fingerprint(self, student: str) -> str:
        if (submission := self._submissions[student]).chosen:
            return fingerprint(submission, self.assignment.config.limits)
        return self._members[student].graded

    def _without_files(self, fresh: bool) -> dict[str, Basis]:
        """Students whom a release that kept no uploads graded. Their marks can only be kept."""
        unkept = {
            student: member.basis
            for student, member in self._members.items()
            if member.basis and member.graded == member.upload
        }
        for student, basis in unkept.items():
            if fresh or not self._still_stands(student, basis):
                raise InputError(
                    f"{self.folder.path}: {student} has to be graded again, but an earlier release "
                    "kept no copy of their upload. Your file is kept: grade the whole download now."
                )
        if unkept:
            heading = (
                f"{len(unkept)} marks are an earlier release's, which kept no uploads. Grade the "
                "whole download once to bring them up to date"
            )
            self.notices.append(Notice(heading))
        return unkept

    def _still_stands(self, student: str, basis: Basis) -> bool:
        result = self.folder.earlier(student)
        chosen = next((each.file for each in result.overrides if each.file), "") if result else ""
        return (
            basis.suite == self._reads.version
            and self._members[student].graded == self.intake.roll.earlier.members[student].graded
            and self._submissions[student].chosen == chosen
            and self.cache.has(student, basis)
        )

    def grade(self, jobs: int, advance: Callable[[], None], scratch: Path) -> None:
        """Raises GraderFault, with the folder as it was, if a fault would cost earlier marks."""
        self.folder.begin(self.intake.roll.class_list())
        try:
            if self.pending:
                with blaming_absent_packages(self.assignment):
                    self._grade_pending(jobs, advance, scratch)
        except GraderFault as fault:
            if not self.folder.is_new:
                raise GraderFault(
                    f"{clip(str(fault), 1500)} The earlier marks and reports are as they were."
                ) from None
            self.fault = fault
            for student in {each.student for each in self.pending} - self.lines.keys():
                result = unmarked(self.assignment, student, Status.GRADER_ERROR, str(fault))
                self._publish(replace(result, basis=self._bases[student]), b"")
        else:
            if self.pending:
                self._reads.refuse_if_edited()
        for student, basis in self._bases.items():
            if student not in self.lines:
                self._publish(*self.cache.raw(student, basis))

    def _grade_pending(self, jobs: int, advance: Callable[[], None], scratch: Path) -> None:
        lost: dict[str, str] = {}

        def take(marked: "Marked") -> None:
            raw = replace(marked.result, basis=self._bases[marked.result.student])
            if raw.status is not Status.GRADER_ERROR:
                save_reads()
                self.cache.keep(raw, marked.code)
            result = self._publish(raw, marked.code)
            if result.status is Status.GRADER_ERROR and self._had_a_mark(result):
                lost[result.student] = result.problem
            advance()

        with Machine(self.route, self.assignment.config, min(jobs, len(self.pending))) as machine:
            from grader.running.batch import grade_all

            with self._reads.watching(scratch / "reads") as save_reads:
                grade_all(self.assignment, self.pending, machine, take)
        if lost:
            others = f" and {len(lost) - 1} more" if len(lost) > 1 else ""
            raise GraderFault(
                f"The work of {min(lost)}{others} had a mark, and now cannot be graded. "
                f"{lost[min(lost)]} Mend that, or give them a total in the overrides."
            )

    def _had_a_mark(self, result: Result) -> bool:
        """For this very work, so the fault is of the course's or the machine's making."""
        earlier = self.folder.earlier(result.student)
        is_same = earlier and earlier.basis.submission == result.basis.submission
        return bool(earlier and is_same and earlier.score is not None)

    def _publish(self, raw: Result, code: bytes) -> Result:
        student = raw.student
        result = self._finaliser.finalise(
            replace(raw, upload=upload_id(self._members[student].graded)),
            self._submissions[student],
            self.intake.overrides.get(student, ()),
            self.intake.outdated.get(student, {}),
        )
        self.folder.add(result, code)
        self.report.add(result, file_stem(student))
        self._rows[student] = tables.grades_line(result, self.assignment.config)
        self.lines[student] = line_of(result)
        return result

    def stop_early(self) -> None:
        """A first run's finished results are in the folder already, and get a table."""
        if self.folder.is_new:
            table = tables.grades_table(self._rows, self.assignment.config)
            self.folder.finish({"grades.csv": table}, self.intake.roll.class_list())

    def finish(self) -> list[str]:
        """Put the reports in place. Returns the names of the whole class's files."""
        config, column = self.assignment.config, self.intake.column
        files: dict[str, str | bytes] = {"grades.csv": tables.grades_table(self._rows, config)}
        if gone := tuple(each.student for each in self.folder.retire_all_but(self.lines)):
            heading = "Graded before but not in this download, so moved to history/"
            self.notices.append(Notice(heading, gone))
        filled = None
        if column:
            scores = {student: line.score for student, line in self.lines.items()}
            filled = column.fill(scores, config.points)
            files["gradebook.csv"] = filled.content
            self.notices += filled.notices
        elif (self.folder.path / "gradebook.csv").exists():
            heading = "There is no gradebook.csv for these marks. Pass --gradebook to fill one in"
            self.notices.append(Notice(heading))
        files |= self.folder.feedback_zip(
            each
            for student, each in self._submissions.items()
            if self.lines[student].status is not Status.GRADER_ERROR
        )
        changes = self.folder.changes
        changes.sort(key=lambda change: change.student)
        if changes:
            files["changes.csv"] = tables.changes_table(changes)
        files["index.html"] = self.report.page(self.notices, changes)
        self.folder.finish(files, self.intake.roll.class_list())
        if column and filled:
            column.offered(filled)
        return list(files)
