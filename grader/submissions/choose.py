"""Chooses which of a submission's files is the answer. It never guesses between two."""

import posixpath
import re
from collections.abc import Sequence
from itertools import islice

from grader.causes import Problem
from grader.course.assignment import Assignment
from grader.errors import NeedsAttention
from grader.sandbox.note import Note
from grader.submissions.candidates import (
    CODE,
    MOST_NOTES,
    Candidate,
    read_candidate,
    read_candidates,
    stubs_of,
)
from grader.submissions.model import Submission, Work
from grader.submissions.named_file import named_by_staff
from grader.submissions.notebook import (
    Notebook,
    answers_not_run,
    definitions_by_cell,
    restore_cells,
    stale_copies,
)
from grader.submissions.unpack import Unpacked
from grader.text import first_of

# How many files' imports are followed from one file, so that an upload of thousands stays quick.
_MOST_FOLLOWED = 12
_COPY_NUMBER = re.compile(r"(?: ?\(\d+\)|-\d+)(?=\.py$)")


def choose_work(submission: Submission, assignment: Assignment) -> Work:
    """Unpack a submission and choose from its files. Raises NeedsAttention if a person has to."""
    if submission.problem:
        raise NeedsAttention(submission.problem_code, submission.problem)
    try:
        unpacked = Unpacked(submission, assignment.config.limits)
    except OSError as error:
        raise NeedsAttention(
            Problem.UNREADABLE, f"A file could not be read: {error.strerror}."
        ) from None
    among = named_by_staff(submission, list(unpacked.files)) if submission.chosen else []
    return choose(unpacked.files, assignment, unpacked.notes, among)


def choose(
    files: dict[str, bytes], assignment: Assignment, notes: list[str], among: Sequence[str] = ()
) -> Work:
    """Choose the answer among these files, and make it ready for a sandbox.

    `notes` tells of the files that could not be unpacked, and is added to. `among` narrows the
    choice to the files that the staff named; the rest can still be imported.
    """
    candidates = read_candidates(files, assignment, notes)
    # What could not be read may have been the version that the student meant.
    doubts = [Note(note) for note in notes]
    if len(among) == 1:
        chosen = _read_the_staffs_choice(among[0], files[among[0]], assignment)
    else:
        allowed = set(among or files)
        chosen = _pick([c for c in candidates if c.name in allowed], files, assignment, notes)

    label = posixpath.basename(chosen.name)
    code, line = restore_cells(chosen.text)
    if line:
        notes.append(f"{label}, line {line}: Colab commented this cell out; it was run as written.")
    # The notebook's own export puts it in a zip, so a folder before its name needs no note.
    if chosen.name != f"{assignment.name}.py" and label != f"{assignment.name}.ipynb":
        notes.append(f"{chosen.name} was graded as your {assignment.name}.py.")
    if chosen.notebook:
        stale, not_run = _doubts_about_cells(chosen.notebook, assignment)
        notes += [doubt.text for doubt in stale]
        doubts += stale + not_run
    if not among:
        doubts += _passed_over(chosen, candidates)

    files = _with_scripts_importable(files, candidates)
    files[chosen.name] = code.encode(errors="replace")
    notebook = chosen.notebook or Notebook(code)
    return Work(
        chosen.name, label, files, notebook.cells, tuple(notes), notebook.supplied, tuple(doubts)
    )


def _read_the_staffs_choice(name: str, data: bytes, assignment: Assignment) -> Candidate:
    if chosen := read_candidate(name, data, assignment, []):
        return chosen
    raise NeedsAttention(
        Problem.WRONG_FILE_IN_OVERRIDES, f"The overrides say to grade {name}, which holds no code."
    )


def _pick(
    candidates: list[Candidate], files: dict[str, bytes], assignment: Assignment, notes: list[str]
) -> Candidate:
    """The candidate that is the answer. Raises NeedsAttention if none is, or if several may be."""
    unread = " ".join(notes)
    fitting = [
        c
        for c in candidates
        if (c.is_named and (c.notebook or c.name.lower().endswith(CODE))) or c.definitions
    ]
    if not fitting:
        sought = f"Python file or notebook for {assignment.name} was found."
        if unread:
            raise NeedsAttention(Problem.NO_CODE, f"{unread} No other {sought}")
        held = f" It holds: {first_of(list(files), 5)}." if files else ""
        raise NeedsAttention(Problem.NO_CODE, f"No {sought}{held}")
    chosen = fitting[0] if len(fitting) == 1 else _pick_of_several(fitting, candidates, notes)
    # An untouched template must not get a zero while the real work may be in an unread file.
    if unread and not chosen.answers:
        raise NeedsAttention(Problem.NO_CODE, f"{chosen.name} holds no answers. {unread}")
    return chosen


