"""Real `otter run` on the zip that `grader package --target otter` makes."""

import json
import pickle
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from notebooks import solved, unpack_handout
from support import NAME, REPO, grade, grader, solution, write

from grader.course.assignment import load_assignment

pytestmark = pytest.mark.slow


def package(folder, name):
    out = folder / "autograder.zip"
    run = grader("package", name, "--target", "otter", "--out", out)
    assert run.returncode == 0, run.stderr
    assert "student's own process" in " ".join(run.stdout.split())
    return out


def otter_run(autograder, file):
    """What Otter wrote, or None, and how it ended."""
    out = file.parent / "otter"
    out.mkdir()
    command = [sys.executable, "-m", "otter", "run", "-a", autograder, "-o", out, file]
    run = subprocess.run(command, cwd=out, capture_output=True, text=True, timeout=300)
    path = out / "results.json"
    return json.loads(path.read_text()) if path.exists() else None, run


def agreed(folder, name, submissions):
    """Grade {id: {one file}} both ways, and require the same marks."""
    graded, autograder = grade(folder, submissions, name=name), package(folder, name)
    files = [folder / "class" / student / next(iter(f)) for student, f in submissions.items()]
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda file: otter_run(autograder, file), files))
    for student, (results, run) in zip(submissions, runs, strict=True):
        assert run.returncode == 0, run.stderr
        theirs = [(t["name"], t["score"], t["max_score"]) for t in results["tests"] if "score" in t]
        ours = [(q["name"], q["score"], q["max_score"]) for q in graded[student]["questions"]]
        assert theirs == ours
    return graded, {student: run[0] for student, run in zip(submissions, runs, strict=True)}


def test_marks_agree(tmp_path):
    name = NAME
    assignment = load_assignment(REPO, name)
    blank = (unpack_handout(tmp_path / "handout", name) / f"{name}.ipynb").read_text()
    last = assignment.config.functions(assignment.config.marking_order()[-1])
    wrong = assignment.reference.read_text(encoding="utf-8") + "".join(
        f"\n\ndef {function.partition('.')[0]}(*args, **kwargs):\n    return -7\n"
        for function in last
    )
    submissions = {
        "correct": {f"{name}.ipynb": solved(blank, assignment)},
        "wrong": {f"{name}.py": wrong},
        "blank": {f"{name}.ipynb": blank},
    }
    graded, _ = agreed(tmp_path, name, submissions)
    scores = [graded[student]["score"] for student in submissions]
    assert assignment.config.points == scores[0] > scores[1] > scores[2] == 0


class Touches:
    """Makes a file if it is ever unpickled."""

    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return open, (self.path, "w")


def test_accidents_partial_credit_and_hidden_detail(tmp_path):
    source = solution(
        top="# café",
        mse_gradient="return X.T @ (predict(theta, X) - y) / len(y)",
        design_matrix="import os; os._exit(0)",
        normal_equations="""
            if len(y) > 12:
                raise ValueError("hidden input " + str(len(y)))
            return np.linalg.solve(X.T @ X, X.T @ y)
        """,
    )
    export = tmp_path / "export.zip"
    with zipfile.ZipFile(export, "w") as archive:
        archive.writestr(f"{NAME}.py", source.encode("cp1252"))
        archive.writestr(".OTTER_LOG", pickle.dumps(Touches(tmp_path / "unpickled")))
    graded, results = agreed(tmp_path, NAME, {"s": {"export.zip": export.read_bytes()}})
    assert 0 < graded.question("s", "mse_gradient")["score"] < 14
    assert graded.question("s", "gradient_descent")["carried_forward"]
    assert "hidden input" in json.dumps(graded["s"])
    assert "hidden input" not in json.dumps(results["s"])
    [visible] = [
        test["output"] for test in results["s"]["tests"] if test["visibility"] == "visible"
    ]
    assert "half" in visible and "hidden check" not in visible
    assert not (tmp_path / "unpickled").exists()


def test_a_fault_is_not_a_zero(tmp_path):
    broken = tmp_path / "broken.zip"
    with zipfile.ZipFile(package(tmp_path, NAME)) as good, zipfile.ZipFile(broken, "w") as bad:
        for name in good.namelist():
            hidden = name.endswith("/test_hidden.py")
            bad.writestr(name, "import no_such_module\n" if hidden else good.read(name))
    file = write(tmp_path / "work", {f"{NAME}.py": solution()}) / f"{NAME}.py"
    results, run = otter_run(broken, file)
    assert results is None and run.returncode != 0
    assert "No mark was given" in run.stderr and "no_such_module" in run.stderr
