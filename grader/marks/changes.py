"""Whose marks moved between two runs, on which question, and why."""

from grader.results import Change, Result, chosen_file


def change_between(before: Result, after: Result) -> Change | None:
    old, new = ({q.name: q.score for q in result.questions} for result in (before, after))
    moved = tuple(
        (name, old.get(name), new.get(name))
        for name in (old | new if old and new else ())
        if old.get(name) != new.get(name)
    )
    if before.score == after.score and not moved:
        return None
    is_same_file = chosen_file(before.overrides) == chosen_file(after.overrides)
    reasons = {
        "the submission changed": before.basis.submission != after.basis.submission
        and is_same_file,
        "the suite changed": before.basis.suite != after.basis.suite,
        "the engine changed": before.basis.engine != after.basis.engine,
        "the installed packages changed": before.basis.packages not in ("", after.basis.packages),
        "an override changed": before.overrides != after.overrides,
        "the late penalty changed": (before.late and before.late.percent)
        != (after.late and after.late.percent),
        f"it is now {after.status.value}": before.status != after.status,
    }
    why = "; ".join(reason for reason, holds in reasons.items() if holds) or "it was graded again"
    return Change(after.student, before.score, after.score, moved, why)
