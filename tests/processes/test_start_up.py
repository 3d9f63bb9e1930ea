"""NumPy's threads can be limited only before it is imported, so no command may import it early."""

import pytest
from support import NAME, REPO, grader, write

WATCH = """
import os, sys

def hear(event, arguments):
    if event == "import" and arguments[0] == "numpy":
        print("threads:", os.environ["OPENBLAS_NUM_THREADS"], file=sys.stderr)

if sys.orig_argv[1:3] == ["-m", "grader"]:
    sys.addaudithook(hear)
"""
FILE = REPO / "examples/class/all_correct.py"


@pytest.mark.parametrize("command", ["check", "grade", "explain", "handout"])
def test_numpy_is_imported_with_one_thread(tmp_path, command):
    write(tmp_path, {"watch/sitecustomize.py": WATCH})
    folder, arguments = {
        "check": (REPO / "assignments" / NAME, [FILE]),
        "grade": (REPO, [NAME, FILE, "--out", tmp_path / "out"]),
        "explain": (REPO, [NAME, FILE]),
        "handout": (REPO, [NAME, "--out", tmp_path / "out"]),
    }[command]
    env = {"PYTHONPATH": str(tmp_path / "watch"), "OPENBLAS_NUM_THREADS": "2"}
    run = grader(command, *arguments, cwd=folder, env=env)
    assert run.returncode == 0, run.stderr
    assert [line for line in run.stderr.split("\n") if "threads:" in line] == ["threads: 1"]
