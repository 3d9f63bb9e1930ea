"""Puts back the marks and reports from before the last run that changed a mark.

Decisions and added files are left as they are, so the next run applies them again.
"""

import csv
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from grader.course.assignment import Assignment
from grader.course.config import Config, Question
from grader.errors import InputError
from grader.files import as_bytes, read_if_there
from grader.marks.changes import change_between
from grader.reports import tables
from grader.reports.class_report import ClassReport
from grader.reports.output_folder import OutputFolder
from grader.reports.pages import feedback_page
from grader.results import Change, Notice, Result, Status
from grader.store import history
from grader.store.column import last_column, last_export
from grader.store.store import CLASS_FILES, Store, files_of, result_json, results_in
from grader.store.uploads import CLASS_LIST, ClassList


@dataclass(frozen=True)
class Undone:
    """What `undo` did, for the summary in the terminal."""

    changes: list[Change]
    notices: list[Notice]
    # The folder in the history that holds what was replaced.
    kept_in: Path


@dataclass(frozen=True)
class _BeforeChange:
    """What the history holds of the time before the runs that are taken back."""

    # Those runs' folders in the history, newest first.
    runs: list[Path]
    # Each result that they replaced, and the folder that has it, by student.
    results: dict[str, tuple[Result, Path]]
    # None if the history has no list of the class.
    class_list: ClassList | None


def undo(store: Store) -> Undone:
    # 1. Find the runs to take back, and everyone's result from before them.
    now = {result.student: result for result in results_in(store.path)}
    earlier = _before_last_change(store, now)
    results = _results_after_undo(now, earlier)
    class_list = earlier.class_list or store.class_list()
    folder = OutputFolder(store, history.UNDONE)
    folder.update.plan.undone_runs = [run.name for run in earlier.runs]

    # 2. Put back each student's files, and remove those of anyone who was not in the class then.
    are_pages_remade = _restore_students(folder, earlier, results)
    changes = [
        *folder.changes,
        *(_leaves(result) for result in folder.remove_all_but(results)),
        *(_returns(results[student]) for student in results.keys() - now.keys()),
    ]
    changes.sort(key=lambda change: change.student)

    # 3. Put back the whole class's files, and make anew those that no longer fit.
    files: dict[str, str | bytes] = {
        name: content for name in CLASS_FILES if (content := read_if_there(earlier.runs[-1] / name))
    }
    if are_pages_remade:
        files.pop("feedback.zip", None)
        work = (each.facts for each in class_list.members.values())
        files |= folder.feedback_zip(each for each in work if _has_page(results.get(each.student)))
    assignment = _assignment_of(store, results)
    files |= _remade_tables(assignment, results, files)

    # 4. Fill in the last export. The earlier gradebook.csv would overwrite any mark that has been
    # typed into the LMS since.
    overrides = {student: result.overrides for student, result in results.items()}
    column, filled, notices = last_column(store, assignment, class_list, overrides), None, []
    if column and ("gradebook.csv" in files or (store.path / "gradebook.csv").exists()):
        scores = {student: result.score for student, result in results.items()}
        filled = column.fill(scores, assignment.config.points)
        files["gradebook.csv"] = filled.content
        notices = [notice for notice in filled.notices if notice.needs_action]
    elif last_export(store):
        files.pop("gradebook.csv", None)

    # 5. Change the folder, all at once.
    folder.finish(files, class_list)
    if column and filled:
        column.offered(filled)
    return Undone(changes, notices, store.path / "history" / folder.update.plan.run)


def _before_last_change(store: Store, now: Mapping[str, Result]) -> _BeforeChange:
    """Go back through the history until a mark differs from `now`, or the class lacks someone."""
    runs = []
    replaced: dict[str, tuple[Result, Path]] = {}
    for run in reversed(history.runs(store.path)):
        if run.name.endswith(history.UNDONE):
            continue
        runs.append(run)
        replaced |= {result.student: (result, run) for result in results_in(run)}
        class_list = store.uploads.decode(run / CLASS_LIST)
        has_moved = any(
            student not in now or change_between(result, now[student])
            for student, (result, _) in replaced.items()
        )
        if has_moved or (class_list and now.keys() - class_list.members.keys()):
            return _BeforeChange(runs, replaced, class_list)
    raise InputError(f"{store.path}: no regrade has changed a mark here.")


def _results_after_undo(now: dict[str, Result], earlier: _BeforeChange) -> dict[str, Result]:
    results = now | {student: result for student, (result, _) in earlier.results.items()}
    if earlier.class_list is None:
        return results
    # If the earlier run was stopped before it reached a student, their only result is a later
    # one. It is left out if it is of another suite.
    suites = {result.basis.suite for result, _ in earlier.results.values()}
    return {
        student: result
        for student, result in results.items()
        if student in earlier.class_list.members and (not suites or result.basis.suite in suites)
    }


def _restore_students(
    folder: OutputFolder, earlier: _BeforeChange, students: Collection[str]
) -> bool:
    """Returns whether any feedback page had to be made anew.

    --reveal is a decision, which is not undone, so the pages follow it as it stands.
    """
    reveal, are_pages_remade = folder.store.is_revealed, False
    for student, (result, run) in earlier.results.items():
        if student not in students:
            continue
        names = files_of(student)
        files = {name: read_if_there(run / name) for name in names.values()}
        if result.revealed != reveal:
            result = replace(result, revealed=reveal)
            files[names["results"]] = result_json(result)
            files[names["feedback"]] = feedback_page(result).encode()
            are_pages_remade = True
        folder.restore(result, files)
    return are_pages_remade


def _has_page(result: Result | None) -> bool:
    return result is not None and result.status is not Status.GRADER_ERROR


def _leaves(result: Result) -> Change:
    return Change(result.student, result.score, None, (), "not in the class then")


def _returns(result: Result) -> Change:
    return Change(result.student, None, result.score, (), "in the class then")


def _assignment_of(store: Store, results: Mapping[str, Result]) -> Assignment:
    """Rebuild what reports need of the assignment from the results: the course may have changed."""
    fullest = max(results.values(), key=lambda result: len(result.questions))
    questions = {each.name: Question(each.max_score) for each in fullest.questions}
    config = Config(fullest.title, questions or {"total": Question(fullest.max_score)})
    return Assignment(store.assignment, config, Path(), None)


def _remade_tables(
    assignment: Assignment, results: Mapping[str, Result], earlier: Mapping[str, str | bytes]
) -> dict[str, str]:
    """A new grades.csv and index.html, unless the earlier ones list exactly these students.

    They may not if that run was stopped, or if format 1 added a student and wrote no history.
    """
    table = as_bytes(earlier.get("grades.csv", "")).decode(errors="replace")
    listed = [row[0] for row in csv.reader(table.splitlines()[1:]) if row]
    if sorted(listed) == sorted(map(tables.as_text_cell, results)):
        return {}
    rows = {s: tables.grades_line(each, assignment.config) for s, each in results.items()}
    table = tables.grades_table(rows, assignment.config)
    report = ClassReport(assignment)
    for result in results.values():
        report.add(result)
    return {"grades.csv": table, "index.html": report.page([], [])}
