"""Tells whether a submission has changed since it was graded, and copies it so that it cannot."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from grader.causes import Problem
from grader.course.config import Limits
from grader.errors import NeedsAttention
from grader.submissions.model import Submission
from grader.submissions.unpack import Unpacked

# Given a file's hash and content, puts it somewhere and returns where.
Keep = Callable[[str, bytes], Path]


class _NotKept(Exception):
    """The copy could not be written. That is our failure, unlike a file that cannot be read."""


class _HashedFiles(Unpacked):
    """Hashes and copies the files that grading would read, within its limits. Opens no zip."""

    def __init__(self, submission: Submission, limits: Limits, keep: Keep, seen: list[str]) -> None:
        self._copy, self._seen = keep, seen
        self.parts: list[tuple[str, Path]] = []
        super().__init__(submission, limits)

    def _file(self, name: str, size: int, read: Callable[[], bytes], depth: int) -> None:
        self._admit(name, size)
        digest = hashlib.sha256(content := read()).hexdigest()
        self._seen.append(digest + name)
        try:
            self.parts.append((name, self._copy(digest, content)))
        except OSError as error:
            raise _NotKept from error

    def _skip(self, name: str, why: str) -> None:
        super()._skip(name, why)
        # A link is not copied. The null device gets the same note when the copy is graded.
        self.parts.append((name, Path(os.devnull)))


def copied(submission: Submission, limits: Limits, keep: Keep) -> tuple[Submission, str]:
    """The submission with its files where `keep` put them, and its fingerprint."""
    seen: list[str] = []
    parts, notes = [], []
    try:
        if not submission.problem:
            hashed = _HashedFiles(submission, limits, keep, seen)
            parts, notes = hashed.parts, hashed.notes
    except _NotKept as failure:
        assert failure.__cause__ is not None
        raise failure.__cause__ from None
    except NeedsAttention as refusal:
        submission = submission.with_problem(refusal.code, str(refusal))
    except OSError as error:
        words = f"A file could not be read: {error.strerror}."
        submission = submission.with_problem(Problem.UNREADABLE, words)
    choice = (submission.chosen, submission.places) if submission.chosen else None
    whole = hashlib.sha256(ascii((sorted(seen), [submission.problem or notes], choice)).encode())
    return replace(submission, parts=tuple(parts)), whole.hexdigest()[:32]


def fingerprint(submission: Submission, limits: Limits) -> str:
    """Changes when anything that `choose_work` reads does. Dates and where it lies play no part."""
    return copied(submission, limits, lambda digest, _: Path(digest))[1]


def upload_id(fingerprint: str) -> str:
    """A short name for an upload. The `u` stops a spreadsheet from reading it as a number."""
    return f"u{fingerprint[:7]}"
