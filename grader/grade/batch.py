"""Grades many submissions in parallel. The suites are collected once, and each judge is a fork."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing

import msgspec

from grader.course.assignment import Assignment
from grader.diagnose.mistakes import load_mistakes
from grader.errors import GraderFault
from grader.grade.proof import DIED, check_reference, jobs_for, judge_seconds, prove
from grader.grade.submission import Graded, GradingSetup, grade_submission
from grader.judge.judge import USUAL_DETAIL
from grader.judge.suite import Plan, Suite, open_suite
from grader.marks.unmarked import unmarked
from grader.processes.forks import in_forks
from grader.processes.pool import CAN_FORK, SandboxPool
from grader.results import Status
from grader.submissions.model import Submission

_decode = msgspec.msgpack.Decoder(Graded).decode


def grade_submissions(
    assignment: Assignment,
    submissions: Sequence[Submission],
    pool: SandboxPool,
    detail: int | None = None,
) -> Generator[Graded, None, None]:
    """Yield each result as it is ready. Raises GraderFault, before any, if the suite is broken.

    The suite is open until the last has been taken, so close the generator if you stop early.
    """
    if CAN_FORK:
        with open_suite(assignment) as suite:
            setup = _set_up(suite, pool, detail)
            suite.adopt(_prove_twice(assignment, pool, suite))
            yield from _grade_in_forks(submissions, setup, pool)
        return
    # With no fork, only a new collection keeps one student's cases from the next one's.
    plan = _prove_twice(assignment, pool, None)
    for submission in submissions:
        with open_suite(assignment) as suite:
            setup = _set_up(suite, pool, detail)
            suite.adopt(plan)
            yield from _grade_in_forks([submission], setup, pool)


def _set_up(suite: Suite, pool: SandboxPool, detail: int | None) -> GradingSetup:
    # These are worked out on first use. Doing so here spares each fork the work.
    assignment = suite.assignment
    _ = suite.reference, assignment.data, assignment.revision
    _ = assignment.graded_names, assignment.constants
    return GradingSetup(suite, load_mistakes(suite), pool.route, detail or USUAL_DETAIL)


def _prove_twice(assignment: Assignment, pool: SandboxPool, suite: Suite | None) -> Plan:
    """The first try may fail because a process was killed. A broken suite fails both."""
    try:
        return prove(assignment, pool.launchers[0], suite)
    except GraderFault:
        pool.restart(0)
        return prove(assignment, pool.launchers[0], suite)


def _grade_in_forks(
    submissions: Sequence[Submission], setup: GradingSetup, pool: SandboxPool
) -> Iterator[Graded]:
    suite, assignment = setup.suite, setup.suite.assignment

    def in_fork(submission: Submission, slot: int) -> bytes:
        launcher = pool.launchers[slot]
        try:
            if assignment.config.inputs == "per_student":
                # These inputs are this student's alone, so the reference is still untried on them.
                suite.seed = submission.student
                check_reference(suite, launcher)
            graded = grade_submission(submission, setup, launcher)
        except GraderFault as fault:
            graded = Graded(unmarked(assignment, submission.student, fault))
        # Encoded here, so that a result which cannot be stored fails this one submission alone.
        return msgspec.msgpack.encode(graded)

    # A fault may be a process that was killed from outside, so each gets a second try.
    for is_last_try in (False, True):
        faulted = []
        forks = in_forks(submissions, jobs_for(suite, pool), in_fork, judge_seconds(assignment))
        with closing(forks):
            for submission, slot, data in forks:
                if data:
                    graded = _decode(data)
                else:
                    graded = Graded(unmarked(assignment, submission.student, GraderFault(DIED)))
                if graded.result.status is Status.GRADER_ERROR:
                    pool.restart(slot)
                    if not is_last_try:
                        faulted.append(submission)
                        continue
                yield graded
        submissions = faulted
