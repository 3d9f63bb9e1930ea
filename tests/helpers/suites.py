"""Small courses around a given hidden suite, and real pytest's verdict on the same cases."""

import json
import os
import re
import subprocess
import sys

from support import grade, write

QUESTIONS = "fgh"
RIGHT = """\
def f(x):
    return 2 * x

def g(x):
    return x + 1

def h(x):
    return x - 3

def root(x):
    if x < 0:
        raise ValueError("negative")
    return x ** 0.5

class Box:
    def __init__(self, x):
        self.x = f(x)
"""
IMPORTS = """\
import functools, itertools, os, random, types, unittest
from pathlib import Path
import numpy as np
import pytest
from grader import assert_close
question = pytest.mark.question
"""
# None of the grader's running of cases: the student's file is simply imported.
ORACLE = """
import json, pytest, answer, hw

failed = {}

@pytest.fixture(scope="session")
def student():
    return answer

@pytest.fixture(scope="session")
def reference():
    return hw

def pytest_collection_modifyitems(items):
    for item in items:
        item.user_properties.append(("question", item.get_closest_marker("question").args[0]))

def pytest_runtest_logreport(report):
    if not report.passed:
        failed[report.nodeid.partition("::")[2]] = dict(report.user_properties)["question"]

def pytest_sessionfinish():
    with open("failed.json", "w") as file:
        json.dump(failed, file)
"""


def with_body(name, body):
    """The right answer, with one function replaced."""
    return re.sub(rf"(def {name}\(x\):\n)(    .*\n)+", lambda old: f"{old[1]}    {body}\n", RIGHT)


def course(folder, suite, questions="f: {points: 10}", public=None, **private):
    """A course with one assignment, `hw`. `private` holds further modules of the staff's."""
    handout = {"assignment.yaml": f"title: T\nquestions: {{{questions}}}\n", "hw.py": ""}
    if public:
        handout["test_public.py"] = IMPORTS + public
    staff = {"hw": RIGHT, "test_hidden": IMPORTS + suite, **private}
    staff = {f"{name}.py": text for name, text in staff.items()}
    return write(folder, {"assignments/hw": handout, "solutions/hw": staff})


def graded_by(folder, students, *options):
    return grade(folder, students, *options, course=folder, name="hw")


def failed_here(graded, student):
    """{case: its question} for the hidden cases that the student failed."""
    assert graded[student]["status"] == "graded", graded[student]["problem"]
    questions = graded[student]["questions"]
    return {f["case"]: q["name"] for q in questions for f in q["hidden"]["failures"]}


def failed_in_pytest(folder, suite, answer):
    """The same, by pytest alone."""
    files = {"conftest.py": ORACLE, "hw.py": RIGHT, "answer.py": answer}
    write(folder, {**files, "test_hidden.py": IMPORTS + suite})
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--tb=line", "-c", os.devnull, "--rootdir=."]
        + ["--confcutdir=.", "-p", "no:cacheprovider", "test_hidden.py"],
        cwd=folder,
        env={**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert run.returncode in (0, 1), run.stdout + run.stderr
    return json.loads((folder / "failed.json").read_text())
