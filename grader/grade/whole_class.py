"""Grades a class into an output folder. This is the whole of `grader grade`."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from grader.confinement.routes import Route
from grader.course.assignment import Assignment
from grader.course.packages import blaming_absent_packages
from grader.errors import GraderFault
from grader.grade.pending import find_pending
from grader.intake.take_in import Job, take_in
from grader.marks.unmarked import unmarked
from grader.processes.pool import SandboxPool
from grader.reports.terminal import progress
from grader.reports.write import Reports
from grader.results import Result, Status
from grader.store.store import Store, open_store
from grader.store.suite_reads import SuiteReads
from grader.store.uploads import ClassList
from grader.submissions.model import Submission
from grader.text import clip


class Interrupted(Exception):
    """The TA pressed Ctrl+C. `kept` is how many results need not be worked out again."""

    def __init__(self, kept: int) -> None:
        self.kept = kept


def grade_class(assignment: Assignment, job: Job, route: Route, jobs: int) -> Reports:
    """Raises GraderFault if the suite is at fault. Earlier marks are then left as they were."""
    with TemporaryDirectory(prefix="grader-") as scratch, open_store(job.out) as store:
        # 1. Take the download, the gradebook and the overrides into the store.
        intake = take_in(assignment, job, Path(scratch), store)
        # 2. Find who has no stored result for their work as it now is.
        reads = SuiteReads(assignment, store.cache, log=Path(scratch, "reads"))
        pending = find_pending(assignment, intake, store, reads.version, route, job.fresh)
        reports, fault = Reports(assignment, store, intake.class_list), None
        try:
            with progress(intake.system, len(pending), len(intake.submissions)) as advance:
                # 3. Grade those, and store each raw result.
                if pending:
                    run = _ClassRun(assignment, store, intake.class_list, reads, reports, advance)
                    fault = run.grade(pending, route, jobs)
                # 4. Write everyone's reports from the store.
                reports.add_the_rest()
        except KeyboardInterrupt:
            reports.stop_early()
            raise Interrupted(len(reports.rows)) from None
        reports.finish(intake.column)
    if fault:
        raise fault
    return reports


@dataclass
class _ClassRun:
    """Grades the pending submissions into the store. `advance` moves the progress bar on."""

    assignment: Assignment
    store: Store
    class_list: ClassList
    reads: SuiteReads
    reports: Reports
    advance: Callable[[], None]

    def grade(self, pending: list[Submission], route: Route, jobs: int) -> GraderFault | None:
        """A fault is raised if the folder has earlier marks, so that none of them is replaced.

        In a new folder it is returned, and is the result of each student who has no other.
        """
        try:
            with (
                blaming_absent_packages(self.assignment),
                SandboxPool(route, self.assignment.config, min(jobs, len(pending))) as pool,
            ):
                self._grade_each(pending, pool)
        except GraderFault as fault:
            if not self.reports.folder.is_new:
                raise GraderFault(
                    f"{clip(str(fault), 1500)} The earlier marks and reports are as they were."
                ) from None
            for student in {each.student for each in pending} - self.reports.rows.keys():
                self._keep(unmarked(self.assignment, student, fault), b"")
            return fault
        self.reads.refuse_if_edited()
        return None

    def _grade_each(self, pending: list[Submission], pool: SandboxPool) -> None:
        # Imported only now, so that NumPy loads in the fork servers while pytest loads here, and
        # so that a run with nothing to grade imports neither.
        from grader.grade.batch import grade_submissions

        lost: dict[str, str] = {}
        results = grade_submissions(self.assignment, pending, pool)
        with self.reads.watching() as save_reads, closing(results):
            for graded in results:
                # First, so that no result is ever stored without the files that it depends on.
                if graded.result.status is not Status.GRADER_ERROR:
                    save_reads()
                self._keep(graded.result, graded.code)
                result = self.reports.add(graded.result.student)
                if result.status is Status.GRADER_ERROR and self._had_a_mark(result):
                    lost[result.student] = result.problem
                self.advance()
        if lost:
            others = f" and {len(lost) - 1} more" if len(lost) > 1 else ""
            raise GraderFault(
                f"The work of {min(lost)}{others} had a mark, and now cannot be graded. "
                f"{lost[min(lost)]} Mend that, or give them a total in the overrides."
            )

    def _keep(self, result: Result, code: bytes) -> None:
        key = self.class_list.members[result.student].result_key
        self.store.cache.keep(replace(result, basis=key), code)

    def _had_a_mark(self, result: Result) -> bool:
        """Whether this very work had a mark before, so that the fault cannot be the student's."""
        earlier = self.store.result_of(result.student)
        if earlier is None or earlier.score is None:
            return False
        return earlier.basis.submission == result.basis.submission
