"""What the store's two SQLite files, the cache and the decisions, have in common."""

import errno
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from grader.errors import InputError

_T = TypeVar("_T")


def to_json(value: object, of_other: Callable[[Any], Any] | None = None) -> bytes:
    """Unlike msgspec's own, this takes a file's name that is not valid Unicode."""
    return json.dumps(msgspec.to_builtins(value, enc_hook=of_other)).encode()


def from_json(content: bytes, kind: Any, as_other: Callable[[type, Any], Any] | None = None) -> Any:
    return msgspec.convert(json.loads(content), kind, dec_hook=as_other)


class Database:
    """An SQLite file with a table of named notes. Its errors say what a TA can do about them."""

    # The statements that are run when it is opened.
    SET_UP = ""
    # How long to wait for another writer.
    WAIT_SECONDS = 0
    # What the TA is told to do if the file is damaged.
    IF_DAMAGED = ""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explaining_errors():
            self._db = sqlite3.connect(path, timeout=self.WAIT_SECONDS, isolation_level=None)
            self._db.executescript(self.SET_UP)

    def close(self) -> None:
        self._db.close()

    def recall(self, key: str, kind: type[_T], default: _T) -> _T:
        """The value that `note` stored under this key."""
        rows = self._run("SELECT value FROM notes WHERE key = ?", [key])
        return msgspec.json.decode(rows[0][0], type=kind) if rows else default

    def note(self, key: str, value: object) -> None:
        """Store a value as JSON, in place of any other under this key."""
        # An unchanged value is not written, which saves a wait for the disk.
        self._run(
            "INSERT INTO notes VALUES (?, ?) ON CONFLICT (key) "
            "DO UPDATE SET value = excluded.value WHERE value != excluded.value",
            [key, msgspec.json.encode(value)],
        )

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All the writes inside happen, or none, and no other writer comes between them."""
        with self._explaining_errors(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def _run(self, statement: str, values: Iterable[Any] = ()) -> list[Any]:
        with self._explaining_errors():
            return self._db.execute(statement, tuple(values)).fetchall()

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            # Python 3.10 gives no error code, so SQLite's message is all that there is to go by.
            if "locked" in str(error):
                folder = self.path.parents[1]
                said = f"{folder}: another run is writing here. Wait for it to end."
                raise InputError(said) from None
            said = f"{error}. Is the disk full or read-only"
            raise OSError(errno.EIO, said, str(self.path)) from None
        except sqlite3.Error as error:
            raise InputError(f"{self.path}: {error}. {self.IF_DAMAGED}") from None
