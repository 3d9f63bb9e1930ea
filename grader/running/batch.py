"""Grading a class: the suites are collected once, and each submission gets a clean judge."""

from collections.abc import Callable, Sequence
from functools import partial

import msgspec

from grader.course.assignment import Assignment
from grader.errors import GraderFault
from grader.finding.submission import Submission
from grader.judging.mistakes import load_mistakes
from grader.judging.scripts import Scripts
from grader.judging.suite import Suite, with_suite
from grader.judging.traces import Traces
from grader.results import Status
from grader.running.machine import CAN_FORK, Machine
from grader.running.marker import Marked, Marker
from grader.running.pool import in_forks
from grader.running.proof import DIED, adopt, judge_seconds, prove
from grader.scoring.unmarked import unmarked

_decode = msgspec.msgpack.Decoder(Marked).decode


def grade_all(
    assignment: Assignment,
    submissions: Sequence[Submission],
    machine: Machine,
    take: Callable[[Marked], None],
    detail: int = 60,
) -> None:
    """Call `take` with each result. Raises GraderFault, before any, if the suite is broken."""

    def marker_for(suite: Suite) -> Marker:
        # Read once, and not in each fork.
        _ = suite.reference, assignment.data, assignment.graded_names, assignment.revision
        return Marker(suite, list(load_mistakes(suite)), machine.route, detail)

    def proof(marker: Marker) -> Scripts:
        try:
            return prove(marker, machine.launchers[0])
        except GraderFault:
            # It may be a process that was killed from outside; a broken suite fails again.
            machine.restart(0)
            return prove(marker, machine.launchers[0])

    def run(batch: Sequence[Submission], scripts: Scripts | None, suite: Suite) -> None:
        marker = marker_for(suite)
        adopt(marker, proof(marker) if scripts is None else scripts)
        _mark(marker, batch, machine, take)

    if CAN_FORK:
        with_suite(assignment, partial(run, submissions, None))
        return
    # With no fork, only a new collection keeps one student's cases from the next one's.
    scripts = with_suite(assignment, lambda suite: proof(marker_for(suite)))
    for submission in submissions:
        with_suite(assignment, partial(run, [submission], scripts))


def _mark(
    marker: Marker,
    submissions: Sequence[Submission],
    machine: Machine,
    take: Callable[[Marked], None],
) -> None:
    assignment, traces, troubled = marker.assignment, Traces(marker.suite), False

    def is_clean() -> bool:
        return not troubled and traces.are_absent()

    def work(submission: Submission, slot: int) -> bytes:
        nonlocal troubled
        launcher, student = machine.launchers[slot], submission.student
        try:
            if assignment.config.inputs == "per_student":
                # These inputs are this student's alone, so the reference is still untried on them.
                marker.suite.seed = student
                prove(marker, launcher)
            marked = marker.mark(submission, launcher)
        except GraderFault as fault:
            marked = Marked(unmarked(assignment, student, Status.GRADER_ERROR, str(fault)))
        # After a fault its server is replaced, and after a limit it may hold a huge reply.
        failures = [
            f for q in marked.result.questions for f in (*q.public.failures, *q.hidden.failures)
        ]
        troubled = marked.result.score is None or any(f.cause.loses_question for f in failures)
        return msgspec.msgpack.encode(marked)

    # A fault may be a process that was killed from outside, so each gets a second try.
    for last_try in (False, True):
        faulted = []
        for submission, slot, data in in_forks(
            submissions, machine.jobs, work, judge_seconds(assignment), is_clean
        ):
            marked = _decode(data) if data else None
            if marked is None or marked.result.status is Status.GRADER_ERROR:
                machine.restart(slot)
                if not last_try:
                    faulted.append(submission)
                    continue
            take(
                marked
                or Marked(unmarked(assignment, submission.student, Status.GRADER_ERROR, DIED))
            )
        submissions = faulted
