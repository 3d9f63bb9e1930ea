"""Keeps the staff's files out of `assignments/`, which students and their code get to read."""

import os
import posixpath
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from grader.course.assignment import Assignment, assignment_names
from grader.course.contents import Content, contents
from grader.errors import InputError
from grader.sandbox.notebook_file import read_cells
from grader.text import clip, to_text

_AUTOGRADER, _OUTPUT, _CLASS = "an autograder", "the output of `grader grade`", "a class's download"
# What a file is part of, by its path.
_PATHS = {
    _AUTOGRADER: re.compile(r"/(?:test_hidden\.py|otter_config\.json|run_autograder)$"),
    _OUTPUT: re.compile(r"/\.grader/"),
    _CLASS: re.compile(
        r"""(?x)
        /submission_metadata\.yml$                                # Gradescope
        | /__zip_filename__$                                      # Otter
        | _assignsubmission_                                      # Moodle
        | _\d{4}(?:-\d\d){5}_[^/]*\.(?:py|ipynb)$                 # Blackboard
        | /\d{3,}-\d{3,}\ ?-\ .*\.(?:py|ipynb)$                   # Brightspace
        | /[^\W\d_]+_(?:LATE_)?\d{3,}_\d{4,}_.*\.(?:py|ipynb)$    # Canvas
        """
    ),
}
# Files with marks, by how they begin: our tables, results and pages, then the LMS gradebooks.
_MARKS = re.compile(
    rb"""(?x)
    \W{0,4}student\W+(?:status\W+score\W+max_score|question\W+mark\W+due)
    | \W{0,4}student\W+(?:question\W+)?before\W+after\W+(?:question\W+)?why
    | \W{0,4}when\W+who\W+student\W+upload
    | \{\s*"format":\s*\d+,\s*"student":
    | <!doctype\ html>(?s:.*)form-action\ 'none'(?s:.*)--ink:.*--wash:
    | .*(?:SIS\ User\ ID|End-of-Line\ Indicator|\[Total\ Pts:|Grade\ can\ be\ changed)
    """
)
_OPENING, _LONG_TEXT = 1000, 100_000
# A shorter text could turn up by chance.
_SHORTEST_SECRET = 16


def refuse_if_public(assignment: Assignment, paths: Iterable[Path | None]) -> None:
    """Raises InputError for a path inside `assignments/`, by its own name or through a link."""
    folder = assignment.public.parent
    public = [folder, *(each for each in folder.iterdir() if each.is_dir())]
    linked = [each.resolve() for each in assignment.public_files.values() if each.is_symlink()]
    for path in filter(None, paths):
        real, typed = Path(os.path.realpath(path)), Path(os.path.abspath(path))
        # Compared as files and not as names, since a file system may ignore case.
        holders = filter(os.path.isdir, {real, *real.parents, typed, *typed.parents})
        if any(each.samefile(top) for each in holders for top in public):
            place = f"this is in {folder}"
        elif any(target.is_relative_to(real) for target in linked):
            place = f"a link leads here from {folder}"
        else:
            continue
        raise InputError(
            f"{path}: {place}, whose files go to students and to their code. "
            "Keep it somewhere else."
        )


def refuse_private_data(assignment: Assignment) -> None:
    """Raises InputError if staff files, marks or a class are among what every sandbox is given."""
    refuse_private(assignment, data_files(assignment))


def data_files(assignment: Assignment) -> dict[str, Path]:
    return {name: assignment.public_files[name] for name in assignment.data}


def refuse_private(
    assignment: Assignment, files: Mapping[str, Path], secrets: Iterable[Path] = ()
) -> None:
    """The same check for any of the public files. `secrets` are further files to look for."""
    # An output folder's store is hidden, so it is not among the files themselves.
    for folder in sorted({posixpath.dirname(name) for name in files} - {""}):
        if (assignment.public / folder / ".grader").is_dir():
            raise leak(assignment, folder, f"is {_OUTPUT}")
    search = _Search(assignment, list(secrets))
    for content in contents(files):
        if what := search.private_in(content):
            raise leak(assignment, content.name, what)


def leak(assignment: Assignment, name: str, what: str) -> InputError:
    return InputError(
        f"{assignment.public / clip(name)} {what}. Students and their code get everything in "
        f"{assignment.public.relative_to(assignment.public.parents[1])}, so take it out."
    )


