"""Chooses which of the files around a notebook have to be handed in with it.

It takes only those that the notebook uses. A folder also holds drafts, which the grader would take
for a second, different answer, and things that are none of the staff's business.
"""

import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grader.course.assignment import SUPPORT, Assignment
from grader.course.imports import imported_words, imports_in
from grader.submissions.definitions import without_docstrings
from grader.submissions.unpack import is_litter
from grader.text import to_text

_SMALL_MB = 5
# Finds quoted strings and the arguments of %run. Comments and docstrings are matched first and
# capture nothing, so that a name inside one is passed over.
_STRINGS_AND_RUNS = re.compile(
    r"""\#.* | (?s:\"\"\".*?\"\"\" | '''.*?''')
    | (?P<quote>["']) (?P<string>.*?) (?P=quote)
    | %run\b (?P<run>.*)""",
    re.VERBOSE,
)


class ReadRecorder:
    """Notes each file in `folder` that this process reads, even under a name that code computed."""

    def __init__(self, folder: Path) -> None:
        self.names: set[str] = set()
        self._prefix = os.path.join(folder, "")

    def start(self) -> None:
        sys.addaudithook(self._on_audit_event)

    def _on_audit_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open":
            return
        # Anything raised here would stop the student's own `open`.
        with suppress(Exception):
            file, _, flags = arguments
            path = os.path.abspath(os.fsdecode(file))
            if path.startswith(self._prefix) and not flags & (os.O_WRONLY | os.O_TRUNC):
                self.names.add(path.removeprefix(self._prefix).replace(os.sep, "/"))


@dataclass(frozen=True)
class UsedByKernel:
    """The modules that a kernel has imported from the handout's folder, and the files it read."""

    modules: set[str]
    files: set[str]


@dataclass
class _Mentions:
    """Gathers the words in code that may name files or folders, and finds the files they name."""

    imported: set[str] = field(default_factory=set)
    # The arguments of %run.
    run: set[str] = field(default_factory=set)
    quoted: set[str] = field(default_factory=set)

    def add(self, code: str) -> None:
        self.imported |= imported_words(imports_in(without_docstrings(code)))
        for found in _STRINGS_AND_RUNS.finditer(code):
            self.quoted.update(re.split(r"[/\\]", found["string"] or ""))
            for words in re.findall(r"""["'](.*?)["']|(\S+)""", found["run"] or ""):
                self.run.update(re.split(r"[/\\]", "".join(words)))

    def files(self, folder: Path) -> Iterator[Path]:
        for path in sorted(folder.iterdir()):
            if path.is_dir():
                if path.name in self.imported | self.run | self.quoted:
                    yield from self.files(path)
            elif self._is_named(path):
                yield path

    def _is_named(self, path: Path) -> bool:
        if path.name in self.run:
            return True
        if path.suffix == ".py":
            modules = {"__init__", *self.imported, *self.run}
            return path.stem in modules or path.name in self.quoted
        return path.name in self.quoted and _is_data(path.name)


def _is_data(name: str) -> bool:
    return not name.lower().endswith((".py", ".ipynb", ".zip"))


def own_files(
    assignment: Assignment, code: list[str], used: UsedByKernel
) -> tuple[dict[str, bytes], list[str]]:
    """The student's files that these cells use, by name, and a warning for each one left out."""
    folder = assignment.public
    shipped = assignment.manifest.shipped if assignment.manifest else {}
    modules = [name for name in assignment.data if name.endswith(".py")]
    # The suite may import one of the handout's modules, though the notebook does not.
    code = [*code, *(to_text(assignment.data[name]) for name in modules)]
    wanted = {*_files_named_by(code, used.modules, folder), *modules, *filter(_is_data, used.files)}
    limit = min(_SMALL_MB, assignment.config.limits.file_mb)
    files, warnings = {}, []
    for name in sorted(wanted):
        path = folder / name
        if not path.is_file() or not _may_be_the_students(folder, name):
            continue
        if name in assignment.data:
            if zlib.crc32(path.read_bytes()) == shipped.get(name):
                continue
            if name not in modules:
                warnings.append(f"You changed {name}, but the grader uses the course's own copy.")
                continue
        elif name in shipped and path != assignment.template:
            continue
        if path.stat().st_size > limit * 2**20:
            warnings.append(
                f"{name} is over {limit:g} MB, so it was left out. An answer that needs it fails."
            )
        else:
            files[name] = path.read_bytes()
    return files, warnings


def _files_named_by(code: list[str], modules: set[str], folder: Path) -> set[str]:
    """The files that this code names, and those that they name in turn. It need not have run."""
    mentions = _Mentions({part for name in modules for part in name.split(".")})
    found: set[Path] = set()
    while code:
        for text in code:
            mentions.add(text)
        new = set(mentions.files(folder)) - found
        found |= new
        code = [to_text(path.read_bytes()) for path in new if path.suffix == ".py"]
    return {path.relative_to(folder).as_posix() for path in found}


def _may_be_the_students(folder: Path, name: str) -> bool:
    """Not litter, the handout's support files, or what a virtual environment in the folder has."""
    in_environment = any(
        (folder / above / marker).exists()
        for above in Path(name).parents[:-1]
        for marker in ("pyvenv.cfg", "conda-meta")
    )
    return not (in_environment or is_litter(name) or name.startswith(f"{SUPPORT}/"))
