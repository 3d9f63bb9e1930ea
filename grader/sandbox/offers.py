"""Errors carried forward: the reference's functions, put in the place of the student's own."""

import copy
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import numpy as np

from grader.sandbox.holders import namespaces
from grader.sandbox.swapping import swap, unswapped

Function = Callable[..., Any]


@contextmanager
def offered(
    offers: dict[str, Any], main: dict[str, Any], modules: Collection[str]
) -> Iterator[None]:
    """Put the judge's functions in place of the student's, however those are reached."""
    own = {name: main.get(name) for name in offers}
    originals = {name: unswapped(theirs) for name, theirs in own.items()}
    imitator, swapped = _Imitator(), set()
    with ExitStack() as undo:
        for name, (right, imitate) in offers.items():
            theirs = own[name]
            stand_in = imitator.in_form_of(originals[name], right) if imitate else right
            # One function under two graded names needs another stand-in under the second.
            if callable(theirs) and id(theirs) not in swapped:
                swapped.add(id(theirs))
                swap(theirs, stand_in, [main, *namespaces(modules)], modules, undo)
                continue
            if name in main:
                undo.callback(main.__setitem__, name, main[name])
            else:
                undo.callback(main.pop, name, None)
            main[name] = stand_in
        yield


class _Imitator:
    """Gives the right numbers as a list or a column, if the student's version gives them so."""

    def __init__(self) -> None:
        self._sampling = False

    def in_form_of(self, theirs: Function, right: Function) -> Function:
        def imitate(*args: Any, **kwargs: Any) -> Any:
            # Only the form of a sample matters, so its inner calls need not go to the judge.
            if self._sampling:
                return theirs(*args, **kwargs)
            sample = self._sample(theirs, args, kwargs)
            value = right(*args, **kwargs)
            with suppress(Exception):
                return _shaped_like(sample, value)
            return value

        return imitate

    def _sample(self, theirs: Function, args: Any, kwargs: Any) -> Any:
        self._sampling = True
        try:
            return theirs(*copy.deepcopy(args), **copy.deepcopy(kwargs))
        except (Exception, SystemExit):
            return None
        finally:
            self._sampling = False


def _shaped_like(sample: Any, value: Any) -> Any:
    # A tuple's parts may be of different kinds, such as an index and a number.
    if sample is None or isinstance(value, tuple):
        return value
    # A matrix of another shape is the mistake itself, and not a style.
    as_column = np.ndim(value) == 1 and np.squeeze(sample).shape == np.squeeze(value).shape
    if np.ndim(value) == 0 or not (as_column or np.shape(sample) == np.shape(value)):
        return value
    shaped = np.reshape(value, np.shape(sample))
    if isinstance(sample, np.matrix):
        return np.asmatrix(shaped)
    return shaped.tolist() if isinstance(sample, list | tuple) else shaped
