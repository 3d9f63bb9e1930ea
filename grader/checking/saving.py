"""Saves the notebook that this kernel is running, and finds its file.

A kernel is told neither its notebook's present name nor whether that has been saved. So the cell
puts a random token in its output, and waits for a file that holds the token: that file is this
notebook, saved since the cell began.
"""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.checking.cell_output import CellOutput
from grader.errors import InputError
from grader.reports.html_parts import Tone
from grader.sandbox.load.ipynb import Cell, read_cells
from grader.submissions.unpack import is_litter
from grader.text import to_text

_POLL_SECONDS = 0.2
_SAVE_KEYS = "Ctrl+S (Cmd+S on a Mac)"


@dataclass(frozen=True)
class NotebookOnDisk:
    """A notebook's file as it was when found. This copy is zipped, since the file may change."""

    path: Path
    content: bytes
    cells: list[Cell]

    @property
    def code(self) -> list[str]:
        """The cells that "Run All" runs."""
        return [
            cell.text.strip()
            for cell in self.cells
            if cell.is_code and cell.text.strip() and "skip-execution" not in cell.tags
        ]


def this_notebook(shell: Any, home: Path, output: CellOutput, wait: float) -> NotebookOnDisk:
    """The running notebook's file. If none is proved to be it, an InputError says what to do."""
    # Jupyter and VS Code say where the notebook was when its kernel started.
    named = os.environ.get("JPY_SESSION_NAME"), shell.user_ns.get("__vsc_ipynb_file__")
    folders = [home, *(Path(home, name).parent for name in named if name)]
    # Jupyter's and VS Code's pages let the kernel ask for input. nbconvert and its like do not, and
    # have no page that could save.
    if shell.get_parent()["content"].get("allow_stdin"):
        return _saved_by_the_page(folders, output, wait)
    return _file_that_ran(folders, shell.history_manager.input_hist_raw)


def _saved_by_the_page(folders: list[Path], output: CellOutput, wait: float) -> NotebookOnDisk:
    token = secrets.token_hex(8)
    press_save = Path(__file__).with_name("press_save.js").read_text(encoding="utf-8")
    output.run_script(f'({press_save})("{token}", {wait})')
    output.show(
        Tone.BUSY,
        "Saving the notebook...",
        f"If this message stays, press {_SAVE_KEYS} now.",
        token=token,
    )
    deadline = time.monotonic() + wait
    seen: set[tuple[Path, int, int]] = set()
    with suppress(KeyboardInterrupt):
        while time.monotonic() < deadline:
            for saved in _notebooks(folders, seen):
                if token.encode() in saved.content:
                    return saved
            time.sleep(_POLL_SECONDS)
    raise InputError(
        "The notebook was not saved while this cell waited, so your latest answers could have "
        "been left out.\n"
        f"Run this cell again and, while it says “Saving”, press {_SAVE_KEYS}. "
        f"The notebook must be in the handout's folder, {folders[0]}.\n"
        "If that fails too, save or download the notebook, and hand in the .ipynb file itself, "
        "with any files of yours that it uses."
    )


def _file_that_ran(folders: list[Path], history: list[str]) -> NotebookOnDisk:
    """With no page, the cells came from a file: the one that holds just what this kernel ran."""
    ran = [text.strip() for text in history if text.strip()]
    found = [
        saved
        for saved in _notebooks(folders, set())
        # The history may start at any cell, since %reset empties it.
        if any(saved.code[start : start + len(ran)] == ran for start in range(len(saved.code)))
    ]
    if not ran or not found:
        raise InputError(
            f"No notebook in {folders[0]} holds the cells that were run. "
            "Save this one there, and run it again from the top."
        )
    if len({tuple(cell.text for cell in saved.cells) for saved in found}) > 1:
        names = " or ".join(saved.path.name for saved in found)
        raise InputError(f"This could be {names}, and they differ. Move the others elsewhere.")
    return min(found, key=lambda saved: len(str(saved.path)))


def _notebooks(folders: list[Path], seen: set[tuple[Path, int, int]]) -> Iterator[NotebookOnDisk]:
    """The notebooks in the folders or one level down, except those unchanged since `seen`."""
    for folder in folders:
        for path in sorted([*folder.glob("*.ipynb"), *folder.glob("*/*.ipynb")]):
            if is_litter(path.relative_to(folder).as_posix()):
                continue
            try:
                status = path.stat()
                if (version := (path, status.st_mtime_ns, status.st_size)) in seen:
                    continue
                content = path.read_bytes()
            except OSError:
                continue
            # One that cannot be read may be half written, so it is tried again next time.
            if (cells := read_cells(to_text(content))) is not None:
                seen.add(version)
                yield NotebookOnDisk(path, content, cells)
