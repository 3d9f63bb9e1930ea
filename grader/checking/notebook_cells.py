"""What the handout's notebook imports in its first cell, for its plot cells and its last cell."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import walk_tb

from grader.checking.own_files import ReadRecorder, UsedByKernel
from grader.text import clip

# The first cell runs in the handout's folder. The student's code may change folder later.
HANDOUT = Path.cwd()
_reads = ReadRecorder(HANDOUT)
_reads.start()


@contextmanager
def once_written(question: str) -> Iterator[None]:
    """Wraps a plot cell. If the work is unfinished, it says what it needs, and does not raise."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    before = set(pyplot.get_fignums()) if pyplot else set()
    try:
        yield
    except Exception as error:
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot:
            for half_drawn in set(pyplot.get_fignums()) - before:
                pyplot.close(half_drawn)
        print(_why_no_plot(question, error))


def _why_no_plot(question: str, error: Exception) -> str:
    if isinstance(error, NotImplementedError):
        stub = [frame.f_code.co_name for frame, _ in walk_tb(error.__traceback__)][-1]
        return f"This plot needs {stub}. Once that is written, run this cell again."
    if isinstance(error, NameError) and error.name:
        return f"This plot needs {error.name}. Run the cell that defines it, then this one again."
    return (
        f"This plot could not be drawn ({type(error).__name__}: {clip(str(error))}).\n"
        f"Do the checks up to {question} pass?"
    )


def imported_helpers(folder: Path) -> dict[str, Path]:
    """The student's own modules that this kernel has imported, with their files."""
    helpers = {}
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        # The path must match the module's name. Being in the folder is not enough, since a virtual
        # environment may be there too.
        home = os.path.join(folder, *name.split("."))
        if file in (f"{home}.py", os.path.join(home, "__init__.py")) and os.path.isfile(file):
            helpers[name] = Path(file)
    return helpers


def hand_in(checker: object = None, *, wait: float = 60) -> None:
    """Zips this notebook as the page shows it, with the files that it uses, and checks the zip.

    `wait` is how many seconds the page has to save. `checker` is ignored: notebooks from earlier
    handouts pass one.
    """
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    if "google.colab" in sys.modules:
        # Colab keeps the notebook in Drive; the copy on this disk is the blank one.
        print("On Colab, choose File > Download > Download .ipynb, and hand in that file.")
    elif not hasattr(shell, "kernel"):
        print("This is not running as a notebook, so there is nothing to zip. Hand in this file.")
    else:
        # This import brings in NumPy and pytest, which the first cell should not wait for.
        from grader.checking.export import export

        used = UsedByKernel(set(imported_helpers(HANDOUT)), set(_reads.names))
        export(shell, HANDOUT, used, wait)
