"""Reads the files of a submission that hold code, and tells what each defines and imports.

Code is only matched as text here: hostile source can crash a parser, so parsing is the sandbox's.
"""

import posixpath
import re
from dataclasses import dataclass
from functools import cached_property

from grader.course.assignment import Assignment
from grader.course.imports import imported_words, imports_in
from grader.submissions.definitions import definitions
from grader.submissions.notebook import (
    Notebook,
    looks_like_notebook,
    read_notebook,
)
from grader.text import source_text

# How the name of a script or a notebook ends, perhaps after an editor has added to it.
CODE = (".py", ".ipynb", ".py.txt", ".ipynb.txt", ".ipynb.json")
MOST_NOTES = 10
_NOT_CODE = re.compile(
    r"\s*(?:%PDF|\{\\rtf|PK\x03\x04|<!doctype|<html|[\x89\u2030]PNG)", re.IGNORECASE
)
_OLD = re.compile(r"(?<![a-z])(?:old|backups?|bak|drafts?)(?![a-z])")
_RUNS_A_FILE = re.compile(r"""(?m)^[ \t]*%run[ \t]([\w., \t"'/-]{1,200})""")
# An editor or a download may give a notebook any name.
_MAY_BE_NOTEBOOK = re.compile(rb'"(?:cells|worksheets)"\s*:\s*\[\s*\{')


@dataclass(eq=False)
class Candidate:
    """A file that holds code, and so may be the student's answer or one of its helpers."""

    # Its path in the submission.
    name: str
    # Its code. A notebook's has been made into a script.
    text: str
    notebook: Notebook | None
    assignment: Assignment

    @property
    def stem(self) -> str:
        return posixpath.basename(self.name).partition(".")[0]

    @property
    def is_named(self) -> bool:
        """Whether its name holds the assignment's, whatever the case and the punctuation."""
        return _letters(self.assignment.name) in _letters(posixpath.basename(self.name))

    @property
    def is_old(self) -> bool:
        """Whether its path has a word such as "old" or "backup"."""
        return bool(_OLD.search(self.name.lower().replace(self.assignment.name.lower(), "")))

    @cached_property
    def functions(self) -> dict[str, str]:
        """The text of each function, class and graded constant that it defines."""
        return definitions(self.text, tuple(self.assignment.graded_names))

    @cached_property
    def definitions(self) -> dict[str, str]:
        """Those of its `functions` that are graded."""
        graded = self.assignment.graded_names
        return {name: body for name, body in self.functions.items() if name in graded}

    @cached_property
    def answers(self) -> dict[str, str]:
        """The graded definitions that are no longer the template's stubs."""
        stubs = stubs_of(self.assignment)
        return {name: body for name, body in self.definitions.items() if body != stubs.get(name)}

    @cached_property
    def imports(self) -> set[str]:
        """The words by which it imports other files, or runs them with `%run`."""
        run = re.findall(r"\w+", " ".join(_RUNS_A_FILE.findall(self.text)))
        # An imported file is never the one that is graded, so a doubtful import does not count.
        sure = (each for each in imports_in(self.text) if each.starts_line)
        return imported_words(sure).union(run) - {self.stem}

    @cached_property
    def words(self) -> set[str]:
        """What a line that imports or runs this file has to mention."""
        is_package = self.stem == "__init__"
        name = posixpath.basename(posixpath.dirname(self.name)) if is_package else self.stem
        return set(re.findall(r"\w+", f"{name} ipynb" if self.notebook else name))

    def uses(self, other: "Candidate") -> bool:
        """Whether it imports or runs the other file."""
        return bool(other.words) and other.words <= self.imports


def read_candidates(
    files: dict[str, bytes], assignment: Assignment, notes: list[str]
) -> list[Candidate]:
    """The files that hold code. One that should and does not gets a line in `notes`."""
    names = [name for name in files if name.lower().endswith(CODE)]
    # An editor may have added .txt to the name, or left the extension off.
    names = names or [name for name in files if posixpath.splitext(name)[1].lower() in ("", ".txt")]
    notebooks = [name for name, data in files.items() if _MAY_BE_NOTEBOOK.search(data, 0, 2000)]
    names = list(dict.fromkeys([*names, *notebooks]))
    return list(
        filter(None, (read_candidate(name, files[name], assignment, notes) for name in names))
    )


def read_candidate(
    name: str, data: bytes, assignment: Assignment, notes: list[str]
) -> Candidate | None:
    text, problem = source_text(data), ""
    if notebook := read_notebook(text):
        text = notebook.script
    elif _NOT_CODE.match(text):
        problem = "is a document or an archive under the name of code"
    elif looks_like_notebook(text) or (".ipynb" in name.lower() and not definitions(text, ())):
        problem = "is a damaged notebook"
    if not problem and not text.strip() and assignment.name in name.lower():
        problem = "holds no code"
    if problem and len(notes) < MOST_NOTES:
        notes.append(f"{name} {problem}, so it was not read.")
    return Candidate(name, text, notebook, assignment) if text.strip() and not problem else None


def stubs_of(assignment: Assignment) -> dict[str, str]:
    return definitions(assignment.template_text, tuple(assignment.graded_names))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
