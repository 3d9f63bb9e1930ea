"""Runs one top-level statement, and saves what it can of one that fails."""

import __future__

import ast
import copy
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from inspect import CO_COROUTINE, CO_OPTIMIZED
from traceback import walk_tb
from types import CodeType, FunctionType
from typing import Any

from grader.sandbox.load.notes import Notes, cite, what_happened
from grader.sandbox.load.recovery import UNPARSABLE, UNREADABLE, BrokenBlock
from grader.sandbox.load.reused_names import is_stub
from grader.sandbox.load.source import Source
from grader.sandbox.load.statements import (
    IMPORTS,
    assigned,
    calls_show,
    definitions_in,
    ends_at_once,
    needs_newer_python,
    prune,
)
from grader.sandbox.note import Note

# Called before a statement that might not end, with its key and whether it imports something.
Announce = Callable[[str, bool], None]

_BLOCKS = (ast.If, ast.Try, ast.With, ast.For, ast.While, ast.ClassDef)
# In Jupyter an event loop is always running. A statement with one of these names needs that, so it
# is run inside one.
_NEEDS_A_LOOP = {"create_task", "ensure_future", "gather", "get_running_loop"}
# With one of these, a function may ask for the loop later. So one is set, since from Python 3.14
# none is made on demand.
_MAY_ASK_FOR_A_LOOP = {"asyncio", "nest_asyncio", "get_event_loop", *_NEEDS_A_LOOP}
# The packages with which a notebook checks its own answers. They are not imported while grading.
_NOTEBOOK_TOOLS = ("otter.", "grader.checking.")


class Unreadable(Exception):
    """Raised by a call of a function that has a syntax error. Notes to students quote its name."""


@dataclass
class RunningFile:
    """A file that is being run, and the namespace that it runs in."""

    source: Source
    path: str
    names: dict[str, Any]
    # The compiler's flags, which gain each `from __future__` import that has run.
    flags: int = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    # The note on each syntax error, by its line.
    syntax_errors: dict[int, str] = field(default_factory=dict)


