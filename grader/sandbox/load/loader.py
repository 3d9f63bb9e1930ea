"""Loads a submission as Python imports it, or as Jupyter runs it.

It goes one top-level statement at a time, so that an accident costs only itself. Where none
fails, the names are exactly those of the plain run.
"""

import ast
import builtins
import os
import re
import sys
import warnings
from collections.abc import Collection, Sequence
from contextlib import suppress
from enum import IntEnum
from functools import cached_property, partial
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType
from typing import TYPE_CHECKING, Any

from grader.sandbox.load.annotations import ModuleAnnotator
from grader.sandbox.load.flow import ANY, Flow, free_names
from grader.sandbox.load.importer import Importer, is_inside_try
from grader.sandbox.load.notes import Notes, Report, cite, what_happened
from grader.sandbox.load.recovery import BrokenBlock, Item, MendedLine
from grader.sandbox.load.reused_names import ReusedNames, is_stub
from grader.sandbox.load.runner import Announce, Runner, RunningFile
from grader.sandbox.load.source import Source
from grader.sandbox.load.statements import (
    assigned,
    is_bare_constant,
    is_main_guard,
    is_quick,
    magic_in,
    one_import_each,
)
from grader.sandbox.note import Note

if TYPE_CHECKING:
    from grader.sandbox.load.shell import ZMQInteractiveShell

_NO_TIME = "was skipped: the time for loading was used up."
# Starting IPython takes time, so a notebook with no magic gets it only if its code may check
# whether it is in Jupyter.
_LOOKS_FOR_JUPYTER = re.compile(r"IPython|__IPYTHON__|ipykernel|display_id")
_LOOKS_FOR_A_KERNEL = re.compile(r"""["']ipykernel["']""")


class LeaveOut(IntEnum):
    """How much of a file is left out, because earlier tries used up the time for loading."""

    NOTHING = 0
    # Statements that call or loop, and that no answer depends on.
    EXPERIMENTS = 1
    # All but imports, definitions, and statements that neither call nor loop.
    ALL_WORK = 2


