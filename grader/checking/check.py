"""The public checks on a student's own machine, with the judge and the words that `grade` uses."""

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
from grader.submissions.model import Work
from grader.text import clip

_WRITTEN_BY_MAGIC = re.compile(r"(?m)^%%(?:write)?file +(?:-a +)?(\w+)")
# A notebook's own tools, which grading has no use for.
_NOTEBOOK_TOOLS = {"otter", "grader", "IPython", "google"}


class Report(msgspec.Struct):
    file: str
    questions: dict[str, Checks]
    notes: list[str]
    output: str
    missing_packages: list[str] = []


def run_checks(assignment: Assignment, backend: Backend, names: Sequence[str]) -> dict[str, Checks]:
    """The functions that a question uses are checked too, since a fault may be theirs."""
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


def check(assignment: Assignment, work: Work, launcher: Launcher, names: Sequence[str]) -> Report:
    session = SandboxSession(launcher, assignment, work)
    try:
        questions = run_checks(assignment, session, names)
    finally:
        session.close()
    missing = _missing_packages(assignment, work)
    notes = [*notes_for(session, questions), *map(package_warning, missing)]
    output = clip(session.loading_output, 2000)
    return Report(clip(work.entry_point), questions, notes, output, missing)


def package_warning(name: str) -> str:
    return (
        f"Warning: the grading machine does not have {name}. An answer that needs it fails there."
    )


def _missing_packages(assignment: Assignment, work: Work) -> list[str]:
    """What the work imports, itself or through its helpers, that only this machine may have."""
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
        seen |= dict.fromkeys(imported_packages(code))
        # A helper may be in a package or a zip, and %run gives its file's name.
        for name in sorted(unread):
            parts = name.removesuffix(".py").split("/")
            if seen.keys() & parts or f"{parts[-1]}.py" in code:
                unread.remove(name)
                waiting.append(work.files[name])
    return [name for name in seen if name not in installed | own]
