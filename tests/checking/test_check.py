"""`grader check` and plain pytest, in a handout."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from support import CORRECT, HALVED, NAME, NOT_POSIX, grader, new_environment, solution, write

# pip and setuptools, which a student's environment has and the test's does not.
PIP_ITSELF = 25e6


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handout")
    assert grader("handout", NAME, "--out", folder).returncode == 0
    config = folder / "assignment.yaml"
    config.write_text(config.read_text() + "limits: {seconds: 2}\n")
    return folder


@pytest.fixture
def handout(original, tmp_path):
    return shutil.copytree(original, tmp_path / "my work")


def check(handout, source, *options, **how):
    write(handout, {f"{NAME}.py": source})
    run = grader("check", *options, cwd=handout, **how)
    run.words = " ".join(run.stdout.split())
    return run


@pytest.mark.slow
def test_a_new_environment_needs_one_install(handout, tmp_path):
    python = new_environment(tmp_path / "venv", "-r", "requirements.txt", cwd=handout)
    template = (handout / f"{NAME}.py").read_text(encoding="utf-8")
    for source, status, said in (
        (template, 1, "not written"),
        (CORRECT, 0, "Hidden"),
        (HALVED, 1, "exactly half"),
    ):
        write(handout, {f"{NAME}.py": source})
        for command in (["grader", "check"], ["pytest"]):
            run = subprocess.run(
                [python, "-m", *command], cwd=handout, capture_output=True, text=True
            )
            assert (run.returncode, said in run.stdout) == (status, True), run.stdout + run.stderr
    # That install has no IPython, which a notebook's kernel would have brought.
    write(handout, {f"{NAME}.py": "%time 1\n" + CORRECT})
    run = subprocess.run([python, "-m", "grader", "check"], cwd=handout, capture_output=True)
    assert (run.returncode, b"pip install ipython" in b" ".join(run.stdout.split())) == (0, True)
    files = [path for path in (tmp_path / "venv").rglob("*") if not path.is_symlink()]
    assert sum(path.stat().st_size for path in files) < 150e6 - PIP_ITSELF
    files = list(python.parents[1].glob("lib/*/site-packages/*"))
    assert len(files) > 10
    assert not [
        path for path in files if path.name.startswith(("otter", "jupyter_core", "ipykernel"))
    ]


def test_a_wrong_helper_is_blamed_and_not_its_caller(handout):
    run = check(handout, HALVED, "-q", "gradient_descent")
    assert "Fix `mse_gradient` first" in run.words
    assert "half" not in run.words
    assert "predict" not in run.words


def test_prints_and_the_revision_are_shown(handout):
    run = check(
        handout,
        solution(top="print('hello')\n", variance="print('x is', x); return x.var() * 0"),
        "-q",
        "mse",
    )
    revision = json.loads((handout / "support/handout.json").read_text())["revision"]
    assert (run.returncode, "| hello" in run.stdout, revision in run.stdout) == (0, True, True)
    assert "| x is [" in check(handout, solution(variance="print('x is', x)")).stdout


def test_a_mistyped_question_gets_the_nearest_name(handout):
    run = check(handout, CORRECT, "-q", "mse_grad")
    assert (run.returncode, "Did you mean 'mse_gradient'?" in run.stderr) == (2, True)


def test_forbidden_calls_and_missing_packages_are_reported(handout):
    source = solution(normal_equations="return np.linalg.lstsq(X, y, rcond=None)[0]")
    run = check(handout, source + "def plot():\n    import os, seaborn as sns\n    import pandas\n")
    assert "It calls `numpy.linalg.lstsq`" in run.words
    assert "line 21" in run.words
    assert run.words.count("does not have") == run.words.count("does not have seaborn") == 1


def test_it_finds_the_notebook_or_takes_a_file(handout):
    notebook = {"cells": [{"cell_type": "code", "source": HALVED}]}
    write(handout, {f"{NAME}.ipynb": json.dumps(notebook), "export.zip": b"an earlier export"})
    assert "exactly half" in grader("check", cwd=handout).stdout
    assert "name it" in check(handout, CORRECT).stderr
    assert grader("check", f"{NAME}.py", cwd=handout).returncode == 0
    assert grader("check", handout / f"{NAME}.ipynb", cwd=handout.parent).returncode == 1


def test_outside_a_handout(tmp_path):
    run = grader("check", cwd=tmp_path)
    assert (run.returncode, "handout's folder" in run.stderr) == (2, True)


def test_without_posix_and_in_a_cp1252_terminal(handout, tmp_path):
    write(tmp_path, {"windows/sitecustomize.py": NOT_POSIX})
    source = solution(
        design_matrix="while True: pass",
        normal_equations="import os; os._exit(3)",
        variance="print('θ → é'); return 0 * x[0] + 41",
    )
    env = {"PYTHONPATH": str(tmp_path / "windows"), "PYTHONIOENCODING": "cp1252"}
    run = check(handout, source, env=env)
    assert (run.returncode, run.stderr) == (1, "")
    for said in ("ran out of time", "exit status 3", "| ? ?", "FAIL variance", "ok mse_gradient"):
        assert said in run.words


def test_pytest_runs_the_code_in_its_own_process(handout):
    write(handout, {f"{NAME}.py": solution(predict="answer = 6 * 7\nraise KeyError('here')")})
    command = [sys.executable, "-m", "pytest", "-x", "--pdb", "-k", "predict"]
    run = subprocess.run(
        command, cwd=handout, input="p answer\nq\n", capture_output=True, text=True, env=os.environ
    )
    assert "(Pdb) 42" in run.stdout
