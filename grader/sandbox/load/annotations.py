"""Keeps a module's annotations whole on Python 3.14 and later.

There the compiler writes a function for each module, the annotator, which evaluates its annotations
when they are asked for.
"""

from importlib import import_module
from types import FunctionType
from typing import Any

_FUNCTION, _RAN = "__annotate__", "__conditional_annotations__"


def is_annotator(value: object) -> bool:
    """Whether Python itself wrote this function, for the annotations of a class or a module."""
    return type(value) is FunctionType and value.__code__.co_name == _FUNCTION


class ModuleAnnotator:
    """Joins the annotators of a file's statements.

    Each statement is compiled as a module of its own, so each would replace the one before.
    """

    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names
        # Each annotator, with the numbers of its annotations that were reached.
        self._parts: list[tuple[FunctionType, object]] = []

    def after_statement(self) -> None:
        if _RAN in self._names and is_annotator(self._names.get(_FUNCTION)):
            self._parts.append((self._names[_FUNCTION], self._names[_RAN]))
            self._names[_FUNCTION] = self

    def __call__(self, form: int, /) -> dict[str, Any]:
        call, found = import_module("annotationlib").call_annotate_function, {}
        for annotator, ran in self._parts:
            self._names[_RAN] = ran
            found.update(call(annotator, form))
        return found
