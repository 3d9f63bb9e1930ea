"""Puts back the marks and reports from before the last run that changed a mark.

Decisions and added files are left as they are, so the next run applies them again.
"""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.course.assignment import Assignment
from grader.course.config import Config, Question
from grader.errors import InputError
from grader.files import as_bytes, read_if_there
from grader.intake.override_students import roster_ids
from grader.lms.gradebook_file import read_gradebook
from grader.lms.match import match
from grader.marks.changes import change_between
from grader.reports import tables
from grader.reports.class_report import ClassReport
from grader.reports.output_folder import OutputFolder
from grader.reports.pages import feedback_page
from grader.results import Change, Notice, Result, Status
from grader.store import history
from grader.store.column import ColumnHistory, last_export
from grader.store.store import CLASS_FILES, Store, file_stem, files_of, results_in
from grader.store.uploads import CLASS_LIST, ClassList


@dataclass(frozen=True)
class Undone:
    """`kept_in` is the run in the history that holds what was replaced."""

    changes: list[Change]
    notices: list[Notice]
    kept_in: Path


def undo(store: Store) -> Undone:
    now = {result.student: result for result in results_in(store.path)}
    runs, restored, class_list = _last_change(store, now)
    folder = OutputFolder(store, history.UNDONE)
    folder.update.plan.undone_runs = [run.name for run in runs]
    results = now | {student: result for student, (result, _) in restored.items()}
    if class_list:
        # One whom a stopped run had not reached has no result of that time, only a later one.
        suites = {result.basis.suite for result, _ in restored.values()}
        results = {
            student: each
            for student, each in results.items()
            if student in class_list.members and (not suites or each.basis.suite in suites)
        }
    class_list = class_list or store.class_list()
    files: dict[str, str | bytes] = {
        name: content for name in CLASS_FILES if (content := read_if_there(runs[-1] / name))
    }

    # --reveal is a decision too, so the pages follow it as it stands.
    reveal, is_zip_stale = store.is_revealed, False
    for student in restored.keys() & results.keys():
        (result, run), names = restored[student], files_of(student)
        pages = {name: read_if_there(run / name) for name in names.values()}
        if result.revealed != reveal:
            result = results[student] = replace(result, revealed=reveal)
            pages[names["results"]] = msgspec.json.format(msgspec.json.encode(result))
            pages[names["feedback"]] = feedback_page(result).encode()
            is_zip_stale = True
        folder.restore(result, pages)
    if is_zip_stale:
        files.pop("feedback.zip", None)
        work = (each.facts for each in class_list.members.values())
        files |= folder.feedback_zip(each for each in work if _has_page(results.get(each.student)))
    changes = [
        *folder.changes,
        *(_leaves(result) for result in folder.retire_all_but(results)),
        *(_returns(results[student]) for student in results.keys() - now.keys()),
    ]

    assignment = _assignment_of(store, results)
    files |= _tables(assignment, results, files)
    column, filled, notices = _last_column(store, assignment, class_list, results), None, []
    if column and ("gradebook.csv" in files or (store.path / "gradebook.csv").exists()):
        # The earlier file would overwrite any mark that has been typed into the LMS since.
        scores = {student: result.score for student, result in results.items()}
        filled = column.fill(scores, assignment.config.points)
        files["gradebook.csv"] = filled.content
        notices = [notice for notice in filled.notices if notice.needs_action]
    elif last_export(store):
        files.pop("gradebook.csv", None)
    folder.finish(files, class_list)
    if column and filled:
        column.offered(filled)
    changes.sort(key=lambda change: change.student)
    return Undone(changes, notices, store.path / "history" / folder.update.plan.run)


def _last_change(
    store: Store, now: Mapping[str, Result]
) -> tuple[list[Path], dict[str, tuple[Result, Path]], ClassList | None]:
    """The runs to take back, newest first; each earlier result, with its run; the earlier class."""
    runs = []
    restored: dict[str, tuple[Result, Path]] = {}
    for run in reversed(history.runs(store.path)):
        if run.name.endswith(history.UNDONE):
            continue
        runs.append(run)
        restored |= {result.student: (result, run) for result in results_in(run)}
        class_list = store.uploads.decode(run / CLASS_LIST)
        has_moved = any(
            student not in now or change_between(result, now[student])
            for student, (result, _) in restored.items()
        )
        if has_moved or (class_list and now.keys() - class_list.members.keys()):
            return runs, restored, class_list
    raise InputError(f"{store.path}: no regrade has changed a mark here.")


def _has_page(result: Result | None) -> bool:
    return result is not None and result.status is not Status.GRADER_ERROR


def _leaves(result: Result) -> Change:
    return Change(result.student, result.score, None, (), "not in the class then")


def _returns(result: Result) -> Change:
    return Change(result.student, None, result.score, (), "in the class then")


def _assignment_of(store: Store, results: Mapping[str, Result]) -> Assignment:
    """As much of it as reports need. The course itself may have changed since these marks."""
    fullest = max(results.values(), key=lambda result: len(result.questions))
    questions = {each.name: Question(each.max_score) for each in fullest.questions}
    config = Config(fullest.title, questions or {"total": Question(fullest.max_score)})
    return Assignment(store.assignment, config, Path(), None)


def _tables(
    assignment: Assignment, results: Mapping[str, Result], earlier: Mapping[str, str | bytes]
) -> dict[str, str]:
    """grades.csv and index.html made anew, unless the earlier ones are of these very students.

    They are not after a stopped run, or where the first release added a student with no history.
    """
    table = as_bytes(earlier.get("grades.csv", "")).decode(errors="replace")
    listed = [row[0] for row in csv.reader(table.splitlines()[1:]) if row]
    if sorted(listed) == sorted(map(tables.as_text_cell, results)):
        return {}
    rows = {s: tables.grades_line(each, assignment.config) for s, each in results.items()}
    table = tables.grades_table(rows, assignment.config)
    report = ClassReport(assignment)
    for student, result in results.items():
        report.add(result, file_stem(student))
    return {"grades.csv": table, "index.html": report.page([], [])}


def _last_column(
    store: Store, assignment: Assignment, class_list: ClassList, results: Mapping[str, Result]
) -> ColumnHistory | None:
    if (export := last_export(store)) is None:
        return None
    work = [each.listed for student, each in class_list.members.items() if student in results]
    typed = roster_ids({student: result.overrides for student, result in results.items()})
    try:
        path = store.uploads.folder / export.file
        book = read_gradebook(path, assignment, export.heading, export.points)
        return ColumnHistory(store, book, match(book, work, typed))
    except InputError:
        return None  # it is another class's
