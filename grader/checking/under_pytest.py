"""Runs suites under plain pytest, with the student's code in this process for a debugger's sake.

On a suite in `solutions/`, the reference stands in for the student.
"""

import os
import subprocess
import sys
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import pytest
from msgspec.structs import replace

from grader.checking.check import CheckReport
from grader.checking.handout_folder import find_work, open_handout
from grader.course.assignment import load_assignment
from grader.errors import GraderFault, InputError
from grader.judge import fixtures
from grader.judge.calls import QuestionCaller
from grader.judge.cases import outcome_of
from grader.judge.failures import describe
from grader.judge.in_process import InProcess
from grader.judge.proxy import Student
from grader.judge.suite import Suite, case_id, question_of
from grader.processes.session import Budget
from grader.reports.student_view import HIDDEN_CHECKS_DECIDE, details, explain_public
from grader.results import Checks
from grader.sandbox.load.loader import Loader
from grader.sandbox.load.source import Source


class _SuiteFolder:
    """One folder of suites, with its assignment and the loaded code that its cases call."""

    def __init__(self, folder: Path) -> None:
        if folder.parent.name == "solutions":
            self.assignment = load_assignment(folder.parents[1], folder.name)
        else:
            self.assignment = open_handout(folder)
        self.suite = Suite(self.assignment, [])
        # Where the cases run: the handout's folder, or one in it that the student's file moved to.
        self.working_folder = self.assignment.public
        self.backend = self._load()

    def _load(self) -> InProcess:
        assignment = self.assignment
        if assignment.private:
            sys.path.insert(0, str(assignment.private))
            return InProcess(vars(self.suite.reference), assignment.graded_names, quiet=False)
        os.environ.setdefault("MPLBACKEND", "Agg")
        work = find_work(assignment, None)
        loader = Loader(str(assignment.public), assignment.graded_names, assignment.constants)
        source = Source(work.label, work.code.decode(), work.cells, work.supplied)
        with _apart_from_pytest(assignment.public, work.label):
            names = loader.load(assignment.name, str(assignment.public / work.entry_point), source)
            if Path.cwd().is_relative_to(assignment.public):
                self.working_folder = Path.cwd()
        return InProcess(names, assignment.graded_names, loader, quiet=False)

    @cached_property
    def diagnosed(self) -> dict[str, Checks]:
        """What `grader check` says of each question, for its hints.

        A diagnosis needs all of a question's checks, and pytest may be running only one. They run
        in a child process, so that the student's breakpoints do not stop them.
        """
        if self.assignment.private:
            return {}
        command = [sys.executable, "-m", "grader", "check", "--json"]
        done = subprocess.run(command, cwd=self.assignment.public, capture_output=True, check=False)
        return msgspec.json.decode(done.stdout, type=CheckReport).questions if done.stdout else {}


@contextmanager
def _apart_from_pytest(folder: Path, script: str) -> Iterator[None]:
    """Gives the student's file its own streams, arguments and working folder while it loads.

    It may wrap or close the streams, parse the arguments or change folder, and pytest's must last.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(sys, "argv", [script])
        for name, descriptor in (("stdout", 1), ("stderr", 2)):
            patch.setattr(sys, name, os.fdopen(os.dup(descriptor), "w", 1, "utf-8"))
        yield


class UnderPytest:
    """The pytest plugin that supplies the fixtures, and words failures as `grader check` does."""

    def __init__(self, config: pytest.Config) -> None:
        self.student = Student()
        self._folders: dict[Path, _SuiteFolder] = {}
        self._caller: QuestionCaller | None = None
        config.stash[fixtures.FIXTURE_VALUES] = self

    @property
    def reference(self) -> Any:
        return self._folder.suite.reference

    def rng(self, item: pytest.Item) -> Any:
        return self._folder.suite.rng(item)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self._caller, self._words = None, ""
        if not item.get_closest_marker("question"):
            return
        path = item.path.parent
        try:
            if path not in self._folders:
                self._folders[path] = _SuiteFolder(path)
            self._folder = self._folders[path]
            self._question = question_of(item, self._folder.assignment)
        except (InputError, GraderFault) as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        config = self._folder.assignment.config
        if self._question in config.dropped:
            pytest.skip("This question is left out.")
        may_change = config.questions[self._question].may_change_arguments
        rules = config.rules(self._question)
        # An hour, since the student may be sitting at a breakpoint.
        self._caller = QuestionCaller(
            self.student, self._folder.backend, Budget(3600), rules, None, may_change
        )
        self._caller.start_case(case_id(item))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        if self._caller is None:
            return (yield)
        raised, before = None, os.getcwd()
        os.chdir(self._folder.working_folder)
        try:
            yield
        except (KeyboardInterrupt, GraderFault, pytest.exit.Exception):
            raise
        except BaseException as error:
            raised = error
        finally:
            os.chdir(before)
        # unittest catches what its cases raise, and pytest keeps that on the item.
        if caught := getattr(item, "_excinfo", None):
            raised = caught[0].value
        outcome = outcome_of(case_id(item), self._caller, raised)
        if outcome.cause is None:
            return None
        failure = describe(outcome, self._folder.assignment, 40)
        checks = self._folder.diagnosed.get(self._question, Checks())
        said = explain_public(self._question, replace(checks, failures=(failure,)))
        self._words = details(said)
        # With the student's own exception, `--pdb` opens at their line.
        theirs = self._folder.backend.handler.last_error if failure.traceback else None
        raise theirs if isinstance(theirs, Exception) else AssertionError(self._words)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.when == "call" and report.failed and self._words:
            report.longrepr = self._words
        return report

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if not any(folder.assignment.private for folder in self._folders.values()):
            terminalreporter.write_line(HIDDEN_CHECKS_DECIDE)
