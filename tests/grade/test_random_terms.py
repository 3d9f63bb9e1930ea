"""Plays whole terms at random, and compares the output folder with a fresh one after each run.

Set TERMS=40 for the long version.
"""

import os
import random
import shutil
from contextlib import closing

import pytest
from term import BAD_DOUBLE, BAD_SQUARE, RIGHT, SIGNED, Term, export

from grader.store.decisions import Decisions, FileAdded

STUDENTS = ["one", "two", "three", "four"]
WORK = [RIGHT, BAD_DOUBLE, BAD_SQUARE, SIGNED]
READS = "import json, pathlib\nINPUTS = pathlib.Path(__file__).parents[2] / 'inputs.json'"
STEPS = ["grade", "edit", "break", "add", "override", "decide", "resubmit", "type", "undo", "kill"]


class Player:
    """What a TA knows of the term, kept apart from anything that the grader stores."""

    def __init__(self, folder, seed):
        self.term, self.chance, self.log = Term(folder), random.Random(seed), []
        self.download = {student: self.chance.choice(WORK) for student in STUDENTS[:3]}
        self.graded = {}  # the download that the folder's marks are of
        self.added = {}  # student: (code, the upload that it stands in for)
        self.overrides = {}  # student: [the row's start, the upload it is for, the one it names]
        self.lms, self.typed = dict.fromkeys(STUDENTS, ""), set()
        self.past = []  # (grades.csv, download) from before each run that changed a mark
        self.mend()
        self.do_grade()

    def mend(self):
        self.term.suite("json.loads(INPUTS.read_text())", READS)
        self.term.write({"inputs.json": self.chance.choice(["[3]", "[3, -4]"])})
        self.is_broken = False

    def do_edit(self):
        self.mend()
        self.term.configure(double=self.chance.choice([10, 40, 40]))
        self.do_add() if self.chance.random() < 0.5 else self.do_grade()

    def do_break(self):
        if self.chance.random() < 0.5:
            self.term.suite(top="def broken(:")
        else:
            self.term.write({"inputs.json": "not JSON"})
        self.is_broken = True
        self.do_add() if self.chance.random() < 0.5 else self.do_resubmit()
        if self.chance.random() < 0.7:
            self.mend()

    def do_resubmit(self):
        student = self.chance.choice([*self.download, *(self.overrides.keys() & self.download)])
        self.download[student] = f"{self.chance.choice(WORK)}# {len(self.log)}\n"
        self.do_grade()

    def do_override(self):
        student = self.chance.choice(sorted(self.graded))
        # No two overrides are alike, so each is a new decision.
        start = f"{student},{self.chance.choice(['total', 'double'])},{len(self.log) / 10}"
        self.overrides[student] = [start, self.term.result(student)["upload"], ""]
        self.do_grade()

    def do_decide(self):
        for student in sorted(self.overrides):
            if self.chance.random() < 0.5:
                self.overrides[student][1:] = [self.term.result(student)["upload"]] * 2
            elif self.chance.random() < 0.5:
                del self.overrides[student]
        self.do_grade()

    def do_type(self):
        student = self.chance.choice(STUDENTS)
        self.lms[student] = f"{self.chance.randrange(100)}.25"
        self.typed.add(student)
        self.do_grade()

    def do_undo(self):
        self.term.undo(status=0 if self.past else 2)
        if self.past:
            table, self.graded = self.past.pop()
            assert self.table() == table
            self.term.marks()
            self.check_typed_marks()

    def do_grade(self):
        self.term.hand_in(**self.download)
        self.run("class", self.download)

    def do_add(self):
        student, code = self.chance.choice(STUDENTS), self.chance.choice(WORK) + "# by email\n"
        self.term.write({f"mail/{student}.py": code})
        self.added[student] = code, self.graded.get(student)
        self.run(f"mail/{student}.py", self.graded)

    def do_kill(self):
        self.mend()
        self.term.configure(double=self.chance.choice([20, 30]))
        self.term.hand_in(**self.download)
        before, arguments = self.table(), self.arguments("class")
        class_list = self.term.out / ".grader/class.json"
        listed = class_list.stat().st_ino
        self.term.killed(self.chance.randrange(40), "grade", "sums", *arguments)
        self.term.grade(path="nowhere", status=2)
        if class_list.stat().st_ino == listed:
            assert self.table() == before
        else:
            self.completed(before, self.download)

    def arguments(self, path):
        self.term.override(*(f"{row},,{named},why" for row, _, named in self.overrides.values()))
        self.term.write({"export.csv": export(self.lms)})
        return path, "--out", "marks", "--gradebook", "export.csv"

    def run(self, path, download):
        before, arguments = self.table(), self.arguments(path)
        reports = self.term.reports()
        self.term.run("grade", "sums", *arguments, status=int(self.is_broken))
        if self.is_broken:
            assert self.term.reports() == reports
            return
        self.completed(before, download)
        if self.chance.random() < 0.6:
            self.lms = self.term.gradebook()

    def completed(self, before, download):
        if before and before != self.table():
            self.past.append((before, self.graded))
        self.graded = dict(download)
        self.check_against_a_fresh_folder()
        self.check_typed_marks()

    def table(self, out="marks"):
        if not (self.term.folder / out / "grades.csv").exists():
            return []
        return [{**row, "status": ""} for row in self.term.table(f"{out}/grades.csv")]

    def check_against_a_fresh_folder(self):
        work = dict(self.graded)
        work |= {s: code for s, (code, was) in self.added.items() if was == self.graded.get(s)}
        self.term.hand_in("whole", **work)
        shutil.rmtree(self.term.folder / "fresh", ignore_errors=True)
        rows = [f"{row},,{upload},why" for row, upload, _ in self.overrides.values()]
        self.term.override(*rows, file="fresh/overrides.csv")
        self.term.grade(path="whole", out="fresh")
        assert (self.table(), self.term.marks()) == (self.table("fresh"), self.term.marks("fresh"))

    def check_typed_marks(self):
        filled = self.term.gradebook()
        assert {s: filled[s] for s in self.typed} == {s: self.lms[s] for s in self.typed}

    def check_decisions(self):
        standing = [row for row in self.term.decisions() if not row["ended"]] if self.any() else []
        assert {(r["student"], r["upload"]) for r in standing if r["reason"]} == {
            (student, upload) for student, (_, upload, _) in self.overrides.items()
        }
        with closing(Decisions(self.term.out / ".grader/decisions.sqlite")) as decisions:
            files = {d.student: self.term.out / d.what.file for d in decisions.standing(FileAdded)}
        assert {student: file.read_text() for student, file in files.items()} == {
            student: code for student, (code, _) in self.added.items()
        }

    def any(self):
        return (self.term.out / "history/decisions.csv").exists()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("TERMS", 2))))
def test_a_term(tmp_path, seed):
    player = Player(tmp_path, seed)
    steps = [*STEPS, "undo", "resubmit", *player.chance.choices(STEPS, k=4)]
    for step in player.chance.sample(steps, len(steps)):
        player.log.append(step)
        print(step)
        getattr(player, f"do_{step}")()
        player.check_decisions()
