"""Collects notes for the student about their file, and doubts that may need a person."""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from traceback import walk_stack, walk_tb
from typing import Any

import numpy as np

from grader.sandbox.console import AskedForInput
from grader.sandbox.load.source import Source
from grader.sandbox.note import Note

# Sends a doubt to the judge.
Report = Callable[[Note], None]
REFUSED = "does something that the grading machine does not allow"
_MAX_NOTES = 20
_MAX_CAUSES = 10
# The modules whose frames lie between an `import` statement and a finder. The watch for forbidden
# calls is one, since it wraps every import.
_IMPORT_MACHINERY = ("importlib", "_frozen_importlib", "grader.sandbox.forbid.watch")


class Notes:
    """Keeps the notes that are made while loading, and hands each doubt to `report` at once.

    A doubt is something that this machine did or lacks, and that may cost right code its marks.
    """

    def __init__(self, sources: dict[str, Source], report: Report) -> None:
        # `sources` holds each of the student's files that has been loaded, by its path.
        self.sources, self._report = sources, report
        self.said: list[Note] = []
        self.doubts_raised = 0
        self._doubted: set[Note] = set()

    def say(self, source: Source, line: int, what: str) -> Note:
        """Make a note about a line, and keep it for the student."""
        note = cite(source, line, what)
        if len(self.said) < _MAX_NOTES and note not in self.said:
            self.said.append(note)
        return note

    def doubt(self, note: Note, names: Sequence[str] = ()) -> None:
        """Report a doubt, once. `names` are the graded names that it may touch; none means any."""
        self.doubts_raised += 1
        if len(self._doubted) < _MAX_NOTES and note not in self._doubted:
            self._doubted.add(note)
            self._report(replace(note, names=tuple(names)))

    def doubt_here(self, what: str) -> None:
        """Raise a doubt about the student's line that is running.

        There is none while a library is being imported, since libraries try things that they can do
        without.
        """
        for frame, line in walk_stack(sys._getframe(1)):
            if source := self.sources.get(frame.f_code.co_filename):
                return self.doubt(cite(source, line, what))
            if frame.f_code.co_name == "<module>":
                return None
        return self.doubt(Note(f"A thread of this file {what}"))

    def doubt_error(self, error: BaseException) -> None:
        """Raise a doubt if this error, or its cause, may not happen on the student's machine."""
        lines = [(f.f_code.co_filename, line) for f, line in walk_tb(error.__traceback__)]
        own = [(self.sources[path], line) for path, line in lines if path in self.sources]
        cause: BaseException | None = error
        for _ in range(_MAX_CAUSES):
            if cause is None or not own:
                return
            if _depends_on_the_machine(cause):
                self.doubt(cite(*own[-1], f"{what_happened(cause)}."))
                return
            cause = cause.__cause__ or cause.__context__

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        """Raise a doubt for a missing package, even if the student's code hides the ImportError.

        This object is at the end of `sys.meta_path`, so Python asks it only when no other finder
        has found the module.
        """
        for frame, line in walk_stack(sys._getframe(1)):
            if frame.f_code.co_name == "_handle_fromlist":
                return  # `from numpy import typo`: the package is there
            if not str(frame.f_globals.get("__name__")).startswith(_IMPORT_MACHINERY):
                if source := self.sources.get(frame.f_code.co_filename):
                    self.doubt(cite(source, line, f"{_needs(name)}."))
                return


def cite(source: Source, line: int, what: str) -> Note:
    """A note that opens with a line's place and its code."""
    cited = f"{source.where(line)}: `{source.quote(line)}`"
    return Note(f"{cited} {what}", line=cited)


def describe(error: BaseException) -> str:
    """An exception's text, cut short. Empty if its `__str__` fails."""
    try:
        return str(error)[:2000]
    except BaseException:
        return ""


def what_happened(error: BaseException) -> str:
    """What a line did, in words that follow the line in a note."""
    if isinstance(error, ModuleNotFoundError) and error.name:
        return _needs(error.name)
    if isinstance(error, AskedForInput):
        return "waits for the keyboard"
    if isinstance(error, SystemExit):
        return "ends the program"
    if isinstance(error, PermissionError):
        return REFUSED
    # The sandbox's own folder means nothing to a reader, and differs from run to run.
    text = describe(error).replace(os.environ.get("TMPDIR", "\0") + os.sep, "")
    return f"raised {type(error).__name__} ({text[:200]})"


def _needs(package: str) -> str:
    return f"needs the package {package}, which is not installed here"


def _depends_on_the_machine(error: BaseException) -> bool:
    if isinstance(error, AttributeError):
        # NumPy adds and drops names from one version to the next.
        return any(frame.f_globals is vars(np) for frame, _ in walk_tb(error.__traceback__))
    return isinstance(error, OSError | ImportError)
