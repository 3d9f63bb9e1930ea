"""What `otter run` loads: it has `grader grade` mark the submission, and gives Otter the marks.

Otter's own kernel gets an empty file, so no student's code runs beside the hidden suite.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import msgspec
from otter.plugins import AbstractOtterPlugin
from otter.test_files import GradingResults, TestCase, TestCaseResult

from grader.errors import GraderFault, NeedsAttention
from grader.publishing.bundle import COURSE
from grader.publishing.otter_feedback import Feedback
from grader.publishing.otter_files import UNCONFINED
from grader.reports.student_view import explain, explain_public
from grader.results import QuestionResult, Result, Status

_EMPTY_NOTEBOOK = '{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}'


class Grader(AbstractOtterPlugin):  # type: ignore[misc]
    """Grades the submission before Otter does, and then puts our marks in place of Otter's.

    Where there is no mark it raises one of our errors. Otter would record one of its own as a zero.
    """

    def before_grading(self, config: Any) -> None:
        submitted = Path(self.submission_path)
        folder = submitted.parent
        # Otter adds a tests folder and an empty __init__.py, which are not the student's.
        shutil.rmtree(folder / "tests")
        if not (folder / "__init__.py").stat().st_size:
            (folder / "__init__.py").unlink()
        with tempfile.TemporaryDirectory(prefix="grader-") as scratch:
            work = Path(scratch, "class", submitted.stem.lstrip("._") or "student")
            work.mkdir(parents=True)
            # Nothing of the student's may stay: Otter would unpickle a log that it found here, and
            # its kernel imports from this folder.
            for entry in list(folder.iterdir()):
                shutil.move(entry, work)
            course = folder.parent / "source" / COURSE
            self.result = _grade(self.plugin_config["assignment"], course, Path(scratch))
        submitted.write_text(_EMPTY_NOTEBOOK if submitted.suffix == ".ipynb" else "")

    def after_grading(self, results: GradingResults) -> None:
        if results.has_catastrophic_failure():
            raise GraderFault(f"Otter's kernel failed: {results.catastrophic_error}")
        results.results = {q.name: _as_feedback(q) for q in self.result.questions}
        if self.result.notes:
            results.set_output("\n".join(self.result.notes))


def _grade(name: str, course: Path, scratch: Path) -> Result:
    """Runs `grader grade` in a process of its own, since grading forks and Otter has threads."""
    command = [sys.executable, "-m", "grader", "grade", name, "class", "--out", "out"]
    command += ["--course", str(course)]
    if os.environ.get(UNCONFINED) == "1":
        command.append("--unconfined")
    done = subprocess.run(
        command, cwd=scratch, capture_output=True, text=True, errors="replace", check=False
    )
    written = list(scratch.glob("out/results/*.json"))
    if not written:
        said = done.stderr.strip().replace("pass --unconfined", f"set {UNCONFINED}=1")
        raise GraderFault(f"No mark was given. {said}")
    result = msgspec.json.decode(written[0].read_bytes(), type=Result)
    if result.status is Status.NEEDS_ATTENTION:
        raise NeedsAttention(result.problem_code, f"No mark was given. {result.problem}")
    if result.status is not Status.GRADED:
        raise GraderFault(f"No mark was given. {result.problem}")
    return result


def _as_feedback(question: QuestionResult) -> Feedback:
    public, said = explain_public(question.name, question.public), explain(question)
    cases = [
        TestCase("public checks", "", False, 0, None, None),
        TestCase("hidden checks", "", True, question.max_score, None, None),
    ]
    feedback = Feedback(question.name, f"tests/{question.name}.py", cases, all_or_nothing=False)
    feedback.public, feedback.said = public, said
    feedback.test_case_results = [
        TestCaseResult(case, words.body(), words.passed)
        for case, words in zip(cases, (public, said), strict=True)
    ]
    feedback.update_score(question.score)
    return feedback
