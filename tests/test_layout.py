"""The engine stays easy to find one's way in: names are unique, and the manual's paths exist."""

import ast
import re
import subprocess
import sys
from collections import Counter

import pytest
from support import REPO

ENGINE = REPO / "grader"
MODULES = {path: ast.parse(path.read_bytes()) for path in sorted(ENGINE.rglob("*.py"))}
CLASSES = [
    (path, node)
    for path, tree in MODULES.items()
    for node in ast.walk(tree)
    if isinstance(node, ast.ClassDef)
]


def repeated(names):
    return [name for name, count in Counter(names).items() if count > 1]


def test_no_two_files_share_a_name():
    assert repeated(path.name for path in MODULES if not path.name.startswith("__")) == []


def test_no_two_classes_share_a_name():
    assert repeated(node.name.lstrip("_") for _, node in CLASSES) == []


def test_every_module_and_class_has_a_docstring():
    bare = [path.name for path, tree in MODULES.items() if not ast.get_docstring(tree)]
    bare += [f"{path.name}: {node.name}" for path, node in CLASSES if not ast.get_docstring(node)]
    assert bare == []


def test_each_folder_of_tests_is_one_of_the_engines():
    folders = {path.parent.name for path in REPO.glob("tests/*/test_*.py")} - {"assignments"}
    assert folders - {path.name for path in ENGINE.iterdir()} == set()


def test_every_path_in_the_architecture_page_exists():
    page = (REPO / "docs" / "architecture.md").read_text(encoding="utf-8")
    paths = set(re.findall(r"`([a-z_]+/[\w/.]*)`", page)) - {"history/"}
    assert len(paths) > 30
    assert [
        path for path in paths if not ((ENGINE / path).exists() or (REPO / path).exists())
    ] == []


@pytest.mark.parametrize(
    "name",
    [
        "grader.checking.notebook_cells:hand_in",
        "grader.checking.notebook_cells:once_written",
        "grader.checking.notebook_cells:HANDOUT",
        "grader.checking.in_notebook:check",
        "grader.publishing.otter_plugin:Grader",
    ],
)
def test_what_released_handouts_and_zips_import_is_still_there(name):
    # In a child, since importing the notebook's cells adds an audit hook for good.
    code = f"import pkgutil; pkgutil.resolve_name({name!r})"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
