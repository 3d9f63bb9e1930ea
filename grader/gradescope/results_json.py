"""`results.json`. Every text in it is marked as plain, so a student's can never become markup."""

from datetime import timedelta
from typing import Any

from grader.course.assignment import Assignment
from grader.gradescope.metadata import OURS, History, Metadata
from grader.reports import student_view
from grader.reports.staff_view import explanation
from grader.reports.student_view import details
from grader.results import Result, Status

Json = dict[str, Any]

# Gradescope is seen to cut a test's output at about 100,000 characters.
_MOST_FOR_A_TEST, _MOST_FOR_STAFF = 6000, 60_000
_WIDTH = 100
_TIME = "%Y-%m-%d %H:%M %z"
_NO_ATTEMPT = "It does not use an attempt."
_STANDS = "Your last marked attempt stands for now."
_FOR_STAFF = "NEEDS STAFF"
_DOUBTED = f"{_FOR_STAFF}: check this mark"
_TOTAL_TAG = "total"


def _test(name: str, output: str, visibility: str, passed: bool, **more: Any) -> Json:
    return {
        "name": name,
        "status": "passed" if passed else "failed",
        "output": output[: _MOST_FOR_STAFF if visibility == "hidden" else _MOST_FOR_A_TEST],
        "output_format": "text",
        "visibility": visibility,
        **more,
    }


def _document(score: float, words: list[str], tests: list[Json], record: Json) -> Json:
    return {
        "score": score,
        "output": "\n".join(filter(None, words)),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {OURS: record},
        "tests": tests,
    }


def _belongs_to_the_mark(test: Json) -> bool:
    """Whether an entry is repeated with its mark, or was only about that one run."""
    if test.get("tags") == [_TOTAL_TAG]:
        return False
    name = str(test.get("name"))
    return name == _DOUBTED or not name.startswith((_FOR_STAFF, "For staff: the cause"))


def unfinished() -> Json:
    """Stands until Python has started. It can know nothing of the student."""
    words = [student_view.GRADER_FAILED, _NO_ATTEMPT]
    alarm = _test(f"{_FOR_STAFF}: grader_error", "The run was cut short.", "visible", False)
    # A hidden entry keeps Gradescope from showing the 0 as the student's total.
    cause = _test("For staff: the cause", "Python did not start.", "hidden", False)
    record = {"status": Status.GRADER_ERROR.value, "counted": False}
    return _document(0, words, [alarm, cause], record)


