"""Compares answers by their numbers, whatever Python types hold them."""

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.judge.show import show

_RTOL = 1e-6
# A share of the largest expected entry. A sum that should cancel to 0 leaves rounding of that size.
_ATOL = 1e-9
# A student may keep their numbers in single precision, which has about seven digits.
_SINGLE = 1e-4


class Mismatch(AssertionError):
    """An answer differs from the expected one."""

    def __init__(self, reason: str, part: tuple[NDArray[Any], NDArray[Any]] | None = None) -> None:
        # `part` is the pair of arrays, (got, expected), that differs, if numbers were compared.
        self.reason, self.part = reason, part
        # The whole of (got, expected), and where in them the difference is.
        self.values: tuple[Any, Any] | None = None
        self.place = ""

    def __str__(self) -> str:
        if self.values is None:
            return self.reason
        return (
            f"expected {show(self.values[1])}   got {show(self.values[0])}\n{self.reason}".strip()
        )


def assert_close(
    got: Any,
    expected: Any,
    *,
    rtol: float = _RTOL,
    atol: float | None = None,
    exact_shape: bool = False,
    equal_nan: bool = False,
) -> None:
    """Fail unless `got` holds the expected numbers.

    A vector of shape (N,) may come as a list, a column or a row, and a number as a 1 x 1 array.
    Nothing is broadcast or transposed. Tuples and dicts are compared part by part.

    >>> assert_close([[1.0], [2.0]], np.array([1.0, 2.0]))
    """
    __tracebackhide__ = True
    try:
        _Comparison(rtol, atol, exact_shape, equal_nan).compare(got, expected)
    except Mismatch as mismatch:
        mismatch.values = got, expected
        raise mismatch from None


def is_close(got: Any, expected: Any, rtol: float = _RTOL) -> bool:
    """Whether two results are the same. NaN equals NaN here, as two slips may both give it."""
    try:
        _Comparison(rtol, None, False, True).compare(got, expected)
    except Mismatch:
        return False
    return True


def as_array(value: Any, shape: tuple[int, ...] | int) -> NDArray[np.float64]:
    """A student's answer as finite floats of this shape, for a test of a property. Else it fails.

    >>> as_array([[1], [2]], (2,))
    array([1., 2.])
    """
    __tracebackhide__ = True
    array = _shaped(_numbers(value), (shape,) if isinstance(shape, int) else shape, False)
    if not np.isfinite(array).all() or np.abs(array.imag).max(initial=0) > _ATOL:
        raise Mismatch("It holds NaN, infinity or a complex number.")
    return np.asarray(array.real, float)


def as_choice(value: Any, options: Iterable[str]) -> str:
    """The option that a student chose, whatever its case or brackets. Anything else fails.

    >>> as_choice(" (B) ", "abcd")
    'b'
    """
    __tracebackhide__ = True
    known = {option.casefold(): option for option in options}
    if not isinstance(value, str):
        raise Mismatch(f"It should be one of {show(list(known.values()))}, not {_kind(value)}.")
    typed = " ".join(value.casefold().split())
    for form in (typed, typed.strip("().: ")):
        if form in known:
            return known[form]
    raise Mismatch(f"It should be one of {show(list(known.values()))}.")


class _Comparison:
    """Compares two values part by part, with one set of tolerances."""

    def __init__(self, rtol: float, atol: float | None, exact_shape: bool, equal_nan: bool) -> None:
        self.rtol, self.atol, self.exact_shape, self.equal_nan = rtol, atol, exact_shape, equal_nan

    def compare(self, got: Any, expected: Any) -> None:
        if self.atol is None and _all_but_equal(got, expected):
            return
        if isinstance(expected, dict):
            self._dicts(got, expected)
        elif (numbers := _regular(expected)) is not None and not _has_array_parts(expected):
            self._arrays(_numbers(got), numbers)
        elif isinstance(expected, list | tuple | np.ndarray):
            self._sequences(got, expected)
        elif isinstance(got, np.ndarray) or got != expected:
            raise Mismatch("")

    def _dicts(self, got: Any, expected: dict[Any, Any]) -> None:
        if not isinstance(got, dict):
            raise Mismatch(f"It should be a dict, not {_kind(got)}.")
        if got.keys() != expected.keys():
            raise Mismatch(f"Its keys should be {show(list(expected))}.")
        for key, value in expected.items():
            self._part(got[key], value, f"the entry {key!r}")

    def _sequences(self, got: Any, expected: Any) -> None:
        if not isinstance(got, list | tuple) and not (isinstance(got, np.ndarray) and got.ndim):
            raise Mismatch(f"It should have {len(expected)} parts, but it is {_kind(got)}.")
        if len(got) != len(expected):
            raise Mismatch(f"It should have {len(expected)} parts, but it has {len(got)}.")
        for number, (ours, theirs) in enumerate(zip(got, expected, strict=True), 1):
            self._part(ours, theirs, f"part {number} of the result")

    def _part(self, got: Any, expected: Any, place: str) -> None:
        try:
            self.compare(got, expected)
        except Mismatch as mismatch:
            mismatch.place = place
            raise

    def _arrays(self, got: NDArray[Any], expected: NDArray[Any]) -> None:
        if got.shape != expected.shape:
            try:
                got = _shaped(got, expected.shape, self.exact_shape)
            except Mismatch as mismatch:
                raise Mismatch(mismatch.reason, (got, expected)) from None
        single = got.dtype == np.float32
        if expected.dtype.kind in "biu":
            # Whole numbers are counts and indices; a large one must not be allowed to be off by 1.
            if got.dtype.kind in "biu" and self.atol is None and self.rtol == _RTOL:
                if (got == expected).all():
                    return
                raise Mismatch("", (got.astype(float), expected.astype(float)))
            expected = expected.astype(float)
        size = np.abs(expected)
        scale = float(size.max(initial=0))
        with np.errstate(all="ignore"):
            if not scale < np.inf:
                size = np.where(np.isfinite(size), size, 0)
                scale = float(size.max())
            atol = _ATOL * max(scale, 1) if self.atol is None else self.atol
            allowed = self.rtol * size + atol + (_SINGLE * scale if single else 0)
            close = np.abs(got - expected) <= allowed
        if close.all():
            return
        close = close | (got == expected) | (self.equal_nan & np.isnan(got) & np.isnan(expected))
        if not close.all():
            finite = np.isfinite(got).all()
            raise Mismatch("" if finite else "It holds NaN or infinity.", (got, expected))


