"""Inputs that once broke a parser or cost far more than their bytes, and the fuzzer's targets."""

import importlib
import json
import tracemalloc

import numpy as np
import pytest

from fuzz import TARGETS, replies
from grader import as_array
from grader.judge.show import show
from grader.processes.session import Stopped
from grader.sandbox import wire

EMPTY_ROWS = ["array", "|b1", 199_999, 0]
PAIR = ["array", "<f8", 2]
SAME_HASH = [number * (2**61 - 1) for number in range(5000)]


def frame(message, raw=16):
    return replies.frame(json.dumps(message).encode(), bytes(raw))


def peak_mb(function, *args):
    tracemalloc.start()
    try:
        function(*args)
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", TARGETS)
def test_each_target_takes_its_seeds(name):
    target = importlib.import_module(f"fuzz.{name}")
    for seed in target.seeds():
        target.run(seed)


@pytest.mark.parametrize(
    ("value", "raw"),
    [
        pytest.param(EMPTY_ROWS, 0, id="empty rows"),
        pytest.param(["items", False, [199_999, 1, 0], ["list"]], 0, id="empty rows of objects"),
        pytest.param(["items", False, [5000, *[1] * 31], ["list", *[0] * 5000]], 0, id="tall"),
        pytest.param(["array", "|b1", 41, 41, 9, *[1] * 29], 41 * 41 * 9, id="many axes"),
        pytest.param(
            ["list", ["items", True, [], ["list", "x" * 5000]], *[0] * 5000], 0, id="text array"
        ),
    ],
)
def test_a_small_reply_takes_little_memory_to_judge(value, raw):
    assert peak_mb(replies.judge, frame({"value": value}, raw)) < 5


def test_text_arrays_share_one_allowance():
    wide = ["items", True, [2000], ["list", "x" * 2000, *[""] * 1999]]
    assert peak_mb(wire.decode, frame(["list", *[wide] * 10])) < 2 * wire.MAX_ARRAY_BYTES / 2**20


@pytest.mark.parametrize(
    "tree",
    [
        ["items", False, [199_999], EMPTY_ROWS],
        ["set", *SAME_HASH],
        ["dict", *[["tuple", key, 0] for key in SAME_HASH]],
    ],
    ids=["rows as items", "set", "dict"],
)
def test_a_frame_that_would_be_slow_to_build_is_refused(tree):
    with pytest.raises(wire.Malformed):
        wire.decode(frame(tree))


def test_large_honest_sets_and_dicts_still_cross():
    value = [set(range(-5000, 5000)), {2.0**power: power for power in range(-1000, 1000)}]
    assert wire.decode(wire.encode(value)) == value


def test_arrays_within_arrays_are_shown_only_so_deep():
    tree = 1
    for _ in range(30):
        tree = ["items", False, [1] * 32, ["list", tree]]
    replies.judge(frame({"value": tree}))
    assert "[...]" in show(wire.decode(frame(tree)))


def test_a_table_of_objects_is_still_numbers():
    table = np.array([[1, 2.5], [3, 4]], object)
    assert as_array(table, (2, 2)).tolist() == [[1, 2.5], [3, 4]]
    assert show(table, most=3) == "[[1, 2.5], [3, ...]]"


@pytest.mark.parametrize(
    "message",
    [{"error": PAIR}, {"\ud800": 1}, {"error": {"kind": "\ud800"}}, {"lines": "\ud800"}],
    ids=["array for a struct", "surrogate key", "surrogate cause", "surrogate number"],
)
def test_a_reply_that_trips_msgspec_is_a_bad_reply(message):
    with pytest.raises(Stopped):
        replies.receive(frame(message))
