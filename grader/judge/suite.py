"""An assignment's pytest cases, collected once and run for each submission."""

import copy
import importlib.util
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest
from numpy.random import PCG64, Generator

from grader.course.assignment import Assignment
from grader.errors import GraderFault, locate, nearest
from grader.judge import fixtures, generators
from grader.judge.direct import DirectCase, as_direct
from grader.judge.proxy import Student
from grader.judge.pytest_session import CaseRunner, Moment, collect
from grader.judge.replay import RecordedCall
from grader.judge.snapshot import Snapshot

_IMMUTABLE = {int, float, str, bool, type(None)}


@dataclass
class Case:
    """One pytest item, with the question that it belongs to."""

    id: str
    question: str
    hidden: bool
    item: pytest.Item
    parameters: dict[str, Any]
    # How to call it without pytest, if it is that simple.
    direct: DirectCase | None


@dataclass
class Plan:
    """How each case is to be run, by its id, as learnt from running the suite on the reference."""

    # The recorded cases, which are played and not run.
    recordings: dict[str, list[RecordedCall]] = field(default_factory=dict)
    # The shared generators as plain pytest would leave them for each case.
    generators: dict[str, bytes] = field(default_factory=dict)
    # For each case, the same for each shared fixture that an earlier case would have set up.
    inherited: dict[str, dict[str, bytes]] = field(default_factory=dict)
    # The cases that change a file or a variable of the suite, which a later one may read.
    stateful: set[str] = field(default_factory=set)
    # The cases that must not see such changes by the cases of other questions.
    apart: set[str] = field(default_factory=set)
    # Whether cases write to a fixed path, so that two judges must not run at once.
    shares_files: bool = False


def case_id(item: pytest.Item) -> str:
    """A case's name. It seeds the case's inputs, so it does not depend on where the course is."""
    return f"{item.path.name}::{item.nodeid.partition('::')[2]}"


def seeded(*parts: str) -> Generator:
    return Generator(PCG64(generators.number(*parts)))


def question_of(item: pytest.Item, assignment: Assignment) -> str:
    mark = item.get_closest_marker("question")
    if mark is None or not mark.args:
        raise GraderFault(f'{case_id(item)} needs a mark: @pytest.mark.question("NAME").')
    name, known = str(mark.args[0]), assignment.config.questions
    if name not in known and name not in assignment.config.dropped:
        raise GraderFault(f"{case_id(item)}: no question '{name}'. {nearest(name, known)}")
    return name