def _all_but_equal(got: Any, expected: Any) -> bool:
    """A quick test for the usual case, a right answer. NumPy is slow on arrays this small."""
    kind = type(got)
    try:
        if kind is float:
            return type(expected) in (float, int) and abs(got - expected) <= _ATOL
        if kind is not np.ndarray or got.dtype != float or not 0 < got.size <= 200:
            return False
        if type(expected) is np.ndarray and expected.shape == got.shape:
            return math.dist(got.ravel().tolist(), expected.ravel().tolist()) <= _ATOL
        return (
            got.ndim == 1 and type(expected) is list and math.dist(got.tolist(), expected) <= _ATOL
        )
    except (TypeError, ValueError, OverflowError):
        return False


def _has_array_parts(expected: Any) -> bool:
    """Whether it is a tuple like `(theta, losses)`: two things, even if they are equally long."""
    return isinstance(expected, tuple) and any(np.ndim(part) for part in expected)


def _regular(value: Any) -> NDArray[Any] | None:
    """The value as an array of numbers, if it is one."""
    # NumPy would widen every string to the longest before we could refuse them.
    if isinstance(value, list | tuple) and _holds_text(value):
        return None
    try:
        array = np.asarray(value)
    except (ValueError, OverflowError):
        return None
    return array if array.dtype.kind in "biufc" else None


def _holds_text(items: Any) -> bool:
    for item in items:
        if type(item) is float:
            continue
        if isinstance(item, np.ndarray):
            if item.dtype.kind in "SU":
                return True
        elif isinstance(item, (str, bytes)) or (
            isinstance(item, (list, tuple)) and _holds_text(item)
        ):
            return True
    return False


def _numbers(value: Any) -> NDArray[Any]:
    """The student's value as an array of numbers. Raises Mismatch if it is none."""
    array = _regular(value)
    if array is None and isinstance(value, np.ndarray) and value.dtype == object:
        if value.ndim > 1:
            # Flat, since `tolist` makes a list for every row of every axis, even an empty one.
            flat = _numbers(value.ravel())
            with suppress(ValueError):  # more axes than NumPy allows
                array = flat.reshape(value.shape + flat.shape[1:])
        else:
            array = _regular(value := value.tolist())
    if array is None and isinstance(value, list | tuple):
        # Such as [0.5, array([2.0])]: each part is plainly one number.
        parts = [_regular(part) for part in value]
        if all(part is not None and part.size == 1 for part in parts):
            array = np.array([part.item() for part in parts if part is not None])
    if array is None:
        raise Mismatch(f"It should be numbers, not {_kind(value)}.")
    return array


def _shaped(array: NDArray[Any], shape: tuple[int, ...], exact: bool) -> NDArray[Any]:
    """The array in this shape, if it differs only by axes of length 1. Else raises Mismatch."""
    if array.shape == shape:
        return array
    same = [n for n in array.shape if n != 1] == [n for n in shape if n != 1]
    # A row where a column is wanted is a transposed matrix.
    if same and not exact and (len(shape) < 2 or array.ndim < 2):
        return array.reshape(shape)
    wanted = f"have shape {shape}" if shape else "be one number"
    found = f"has shape {array.shape}" if array.shape else "is one number"
    raise Mismatch(f"It should {wanted}, but it {found}.")


def _kind(value: Any) -> str:
    """What sort of thing the value is, in a student's words."""
    if isinstance(value, list | tuple):
        return f"a {type(value).__name__} of unlike parts"
    if isinstance(value, int | float):
        return "one number"
    names = {str: "text", type(None): "None", dict: "a dict", set: "a set", np.ndarray: "an array"}
    return names.get(type(value)) or show(value)
