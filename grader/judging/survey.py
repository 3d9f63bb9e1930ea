"""Runs a suite as plain pytest would, from top to bottom on the reference, and learns a plan.

A case is recorded only if it leaves nothing behind, so that no other can depend on its having run,
and only if those before it in its question are recorded too, so that it cannot read a student's
earlier answer.
"""

import sys
from collections.abc import Callable
from itertools import groupby

from grader.judging import generators
from grader.judging.cases import Outcome, next_through_pytest, run_case
from grader.judging.compare import assert_close
from grader.judging.scripts import Recorder, Step, only_compares
from grader.judging.state import Snapshot
from grader.judging.student import Line
from grader.judging.suite import Case, Plan, Suite
from grader.judging.writes import WriteWatch


def survey(suite: Suite, new_line: Callable[[str], Line]) -> tuple[Plan, list[Outcome]]:
    """`new_line` connects a question's calls to the reference."""
    plan, outcomes, files = Plan(), [], WriteWatch()
    suite.adopt(Plan())
    draws = suite.driver.draws
    for _, group in groupby(suite.in_file_order, lambda case: case.hidden):
        cases = list(group)
        lines = {name: new_line(name) for name in dict.fromkeys(case.question for case in cases)}
        went_live: set[str] = set()
        suite.rewind(cases[0])
        modules, imported = suite.modules(), len(sys.modules)
        before, drawn = Snapshot(modules, suite.generators), b""
        for index, case in enumerate(cases):
            # Equal states are one object, which is pickled once.
            if (now := generators.save(suite.generators)) != drawn:
                drawn = now
            plan.generators[case.id] = drawn
            may_record = case.question not in went_live and not before.is_partial
            began = dict(draws.began)
            with files.watching():
                following = next_through_pytest(cases, index)
                outcome, script = _run(suite, case, following, lines[case.question], may_record)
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
            if script and case.id not in plan.stateful:
                plan.scripts[case.id] = script
            else:
                went_live.add(case.question)
            if outcome:
                outcomes.append(outcome)
    return plan, outcomes


def _run(
    suite: Suite, case: Case, following: Case | None, line: Line, may_record: bool
) -> tuple[Outcome | None, list[Step] | None]:
    if not (may_record and case.plain and only_compares(case.plain)):
        return run_case(suite, case, following, line), None
    names, recorder = case.plain.test.__globals__, Recorder(line)
    names["assert_close"] = recorder
    try:
        outcome = run_case(suite, case, following, line)
    finally:
        names["assert_close"] = assert_close
    return outcome, recorder.script() if outcome and not outcome.cause else None
