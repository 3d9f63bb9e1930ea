"""Compares a student's results from two runs: whether the mark moved, where, and why."""

from grader.results import Change, Result, chosen_file


def change_between(before: Result, after: Result) -> Change | None:
    """None if neither the total nor any question's score moved."""
    moved = _moved_questions(before, after)
    if before.score == after.score and not moved:
        return None
    return Change(after.student, before.score, after.score, moved, _why(before, after))


def _moved_questions(
    before: Result, after: Result
) -> tuple[tuple[str, float | None, float | None], ...]:
    old = {question.name: question.score for question in before.questions}
    new = {question.name: question.score for question in after.questions}
    if not old or not new:
        return ()
    return tuple(
        (name, old.get(name), new.get(name)) for name in old | new if old.get(name) != new.get(name)
    )


def _why(before: Result, after: Result) -> str:
    old, new = before.basis, after.basis
    # Choosing another file changes the submission's fingerprint, but the cause is the override.
    is_same_file = chosen_file(before.overrides) == chosen_file(after.overrides)
    reasons = {
        "the submission changed": old.submission != new.submission and is_same_file,
        "the suite changed": old.suite != new.suite,
        "the engine changed": old.engine != new.engine,
        "the installed packages changed": old.packages not in ("", new.packages),
        "an override changed": before.overrides != after.overrides,
        "the late penalty changed": _late_percent(before) != _late_percent(after),
        f"it is now {after.status.value}": before.status != after.status,
    }
    return "; ".join(reason for reason, holds in reasons.items() if holds) or "it was graded again"


def _late_percent(result: Result) -> float | None:
    return result.late.percent if result.late else None
