"""Writes format1.zip: a made-up course with an output folder as the first release left it.

python tests/store/released/make.py CHECKOUT_OF_THAT_RELEASE
"""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "helpers"))
from term import BAD_DOUBLE, BAD_SQUARE, RIGHT, SIGNED, Term, export  # noqa: E402

HEADER = "student,question,mark,reason\n"


def play(term, checkout):
    def grade(path, *options):
        command = [sys.executable, "-B", "-m", "grader", "grade", "sums", path, "--out", "marks"]
        environment = {**os.environ, "PYTHONPATH": str(checkout)}
        options = "--gradebook", "export.csv", *options
        subprocess.run([*command, *options], cwd=term.folder, env=environment, check=True)

    cells = dict.fromkeys(["one", "two", "three", "four", "five", "late"], "")
    term.hand_in(one=RIGHT, two=BAD_DOUBLE, three=SIGNED, four=BAD_SQUARE, five=BAD_SQUARE)
    term.write({"export.csv": export(cells), "four.py": RIGHT, "late.py": BAD_DOUBLE})
    grade("class")
    term.write({"marks/overrides.csv": HEADER + "two,double,20,half right\n"})
    term.write({"appeals.csv": HEADER + "five,total,55,on appeal\n"})
    grade("four.py", "--overrides", "appeals.csv")
    term.suite("[3, -4]")
    grade("class", "--reveal")
    grade("late.py")
    for name in ("four.py", "late.py"):
        (term.folder / name).unlink()


with tempfile.TemporaryDirectory() as scratch:
    play(term := Term(Path(scratch)), Path(sys.argv[1]).resolve())
    # The one path in it that says where it was made. The tests put the real one back.
    store = sqlite3.connect(term.out / ".grader/store.sqlite", isolation_level=None)
    store.execute("UPDATE notes SET value = ? WHERE key = 'overrides'", [b'"/term/appeals.csv"'])
    store.execute("VACUUM")
    store.close()
    shutil.make_archive(str(Path(__file__).with_name("format1")), "zip", scratch)
