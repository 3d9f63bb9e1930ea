"""Runs the public checks on a student's own machine, with the judge that `grade` uses."""

import re
import sys
from collections.abc import Sequence

import msgspec

from grader.course.assignment import Assignment
from grader.course.imports import imported_packages
from grader.diagnose.diagnosis import Diagnosis
from grader.diagnose.recorded import load_recorded
from grader.judge.calls import Backend
from grader.judge.judge import Judge
from grader.judge.suite import open_suite
from grader.marks.doubts import notes_for
from grader.processes.launcher import Launcher
from grader.processes.session import SandboxSession
from grader.results import Checks
from grader.submissions.definitions import without_docstrings
from grader.submissions.model import Work
from grader.text import clip

# A module that the notebook itself makes, with %%writefile.
_WRITTEN_BY_MAGIC = re.compile(r"(?m)^%%(?:write)?file +(?:-a +)?(\w+)")
# Notebooks import these, but grading does without them, so they get no warning.
_NOTEBOOK_TOOLS = {"otter", "grader", "IPython", "google"}


class CheckReport(msgspec.Struct):
    """What `grader check` found. With `--json`, this is what it prints."""

    file: str
    questions: dict[str, Checks]
    notes: list[str]
    # What the student's file printed while it loaded.
    output: str
    missing_packages: list[str] = []


def run_checks(assignment: Assignment, backend: Backend, names: Sequence[str]) -> dict[str, Checks]:
    """The public checks of the named questions, with their diagnosis.

    The questions that they use are run too, though not returned, since a fault may start there.
    """
    config = assignment.config
    needed = {*names, *(used for name in names for used in config.dependencies(name))}

    with open_suite(assignment) as suite:
        backend.load()
        judge = Judge(suite, backend)
        diagnosis = Diagnosis(judge, load_recorded(assignment))
        for name in config.marking_order():
            if name in needed:
                diagnosis.add_public(judge.run_public(name))
    return {name: diagnosis.findings[name].public for name in names}


def check(
    assignment: Assignment, work: Work, launcher: Launcher, names: Sequence[str]
) -> CheckReport:
    """Loads the work in a child process, and checks the named questions."""
    session = SandboxSession(launcher, assignment, work)
    try:
        questions = run_checks(assignment, session, names)
    finally:
        session.close()
    missing = _missing_packages(assignment, work)
    notes = [*notes_for(session, questions), *map(package_warning, missing)]
    output = clip(session.loading_output, 2000)
    return CheckReport(clip(work.entry_point), questions, notes, output, missing)


def package_warning(name: str) -> str:
    return (
        f"Warning: the grading machine does not have {name}. An answer that needs it fails there."
    )


def _missing_packages(assignment: Assignment, work: Work) -> list[str]:
    """The packages that the work or its helpers import, and the grading machine does not have."""
    own = {
        part.removesuffix(".py")
        for name in (*work.files, *assignment.data)
        for part in name.split("/")
    }
    own.update(_WRITTEN_BY_MAGIC.findall(work.code.decode(errors="replace")))
    installed = {
        *sys.stdlib_module_names,
        *assignment.config.importable,
        *_NOTEBOOK_TOOLS,
        assignment.name,
    }
    unread = {name for name in work.files if name.endswith(".py")} - {work.entry_point}
    seen: dict[str, None] = {}
    waiting = [work.code]
    while waiting:
        code = waiting.pop().decode(errors="replace")
        seen |= dict.fromkeys(imported_packages(without_docstrings(code)))
        # A helper counts as used if the code imports any part of its path, since it may be in a
        # package or a zip, or if the code has its file's name, as %run does.
        for name in sorted(unread):
            parts = name.removesuffix(".py").split("/")
            if seen.keys() & parts or f"{parts[-1]}.py" in code:
                unread.remove(name)
                waiting.append(work.files[name])
    return [name for name in seen if name not in installed | own]