def tested_names(assignment: Assignment) -> set[str]:
    """The top-level functions, classes and constants that the questions test."""
    config = assignment.config
    return {f.partition(".")[0] for name in config.questions for f in config.functions(name)}


def code_of(content: Content) -> str:
    """A file's text, or a notebook's cells."""
    text = to_text(content.text)
    cells = read_cells(text) if text.lstrip().startswith("{") else None
    return "\n".join(cell.text for cell in cells) if cells else text


class _Secret:
    def __init__(self, path: Path) -> None:
        self.path, text = path, path.read_bytes()
        self._squeezed = _squeezed(text)
        self._word = max(re.findall(rb"\w+", text[:_OPENING]), key=len, default=b"")

    def is_in(self, text: bytes) -> bool:
        """Whatever its spacing. The word spares squeezing a large file of data."""
        if not _SHORTEST_SECRET <= len(self._squeezed) <= len(text) or self._word not in text:
            return False
        return self._squeezed in _squeezed(text)


def _squeezed(text: bytes) -> bytes:
    return text.translate(None, b" \t\r\n")


class _Search:
    """Looks at one file after another, and remembers those that could be a student's work."""

    def __init__(self, assignment: Assignment, secrets: list[Path]) -> None:
        self._assignment, self._more = assignment, secrets
        self._course = assignment.public.parents[1]
        self._others = [name for name in assignment_names(self._course) if name != assignment.name]
        self._first_work: dict[str, str] = {}

    def private_in(self, content: Content) -> str:
        """What is private about it, in words that follow its name. Empty if nothing is."""
        for whole, pattern in _PATHS.items():
            if pattern.search(f"/{content.name}"):
                return f"is part of {whole}"
        if _MARKS.match(content.text[:_OPENING]):
            return "holds students' marks"
        # A long text with no function in it is data, and searching it for each secret is slow.
        if content.text and (len(content.text) < _LONG_TEXT or b"def " in content.text):
            # An earlier assignment's solution may be given on purpose, as a module to build on.
            for secret in self._every_secret if content.is_archived else self._own_secrets:
                if secret.is_in(content.text):
                    return f"holds the staff's {secret.path.relative_to(self._course)}"
        if name := self._work_for(content):
            first = self._first_work.setdefault(name, content.name)
            if first != content.name:
                return f"and {clip(first)} look like students' work for {name}"
        return ""

    def _secrets_of(self, name: str) -> list[Path]:
        folder = self._course / "solutions" / name
        files = [folder / file for file in (f"{name}.py", "test_hidden.py", "mistakes.py", "salt")]
        return [path for path in [*files, *folder.glob("alternatives/*.py")] if path.is_file()]

    @cached_property
    def _own_secrets(self) -> list[_Secret]:
        paths = dict.fromkeys([*self._secrets_of(self._assignment.name), *self._more])
        return list(map(_Secret, paths))

    @cached_property
    def _every_secret(self) -> list[_Secret]:
        others = [_Secret(path) for name in self._others for path in self._secrets_of(name)]
        return self._own_secrets + others

    def _work_for(self, content: Content) -> str:
        """The assignment that it answers: this one by its functions, or another by its name."""
        for name in self._others:
            if content.name.endswith(f"/{name}.py"):
                return name
        if b"def " not in content.text:
            return ""
        written = _functions(code_of(content))
        answered = [
            name
            for name, stub in self._stubs.items()
            if written.get(name, stub) != stub and b"return" in written[name]
        ]
        is_named = posixpath.basename(content.name).partition(".")[0] == self._assignment.name
        # A given module may share a name or two with the questions.
        enough = 0 if is_named else len(self._stubs) / 2
        return self._assignment.name if len(answered) > enough else ""

    @cached_property
    def _stubs(self) -> dict[str, bytes]:
        """The template's own definitions of what the questions test."""
        given, tested = _functions(self._assignment.template_text), tested_names(self._assignment)
        return {name: text for name, text in given.items() if name in tested}


def _functions(code: str) -> dict[str, bytes]:
    """Each top-level function and class. Found as text: a student's source may crash a parser."""
    blocks = re.split(r"\n(?=[^\s)])", code)
    return {
        found[1]: _squeezed(block.encode(errors="replace"))
        for block in blocks
        if (found := re.match(r"(?:def|class) +(\w+)", block))
    }
