"""Writes the files for `grader new`: a small working assignment, or a copy of another."""

import keyword
import re
import secrets
import sys
from importlib.util import find_spec
from pathlib import Path
from string import Template

from grader.course.assignment import Assignment, visible_files
from grader.errors import InputError
from grader.files import write_atomically

_STARTER = Path(__file__).with_name("starter")
_RESERVED = ("mistakes", "conftest", "test_public", "test_hidden", *sys.stdlib_module_names)


def create(course: Path, name: str, original: Assignment | None = None) -> list[Path]:
    """Write a new assignment with a salt of its own, and return the paths that were written."""
    _check_name(course, name)
    # The keys leave out the assignment's folder: "solutions/salt" means solutions/NAME/salt.
    files = _copy(original, name) if original else _starter(name)
    files["solutions/salt"] = secrets.token_hex(16).encode() + b"\n"
    written = []
    for relative, content in sorted(files.items()):
        side, _, rest = relative.partition("/")
        path = course / side / name / rest
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
        written.append(path)
    return written


def _starter(name: str) -> dict[str, bytes]:
    title = name.replace("_", " ").capitalize()
    files = {}
    for relative, path in visible_files(_STARTER).items():
        text = Template(path.read_text(encoding="utf-8")).safe_substitute(NAME=name, TITLE=title)
        files[relative.removesuffix(".in").replace("NAME", name)] = text.encode()
    return files


def _copy(original: Assignment, name: str) -> dict[str, bytes]:
    if not original.reference.is_file():
        raise InputError(f"{original.reference} is missing, so there is no assignment to copy.")
    files = {}
    folders = {"assignments": original.public, "solutions": original.reference.parent}
    for side, folder in folders.items():
        for relative, path in visible_files(folder).items():
            content = path.read_bytes()
            if path.suffix in (".py", ".md"):
                content = _renamed(content, original.name, name)
            copied_as = f"{name}.py" if relative == original.template.name else relative
            files[f"{side}/{copied_as}"] = content
    return files


def _renamed(text: bytes, old_name: str, new_name: str) -> bytes:
    """Change the name only where it means a file or a module: a function may have it too."""
    old, new = re.escape(old_name).encode(), new_name.encode()
    # Between them, these two turn `import old` into `import new as old`, so `old.f()` still works.
    text = re.sub(rb"(?m)^(\s*import )(%s)(?=\s*(?:#|$))" % old, rb"\1\2 as \2", text)
    text = re.sub(rb"(?m)^(\s*(?:import|from) )%s\b" % old, rb"\g<1>" + new, text)
    return re.sub(rb"\b%s(?=\.(?:py|ipynb)\b)" % old, new, text)


def _check_name(course: Path, name: str) -> None:
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) or keyword.iskeyword(name):
        raise InputError(
            f"'{name}' will name a Python file. Use letters, digits and _, as in hw_1."
        )
    for side in ("assignments", "solutions"):
        if (course / side / name).exists():
            raise InputError(f"{course / side / name} exists already. Choose another name.")
    if name in _RESERVED or ((spec := find_spec(name)) and spec.origin):
        raise InputError(f"'{name}' would hide the Python module of that name. Choose another.")
