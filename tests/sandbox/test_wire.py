"""Plain data survives encoding and decoding, and any other bytes are refused without harm."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from grader.sandbox import wire

ARRAYS = arrays(
    st.sampled_from([float, int, bool, complex, "U3"]), array_shapes(min_dims=0, min_side=0)
)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()
PLAIN = st.recursive(
    SCALARS | ARRAYS,
    lambda inner: (
        st.lists(inner)
        | st.tuples(inner, inner)
        | st.dictionaries(st.text() | st.integers(), inner)
    ),
    max_leaves=8,
)
TAGS = st.sampled_from(["array", "list", "set", "dict", "items", "ref", "bytes", "complex", "<f8"])
TREES = st.recursive(TAGS | st.integers(-1, 3) | st.just(10**12), st.lists, max_leaves=10)


def frame(tree, raw=b""):
    text = tree if isinstance(tree, bytes) else json.dumps(tree).encode()
    return wire.HEADER.pack(len(text), len(raw)) + text + raw


@given(PLAIN)
def test_round_trip(value):
    back = wire.decode(wire.encode(value))
    assert type(back) is type(value)
    np.testing.assert_equal(back, value)


@given(TREES, st.binary(max_size=32))
def test_any_tree_is_read_or_refused(tree, raw):
    try:
        value = wire.decode(frame(tree, raw))
    except wire.Malformed:
        return
    assert len(wire.encode(value)) < 100 * len(frame(tree, raw))


@pytest.mark.parametrize(
    "hostile",
    [
        frame(["array", "<f8", 10**12]),
        frame(["array", "<f8", 10**12, 0]),
        frame(["array", "<f8", -1], bytes(8)),
        frame(["array", "|O", 1], bytes(8)),
        frame(["items", False, [10**9], ["list"]]),
        frame(b'["list",' * 100_000),
        frame(b'["list"' + b',["list"]' * 300_000 + b"]"),
        wire.HEADER.pack(2**32 - 1, 0),
        b"",
    ],
    ids=range(9),
)
def test_hostile_frames_are_refused(hostile):
    with pytest.raises(wire.Malformed):
        wire.decode(hostile)
