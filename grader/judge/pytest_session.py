"""Starts pytest, has it collect an assignment's cases, and runs one of them on request.

`pytest.main` would keep control until it had run every case. So `collect` takes its steps one by
one, through three private names that pytest's own `pytester` fixture uses for the same purpose.
"""

import os
import sys
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from enum import Enum, auto
from functools import partial
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pytest
from _pytest.config import _prepareconfig
from pluggy import HookCaller, Result

from grader.course.assignment import Assignment
from grader.errors import GraderFault, locate
from grader.judge import fixtures, generators

_UNUSED_PLUGINS = """cacheprovider stepwise doctest junitxml pastebin faulthandler debugging
    unraisableexception threadexception setuponly setupplan warnings logging"""


class Moment(Enum):
    """A point in a case after which its calls are not what the feedback should be about."""

    FIRST_FAILURE = auto()
    TEARDOWN = auto()


class CaseRunner:
    """The pytest plugin that runs a case when, and as often as, the judge asks.

    It also seeds the global random generators while the suites are collected.
    """

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        # Why each file that could not be collected failed.
        self.problems: list[str] = []
        # The global generators as each file's import left them.
        self.after_import: dict[Path, bytes] = {}
        self.draws = generators.FixtureDraws()
        self._raised: BaseException | None = None
        self._on_moment: Callable[[Moment], None] = lambda _: None
        self._file: Path | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self) -> None:
        """The last hook before any of the course's code runs."""
        os.chdir(self._assignment.public)
        # If a suite seeds the global generators itself, that comes later and so wins.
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
        """Give each file the global generators that it would have if pytest ran it alone."""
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
            self.problems.append(f"{report.nodeid} cannot be collected: {said or lines[-1]}")

    def run(
        self, item: Any, following: pytest.Item | None, on_moment: Callable[[Moment], None]
    ) -> BaseException | None:
        """Run an item through pytest, and return the first thing that it raised."""
        # pytest expects to run an item once, and leaves its class's instance and errors on it.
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


@contextmanager
def collect(
    assignment: Assignment, files: list[Path], runner: CaseRunner
) -> Iterator[pytest.Session]:
    """pytest's session, with these files' cases as its `items`. Raises GraderFault if it fails."""
    root = assignment.private.parents[1] if assignment.private else assignment.public
    with _inside_course(assignment, root), ExitStack() as ending:
        with _as_course_code("start", root):
            config = _prepareconfig(_options(files, root), [runner])
            ending.callback(_finish, root, config._ensure_unconfigure)
            for rest in _begin(config.hook.pytest_cmdline_main, 0, config=config):
                ending.callback(_finish, root, rest)
            session = pytest.Session.from_config(config)
            session.exitstatus = pytest.ExitCode.OK
            config._do_configure()
            config.hook.pytest_sessionstart(session=session)
            finish = partial(config.hook.pytest_sessionfinish, session=session, exitstatus=0)
            ending.callback(_finish, root, finish)
            config.hook.pytest_collection(session=session)
            for rest in _begin(config.hook.pytest_runtestloop, True, session=session):
                ending.callback(_finish, root, rest)
        if runner.problems:
            raise GraderFault(runner.problems[0])
        yield session


def _begin(hook: HookCaller, result: object, **arguments: object) -> Iterator[Callable[[], None]]:
    """Call the course's own versions of a hook inside which pytest would run every case.

    A wrapper runs as far as its `yield`. What is yielded here runs the rest, given this result.
    """
    for version in reversed(hook.get_hookimpls()):
        if version.function.__module__.startswith("_pytest."):
            continue
        call = partial(version.function, *(arguments[name] for name in version.argnames))
        if version.wrapper or version.hookwrapper:
            wrapper: Any = call()
            next(wrapper)
            yield partial(_resume, wrapper, result if version.wrapper else Result(result, None))
        elif not version.trylast and call() is not None:
            raise ValueError(f"{hook.name} must return None, since the grader runs the cases.")


def _resume(wrapper: Generator[None, object, object], result: object) -> None:
    with suppress(StopIteration):
        wrapper.send(result)


def _options(files: list[Path], root: Path) -> list[str]:
    # pytest gives a meaning to `[`, `::` and `$` in its arguments, so it starts in the course's
    # folder and is never told that folder's name.
    options = ["-c", os.devnull, "--rootdir=.", "--confcutdir=.", "--capture=no"]
    options += [str(file.relative_to(root)) for file in files]
    options += ["--import-mode=importlib", "-p", "no:terminal", "-p", fixtures.__name__]
    for name in _UNUSED_PLUGINS.split():
        options += ["-p", f"no:{name}"]
    return options


@contextmanager
def _as_course_code(stage: str, root: Path) -> Iterator[None]:
    """Meanwhile what is printed is no part of the command's output, and an error is a fault."""
    try:
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
            yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        # pytest wraps an error in a conftest.py in one of its own.
        cause = getattr(error, "cause", error)
        raise GraderFault(f"pytest could not {stage}: {locate(cause, root)[-400:]}") from None


def _finish(root: Path, step: Callable[[], object]) -> None:
    """One of pytest's last steps. A call of `pytest.exit` has nothing left to stop."""
    with _as_course_code("finish", root), suppress(pytest.exit.Exception):
        os.chdir(root)
        step()


@contextmanager
def _inside_course(assignment: Assignment, root: Path) -> Iterator[None]:
    """Let suites import their neighbours and read the data, and leave nothing behind."""
    before = os.getcwd()
    os.chdir(root)
    folders = [str(folder) for folder in (assignment.private, assignment.public) if folder]
    path, environment, modules = list(sys.path), dict(os.environ), set(sys.modules)
    sys.path[:0] = folders
    os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PYTEST_ADDOPTS="", PYTEST_PLUGINS="")
    os.environ["PYTEST_VERSION"] = pytest.__version__
    try:
        # A judge ends without pytest's own tidying, so every `tmp_path` goes under one of ours.
        with warnings.catch_warnings(), TemporaryDirectory(prefix="grader-") as temporary:
            os.environ["PYTEST_DEBUG_TEMPROOT"] = temporary
            warnings.simplefilter("ignore")
            yield
    finally:
        os.chdir(before)
        sys.path[:] = path
        os.environ.clear()
        os.environ.update(environment)
        for name in set(sys.modules) - modules:
            if os.path.dirname(vars(sys.modules[name]).get("__file__") or "") in folders:
                del sys.modules[name]
