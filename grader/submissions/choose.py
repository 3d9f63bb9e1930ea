"""Which of a submission's files is the answer. It never guesses between two.

Code is only matched as text here: hostile source can crash a parser, so parsing is the sandbox's.
"""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import PurePosixPath

from grader.causes import Problem
from grader.course.assignment import Assignment
from grader.course.imports import imported_words
from grader.errors import NeedsAttention
from grader.sandbox.protocol import Note
from grader.submissions.definitions import definitions
from grader.submissions.model import Submission, Work
from grader.submissions.notebook import (
    Notebook,
    answers_not_run,
    looks_like_notebook,
    read_notebook,
    restore_cells,
    stale_copies,
)
from grader.submissions.unpack import Unpacked, composed
from grader.text import source_text

CODE = (".py", ".ipynb", ".py.txt", ".ipynb.txt", ".ipynb.json")
_MOST_NOTES = 10
# How many files' imports are followed from one file, so that an upload of thousands stays quick.
_MOST_FOLLOWED = 12
_NOT_CODE = re.compile(
    r"\s*(?:%PDF|\{\\rtf|PK\x03\x04|<!doctype|<html|[\x89\u2030]PNG)", re.IGNORECASE
)
_OLD = re.compile(r"(?<![a-z])(?:old|backups?|bak|drafts?)(?![a-z])")
_COPY_NUMBER = re.compile(r"(?: ?\(\d+\)|-\d+)(?=\.py$)")
_RUNS_A_FILE = re.compile(r"""(?m)^[ \t]*%run[ \t]([\w., \t"'/-]{1,200})""")
# An editor or a download may give a notebook any name.
_MAY_BE_NOTEBOOK = re.compile(rb'"(?:cells|worksheets)"\s*:\s*\[\s*\{')


@dataclass(eq=False)
class Candidate:
    name: str
    text: str
    notebook: Notebook | None
    assignment: Assignment

    @property
    def stem(self) -> str:
        return posixpath.basename(self.name).partition(".")[0]

    @property
    def is_named(self) -> bool:
        return _letters(self.assignment.name) in _letters(posixpath.basename(self.name))

    @property
    def is_old(self) -> bool:
        return bool(_OLD.search(self.name.lower().replace(self.assignment.name.lower(), "")))

    @cached_property
    def functions(self) -> dict[str, str]:
        return definitions(self.text, tuple(self.assignment.graded_names))

    @cached_property
    def definitions(self) -> dict[str, str]:
        graded = self.assignment.graded_names
        return {name: body for name, body in self.functions.items() if name in graded}

    @cached_property
    def answers(self) -> dict[str, str]:
        """The graded definitions that are no longer the template's stubs."""
        stubs = _stubs(self.assignment)
        return {name: body for name, body in self.definitions.items() if body != stubs.get(name)}

    @cached_property
    def imports(self) -> set[str]:
        """The words by which it imports other files, or runs them with `%run`."""
        run = re.findall(r"\w+", " ".join(_RUNS_A_FILE.findall(self.text)))
        return imported_words(self.text).union(run) - {self.stem}

    @cached_property
    def words(self) -> set[str]:
        """What a line that imports or runs this file has to mention."""
        is_package = self.stem == "__init__"
        name = posixpath.basename(posixpath.dirname(self.name)) if is_package else self.stem
        return set(re.findall(r"\w+", f"{name} ipynb" if self.notebook else name))

    def uses(self, other: "Candidate") -> bool:
        return bool(other.words) and other.words <= self.imports


def _stubs(assignment: Assignment) -> dict[str, str]:
    return definitions(assignment.template_text, tuple(assignment.graded_names))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def choose_work(submission: Submission, assignment: Assignment) -> Work:
    if submission.problem:
        raise NeedsAttention(submission.problem_code, submission.problem)
    try:
        unpacked = Unpacked(submission, assignment.config.limits)
    except OSError as error:
        raise NeedsAttention(
            Problem.UNREADABLE, f"A file could not be read: {error.strerror}."
        ) from None
    among = _named_by_staff(submission, list(unpacked.files)) if submission.chosen else []
    return choose(unpacked.files, assignment, unpacked.notes, among)


