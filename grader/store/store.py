"""Opens an output folder for one command, and says where each of its files is."""

import hashlib
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import msgspec

from grader.errors import InputError
from grader.files import DRAFTS, read_if_there
from grader.results import Result
from grader.store.cache import Cache
from grader.store.decisions import Decisions, Revealed
from grader.store.history import finish_update
from grader.store.uploads import CLASS_LIST, ClassList, Uploads

# The folders that have a file for each student, with its suffix. The result is written last, since
# an unchanged result is taken to mean that the others are up to date.
STUDENT_FOLDERS = {"code": ".py", "feedback": ".html", "staff": ".html", "results": ".json"}
CLASS_FILES = ("grades.csv", "index.html", "gradebook.csv", "feedback.zip", "changes.csv")
_OWN, _DECISIONS = ".grader", "decisions.sqlite"


class Store:
    """All that an output folder remembers: raw results, decisions, uploads and the class."""

    def __init__(self, path: Path, cache: Cache, decisions: Decisions) -> None:
        self.path, self.cache, self.decisions = path.absolute(), cache, decisions
        self.uploads = Uploads(path)

    @property
    def assignment(self) -> str:
        """The name of the assignment whose marks are here. Empty for a new folder."""
        return self.decisions.recall("assignment", str, "")

    @property
    def is_revealed(self) -> bool:
        """Whether the staff have decided to show students their failing hidden cases."""
        return bool(self.decisions.standing(Revealed))

    def result_of(self, student: str) -> Result | None:
        """The final result that the folder shows for them, if it shows one."""
        return as_result(read_if_there(self.path / files_of(student)["results"]))

    def class_list(self) -> ClassList:
        return self.uploads.decode(self.path / CLASS_LIST) or ClassList()


@contextmanager
def open_store(path: Path) -> Iterator[Store]:
    """Makes the folder if need be, and removes it again if the command's input is refused."""
    if not is_ours(path):
        _refuse_others_files(path)
    own = path.absolute() / _OWN
    if (path / CLASS_LIST).exists() and not (own / _DECISIONS).exists():
        raise InputError(
            f"{own / _DECISIONS} is missing, and it holds the staff's decisions. Restore it, or "
            "grade into a new --out with your overrides; history/decisions.csv lists the rest."
        )
    missing = [folder for folder in (own, *own.parents) if not folder.exists()]
    own.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        cache = stack.enter_context(closing(Cache(own / "store.sqlite")))
        decisions = stack.enter_context(closing(Decisions(own / _DECISIONS)))
        store = Store(path, cache, decisions)
        _recover(store)
        try:
            yield store
        except InputError:
            if missing and not store.assignment:
                stack.close()
                shutil.rmtree(own)
                with suppress(OSError):
                    for folder in missing[1:]:
                        folder.rmdir()
            raise


def _refuse_others_files(path: Path) -> None:
    for name in (*CLASS_FILES, *STUDENT_FOLDERS, "history"):
        if (taken := path / name).is_file() or any(taken.glob("*")):
            raise InputError(f"{taken}: the grader did not write this. Choose another --out.")


def _recover(store: Store) -> None:
    """Tidy up after a command that was killed, and convert a folder of format 1."""
    if store.assignment:
        for name in STUDENT_FOLDERS:
            (store.path / name).mkdir(exist_ok=True)
    finish_update(store.path)
    for pattern in ("", "*/", "added/*/", f"{_OWN}/uploads/"):
        for draft in list(store.path.glob(pattern + DRAFTS)):
            draft.unlink()
    if not store.assignment and store.cache.recall("assignment", str, ""):
        from grader.store.format1 import move_decisions

        move_decisions(store.path, store.cache, store.decisions, list(results_in(store.path)))


def file_stem(student: str) -> str:
    """The name of a student's files: their id or, if a file system may refuse it, a safe form."""
    stem = re.sub(r'[\\/:*?"<>|\x00-\x1f]|^\.', "_", student).encode()[:150].decode(errors="ignore")
    return stem if stem == student else f"{stem}-{hashlib.sha256(student.encode()).hexdigest()[:8]}"


def files_of(student: str) -> dict[str, str]:
    """The paths of one student's files in the folder, by the keys of `STUDENT_FOLDERS`."""
    return {
        kind: f"{kind}/{file_stem(student)}{suffix}" for kind, suffix in STUDENT_FOLDERS.items()
    }


def result_json(result: Result) -> bytes:
    """The content of results/ID.json."""
    return msgspec.json.format(msgspec.json.encode(result))


def as_result(content: bytes) -> Result | None:
    """None for a file that is missing, is somebody's own, or was broken by an edit."""
    try:
        return msgspec.json.decode(content, type=Result)
    except (msgspec.DecodeError, UnicodeError):
        return None


def results_in(folder: Path, but: Iterable[str] = ()) -> Iterator[Result]:
    """The results in an output folder or in one run of its history, except those of `but`."""
    skipped = set(map(file_stem, but))
    for path in sorted(folder.glob("results/*.json")):
        result = None if path.stem in skipped else as_result(read_if_there(path))
        if result and file_stem(result.student) == path.stem:
            yield result


def is_ours(path: Path) -> bool:
    """Whether `grader grade` has used this folder."""
    return (path / _OWN).is_dir()
