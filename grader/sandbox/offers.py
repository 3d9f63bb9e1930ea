"""Errors carried forward: the reference's functions, put in the place of the student's own."""

import copy
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from types import CodeType, FunctionType
from typing import Any

import numpy as np


def mentions(name: str, names: dict[str, Any], modules: Collection[str]) -> set[str]:
    """The names that a function mentions, itself or through the student's other functions."""
    seen: set[str] = set()
    waiting = [names[name]]
    while waiting:
        item = waiting.pop()
        if isinstance(item, FunctionType) and item.__module__ in modules:
            waiting.append(item.__code__)
        elif isinstance(item, CodeType):
            new = set(item.co_names) - seen
            seen |= new
            waiting += [*item.co_consts, *map(names.get, new)]
    return seen


@contextmanager
def offered(
    offers: dict[str, Any], main: dict[str, Any], modules: Collection[str]
) -> Iterator[None]:
    """Put the judge's functions in place of the student's, in helper modules as well."""
    own = []
    helpers = [vars(sys.modules[name]) for name in modules if name in sys.modules]
    for name, (function, imitate) in offers.items():
        theirs = main.get(name)
        replacement = _in_form_of(theirs, function) if imitate else function
        for names in [main, *helpers]:
            aliases = [key for key, value in names.items() if theirs and value is theirs]
            for key in aliases or ([name] if names is main and not theirs else []):
                own.append((names, key, theirs))
                names[key] = replacement
    try:
        yield
    finally:
        for names, name, function in own:
            names[name] = function


def _in_form_of(theirs: Any, right: Callable[..., Any]) -> Callable[..., Any]:
    """The right numbers as a list or a column, if that is how the student's version gives them."""

    def imitate(*args: Any, **kwargs: Any) -> Any:
        with suppress(Exception):
            form = theirs(*copy.deepcopy(args), **copy.deepcopy(kwargs))
            value = right(*args, **kwargs)
            if isinstance(value, tuple):
                return value  # its parts may be of different kinds, such as an index and a number
            # A matrix of another shape is the mistake itself, and not a style.
            as_column = np.ndim(value) == 1 and np.squeeze(form).shape == np.squeeze(value).shape
            if np.ndim(value) == 0 or not (as_column or np.shape(form) == np.shape(value)):
                return value
            shaped = np.reshape(value, np.shape(form))
            if isinstance(form, np.matrix):
                return np.asmatrix(shaped)
            return shaped.tolist() if isinstance(form, list | tuple) else shaped
        return right(*args, **kwargs)

    return imitate
