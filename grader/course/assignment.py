"""Finds an assignment in a course, and reads its files: the template, the data and the rest."""

import ast
import hashlib
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from grader.course.config import Config
from grader.course.config_file import load_config
from grader.course.texts import trim_readme, trim_template
from grader.errors import GraderFault, InputError, nearest
from grader.text import to_text

CONFIG = "assignment.yaml"
PLOTS = "plots.py"
SUPPORT = "support"
MANIFEST = f"{SUPPORT}/handout.json"


class Manifest(Struct):
    """Records what a handout held when it was made, since students then edit and add files."""

    name: str
    revision: str
    # The template's text, before the student wrote in it.
    template: str
    # The names of the files that came from the assignment's public folder.
    public: list[str]
    # A checksum of each file that came in the handout, by its name.
    shipped: dict[str, int]


@dataclass
class Assignment:
    """One assignment's settings and files, in the staff's course or in a student's handout."""

    name: str
    config: Config
    # The folder that students get: `assignments/NAME`, or the handout itself.
    public: Path
    # The staff's folder, `solutions/NAME`. A handout has none.
    private: Path | None
    # Only a handout has one.
    manifest: Manifest | None = None

    @property
    def course(self) -> Path:
        """The folder that holds `assignments/` and `solutions/`. It means nothing in a handout."""
        return self.public.parents[1]

    @property
    def template(self) -> Path:
        return self.public / f"{self.name}.py"

    @property
    def public_suite(self) -> Path:
        return self.public / "test_public.py"

    def staff_file(self, name: str) -> Path:
        assert self.private is not None
        return self.private / name

    @property
    def reference(self) -> Path:
        return self.staff_file(f"{self.name}.py")

    @cached_property
    def salt(self) -> str:
        """The secret that seeds the hidden inputs, so that they cannot be guessed."""
        path = self.staff_file("salt")
        return to_text(path.read_bytes()).strip() if path.is_file() else ""

    @cached_property
    def template_text(self) -> str:
        """The template as it is handed out, without the questions that are switched off."""
        if self.manifest:
            return self.manifest.template  # the file itself now holds the student's work
        if not self.template.is_file():
            raise GraderFault(f"{self.template}: the template is missing.")
        text = to_text(self.template.read_bytes())
        try:
            ast.parse(text)
        except SyntaxError as error:
            raise GraderFault(f"{self.template}, line {error.lineno}: {error.msg}") from None
        return trim_template(text, self.config)

    @cached_property
    def readme_text(self) -> str:
        path = self.public / "README.md"
        return trim_readme(to_text(path.read_bytes()), self.config) if path.is_file() else ""

    def _template_statements(self) -> list[ast.stmt]:
        return ast.parse(self.template_text).body

    @cached_property
    def parameters(self) -> dict[str, list[str]]:
        """Each function or class of the template, with its parameters' names."""
        found = {}
        for node in self._template_statements():
            if isinstance(node, ast.FunctionDef):
                found[node.name] = [arg.arg for arg in node.args.args]
            elif isinstance(node, ast.ClassDef):
                found[node.name] = _methods(node).get("__init__", [])
        return found

    @cached_property
    def method_parameters(self) -> dict[str, list[str]]:
        """Each method of the template's classes, with its parameters' names after `self`."""
        classes = [node for node in self._template_statements() if isinstance(node, ast.ClassDef)]
        return {name: names for node in classes for name, names in _methods(node).items()}

    @cached_property
    def graded_names(self) -> list[str]:
        """Every name that a question tests, and then the template's other functions and classes."""
        listed = [f for name in self.config.questions for f in self.config.functions(name)]
        return list(dict.fromkeys([*listed, *self.parameters]))

    @cached_property
    def constants(self) -> list[str]:
        """The graded names that the template sets with `=`, and not with `def` or `class`."""
        assigned = {
            ast.unparse(target)
            for node in self._template_statements()
            if isinstance(node, ast.Assign | ast.AnnAssign)
            for target in (node.targets if isinstance(node, ast.Assign) else [node.target])
        }
        return [name for name in self.graded_names if name in assigned]

    @cached_property
    def public_files(self) -> dict[str, Path]:
        """The files that the author put in the public folder, without any that a student added."""
        if self.manifest:
            listed = {name: self.public / name for name in self.manifest.public}
            return {name: path for name, path in listed.items() if path.is_file()}
        return visible_files(self.public)

    @cached_property
    def data(self) -> dict[str, bytes]:
        """The files that every sandbox finds in its folder."""
        not_data = {
            CONFIG,
            PLOTS,
            "README.md",
            "conftest.py",
            self.template.name,
            self.public_suite.name,
        }
        return {
            name: path.read_bytes()
            for name, path in self.public_files.items()
            if name not in not_data and not name.startswith("figures/")
        }

    @cached_property
    def revision(self) -> str:
        """Changes whenever anything that students get does."""
        return self.manifest.revision if self.manifest else digest(self.public_files)[:8]

    @cached_property
    def staff_files(self) -> dict[str, Path]:
        """What grading reads of the staff's files, by their paths in the course."""
        assert self.private is not None
        course = self.private.parents[1]
        own = [
            p
            for name, p in visible_files(self.private).items()
            if not name.startswith("alternatives/")
        ]
        shared = [
            folder / "conftest.py" for folder in (course, self.private.parent, self.public.parent)
        ]
        return {p.relative_to(course).as_posix(): p for p in own + shared if p.is_file()}

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever a raw mark could. The README and the rules on lateness play no part."""
        config = self.config
        settings = config.questions, config.forbid, config.packages, config.inputs, config.limits
        files = {n: p for n, p in self.public_files.items() if n in self.data or n.endswith(".py")}
        files.pop(PLOTS, None)
        whole = hashlib.sha256(f"{settings}{digest(files | self.staff_files)}".encode())
        return whole.hexdigest()[:16]


def is_module(name: str) -> bool:
    """Whether a handout's file is code that a student may complete. Data and tests never are."""
    file = name.rpartition("/")[2]
    is_test = file.startswith("test_") or file.endswith("_test.py") or file == "conftest.py"
    return file.endswith(".py") and not is_test and not name.startswith("tests/")


