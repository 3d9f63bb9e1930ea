"""One run of `grade`: only what changed is graded, and every report is brought up to date."""

import io
import sys
import zipfile
from collections.abc import Callable
from importlib.metadata import version
from typing import TYPE_CHECKING

from msgspec.structs import replace

from grader.confining.routes import ENGINE, Route
from grader.course.assignment import Assignment, digest, visible_files
from grader.errors import GraderFault
from grader.files import write_atomically
from grader.finding.submission import Submission
from grader.gradebook.filling import fill
from grader.gradebook.overrides import BLANK
from grader.reporting import tables
from grader.reporting.class_report import ClassReport
from grader.reporting.folder import OutputFolder, file_stem
from grader.reporting.summary import Line, line_of
from grader.results import Basis, Notice, Result, Status
from grader.running.intake import OVERRIDES, Intake, Job
from grader.running.machine import Machine
from grader.scoring.final import Finaliser
from grader.scoring.unmarked import unmarked

if TYPE_CHECKING:
    from grader.running.marker import Marked


def engine_fingerprint(route: Route) -> str:
    """With the route, since a mark got unconfined must not pass for a confined one."""
    python = ".".join(map(str, sys.version_info[:2]))
    code = digest(visible_files(ENGINE))[:12]
    return f"{code} python {python} numpy {version('numpy')} {route.value}"


class ClassRun:
    def __init__(
        self, assignment: Assignment, job: Job, intake: Intake, folder: OutputFolder, route: Route
    ) -> None:
        self.assignment, self.job, self.intake, self.folder = assignment, job, intake, folder
        self.route, self.store = route, folder.store
        self.lines: dict[str, Line] = {}
        self.notices = list(intake.notices)
        self.report = ClassReport(assignment)
        self.fault: GraderFault | None = None
        self._rows: dict[str, str] = {}
        self._reveal = (
            self.store.recall("reveal", bool, False) if job.reveal is None else job.reveal
        )
        self._finaliser = Finaliser(assignment, self._reveal)
        intake.roll.keep_added_file()
        self._submissions = intake.roll.present
        engine = engine_fingerprint(route)
        self._bases = {
            student: intake.roll.kept.get(student)
            or Basis(intake.roll.fingerprint(student), assignment.fingerprint, engine)
            for student in self._submissions
        }
        self.pending = [
            submission
            for student, submission in self._submissions.items()
            if student not in intake.roll.kept
            and (job.fresh or not self.store.has(student, self._bases[student]))
        ]

    def grade(self, jobs: int, advance: Callable[[], None]) -> None:
        self._remember()
        if self.pending:
            self._grade_pending(jobs, advance)
        for student, basis in self._bases.items():
            if student in self.lines:
                continue
            if self.store.has(student, basis):
                self._publish(*self.store.raw(student, basis))
            else:
                problem = "An earlier run did not grade this. Give its file again."
                self._publish(self._fault(student, problem), b"")

    def _remember(self) -> None:
        self.store.note("assignment", self.assignment.name)
        if self.job.overrides:
            self.store.note("overrides", str(self.job.overrides.resolve()))
        if not (self.folder.path / OVERRIDES).exists():
            write_atomically(self.folder.path / OVERRIDES, BLANK)
        self.store.note("reveal", self._reveal)
        if self._reveal:
            heading = "Feedback shows students their failing hidden cases (--no-reveal hides them)"
            self.notices.append(Notice(heading, needs_action=False))
        if gone := tuple(self.intake.roll.gone):
            heading = "Graded before but not in this download, so moved to history/"
            self.notices.append(Notice(heading, gone))
        for student in gone:
            self.folder.retire(student)
        self.intake.roll.save(self.store, self._bases)

    def _grade_pending(self, jobs: int, advance: Callable[[], None]) -> None:
        def take(marked: "Marked") -> None:
            raw = replace(marked.result, basis=self._bases[marked.result.student])
            if raw.status is not Status.GRADER_ERROR:
                self.store.keep(raw, marked.code)
            self._publish(raw, marked.code)
            advance()

        try:
            with Machine(
                self.route, self.assignment.config, min(jobs, len(self.pending))
            ) as machine:
                from grader.running.batch import grade_all

                grade_all(self.assignment, self.pending, machine, take)
        except GraderFault as fault:
            self.fault = fault
            for submission in self.pending:
                if submission.student not in self.lines:
                    self._publish(self._fault(submission.student, str(fault)), b"")

    def _fault(self, student: str, problem: str) -> Result:
        result = unmarked(self.assignment, student, Status.GRADER_ERROR, problem)
        return replace(result, basis=self._bases[student])

    def _publish(self, raw: Result, code: bytes) -> None:
        student = raw.student
        overrides = self.intake.overrides.get(student, ())
        result = self._finaliser.finalise(raw, self._submissions[student], overrides)
        self.folder.add(result, code)
        self.report.add(result, file_stem(student))
        self._rows[student] = tables.grades_line(result, self.assignment.config)
        self.lines[student] = line_of(result)

    def stop_early(self) -> None:
        """Each finished result is on disk already. An earlier run's whole table is worth more."""
        if not (self.folder.path / "grades.csv").exists():
            table = tables.grades_table(self._rows, self.assignment.config)
            write_atomically(self.folder.path / "grades.csv", table)

    def finish(self) -> list[str]:
        """Returns the names of the files that it wrote."""
        files: dict[str, str | bytes] = {
            "grades.csv": tables.grades_table(self._rows, self.assignment.config)
        }
        if self.intake.book and self.intake.matching:
            scores = {student: line.score for student, line in self.lines.items()}
            written = self.store.recall("written", dict[str, list[str]], {})
            points, forced = self.assignment.config.points, self.job.replace_marks
            filled = fill(
                self.intake.book,
                self.intake.matching,
                scores,
                points,
                written,
                forced,
                self.job.replace_mark,
            )
            self.store.note("written", filled.written)
            files["gradebook.csv"] = filled.content
            self.notices += filled.notices
        elif (self.folder.path / "gradebook.csv").exists():
            heading = "There is no gradebook.csv for these marks. Pass --gradebook to fill one in"
            self.notices.append(Notice(heading))
        if takers := [s for s in self._submissions.values() if s.feedback_name]:
            files["feedback.zip"] = self._feedback_zip(takers)
        changes = self.folder.changes
        changes.sort(key=lambda change: change.student)
        if changes:
            files["changes.csv"] = tables.changes_table(changes)
        files["index.html"] = self.report.page(self.notices, changes)
        self.folder.finish(files)
        return list(files)

    def _feedback_zip(self, takers: list[Submission]) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for submission in takers:
                if self.lines[submission.student].status is not Status.GRADER_ERROR:
                    page = self.folder.path / self.folder.name("feedback", submission.student)
                    archive.write(page, submission.feedback_name)
        return buffer.getvalue()
