"""What a student may see, decided here and nowhere else.

The feedback page, `grader check`, the notebook, Otter and Gradescope only lay out these words.

Text that a sandbox made is shown only from the public checks, which all run before any hidden input
is sent. Of a hidden failure a student gets the fixed words of its cause, or the author's hint,
until the staff reveal the detail. The reason for an override is the staff's own note, and is never
shown.
"""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from grader.causes import Cause
from grader.course.config import Attempts
from grader.reports.staff_view import as_graded, hidden_detail
from grader.results import (
    Checks,
    Failure,
    Lateness,
    QuestionResult,
    Result,
    Status,
    telling_failure,
)

HIDDEN_CHECKS_DECIDE = "Hidden checks on other inputs decide the mark."
GRADER_FAILED = (
    "The grader failed, through no fault of yours. This is not a zero: "
    "the course staff need to grade it again."
)
USES_NO_ATTEMPT = "It does not use an attempt."
TIME_FORMAT = "%Y-%m-%d %H:%M %z"

_PRINTS_INSTEAD = (
    "It prints its answer but returns nothing. The caller gets only what you `return`."
)
_WIDTH = 96
# Inputs, or what was expected and got, share a line if together they are no wider than this.
_SHARED_LINE_WIDTH = 56
_MOST_PRINTED_LINES = 20


@dataclass(frozen=True)
class Explanation:
    """What a student is told about one question, ready for a terminal or a page to lay out."""

    name: str
    passed: bool
    summary: str
    # Lines to show as code: the input, what was expected and got, and the traceback.
    evidence: tuple[str, ...] = ()
    # Paragraphs of prose: what happened, and what to try next.
    advice: tuple[str, ...] = ()
    # What the student's code printed during the public checks.
    output: str = ""

    def body(self) -> str:
        return "\n".join([*self.evidence, *self.advice])


# One question


def explain(question: QuestionResult) -> Explanation:
    """Everything that a student gets with a question's mark."""
    question = as_graded(question)
    full, hidden = question.score == question.max_score, _why_this_mark(question)
    if question.carried_forward and not question.hidden.failures:
        return Explanation(question.name, True, "carried forward", advice=hidden)
    # If hidden cases failed, the hint that they led to replaces that of the public checks.
    hint = question.hint if question.hidden.failures else None
    public = explain_public(question.name, question.public, hint)
    if not public.passed:
        return replace(public, passed=full, advice=public.advice + hidden)
    if not hidden:
        return Explanation(question.name, True, "all checks passed")
    if any(failure.inputs for failure in question.hidden.failures):
        usual = "Try other sizes and values than the public checks do."
    else:
        usual = "Work it through again."
    summary = public.summary if question.public.total else ""
    return Explanation(question.name, full, summary, advice=(*hidden, question.hint or usual))


def explain_public(name: str, checks: Checks, hint: str | None = None) -> Explanation:
    """The public checks alone: safe to show at any time. A `hint` replaces the checks' own."""
    if not checks.failures:
        summary = (
            f"{_count(checks.total, 'public check')} passed" if checks.total else "no public checks"
        )
        return Explanation(name, True, summary, output=checks.output)
    failure = telling_failure(checks.failures)
    hint = checks.hint if hint is None else hint
    advice = [_what_happened(failure, checks.output)]
    if hint and failure.cause is Cause.CHANGED_ARGUMENT:
        advice = [failure.message]
    if checks.fix_first and not hint:
        helpers = _listed(checks.fix_first)
        first = f"Fix {helpers} first: this function uses it, so it may well be right already."
        advice = [first] if failure.cause.cannot_run else [*advice, first]
    else:
        advice.append(hint or checks.observation)
    summary = f"{checks.total - checks.passed} of {_count(checks.total, 'public check')} failed"
    return Explanation(
        name, False, summary, _evidence(failure), tuple(filter(None, advice)), checks.output
    )


def hidden_words(question: QuestionResult) -> str:
    """What goes with the mark where the public checks are shown apart, with their own hint."""
    words = list(_why_this_mark(question)) or ["All hidden checks passed."]
    if question.hint != question.public.hint:
        words.append(question.hint)
    return "\n".join(words).strip()


