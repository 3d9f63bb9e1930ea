"""The class as the last run had it, with a copy of each upload, so that it can be graded again."""

import hashlib
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.errors import InputError
from grader.files import read_if_there, write_atomically
from grader.finding.submission import Submission
from grader.records.database import from_json, to_json
from grader.results import Basis

CLASS_LIST = ".grader/class.json"
_UPLOADS = ".grader/uploads"


class Member(Struct, omit_defaults=True):
    """One student.

    `listed` is their work as the download gave it, and `upload` its fingerprint, which is empty
    if they were not in the download. `matched` is the same with what the gradebook added, but no
    files. `graded` is the fingerprint of what their mark is for, which may be an added file.
    `timed` pairs the export that gave their hand-in time with their upload when it first did.
    """

    listed: Submission
    upload: str
    matched: Submission | None = None
    graded: str = ""
    timed: tuple[str, str] = ("", "")
    # Only in a folder from before uploads were kept: where their raw result is in the cache.
    basis: Basis | None = None


class ClassList(Struct):
    """`is_download` is false for files that were graded one by one, with no class to join.

    `read_with` names the settings that decided which of the download's files were taken.
    """

    members: dict[str, Member] = {}
    is_download: bool = False
    read_with: str = ""


class Uploads:
    """Each file is named by its hash, so one that many students or downloads hold is kept once."""

    def __init__(self, out: Path) -> None:
        self.folder = out.resolve() / _UPLOADS

    def keep(self, digest: str, content: bytes) -> Path:
        path = self.folder / digest
        if read_if_there(path) != content or not path.exists():
            self.folder.mkdir(exist_ok=True)
            write_atomically(path, content)
        return path

    def is_whole(self, submission: Submission) -> bool:
        copies = (path for _, path in submission.parts if path.parent == self.folder)
        return all(
            path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() == path.name
            for path in copies
        )

    def encode(self, class_list: ClassList) -> bytes:
        """With paths that still hold when the output folder is moved."""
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
