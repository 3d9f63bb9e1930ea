"""Takes over pytest's loop once it has collected, and runs its items when and as often as asked."""

import os
import sys
from collections.abc import Callable, Generator
from contextlib import redirect_stderr, redirect_stdout
from enum import Enum, auto
from pathlib import Path
from typing import Any

import pytest

from grader.course.assignment import Assignment
from grader.errors import GraderFault
from grader.judging import generators


class Moment(Enum):
    """A point in a case, after which it may go on calling the student's code."""

    FIRST_FAILURE = auto()
    TEARDOWN = auto()


class Driver:
    """A pytest plugin. It calls `work` in place of running the tests; `error` is what that raised.

    `after_import` holds the global generators as each file's import left them.
    """

    def __init__(self, assignment: Assignment, work: Callable[[pytest.Session], None]) -> None:
        self.error: BaseException | None = None
        self.after_import: dict[Path, bytes] = {}
        self.draws = generators.FixtureDraws()
        self._assignment, self._work = assignment, work
        self._streams = sys.stdout, sys.stderr
        self._problems: list[str] = []
        self._raised: BaseException | None = None
        self._on_moment: Callable[[Moment], None] = lambda _: None
        self._file: Path | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self) -> None:
        """None of the course's code has run yet."""
        os.chdir(self._assignment.public)
        # A suite that seeds them itself does so after this.
        for generator in generators.GLOBAL:
            generators.seed(generator, self._assignment.salt if self._assignment.private else "")
        self._salted = [generators.save([generator]) for generator in generators.GLOBAL]

    def pytest_configure(self, config: pytest.Config) -> None:
        # pytest asks for these to run unittest's cases and to explain an `assert`, though they
        # belong to plugins that are off.
        config.option.usepdb = config.option.trace = False
        config.option.verbose = 0

    def pytest_sessionstart(self) -> None:
        self._before_files = generators.save(generators.GLOBAL)

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        """Each file starts as it would if pytest ran it alone."""
        if not isinstance(collector, pytest.Module):
            return
        self._file = collector.path
        generators.load(generators.GLOBAL, self._before_files)
        if collector.path.name == self._assignment.public_suite.name:
            # Students see these inputs, so they must tell nothing of the hidden ones.
            for generator, salted in zip(generators.GLOBAL, self._salted, strict=True):
                if generators.save([generator]) == salted:
                    generators.seed(generator, "public", "")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if self._file:
            self.after_import[self._file] = generators.save(generators.GLOBAL)
        if not report.passed:
            lines = report.longreprtext.strip().split("\n")
            said = " ".join(line[1:].strip() for line in lines if line.startswith("E "))
            self._problems.append(f"{report.nodeid} cannot be collected: {said or lines[-1]}")

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            if self._problems:
                raise GraderFault(self._problems[0])
            with redirect_stdout(self._streams[0]), redirect_stderr(self._streams[1]):
                self._work(session)
        except BaseException as error:
            self.error = error
        return True

    def run(
        self, item: Any, following: pytest.Item | None, on_moment: Callable[[Moment], None]
    ) -> BaseException | None:
        """Run an item through pytest, and return the first thing that it raised."""
        # pytest runs an item once, so it leaves on it the class's instance and unittest's errors.
        if getattr(item, "cls", None):
            for name in ("_instance", "_obj", "_excinfo"):
                vars(item).pop(name, None)
        # Python 3.10 tells of a failed `subTest` only at the end, too late to tell which call.
        item.failfast = sys.version_info < (3, 11)
        self._raised, self._on_moment = None, on_moment
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        return self._raised

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, Any]:
        if fixturedef.scope == "function":
            return (yield)
        with self.draws.setting_up(
            f"{request.node.nodeid} {fixturedef.baseid} {fixturedef.argname}"
        ):
            return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self) -> None:
        self._on_moment(Moment.TEARDOWN)

    # Not `tryfirst`: pytest's own hook has to go before, to put unittest's verdict into `call`.
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> pytest.TestReport:
        """Keep the exception, and spare pytest from reading source for a report nobody sees."""
        if call.excinfo and self._raised is None:
            self._raised = call.excinfo.value
            self._on_moment(Moment.FIRST_FAILURE)
        outcome: Any = "failed" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, outcome, None, call.when)
