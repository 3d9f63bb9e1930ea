"""Changes the output folder's files all together, and keeps what they replace under `history/`.

New files wait in a staging folder, and writing the plan commits to them. A command that is killed
before that has changed nothing. If it is killed after that, the next command finishes the plan.
"""

import os
import shutil
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.errors import InputError
from grader.files import as_bytes, read_if_there, write_atomically

# Ends the name of a run in the history that `undo` made or took back, and so passes over.
UNDONE = "-undone"
_STAGED, _PLAN = ".grader/next", ".grader/next.json"


class UpdatePlan(Struct):
    """Lists all that one update does, so that another command can finish it."""

    # The name of this run's folder in `history/`.
    run: str
    # These three hold paths in the output folder.
    written: list[str] = []
    removed: list[str] = []
    # Files that are copied to the history before they are replaced or removed.
    set_aside: set[str] = set()
    # The names of the runs in the history that this one takes back.
    undone_runs: list[str] = []


def runs(folder: Path) -> list[Path]:
    """Each run's folder in the history, oldest first."""
    return sorted(filter(Path.is_dir, (folder / "history").glob("[0-9]" * 4 + "_????-??-??_*")))


class Update:
    """Stages the new files of one run, until `commit` puts them all in place."""

    def __init__(self, folder: Path, suffix: str = "") -> None:
        number = max((int(run.name[:4]) for run in runs(folder)), default=0) + 1
        self.folder = folder
        self.plan = UpdatePlan(f"{number:04}_{datetime.now():%Y-%m-%d_%H.%M}{suffix}")
        self._made: set[Path] = set()

    def write(self, name: str, content: str | bytes) -> None:
        path = self.folder / _STAGED / name
        if path.parent not in self._made:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._made.add(path.parent)
        path.write_bytes(as_bytes(content))
        self.plan.written.append(name)

    def newest(self, name: str) -> Path:
        """Where a file is to be read as it will be after the update."""
        staged = self.folder / _STAGED / name
        return staged if staged.exists() else self.folder / name

    def commit(self) -> None:
        write_atomically(self.folder / _PLAN, msgspec.json.encode(self.plan))
        finish_update(self.folder)


def finish_update(folder: Path) -> None:
    """Carry out the plan if there is one, and clear the staging folder. Safe to do twice."""
    if content := read_if_there(folder / _PLAN):
        try:
            plan = msgspec.json.decode(content, type=UpdatePlan)
        except (msgspec.DecodeError, UnicodeError):
            raise InputError(f"{folder / _PLAN} is damaged. Delete it, and grade again.") from None
        waiting = [name for name in plan.written if (folder / _STAGED / name).exists()]
        for name in plan.set_aside.intersection([*waiting, *plan.removed]):
            _set_aside(folder / name, folder / "history" / plan.run / name)
        for name in plan.removed:
            (folder / name).unlink(missing_ok=True)
        for name in waiting:
            os.replace(folder / _STAGED / name, folder / name)
        for run in plan.undone_runs:
            if (path := folder / "history" / run).exists():
                path.rename(path.with_name(run + UNDONE))
        (folder / _PLAN).unlink()
    shutil.rmtree(folder / _STAGED, ignore_errors=True)


def _set_aside(file: Path, copy: Path) -> None:
    if file.is_file() and not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(copy, file.read_bytes())
