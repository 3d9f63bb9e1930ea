"""What each known mistake returns on the public checks, for diagnosis on a student's machine."""

from typing import Any

import msgspec

from grader.checking.recorded import Recorded
from grader.confining.session import Budget
from grader.course.packages import check_mistakes_imports
from grader.errors import GraderFault
from grader.judging.cases import run_cases
from grader.judging.inprocess import InProcess
from grader.judging.judge import Judge
from grader.judging.mistakes import LiveVersion, Mistake, load_mistakes
from grader.judging.student import Reply
from grader.judging.suite import Suite
from grader.results import Cause
from grader.running.marker import first_failure
from grader.sandbox import wire


def record_mistakes(suite: Suite) -> bytes:
    """Where the answer itself is the question, a wrong one is too close to it to hand out."""
    assignment, questions = suite.assignment, suite.assignment.config.questions
    judge = Judge(
        suite, [], InProcess(vars(suite.reference), assignment.graded_names), forbid=False
    )
    judge.check(list(questions))
    if failure := first_failure(judge.findings):
        raise GraderFault(f"The reference fails the public check {failure}")
    versions = [v for v in load_mistakes(suite) if not questions[v.mistake.question].fixed_answer]
    return msgspec.json.encode([_record(version, judge) for version in versions])


def _record(version: LiveVersion, judge: Judge) -> Recorded:
    known, assignment = version.mistake, judge.assignment
    backend = InProcess(version.names, assignment.graded_names)
    line = judge.line(known.question, backend, Budget(assignment.config.limits.seconds))
    outcomes = run_cases(judge.suite, judge.suite.public[known.question], line)
    calls = [call for outcome in outcomes for call in outcome.calls]
    calls += [line.send(key, version.function, frame) for key, frame in version.probes.items()]
    if any(call.reply.error and call.reply.error.kind is Cause.MISSING_PACKAGE for call in calls):
        check_mistakes_imports(assignment)
    frames = {call.key: _as_frame(call.reply) for call in calls}
    return Recorded(
        Mistake(known.question, known.id, known.hint), version.function, frames, version.probes
    )


def _as_frame(reply: Reply) -> bytes:
    """Only what a match looks at: an exception's text could quote the mistake's code."""
    fields: dict[str, Any] = {
        "value": reply.value,
        "changed": dict.fromkeys(reply.changed),
        "lines": reply.lines,
    }
    if reply.error:
        fields = {"error": {"kind": reply.error.kind.value}}
    return wire.encode(fields, lambda _: wire.Ref("", ""))