class Runner:
    """Runs top-level statements, and keeps a record of those that did not reach their end.

    Before a statement that might hang, it calls `announce` with the statement's key. If the sandbox
    then has to be killed, the next one gets that key in `skip`, with the reason.
    """

    def __init__(self, notes: Notes, announce: Announce, skip: dict[str, str]) -> None:
        self.notes, self.announce, self._skip = notes, announce, skip
        # Each statement that did not run to its end, with its note.
        self.skipped: list[tuple[ast.stmt, Note]] = []
        # For each name that such a statement should have set: the package that was missing, if that
        # was the cause, and the note.
        self.unset: dict[str, tuple[str | None, Note]] = {}
        # Whether `keep_definitions` is at work.
        self.is_salvaging = False
        # The announced statements under way. There are several while one imports a helper module.
        self._running: list[tuple[str, bool]] = []
        self._loop: Any = None

    def run(self, node: ast.stmt, key: str, file: RunningFile) -> None:
        if key in self._skip:
            what = f"{self._skip[key]}, so it was skipped."
            self.record_skip(node, self.notes.say(file.source, node.lineno, what))
            self._salvage(node, key, file)
        elif ends_at_once(node):
            self._try(node, key, file)
        elif not _replace_notebook_tool(node, file.names):
            imports = any(isinstance(part, IMPORTS) for part in (node, *definitions_in(node)))
            self._running.append((key, imports))
            self.announce(key, imports)
            self._try(node, key, file)
            _keep_plots_off_screen()
            self._running.pop()
            # A hang from here on is the fault of the outer statement.
            if self._running:
                self.announce(*self._running[-1])

    def record_skip(self, node: ast.stmt, note: Note, package: str | None = None) -> None:
        self.skipped.append((node, note))
        for name in assigned(node):
            # A missing package is the likeliest cause of any later failure, so its note is kept.
            earlier_package, _ = self.unset.get(name, (None, None))
            if not earlier_package:
                self.unset[name] = package, note

    def record_syntax_error(self, broken: BrokenBlock, file: RunningFile) -> None:
        """Note a syntax error, and make what that code was to define raise when it is called."""
        what = f"has a syntax error: {broken.message.rstrip('.')}."
        note = self.notes.say(file.source, broken.lineno, what)
        file.syntax_errors[broken.lineno] = note.text
        if needs_newer_python(file.source.quote(broken.lineno)):
            text = f"{note.text} A newer Python than the grading machine's may allow it."
            self.notes.doubt(replace(note, text=text))
        file.names[UNREADABLE] = lambda line: _unreadable(file.syntax_errors[line])()
        # An earlier function of that name stays in force, as it would after a broken cell in a
        # notebook, unless it is a stub.
        earlier = file.names.get(broken.name or "")
        if broken.name and (not isinstance(earlier, FunctionType) or is_stub(earlier)):
            file.names[broken.name] = _unreadable(note.text)

    def keep_definitions(
        self, node: ast.stmt, key: str, file: RunningFile, only_imports: bool = False
    ) -> None:
        """Run the imports, definitions and constants in a block, where their names are unset."""
        names, was_salvaging, self.is_salvaging = file.names, self.is_salvaging, True
        for index, inner in enumerate(definitions_in(node, names.get("__name__") == "__main__")):
            # `import *` could replace what the student's own `except` has just defined.
            if only_imports and (not isinstance(inner, IMPORTS) or "*" in assigned(inner)):
                continue
            if any(name not in names or is_stub(names[name]) for name in assigned(inner)):
                # A failed import here gets no note of its own. If a function needs the name, its
                # error will say why that is unset.
                notes = len(self.notes.said)
                self.run(inner, f"{key}.{index}", file)
                if isinstance(inner, IMPORTS):
                    del self.notes.said[notes:]
        self.is_salvaging = was_salvaging

    def _try(self, node: ast.stmt, key: str, file: RunningFile) -> None:
        """Compile and run a statement. Whatever goes wrong is recorded, and not raised."""
        doubts = self.notes.doubts_raised
        try:
            code = _compile(node, file)
        except UNPARSABLE as error:
            line = getattr(error, "lineno", None) or node.lineno
            message = getattr(error, "msg", "Python cannot read this code")
            self.record_syntax_error(BrokenBlock(line, message, getattr(node, "name", None)), file)
            return
        try:
            value = self._execute(code, file)
        except BaseException as error:
            self._failed(node, key, file, error)
            return
        if value is not None:
            _keep_output(value, file.source.outputs[node], file.names)
        elif isinstance(node, ast.ImportFrom) and node.module == "__future__":
            file.flags |= getattr(__future__, node.names[0].name).compiler_flag
        elif isinstance(node, ast.Try) and self.notes.doubts_raised > doubts:
            # A package that this machine lacks may have cut short the imports in the `try`, so run
            # the rest of them.
            self.keep_definitions(node, key, file, only_imports=True)
        elif (
            "matplotlib.pyplot" in sys.modules and not file.source.is_notebook and calls_show(node)
        ):
            self.notes.say(file.source, node.lineno, "would open a window; none was opened.")

    def _execute(self, code: CodeType, file: RunningFile) -> Any:
        """Run compiled code, with an event loop if it would have used Jupyter's."""
        awaits = code.co_flags & CO_COROUTINE
        names = {*code.co_names} if file.source.is_notebook else set()
        if not awaits and not names & _MAY_ASK_FOR_A_LOOP:
            return eval(code, file.names)
        import asyncio

        self._loop = self._loop or asyncio.new_event_loop()
        asyncio.set_event_loop(self._loop)
        if not awaits and not names & _NEEDS_A_LOOP:
            return eval(code, file.names)

        async def in_loop() -> Any:
            value = eval(code, file.names)
            return await value if awaits else value

        return self._loop.run_until_complete(in_loop())

    def _failed(self, node: ast.stmt, key: str, file: RunningFile, error: BaseException) -> None:
        kept = self._salvage(node, key, file)
        line = node.lineno
        if isinstance(node, _BLOCKS):
            line = _line_of(error, file.path) or line
        outcome = "that part was left out" if kept else "it was skipped"
        what = f"{what_happened(error)}, so {outcome}."
        # The student is not told of a failure in the handout's own cells, nor of a bare name that
        # ends a cell: that only displays a value, or is an IPython command such as `ls`.
        is_shown = node in file.source.outputs and isinstance(getattr(node, "value", 0), ast.Name)
        if is_shown or file.source.is_supplied(line):
            note = cite(file.source, line, what)
        else:
            note = self.notes.say(file.source, line, what)
        self.record_skip(node, note, error.name if isinstance(error, ModuleNotFoundError) else None)
        if isinstance(error, PermissionError | ModuleNotFoundError):
            self.notes.doubt(note)

    def _salvage(self, node: ast.stmt, key: str, file: RunningFile) -> bool:
        """Keep the definitions in a statement that failed or was skipped.

        A function or class is tried again without its failing parts. Returns True if that worked.
        """
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            self.keep_definitions(node, key, file)
            return False

        def works(part: ast.expr) -> bool:
            # What hung the first time must not be tried again.
            is_safe = key not in self._skip or isinstance(part, ast.Name)
            return is_safe and _evaluates(part, file)

        node = copy.deepcopy(node)  # the loader's doubts are worked out from the original
        prune(node, works)
        # A decorator may be what hung, so this second try is announced as well.
        if (key := f"{key}.again") not in self._skip:
            self.announce(key, False)
            with suppress(BaseException):
                # An annotation may be what failed, so this time none is evaluated.
                exec(_compile(node, file, __future__.annotations.compiler_flag), file.names)
                return True
        return False


