"""What a student may see, decided here and nowhere else.

Text that a sandbox made is shown only from the public checks, which all run before any hidden input
is sent. Of a hidden failure a student gets the fixed words below, or the author's hint, until
the staff reveal the detail. The reason for an override is the staff's own note, and is never shown.
"""

import textwrap
from dataclasses import dataclass

from grader.causes import Cause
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

_PRINTS_INSTEAD = (
    "It prints its answer but returns nothing. The caller gets only what you `return`."
)
_AS_CLAUSE = {Cause.CRASHED, Cause.BAD_REPLY}


@dataclass(frozen=True)
class Explanation:
    """`evidence` is shown as code, and `advice` as prose."""

    name: str
    passed: bool
    summary: str
    evidence: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    output: str = ""

    def body(self) -> str:
        return "\n".join([*self.evidence, *self.advice])


def explain_public(name: str, checks: Checks, hint: str | None = None) -> Explanation:
    """The public checks alone: safe to show at any time."""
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
        advice = [first] if failure.cause.is_same_on_every_input else [*advice, first]
    else:
        advice.append(hint or checks.observation)
    summary = f"{checks.total - checks.passed} of {_count(checks.total, 'public check')} failed"
    return Explanation(
        name, False, summary, evidence(failure), tuple(filter(None, advice)), checks.output
    )


def evidence(failure: Failure) -> tuple[str, ...]:
    if failure.cause.is_same_on_every_input:
        return failure.traceback[-1:] if failure.cause is Cause.MISSING_PACKAGE else ()
    values = [
        f"expected {failure.expected}" * bool(failure.expected),
        f"got {failure.got}" * bool(failure.got),
    ]
    lines = [*_side_by_side(failure.inputs), *_side_by_side(values), *failure.traceback]
    return tuple(lines + [failure.message] * (failure.cause is Cause.RAISED))


def _side_by_side(parts: tuple[str, ...] | list[str]) -> list[str]:
    parts = list(filter(None, parts))
    line = "   ".join(parts)
    return [line] if 0 < len(line) <= 56 else parts


def fixed_words(failure: Failure) -> str:
    # The judge checked that a forbidden call's name is one that the author wrote.
    return failure.cause.words.format(failure.message)


def _what_happened(failure: Failure, output: str) -> str:
    if failure.cause is Cause.WRONG_ANSWER:
        return failure.message
    if failure.cause is Cause.NO_RETURN and output.strip():
        return _PRINTS_INSTEAD
    if failure.cause in _AS_CLAUSE:
        return f"{fixed_words(failure)[:-1]} ({failure.message})."
    if failure.cause in (Cause.RAISED, Cause.FORBIDDEN_CALL):
        return fixed_words(failure)
    return f"{fixed_words(failure)} {failure.message}".strip()


def explain_hidden(question: QuestionResult) -> tuple[str, ...]:
    """Why the mark is what it is. Release it with the mark, not before."""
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
        told = failure.cause in question.public.causes
        words.append(failed if told else f"{failed} {fixed_words(failure)}")
        if question.score > round(question.max_score * hidden.passed / hidden.total, 2):
            words.append("It is a near miss, so it earns partial credit.")
    return (" ".join(words),) if words else ()


def explain(question: QuestionResult) -> Explanation:
    """Everything that a student gets with the mark."""
    question = as_graded(question)
    full, hidden = question.score == question.max_score, explain_hidden(question)
    if question.carried_forward and not question.hidden.failures:
        return Explanation(question.name, True, "carried forward", advice=hidden)
    # The hidden cases have the last word on a mistake's name.
    hint = question.hint if question.hidden.failures else None
    public = explain_public(question.name, question.public, hint)
    if not public.passed:
        return Explanation(
            question.name,
            full,
            public.summary,
            public.evidence,
            public.advice + hidden,
            public.output,
        )
    if not hidden:
        return Explanation(question.name, True, "all checks passed")
    has_inputs = any(failure.inputs for failure in question.hidden.failures)
    usual = (
        "Try other sizes and values than the public checks do."
        if has_inputs
        else "Work it through again."
    )
    summary = public.summary if question.public.total else ""
    return Explanation(question.name, full, summary, advice=(*hidden, question.hint or usual))


def first_to_fix(result: Result) -> QuestionResult | None:
    """The fault that others trace back to, and then the one that costs most."""

    def weight(question: QuestionResult) -> tuple[int, float]:
        name, others = question.name, result.questions
        caused = sum(name in (*o.carried_from, *o.public.fix_first, o.charged_to) for o in others)
        return caused - 100 * bool(question.public.fix_first), lost(question)

    def lost(question: QuestionResult) -> float:
        return question.max_score - as_graded(question).score

    # Where the staff gave the marks back, the checks' complaint no longer leads the page.
    faulty = (q for q in result.questions if lost(q) > 0 and q.score < q.max_score)
    return max(faulty, key=weight, default=None)


def revealed_detail(result: Result, question: QuestionResult) -> str:
    return hidden_detail(question) if result.revealed and question.hidden.failures else ""


def overridden_words(question: QuestionResult) -> str:
    if question.score_before_override is None:
        return ""
    if question.score_before_override == question.score:
        return "The course staff checked this mark."
    graded = f"{question.score_before_override:g} / {question.max_score:g}"
    return f"The course staff set this mark. The automatic checks gave {graded}."


def total_words(result: Result) -> list[str]:
    """Why the total is not the sum of the questions."""
    if result.score is None:
        return []
    set_by_staff = any(o.mark is not None and not o.question for o in result.overrides)
    words = ["The course staff set this total."] * set_by_staff
    if result.late and result.raw_score is not None:
        raw = f"{result.raw_score:g} / {result.max_score:g}"
        words.append(f"{late_words(result.late)} Before that it was {raw}.")
    return words


def unmarked_words(result: Result) -> str:
    """A grader's fault may quote the hidden suite, so its text is for the staff."""
    if result.is_undecided:
        return f"{result.problem} This is not a zero. Below is how your latest upload did."
    if result.status is Status.NEEDS_ATTENTION:
        return f"This submission could not be marked as it is. This is not a zero. {result.problem}"
    return GRADER_FAILED


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _listed(names: tuple[str, ...]) -> str:
    return " and ".join(f"`{name}`" for name in names)


def late_words(late: Lateness) -> str:
    return (
        f"Handed in {_count(late.days, 'day')} late, so {late.percent:g}% of the mark is taken off."
    )


_WIDTH = 96


def details(said: Explanation, width: int = _WIDTH) -> str:
    """What happened, on what input, and what to try next."""
    lines = list(said.evidence)
    for words in said.advice:
        lines += textwrap.wrap(words, width, break_long_words=False, break_on_hyphens=False)
    return "\n".join(lines + printed(said.output))


def printed(output: str, heading: str = "It printed:") -> list[str]:
    lines = output.rstrip().split("\n")
    shown = lines[:20] + ["..."] * (len(lines) > 20)
    return [heading, *(f"| {line}" for line in shown)] if output.strip() else []
