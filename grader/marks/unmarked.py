"""Makes the result of a submission that has no score, which is never the same as a zero."""

from grader.course.assignment import Assignment
from grader.errors import GraderFault, NeedsAttention
from grader.results import Result, Status
from grader.text import clip


def unmarked(assignment: Assignment, student: str, why: NeedsAttention | GraderFault) -> Result:
    needs_a_person = isinstance(why, NeedsAttention)
    return Result(
        student=student,
        status=Status.NEEDS_ATTENTION if needs_a_person else Status.GRADER_ERROR,
        max_score=assignment.config.points,
        assignment=assignment.name,
        title=assignment.config.title,
        revision=assignment.revision,
        problem=clip(str(why), 1000),
        problem_code=why.code if isinstance(why, NeedsAttention) else None,
    )