def fixed_words(failure: Failure) -> str:
    """The cause in our own words, which are safe to show even for a hidden case."""
    # Only a forbidden call's words take the message: a name that the judge found among the rules.
    return failure.cause.words.format(failure.message)


def revealed_detail(result: Result, question: QuestionResult) -> str:
    """The failing hidden cases in full, if the staff have revealed them."""
    return hidden_detail(question) if result.revealed and question.hidden.failures else ""


def overridden_words(question: QuestionResult) -> str:
    if question.score_before_override is None:
        return ""
    if question.score_before_override == question.score:
        return "The course staff checked this mark."
    graded = f"{question.score_before_override:g} / {question.max_score:g}"
    return f"The course staff set this mark. The automatic checks gave {graded}."


def _why_this_mark(question: QuestionResult) -> tuple[str, ...]:
    """At most one paragraph on the hidden cases. It is released with the mark, not before."""
    question, words = as_graded(question), []
    if question.carried_forward:
        rest = "is right, and keeps its marks" if not question.hidden.failures else "was marked"
        fault = "which has a fault of its own"
        if not set(question.carried_from) <= set(question.public.fix_first):
            fault = "and the trouble starts there, even if its own checks pass"
        words.append(
            f"It uses your {_listed(question.carried_from)}, {fault}. With a "
            f"correct one in its place, this function {rest}."
        )
    if question.charged_to:
        words.append(
            f"This is the same slip as in `{question.charged_to}`, and is charged only there."
        )
    elif question.hidden.failures:
        hidden = question.hidden
        failure = telling_failure(hidden.failures)
        failed = f"{hidden.total - hidden.passed} of {_count(hidden.total, 'hidden check')} failed."
        already_told = failure.cause in question.public.causes
        words.append(failed if already_told else f"{failed} {fixed_words(failure)}")
        if question.score > round(question.max_score * hidden.passed / hidden.total, 2):
            words.append("It is a near miss, so it earns partial credit.")
    return (" ".join(words),) if words else ()


def _what_happened(failure: Failure, output: str) -> str:
    if failure.cause is Cause.WRONG_ANSWER:
        return failure.message
    if failure.cause is Cause.NO_RETURN and output.strip():
        return _PRINTS_INSTEAD
    if failure.cause in (Cause.CRASHED, Cause.BAD_REPLY):
        # The message is not a sentence, so it goes in brackets before the full stop.
        return f"{fixed_words(failure)[:-1]} ({failure.message})."
    if failure.cause.is_exception or failure.cause is Cause.FORBIDDEN_CALL:
        return fixed_words(failure)
    return f"{fixed_words(failure)} {failure.message}".strip()


def _evidence(failure: Failure) -> tuple[str, ...]:
    if failure.cause.cannot_run:
        return failure.traceback[-1:] if failure.cause is Cause.MISSING_PACKAGE else ()
    values = []
    if failure.expected:
        values.append(f"expected {failure.expected}")
    if failure.got:
        values.append(f"got {failure.got}")
    lines = [*_side_by_side(failure.inputs), *_side_by_side(values), *failure.traceback]
    if failure.cause.is_exception:
        lines.append(failure.message)
    return tuple(lines)


def _side_by_side(parts: Sequence[str]) -> list[str]:
    lines = list(filter(None, parts))
    shared = "   ".join(lines)
    return [shared] if 0 < len(shared) <= _SHARED_LINE_WIDTH else lines


# The whole submission


def first_to_fix(result: Result) -> QuestionResult | None:
    """The question to start with: the one that most others trace back to, then the costliest."""

    def priority(question: QuestionResult) -> tuple[int, float]:
        caused = sum(
            question.name in (*other.carried_from, *other.public.fix_first, other.charged_to)
            for other in result.questions
        )
        if question.public.fix_first:
            caused -= 100  # it waits for another question, so it goes behind those that do not
        return caused, lost(question)

    def lost(question: QuestionResult) -> float:
        return question.max_score - as_graded(question).score

    # A question for which the staff gave full marks is left out, whatever the checks found.
    faulty = (q for q in result.questions if lost(q) > 0 and q.score < q.max_score)
    return max(faulty, key=priority, default=None)


