"""Runs a suite as plain pytest would, from top to bottom on the reference, and learns a plan.

A case is recorded only if it changes no file and no variable of the suite, so that no other case
can depend on its having run. Those before it in its question must be recorded too, so that it
cannot read a student's earlier answer.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from traceback import walk_stack
from typing import Any

from grader.judge import generators
from grader.judge.calls import QuestionCaller
from grader.judge.cases import Outcome, next_through_pytest, run_case
from grader.judge.compare import assert_close
from grader.judge.replay import RecordedCall, Recorder, only_compares
from grader.judge.snapshot import Snapshot
from grader.judge.suite import Case, Plan, Suite

_WRITING = os.O_WRONLY | os.O_RDWR
_STARTS_A_PROGRAM = {"os.system", "os.posix_spawn", "subprocess.Popen"}
# Of each of Python's audit events, the arguments that name what it changes.
_PATHS = {
    "os.mkdir": [0],
    "os.truncate": [0],
    "sqlite3.connect": [0],
    "os.link": [1],
    "os.symlink": [1],
    "os.rename": [0, 1],
}


def survey(suite: Suite, new_caller: Callable[[str], QuestionCaller]) -> tuple[Plan, list[Outcome]]:
    """`new_caller` gives a caller that sends a question's calls to the reference."""
    plan, outcomes, files = Plan(), [], WriteWatch()
    suite.adopt(Plan())
    draws = suite.runner.draws
    for _, group in groupby(suite.in_file_order, lambda case: case.hidden):
        cases = list(group)
        callers = {
            name: new_caller(name) for name in dict.fromkeys(case.question for case in cases)
        }
        went_live: set[str] = set()
        suite.rewind(cases[0])
        modules, imported = suite.modules(), len(sys.modules)
        before, drawn = Snapshot(modules, suite.generators), b""
        for index, case in enumerate(cases):
            # Cases with the same state share one object, which keeps the pickled plan small.
            if (now := generators.save(suite.generators)) != drawn:
                drawn = now
            plan.generators[case.id] = drawn
            may_record = case.question not in went_live and not before.is_partial
            began = dict(draws.began)
            with files.watching():
                following = next_through_pytest(cases, index)
                outcome, recording = _run(
                    suite, case, following, callers[case.question], may_record
                )
            # The shared fixtures that were set up before this case, and not again during it.
            plan.inherited[case.id] = {
                fixture: state for fixture, state in began.items() if draws.began[fixture] is state
            }
            known = modules
            if len(sys.modules) != imported:
                modules, imported = suite.modules(), len(sys.modules)
            plan.shares_files |= files.were_written
            if files.were_written or modules != known or before.has_changed():
                plan.stateful.add(case.id)
                before = Snapshot(modules, suite.generators)
            if recording and case.id not in plan.stateful:
                plan.recordings[case.id] = recording
            else:
                went_live.add(case.question)
            if outcome:
                outcomes.append(outcome)
    return plan, outcomes


def _run(
    suite: Suite, case: Case, following: Case | None, caller: QuestionCaller, may_record: bool
) -> tuple[Outcome | None, list[RecordedCall] | None]:
    if not (may_record and case.direct and only_compares(case.direct)):
        return run_case(suite, case, following, caller), None
    names, recorder = case.direct.test.__globals__, Recorder(caller)
    names["assert_close"] = recorder
    try:
        outcome = run_case(suite, case, following, caller)
    finally:
        names["assert_close"] = assert_close
    return outcome, recorder.recording() if outcome and not outcome.cause else None


class WriteWatch:
    """Notices when a case writes to a file that another case, or another judge, could meet.

    A temporary file or folder that a case makes for itself does not count.
    """

    def __init__(self) -> None:
        self.were_written = self._is_on = False
        self._private: tuple[str, ...] = (os.devnull, os.environ["PYTEST_DEBUG_TEMPROOT"])
        sys.addaudithook(self._hear)

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._is_on, self.were_written = True, False
        try:
            yield
        finally:
            self._is_on = False

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self._is_on:
            return
        if event in ("tempfile.mkstemp", "tempfile.mkdtemp"):
            self._private += (os.fsdecode(arguments[0]),)
        elif event in _STARTS_A_PROGRAM or any(map(self._is_shared, _changed(event, arguments))):
            self.were_written |= not _is_importing()

    def _is_shared(self, file: Any) -> bool:
        # A descriptor is of a file that is open already, and was noticed when it was opened.
        if isinstance(file, int):
            return False
        return not os.path.abspath(os.fsdecode(file)).startswith(self._private)


def _changed(event: str, arguments: tuple[Any, ...]) -> list[Any]:
    if event == "open":
        # `tempfile` opens its files by the name of their folder.
        return [arguments[0]] if arguments[2] & _WRITING and not os.path.isdir(arguments[0]) else []
    if event in ("os.remove", "os.rmdir"):
        # `rmtree` names what is in a tree from an open folder, and then the tree by its path.
        return [arguments[0]] if arguments[1] == -1 else []
    return [arguments[place] for place in _PATHS.get(event, ())]


def _is_importing() -> bool:
    """Whether an import is running. It may write bytecode or a cache, which is no case's doing."""
    files = (frame.f_code.co_filename for frame, _ in walk_stack(sys._getframe()))
    return any(file.startswith("<frozen importlib") for file in files)
