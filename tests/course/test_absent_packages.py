"""On a machine that lacks an allowed package, commands say what to install and blame no code."""

import subprocess

import pytest
from support import REPO, grader, new_environment, write

pytestmark = pytest.mark.slow

INSTALL = "pip install pandas`"
MEAN = "def mean(x):\n    return {}\n"
CENTRE = "def centre(x):\n    return [each - mean(x) for each in x]\n"
PLAIN = MEAN.format("sum(x) / len(x)") + CENTRE
ON_TOP = "import pandas as pd\n" + MEAN.format("pd.Series(x).sum() / len(x)") + CENTRE
INSIDE = "def mean(x):\n    from pandas import Series\n    return Series(x).sum() / len(x)\n"
MISTAKE = '@mistake("mean", "top", hint="")\ndef top(x):\n    import pandas\n    return max(x)\n'


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """The engine alone, without pandas or SciPy."""
    return new_environment(tmp_path_factory.mktemp("bare") / "venv", "--no-compile", REPO)


@pytest.fixture
def run(python, tmp_path):
    assert grader("new", "hw", cwd=tmp_path).returncode == 0

    def command(*words, added=None):
        for name, text in (added or {}).items():
            with open(tmp_path / name, "a") as file:
                file.write(text)
        done = subprocess.run(
            [python, "-m", "grader", *words], cwd=tmp_path, capture_output=True, text=True
        )
        return done.returncode, done.stdout + done.stderr

    with open(tmp_path / "assignments/hw/assignment.yaml", "a") as file:
        file.write("packages: [pandas, PyYAML]\n")
    return command


VERIFY = "verify", "--seeds", "1"
PACKAGE = "package", "hw", "--out", "a.zip"
HANDOUT = "handout", "hw", "--out", "h.zip"


def test_a_package_that_nothing_needs_stops_nothing(run):
    status, said = run(*VERIFY)
    assert (status, INSTALL in said, "warn" in said) == (0, True, True), said
    assert (run(*PACKAGE)[0], run(*HANDOUT)[0]) == (0, 0)


def test_an_alternative_is_not_tried_and_a_wrong_one_still_fails(run):
    untried = {
        "on_top": ON_TOP,
        "inside": INSIDE + CENTRE,
        "unused": "import os, pandas\n" + PLAIN,
        "by_name": MEAN.format("__import__('pan' + 'das').Series(x).sum() / len(x)") + CENTRE,
    }
    added = {f"solutions/hw/alternatives/{name}.py": text for name, text in untried.items()}
    status, said = run(*VERIFY, added=added)
    assert (status, "FAIL" in said, "fails" in said) == (1, False, False), said
    assert all(f"{name}.py was not tried" in said for name in untried)
    assert said.count(INSTALL) == len(untried) + 1
    wrong = {"solutions/hw/alternatives/other.py": ON_TOP.replace("pandas", "not_allowed")}
    assert "other.py fails" in run(*VERIFY, added=wrong)[1]


def test_a_mistake_is_not_called_stale(run, tmp_path):
    status, said = run(*VERIFY, added={"solutions/hw/mistakes.py": MISTAKE})
    assert (status, "FAIL" in said, "mean/top (top) was not tried" in said) == (1, False, True)
    status, said = run(*PACKAGE)
    assert (status, INSTALL in said, "Stale" in said) == (0, True, False), said
    status, said = run(*HANDOUT)
    assert (status, INSTALL in said, (tmp_path / "h.zip").exists()) == (1, True, False)


@pytest.mark.parametrize(
    ("file", "text"),
    [("hw.py", INSIDE), ("mistakes.py", "import pandas"), ("test_hidden.py", "import pandas")],
)
def test_the_courses_own_code_is_not_called_wrong(run, file, text):
    added = {f"solutions/hw/{file}": text}
    for status, said in (run(*VERIFY, added=added), run(*PACKAGE), run(*HANDOUT)):
        assert (status, INSTALL in said) == (1, True), said
        assert not any(word in said for word in ("FAIL", "fails", "cannot be")), said


def test_an_answer_that_cannot_be_run_is_not_handed_out(run):
    status, said = run(*HANDOUT, added={"assignments/hw/hw.py": INSIDE})
    assert (status, INSTALL in said, "hw.py may hold answers" in said) == (1, True, True)


def test_a_student_is_not_marked_down(run, tmp_path):
    works = {"ours": ON_TOP, "theirs": ON_TOP.replace("pandas", "not_allowed"), "right": PLAIN}
    write(tmp_path / "class", {f"{name}.py": work for name, work in works.items()})
    status, said = run("grade", "hw", "class", "--out", "out")
    rows = [line.split(",")[:3] for line in (tmp_path / "out/grades.csv").read_text().split()]
    assert (status, INSTALL in said) == (1, True)
    assert [row[:2] for row in rows[1:]] == [
        ["ours", "grader_error"],
        ["right", "graded"],
        ["theirs", "graded"],
    ]