class Documents:
    def __init__(self, assignment: Assignment, metadata: Metadata) -> None:
        self.assignment, self.config, self.metadata = assignment, assignment.config, metadata
        self.history = History(metadata)
        self.marks_shown = self.config.gradescope.hidden_marks
        policy, times = self.config.attempts, [attempt.time for attempt in self.history.counted]
        now = metadata.submitted
        known = policy and (now or policy.per_hours is None) and times
        self.used = policy.used(times, now or times[-1]) if policy and known else []

    @property
    def is_over_limit(self) -> bool:
        return bool(self.config.attempts and len(self.used) >= self.config.attempts.limit)

    def graded(self, result: Result) -> Json:
        assert result.score is not None and result.raw_score is not None
        remark = "The late penalty has been taken off." if result.late else ""
        tests = [self._total(result.score, remark)]
        if result.notes:
            tests.append(_test("Notes on your file", "\n".join(result.notes), "visible", True))
        for number, question in enumerate(result.questions, 1):
            if question.public.total:
                said = student_view.explain_public(question.name, question.public)
                output = f"{said.summary}\n{details(said, _WIDTH)}".strip()
                name = f"{question.name}: public checks"
                tests.append(_test(name, output, "visible", said.passed, number=f"{number}.1"))
            words = [*student_view.explain_hidden(question)] or ["All hidden checks passed."]
            if question.hint != question.public.hint:
                words.append(question.hint)
            marks = {"score": question.score, "max_score": question.max_score}
            full = question.score == question.max_score
            output = "\n".join(words).strip()
            tests.append(
                _test(question.name, output, self.marks_shown, full, number=f"{number}.2", **marks)
            )
        if result.late:
            words = [
                student_view.late_words(result.late),
                f"Raw score {result.raw_score:g}, final {result.score:g}.",
            ]
            penalty = {"score": round(result.score - result.raw_score, 6), "max_score": 0}
            raw = {"raw_score": result.raw_score}
            tests.append(
                _test(
                    "Late penalty",
                    " ".join(words),
                    self.marks_shown,
                    False,
                    extra_data=raw,
                    **penalty,
                )
            )
        if result.flags:
            # Hidden, since it tells that marks were lost, and may quote a hidden input.
            doubts = "\n".join(result.flags)
            tests.append(_test(_DOUBTED, doubts, "hidden", False, tags=["needs_staff"]))
        facts = f"Raw score {result.raw_score:g}. Confinement: {result.confinement}. "
        facts += self._policy_gaps()
        detail = explanation(result, most=_MOST_FOR_STAFF // len(result.questions) - 200)
        tests.append(
            _test("For staff: the hidden cases", f"{facts.strip()}\n\n{detail}", "hidden", True)
        )
        words = [
            f"{result.file} was graded against revision {result.revision} of the handout.",
            student_view.HIDDEN_CHECKS_DECIDE,
            student_view.late_words(result.late) if result.late else "",
            self._attempt_words(len(self.used) + 1),
        ]
        return _document(
            result.score, words, tests, self._record(result.status.value, counted=True)
        )

    def unmarked(self, result: Result) -> Json:
        """Gradescope must have a score. The last counted one is kept, so ours is not their zero."""
        ours = result.status is Status.GRADER_ERROR
        todo = "Submit again later, or tell the staff." if ours else "Please submit it again."
        tests = [
            _test(
                f"{_FOR_STAFF}: {result.status.value}", todo, "visible", False, tags=["needs_staff"]
            ),
            _test("For staff: the cause", result.problem, "hidden", False),
        ]
        words = [student_view.unmarked_words(result), _NO_ATTEMPT]
        if self.history.standing:
            words.append(_STANDS)
        return self._standing(result.status.value, words, tests)

    def over_limit(self) -> Json:
        policy, standing = self.config.attempts, self.history.standing
        assert policy and standing
        made = f"{standing.time:{_TIME}}"
        words = [
            f"This submission was not graded. {self._attempt_words(policy.limit)}",
            f"The result below is that of your attempt of {made}, which stands.",
        ]
        if policy.per_hours:
            again = self.used[-policy.limit] + timedelta(hours=policy.per_hours, minutes=1)
            words.append(f"You can submit again from {again:{_TIME}}.")
        tests = []
        if self.history.standing_suite not in (None, self.assignment.fingerprint):
            todo = (
                "The suite has changed since this mark was given. "
                f"Staff: make the attempt of {made} the active one, and rerun it."
            )
            tests.append(
                _test(f"{_FOR_STAFF}: stale mark", todo, "visible", False, tags=["needs_staff"])
            )
        return self._standing("over_limit", words, tests)

    def _standing(self, status: str, words: list[str], tests: list[Json]) -> Json:
        record = self._record(status, counted=False)
        if (standing := self.history.standing) is None:
            return _document(0, words, tests, record)
        results = self.history.standing_results
        score = results.get("score")
        score = (
            score if isinstance(score, int | float) and abs(score) < 1e9 else standing.score or 0
        )
        earlier = results.get("tests")
        # Tests that set no visibility of their own had that of the whole result.
        default = {"visibility": results.get("visibility") or "visible"}
        kept = [
            {**default, **test}
            for test in (earlier if isinstance(earlier, list) else [])
            if isinstance(test, dict) and _belongs_to_the_mark(test)
        ]
        # An entry that is not yet visible is what keeps Gradescope from showing the total.
        kept = kept or [
            _test(
                "Your last marked attempt",
                "",
                self.marks_shown,
                True,
                score=score,
                max_score=self.config.points,
            )
        ]
        record |= {"repeats": standing.time.isoformat(), "suite": self.history.standing_suite}
        total = self._total(score, f"It is that of your attempt of {standing.time:{_TIME}}.")
        return _document(score, words, [total, *tests, *kept], record)

    def _total(self, score: float, remark: str) -> Json:
        """Gradescope shows a student no total while any entry is hidden, and the staff's always is.

        This entry has no score of its own, so the others still add up to the total.
        """
        points = self.config.points
        marks = f"{score:.10g} / {points:.10g}"
        output = f"Your mark is {marks}. {remark}".strip()
        return _test(
            f"Total: {marks}", output, self.marks_shown, score >= points, tags=[_TOTAL_TAG]
        )

    def _record(self, status: str, counted: bool) -> Json:
        """No marks go here: whether `extra_data` reaches a student's browser is not documented."""
        suite, uncounted = self.assignment.fingerprint, self.history.uncounted
        return {"status": status, "counted": counted, "suite": suite, "uncounted": uncounted}

    def _attempt_words(self, used: int) -> str:
        if not (policy := self.config.attempts):
            return ""
        period = f" in {policy.per_hours:g} hours" if policy.per_hours else ""
        return f"You have used {used} of {policy.limit} attempts{period}."

    def _policy_gaps(self) -> str:
        late, metadata = self.config.late, self.metadata
        if late and not (metadata.submitted and (metadata.due or late.due)):
            return "The metadata gives no time or due date, so no late penalty was applied."
        return ""
