"""Turns a raw result into the final one: the staff's overrides, then the late penalty.

It always starts from the raw result, so a moved deadline or a withdrawn override needs no regrade.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from grader.causes import Problem
from grader.course.assignment import Assignment
from grader.course.config import Late
from grader.course.times import last_moment
from grader.marks.score import score_text, total
from grader.results import Lateness, Override, Result, Status
from grader.submissions.model import IdKind, Submission

_SAY_WHEN = "No penalty was applied; give the time as `submitted` in the overrides."
_UNDECIDED = "The staff set a mark for an earlier upload, and have to decide whether it stands."
_STALE_TIME = (
    "The upload is newer than the gradebook export that gives its hand-in time, so it may be late. "
    "Export the gradebook again."
)
_WORKSHEET = "Moodle's download gives no hand-in time. Pass its grading worksheet as --gradebook."


class Finaliser:
    """Applies overrides and one assignment's late policy, and flags what a person must check."""

    def __init__(self, assignment: Assignment, reveal: bool) -> None:
        self.assignment, self.reveal = assignment, reveal
        self.late = assignment.config.late
        self.zone, self.due = (self.late.zone, self.late.due_time) if self.late else (None, None)

    def finalise(
        self,
        raw: Result,
        submission: Submission,
        overrides: Sequence[Override],
        outdated: Mapping[Override, str],
        is_time_stale: bool,
    ) -> Result:
        """The result that the reports show.

        `outdated` has those of the overrides that were made for another upload, each with its file
        and line. `is_time_stale` is as in `store.uploads.Member`.
        """
        if is_time_stale and self.late and not any(each.submitted for each in overrides):
            submission = submission.with_flag(_STALE_TIME)
        result = self._apply(raw, submission, overrides)
        if marks := {each: row for each, row in outdated.items() if each.mark is not None}:
            others = [replace(each, mark=None) if each in marks else each for each in overrides]
            return _undecided(result, self._apply(raw, submission, others), marks.values())
        if self.late and (rows := [where for each, where in outdated.items() if each.submitted]):
            return _flagged(
                result,
                f"The upload has changed since its `submitted` time was given in {rows[0]}. "
                f"Correct the time or, if it still holds, put {raw.upload} under `upload`.",
            )
        return result

    def _apply(self, raw: Result, submission: Submission, overrides: Sequence[Override]) -> Result:
        """The final result if all of these overrides hold."""
        result = replace(
            raw,
            title=self.assignment.config.title,
            revision=self.assignment.revision,
            name=submission.name,
            flags=submission.flags,
            overrides=tuple(overrides),
            revealed=self.reveal,
        )
        if result.problem_code is Problem.RIVAL_ANSWERS:
            result = _flagged(result, "Name the one to grade as `file` in the overrides.")
        if not self.late and any(each.due or each.submitted for each in overrides):
            result = _flagged(result, "Its dates in the overrides do nothing: `late` is not set.")
        marks = {each.question: each.mark for each in overrides if each.mark is not None}
        set_total = marks.pop("", None)
        if marks:
            result = _with_marks(result, marks, has_total=set_total is not None)
        if set_total is not None:
            return replace(result, status=Status.GRADED, score=set_total)
        # The raw flags say that we may have cost marks. They go once the staff have given a mark
        # wherever one was lost.
        if any(q.score < q.max_score and q.name not in marks for q in raw.questions):
            result = replace(result, flags=(*result.flags, *raw.flags))
        if self.late and result.status is Status.GRADED:
            return self._with_lateness(result, self.late, submission, overrides)
        return result

    def _with_lateness(
        self, result: Result, late: Late, submission: Submission, overrides: Sequence[Override]
    ) -> Result:
        """Take off the late penalty or, if a time that it needs is unknown, flag that instead."""
        due = next((datetime.fromisoformat(o.due) for o in overrides if o.due), self.due)
        given = next((datetime.fromisoformat(o.submitted) for o in overrides if o.submitted), None)
        time = given or submission.time
        if due is None:
            return _flagged(result, "No late penalty was applied, since `late.due` is not set.")
        if time is None:
            if submission.late is False:
                return result
            if IdKind.PARTICIPANT in dict(submission.ids):
                return _flagged(result, f"{_WORKSHEET} {_SAY_WHEN}")
            known = "Marked late, but the" if submission.late else "The"
            return _flagged(result, f"{known} download gives no hand-in time. {_SAY_WHEN}")
        if time.tzinfo is None and self.zone is None:
            why = "The download's times have no zone, so no late penalty was applied."
            return _flagged(result, f"{why} Set `late.timezone`.")
        time = time.replace(tzinfo=time.tzinfo or self.zone)
        if submission.late and self.due and time <= self.due:
            result = _flagged(result, "Marked late, but its hand-in time is before the deadline.")
        result = with_penalty(result, late, time, due)
        if result.late and submission.time_doubt and not given:
            fix = "If the code came earlier, give that time as `submitted` in the overrides."
            return _flagged(result, f"{submission.time_doubt} {fix}")
        return result


def _undecided(overridden: Result, without: Result, rows: Iterable[str]) -> Result:
    """No score, until the staff say whether the marks that `rows` set hold for the new upload."""
    if overridden.score is None and without.score is None:
        return overridden  # there is nothing to decide until it can be graded
    flag = (
        "The upload has changed since its mark was overridden. It gets "
        f"{score_text(overridden.score)} with the override and {score_text(without.score)} "
        f"without. To keep the override, put {without.upload} under `upload` in "
        f"{' and '.join(rows)}; to drop it, delete the row."
    )
    return replace(
        _flagged(without, flag),
        status=Status.NEEDS_ATTENTION if without.score is not None else without.status,
        score=None,
        raw_score=None,
        problem=without.problem or _UNDECIDED,
        problem_code=without.problem_code if without.problem else Problem.OUTDATED_OVERRIDE,
        overrides=overridden.overrides,
    )


def _with_marks(result: Result, marks: dict[str, float], has_total: bool) -> Result:
    """With the marks that the staff gave for single questions."""
    if not result.questions:
        why = "It has no marks by question to override. Give a total, or the file to grade."
        return result if has_total else _flagged(result, why)
    questions = tuple(
        replace(q, score=marks[q.name], score_before_override=q.score) if q.name in marks else q
        for q in result.questions
    )
    return replace(result, questions=questions, score=total(questions), raw_score=total(questions))


def _flagged(result: Result, flag: str) -> Result:
    return replace(result, flags=(*result.flags, flag))


def with_penalty(result: Result, late: Late, submitted: datetime, due: datetime) -> Result:
    """Each day begun after `due` costs a share of the raw score, unless within the grace period."""
    # As timestamps: subtracting two times of one zone would ignore a change of the clocks.
    seconds = submitted.timestamp() - due.timestamp()
    if result.raw_score is None or seconds <= late.grace_minutes * 60:
        return replace(result, score=result.raw_score, late=None)
    days = _days_begun(submitted, due.astimezone(late.zone or due.tzinfo))
    percent = min(days * late.percent_per_day, late.max_percent)
    score = min(result.raw_score, round(result.raw_score * (100 - percent) / 100, 2))
    return replace(
        result, score=score, late=Lateness(days, percent, submitted.isoformat(), due.isoformat())
    )


def _days_begun(submitted: datetime, due: datetime) -> int:
    """How many days late, counting one that has only begun.

    A day ends when the clocks of `due`'s zone show its time again, which may take 23 or 25 hours.
    """
    days = max(1, (submitted - due).days - 1)
    while last_moment(due + timedelta(days=days)).timestamp() < submitted.timestamp():
        days += 1
    return days
