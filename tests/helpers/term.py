"""A small made-up course with an output folder, for tests that run `grade` many times."""

import csv
import json
import shutil
import subprocess
import sys

from support import grader, write

CONFIG = "title: Sums\nquestions:\n  double: {{points: {}}}\n  square: {{points: {}}}\n"
SUITE = """\
import pytest
from grader import assert_close
{top}

@pytest.mark.question("double")
def test_double(student, reference):
    assert_close(student.double(3.5), reference.double(3.5))

@pytest.mark.question("square")
def test_square(student, reference):
    for x in {inputs}:
        assert_close(student.square(x), reference.square(x))
"""
ANSWER = "def double(x):\n    return {}\n\n\ndef square(x):\n    return {}\n"
RIGHT = ANSWER.format("x + x", "x * x")
BAD_DOUBLE = ANSWER.format("x + 2", "x * x")
BAD_SQUARE = ANSWER.format("2 * x", "x ** 3")
# Right until the suite tries a negative number.
SIGNED = ANSWER.format("2 * x", "x * abs(x)")
OVERRIDES = "student,question,mark,submitted,upload,reason\n"
# The real command, killed as it is about to move its Nth file into place.
KILLED = """
import itertools, os, sys
from grader.cli import main
moves, last = itertools.count(), int(sys.argv.pop(1))
def hear(event, arguments):
    if event == "os.rename" and "marks/" in str(arguments[1]) and next(moves) == last:
        os.kill(os.getpid(), 9)
sys.addaudithook(hear)
main()
"""


def export(cells):
    """A Canvas gradebook, from {login: their cell}."""
    rows = [
        f'"Example, {login}",{number},,{login},A,{cell}\n'
        for number, (login, cell) in enumerate(cells.items(), 1)
    ]
    head = "Student,ID,SIS User ID,SIS Login ID,Section,Sums (7)\n    Points Possible,,,,,100\n"
    return head + "".join(rows)


class Term:
    """Edits the course, the class and the overrides in one folder, and runs commands there."""

    def __init__(self, folder):
        self.folder, self.out = folder, folder / "marks"
        stub = ANSWER.replace("return {}", "raise NotImplementedError")
        self.write({"assignments/sums/sums.py": stub, "solutions/sums/sums.py": RIGHT})
        self.configure()
        self.suite()

    def write(self, files):
        write(self.folder, files)

    def configure(self, double=40, more=""):
        self.write({"assignments/sums/assignment.yaml": CONFIG.format(double, 100 - double) + more})

    def suite(self, inputs="[3, 5]", top=""):
        self.write({"solutions/sums/test_hidden.py": SUITE.format(top=top, inputs=inputs)})

    def hand_in(self, folder="class", **work):
        shutil.rmtree(self.folder / folder, ignore_errors=True)
        self.write({folder: {s if isinstance(w, dict) else f"{s}.py": w for s, w in work.items()}})

    def override(self, *rows, file="marks/overrides.csv"):
        self.write({file: OVERRIDES + "".join(f"{row}\n" for row in rows)})

    def run(self, *arguments, status=0, **how):
        run = grader(*arguments, cwd=self.folder, **how)
        said = run.stdout + run.stderr
        assert (run.returncode, "Traceback" in said) == (status, False), said
        return said

    def grade(self, *options, path="class", out="marks", **how):
        return self.run("grade", "sums", path, "--out", out, *options, **how)

    def add(self, student, code, *options, **how):
        self.write({f"mail/{student}.py": code})
        said = self.grade(*options, path=f"mail/{student}.py", **how)
        shutil.rmtree(self.folder / "mail")
        return said

    def undo(self, **how):
        return self.run("undo", "marks", **how)

    def killed(self, move, *arguments):
        """Run a command that is killed after it has moved `move` files. False if it ends first."""
        command = [sys.executable, "-c", KILLED, str(move), *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True).returncode == -9

    def table(self, name):
        return list(csv.DictReader((self.folder / name).read_text().splitlines()))

    def marks(self, out="marks"):
        """By student, after checking that grades.csv, results/ and feedback/ agree."""
        rows = self.table(f"{out}/grades.csv")
        marks = {row["student"]: float(row["score"]) if row["score"] else None for row in rows}
        results = [json.loads(p.read_text()) for p in (self.folder / out).glob("results/*")]
        assert {result["student"]: result["score"] for result in results} == marks
        assert {path.stem for path in (self.folder / out).glob("feedback/*")} == marks.keys()
        return marks

    def result(self, student):
        return json.loads((self.out / "results" / f"{student}.json").read_text())

    def gradebook(self):
        rows = self.table("marks/gradebook.csv")[1:]
        return {row["SIS Login ID"]: row["Sums (7)"] for row in rows}

    def decisions(self):
        return self.table("marks/history/decisions.csv")

    def reports(self):
        """The content of each file of the output folder, but for what the folder remembers."""
        return {
            path.relative_to(self.out).as_posix(): path.read_bytes()
            for path in self.out.rglob("*")
            if path.is_file() and not {".grader", "history", "added"} & set(path.parts)
        }
