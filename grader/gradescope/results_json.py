"""Lays out `results.json`: which entries it has, and who sees each one when.

What it says to the student comes from `reports/student_view.py`. Every text is marked as plain,
so that a student's own can never become markup. Gradescope calls the entries "tests".
"""

from datetime import datetime, timedelta
from typing import Any

from grader.course.assignment import Assignment
from grader.gradescope.metadata import EXTRA_DATA_KEY, AttemptHistory, SubmissionMetadata
from grader.reports import staff_view, student_view
from grader.results import QuestionResult, Result, Status

Json = dict[str, Any]

# In characters. Gradescope is seen to cut an entry's output at about 100,000.
_MOST_FOR_STUDENT, _MOST_FOR_STAFF = 6000, 60_000
_WIDTH = 100
_NEEDS_STAFF = "NEEDS STAFF"
_CHECK_THIS_MARK = f"{_NEEDS_STAFF}: check this mark"
_CAUSE = "For staff: the cause"
_TOTAL_TAG, _STAFF_TAG = "total", "needs_staff"


class ResultsJson:
    """Makes the result of one attempt, whether it was graded, got no mark, or is over the limit."""

    def __init__(self, assignment: Assignment, metadata: SubmissionMetadata) -> None:
        self._assignment, self._config, self._metadata = assignment, assignment.config, metadata
        self._history = AttemptHistory(metadata.earlier)
        # The visibility of every entry that gives away a mark.
        self._with_marks = self._config.gradescope.hidden_marks
        self._used = self._attempts_used()

    @property
    def is_over_limit(self) -> bool:
        attempts = self._config.attempts
        return attempts is not None and len(self._used) >= attempts.limit

    def graded(self, result: Result) -> Json:
        assert result.score is not None
        entries = [self._total(result.score, is_late=result.late is not None)]
        if result.notes:
            entries.append(_entry("Notes on your file", "\n".join(result.notes), "visible", True))
        for number, question in enumerate(result.questions, 1):
            if question.public.total:
                entries.append(self._public_checks(question, f"{number}.1"))
            entries.append(self._mark(question, f"{number}.2"))
        if result.late:
            entries.append(self._late_penalty(result))
        if result.flags:
            # Hidden, since it tells that marks were lost, and may quote a hidden input.
            doubts = "\n".join(result.flags)
            entries.append(_entry(_CHECK_THIS_MARK, doubts, "hidden", False, tags=[_STAFF_TAG]))
        entries.append(self._hidden_cases(result))
        heading = student_view.graded_heading(result, self._config.attempts, len(self._used) + 1)
        record = self._record(result.status.value, counted=True)
        return _document(result.score, heading, entries, record)

    def unmarked(self, result: Result) -> Json:
        """Gradescope must have a score, so the last counted one is repeated in place of a zero."""
        status = result.status.value
        entries = [
            _needs_staff(status, student_view.resubmit_words(result)),
            _entry(_CAUSE, result.problem, "hidden", False),
        ]
        heading = student_view.unmarked_heading(result, self._history.standing is not None)
        return self._with_standing_mark(status, heading, entries)

    def over_limit(self) -> Json:
        """For an attempt that is not graded, because the student has none left."""
        attempts, standing = self._config.attempts, self._history.standing
        assert attempts and standing
        again = None
        if attempts.per_hours:
            again = self._used[-attempts.limit] + timedelta(hours=attempts.per_hours, minutes=1)
        entries = []
        if self._history.standing_suite not in (None, self._assignment.fingerprint):
            made = standing.time.strftime(student_view.TIME_FORMAT)
            todo = (
                "The suite has changed since this mark was given. "
                f"Staff: make the attempt of {made} the active one, and rerun it."
            )
            entries.append(_needs_staff("stale mark", todo))
        heading = student_view.over_limit_heading(attempts, standing.time, again)
        return self._with_standing_mark("over_limit", heading, entries)

    def _attempts_used(self) -> list[datetime]:
        """The times of the earlier attempts that count towards the limit."""
        attempts, now = self._config.attempts, self._metadata.submitted
        times = [attempt.time for attempt in self._history.counted]
        if not attempts or not times:
            return []
        if now is None and attempts.per_hours is not None:
            return []  # there is no telling which of them fall in the period
        return attempts.used(times, now or times[-1])

    def _total(
        self, score: float, is_late: bool = False, repeated_from: datetime | None = None
    ) -> Json:
        """Gradescope shows a student no total while any entry is hidden, and the staff's always is.

        This entry has no score of its own, so the others still add up to the total.
        """
        points = self._config.points
        title, words = student_view.mark_words(
            score, points, is_late=is_late, repeated_from=repeated_from
        )
        return _entry(title, words, self._with_marks, score >= points, tags=[_TOTAL_TAG])

    def _public_checks(self, question: QuestionResult, number: str) -> Json:
        said = student_view.explain_public(question.name, question.public)
        output = f"{said.summary}\n{student_view.details(said, _WIDTH)}".strip()
        name = f"{question.name}: public checks"
        return _entry(name, output, "visible", said.passed, number=number)

    def _mark(self, question: QuestionResult, number: str) -> Json:
        return _entry(
            question.name,
            student_view.hidden_words(question),
            self._with_marks,
            question.score == question.max_score,
            number=number,
            score=question.score,
            max_score=question.max_score,
        )

    def _late_penalty(self, result: Result) -> Json:
        """Its score is negative, so that the entries add up to the final mark."""
        assert result.late and result.score is not None and result.raw_score is not None
        return _entry(
            "Late penalty",
            student_view.penalty_words(result.late, result.raw_score, result.score),
            self._with_marks,
            False,
            extra_data={"raw_score": result.raw_score},
            score=round(result.score - result.raw_score, 6),
            max_score=0,
        )

    def _hidden_cases(self, result: Result) -> Json:
        """The staff's entry: how the run went, and each failing hidden case in full."""
        facts = f"Raw score {result.raw_score:g}. Confinement: {result.confinement}."
        late, metadata = self._config.late, self._metadata
        if late and not (metadata.submitted and (metadata.due or late.due)):
            facts += " The metadata gives no time or due date, so no late penalty was applied."
        # Each question has an equal share of the entry, less room for its heading.
        share = _MOST_FOR_STAFF // len(result.questions) - 200
        detail = staff_view.explanation(result, most=share)
        return _entry("For staff: the hidden cases", f"{facts}\n\n{detail}", "hidden", True)

    def _with_standing_mark(self, status: str, heading: list[str], entries: list[Json]) -> Json:
        """A result that uses no attempt, and repeats the last counted attempt's mark, if any."""
        record, standing = self._record(status, counted=False), self._history.standing
        if standing is None:
            return _document(0, heading, entries, record)
        score = self._history.standing_results.get("score")
        if not (isinstance(score, int | float) and abs(score) < 1e9):
            score = standing.score or 0
        repeated = _entries_to_repeat(self._history.standing_results)
        if not repeated:
            # An entry that is not yet visible is what keeps Gradescope from showing the total.
            marks = {"score": score, "max_score": self._config.points}
            repeated = [_entry("Your last marked attempt", "", self._with_marks, True, **marks)]
        record |= {"repeats": standing.time.isoformat(), "suite": self._history.standing_suite}
        total = self._total(score, repeated_from=standing.time)
        return _document(score, heading, [total, *entries, *repeated], record)

    def _record(self, status: str, counted: bool) -> Json:
        """What this run leaves in `extra_data` for the next run's `AttemptHistory`.

        No marks go here: whether `extra_data` reaches a student's browser is not documented.
        """
        suite, uncounted = self._assignment.fingerprint, self._history.uncounted
        return {"status": status, "counted": counted, "suite": suite, "uncounted": uncounted}


