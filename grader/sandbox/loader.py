"""Runs a submission one top-level statement at a time, so that an accident costs only itself."""

import __future__

import ast
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import FileFinder, SourceFileLoader
from inspect import CO_OPTIMIZED
from traceback import walk_tb
from types import FunctionType, ModuleType
from typing import Any

from grader.sandbox.console import AskedForInput
from grader.sandbox.functions import Functions, is_stub
from grader.sandbox.recovery import UNREADABLE, Broken, Mended
from grader.sandbox.source import Source
from grader.sandbox.statements import (
    assigned,
    definitions_in,
    is_harmless,
    one_import_each,
    prune,
    shows,
)

# Annotations may name a package that this machine lacks; they are never needed.
_FLAGS = __future__.annotations.compiler_flag
_IMPORTS = (ast.Import, ast.ImportFrom)
_BLOCKS = (ast.If, ast.Try, ast.With, ast.For, ast.While, ast.ClassDef)
_MAX_NOTES = 20


class Unreadable(Exception):
    """Raised by the stand-in for a function that has a syntax error."""


class _Absent:
    """Stands for the notebook's own tools, whose calls mean nothing while grading."""

    def __getattr__(self, name: str) -> "_Absent":
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> "_Absent":
        return self


class Loader:
    """Loads a main file and the helpers that it imports from `folder`.

    `announce(key, is_import)` is called before a statement that might not end. `skip` gives the
    reason for each key that did not end last time. With `essentials_only`, only definitions,
    imports and plain constants are run.
    """

    def __init__(
        self,
        folder: str,
        announce: Callable[[str, bool], None] = lambda key, is_import: None,
        skip: dict[str, str] | None = None,
        essentials_only: bool = False,
    ) -> None:
        self.folder, self.announce = folder, announce
        self.skip, self.essentials_only = skip or {}, essentials_only
        self.sources: dict[str, Source] = {}
        self.modules: set[str] = set()
        self.notes: list[str] = []
        # For a name that a failed statement should have set: the missing package, and the note.
        self.unset: dict[str, tuple[str | None, str]] = {}
        self._running: list[tuple[str, bool]] = []

    def load(self, name: str, path: str, source: Source) -> dict[str, Any]:
        self._find_helpers(os.path.dirname(path))
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = path
        self._execute(module, path, source)
        return vars(module)

    def _find_helpers(self, beside: str) -> None:
        outer = self

        class Helper(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                text = self.get_data(self.path).decode(errors="replace")
                name = os.path.relpath(self.path, outer.folder)
                outer._execute(module, self.path, Source(name, text))

        def hook(path: str) -> FileFinder:
            if not (os.path.abspath(path) + os.sep).startswith(self.folder + os.sep):
                raise ImportError
            return FileFinder(path, (Helper, [".py"]))

        sys.path_hooks.insert(0, hook)
        # Any folder above the file may be the one that the student worked from.
        steps = os.path.relpath(beside, self.folder).split(os.sep)
        for count in range(len(steps) + 1 if beside != self.folder else 1):
            folder = os.path.join(self.folder, *steps[:count])
            sys.path.insert(0, folder)
            sys.path_importer_cache.pop(folder, None)

    def _execute(self, module: ModuleType, path: str, source: Source) -> None:
        self.sources[path] = source
        self.modules.add(module.__name__)
        names = vars(module)
        names["get_ipython"] = _Absent()
        syntax_errors: dict[int, str] = {}
        functions = Functions(names, self.modules)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            statements = list(one_import_each(source.statements()))
        for number, statement in enumerate(statements):
            if isinstance(statement, Mended):
                self._note(source, *statement)
            elif isinstance(statement, Broken):
                syntax_errors[statement.lineno] = self._stand_in(statement, names, source)
                names[UNREADABLE] = lambda line: _unreadable(syntax_errors[line])()
            else:
                self._run(statement, f"{source.name}:{number}", names, path)
                functions.after(statement)
        # Put back last, since the lines after `mse = mse(...)` expect the number.
        for name, line in functions.put_back():
            self._note(source, line, f"reuses the name of your function {name}, which was kept.")

    def _run(self, node: ast.stmt, key: str, names: dict[str, Any], path: str) -> None:
        source, is_import = self.sources[path], isinstance(node, _IMPORTS)
        if key in self.skip:
            self._failed(node, source, f"{self.skip[key]}, so it was skipped.")
            self._salvage(node, key, names, path)
            return
        if isinstance(node, _IMPORTS) and self._handled_import(node, names, source):
            return
        harmless = is_harmless(node)
        if self.essentials_only and not (harmless or is_import):
            self._failed(node, source, "was skipped: the time for loading was used up.")
            self._keep_definitions(node, key, names, path)
            return
        if not harmless:
            self._running.append((key, is_import))
            self.announce(key, is_import)
        try:
            _exec(node, path, names)
        except SyntaxError as error:
            name = getattr(node, "name", None)
            line = error.lineno if error.filename == path and error.lineno else node.lineno
            self._stand_in(Broken(line, error.msg, name), names, source)
        except BaseException as error:
            package = error.name if isinstance(error, ModuleNotFoundError) else None
            kept = self._salvage(node, key, names, path)
            outcome = "so that part was left out" if kept else "so it was skipped"
            inner = _line_of(error, path) if isinstance(node, _BLOCKS) else None
            self._failed(node, source, f"{_what_happened(error)}, {outcome}.", package, inner)
        else:
            if isinstance(node, ast.Try):
                # The student's own `except` may have cut short a list of imports.
                self._keep_definitions(node, key, names, path)
            if not harmless and "matplotlib.pyplot" in sys.modules and shows(node):
                self._note(source, node.lineno, "would open a window; none was opened.")
        if not harmless:
            self._running.pop()
            if self._running:
                self.announce(*self._running[-1])

    def _handled_import(
        self, node: ast.Import | ast.ImportFrom, names: dict[str, Any], source: Source
    ) -> bool:
        if isinstance(node, ast.ImportFrom) and node.level and not names.get("__package__"):
            # The student ran this file as part of a package; here its siblings are on the path.
            node.level, node.module = 0, node.module or ""
            if not node.module:
                plain = ast.copy_location(ast.Import(node.names), node)
                self._run(plain, f"{source.name}:line {node.lineno}", names, names["__file__"])
                return True
        module = node.names[0].name if isinstance(node, ast.Import) else node.module or ""
        package = module.partition(".")[0]
        if package == "otter":
            names.update(dict.fromkeys(assigned(node), _Absent()))
        return package in ("otter", "__future__")

    def _salvage(self, node: ast.stmt, key: str, names: dict[str, Any], path: str) -> bool:
        """Keep the definitions that a failed statement holds. True if it is one, and was kept."""
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            self._keep_definitions(node, key, names, path)
            return False

        def works(part: ast.expr) -> bool:
            # What hung the first time must not be tried again.
            is_safe = key not in self.skip or isinstance(part, ast.Name)
            return is_safe and _evaluates(part, path, names)

        prune(node, works)
        # A decorator may be what hung, so this second try is announced as well.
        if (key := f"{key}.again") not in self.skip:
            self.announce(key, False)
            with suppress(BaseException):
                _exec(node, path, names)
                return True
        return False

    def _keep_definitions(self, node: ast.stmt, key: str, names: dict[str, Any], path: str) -> None:
        for index, inner in enumerate(definitions_in(node)):
            if any(name not in names or is_stub(names[name]) for name in assigned(inner)):
                # An import that the student guarded is no news, unless a function needs it.
                notes = len(self.notes)
                self._run(inner, f"{key}.{index}", names, path)
                if isinstance(inner, _IMPORTS):
                    del self.notes[notes:]

    def _stand_in(self, broken: Broken, names: dict[str, Any], source: Source) -> str:
        message = broken.message.rstrip(".")
        note = self._note(source, broken.lineno, f"has a syntax error: {message}.")
        # In a notebook a broken cell leaves the earlier definition in force, unless that is a stub.
        earlier = names.get(broken.name or "")
        if broken.name and (not isinstance(earlier, FunctionType) or is_stub(earlier)):
            names[broken.name] = _unreadable(note)
        return note

    def _failed(
        self,
        node: ast.stmt,
        source: Source,
        what: str,
        package: str | None = None,
        line: int | None = None,
    ) -> None:
        note = self._note(source, line or node.lineno, what)
        for name in assigned(node):
            # The first failure is the cause, and names the package if one is missing.
            if not self.unset.get(name, (None,))[0]:
                self.unset[name] = package, note

    def _note(self, source: Source, line: int, what: str) -> str:
        note = f"{source.where(line)}: `{source.quote(line)}` {what}"
        if len(self.notes) < _MAX_NOTES and note not in self.notes:
            self.notes.append(note)
        return note


def _exec(node: ast.stmt, path: str, names: dict[str, Any]) -> None:
    exec(compile(ast.Module([node], []), path, "exec", _FLAGS, dont_inherit=True), names)


def _unreadable(note: str) -> Callable[..., None]:
    def unreadable(*args: Any, **kwargs: Any) -> None:
        raise Unreadable(note)

    return unreadable


def _line_of(error: BaseException, path: str) -> int | None:
    """The line of a block at which it failed, and not that of a function which it called."""
    lines = [
        line
        for frame, line in walk_tb(error.__traceback__)
        if frame.f_code.co_filename == path and not frame.f_code.co_flags & CO_OPTIMIZED
    ]
    return lines[-1] if lines else None


def _evaluates(node: ast.expr, path: str, names: dict[str, Any]) -> bool:
    try:
        eval(compile(ast.Expression(node), path, "eval"), names)
    except BaseException:
        return False
    return True


def describe(error: BaseException) -> str:
    try:
        return str(error)[:2000]
    except BaseException:
        return ""


def _what_happened(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError):
        return f"needs the package {error.name}, which is not installed here"
    if isinstance(error, AskedForInput):
        return "waits for the keyboard"
    if isinstance(error, SystemExit):
        return "ends the program"
    return f"raised {type(error).__name__} ({describe(error)[:200]})"
