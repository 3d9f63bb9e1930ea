"""Where an assignment's files are."""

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
    """What a handout says of itself. `shipped` holds a checksum of every file that came in it."""

    name: str
    revision: str
    template: str
    public: list[str]
    shipped: dict[str, int]


@dataclass
class Assignment:
    """`public` is what students get. `private` is the staff's folder; a handout has none."""

    name: str
    config: Config
    public: Path
    private: Path | None
    manifest: Manifest | None = None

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
        path = self.staff_file("salt")
        return to_text(path.read_bytes()).strip() if path.is_file() else ""

    @cached_property
    def template_text(self) -> str:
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

    @cached_property
    def parameters(self) -> dict[str, list[str]]:
        """Each function or class of the template, with its parameters' names."""
        return {
            node.name: [arg.arg for arg in node.args.args]
            if isinstance(node, ast.FunctionDef)
            else _methods(node).get("__init__", [])
            for node in ast.parse(self.template_text).body
            if isinstance(node, ast.FunctionDef | ast.ClassDef)
        }

    @cached_property
    def method_parameters(self) -> dict[str, list[str]]:
        classes = [
            node for node in ast.parse(self.template_text).body if isinstance(node, ast.ClassDef)
        ]
        return {name: names for node in classes for name, names in _methods(node).items()}

    @cached_property
    def graded_names(self) -> list[str]:
        listed = [f for name in self.config.questions for f in self.config.functions(name)]
        return list(dict.fromkeys([*listed, *self.parameters]))

    @cached_property
    def constants(self) -> list[str]:
        """The graded names that the template assigns, where it defines the others."""
        assigned = {
            ast.unparse(target)
            for node in ast.parse(self.template_text).body
            if isinstance(node, ast.Assign | ast.AnnAssign)
            for target in (node.targets if isinstance(node, ast.Assign) else [node.target])
        }
        return [name for name in self.graded_names if name in assigned]

    @cached_property
    def public_files(self) -> dict[str, Path]:
        """What the author put in the public folder. A handout lists it, since students add more."""
        if self.manifest:
            listed = {name: self.public / name for name in self.manifest.public}
            return {name: path for name, path in listed.items() if path.is_file()}
        return visible_files(self.public)

    @cached_property
    def data(self) -> dict[str, bytes]:
        """The files that every sandbox finds in its folder."""
        own = {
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
            if name not in own and not name.startswith("figures/")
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
        """Changes whenever a raw mark could. The handout's text and the policy are left out."""
        config = self.config
        settings = config.questions, config.forbid, config.packages, config.inputs, config.limits
        files = {n: p for n, p in self.public_files.items() if n in self.data or n.endswith(".py")}
        files.pop(PLOTS, None)
        return hashlib.sha256(f"{settings}{digest(files | self.staff_files)}".encode()).hexdigest()[
            :16
        ]


def is_module(name: str) -> bool:
    """Whether a handout's file is code that a student may complete. Data and tests never are."""
    file = name.rpartition("/")[2]
    is_test = file.startswith("test_") or file.endswith("_test.py") or file == "conftest.py"
    return file.endswith(".py") and not is_test and not name.startswith("tests/")


def _methods(node: ast.ClassDef) -> dict[str, list[str]]:
    methods = [each for each in node.body if isinstance(each, ast.FunctionDef)]
    return {method.name: [arg.arg for arg in method.args.args[1:]] for method in methods}


def digest(files: dict[str, Path]) -> str:
    """Of names and contents, whichever line ends a checkout has."""
    whole = hashlib.sha256()
    for name, path in sorted(files.items()):
        content = path.read_bytes().replace(b"\r\n", b"\n")
        whole.update(os.fsencode(name) + hashlib.sha256(content).digest())
    return whole.hexdigest()


def visible_files(folder: Path) -> dict[str, Path]:
    """The files under a folder, by relative name, without caches and editors' leavings."""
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
