"""Runs one question's public checks in a notebook's kernel. tests/QUESTION.py calls `check`."""

import linecache
import random
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from grader.causes import Cause
from grader.checking.check import run_checks
from grader.checking.handout_folder import open_handout
from grader.checking.notebook_cells import imported_helpers
from grader.course.assignment import Assignment
from grader.errors import GraderFault, InputError
from grader.judge.in_process import InProcess
from grader.publishing.otter_feedback import handout_of, replace_display, running_test_file
from grader.reports.student_view import Explanation, explain_public
from grader.results import telling_failure
from grader.sandbox.load.loader import Loader
from grader.sandbox.load.source import Source
from grader.text import to_text

_RUN_IT = "Run the cell that defines it, then this check again."
_RUN_AGAIN = "If you have written it since, run its cell again first."
# pytest sets these in `sys`, so %debug would open on its error and not on the student's last one.
_LAST_ERROR = ("last_type", "last_value", "last_traceback", "last_exc")


def check(question: str, names: dict[str, Any]) -> None:
    """Checks the functions in `names`. Raises AssertionError on a failure, as Otter expects."""
    test_file = running_test_file()
    try:
        assignment = open_handout(handout_of(test_file) if test_file else Path())
        said = _explain(assignment, question, names)
    except (InputError, GraderFault) as error:
        said = Explanation(question, False, "the checks could not run", advice=(str(error),))
    if test_file:
        replace_display(test_file, said)
    if not said.passed:
        raise AssertionError(f"{said.summary}\n{said.body()}")


def _explain(assignment: Assignment, question: str, names: dict[str, Any]) -> Explanation:
    asked = assignment.config.select((question,))
    suite, manifest = assignment.public_suite, assignment.manifest
    if manifest and suite.name in manifest.public and not suite.is_file():
        raise InputError(f"{suite} is missing. Copy it from a fresh handout.")
    loader = _loader(assignment.public, names)
    backend = InProcess(names, assignment.graded_names, loader)
    with _restoring_kernel_state(), closing(backend):
        checks = run_checks(assignment, backend, asked)[question]
    said = explain_public(question, checks)
    if checks.fix_first or not checks.failures:
        return said
    # In a notebook, the usual reason for either of these is a cell that has not been run.
    failure = telling_failure(checks.failures)
    if failure.cause is Cause.NOT_FOUND:
        words = f"The notebook has no function of this name. {failure.message}"
        return replace(said, advice=(words.strip(), _RUN_IT))
    if failure.cause is Cause.NOT_WRITTEN:
        return replace(said, advice=(*said.advice, _RUN_AGAIN))
    return said


def _loader(folder: Path, names: dict[str, Any]) -> Loader:
    """A loader that loads nothing, but knows which code is the student's and how to cite it."""
    loader = Loader(str(folder))
    loader.modules.add(names.get("__name__", ""))
    for module, path in imported_helpers(folder).items():
        loader.modules.add(module)
        loader.sources[str(path)] = Source(path.name, to_text(path.read_bytes()))
    shell = names["get_ipython"]() if "get_ipython" in names else None
    cell_numbers = getattr(getattr(shell, "compile", None), "_filename_map", {})
    for file, entry in list(linecache.cache.items()):
        # IPython keeps the text of each cell that it has run in linecache, with no modified time.
        is_cell_name = file in cell_numbers or "ipython-input" in file
        if is_cell_name and len(entry) == 4 and entry[1] is None:
            label = f"cell [{cell_numbers[file]}]" if file in cell_numbers else "your cell"
            loader.sources[file] = Source(label, "".join(entry[2]))
    return loader


@contextmanager
def _restoring_kernel_state() -> Iterator[None]:
    """A check must not move the student's random generators, or replace their last error."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    last_error = {name: vars(sys)[name] for name in _LAST_ERROR if name in vars(sys)}
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
        for name in _LAST_ERROR:
            vars(sys).pop(name, None)
        vars(sys).update(last_error)