def total_words(result: Result) -> list[str]:
    """Why the total is not the sum of the questions."""
    if result.score is None:
        return []
    words = []
    if any(each.mark is not None and not each.question for each in result.overrides):
        words.append("The course staff set this total.")
    if result.late and result.raw_score is not None:
        raw = f"{result.raw_score:g} / {result.max_score:g}"
        words.append(f"{_late_words(result.late)} Before that it was {raw}.")
    return words


def unmarked_words(result: Result) -> str:
    """Why there is no mark. A grader's fault may quote the hidden suite, so it is not described."""
    if result.is_undecided:
        return f"{result.problem} This is not a zero. Below is how your latest upload did."
    if result.status is Status.NEEDS_ATTENTION:
        return f"This submission could not be marked as it is. This is not a zero. {result.problem}"
    return GRADER_FAILED


def _late_words(late: Lateness) -> str:
    return (
        f"Handed in {_count(late.days, 'day')} late, so {late.percent:g}% of the mark is taken off."
    )


# One attempt of several, as on Gradescope. A heading is shown at once, so it gives no mark.


def graded_heading(result: Result, attempts: Attempts | None, used: int) -> list[str]:
    """`used` counts this attempt too."""
    words = [
        f"{result.file} was graded against revision {result.revision} of the handout.",
        HIDDEN_CHECKS_DECIDE,
    ]
    if result.late:
        words.append(_late_words(result.late))
    if attempts:
        words.append(_attempts_used(attempts, used))
    return words


def unmarked_heading(result: Result, has_earlier_mark: bool) -> list[str]:
    words = [unmarked_words(result), USES_NO_ATTEMPT]
    if has_earlier_mark:
        words.append("Your last marked attempt stands for now.")
    return words


def over_limit_heading(attempts: Attempts, standing: datetime, again: datetime | None) -> list[str]:
    """`standing` is when the attempt that counts was made, and `again` when another is allowed."""
    words = [
        f"This submission was not graded. {_attempts_used(attempts, attempts.limit)}",
        f"The result below is that of your attempt of {standing:{TIME_FORMAT}}, which stands.",
    ]
    if again:
        words.append(f"You can submit again from {again:{TIME_FORMAT}}.")
    return words


def resubmit_words(result: Result) -> str:
    """What to do about an attempt that got no mark."""
    if result.status is Status.GRADER_ERROR:
        return "Submit again later, or tell the staff."
    return "Please submit it again."


def penalty_words(late: Lateness, raw_score: float, score: float) -> str:
    return f"{_late_words(late)} Raw score {raw_score:g}, final {score:g}."


def mark_words(
    score: float, points: float, *, is_late: bool = False, repeated_from: datetime | None = None
) -> tuple[str, str]:
    """A title and a text for the total. `repeated_from` is the time of the attempt it is from."""
    marks = f"{score:.10g} / {points:.10g}"
    words = [f"Your mark is {marks}."]
    if is_late:
        words.append("The late penalty has been taken off.")
    if repeated_from:
        words.append(f"It is that of your attempt of {repeated_from:{TIME_FORMAT}}.")
    return f"Total: {marks}", " ".join(words)


def _attempts_used(attempts: Attempts, used: int) -> str:
    period = f" in {attempts.per_hours:g} hours" if attempts.per_hours else ""
    return f"You have used {used} of {attempts.limit} attempts{period}."


# As plain text


def details(said: Explanation, width: int = _WIDTH) -> str:
    """All of an explanation but its summary, with the prose wrapped to `width`."""
    lines = list(said.evidence)
    for words in said.advice:
        lines += textwrap.wrap(words, width, break_long_words=False, break_on_hyphens=False)
    return "\n".join(lines + printed(said.output))


def printed(output: str, heading: str = "It printed:") -> list[str]:
    """The first lines that the student's code printed, under a heading, or none if it was quiet."""
    if not output.strip():
        return []
    lines = output.rstrip().split("\n")
    if len(lines) > _MOST_PRINTED_LINES:
        lines = [*lines[:_MOST_PRINTED_LINES], "..."]
    return [heading, *(f"| {line}" for line in lines)]


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def _listed(names: tuple[str, ...]) -> str:
    return " and ".join(f"`{name}`" for name in names)
