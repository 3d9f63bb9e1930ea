"""Where something that we did, or lack, may have cost marks: a note, and a call for a person."""

from collections.abc import Iterable, Mapping, Sequence

from grader.confining.session import Session
from grader.course.config import Config
from grader.finding.submission import Doubt
from grader.results import Checks, QuestionResult
from grader.text import clip

_MOST_DOUBTS, _MOST_FROM_LOADING = 5, 20


def notes_for(session: Session, public: Mapping[str, Checks]) -> tuple[str, ...]:
    """All the notes on a file. They are shown at once, so no hidden case may decide on one."""
    said = [*session.work.notes, *session.overview.notes[:_MOST_FROM_LOADING]]
    notes = [clip(note, 600) for note in said]
    failing = [name for name, checks in public.items() if checks.failures]
    # Where a mistake or a wrong helper explains the failure, a vague suspect would only mislead.
    explained = [name for name in failing if public[name].mistake or public[name].fix_first]
    doubts = [*session.work.doubts, *(doubt for doubt, safe in session.doubts.items() if safe)]
    for note, questions in _touching(session.assignment.config, doubts, failing, explained):
        subjects = list(map(_subject, notes))
        if _subject(note) in subjects:
            note = notes.pop(subjects.index(_subject(note)))
        notes.append(f"{note} That may be why checks fail for {questions}.")
    return tuple(notes)


def flags_for(session: Session, questions: Sequence[QuestionResult]) -> tuple[str, ...]:
    lost = [question.name for question in questions if question.score < question.max_score]
    doubts = [*session.work.doubts, *session.doubts]
    return tuple(
        f"{note} That may have cost marks on {touched}."
        for note, touched in _touching(session.assignment.config, doubts, lost)
    )


def _touching(
    config: Config, doubts: Iterable[Doubt], questions: list[str], explained: Sequence[str] = ()
) -> list[tuple[str, str]]:
    """One note for each subject of doubt, with those of the questions that it touches."""
    found: dict[str, tuple[str, str]] = {}
    for doubt in doubts:
        touched = [
            f"`{question}`"
            for question in questions
            if set(config.functions(question)) & set(doubt.names)
            or not (doubt.names or question in explained)
        ]
        if touched:
            found.setdefault(_subject(doubt.note), (clip(doubt.note, 600), ", ".join(touched)))
    return list(found.values())[:_MOST_DOUBTS]


def _subject(note: str) -> str:
    """A note opens with a line and its code, and one line may be told of in two ways."""
    return note.partition("` ")[0]
