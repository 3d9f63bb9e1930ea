"""Runs one question's cases, and tells the cause of each failure."""

from dataclasses import dataclass, replace
from itertools import groupby, islice, takewhile
from unittest import SkipTest

import pytest

from grader.causes import Cause
from grader.errors import GraderFault
from grader.judge.calls import Call, EndOfCase, QuestionCaller, Raised
from grader.judge.compare import Mismatch
from grader.judge.in_process import InProcess
from grader.judge.pytest_session import Moment
from grader.judge.replay import play, sure_calls
from grader.judge.suite import Case, Suite
from grader.processes.session import Budget


@dataclass
class Outcome:
    """How one case went. It passed if it has no `cause`."""

    case: str
    calls: list[Call]
    cause: Cause | None
    raised: BaseException | None
    # How many of `calls` had been made when its fixtures' teardown began.
    teardown: int | None = None


def run_cases(suite: Suite, cases: list[Case], caller: QuestionCaller) -> list[Outcome]:
    """Run one question's cases. Once the question is lost, those left have no outcome.

    They meet the suite as plain pytest would leave it for them if every other question were
    answered rightly, whatever has really run before.
    """
    outcomes = []
    for _, group in groupby(cases, lambda case: case.hidden):
        of_one_file = list(group)
        recorded = list(takewhile(suite.recording, of_one_file))
        outcomes += _play(suite, recorded, caller)
        if (live := of_one_file[len(recorded) :]) and not caller.lost:
            outcomes += _run_live(suite, live, caller)
    return outcomes


def _play(suite: Suite, cases: list[Case], caller: QuestionCaller) -> list[Outcome]:
    """Replay recorded cases, which compares the student's results without running the cases."""
    recordings = [suite.recording(case) or [] for case in cases]
    outcomes = []
    for index, (case, recording) in enumerate(zip(cases, recordings, strict=True)):
        if caller.lost:
            break
        if not index or len(recordings[index - 1]) > 1:
            caller.send_ahead(sure_calls(recordings[index:]))
        caller.start_case(case.id)
        raised = None
        try:
            play(recording, caller)
        except (Mismatch, Raised, EndOfCase) as error:
            raised = error
        outcomes.append(outcome_of(case.id, caller, raised))
    return outcomes


def _run_live(suite: Suite, cases: list[Case], caller: QuestionCaller) -> list[Outcome]:
    """Run cases as they are written. Any earlier case that they need runs on the reference."""
    suite.rewind(cases[0])
    question, to_run, outcomes = cases[0].question, suite.with_earlier_cases(cases), []
    to_reference = caller
    if len(to_run) > len(cases):
        names = InProcess(dict(vars(suite.reference)), suite.assignment.graded_names)
        to_reference = QuestionCaller(
            suite.student, names, Budget(suite.assignment.config.limits.seconds)
        )
    try:
        for index, case in enumerate(to_run):
            following = next_through_pytest(to_run, index)
            # A fixture may hold an object of the student's or of the reference's, so none is
            # kept from a case that runs on the one to a case that runs on the other.
            if following and (following.question == question) != (case.question == question):
                following = None
            if case.question != question:
                settings = suite.assignment.config.questions[case.question]
                to_reference.may_change = settings.may_change_arguments
                run_case(suite, case, following, to_reference)
            elif outcome := run_case(suite, case, following, caller):
                outcomes.append(outcome)
    finally:
        suite.student._caller = caller
    return outcomes


def next_through_pytest(cases: list[Case], index: int) -> Case | None:
    """The next case that pytest will run, whose shared fixtures it must keep for that case.

    Direct cases are passed over, so that one of them between two others ends no fixture.
    """
    if cases[index].direct:
        return None
    return next((case for case in islice(cases, index + 1, None) if not case.direct), None)


def run_case(
    suite: Suite, case: Case, following: Case | None, caller: QuestionCaller
) -> Outcome | None:
    """Run a case as it is written. None if its question was lost before it."""
    # In a lost question, pytest still runs its cases so as to end their fixtures. No call is sent.
    lost = caller.lost
    if lost and case.direct:
        return None
    suite.student._caller = caller
    caller.start_case(case.id)
    calls_at: dict[Moment, int] = {}
    raised = suite.run(case, following, lambda moment: calls_at.update({moment: len(caller.calls)}))
    if isinstance(raised, GraderFault):
        raise raised
    if isinstance(raised, pytest.FixtureLookupError):
        raise GraderFault(f"{case.id}: there is no fixture '{raised.argname}' in its folder.")
    if isinstance(raised, OSError) and not isinstance(raised, Raised):
        raise GraderFault(f"{case.id}: {raised}")
    # pytest raises a shared fixture's error again in each later case. Those cases made no call of
    # their own, so they are given the calls of the first, which the error has kept.
    if isinstance(raised, EndOfCase | Raised):
        first_time = vars(raised).setdefault("calls", caller.calls)
        caller.calls = caller.calls or list(first_time)
    # Later subtests go on calling, but the feedback is about the call that failed.
    if calls_at.get(Moment.FIRST_FAILURE) and not caller.lost:
        del caller.calls[calls_at[Moment.FIRST_FAILURE] :]
    if lost:
        return None
    return replace(outcome_of(case.id, caller, raised), teardown=calls_at.get(Moment.TEARDOWN))


def outcome_of(case: str, caller: QuestionCaller, raised: BaseException | None) -> Outcome:
    """Tell from what a case raised, and from its calls, whether it failed and why."""
    return Outcome(case, caller.calls, _cause_of_failure(caller, raised), raised)


def _cause_of_failure(caller: QuestionCaller, raised: BaseException | None) -> Cause | None:
    last = caller.lost or (caller.calls[-1] if caller.calls else None)
    if last and last.reply.error and (caller.lost or isinstance(raised, EndOfCase | Raised)):
        return last.reply.error.kind
    if isinstance(raised, pytest.skip.Exception | pytest.xfail.Exception | SkipTest):
        return Cause.SKIPPED
    if raised and last and not last.reply.error and last.reply.value is None:
        # A constant or an attribute is read and not called. If it is None, it is not written yet.
        return Cause.NOT_WRITTEN if last.request().args is None else Cause.NO_RETURN
    if raised:
        return Cause.WRONG_ANSWER
    if not caller.may_change and any(call.reply.changed for call in caller.calls):
        return Cause.CHANGED_ARGUMENT
    return None
