"""Turns the credit that each question earned into points, and adds them up."""

from collections import defaultdict
from typing import TYPE_CHECKING

from grader.course.config import Config
from grader.results import QuestionResult

# Reports use this module too, and must not load the judge and pytest.
if TYPE_CHECKING:
    from grader.diagnose.diagnosis import Finding


def score_questions(config: Config, findings: dict[str, "Finding"]) -> tuple[QuestionResult, ...]:
    """One slip that is repeated in several questions, a family of mistakes, is charged once."""
    charged = _charged_questions(config, findings)
    results = []
    for name, finding in findings.items():
        best, own, points = finding.best, finding.own, config.questions[name].points
        known, credit, charged_to = best.mistake, best.credit, None
        if known and known.family and points and charged[known.family] != name:
            credit, charged_to = 1, charged[known.family]
        carried = best.credit > own.credit
        results.append(
            QuestionResult(
                name=name,
                score=share(points, credit),
                max_score=points,
                mistake=known.id if known else None,
                carried_forward=carried,
                hint=known.hint if known else "",
                carried_from=best.replaced if carried else (),
                charged_to=charged_to,
                public=finding.public,
                hidden=best.checks,
            )
        )
    return tuple(results)


def _charged_questions(config: Config, findings: dict[str, "Finding"]) -> dict[str, str]:
    """For each family of mistakes, the question where it costs most, or the first of equal ones.

    If a cheaper one were charged, mending that one would move the charge and lower the total.
    """
    costs: dict[str, dict[str, float]] = defaultdict(dict)
    for name, finding in findings.items():
        best, points = finding.best, config.questions[name].points
        if best.mistake and best.mistake.family:
            costs[best.mistake.family][name] = round(points - share(points, best.credit), 6)
    return {family: max(cost, key=cost.__getitem__) for family, cost in costs.items()}


def share(points: float, credit: float) -> float:
    """`credit` times `points`, to a gradebook's two decimals, never rounded up to full marks."""
    if credit == 1:
        return points
    just_under_full = round(points - 0.01, 6)
    return max(0.0, min(round(points * credit, 2), just_under_full))


def total(questions: tuple[QuestionResult, ...]) -> float:
    return round(sum(question.score for question in questions), 6)


def score_text(score: float | None) -> str:
    return "no mark" if score is None else f"{score:g}"