def _compile(node: ast.stmt, file: RunningFile, flags: int = 0) -> CodeType:
    flags |= file.flags
    is_output = isinstance(node, ast.Expr) and node in file.source.outputs
    tree = ast.Expression(vars(node)["value"]) if is_output else ast.Module([node], [])
    # An earlier statement may have turned warnings into errors. That must not affect compiling,
    # since Python compiles a whole file before it runs any of it.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        code: CodeType = compile(tree, file.path, "eval" if is_output else "exec", flags, True)
    return code


def _keep_output(value: Any, count: int, names: dict[str, Any]) -> None:
    """Keep a cell's value as Jupyter does: in `Out[3]`, `_3` and `_` (unless that is taken)."""
    outputs = names.setdefault("_oh", {})
    names.setdefault("Out", outputs)
    if "_" not in names or any(names["_"] is each for each in ("", *outputs.values())):
        names["_"] = value
    outputs[count] = names[f"_{count}"] = value


def _unreadable(note: str) -> Callable[..., None]:
    def unreadable(*args: Any, **kwargs: Any) -> None:
        raise Unreadable(note)

    return unreadable


def _line_of(error: BaseException, path: str) -> int | None:
    """The top-level line at which a block failed, and not a line in a function that it called."""
    lines = [
        line
        for frame, line in walk_tb(error.__traceback__)
        if frame.f_code.co_filename == path and not frame.f_code.co_flags & CO_OPTIMIZED
    ]
    return lines[-1] if lines else None


def _evaluates(node: ast.expr, file: RunningFile) -> bool:
    try:
        eval(compile(ast.Expression(node), file.path, "eval"), file.names)
    except BaseException:
        return False
    return True


class _Absent:
    """Takes the place of a notebook tool, and does nothing: any attribute or call gives itself.

    As a `with`, it hides errors, as the real `notebook_cells.once_written` does.
    """

    def __getattr__(self, name: str) -> "_Absent":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> "_Absent":
        return self

    __truediv__ = __call__

    def __enter__(self) -> "_Absent":
        return self

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> bool:
        return isinstance(error, Exception)


def _replace_notebook_tool(node: ast.stmt, names: dict[str, Any]) -> bool:
    """Whether this statement sets up the notebook's checking tools, and so must not be run.

    Each name that it would have imported is set to an `_Absent`.
    """
    match node:
        case ast.Import([ast.alias(module)]) | ast.ImportFrom(str(module), _, 0):
            pass
        case ast.Expr(ast.Call(ast.Name("_set_up"))):
            # The handout's first cell makes this call. It gets here if an export or an edit has
            # hidden that the cell came with the handout.
            return "otter" in ast.unparse(node)
        case _:
            return False
    if is_tool := f"{module}.".startswith(_NOTEBOOK_TOOLS):
        names.update(dict.fromkeys(assigned(node), _Absent()))
    return is_tool


def _keep_plots_off_screen() -> None:
    """Disable `matplotlib.use`: "TkAgg" is right on a laptop, but would fail every plot here."""
    if matplotlib := sys.modules.get("matplotlib"):
        vars(matplotlib)["use"] = _stay_off_screen


def _stay_off_screen(*args: Any, **kwargs: Any) -> None:
    pass
