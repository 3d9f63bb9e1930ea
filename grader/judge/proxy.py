"""The `student` fixture. What a case does with it becomes a request to the student's code."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.judge.calls import QuestionCaller

# Python and pretty-printers, such as that of Hypothesis, ask every object for names like these.
_NOT_THEIRS = ("__", "_repr_")


class Remote:
    """Stands for a function or an object that stays in the sandbox.

    It is false, and equals nothing but itself, so no operator of the student's can pass a check.
    """

    def __init__(self, student: "Student", of: str | None, name: str, label: str) -> None:
        self._student, self._of, self._name, self._label = student, of, name, label

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        return self._student._caller.call(self._of, self._name, args, kwargs).value

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        if name.startswith(_NOT_THEIRS) or self._name:
            raise AttributeError(name)
        return self._student._caller.call(self._of, name).value

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, Remote) and value._label == self._name

    def __bool__(self) -> bool:
        return False

    def __repr__(self) -> str:
        return f"<{self._label[:60]}>"


class Student:
    """Stands for the student's file: `student.mse` is their function, and so on."""

    # Where its calls go. Each question puts its own caller here.
    _caller: "QuestionCaller"

    def __getattr__(self, name: str) -> Any:
        if name.startswith(_NOT_THEIRS) or name == "_caller":
            raise AttributeError(name)
        if name in self._caller.backend.overview.values or name.isupper():
            return self._caller.call(None, name).value
        return Remote(self, None, name, f"function {name}")


def count_lines(function: Any, *args: Any, **kwargs: Any) -> int:
    """How many lines of Python one call runs: a measure of vectorisation that ignores load.

    >>> assert count_lines(student.norms, large) <= count_lines(student.norms, small) + 20
    """
    if not isinstance(function, Remote):
        raise TypeError("count_lines takes one of the student's functions, such as student.norms")
    return function._student._caller.call(function._of, function._name, args, kwargs, True).lines
