"""Grades one submission. Every command that gives a mark comes through `grade_submission`."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

import msgspec

from grader.causes import Cause
from grader.confinement.routes import Route
from grader.course.assignment import Assignment
from grader.course.packages import check_failed_import
from grader.diagnose.carry_forward import carry_errors_forward
from grader.diagnose.diagnosis import Diagnosis, Finding
from grader.diagnose.mistakes import MistakeVariant
from grader.errors import GraderFault, NeedsAttention, locate
from grader.judge.judge import Judge
from grader.judge.suite import Suite
from grader.marks.doubts import flags_for, notes_for
from grader.marks.score import score_questions, total
from grader.marks.unmarked import unmarked
from grader.processes.launcher import Launcher
from grader.processes.session import SandboxSession
from grader.results import QuestionResult, Result, Status
from grader.submissions.choose import choose_work
from grader.submissions.model import Submission, Work
from grader.text import clip


@dataclass(frozen=True)
class GradingSetup:
    """What is the same for every submission of one run."""

    suite: Suite
    variants: Sequence[MistakeVariant]
    route: Route
    # How many numbers of each hidden input are kept for the staff to see.
    detail: int


class Graded(msgspec.Struct):
    """A submission's result before overrides and lateness, and the code that it is for."""

    result: Result
    code: bytes = b""


def grade_submission(submission: Submission, setup: GradingSetup, launcher: Launcher) -> Graded:
    """Where it cannot be marked, by our fault or not, the result has no score and says why."""
    assignment, student, code = setup.suite.assignment, submission.student, b""
    try:
        # 1. Choose which of the student's files is the answer.
        work = choose_work(submission, assignment)
        code = work.code
        with closing(SandboxSession(launcher, assignment, work)) as sandbox:
            # 2. Load it in a sandbox.
            sandbox.load()
            # 3. Judge its cases, and 4. diagnose those that fail.
            judge = Judge(setup.suite, sandbox, detail=setup.detail)
            findings = judge_and_diagnose(judge, setup.variants)
        _raise_if_we_lack_a_package(assignment, work, findings)
    except (NeedsAttention, GraderFault) as why:
        return Graded(unmarked(assignment, student, why), code)
    except Exception as error:
        fault = GraderFault(locate(error, assignment.course))
        return Graded(unmarked(assignment, student, fault), code)
    # 5. Score each question.
    questions = score_questions(assignment.config, findings)
    return Graded(_result(student, questions, sandbox, setup.route), code)


def judge_and_diagnose(judge: Judge, variants: Sequence[MistakeVariant]) -> dict[str, Finding]:
    """Run every question's cases, and find out why any fail.

    All the public checks come before the first hidden input, which the student's code could echo.
    So whatever that code said during them is safe to show.
    """
    diagnosis, questions = Diagnosis(judge, variants), judge.config.marking_order()
    for name in questions:
        diagnosis.add_public(judge.run_public(name))
    judge.backend.end_public()
    for name in questions:
        diagnosis.add_hidden(judge.run_hidden(name))
    carry_errors_forward(judge, diagnosis)
    return diagnosis.findings


def _raise_if_we_lack_a_package(
    assignment: Assignment, work: Work, findings: dict[str, Finding]
) -> None:
    """If the assignment allows a package that this machine lacks, the fault is ours."""
    if any(Cause.MISSING_PACKAGE in finding.best.checks.causes for finding in findings.values()):
        files = {**assignment.data, **work.files, f"{assignment.name}.py": work.code}
        check_failed_import(assignment.config, files)


def _result(
    student: str, questions: tuple[QuestionResult, ...], sandbox: SandboxSession, route: Route
) -> Result:
    assignment = sandbox.assignment
    return Result(
        student=student,
        status=Status.GRADED,
        score=total(questions),
        raw_score=total(questions),
        max_score=assignment.config.points,
        questions=questions,
        assignment=assignment.name,
        title=assignment.config.title,
        revision=assignment.revision,
        file=clip(sandbox.work.entry_point),
        notes=notes_for(sandbox, {question.name: question.public for question in questions}),
        flags=flags_for(sandbox, questions),
        confinement=route.value,
    )
