"""Puts one run's reports into the output folder.

A regrade's reports replace the earlier ones all together, so the folder never mixes the marks of
two versions of a suite. Only the grader's own files are replaced, and what they replace is kept.
"""

import io
import zipfile
import zlib
from collections.abc import Collection, Iterable, Mapping

from grader.files import as_bytes, read_if_there, write_atomically
from grader.marks.changes import change_between
from grader.reports.pages import feedback_page, staff_page
from grader.results import Change, Result
from grader.store.history import Update
from grader.store.store import (
    CLASS_FILES,
    STUDENT_FOLDERS,
    Store,
    as_result,
    files_of,
    result_json,
    results_in,
)
from grader.store.uploads import CLASS_LIST, ClassList
from grader.submissions.model import Submission


class OutputFolder:
    """Collects one run's files, and notes whose marks they change."""

    def __init__(self, store: Store, history_suffix: str = "") -> None:
        self.store, self.path = store, store.path
        self.changes: list[Change] = []
        # A new folder has no earlier marks to mix with, so a student's files appear in it at once.
        self.is_new = not ((self.path / "grades.csv").exists() or any(results_in(self.path)))
        self.update = Update(self.path, history_suffix)
        self._has_changed = False
        for name in STUDENT_FOLDERS:
            (self.path / name).mkdir(exist_ok=True)

    def add(self, result: Result, code: bytes) -> None:
        """Write one student's result, pages and code."""
        names, content = files_of(result.student), result_json(result)
        if not code:
            self.update.plan.removed.append(names.pop("code"))
        present = read_if_there(self.path / names["results"])
        if present == content:
            # Only what is missing is written again: a TA may have added to a page.
            names = {kind: name for kind, name in names.items() if not (self.path / name).exists()}
        else:
            self._set_aside(result.student, as_result(present), result)
        if not names:
            return
        made: dict[str, str | bytes] = {
            "code": code,
            "feedback": feedback_page(result),
            "staff": staff_page(result, code),
            "results": content,
        }
        for kind, name in names.items():
            if self.is_new and not present:
                write_atomically(self.path / name, made[kind])
            else:
                self.update.write(name, made[kind])

    def restore(self, result: Result, files: Mapping[str, bytes]) -> None:
        """Put back a student's earlier files, by path. One with no content is removed."""
        self._set_aside(result.student, self.store.result_of(result.student), result)
        for name, content in files.items():
            if content:
                self.update.write(name, content)
            else:
                self.update.plan.removed.append(name)

    def remove_all_but(self, students: Collection[str]) -> list[Result]:
        """Move everyone else's files to the history, and return their results."""
        gone = list(results_in(self.path, but=students))
        for result in gone:
            self._set_aside(result.student, result, None)
            self.update.plan.removed += files_of(result.student).values()
        return gone

    def _set_aside(self, student: str, before: Result | None, after: Result | None) -> None:
        """Plan to keep a student's present files in the history, and note any change of mark."""
        if not self.is_new or (self.path / files_of(student)["results"]).exists():
            self._has_changed = True
            self.update.plan.set_aside.update(files_of(student).values())
        if before and after and (change := change_between(before, after)):
            self.changes.append(change)

    def feedback_zip(self, submissions: Iterable[Submission]) -> dict[str, bytes]:
        """This run's feedback pages, under the names that the LMS expects. Empty if it has none."""
        if not (named := [each for each in submissions if each.feedback_name]):
            return {}
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for each in named:
                page = self.update.newest(files_of(each.student)["feedback"])
                archive.write(page, each.feedback_name)
        return {"feedback.zip": buffer.getvalue()}

    def begin(self, class_list: ClassList) -> None:
        """Save a first run's class at once, so that the folder knows it if the run is stopped."""
        if self.is_new:
            write_atomically(self.path / CLASS_LIST, self.store.uploads.encode(class_list))

    def finish(self, files: Mapping[str, str | bytes], class_list: ClassList) -> None:
        """Write the whole class's files, and put everything in place.

        A file that a person wrote or edited is never lost. Its checksum is not one that we noted,
        so it is copied to the history.
        """
        plan, ours = self.update.plan, self.store.decisions.recall("checksums", set[int], set())
        for name in CLASS_FILES:
            if not (present := read_if_there(self.path / name)):
                continue
            is_ours = zlib.crc32(present) in ours
            if name in files:
                is_kept = self._has_changed or not is_ours
            else:
                # This run makes no such file, and an earlier run's must not pass for a new one.
                if is_ours:
                    plan.removed.append(name)
                is_kept = self._has_changed or name != "changes.csv"
            if is_kept:
                plan.set_aside.add(name)
        if self._has_changed:
            plan.set_aside.add(CLASS_LIST)
        contents = {name: as_bytes(content) for name, content in files.items()}
        self.store.decisions.note("checksums", ours | set(map(zlib.crc32, contents.values())))
        for name, content in contents.items():
            self.update.write(name, content)
        self.update.write(CLASS_LIST, self.store.uploads.encode(class_list))
        self.update.commit()
