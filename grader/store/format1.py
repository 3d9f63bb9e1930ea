"""Converts an output folder of format 1, which kept its class and decisions in the cache."""

from collections.abc import Collection, Iterable
from datetime import datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.causes import Problem
from grader.files import write_durably
from grader.lms.ownership import ColumnState
from grader.results import Basis, Result
from grader.store.cache import Cache
from grader.store.decisions import Decisions, FileAdded, Overridden, OverridesNamed, Revealed
from grader.store.uploads import CLASS_LIST, ClassList, Member, Uploads
from grader.submissions.model import IdKind, Submission

_BY = "unknown (before decisions were recorded)"


class _OldStudent(Struct):
    """What format 1 kept of a student."""

    basis: Basis
    name: str
    ids: tuple[tuple[IdKind, str], ...]
    time: datetime | None
    late: bool | None
    flags: tuple[str, ...]
    feedback_name: str


class _OldAddedFile(Struct):
    """What format 1 kept of a file that was added by hand."""

    file: str
    upload: str


def move_decisions(
    out: Path, cache: Cache, decisions: Decisions, results: Iterable[Result]
) -> None:
    """Write the class list and the record of decisions from the cache's notes.

    `results` are those in the folder. They say which overrides were applied to each student.
    """
    added = cache.recall("added", dict[str, _OldAddedFile], {})
    class_list = _class_list(cache, added)
    for student, each in class_list.members.items():
        if each.basis:
            _add_problem_code(cache, student, each.basis)
    write_durably(out / CLASS_LIST, Uploads(out).encode(class_list))

    written: dict[str, dict[str, list[str]]] = {}
    for cell, values in cache.recall("written", dict[str, list[str]], {}).items():
        column, _, row = cell.partition("/")
        written.setdefault(column, {})[row] = values
    with decisions.transaction():
        for student, file in added.items():
            decisions.make(FileAdded(file.file), student, file.upload, _BY)
        for result in results:
            if member := class_list.members.get(result.student):
                for override in result.overrides:
                    decisions.make(Overridden(override), result.student, member.graded, _BY)
        if path := cache.recall("overrides", str, ""):
            decisions.make(OverridesNamed(path), by=_BY)
        if cache.recall("reveal", bool, False):
            decisions.make(Revealed(), by=_BY)
        for column, cells in written.items():
            decisions.note(f"column {column}", _column_state(cells))
        decisions.note("checksums", cache.recall("checksums", set[int], set()))
        decisions.note("assignment", cache.recall("assignment", str, ""))


def _class_list(cache: Cache, added: Collection[str]) -> ClassList:
    uploads = cache.recall("uploads", dict[str, str], {})
    members = {}
    for student, known in cache.recall("students", dict[str, _OldStudent], {}).items():
        facts = known.name, known.ids, known.time, known.late, known.flags
        # Format 1 named a page in Moodle's feedback.zip by a number from the download. That may be
        # a group's, and send the page to the wrong student, so the name is dropped.
        address = "" if IdKind.PARTICIPANT in dict(known.ids) else known.feedback_name
        listed = Submission(student, (), *facts, feedback_name=address)
        upload = uploads.get(student, "") if uploads else known.basis.submission
        graded = upload if upload and student not in added else known.basis.submission
        members[student] = Member(listed, upload, graded=graded, basis=known.basis)
    return ClassList(members, is_download=bool(uploads))


def _add_problem_code(cache: Cache, student: str, basis: Basis) -> None:
    """Give a kept result the one problem code that reports act on.

    Format 1 stored a problem's words alone, so there is nothing else to go by. The words here are
    that release's, and must not follow a later change of the message.
    """
    if cache.has(student, basis):
        result, code = cache.raw(student, basis)
        if result.problem.endswith("are different answers. Keep the one to be graded."):
            cache.keep(replace(result, problem_code=Problem.RIVAL_ANSWERS), code)


def _column_state(cells: dict[str, list[str]]) -> ColumnState:
    """Rebuild the gradebook.csv files that were offered, from each cell's values in order.

    Format 1 did not keep which values were in one file, so each cell's Nth are taken together.
    """
    state = ColumnState()
    for turn in range(max(map(len, cells.values()))):
        state.offer({row: values[min(turn, len(values) - 1)] for row, values in cells.items()})
    return state
