"""The three errors that stop work. They differ in who has to act."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from grader.causes import Problem


class InputError(Exception):
    """The caller gave something wrong. The message names it and the fix; the exit status is 2."""


class GraderFault(Exception):
    """The suite, the reference or the engine failed. It never becomes a student's score."""


class NeedsAttention(Exception):
    """A person has to look at this submission before it can be marked. `code` says why."""

    def __init__(self, code: Problem | None, message: str) -> None:
        super().__init__(message)
        self.code = code


def nearest(name: str, known: Iterable[str]) -> str:
    """The fix for a mistyped name: the closest known one, or else all of them."""
    known = list(known)
    if close := get_close_matches(name.lower(), known, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(known)}." if known else "There are none."


def locate(error: BaseException, folder: Path) -> str:
    """Words for an error in the course's code, with the last line that ran under `folder`."""
    from traceback import extract_tb

    frames = [f for f in extract_tb(error.__traceback__) if f.filename.startswith(str(folder))]
    where = f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}: " if frames else ""
    return f"{where}{type(error).__name__}: {error}"
