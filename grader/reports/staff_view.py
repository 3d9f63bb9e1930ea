"""Words the detail behind a mark, with hidden inputs. Students see it only after --reveal."""

from msgspec.structs import replace

from grader.results import Failure, Override, QuestionResult, Result


def as_graded(question: QuestionResult) -> QuestionResult:
    """The question with the score that its cases gave, before any override."""
    if question.score_before_override is None:
        return question
    return replace(question, score=question.score_before_override, score_before_override=None)


def deciding_failures(question: QuestionResult) -> tuple[Failure, ...]:
    """The failures that the question's mark is based on."""
    if question.hidden.failures or as_graded(question).score == question.max_score:
        return question.hidden.failures
    # A limit or a forbidden call in the public checks lost it before any hidden case ran.
    return tuple(f for f in question.public.failures if f.cause.loses_question)


def failure_detail(failure: Failure) -> str:
    lines = [*failure.inputs]
    if failure.expected:
        lines.append(f"expected {failure.expected}")
    if failure.got:
        lines.append(f"got      {failure.got}")
    lines += filter(None, [*failure.traceback, failure.message])
    return "\n  ".join([f"{failure.case}: {failure.cause.value.replace('_', ' ')}", *lines])


def hidden_detail(question: QuestionResult) -> str:
    """Each failing hidden case: its input, what was expected and got, and the traceback."""
    return "\n".join(map(failure_detail, deciding_failures(question)))


def question_facts(question: QuestionResult) -> list[str]:
    """Short phrases on how the question's mark came about."""
    facts = []
    if question.score_before_override is not None:
        facts.append(f"overridden, graded {question.score_before_override:g}")
    if question.mistake:
        facts.append(f"mistake {question.mistake}")
    if question.charged_to:
        facts.append(f"charged to {question.charged_to}")
    if question.carried_forward:
        facts.append(f"marked with a correct {', '.join(question.carried_from)}")
    return facts


def override_words(override: Override) -> str:
    """What was decided, without the reason."""
    decisions = {
        "due": override.due,
        "handed in": override.submitted,
        "file to grade": override.file,
        "roster id": override.roster_id,
    }
    words = [f"{label} {value}" for label, value in decisions.items() if value]
    if override.mark is not None:
        words.insert(0, f"{override.question or 'total'} set to {override.mark:g}")
    return ", ".join(words)


def explanation(result: Result, names: list[str] | None = None, most: int | None = None) -> str:
    """The marks and failing cases of the questions in `names`, each cut to `most` characters."""
    sections = []
    for question in result.questions:
        if names is not None and question.name not in names:
            continue
        facts = [f"{question.name}: {question.score:g} / {question.max_score:g}"]
        facts += question_facts(question)
        detail = hidden_detail(question)
        if most and len(detail) > most:
            detail = detail[:most] + "\n(cut short; `grader explain` shows it all)"
        heading = "; ".join(facts)
        sections.append(f"{heading}\n{detail}\n" if detail else heading)
    return "\n".join(sections)
