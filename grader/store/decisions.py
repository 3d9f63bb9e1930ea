"""Records what the staff decided, with who, when and for which upload.

It is a file apart from the cache, and takes no lock for longer than one short transaction, so
another process can read or add decisions while a run is grading.
"""

import getpass
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

from msgspec import Struct

from grader.results import Override
from grader.store.database import Database, from_json, to_json


class Overridden(Struct, frozen=True, tag="override"):
    """One row of the overrides applies."""

    override: Override
    # The file that the row is in, and the student's id as typed there. Format 1 kept neither.
    source: str = ""
    typed: str = ""


class FileAdded(Struct, frozen=True, tag="added"):
    """A file that was added by hand is graded in place of the student's upload."""

    # Its path in the output folder.
    file: str


class OverridesNamed(Struct, frozen=True, tag="overrides_file"):
    """A file that was given with --overrides is read on every run."""

    # Relative if the file is in the output folder.
    path: str


class MarkReplaced(Struct, frozen=True, tag="replace_mark"):
    """The gradebook's cell at this column and row may be overwritten while it holds `value`."""

    column: str
    row: str
    value: str


class Revealed(Struct, frozen=True, tag="reveal"):
    """Students are shown their failing hidden cases."""


What = Overridden | FileAdded | OverridesNamed | MarkReplaced | Revealed
_W = TypeVar("_W", bound=What, covariant=True)


@dataclass(frozen=True)
class Decision(Generic[_W]):
    """One entry of the record: what was decided, by whom, and whether it has ended."""

    number: int
    what: _W
    student: str
    # The fingerprint of the student's work that it is about, if there was any.
    upload: str
    made_by: str
    made_at: str
    # These two are empty while it stands.
    ended_by: str
    ended_at: str


class Decisions(Database):
    """The record of decisions. One that is withdrawn is marked as ended, and never deleted."""

    # With SQLite's own journal, and not its write-ahead log, which fails on a shared drive.
    SET_UP = """
        PRAGMA synchronous = EXTRA;
        BEGIN;
        CREATE TABLE IF NOT EXISTS decisions (
            number INTEGER PRIMARY KEY, what BLOB, student TEXT, upload TEXT,
            made_by TEXT, made_at TEXT, ended_by TEXT DEFAULT '', ended_at TEXT DEFAULT '');
        CREATE TABLE IF NOT EXISTS notes (key TEXT PRIMARY KEY, value BLOB);
        COMMIT;
    """
    WAIT_SECONDS = 30
    IF_DAMAGED = "It holds the staff's decisions, so restore it from a backup."

    def all(self) -> list[Decision[What]]:
        rows = self._run("SELECT * FROM decisions ORDER BY number")
        return [Decision(number, from_json(what, What), *rest) for number, what, *rest in rows]

    def standing(self, kind: type[_W]) -> list[Decision[_W]]:
        """The decisions of this kind that have not ended, oldest first."""
        rows = self._run("SELECT * FROM decisions WHERE ended_at = '' ORDER BY number")
        return [
            Decision(number, what, *rest)
            for number, encoded, *rest in rows
            if isinstance(what := from_json(encoded, What), kind)
        ]

    def make(self, what: What, student: str = "", upload: str = "", by: str | None = None) -> None:
        """`by` is whoever runs the command, unless it is given."""
        self._run(
            "INSERT INTO decisions (what, student, upload, made_by, made_at) VALUES (?,?,?,?,?)",
            [to_json(what), student, upload, _user() if by is None else by, _now()],
        )

    def end(self, decisions: Iterable[Decision[What]]) -> None:
        for decision in decisions:
            self._run(
                "UPDATE decisions SET ended_by = ?, ended_at = ? WHERE number = ?",
                [_user(), _now(), decision.number],
            )


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):
        return "unknown"  # a container's user may have no name


def _now() -> str:
    return datetime.now().astimezone().isoformat(" ", "seconds")
