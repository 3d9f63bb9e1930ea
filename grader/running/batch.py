"""Grading a class: the suites are collected once, and each submission gets a clean judge."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import msgspec

from grader.course.assignment import Assignment
from grader.errors import GraderFault
from grader.finding.submission import Submission
from grader.judging.mistakes import load_mistakes
from grader.judging.suite import Plan, Suite, with_suite
from grader.results import Status
from grader.running.machine import CAN_FORK, Machine
from grader.running.marker import Marked, Marker
from grader.running.pool import in_forks
from grader.running.proof import (
    DIED,
    Experiment,
    check_reference,
    in_a_fork,
    jobs_for,
    judge_seconds,
    prove,
)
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
        _ = suite.reference, assignment.data, assignment.revision
        _ = assignment.graded_names, assignment.constants
        return Marker(suite, list(load_mistakes(suite)), machine.route, detail)

    def proof(afresh: Callable[[Experiment], Any]) -> Plan:
        try:
            return prove(afresh, machine.launchers[0])
        except GraderFault:
            # It may be a process that was killed from outside; a broken suite fails again.
            machine.restart(0)
            return prove(afresh, machine.launchers[0])

    def run(batch: Sequence[Submission], plan: Plan | None, suite: Suite) -> None:
        marker = marker_for(suite)
        suite.adopt(plan or proof(partial(in_a_fork, marker)))
        _mark(marker, batch, machine, take)

    if CAN_FORK:
        with_suite(assignment, partial(run, submissions, None))
        return
    # With no fork, only a new collection keeps one student's cases from the next one's.
    plan = proof(lambda work: with_suite(assignment, lambda suite: work(marker_for(suite))))
    for submission in submissions:
        with_suite(assignment, partial(run, [submission], plan))


def _mark(
    marker: Marker,
    submissions: Sequence[Submission],
    machine: Machine,
    take: Callable[[Marked], None],
) -> None:
    assignment, jobs = marker.assignment, jobs_for(marker.suite, machine)

    def work(submission: Submission, slot: int) -> bytes:
        launcher, student = machine.launchers[slot], submission.student
        try:
            if assignment.config.inputs == "per_student":
                # These inputs are this student's alone, so the reference is still untried on them.
                marker.suite.seed = student
                in_a_fork(marker, partial(check_reference, launcher))
            marked = marker.mark(submission, launcher)
        except GraderFault as fault:
            marked = Marked(unmarked(assignment, student, Status.GRADER_ERROR, str(fault)))
        return msgspec.msgpack.encode(marked)

    # A fault may be a process that was killed from outside, so each gets a second try.
    for last_try in (False, True):
        faulted = []
        for submission, slot, data in in_forks(submissions, jobs, work, judge_seconds(assignment)):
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
