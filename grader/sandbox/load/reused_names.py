"""Puts back a graded function whose name was later given to a value, or to a template's stub.

After `mse = mse(theta, X, y)`, Python has lost the student's function. It is graded all the same.
"""

import ast
import dis
from collections.abc import Collection, Iterator
from itertools import takewhile
from types import FunctionType
from typing import Any, NamedTuple

from grader.sandbox.load.annotations import is_annotator
from grader.sandbox.load.flow import Flow
from grader.sandbox.load.source import Source

# What `raise NotImplementedError("...")` compiles to, before the raise, on any Python.
_BEFORE_THE_RAISE = {"RESUME", "NOP", "PUSH_NULL", "PRECALL", "CALL", "CALL_FUNCTION"}
_BEFORE_THE_RAISE |= {"LOAD_GLOBAL", "LOAD_CONST", "LOAD_SMALL_INT"}


class _Replaced(NamedTuple):
    """The statement that last gave a graded name to a stub, or to something not callable."""

    source: Source
    line: int


class ReusedNames:
    """Follows the graded names through loading, and restores the functions that were lost.

    `graded` names the functions and classes that are asked for, and `modules` the student's
    modules.
    """

    def __init__(self, graded: Collection[str], modules: Collection[str]) -> None:
        self._graded, self._modules = graded, modules
        # The latest value of each name, and the latest that was a real answer.
        self._seen: dict[str, Any] = {}
        self._answers: dict[str, Any] = {}
        self._replaced: dict[str, _Replaced] = {}
        # Each namespace and name to which a function was put back, and what Python left there.
        self._put_back: list[tuple[dict[str, Any], str, Any]] = []
        # For each graded function, the reused names that it reads and never calls.
        self._wants_values: dict[str, set[str]] = {}

    def after_statement(self, node: ast.stmt, names: dict[str, Any], source: Source) -> None:
        for name in self._graded:
            if name not in names or (name in self._seen and names[name] is self._seen[name]):
                continue
            value = self._seen[name] = names[name]
            if not callable(value) or is_stub(value):
                self._replaced[name] = _Replaced(source, node.lineno)
            # A library's function of the same name, which `import *` brought, is no answer.
            elif isinstance(node, ast.Assign) or _module_of(value) in self._modules:
                self._answers[name] = value

    def lost(self, main: dict[str, Any]) -> list[str]:
        """The names that once held an answer, and have ended as a stub or not callable."""
        return [
            name
            for name in self._answers
            if name in main and name in self._replaced
            if not callable(main[name]) or is_stub(main[name])
        ]

    def put_back(
        self, main: dict[str, Any], others: Collection[dict[str, Any]], flow: Flow
    ) -> Iterator[tuple[str, Source, int]]:
        """Yields each name that got its function again, with the line that had taken it."""
        lost = self.lost(main)
        for name in lost:
            value = main[name]
            for names in (main, *others):
                if name in names and names[name] is value:
                    self._put_back.append((names, name, value))
                    names[name] = self._answers[name]
            yield name, *self._replaced[name]
        values = [name for name in lost if not callable(self._seen[name])]
        self._wants_values = {name: flow.reads_as_values(name, values) for name in self._graded}

    def prepare_for(self, function: str) -> None:
        """Before a call, set each reused name to the function or to the value, as the callee needs.

        After `variance = variance(x)`, another function that only reads `variance` means the
        number.
        """
        wanted = self._wants_values.get(function, ())
        for names, name, value in self._put_back:
            names[name] = value if name in wanted else self._answers[name]


def is_stub(value: object) -> bool:
    """Whether it does nothing but raise NotImplementedError; for a class, in every method."""
    if isinstance(value, type):
        methods = [each for each in vars(value).values() if isinstance(each, FunctionType)]
        methods = [each for each in methods if not is_annotator(each)]
        return bool(methods) and all(map(is_stub, methods))
    if not isinstance(value, FunctionType) or value.__code__.co_names != ("NotImplementedError",):
        return False
    steps = (step.opname for step in dis.get_instructions(value))
    return set(takewhile(lambda step: step != "RAISE_VARARGS", steps)) <= _BEFORE_THE_RAISE


def _module_of(value: object) -> object:
    try:
        return getattr(value, "__module__", None)
    except Exception:
        return None
