"""Drives the real command. Every submission in these tests is made up."""

import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

REPO = Path(__file__).resolve().parents[2]
NAME = "linear_regression"
WITHOUT_LANDLOCK = (sys.executable, str(Path(__file__).with_name("without_landlock.py")))
ASSIGNMENTS = sorted(path.parent.name for path in REPO.glob("assignments/*/assignment.yaml"))

# A correct answer in which later functions call earlier ones, as most students' do.
CORRECT = """\
import numpy as np


def design_matrix(x):
    return np.column_stack([np.ones(len(x)), x])


def predict(theta, X):
    return X @ theta


def mse(theta, X, y):
    return np.mean((predict(theta, X) - y) ** 2)


def mse_gradient(theta, X, y):
    return 2 / len(y) * X.T @ (predict(theta, X) - y)


def normal_equations(X, y):
    return np.linalg.solve(X.T @ X, X.T @ y)


def gradient_descent(theta0, X, y, learning_rate, steps):
    theta = np.array(theta0, dtype=float)
    losses = [mse(theta, X, y)]
    for _ in range(steps):
        theta = theta - learning_rate * mse_gradient(theta, X, y)
        losses.append(mse(theta, X, y))
    return theta, np.array(losses)


def covariance(x, y):
    return np.mean((x - np.mean(x)) * (y - np.mean(y)))


def variance(x):
    return np.mean((x - np.mean(x)) ** 2)


def simple_regression(x, y):
    slope = covariance(x, y) / variance(x)
    return np.mean(y) - slope * np.mean(x), slope


def worked_example():
    return {"cov": 14 / 3, "var": 8 / 3, "theta0": 0.25, "theta1": 1.75}
"""
# What Windows lacks. `subprocess` itself needs some of it on this system, so it is imported first.
NOT_POSIX = """
import os, signal, socket, subprocess, sys, select
for name in "fcntl resource pwd grp termios pty pyseccomp grader.sandbox.confine.kernel".split():
    sys.modules[name] = None
for module, names in (
    (os, "fork forkpty killpg setsid geteuid sched_getaffinity sysconf pread"),
    (signal, "alarm setitimer SIGALRM SIGPROF pthread_kill"),
    (socket, "AF_UNIX send_fds"),
    (select, "poll epoll"),
):
    for name in names.split():
        delattr(module, name)
"""


def solution(top="", end="", **bodies):
    """The correct answer with some functions' bodies replaced, and code before or after it."""
    source = CORRECT
    for name, body in bodies.items():
        indented = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ") + "\n"
        pattern = rf"(def {name}\(.*\n)(?:    .*\n)+"
        source, found = re.subn(pattern, lambda m, text=indented: m[1] + text, source)
        assert found == 1
    return textwrap.dedent(top).lstrip("\n") + "\n" * bool(top) + source + textwrap.dedent(end)


HALVED = solution(mse_gradient="return X.T @ (X @ theta - y) / len(y)")


def require(condition, reason):
    """Skip on a machine that lacks something, but never in CI."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def grader(*args, cwd=REPO, env=None, prefix=(), timeout=300):
    return subprocess.run(
        [*prefix, sys.executable, "-m", "grader", *map(str, args)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
    )


def new_environment(folder, *requirements, cwd=None):
    """A virtual environment with nothing but what pip is asked for. Returns its Python."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    python = folder / "bin" / "python"
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "-q"]
    subprocess.run([*pip, *requirements], check=True, cwd=cwd)
    return python


def write(folder, files):
    """Write {relative name: text, bytes or another such dict}."""
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            path.mkdir(exist_ok=True)
            write(path, content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(folder)


def copy_course(folder, name=NAME, settings=""):
    """A course with one of this repository's assignments; `settings` is added to its YAML."""
    for side in ("assignments", "solutions"):
        ignore = shutil.ignore_patterns("*-pytest-*.pyc")
        shutil.copytree(REPO / side / name, folder / side / name, ignore=ignore)
    with open(folder / "assignments" / name / "assignment.yaml", "a") as file:
        file.write("\n" + settings + "\n")
    return folder


class Graded:
    """What one run of `grader grade` wrote. `graded["id"]` is that student's result."""

    def __init__(self, run, out):
        self.run, self.out = run, out

    def __getitem__(self, student):
        path = self.out / "results" / f"{student}.json"
        assert path.exists(), self.run.stdout + self.run.stderr
        return json.loads(path.read_text(encoding="utf-8"))

    def question(self, student, name):
        return next(q for q in self[student]["questions"] if q["name"] == name)

    def lost(self, student):
        """The questions on which marks were lost."""
        assert self[student]["status"] == "graded", self[student]["problem"]
        return {q["name"] for q in self[student]["questions"] if q["score"] < q["max_score"]}

    def feedback(self, student):
        return (self.out / "feedback" / f"{student}.html").read_text(encoding="utf-8")


def grade(folder, submissions, *options, course=REPO, name=NAME, **how):
    """Grade a class: {id: the source of NAME.py, or a dict of files}. One run serves many tests."""
    files = {
        student: work if isinstance(work, dict) else {f"{name}.py": work}
        for student, work in submissions.items()
    }
    path, out = write(folder / "class", files), folder / "out"
    return Graded(
        grader("grade", name, path, "--out", out, "--course", course, *options, **how), out
    )