def _pick_of_several(
    fitting: list[Candidate], candidates: list[Candidate], notes: list[str]
) -> Candidate:
    """Set aside the files that are plainly not the answer. Those that are left have to agree."""
    helpers = {c: _helpers(c, candidates) for c in fitting}
    # A file counts as holding its helpers' answers too. Its own come last, and so win.
    answers = {
        c: {name: body for each in [*helpers[c], c] for name, body in each.answers.items()}
        for c in fitting
    }
    rivals = _without_blanks_and_scratch_files(answers)
    rivals = _without_helpers_and_demos(rivals, helpers)
    rivals = _without_old_copies(rivals, answers, notes)
    # Prefer the expected name, then a script to a notebook, then the shortest path.
    best = min(rivals, key=lambda c: (not c.is_named, bool(c.notebook), len(c.name), c.name))
    for rival in rivals:
        if answers[rival] != answers[best] or _ungraded_functions_differ(rival, best):
            raise NeedsAttention(
                Problem.RIVAL_ANSWERS,
                f"{best.name} and {rival.name} are different answers. Keep the one to be graded.",
            )
    return best


def _without_blanks_and_scratch_files(answers: dict[Candidate, dict[str, str]]) -> list[Candidate]:
    """A scratch file has another name, and at most half the answers of the expected file."""
    answering = [c for c in answers if answers[c]] or list(answers)
    in_expected_file = max((len(answers[c]) for c in answers if c.is_named), default=0)
    kept = [c for c in answering if c.is_named or 2 * len(answers[c]) > in_expected_file]
    # None is kept if all are blank and none has the expected name.
    return kept or answering


def _without_helpers_and_demos(
    rivals: list[Candidate], helpers: dict[Candidate, list[Candidate]]
) -> list[Candidate]:
    """Where one file imports another, keep only the one of the two that is the answer."""

    def is_helper(file: Candidate) -> bool:
        return any(
            importer.is_named or (importer.answers and not file.is_named)
            for importer in rivals
            if file in helpers[importer]
        )

    # Files that import each other would all be set aside, so each step keeps them in that case.
    kept = [c for c in rivals if not is_helper(c)] or rivals
    # A file that still imports a rival only demonstrates it.
    return [c for c in kept if not any(other in helpers[c] for other in kept)] or kept


def _without_old_copies(
    rivals: list[Candidate], answers: dict[Candidate, dict[str, str]], notes: list[str]
) -> list[Candidate]:
    """They give way only to a file that has the expected name, and as many answers as any."""
    most = max(map(len, answers.values()))
    current = [c for c in rivals if not c.is_old]
    if not any(c.is_named and len(answers[c]) == most for c in current):
        return rivals
    old = [c.name for c in rivals if c.is_old]
    notes += [f"{name} looks like an old copy, so it was not graded." for name in old[:5]]
    return current


def _ungraded_functions_differ(one: Candidate, other: Candidate) -> bool:
    """The same answers may still behave differently, through a function that they call."""
    shared = (one.functions.keys() & other.functions.keys()) - set(one.assignment.graded_names)
    return any(one.functions[name] != other.functions[name] for name in shared)


def _helpers(importer: Candidate, candidates: list[Candidate]) -> list[Candidate]:
    """The files that it imports or runs, itself or through others."""
    found, rest = [importer], [c for c in candidates if c is not importer]
    # `found` grows as the loop goes, so the helpers' own imports are followed too.
    for each in islice(found, _MOST_FOLLOWED):
        found += filter(each.uses, rest)
        rest = [c for c in rest if not each.uses(c)]
    return found[1:]


def _doubts_about_cells(
    notebook: Notebook, assignment: Assignment
) -> tuple[list[Note], list[Note]]:
    """The notes on stale copies of a function, and those on answers in cells that are not run."""
    graded = tuple(assignment.graded_names)
    defined = definitions_by_cell(notebook.every_cell, graded, stubs_of(assignment))
    stale, not_run = stale_copies(defined, graded), answers_not_run(defined, graded)
    return stale[:MOST_NOTES], not_run[:MOST_NOTES]


def _passed_over(chosen: Candidate, candidates: list[Candidate]) -> list[Note]:
    """A note for each other file that may hold what the chosen one lacks."""
    used = [chosen, *_helpers(chosen, candidates)]
    if not (unused := [c for c in candidates if c not in used]):
        return []
    answered = {name for each in used for name in each.answers}
    doubts = []
    for other in unused:
        note = f"{other.name} was not graded; {chosen.name} was."
        if other.is_named and not chosen.is_named and not other.definitions:
            doubts.append(Note(note))
        elif lacking := other.answers.keys() - answered:
            doubts.append(Note(note, tuple(sorted(lacking))))
    return doubts[:MOST_NOTES]


def _with_scripts_importable(
    files: dict[str, bytes], candidates: list[Candidate]
) -> dict[str, bytes]:
    """A copy of the files in which each script is in UTF-8, and has the name that imports use."""
    files = dict(files)
    for candidate in candidates:
        if not candidate.notebook:
            code = files[candidate.name] = candidate.text.encode(errors="replace")
            # A browser or an LMS numbers a second upload, but the import still has the old name.
            files.setdefault(_COPY_NUMBER.sub("", candidate.name), code)
    return files
