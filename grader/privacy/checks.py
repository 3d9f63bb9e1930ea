"""Keeps the staff's files out of `assignments/`, which students and their code get to read."""

import os
import posixpath
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from grader.course.assignment import Assignment, assignment_names
from grader.errors import InputError
from grader.privacy.contents import Content, contents
from grader.privacy.student_data import ClassworkSearch, holds_marks
from grader.text import clip

_AUTOGRADER, _OUTPUT, _CLASS = "an autograder", "the output of `grader grade`", "a class's download"
# Paths that show a file to be part of one of those three.
_PATHS = {
    _AUTOGRADER: re.compile(r"/(?:test_hidden\.py|otter_config\.json|run_autograder)$"),
    _OUTPUT: re.compile(r"/\.grader/"),
    # Gradescope's, Otter's and Moodle's.
    _CLASS: re.compile(r"/(?:submission_metadata\.yml|__zip_filename__)$|_assignsubmission_"),
}
# How much of a secret is searched for its longest word, and the size at which a text is long.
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
    _refuse(assignment, data_files(assignment), is_thorough=False)


def refuse_private_files(assignment: Assignment) -> None:
    """The same check on all that students get. It takes longer, and refuses on weaker signs."""
    _refuse(assignment, assignment.public_files, is_thorough=True)


def data_files(assignment: Assignment) -> dict[str, Path]:
    """Where each file is that every sandbox is given."""
    return {name: assignment.public_files[name] for name in assignment.data}


def _refuse(assignment: Assignment, files: Mapping[str, Path], is_thorough: bool) -> None:
    # An output folder is known by its store, `.grader`, and `files` lists no dot files.
    for folder in sorted({posixpath.dirname(name) for name in files} - {""}):
        if (assignment.public / folder / ".grader").is_dir():
            raise leak(assignment, folder, f"is {_OUTPUT}")
    search, classwork = _PrivateFileSearch(assignment, is_thorough), ClassworkSearch(assignment)
    for content in contents(files):
        if what := search.why_private(content) or classwork.why_private(content):
            raise leak(assignment, content.name, what)


def leak(assignment: Assignment, name: str, what: str) -> InputError:
    """The error for a public file that gives something away. `what` follows its name."""
    return InputError(
        f"{assignment.public / clip(name)} {what}. Students and their code get everything in "
        f"{assignment.public.relative_to(assignment.course)}, so take it out."
    )


def tested_names(assignment: Assignment) -> set[str]:
    """The top-level functions, classes and constants that the questions test."""
    config = assignment.config
    return {f.partition(".")[0] for name in config.questions for f in config.functions(name)}


class _Secret:
    """One of the staff's files, ready to be looked for inside other files."""

    def __init__(self, path: Path) -> None:
        self.path, text = path, path.read_bytes()
        self._squeezed = _squeezed(text)
        # A copy has to hold this word, and looking for it is far quicker than removing spaces.
        self._word = max(re.findall(rb"\w+", text[:_OPENING]), key=len, default=b"")

    def is_in(self, text: bytes) -> bool:
        """Whether the text holds the whole of this file, however it is spaced."""
        if not _SHORTEST_SECRET <= len(self._squeezed) <= len(text) or self._word not in text:
            return False
        return self._squeezed in _squeezed(text)


def _squeezed(text: bytes) -> bytes:
    return text.translate(None, b" \t\r\n")


class _PrivateFileSearch:
    """Looks for the staff's files and for marks, in one file at a time."""

    def __init__(self, assignment: Assignment, is_thorough: bool) -> None:
        self._assignment, self._is_thorough = assignment, is_thorough
        self._course = assignment.course

    def why_private(self, content: Content) -> str:
        """What is private about it, in words that follow its name. Empty if nothing is."""
        for whole, pattern in _PATHS.items():
            if pattern.search(f"/{content.name}"):
                return f"is part of {whole}"
        if "/test_hidden" in f"/{content.name}" and b"mark.question" in content.text:
            return "is a hidden suite"
        if content.name.endswith(".pyc") and self._is_compiled_work(content.text):
            return "is bytecode that may hold answers"
        if holds_marks(content):
            return "holds students' marks"
        # An earlier assignment's solution may be given on purpose, as a module to build on.
        for text in self._worth_searching(content):
            for secret in self._every_secret if content.is_archived else self._own_secrets:
                if secret.is_in(text):
                    return f"holds the staff's {secret.path.relative_to(self._course)}"
        return ""

    def _is_compiled_work(self, bytecode: bytes) -> bool:
        """Bytecode cannot be graded, so look for tested names. It stores each after its length."""
        tested = [name.encode() for name in tested_names(self._assignment)]
        found = sum(bytes([len(name) % 256]) + name in bytecode for name in tested)
        return found > (0 if self._is_thorough else len(tested) / 2)

    def _worth_searching(self, content: Content) -> list[bytes]:
        """Its text and, for a file on disk, all its bytes: a pickle or a swap file holds source."""
        texts = [content.text]
        if not content.is_archived:
            path, data = self._assignment.public_files[content.name], self._assignment.data
            whole = data[content.name] if content.name in data else path.read_bytes()
            # Unless it was decoded from UTF-16, `content.text` is just the start of those bytes.
            texts = [whole] if whole.startswith(content.text) else [whole, content.text]
            if self._is_thorough:
                return texts
        # A long text with no function in it is data, and searching it for each secret is slow.
        return [text for text in texts if text and (len(text) < _LONG_TEXT or b"def " in text)]

    def _secrets_of(self, name: str) -> list[Path]:
        folder = self._course / "solutions" / name
        files = [folder / file for file in (f"{name}.py", "test_hidden.py", "mistakes.py", "salt")]
        return [path for path in [*files, *folder.glob("alternatives/*.py")] if path.is_file()]

    @cached_property
    def _own_secrets(self) -> list[_Secret]:
        paths = self._secrets_of(self._assignment.name)
        if self._is_thorough:
            # One of the reference's helpers may be the handout's own module, completed.
            paths += self._assignment.reference.parent.glob("*.py")
        return list(map(_Secret, dict.fromkeys(paths)))

    @cached_property
    def _every_secret(self) -> list[_Secret]:
        others = [name for name in assignment_names(self._course) if name != self._assignment.name]
        paths = [path for name in others for path in self._secrets_of(name)]
        return [*self._own_secrets, *map(_Secret, paths)]
