"""A frame from a sandbox, and then all that the judge does with the value in it."""

import json
import warnings
from collections.abc import Callable
from contextlib import suppress
from random import Random
from types import SimpleNamespace
from typing import Any

import numpy as np

from fuzz.common import stretched
from grader.judge.calls import QuestionCaller
from grader.judge.compare import as_array, as_choice, assert_close, is_close
from grader.judge.proxy import Student
from grader.judge.show import show
from grader.processes.session import Budget, Stopped, checked
from grader.sandbox import wire
from grader.sandbox.protocol import Reply

EXPECTED: list[Any] = [
    1.5,
    3,
    None,
    "a",
    {1, 2},
    [1.0, 2.0],
    np.eye(2),
    np.zeros(0),
    np.array(["a", "b"]),
    (np.ones(2), [0.5]),
    {"a": 1.0, "b": [1, "x"]},
]
_ODD: list[Any] = [
    *(0, -1, 2, 33, 199_999, 2**63, -(2**63), 10**400, 1e308, float("nan"), float("inf")),
    *(True, "", "\ud800", "<f2", "<c8", "<u8", "|b1", [], {}, ["list"], ["tuple"], ["set"]),
    *(["array", "<f8", 0], ["array", "<f8"], ["array", "|b1", 199_999, 0], ["bytes", "00"]),
    *(["array", "|i1", *[1] * 32], ["ref", "k", "f"], ["complex", 1e308, 1e308]),
]


def frame(tree: bytes, raw: bytes = b"") -> bytes:
    return wire.HEADER.pack(len(tree), len(raw)) + tree + raw


def _split(data: bytes) -> tuple[bytes, bytes]:
    end = wire.HEADER.size + int.from_bytes(data[:4], "little")
    return data[wire.HEADER.size : end], data[end:]


def seeds() -> list[bytes]:
    values = [
        *EXPECTED,
        [0.5, np.array([2.0])],
        np.array([None, 1.0]),
        np.ones((2, 1), np.float32),
        {(1, 2): b"x", 3: 1j},
        wire.Ref("object:1", "Model"),
    ]
    error = {"kind": "raised", "text": "no", "types": ["ValueError"], "traceback": ["line 1"]}
    others = [{"error": error}, {"changed": {"0": [1]}, "forbidden": ("a", "b"), "lines": 3}]
    return [wire.encode(reply) for reply in [*({"value": value} for value in values), *others]]


def mutate(data: bytes, random: Random, mutate_bytes: Callable[[bytes], bytes]) -> bytes:
    tree, raw = _split(data)
    if (way := random.random()) < 0.1:
        return mutate_bytes(data)
    if way < 0.2:
        return frame(tree, mutate_bytes(raw))
    if way > 0.4:
        with suppress(ValueError, RecursionError):
            grafted = _graft(json.loads(tree), random)
            return frame(json.dumps(grafted, separators=(",", ":")).encode(), raw.ljust(32))
    return frame(mutate_bytes(tree), raw)


def _graft(node: Any, random: Random) -> Any:
    if node and isinstance(node, list | dict) and random.random() < 0.75:
        key = random.choice(list(node) if isinstance(node, dict) else range(len(node)))
        node[key] = _graft(node[key], random)
        return node
    odd, text = random.choice(_ODD), random.random() < 0.3
    deep = node
    for _ in range(random.choice((2, 30, 60))):
        deep = ["list", deep]
    return random.choice(
        [
            odd,
            odd,
            deep,
            [*node, odd] if isinstance(node, list) else odd,
            [random.choice(("list", "tuple", "set")), node, random.choice((node, odd))],
            ["dict", ["tuple", node, odd]],
            ["items", text, random.choice(([], [1], [1] * 32)), ["list", node]],
            ["items", text, [2], ["list", node, odd]],
        ]
    )


def run(data: bytes) -> None:
    tree, raw = _split(data)
    longer = stretched(tree, 20_000)
    judge(data if longer is tree else frame(longer, raw))


def receive(data: bytes) -> Any:
    """The value in a reply, by the judge's own path, with a stand-in for the sandbox."""

    def request(key: str, sent: bytes, caller: QuestionCaller) -> Reply:
        if not isinstance(message := wire.decode(data, caller.resolve), dict):
            raise wire.Malformed("a session lets only a dict through")
        return checked(message, Reply)

    backend: Any = SimpleNamespace(start_question=lambda _: None)
    return request("", b"", QuestionCaller(Student(), backend, Budget(1))).value


def judge(data: bytes) -> None:
    try:
        value = receive(data)
    except (wire.Malformed, Stopped):
        return
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        show(value).encode()
        for expected in EXPECTED:
            is_close(value, expected)
            try:
                assert_close(value, expected)
            except AssertionError as mismatch:
                str(mismatch)
        for shape in ((), (2,), (2, 2), (0,)):
            with suppress(AssertionError):
                as_array(value, shape)
        with suppress(AssertionError):
            as_choice(value, "abcd")
