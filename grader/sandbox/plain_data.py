"""Turns a student's result of any type, such as a DataFrame or a generator, into plain data."""

import numbers
from collections.abc import Callable, Iterator, Mapping, ValuesView
from itertools import islice
from typing import Any

import numpy as np

from grader.sandbox import wire

_MAX_ITEMS = 200_000
# How to make the plain type from an instance of each family. The first match is used.
_PLAIN_TYPES: dict[type, Callable[[Any], Any]] = {
    numbers.Integral: int,
    complex: complex,
    numbers.Number: float,
    str: "".join,
    Mapping: dict,
    tuple: tuple,
    set: set,
}


def as_plain_data(value: Any) -> Any:
    """The plain data that a result of some other type holds, or NotImplemented."""
    if isinstance(value, np.ndarray) and hasattr(value, "mask"):
        return np.asarray(np.ma.filled(value.astype(float), np.nan))
    if isinstance(value, type) or callable(value):
        return NotImplemented
    if hasattr(value, "__array__"):
        return np.asarray(value)
    for family, plain in _PLAIN_TYPES.items():
        if isinstance(value, family):
            return plain(value)
    own_class = hasattr(value, "__dict__")
    if isinstance(value, list | range | ValuesView | Iterator) or (
        hasattr(value, "__getitem__") and hasattr(value, "__len__") and not own_class
    ):
        items = list(islice(value, _MAX_ITEMS + 1))
        if len(items) > _MAX_ITEMS:
            raise wire.Malformed("it has too many parts")
        return items
    return NotImplemented