class Suite:
    """An assignment's cases by question, and the values of our three fixtures."""

    def __init__(
        self, assignment: Assignment, items: list[pytest.Item], runner: CaseRunner | None = None
    ) -> None:
        self.assignment, self.runner = assignment, runner or CaseRunner(assignment)
        self.student = Student()
        # Added to the salt of the hidden inputs: a student's id, or one of `verify`'s seeds.
        self.seed = ""
        self.plan: Plan | None = None
        self.public: dict[str, list[Case]] = {name: [] for name in assignment.config.questions}
        self.hidden: dict[str, list[Case]] = {name: [] for name in assignment.config.questions}
        self.in_file_order: list[Case] = []
        for item in items:
            case = self._case(item)
            if case.question in assignment.config.questions:
                (self.hidden if case.hidden else self.public)[case.question].append(case)
                self.in_file_order.append(case)

    def cases(self) -> Iterator[Case]:
        for cases in (*self.public.values(), *self.hidden.values()):
            yield from cases

    def recording(self, case: Case) -> list[RecordedCall] | None:
        """The case's recording, if it has one. A recording is of the inputs with no `seed`."""
        if self.plan is None or (case.hidden and self.seed):
            return None
        return self.plan.recordings.get(case.id)

    def adopt(self, plan: Plan) -> None:
        """Run the cases by this plan from now on. No case may have run yet in this process."""
        self.plan, self.runner.draws.generators = plan, self.generators

    def modules(self) -> list[ModuleType]:
        """The course's loaded modules, less `mistakes.py`, which is large and no case uses."""
        folders = {str(self.assignment.public), str(self.assignment.reference.parent)}
        inside = tuple(folder + os.sep for folder in folders)
        above = {str(up / "conftest.py") for folder in folders for up in Path(folder).parents}
        collected = [getattr(case.item, "module", None) for case in self.in_file_order]
        return [
            module
            for module in {id(each): each for each in [*collected, *sys.modules.values()]}.values()
            if type(module) is ModuleType
            and ((file := str(vars(module).get("__file__"))).startswith(inside) or file in above)
            and module.__name__ != "mistakes"
        ]

    @cached_property
    def start(self) -> Snapshot:
        """The suite's state before any case has run."""
        _ = self.reference
        return Snapshot(self.modules())

    @property
    def generators(self) -> list[Any]:
        return [*generators.GLOBAL, *self.start.generators]

    def rewind(self, first: Case) -> None:
        """Undo what earlier cases did. With no plan, only the generators are reset."""
        if self.plan:
            self.start.restore()
        generators.load(generators.GLOBAL, self.runner.after_import[first.item.path])

    def with_earlier_cases(self, cases: list[Case]) -> list[Case]:
        """These cases of one question, among the other questions' cases that they may rely on."""
        if self.plan is None or cases[0].id in self.plan.apart:
            return cases
        own = {case.id for case in cases}
        ids = [case.id for case in self.in_file_order]
        return [
            case
            for case in self.in_file_order[: ids.index(cases[-1].id) + 1]
            if case.id in own or (case.id in self.plan.stateful and case.hidden == cases[0].hidden)
        ]

    def _case(self, item: pytest.Item) -> Case:
        hidden = item.path.name != self.assignment.public_suite.name
        if not hidden and "reference" in getattr(item, "fixturenames", ()):
            raise GraderFault(f"{case_id(item)} uses `reference`, which students do not have.")
        parameters = dict(item.callspec.params) if hasattr(item, "callspec") else {}
        question = question_of(item, self.assignment)
        return Case(case_id(item), question, hidden, item, parameters, as_direct(item))

    @cached_property
    def reference(self) -> ModuleType:
        return import_file(self.assignment.name, self.assignment.reference)

    def rng(self, item: pytest.Item) -> Generator:
        if item.path.name == self.assignment.public_suite.name:
            return seeded(case_id(item))
        return seeded(case_id(item), self.assignment.salt, self.seed)

    def run(
        self,
        case: Case,
        following: Case | None,
        on_moment: Callable[[Moment], None] = lambda _: None,
    ) -> BaseException | None:
        """Run one case and return the first thing that it raised.

        `following` is the next case to go through pytest: the fixtures that it shares are kept.
        """
        if self.plan and case.id in self.plan.generators:
            generators.load(self.generators, self.plan.generators[case.id])
            self.runner.draws.inherited = self.plan.inherited[case.id]
        # A case may be run twice for one student, and may change its own parameters.
        parameters = {name: _copied(value) for name, value in case.parameters.items()}
        item: Any = case.item
        if not case.direct:
            if parameters:
                item.callspec.params.update(parameters)
            return self.runner.run(item, following.item if following else None, on_moment)
        try:
            case.direct.call(parameters, lambda name: self._fixture(name, item))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return error
        return None

    def _fixture(self, name: str, item: pytest.Item) -> Any:
        return self.rng(item) if name == "rng" else getattr(self, name)


def _copied(value: Any) -> Any:
    """A parameter's own copy, where one can be made."""
    try:
        return value if type(value) in _IMMUTABLE else copy.deepcopy(value)
    except TypeError:
        return value


def import_file(name: str, path: Path) -> ModuleType:
    """Import the course's own code. Anything wrong with it is the grader's fault."""
    if getattr(sys.modules.get(name), "__file__", None) == str(path):
        return sys.modules[name]
    if not path.is_file():
        raise GraderFault(f"{path}: this file is missing.")
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        raise GraderFault(f"{path} cannot be imported. {locate(error, path.parent)}") from None
    return module


@contextmanager
def open_suite(assignment: Assignment) -> Iterator[Suite]:
    """Collect an assignment's suites, whose cases can be run until the `with` block ends.

    Meanwhile the current folder is the public one, so relative paths find the assignment's data.
    """
    files = [assignment.public_suite] if assignment.public_suite.is_file() else []
    if assignment.private:
        files.append(assignment.staff_file("test_hidden.py"))
        if not files[-1].is_file():
            raise GraderFault(f"{files[-1]}: the hidden suite is missing.")
    if not files:
        yield Suite(assignment, [])
        return
    runner = CaseRunner(assignment)
    with collect(assignment, files, runner) as session:
        suite = session.config.stash[fixtures.FIXTURE_VALUES] = Suite(
            assignment, session.items, runner
        )
        yield suite
