"""Every report can be written from the store alone, with no download and no judge."""

import shutil
import subprocess
import sys

from term import BAD_DOUBLE, BAD_SQUARE, RIGHT, Term, export

LATE = "late: {due: 2027-03-04 23:59, timezone: UTC, percent_per_day: 10}\n"
REWRITE = """
import sys
from pathlib import Path
from grader.course.assignment import load_assignment
from grader.reports.write import Reports
from grader.store.column import last_column
from grader.store.store import open_store

assignment = load_assignment(Path(), "sums")
with open_store(Path("marks")) as store:
    class_list = store.class_list()
    reports = Reports(assignment, store, class_list)
    reports.add_the_rest()
    overrides = {student: member.overrides for student, member in class_list.members.items()}
    reports.finish(last_column(store, assignment, class_list, overrides))
assert not {"pytest", "_pytest", "grader.judge"} & sys.modules.keys(), "the judge was imported"
"""


def upload(student, day, file="sums.py"):
    """A file's name in a download from Blackboard, which gives the hand-in time."""
    return f"class/Sums_{student}_attempt_2027-03-{day:02}-09-00-00_{file}"


def test_deleted_reports_are_written_again_byte_for_byte(tmp_path):
    term = Term(tmp_path)
    term.configure(more=LATE)
    term.write(
        {
            upload("right", 4): RIGHT,
            upload("overridden", 4): BAD_DOUBLE,
            upload("late", 6): BAD_SQUARE,
            upload("torn", 4, "a.py"): BAD_DOUBLE,
            upload("torn", 4, "b.py"): BAD_SQUARE,
            "class/stray.txt": "This file gets a notice in the class report.",
            "export.csv": export(
                dict.fromkeys(["right", "overridden", "late", "torn", "away"], "")
            ),
        }
    )
    term.override("overridden,double,20,,,half right", file="appeals.csv")
    term.grade("--gradebook", "export.csv", "--overrides", "appeals.csv", "--reveal")
    assert term.marks() == {"right": 100, "overridden": 80, "late": 32, "torn": None}
    assert term.result("torn")["status"] == "needs_attention"
    written = term.reports()
    assert {"index.html", "grades.csv", "gradebook.csv", "code/late.py"} <= written.keys()
    assert b"stray.txt" in written["index.html"]

    for name in ("class", "marks/code", "marks/feedback", "marks/staff", "marks/results"):
        shutil.rmtree(tmp_path / name)
    for name in ("export.csv", "appeals.csv"):
        (tmp_path / name).unlink()
    # overrides.csv is for the staff to edit, and is no report.
    for name in term.reports().keys() - {"overrides.csv"}:
        (term.out / name).unlink()

    run = subprocess.run(
        [sys.executable, "-c", REWRITE], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert term.reports() == written