def _named_by_staff(submission: Submission, names: list[str]) -> list[str]:
    """The file that `chosen` means, or all the files in the folder or the zip that it means."""
    wanted = posixpath.normpath(composed(submission.chosen.strip()).replace("\\", "/"))
    if wanted in names:
        return [wanted]
    places = dict(submission.places)

    def paths(name: str) -> list[str]:
        """As our messages give it and as the download has it, then the same for what holds it."""
        holders = [name, *map(str, PurePosixPath(name).parents[:-1]), ""]
        stored = [
            posixpath.join(places[part], path[len(part) :].lstrip("/")).rstrip("/")
            for part in holders
            if part in places
            for path in holders
            if len(path) >= len(part)
        ]
        return [f"/{path}" for path in holders[:-1]] + [f"//{path}" for path in stored]

    for fold in (str, str.casefold):
        end = fold(f"/{wanted}")
        # Only a path in the download may have more before it. Otherwise an earlier attempt's
        # folder and file would be taken for the last attempt's file of the same name.
        found = [
            name
            for name in names
            if any(
                path.endswith(end) or (path.startswith("//") and end.endswith(path[1:]))
                for path in map(fold, paths(name))
            )
        ]
        if found:
            return found
    raise NeedsAttention(
        Problem.WRONG_FILE_IN_OVERRIDES,
        f"The overrides say to grade {submission.chosen}, which is not among its files: "
        f"{', '.join(names[:20]) or 'it has none'}{' and more' * (len(names) > 20)}.",
    )


def read_candidates(
    files: dict[str, bytes], assignment: Assignment, notes: list[str]
) -> list[Candidate]:
    names = [name for name in files if name.lower().endswith(CODE)]
    # An editor may have added .txt to the name, or left the extension off.
    names = names or [name for name in files if posixpath.splitext(name)[1].lower() in ("", ".txt")]
    notebooks = [name for name, data in files.items() if _MAY_BE_NOTEBOOK.search(data, 0, 2000)]
    names = list(dict.fromkeys([*names, *notebooks]))
    return list(filter(None, (_read(name, files[name], assignment, notes) for name in names)))


def choose(
    files: dict[str, bytes], assignment: Assignment, notes: list[str], among: Sequence[str] = ()
) -> Work:
    """`among` narrows the choice to the files that the staff named. The rest are still helpers."""
    candidates = read_candidates(files, assignment, notes)
    unread = " ".join(notes)
    # What could not be read may have been the version that the student meant.
    doubts = [Note(note) for note in notes]
    if len(among) == 1:
        chosen = _read(among[0], files[among[0]], assignment, [])
        if chosen is None:
            raise NeedsAttention(
                Problem.WRONG_FILE_IN_OVERRIDES,
                f"The overrides say to grade {among[0]}, which holds no code.",
            )
    else:
        allowed = set(among or files)
        chosen = _pick([c for c in candidates if c.name in allowed], files, assignment, notes)
        if unread and not chosen.answers:
            raise NeedsAttention(Problem.NO_CODE, f"{chosen.name} holds no answers. {unread}")
    files = dict(files)
    for candidate in candidates:
        if not candidate.notebook:
            code = files[candidate.name] = candidate.text.encode(errors="replace")
            # A browser or an LMS numbers a second upload, but the import still has the old name.
            files.setdefault(_COPY_NUMBER.sub("", candidate.name), code)
    label = posixpath.basename(chosen.name)
    text, line = restore_cells(chosen.text)
    files[chosen.name] = text.encode(errors="replace")
    if line:
        notes.append(f"{label}, line {line}: Colab commented this cell out; it was run as written.")
    # The notebook's own export is a zip, so its place is no news.
    if chosen.name != f"{assignment.name}.py" and label != f"{assignment.name}.ipynb":
        notes.append(f"{chosen.name} was graded as your {assignment.name}.py.")
    notebook = chosen.notebook or Notebook(text)
    cells = notebook.every_cell, tuple(assignment.graded_names), _stubs(assignment)
    stale = stale_copies(*cells)[:_MOST_NOTES]
    notes += [doubt.text for doubt in stale]
    doubts += [*stale, *answers_not_run(*cells)[:_MOST_NOTES]]
    if not among:
        doubts += _passed_over(chosen, candidates)
    return Work(
        chosen.name, label, files, notebook.cells, tuple(notes), notebook.supplied, tuple(doubts)
    )


