"""Grades one submission inside Gradescope's container, and writes its `results.json`.

The zip's `run_autograder` starts it with no argument. `setup.sh` starts it with `prepare` while the
image is built, to grade the reference.
"""

import os
import signal
import sys
import time
import traceback
from pathlib import Path

import msgspec

from grader.confinement.jail import build_jail
from grader.confinement.routes import route_hiding
from grader.course.assignment import Assignment, assignment_names, load_assignment
from grader.errors import GraderFault, InputError
from grader.files import write_atomically
from grader.grade.single import grade_one
from grader.gradescope.metadata import SubmissionMetadata, read_metadata
from grader.gradescope.results_json import Json, ResultsJson
from grader.marks.final import with_penalty
from grader.marks.unmarked import unmarked
from grader.results import Result, Status
from grader.submissions.model import Submission

# We stop at this share of Gradescope's time-out, past which the student gets 0 and sees nothing.
_SHARE_OF_TIMEOUT = 0.85


def main() -> None:
    root = Path(os.environ["AUTOGRADER_ROOT"])
    course = root / "source" / "course"
    assignment = load_assignment(course, assignment_names(course)[0])
    if sys.argv[1:] == ["prepare"]:
        _prepare(root, assignment)
    else:
        _run(root, assignment)


def _prepare(root: Path, assignment: Assignment) -> None:
    """Grades the reference, so that a fault fails the build and not a student."""
    # The jail is for a grading machine with no Landlock, and this may not be the one that grades.
    if os.geteuid() == 0:
        build_jail(root / "jail")
    reference = assignment.reference
    result = _grade(root, assignment, Submission("reference", ((reference.name, reference),)))
    print(
        f"The reference: {result.status.value}, {result.score}; confined by {result.confinement}."
    )
    sys.exit(0 if result.status is Status.GRADED else 1)


def _run(root: Path, assignment: Assignment) -> None:
    started = time.monotonic()
    metadata = read_metadata(root / "submission_metadata.json")
    results = ResultsJson(assignment, metadata)

    def write(document: Json) -> None:
        document["execution_time"] = round(time.monotonic() - started, 2)
        write_atomically(root / "results" / "results.json", msgspec.json.encode(document))

    def write_fault(problem: str) -> None:
        write(results.unmarked(unmarked(assignment, metadata.student, GraderFault(problem))))

    if results.is_over_limit:
        write(results.over_limit())
        return
    # In case this process is killed. Unlike the result that `run_autograder` put in place, this one
    # keeps the count of attempts and the earlier mark.
    write_fault("The run was cut short.")
    signal.signal(signal.SIGALRM, _out_of_time)
    seconds = _SHARE_OF_TIMEOUT * 60 * assignment.config.gradescope.timeout_minutes
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        submission = Submission(metadata.student, (("", root / "submission"),))
        result = _grade(root, assignment, submission)
        signal.setitimer(signal.ITIMER_REAL, 0)
        if result.status is Status.GRADED:
            write(results.graded(_with_late_penalty(result, assignment, metadata)))
        else:
            write(results.unmarked(result))
    except Exception as error:
        traceback.print_exc()
        write_fault(str(error))


def _out_of_time(*_: object) -> None:
    raise GraderFault("Grading did not end in time. Raise the time-out, here and on Gradescope.")


def _grade(root: Path, assignment: Assignment, submission: Submission) -> Result:
    route, jail = route_hiding([root / "source", root / "results"]), root / "jail"
    return grade_one(assignment, submission, route, jail if jail.is_dir() else None)


def _with_late_penalty(
    result: Result, assignment: Assignment, metadata: SubmissionMetadata
) -> Result:
    late = assignment.config.late
    if late and metadata.submitted and (due := metadata.due or late.due_time):
        return with_penalty(result, late, metadata.submitted, due)
    return result


if __name__ == "__main__":
    try:
        main()
    except (GraderFault, InputError) as error:
        print(f"Grader error: {error}", file=sys.stderr)
        # A fault must fail the build. A run exits 0, since its results.json reports the fault.
        sys.exit(1 if "prepare" in sys.argv else 0)