def _methods(node: ast.ClassDef) -> dict[str, list[str]]:
    methods = [each for each in node.body if isinstance(each, ast.FunctionDef)]
    return {method.name: [arg.arg for arg in method.args.args[1:]] for method in methods}


def digest(files: dict[str, Path]) -> str:
    """A hash of these files' names and contents. It is the same with Windows line ends."""
    whole = hashlib.sha256()
    for name, path in sorted(files.items()):
        content = path.read_bytes().replace(b"\r\n", b"\n")
        whole.update(os.fsencode(name) + hashlib.sha256(content).digest())
    return whole.hexdigest()


def visible_files(folder: Path) -> dict[str, Path]:
    """The files under a folder, by relative name, without dot files, caches and backups."""
    names = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*"))}
    return {
        name: path
        for name, path in names.items()
        if path.is_file()
        and not name.endswith("~")
        and not any(part.startswith(".") or part == "__pycache__" for part in name.split("/"))
    }


def assignment_names(course: Path) -> list[str]:
    folder = course / "assignments"
    if not folder.is_dir():
        raise InputError(
            f"{folder}: no such folder. Run this in a course, pass --course DIR, "
            "or start one with `grader new NAME`."
        )
    return sorted(p.name for p in folder.iterdir() if p.is_dir() and p.name[0] not in "._")


def load_assignment(course: Path, name: str) -> Assignment:
    """Raises InputError if the course has no such assignment, or if its settings are wrong."""
    names = assignment_names(course)
    if Path(name).name not in names and Path(name).is_file():
        raise InputError(
            f"{name} is a file. The assignment's name comes first. {nearest('', names)}"
        )
    name = Path(name).name  # a shell completes it to `assignments/NAME/`
    if name not in names:
        raise InputError(
            f"{course / 'assignments'}: no assignment '{name}'. {nearest(name, names)}"
        )
    config = load_config(course / "assignments" / name / CONFIG)
    course = course.resolve()
    return Assignment(name, config, course / "assignments" / name, course / "solutions" / name)
