"""`assert_close` compares as mathematics."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from grader import as_array, assert_close

V, M = np.array([1.0, 2.0, 3.0]), np.array([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
NUMBERS = arrays(float, array_shapes(max_dims=2), elements=st.floats(-1e6, 1e6))


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        ([1, 2, 3], V),
        ((1, 2, 3), V),
        (V[:, None], V),
        (V[None, :], V),
        (V + 0j, V),
        (V.astype(np.float32) / 3, V / 3),
        ([1, np.array([2.0]), np.array([[3.0]])], V),
        (np.array([[2.5]]), 2.5),
        (1e-17, 0.0),
        ([V[:, None], [[1], [2]]], (V, V[:2])),
        (np.array([1.0, 2.0]), (1.0, 2.0)),
        ({"a": [1.0]}, {"a": 1}),
        ("many", "many"),
        (np.inf, np.inf),
    ],
)
def test_the_same_mathematics_passes(got, expected):
    assert_close(got, expected)


@pytest.mark.parametrize(
    ("got", "expected", "said"),
    [
        (M.T, M, "shape"),
        (M.ravel(), M, "shape"),
        (V[:, None], V[None, :], "shape"),
        (np.tile(V, (3, 1)), V, "shape"),
        (1.0, np.ones(3), "shape"),
        ([], V, "shape"),
        (V * np.nan, V, "NaN"),
        (np.nan, np.nan, "NaN"),
        (1e300, np.inf, "got"),
        (V + 1j, V, "got"),
        (["1", "2", "3"], V, "numbers"),
        (None, 0.0, "None"),
        (V, (V, V), "2 parts"),
        ({"a": 1, "b": 2}, {"a": 1}, "keys"),
        (10**9 + 1, 10**9, "got"),
        (0.3333, 1 / 3, "got"),
        (np.array(["a"]), "a", "got"),
    ],
)
def test_other_mathematics_fails(got, expected, said):
    with pytest.raises(AssertionError, match=said):
        assert_close(got, expected)


def test_an_author_can_ask_for_the_exact_shape():
    with pytest.raises(AssertionError, match=r"shape \(3,\)"):
        assert_close(V[:, None], V, exact_shape=True)


def test_as_array():
    assert as_array([[1], [2]], (2,)).tolist() == [1, 2]
    with pytest.raises(AssertionError):
        as_array([1, np.nan], (2,))


@given(NUMBERS)
def test_rounding_passes(array):
    assert_close((array * (1 + 1e-10)).tolist(), array)


@given(NUMBERS, st.integers(0), st.sampled_from([np.nan, np.inf, 1.0, -1.0]))
def test_one_wrong_entry_fails(array, index, change):
    got = array.copy()
    got.flat[index % got.size] += change * (1e-4 * np.abs(array).max() + 1e-4)
    with pytest.raises(AssertionError):
        assert_close(got, array)
