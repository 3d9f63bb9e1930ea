"""Finds the student's own modules, and hands each to the loader to be run.

It finds all that Python would. It also looks in the folders above the main file, and allows
relative imports outside a package.
"""

import ast
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.machinery import FileFinder, ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from traceback import walk_stack
from types import ModuleType
from typing import Any

from grader.sandbox.folders import is_inside
from grader.sandbox.load.source import Source

# The package that a file is taken to be part of, if it has a relative import and is in none.
_PACKAGE = "_submission"
_RELATIVE_IMPORT = re.compile(r"\bfrom\s*\.")
# The sandbox itself cannot do without these.
_NEVER_SHADOWED = ("grader", "numpy", "__main__")


class Importer:
    """Has `run(module, path)` execute each module that is imported from inside `folder`."""

    def __init__(self, folder: str, run: Callable[[ModuleType, str], None]) -> None:
        self._folder = self._top = folder

        class Helper(SourceFileLoader):
            """Loads one of the student's modules."""

            def exec_module(self, module: ModuleType) -> None:
                run(module, self.path)

        self.loader = Helper

    def install(self, home: str) -> None:
        """Hook into Python's imports. `home` is the folder of the main file."""
        sys.path_hooks.insert(0, self._finder_for)
        sys.meta_path.append(self)
        sys.path.insert(0, home)
        sys.path_importer_cache.pop(home, None)
        _make_way_for_modules_in(home)
        # Any folder above the file may be the one that the student worked from.
        above = home
        while above.startswith(self._folder + os.sep):
            above = os.path.dirname(above)
            sys.path.append(above)
            sys.path_importer_cache.pop(above, None)
        # `_top` is the folder that `_PACKAGE` stands for. A name with a dot, such as `hw.zip`,
        # cannot be part of a module's name, so the package starts no higher than such a folder.
        top = home
        while top.startswith(self._folder + os.sep) and "." not in os.path.basename(top):
            top = os.path.dirname(top)
        self._top = top

    @contextmanager
    def without_student_modules(self) -> Iterator[None]:
        """Meanwhile, no import finds a module of the student's."""
        path = sys.path
        sys.path = [entry for entry in path if not self._is_own(entry)]
        try:
            yield
        finally:
            sys.path = path

    def allow_relative_imports(self, module: ModuleType, path: str, source: Source) -> None:
        """Put a file that has a relative import in a package, if it is in none.

        The student must have run it as part of one, which their upload need not show.
        """
        if not module.__package__ and _RELATIVE_IMPORT.search(source.text):
            inside = os.path.relpath(os.path.dirname(path), self._top).split(os.sep)
            module.__package__ = ".".join([_PACKAGE, *(part for part in inside if part.strip("."))])

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """Provide the made-up package `_PACKAGE`."""
        if name != _PACKAGE:
            return None
        first = os.path.join(self._top, "__init__.py")
        if os.path.isfile(first):
            return spec_from_file_location(name, first, loader=self.loader(name, first))
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [self._top]
        return spec

    def _finder_for(self, path: str) -> FileFinder:
        if not self._is_own(path):
            raise ImportError
        return FileFinder(os.path.abspath(path), (self.loader, [".py"]))

    def _is_own(self, path: str) -> bool:
        path = os.path.abspath(path)
        # On a laptop, the virtual environment is usually inside the folder too.
        is_installed = "site-packages" in path.removeprefix(self._folder).split(os.sep)
        return is_inside(path, self._folder) and not is_installed


def _make_way_for_modules_in(home: str) -> None:
    """Forget each loaded module that the student has one of, such as `statistics.py`."""
    for entry in os.listdir(home):
        name = entry.removesuffix(".py")
        if name not in sys.modules or name in _NEVER_SHADOWED:
            continue
        is_module = name != entry or os.path.isfile(os.path.join(home, entry, "__init__.py"))
        origin = getattr(getattr(sys.modules[name], "__spec__", None), "origin", None)
        if is_module and origin not in ("built-in", "frozen"):
            for loaded in [each for each in sys.modules if each.partition(".")[0] == name]:
                del sys.modules[loaded]


def is_inside_try(statements: Mapping[str, list[ast.stmt]]) -> bool:
    """Whether a line of the student's that is running lies inside a `try` or a `with`.

    `statements` holds the top-level statements of each of their files, by its path.
    """
    return any(
        isinstance(node, ast.Try | ast.With)
        and node.lineno <= line <= (node.body[-1].end_lineno or 0)
        for frame, line in walk_stack(sys._getframe())
        for statement in statements.get(frame.f_code.co_filename, ())
        if statement.lineno <= line <= (statement.end_lineno or 0)
        for node in ast.walk(statement)
    )
