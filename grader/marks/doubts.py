"""Tells the student, and the staff, where something that we did or lack may have cost marks.

Such a thing is a doubt: a skipped statement, a refused call or a missing package, for example.
"""

from collections.abc import Iterable, Mapping, Sequence

from grader.course.config import Config
from grader.processes.session import SandboxSession
from grader.results import Checks, QuestionResult
from grader.sandbox.note import Note
from grader.text import clip

_MOST_DOUBTS, _MOST_FROM_LOADING = 5, 20
_NOTE_LENGTH = 600


def notes_for(sandbox: SandboxSession, public: Mapping[str, Checks]) -> tuple[str, ...]:
    """The student's notes on their file. They are shown at once, so no hidden case affects one."""
    said = [*map(Note, sandbox.work.notes), *sandbox.overview.notes[:_MOST_FROM_LOADING]]
    failing = [name for name, checks in public.items() if checks.failures]
    # Where a known mistake or a wrong helper explains a failure, a general doubt would mislead.
    explained = [name for name in failing if public[name].mistake or public[name].fix_first]
    doubts = [*sandbox.work.doubts, *(doubt for doubt, safe in sandbox.doubts.items() if safe)]
    doubted = []
    for doubt, questions in _touching(sandbox.assignment.config, doubts, failing, explained):
        # A student gets one note for each line of code, so an existing note's words are used.
        note = next((each for each in said if _subject(each) == _subject(doubt)), doubt)
        if note in said:
            said.remove(note)
        text = clip(note.text, _NOTE_LENGTH)
        doubted.append(f"{text} That may be why checks fail for {questions}.")
    return (*(clip(note.text, _NOTE_LENGTH) for note in said), *doubted)


def flags_for(sandbox: SandboxSession, questions: Sequence[QuestionResult]) -> tuple[str, ...]:
    """The staff's flags: each doubt that touches a question on which marks were lost."""
    lost = [question.name for question in questions if question.score < question.max_score]
    doubts = [*sandbox.work.doubts, *sandbox.doubts]
    return tuple(
        f"{clip(doubt.text, _NOTE_LENGTH)} That may have cost marks on {touched}."
        for doubt, touched in _touching(sandbox.assignment.config, doubts, lost)
    )


def _touching(
    config: Config, doubts: Iterable[Note], questions: list[str], explained: Sequence[str] = ()
) -> list[tuple[Note, str]]:
    """The first doubt on each subject that may affect any of `questions`, and which, as text.

    A doubt that names no function may affect any question that is not in `explained`.
    """
    found: dict[str, tuple[Note, str]] = {}
    for doubt in doubts:
        if doubt.names:
            touched = [q for q in questions if set(config.functions(q)) & set(doubt.names)]
        else:
            touched = [q for q in questions if q not in explained]
        if touched:
            found.setdefault(_subject(doubt), (doubt, ", ".join(f"`{q}`" for q in touched)))
    return list(found.values())[:_MOST_DOUBTS]


def _subject(note: Note) -> str:
    """Equal for two notes on one line of code, which may tell of one event in two ways."""
    return note.line or clip(note.text, _NOTE_LENGTH)
