"""Keeps the list of the class and a copy of each upload, so a regrade needs no download."""

import hashlib
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.errors import InputError
from grader.files import read_if_there, write_atomically
from grader.results import Basis, Notice, Override
from grader.store.database import from_json, to_json
from grader.submissions.model import Submission

CLASS_LIST = ".grader/class.json"
_UPLOADS = ".grader/uploads"


class Member(Struct, omit_defaults=True):
    """One student of the class, with all that their reports need besides the raw result."""

    # Their work as the download gave it, and its fingerprint, which is empty if it gave none.
    listed: Submission
    upload: str
    # `listed` with what the gradebook added, and without the files. None if it added nothing.
    matched: Submission | None = None
    # The fingerprint of what their mark is for, which may be a file added by hand.
    graded: str = ""
    # If the gradebook gave their hand-in time: the id of that export, and the fingerprint of the
    # upload that they had when it was first given.
    timed: tuple[str, str] = ("", "")
    # Only for a student whom format 1 graded. It kept no uploads, so this raw result has to serve.
    basis: Basis | None = None
    # Where their raw result is in the cache.
    result_key: Basis = Basis()
    overrides: list[Override] = []
    # Those of the overrides that were made for another upload, each with the place of its row.
    outdated: list[tuple[Override, str]] = []

    @property
    def facts(self) -> Submission:
        """Their name, hand-in time and flags, from the download and the gradebook together."""
        return self.matched or self.listed

    @property
    def is_time_stale(self) -> bool:
        """Whether they have uploaded again since the export that gives their hand-in time."""
        return self.timed[1] not in ("", self.upload)


class ClassList(Struct):
    """The class as one run had it, which is saved as class.json with that run's reports."""

    members: dict[str, Member] = {}
    # False if the folder has only ever been given one student's file at a time.
    is_download: bool = False
    # The settings that decided which of the download's files were taken.
    read_with: str = ""
    # What the staff should know of the download and the overrides.
    notices: list[Notice] = []


class Uploads:
    """The folder of copies of uploaded files and gradebook exports.

    Each is named by its hash, so one that many students or downloads hold is kept once.
    """

    def __init__(self, out: Path) -> None:
        self.folder = out.resolve() / _UPLOADS

    def keep(self, digest: str, content: bytes) -> Path:
        path = self.folder / digest
        if read_if_there(path) != content or not path.exists():
            self.folder.mkdir(exist_ok=True)
            write_atomically(path, content)
        return path

    def is_whole(self, submission: Submission) -> bool:
        """Whether the copy of each of its files is still there and unchanged."""
        copies = (path for _, path in submission.parts if path.parent == self.folder)
        return all(
            path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() == path.name
            for path in copies
        )

    def encode(self, class_list: ClassList) -> bytes:
        """The content of class.json. Copies go by name alone, so the folder can be moved."""
        return to_json(
            class_list, lambda path: path.name if path.parent == self.folder else str(path)
        )

    def decode(self, file: Path) -> ClassList | None:
        if not (content := read_if_there(file)):
            return None
        try:
            found: ClassList = from_json(content, ClassList, lambda _, name: self.folder / name)
            return found
        except (ValueError, TypeError, msgspec.ValidationError):
            raise InputError(
                f"{file} is damaged. Delete it, and grade the whole download."
            ) from None
