"""Runs a notebook's magics with IPython. It is slow to import, so that waits until needed."""

import importlib
import re
import sys
import tempfile
from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any

from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from IPython.core.magics import execution
from IPython.utils.text import SList
from traitlets.config import Config

from grader.sandbox.load.ipynb import read_cells

# No shell command is run, but these two kinds raise no doubt. One only shows something. The other
# installs a package, which raises its own doubt if it turns out to be missing.
_INSTALLS = re.compile(r"\b(?:pip3?|conda|mamba|uv|apt|apt-get)\b.*\binstall\b")
_ONLY_SHOWS = re.compile(
    r"(?:(?:ls|dir|pwd|echo|cat|head|tail|wc|date|which|nvidia-smi|pip3? (?:list|show|freeze))\b"
    r"|\S+ (?:--version|-V)$)[^>;&|`$\n]*"
)
_NOT_RUN = "is a shell command, and none is run while grading."


class _RunOnceTimer(execution.Timer):
    """Runs `%timeit`'s statement once for each measurement, since nobody will read the time."""

    def timeit(self, number: int = 1) -> float:
        once = super().timeit(1)  # type: ignore[no-untyped-call]
        return max(0.2, float(once) * number)  # `%timeit` tries more loops until 0.2 s pass

    def repeat(self, repeat: int = 1, number: int = 1) -> list[float]:
        return [self.timeit(number)]


class ZMQInteractiveShell(InteractiveShell):
    """An IPython shell that hands the code inside magics back to the loader.

    So that code is rescued and cited like the student's other code. The class has the name of
    Jupyter's own shell, since code checks that name to learn whether it is in a notebook.
    """

    # The loader sets these two. `run_code_in(names, path, text)` runs a file, or with no path a
    # cell.
    run_code_in: Callable[[dict[str, Any], str, str], None]
    # Raises a doubt, in these words, about something that was not done.
    refuse: Callable[[str], None]

    @classmethod
    def around(cls, module: ModuleType) -> "ZMQInteractiveShell":
        """Start a shell whose namespace is that of a module which may have begun to run."""
        config = Config(HistoryManager=Config(enabled=False))
        own, folder = dict(vars(module)), tempfile.TemporaryDirectory(prefix=".ipython-")
        cls.clear_instance()
        shell = cls.instance(user_module=module, config=config, ipython_dir=folder.name)
        # Starting a shell sets names such as `_` and `In`. Put back any that the student had set.
        vars(module).update(own)
        vars(shell)["_folder"] = folder  # it is removed when the shell goes
        shell.last_execution_result = ExecutionResult(None)  # type: ignore[no-untyped-call]
        vars(execution)["Timer"] = _RunOnceTimer
        return shell

    def pass_for_a_kernel(self) -> None:
        """Provide a dummy `ipykernel`, which code looks for to tell that it is in a notebook."""
        kernel = ModuleType("ipykernel")
        vars(kernel).update(version_info=(7, 0, 0), __version__="7.0.0")  # widgets then look at it
        sys.modules.setdefault("ipykernel", kernel)

    def run_cell(self, raw_cell: str, *args: Any, **kwargs: Any) -> Any:
        self.run_code_in(self.user_ns, "", raw_cell)
        return self.last_execution_result

    def safe_execfile(self, fname: Any, *where: Any, **options: Any) -> None:
        with open(fname, encoding="utf-8", errors="replace") as file:
            self.run_code_in(where[0], str(fname), file.read())

    def safe_execfile_ipy(self, fname: Any, *args: Any, **options: Any) -> None:
        with open(fname, encoding="utf-8-sig", errors="replace") as file:
            text = file.read()
        if not str(fname).lower().endswith(".ipynb"):
            self.run_cell(text)
        elif (cells := read_cells(text)) is None:
            raise ValueError(f"{fname} is a damaged notebook")
        else:
            for cell in cells:
                if cell.is_code:
                    self.run_cell(cell.text)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        # Looking for it loads the family of magics that it belongs to.
        self.find_cell_magic(magic_name)  # type: ignore[no-untyped-call]
        if magic_name == "script" or magic_name in self._programs():
            return self.system(cell)
        self._between_cells()
        value = super().run_cell_magic(magic_name, line, cell)  # type: ignore[no-untyped-call]
        self._between_cells()
        return value

    def _between_cells(self) -> None:
        """A cell magic may write a module, which imports and `%autoreload` must then notice."""
        importlib.invalidate_caches()
        self.events.trigger("post_execute")
        self.events.trigger("pre_run_cell", SimpleNamespace(raw_cell="", transformed_cell=""))

    def _programs(self) -> list[str]:
        """The cell magics, such as `%%bash`, that hand their cell to another program."""
        magics: Any = self.magics_manager
        return list(getattr(magics.registry.get("ScriptMagics"), "script_magics", ()))

    def system(self, cmd: str) -> None:
        """Run nothing, even unconfined: `grader check` must not install or delete anything."""
        if not (_INSTALLS.search(cmd) or _ONLY_SHOWS.fullmatch(cmd.strip())):
            self.refuse(_NOT_RUN)

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        self.refuse(_NOT_RUN)
        return SList() if split else ""

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> tuple[Any, str]:
        importlib.import_module("matplotlib.pyplot")
        return gui, "agg"

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Raise the error that a magic would only print, so that the loader can note it."""
        if error := sys.exc_info()[1]:
            raise error
