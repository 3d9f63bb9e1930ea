"""The notebook's last cell: saves, zips, and checks the zip as the grader will load it."""

import io
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from grader.checking.cell_output import CellOutput
from grader.checking.check import CheckReport, package_warning
from grader.checking.handout_folder import open_handout
from grader.checking.own_files import UsedByKernel, own_files
from grader.checking.saving import NotebookOnDisk, this_notebook
from grader.errors import GraderFault, InputError
from grader.files import write_atomically
from grader.lms.systems.otter import MARKER
from grader.reports.html_parts import Tone
from grader.reports.student_view import HIDDEN_CHECKS_DECIDE, explain_public
from grader.results import Checks, telling_failure
from grader.text import clip

_MOST_LISTED = 8
_IF_IT_PASSED_ABOVE = (
    "Did one of these pass its check above? Then it needs a cell that was changed or deleted "
    "since, or a file that is not in the zip. Restart the kernel and run all the cells to find out."
)


def export(shell: Any, home: Path, used: UsedByKernel, wait: float) -> None:
    """Reports below the cell. `home` is the handout's folder, and `wait` the seconds to save."""
    output = CellOutput(shell)
    try:
        assignment = open_handout(home, Path())
        notebook = this_notebook(shell, assignment.public, output, wait)
        files, warnings = own_files(assignment, notebook.code, used)
        files = {notebook.path.name: notebook.content} | files
        path = _write_zip(notebook, files)
    except (InputError, GraderFault, OSError) as problem:
        output.show(Tone.BAD, "✗ No zip file was made.", *str(problem).split("\n"))
        return
    output.show(Tone.BUSY, "Saved. Checking the zip file as the grader will read it...")
    holds = f"The zip holds {_listed(list(files))}. If you change anything, run this cell again."
    try:
        report = _check(path, assignment.public)
    except InputError as problem:
        title = "✗ The zip file was made, but it could not be checked."
        output.show(Tone.BAD, title, str(problem), *warnings, holds, download=path)
        return
    warnings = [f"Warning: {warning}" for warning in warnings]
    warnings += map(package_warning, report.missing_packages)
    tone, title, lines = _verdict(report, warnings)
    lines = [line.replace(f"{path.name}/", "") for line in lines]
    output.show(tone, title, *lines, holds, download=path)


def _write_zip(notebook: NotebookOnDisk, files: dict[str, bytes]) -> Path:
    """It is named and laid out as Otter's exports are, so `grade` recognises a folder of them."""
    name = f"{notebook.path.stem}_{datetime.now():%Y_%m_%dT%H_%M_%S_%f}.zip"
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in files.items():
            archive.writestr(member, content)
        archive.writestr(MARKER, name)
    write_atomically(path := notebook.path.with_name(name), buffer.getvalue())
    return path


def _check(path: Path, handout: Path) -> CheckReport:
    """Runs `grader check` on a copy of the zip, in another process and an empty folder.

    There, no name in the kernel and no file that the zip lacks can make a check pass.
    """
    with tempfile.TemporaryDirectory(prefix="grader-") as alone:
        done = subprocess.run(
            [sys.executable, "-m", "grader", "check", "--json", shutil.copy(path, alone)],
            cwd=handout,
            env={**os.environ, "PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    try:
        return msgspec.json.decode(done.stdout, type=CheckReport)
    except msgspec.DecodeError:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(clip(said.replace(f"{path.name}/", ""), 600)) from None


def _verdict(report: CheckReport, warnings: list[str]) -> tuple[Tone, str, list[str]]:
    """The last message's tone, title and lines. Questions that fail alike share a line."""
    failing: dict[str, list[str]] = defaultdict(list)
    for name, checks in report.questions.items():
        if checks.failures:
            failing[_reason(name, checks)].append(name)
    if not failing:
        tone = Tone.WARNING if warnings else Tone.GOOD
        title = "✓ Saved and zipped, and the zip passes every public check."
        return tone, title, [HIDDEN_CHECKS_DECIDE, *warnings]
    lines = [f"✗ {', '.join(names)}: {reason}" for reason, names in failing.items()]
    notes = [note for note in report.notes if note not in warnings]
    lines += [*notes[:_MOST_LISTED], _IF_IT_PASSED_ABOVE, *warnings]
    count = f"{sum(map(len, failing.values()))} of {len(report.questions)}"
    return Tone.BAD, f"Saved and zipped, but public checks fail for {count} questions.", lines


def _reason(name: str, checks: Checks) -> str:
    """Why a question fails, in one line."""
    if checks.fix_first:
        return f"Fix {', '.join(checks.fix_first)} first."
    failure = telling_failure(checks.failures)
    words = [*explain_public(name, checks).advice[:1]]
    if failure.cause.is_exception:
        words.append(failure.message)
    return clip(" ".join(words))


def _listed(names: list[str]) -> str:
    listed, more = ", ".join(names[:_MOST_LISTED]), len(names) - _MOST_LISTED
    return f"{listed} and {more} more" if more > 0 else listed
