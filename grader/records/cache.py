"""Raw results, by what they depend on. Losing them costs only the time to grade again.

Whoever has it open holds its lock, which keeps a second run out of the folder.
"""

import msgspec

from grader.records.database import Database
from grader.results import Basis, Result


class Cache(Database):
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
        return bool(self._run("SELECT 1 FROM raw WHERE key = ?", [_key(student, basis)]))

    def raw(self, student: str, basis: Basis) -> tuple[Result, bytes]:
        [(result, code)] = self._run(
            "SELECT result, code FROM raw WHERE key = ?", [_key(student, basis)]
        )
        return msgspec.json.decode(result, type=Result), code

    def keep(self, result: Result, code: bytes) -> None:
        row = _key(result.student, result.basis), msgspec.json.encode(result), code
        self._run("INSERT OR REPLACE INTO raw VALUES (?, ?, ?)", row)

    def clear(self) -> None:
        self._run("DELETE FROM raw")


def _key(student: str, basis: Basis) -> str:
    return f"{basis.submission} {basis.suite} {basis.engine}{basis.packages} {student}"
