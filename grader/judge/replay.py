"""A shortcut: records cases that only call and compare, and replays them for each student.

Most cases make inputs, call the student and hand the result straight to `assert_close`. Where the
source shows that the student's result goes nowhere else, the inputs and the expected values are the
same for everyone. They are recorded once, while the reference is graded, and a judge then sends a
question's calls together and only compares. Any other case runs as written, for each student,
and so does one that leaves something behind for a later case (see `survey.py`).
"""

import ast
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from grader.judge.calls import Call, QuestionCaller
from grader.judge.compare import assert_close
from grader.judge.direct import DirectCase
from grader.sandbox import wire

# A case that has any of these may act on the student's result in ways that cannot be recorded.
_CONTROL = (ast.Try, ast.With, ast.Lambda, ast.FunctionDef, ast.ClassDef, ast.Global, ast.Nonlocal)
_REFLECTION = {"locals", "vars", "eval", "exec", "globals"}


class RecordedCall(NamedTuple):
    """One request that a case makes, and the arguments of the `assert_close` that follows it."""

    key: str
    name: str
    frame: bytes
    expected: Any
    options: dict[str, Any]


def play(recording: list[RecordedCall], caller: QuestionCaller) -> None:
    """Do what the recorded case would do, and raise what it would raise."""
    for step in recording:
        call = caller.send(step.key, step.name, step.frame)
        call.is_shared = True
        assert_close(caller.accept(call).value, step.expected, **step.options)


def sure_calls(recordings: list[list[RecordedCall]]) -> list[tuple[str, bytes]]:
    """The first requests of these cases, which are made whatever the replies are.

    A case stops at its first failure, so its second call has to wait for the first one's verdict.
    """
    requests = []
    for first, *rest in recordings:
        requests.append((first.key, first.frame))
        if rest:
            break
    return requests


class Recorder:
    """Takes the place of `assert_close` while a case runs on the reference, to record it."""

    def __init__(self, caller: QuestionCaller) -> None:
        self.caller = caller
        self._seen: list[tuple[int, bytes | None, dict[str, Any]]] = []

    def __call__(self, got: Any, expected: Any, **options: Any) -> None:
        try:
            frame = wire.encode(expected)
        except wire.Malformed:
            frame = None
        self._seen.append((len(self.caller.calls), frame, options))
        assert_close(got, expected, **options)

    def recording(self) -> list[RecordedCall] | None:
        """The recorded calls, or None if they would not stand for the case with every student."""
        calls: list[Call] = self.caller.calls
        in_turn = [count for count, _, _ in self._seen] == list(range(1, len(calls) + 1))
        if not calls or not in_turn or self.caller.may_change or self.caller.passed_objects:
            return None
        steps = []
        for call, (_, frame, options) in zip(calls, self._seen, strict=True):
            if frame is None:
                return None
            steps.append(
                RecordedCall(
                    call.key, call.name, call.frame, wire.decode(frame, trusted=True), options
                )
            )
        return steps


def only_compares(case: DirectCase) -> bool:
    """Whether each use of `student` is a call whose result goes to `assert_close` alone."""
    if any("student" in needs for _, needs in case.steps.values()):
        return False
    if "student" not in case.steps or case.steps["student"][0] is not None:
        return False
    return case.test.__globals__.get("assert_close") is assert_close and _source_only_compares(
        case.test
    )


@cache
def _definitions(path: str) -> dict[int, ast.FunctionDef]:
    return {
        (node.decorator_list[0].lineno if node.decorator_list else node.lineno): node
        for node in ast.parse(Path(path).read_bytes()).body
        if isinstance(node, ast.FunctionDef)
    }


@cache
def _source_only_compares(test: Callable[..., Any]) -> bool:
    function = _definitions(test.__code__.co_filename).get(test.__code__.co_firstlineno)
    if function is None or hasattr(test, "__wrapped__"):
        return False
    nodes = [node for statement in function.body for node in ast.walk(statement)]
    names = [node.id for node in nodes if isinstance(node, ast.Name)]
    if any(isinstance(node, _CONTROL) for node in nodes) or _REFLECTION & set(names):
        return False
    # `answer = student.f(x)`, where `answer` is then read exactly once.
    held = {
        target.id: node.value
        for node in nodes
        if isinstance(node, ast.Assign)
        and len(node.targets) == 1
        and isinstance(target := node.targets[0], ast.Name)
        and names.count(target.id) == 2
    }
    compared = [
        held.get(got.id) if isinstance(got := node.value.args[0], ast.Name) else got
        for node in nodes
        if isinstance(node, ast.Expr)
        and isinstance(node.value, ast.Call)
        and ast.unparse(node.value.func) == "assert_close"
        and node.value.args
    ]
    return len(compared) == names.count("student") == names.count("assert_close") and all(
        isinstance(call, ast.Call)
        and isinstance(call.func, ast.Attribute)
        and ast.unparse(call.func.value) == "student"
        for call in compared
    )