def _passed_over(chosen: Candidate, candidates: list[Candidate]) -> list[Note]:
    """Other files that may hold what the chosen one lacks."""
    used = [chosen, *_helpers(chosen, candidates)]
    answered = {name for each in used for name in each.answers}
    doubts = []
    for other in candidates:
        if other in used:
            continue
        note = f"{other.name} was not graded; {chosen.name} was."
        if other.is_named and not chosen.is_named and not other.definitions:
            doubts.append(Note(note))
        elif lacking := other.answers.keys() - answered:
            doubts.append(Note(note, tuple(sorted(lacking))))
    return doubts[:_MOST_NOTES]


def _helpers(importer: Candidate, candidates: list[Candidate]) -> list[Candidate]:
    """The files that it imports or runs, itself or through others."""
    found, rest = [importer], [c for c in candidates if c is not importer]
    for each in islice(found, _MOST_FOLLOWED):
        found += filter(each.uses, rest)
        rest = [c for c in rest if not each.uses(c)]
    return found[1:]


def _read(name: str, data: bytes, assignment: Assignment, notes: list[str]) -> Candidate | None:
    text, problem, notebook = source_text(data), "", None
    if text.lstrip().startswith("{") and (notebook := read_notebook(text)):
        text = notebook.script
    elif _NOT_CODE.match(text):
        problem = "is a document or an archive under the name of code"
    elif looks_like_notebook(text) or (".ipynb" in name.lower() and not definitions(text, ())):
        problem = "is a damaged notebook"
    if not problem and not text.strip() and assignment.name in name.lower():
        problem = "holds no code"
    if problem and len(notes) < _MOST_NOTES:
        notes.append(f"{name} {problem}, so it was not read.")
    return Candidate(name, text, notebook, assignment) if text.strip() and not problem else None


def _pick(
    candidates: list[Candidate], files: dict[str, bytes], assignment: Assignment, notes: list[str]
) -> Candidate:
    fitting = [
        c
        for c in candidates
        if (c.is_named and (c.notebook or c.name.lower().endswith(CODE))) or c.definitions
    ]
    if not fitting:
        none = f"Python file or notebook for {assignment.name} was found."
        if notes:
            raise NeedsAttention(Problem.NO_CODE, f"{' '.join(notes)} No other {none}")
        listed = ", ".join(list(files)[:5]) + (" and more" if len(files) > 5 else "")
        raise NeedsAttention(
            Problem.NO_CODE, f"No {none} It holds: {listed}." if files else f"No {none}"
        )
    if len(fitting) == 1:
        return fitting[0]
    # A file counts with the helpers that it imports, and a helper is no rival to its importer.
    helpers = {c: _helpers(c, candidates) for c in fitting}
    answers = {}
    for candidate in fitting:
        inherited = {name: body for c in helpers[candidate] for name, body in c.answers.items()}
        answers[candidate.name] = inherited | candidate.answers
    most = max(map(len, answers.values()))
    named = max((len(answers[c.name]) for c in fitting if c.is_named), default=0)
    rivals = [
        c
        for c in fitting
        # Beside the expected file, a scratch file with a function or two is no rival either.
        if (answers[c.name] or not most) and (c.is_named or 2 * len(answers[c.name]) > named)
    ]
    rivals = [
        c for c in rivals if not any(c in helpers[o] and _owns(o, c) for o in rivals)
    ] or rivals
    rivals = [c for c in rivals if not any(o in helpers[c] for o in rivals)] or rivals
    current = [c for c in rivals if not c.is_old]
    # An old copy gives way only to a file with the expected name that answers as much.
    if any(c.is_named and len(answers[c.name]) == most for c in current):
        old = [c.name for c in rivals if c.is_old]
        notes += [f"{name} looks like an old copy, so it was not graded." for name in old[:5]]
        rivals = current
    best = min(rivals, key=lambda c: (not c.is_named, bool(c.notebook), len(c.name), c.name))
    for rival in rivals:
        shared = rival.functions.keys() & best.functions.keys() - set(assignment.graded_names)
        if answers[rival.name] != answers[best.name] or any(
            rival.functions[name] != best.functions[name] for name in shared
        ):
            raise NeedsAttention(
                Problem.RIVAL_ANSWERS,
                f"{best.name} and {rival.name} are different answers. Keep the one to be graded.",
            )
    return best


def _owns(importer: Candidate, helper: Candidate) -> bool:
    """A demo that imports the answer is not the answer."""
    return importer.is_named or (bool(importer.answers) and not helper.is_named)
