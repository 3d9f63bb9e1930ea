"""From one submission to its result."""

from collections.abc import Iterable

import msgspec

from grader.confining.process import Launcher
from grader.confining.routes import Route
from grader.confining.session import Session
from grader.course.assignment import Assignment, is_module, visible_files
from grader.course.packages import check_failed_import
from grader.errors import GraderFault, NeedsAttention
from grader.finding.choosing import prepare
from grader.finding.submission import Submission, Work
from grader.judging.judge import Finding, Judge
from grader.judging.mistakes import Version
from grader.judging.suite import Suite, locate
from grader.results import Cause, Checks, Failure, Result, Status
from grader.scoring.doubts import flags_for, notes_for
from grader.scoring.marks import mark, total
from grader.scoring.unmarked import unmarked
from grader.text import clip, to_text


class Marked(msgspec.Struct):
    result: Result
    code: bytes = b""


def staff_work(assignment: Assignment, source: str) -> Work:
    """The course's own code as a submission, with the helper modules beside the reference.

    Where one completes a module of the handout, only the reference itself gets it.
    """
    is_reference = source == to_text(assignment.reference.read_bytes())
    helpers = {
        name: path.read_bytes()
        for name, path in visible_files(assignment.reference.parent).items()
        if is_module(name) and name != "mistakes.py" and not name.startswith("alternatives/")
        if is_reference or name not in assignment.data
    }
    name = assignment.reference.name
    return Work(name, name, {**helpers, name: source.encode()})


def first_failure(findings: dict[str, Finding]) -> str:
    for finding in findings.values():
        for failure in (
            *finding.public.failures,
            *(finding.own.checks.failures if finding.own else ()),
        ):
            return failure_words(failure)
    return ""


def lacked_a_package(checked: Iterable[Checks]) -> bool:
    return any(f.cause is Cause.MISSING_PACKAGE for checks in checked for f in checks.failures)


def failure_words(failure: Failure) -> str:
    """One line for the staff, about a case that the course's own code failed."""
    values = f"expected {failure.expected}, got {failure.got}" if failure.expected else ""
    details = filter(None, [failure.message, values, *failure.traceback[-1:]])
    return " ".join([f"{failure.case} ({failure.cause.value.replace('_', ' ')}).", *details])


class Marker:
    def __init__(
        self, suite: Suite, versions: list[Version], route: Route, detail: int = 60
    ) -> None:
        self.suite, self.versions, self.route, self.detail = suite, versions, route, detail
        self.assignment = suite.assignment

    def judge(
        self, work: Work, launcher: Launcher, versions: list[Version]
    ) -> tuple[dict[str, Finding], Session]:
        session = Session(launcher, self.assignment, work)
        try:
            session.open()
            judge = Judge(self.suite, versions, session, detail=self.detail)
            return judge.judge(session.end_public), session
        finally:
            session.close()

    def mark(self, submission: Submission, launcher: Launcher) -> Marked:
        assignment, student, code = self.assignment, submission.student, b""
        try:
            work = prepare(submission, assignment)
            code = work.code
            findings, session = self.judge(work, launcher, self.versions)
            self._own_up_to_packages(findings, work)
        except NeedsAttention as error:
            return Marked(unmarked(assignment, student, Status.NEEDS_ATTENTION, str(error)), code)
        except Exception as error:
            problem = (
                str(error)
                if isinstance(error, GraderFault)
                else locate(error, assignment.public.parents[1])
            )
            return Marked(unmarked(assignment, student, Status.GRADER_ERROR, problem), code)
        questions = mark(assignment.config, findings)
        public = {name: finding.public for name, finding in findings.items()}
        result = Result(
            student=student,
            status=Status.GRADED,
            score=total(questions),
            raw_score=total(questions),
            max_score=assignment.config.points,
            questions=questions,
            assignment=assignment.name,
            title=assignment.config.title,
            revision=assignment.revision,
            file=clip(work.path),
            notes=notes_for(session, public),
            flags=flags_for(session, questions),
            confinement=self.route.value,
        )
        return Marked(result, code)

    def _own_up_to_packages(self, findings: dict[str, Finding], work: Work) -> None:
        """A package that the assignment promises, and this machine lacks, is our fault."""
        if lacked_a_package(finding.best.checks for finding in findings.values() if finding.best):
            files = {**self.assignment.data, **work.files, f"{self.assignment.name}.py": work.code}
            check_failed_import(self.assignment.config, files)
