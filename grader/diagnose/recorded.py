"""Known mistakes as a handout carries them: their replies to the public checks, and no code."""

from collections.abc import Iterator, Sequence

import msgspec

from grader.causes import Cause
from grader.course.assignment import SUPPORT, Assignment
from grader.course.packages import check_mistakes_imports
from grader.diagnose.mistakes import LiveVariant, Mistake, load_mistakes
from grader.errors import GraderFault
from grader.judge.calls import Call, QuestionCaller
from grader.judge.cases import run_cases
from grader.judge.failures import first_failure
from grader.judge.in_process import InProcess
from grader.judge.judge import Judge
from grader.judge.suite import Suite
from grader.processes.session import Budget
from grader.sandbox import wire
from grader.sandbox.protocol import Error, Reply, to_frame

RECORDS = f"{SUPPORT}/hints.json"


class RecordedVariant(msgspec.Struct):
    """A `MistakeVariant` that answers from a record. `frames` has its replies, by request id."""

    mistake: Mistake
    function: str
    frames: dict[str, bytes]
    probes: dict[str, bytes]

    def replies(self, calls: Sequence[Call], caller: QuestionCaller) -> Iterator[Reply | None]:
        for call in calls:
            frame = self.frames.get(call.key)
            yield msgspec.convert(wire.decode(frame, caller.resolve), Reply) if frame else None


def load_recorded(assignment: Assignment) -> list[RecordedVariant]:
    """The handout's records. If they are missing, the checks still run but name no mistake."""
    try:
        return msgspec.json.decode(
            (assignment.public / RECORDS).read_bytes(), type=list[RecordedVariant]
        )
    except (OSError, msgspec.DecodeError):
        return []


def record_mistakes(suite: Suite) -> bytes:
    """The file of records for a handout.

    A `fixed_answer` question gets none, since its wrong answers would give the right one away.
    """
    assignment, questions = suite.assignment, suite.assignment.config.questions
    reference = InProcess(vars(suite.reference), assignment.graded_names)
    judge = Judge(suite, reference, forbid=False)
    if failure := first_failure([judge.run_public(name).checks for name in questions]):
        raise GraderFault(f"The reference fails the public check {failure}")
    variants = [v for v in load_mistakes(suite) if not questions[v.mistake.question].fixed_answer]
    return msgspec.json.encode([_record(variant, judge) for variant in variants])


def _record(variant: LiveVariant, judge: Judge) -> RecordedVariant:
    known, assignment = variant.mistake, judge.suite.assignment
    backend = InProcess(variant.names, assignment.graded_names)
    caller = judge.caller(known.question, backend, Budget(assignment.config.limits.seconds))
    outcomes = run_cases(judge.suite, judge.suite.public[known.question], caller)
    calls = [call for outcome in outcomes for call in outcome.calls]
    calls += [caller.send(key, variant.function, frame) for key, frame in variant.probes.items()]
    if any(call.reply.error and call.reply.error.kind is Cause.MISSING_PACKAGE for call in calls):
        check_mistakes_imports(assignment)
    frames = {call.key: _as_frame(call.reply) for call in calls}
    return RecordedVariant(
        Mistake(known.question, known.id, known.hint), variant.function, frames, variant.probes
    )


def _as_frame(reply: Reply) -> bytes:
    """Only what is compared. An error's text could quote the mistake's code."""
    if reply.error:
        return to_frame(Reply(error=Error(reply.error.kind)))
    kept = Reply(value=reply.value, changed=dict.fromkeys(reply.changed), lines=reply.lines)
    return to_frame(kept, lambda _: wire.Ref("", ""))
