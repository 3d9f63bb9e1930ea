"""Grading the reference as a student. If it loses anything, no mark can be trusted."""

import pickle

from grader.confining.process import Launcher
from grader.course.assignment import Assignment
from grader.errors import GraderFault, NeedsAttention
from grader.judging.scripts import Scripts
from grader.running.marker import Marker, first_failure, staff_work
from grader.running.pool import in_forks
from grader.text import to_text

DIED = "The judge was killed, or a test ran without end."


def judge_seconds(assignment: Assignment) -> float:
    """A judge's own CPU time: mostly it waits, but it also serves the student's call-backs."""
    return 20 + 2 * assignment.config.limits.seconds * len(assignment.config.questions)


def prove(marker: Marker, launcher: Launcher) -> Scripts:
    def work(_: object, slot: int) -> bytes:
        # Pickled by our own judge: a script holds the suite's values, and nothing of a sandbox's.
        try:
            return pickle.dumps(_grade_reference(marker, launcher))
        except (GraderFault, OSError) as fault:
            return pickle.dumps(str(fault))

    [(_, _, data)] = in_forks([True], 1, work, judge_seconds(marker.assignment))
    outcome: str | Scripts = pickle.loads(data) if data else DIED
    if isinstance(outcome, str):
        raise GraderFault(outcome)
    return outcome


def _grade_reference(marker: Marker, launcher: Launcher) -> Scripts:
    """Returns each case's script, for `adopt`."""
    marker.suite.recording = True
    assignment = marker.assignment
    for name, cases in marker.suite.hidden.items():
        if not cases and assignment.config.questions[name].points:
            raise GraderFault(f"The question {name} has no hidden case in test_hidden.py.")
    work = staff_work(assignment, to_text(assignment.reference.read_bytes()))
    try:
        findings, _ = marker.judge(work, launcher, [], forbid=False)
    except NeedsAttention as error:
        raise GraderFault(f"The reference cannot be loaded. {error}") from None
    if failure := first_failure(findings):
        raise GraderFault(f"The reference fails {failure}")
    return [case.script for case in marker.suite.cases()]


def adopt(marker: Marker, scripts: Scripts) -> None:
    marker.suite.recording = False
    for case, script in zip(marker.suite.cases(), scripts, strict=True):
        case.script = script
