"""Keeps raw results, so that work which has not changed is not graded again.

A raw result is one before overrides and lateness. Losing these costs only the time to regrade.
"""

import msgspec

from grader.results import Basis, Result, Status
from grader.store.database import Database

# The prefix of the key of a grader's fault. The reports show it, but the next run grades again.
_FAULT = "fault "


class Cache(Database):
    """The raw results, by student and by all that they depend on.

    It is locked for as long as it is open, which keeps a second run out of the folder.
    """

    SET_UP = """
        PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
        PRAGMA cache_size = 64;
        BEGIN EXCLUSIVE;
        CREATE TABLE IF NOT EXISTS raw (key TEXT PRIMARY KEY, result BLOB, code BLOB);
        CREATE TABLE IF NOT EXISTS notes (key TEXT PRIMARY KEY, value BLOB);
        COMMIT;
    """
    IF_DAMAGED = "Delete it, and everyone is graded afresh."

    def has(self, student: str, basis: Basis) -> bool:
        """Whether there is a result for this work. A grader's fault does not count as one."""
        return bool(self._run("SELECT 1 FROM raw WHERE key = ?", [_key(student, basis)]))

    def raw(self, student: str, basis: Basis) -> tuple[Result, bytes]:
        """The result and the code that was graded. If there is no result, the last fault."""
        key, query = _key(student, basis), "SELECT result, code FROM raw WHERE key = ?"
        [(result, code)] = self._run(query, [key]) or self._run(query, [_FAULT + key])
        return msgspec.json.decode(result, type=Result), code

    def keep(self, result: Result, code: bytes) -> None:
        key = _key(result.student, result.basis)
        if result.status is Status.GRADER_ERROR:
            key = _FAULT + key
        row = key, msgspec.json.encode(result), code
        self._run("INSERT OR REPLACE INTO raw VALUES (?, ?, ?)", row)

    def clear(self) -> None:
        self._run("DELETE FROM raw")


def _key(student: str, basis: Basis) -> str:
    return f"{basis.submission} {basis.suite} {basis.engine}{basis.packages} {student}"
