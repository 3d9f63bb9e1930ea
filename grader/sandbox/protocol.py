"""Every message that passes between the judge and a sandbox.

    judge                          sandbox
    Load ------------------------>
         <------------------------ Ready, then a Running before each statement that might hang
         <------------------------ Loaded
    StartQuestion --------------->
    Request --------------------->
         <------------------------ CallBack, if the student's code calls a function of the judge's
    CallBackResult -------------->
         <------------------------ Reply

A sandbox may send a Doubt at any time. A CallBack may be met by nested Requests before its result.
Each message travels as a dict of its fields (`wire.py`), and the name of its first field tells
which message it is. Handouts store requests and replies, so the fields of those two must keep
their names.
"""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, field, fields
from typing import Any

from grader.causes import Cause
from grader.sandbox import wire
from grader.sandbox.note import Note


@dataclass
class Load:
    """The first message to a sandbox: which of the files in its folder to load, and how."""

    # The name under which the student's file is imported.
    module: str
    # These four are as in `submissions.model.Work`.
    entry_point: str
    label: str
    cells: list[tuple[int, int]]
    supplied: list[tuple[int, str]]
    # The course's data files, which follow the student's code if it changes folder.
    data: list[str]
    # The names that the suites ask for, and those of them that are not functions.
    graded: list[str]
    constants: list[str]
    # Why each top-level statement, by its key, stopped an earlier sandbox and is now skipped.
    skip: dict[str, str]
    # A `load.loader.LeaveOut`, for when earlier sandboxes have used up the time for loading.
    leave_out: int
    # How much the loading may print, and then each call.
    output_bytes: int


@dataclass
class StartQuestion:
    """Sets the rules and the substitutes for the requests that follow. It gets no reply."""

    # The dotted names that the student's code may not call.
    rules: tuple[str, ...]
    # The reference's functions that take the place of the student's, by name. With each goes
    # whether to give its results in the form that the student's own version gives them.
    substitutes: dict[str, tuple[Callable[..., Any], bool]]


@dataclass
class Request:
    """Asks for one of the student's functions to be called, or one of their names to be read."""

    id: str
    name: str
    # The key of an object that an earlier reply left in the sandbox. `name` is then its attribute,
    # or empty for the object itself.
    of: str | None = None
    # None if the name is only read.
    args: tuple[Any, ...] | None = None
    kwargs: dict[str, Any] | None = None
    count_lines: bool = False
    # Whether it is made from inside a call-back, and so is part of the request under way.
    nested: bool = False

    @property
    def arguments(self) -> dict[str, Any]:
        """Each argument by its position, as text, or by its keyword."""
        by_position = {str(index): value for index, value in enumerate(self.args or ())}
        return by_position | (self.kwargs or {})


@dataclass
class CallBackResult:
    """What the judge's function returned or, if `error` is set, what it raised."""

    value: Any
    error: str = ""


@dataclass
class Error:
    """Why a request has no value."""

    kind: Cause
    text: str = ""
    # The names of the exception's class and of its bases.
    types: list[str] = field(default_factory=list)
    traceback: list[str] = field(default_factory=list)


@dataclass
class Ready:
    """The sandbox is set up. None of the student's code has run yet."""

    ready: bool


@dataclass
class Running:
    """Announces a top-level statement, so that the next sandbox can skip it if it never ends."""

    # The statement's key, such as "hw.py:3".
    at: str
    # An import is given more time.
    is_import: bool = False


@dataclass
class Loaded:
    """Says that the file is loaded, and what the judge needs to know about it."""

    notes: list[Note]
    # The graded names that are not functions.
    values: list[str] = field(default_factory=list)
    # For each graded function, the graded names that it may call.
    mentions: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class Doubt:
    """Something that the grading machine did or lacks, and that may cost right code its marks."""

    doubt: Note


@dataclass
class CallBack:
    """Asks the judge to call a function that it passed to the student's code."""

    # That function's key.
    back: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


@dataclass
class Reply:
    """What came of a request: a value, and never a verdict."""

    id: str = ""
    value: Any = None
    error: Error | None = None
    # The new value of each argument that the call changed, by its key in `Request.arguments`.
    changed: dict[str, Any] = field(default_factory=dict)
    # The rule that the call broke, and the student's line that broke it.
    forbidden: tuple[str, str] | None = None
    # How many lines of Python ran, if the request asked for a count.
    lines: int = 0
    # Whether the student's code has left a thread running.
    threads: bool = False


ToSandbox = Load | StartQuestion | Request | CallBackResult
FromSandbox = Doubt | Reply | CallBack | Loaded | Running | Ready


def _by_first_field(messages: Any) -> dict[str, Any]:
    return {fields(kind)[0].name: kind for kind in messages.__args__}


_TO_SANDBOX, _FROM_SANDBOX = _by_first_field(ToSandbox), _by_first_field(FromSandbox)


def to_frame(
    message: ToSandbox | FromSandbox, convert: Callable[[Any], Any] = wire.refuse
) -> bytes:
    """Encode a message. `convert` is given each value in it that is not plain data."""

    def convert_part(part: Any) -> Any:
        if type(part) is Cause:
            return part.value
        return _as_dict(part) if type(part) in (Error, Note) else convert(part)

    return wire.encode(_as_dict(message), convert_part)


def _as_dict(message: object) -> dict[str, Any]:
    """The message's fields, less those that have a plain default and are still at it."""
    defaults = vars(type(message))
    return {
        name: value
        for name, value in vars(message).items()
        if value is not defaults.get(name, MISSING)
    }


def from_judge(frame: bytes, resolve: Callable[[wire.Ref], Any] = wire.refuse) -> ToSandbox:
    """Read a message that the judge made. The judge is trusted, so nothing in it is checked."""
    values = wire.decode(frame, resolve, trusted=True)
    message: ToSandbox = _TO_SANDBOX[next(iter(values))](**values)
    return message


def kind_from_sandbox(values: Mapping[str, Any]) -> type[FromSandbox] | None:
    """Which message a sandbox's dict claims to be. The judge has still to check its fields."""
    return next((kind for first, kind in _FROM_SANDBOX.items() if first in values), None)