class Loader:
    """Loads a main file and the helpers that it imports from `folder`.

    `graded` are the names that the suites ask for, and `constants` those of them that are not
    functions. For `announce` and `skip` see `Runner`, and for `report` see `Notes`.
    """

    def __init__(
        self,
        folder: str,
        graded: Sequence[str] = (),
        constants: Collection[str] = (),
        announce: Announce = lambda key, is_import: None,
        report: Report = lambda doubt: None,
        skip: dict[str, str] | None = None,
        leave_out: LeaveOut = LeaveOut.NOTHING,
    ) -> None:
        self.folder, self._graded, self._leave_out = folder, graded, leave_out
        # Each of the student's files that has been loaded, by its path.
        self.sources: dict[str, Source] = {}
        # The names of the student's modules.
        self.modules: set[str] = set()
        self.notes = Notes(self.sources, report)
        self.runner = Runner(self.notes, announce, skip or {})
        functions = [name for name in graded if name not in constants]
        self.reused_names = ReusedNames(functions, self.modules)
        # The top-level statements of each file, by its path.
        self._statements: dict[str, list[ast.stmt]] = {}
        # The namespaces of the student's other modules.
        self._helpers: list[dict[str, Any]] = []

    def load(self, name: str, path: str, source: Source) -> dict[str, Any]:
        """Run the main file, and return the names that it defines. A script's module is `name`."""
        self._importer = Importer(self.folder, self._run_helper)
        self._importer.install(os.path.dirname(path))
        # As the last finder, `Notes.find_spec` hears of each import that nothing could satisfy.
        sys.meta_path.append(self.notes)
        if source.is_notebook:
            sys.path.insert(0, "")  # Jupyter imports from the current folder, wherever that moves
            self._main = sys.modules["__main__"] = ModuleType("__main__")
        else:
            spec = spec_from_file_location(name, path, loader=self._importer.loader(name, path))
            assert spec is not None
            self._main = module_from_spec(spec)
        if not source.has_cells:
            self._main.__file__, sys.modules[name] = path, self._main
        self._importer.allow_relative_imports(self._main, path, source)
        file = RunningFile(source, path, vars(self._main))
        self._run_file(file)
        self._take_from_written_files(file)
        self._put_back_functions(file.names)
        self._doubt_what_was_skipped(file.names)
        # A function may yet import a file, but the judge will then be waiting for a reply, and
        # would take an announcement for a bad one.
        self.runner.announce = lambda key, is_import: None
        return file.names

    def _run_file(self, file: RunningFile) -> None:
        """Run a file's statements in order, less any that there is no time for."""
        source, names = file.source, file.names
        self.sources[file.path] = source
        self.modules.add(names.get("__name__", ""))
        names.setdefault("__builtins__", vars(builtins))
        if source.is_notebook:
            self._set_up_jupyter(file)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            items = list(one_import_each(source.statements(partial(self._translate, file))))
            items = _without_unused_cells(items, source)
        self._statements[file.path] = [item for item in items if isinstance(item, ast.stmt)]
        if source.is_export and not source.is_notebook:
            self._open_needed_main_guards(self._statements[file.path])
        flow = self._flow() if self._leave_out is LeaveOut.EXPERIMENTS else None
        needed = flow.needs([ANY, *self._graded]) if flow else set()
        has_left_out, annotator = False, ModuleAnnotator(names)
        for number, item in enumerate(items):
            key = f"{source.name}:{number}"
            if isinstance(item, MendedLine):
                self.notes.say(source, *item)
            elif isinstance(item, BrokenBlock):
                self.runner.record_syntax_error(item, file)
            elif number and is_bare_constant(item):
                continue  # run by itself, any string would become the module's docstring
            elif not self._leave_out or is_quick(item) or (flow and flow.changes(item) & needed):
                self.runner.run(item, key, file)
                self.reused_names.after_statement(item, names, source)
                annotator.after_statement()
            else:
                if not has_left_out:
                    what = f"{_NO_TIME} So were the experiments after it."
                    self.notes.say(source, item.lineno, what)
                    has_left_out = True
                self.runner.record_skip(item, cite(source, item.lineno, _NO_TIME))
                self.runner.keep_definitions(item, key, file)

    def _set_up_jupyter(self, file: RunningFile) -> None:
        """Give a notebook `get_ipython`, and start IPython at once if the code may look for it."""
        file.names.setdefault("get_ipython", lambda: self._shell)
        if _LOOKS_FOR_JUPYTER.search(file.source.text):
            with suppress(ImportError):  # the student's own use of it will then say so
                shell = self._shell
                if _LOOKS_FOR_A_KERNEL.search(file.source.text):
                    shell.pass_for_a_kernel()

    def _translate(self, file: RunningFile, text: str) -> str:
        """Have IPython turn text that does not parse, such as a cell with magics, into Python."""
        file.names.setdefault("get_ipython", lambda: self._shell)
        try:
            return str(self._shell.transform_cell(text))  # type: ignore[no-untyped-call]
        except ImportError:
            # A cell with a plain syntax error comes here too, and IPython would not help it.
            if re.search(r"(?m)^\s*%", text):
                name = file.source.name
                self.notes.doubt(Note(f"{name} has magics, and IPython is not installed."))
            raise

    def _open_needed_main_guards(self, statements: list[ast.stmt]) -> None:
        """In a script exported from a notebook, let a main guard run if an answer needs it.

        The block ran in the notebook, where `__name__` was "__main__". It is run here only if it
        sets a name that an answer needs and that nothing else sets.
        """
        guards = [each for each in statements if isinstance(each, ast.If) and is_main_guard(each)]
        if not guards:
            return
        rest = [each for each in statements if each not in guards]
        flow = Flow(rest)
        needed = flow.needs(self._graded) & {*flow.plain_names, *self._graded}
        lacking = needed - {*vars(builtins), *(name for each in rest for name in assigned(each))}
        for guard in guards:
            if "==" in ast.unparse(guard.test) and lacking.intersection(assigned(guard)):
                guard.test = ast.copy_location(ast.Constant(True), guard.test)

    def _run_helper(self, module: ModuleType, path: str) -> None:
        """Run another of the student's modules, which their code is importing."""
        with open(path, encoding="utf-8-sig", errors="replace") as stream:
            source = Source(os.path.relpath(path, self.folder), stream.read())
        self._importer.allow_relative_imports(module, path, source)
        self._helpers.append(vars(module))
        if source.is_notebook or self.runner.is_salvaging or not is_inside_try(self._statements):
            self._run_file(RunningFile(source, path, vars(module)))
            return
        # The import is inside the student's own `try` or `with`, which may handle a failure. So
        # nothing is rescued, and it fails as it does in Python.
        self.sources[path] = source
        self.modules.add(module.__name__)
        try:
            tree = ast.parse(source.text, path)
            self._statements[path] = tree.body
            exec(compile(tree, path, "exec", dont_inherit=True), vars(module))
        except BaseException as error:
            self.notes.doubt(Note(f"Importing {source.name} {what_happened(error)}."))
            raise

    @cached_property
    def _shell(self) -> "ZMQInteractiveShell":
        # IPython must not import a student's `code.py` or `random.py` in place of Python's. A real
        # Jupyter has started before those can be found.
        with self._importer.without_student_modules():
            from grader.sandbox.load.shell import ZMQInteractiveShell

            shell = ZMQInteractiveShell.around(self._main)

        def run(names: dict[str, Any], path: str, text: str) -> None:
            if path:
                path = os.path.abspath(path)
                source = Source(os.path.relpath(path, self.folder), text)
            else:
                path = f"<cell {len(self.sources)}>"
                source = Source(
                    f"a cell that a magic runs ({len(self.sources)})", text, as_cell=True
                )
            self._run_file(RunningFile(source, path, names))

        shell.run_code_in, shell.refuse = run, self.notes.doubt_here
        return shell

    def _take_from_written_files(self, file: RunningFile) -> None:
        """Import any missing answer that a notebook only wrote to a file, with `%%writefile`."""
        for writer in reversed(self._statements[file.path]):
            magic = magic_in(writer)
            if not magic or magic.name not in ("writefile", "file") or not magic.words:
                continue
            module, suffix = os.path.splitext(os.path.normpath(magic.words[-1].strip("\"'")))
            defined = re.findall(r"(?m)^(?:def |class )?(\w+) *[(:=]", magic.body or "")
            if suffix != ".py":
                continue
            for name in self._graded:
                if name in defined and (name not in file.names or is_stub(file.names[name])):
                    alias = ast.copy_location(ast.alias(name), writer)
                    node = ast.ImportFrom(module.replace(os.sep, "."), [alias], 0)
                    self.runner.run(ast.copy_location(node, writer), f"{module}:{name}", file)
                    self.notes.say(file.source, writer.lineno, "holds answers, which were graded.")

    def _put_back_functions(self, names: dict[str, Any]) -> None:
        if not self.reused_names.lost(names):
            return
        for name, source, line in self.reused_names.put_back(names, self._helpers, self._flow()):
            what = f"reuses the name of your function {name}, which was kept."
            self.notes.say(source, line, what)

    def _doubt_what_was_skipped(self, names: dict[str, Any]) -> None:
        """Raise a doubt for each skipped statement that a graded name may depend on."""
        if not self.runner.skipped:
            return
        flow = self._flow()
        needs = {name: flow.needs([name]) for name in self._graded}
        known = {*vars(builtins), *names, *(name for helper in self._helpers for name in helper)}
        # A statement such as `import *` may set any name. Skipping one is taken to harm only these:
        # the graded names that are stubs, or are unset, or need a name that is.
        lacking = [
            name
            for name in self._graded
            if is_stub(names.get(name)) or (needs[name] & flow.plain_names | {name}) - known
        ]
        for node, note in self.runner.skipped:
            changes = flow.changes(node)
            touched = [n for n in needs if changes & needs[n] or (ANY in changes and n in lacking)]
            if touched:
                self.notes.doubt(note, touched)

    def _flow(self) -> Flow:
        return Flow(statement for each in self._statements.values() for statement in each)


def _without_unused_cells(items: list[Item], source: Source) -> list[Item]:
    """Drop the statements of the handout's own cells, which only check and plot.

    One is kept if it sets a name that the student's code reads, directly or through another.
    """
    supplied = [i for i in items if isinstance(i, ast.stmt) and source.is_supplied(i.lineno)]
    if not supplied:
        return items
    own = [i for i in items if isinstance(i, ast.stmt) and not source.is_supplied(i.lineno)]
    wanted = {name for statement in own for name in free_names(statement)}
    for magic in filter(None, map(magic_in, own)):
        wanted.update(re.findall(r"\w+", f"{magic.line} {magic.body}"))
    unused = set(supplied)
    while used := [statement for statement in unused if wanted.intersection(assigned(statement))]:
        unused.difference_update(used)
        wanted.update(name for statement in used for name in free_names(statement))
    return [item for item in items if item not in unused]