def unfinished() -> Json:
    """The result that `run_autograder` puts in place first, in case Python never starts.

    It is made with the zip, so it knows nothing of the student or their earlier attempts.
    """
    heading = [student_view.GRADER_FAILED, student_view.USES_NO_ATTEMPT]
    alarm = _entry(f"{_NEEDS_STAFF}: grader_error", "The run was cut short.", "visible", False)
    # A hidden entry keeps Gradescope from showing the 0 as the student's total.
    cause = _entry(_CAUSE, "Python did not start.", "hidden", False)
    record = {"status": Status.GRADER_ERROR.value, "counted": False}
    return _document(0, heading, [alarm, cause], record)


def _entries_to_repeat(results: Json) -> list[Json]:
    entries = results.get("tests")
    if not isinstance(entries, list):
        return []
    # An entry that set no visibility of its own had that of the whole result.
    default = {"visibility": results.get("visibility") or "visible"}
    return [default | e for e in entries if isinstance(e, dict) and _belongs_to_the_mark(e)]


def _belongs_to_the_mark(entry: Json) -> bool:
    """Whether an earlier result's entry is repeated with its mark, or was only about that run.

    This reads the entry's name because the earlier results that are stored on Gradescope have
    nothing else that tells the two kinds apart. So these names must not change.
    """
    if entry.get("tags") == [_TOTAL_TAG]:
        return False
    name = str(entry.get("name"))
    return name == _CHECK_THIS_MARK or not name.startswith((_NEEDS_STAFF, _CAUSE))


def _needs_staff(why: str, output: str) -> Json:
    return _entry(f"{_NEEDS_STAFF}: {why}", output, "visible", False, tags=[_STAFF_TAG])


def _entry(name: str, output: str, visibility: str, passed: bool, **more: Any) -> Json:
    most = _MOST_FOR_STAFF if visibility == "hidden" else _MOST_FOR_STUDENT
    return {
        "name": name,
        "status": "passed" if passed else "failed",
        "output": output[:most],
        "output_format": "text",
        "visibility": visibility,
        **more,
    }


def _document(score: float, heading: list[str], entries: list[Json], record: Json) -> Json:
    return {
        "score": score,
        "output": "\n".join(heading),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {EXTRA_DATA_KEY: record},
        "tests": entries,
    }
