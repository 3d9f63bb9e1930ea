"""Grades one submission with no output folder, for `grader explain` and for Gradescope."""

from pathlib import Path

from grader.confinement.routes import Route
from grader.course.assignment import Assignment
from grader.processes.pool import SandboxPool
from grader.results import Result
from grader.submissions.model import Submission


def grade_one(
    assignment: Assignment,
    submission: Submission,
    route: Route,
    jail: Path | None = None,
    detail: int | None = None,
) -> Result:
    with SandboxPool(route, assignment.config, 1, jail) as pool:
        # Imported only now, so that NumPy loads in the fork server while pytest loads here.
        from grader.grade.batch import grade_submissions

        [graded] = grade_submissions(assignment, [submission], pool, detail)
    return graded.result
