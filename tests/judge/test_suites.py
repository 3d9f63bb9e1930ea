"""Hidden suites are ordinary pytest, on a course that the engine has never seen."""

import re
import subprocess
import sys

import pytest
from support import NOT_POSIX, grade, write

REFERENCE = """
import numpy as np

CHOICE = "b"

def double(x):
    return 2 * np.asarray(x)

def root(x):
    if x < 0:
        raise ValueError("negative")
    return x ** 0.5

def slope(f, x):
    return (f(x + 1) - f(x - 1)) / 2

def total(path):
    return float(np.loadtxt(path).sum())

def sort(items):
    items.sort()

class Mean:
    def fit(self, y):
        self.value_ = float(np.mean(y))
        return self

    def predict(self, n):
        return [self.value_] * n
"""
SUITE = """
import numpy as np
import pytest
from grader import assert_close, count_lines

SEEN = []

@pytest.fixture
def vector(rng):
    return rng.normal(size=4)

@pytest.fixture(scope="module")
def fitted(student):
    yield student.Mean().fit([1, 2, 6])

@pytest.mark.question("double")
def test_fixture(student, reference, vector):
    assert_close(student.double(vector), reference.double(vector))

@pytest.mark.question("double")
@pytest.mark.parametrize("items", [[1, 2]])
def test_changes_its_parameter(student, items):
    items.append(3)
    assert list(student.double(items)) == [2, 4, 6]

@pytest.mark.question("double")
def test_keeps_state(student):
    SEEN.append(student.double(1))
    assert SEEN == [2]

@pytest.mark.question("double")
def test_more_than_a_comparison(student):
    answer = student.double([1])
    assert_close(answer, [2])
    assert not isinstance(answer, tuple)

@pytest.mark.question("vectorised")
def test_lines(student):
    assert count_lines(student.double, np.ones(500)) <= count_lines(student.double, np.ones(5)) + 9

@pytest.mark.question("root")
class TestRoot:
    def test_raises(self, student):
        assert not hasattr(self, "seen")
        self.seen = True
        with pytest.raises(ValueError, match="negative"):
            student.root(-1)

    def test_value(self, student, tmp_path):
        assert student.root(9) == pytest.approx(3)

@pytest.mark.question("slope")
def test_function_as_argument(student):
    assert_close(student.slope(lambda x: x * x, 3), 6)

@pytest.mark.question("total")
def test_data_file(student, tmp_path):
    assert_close(student.total("numbers.txt"), 6)
    (tmp_path / "hidden.txt").write_text("4 5")
    assert_close(student.total(tmp_path / "hidden.txt"), 9)

@pytest.mark.question("sort")
def test_in_place(student):
    items = [2, 1]
    student.sort(items)
    assert items == [1, 2]

@pytest.mark.question("Mean")
def test_method(fitted):
    assert_close(fitted.predict(2), [3, 3])

@pytest.mark.question("Mean")
def test_attribute(student, fitted):
    assert isinstance(fitted, student.Mean)
    assert fitted.fit([1, 2, 6]) is fitted
    assert fitted.value_ == 3

@pytest.mark.question("CHOICE")
def test_constant(student):
    if student.CHOICE == "skip me":
        pytest.skip()
    assert student.CHOICE == "b"
"""
CONFIG = """
title: Other
questions:
  double: {points: 8}
  vectorised: {points: 1, functions: [double]}
  root: {points: 2}
  slope: {points: 1}
  total: {points: 1}
  sort: {points: 1, may_change_arguments: true}
  Mean: {points: 2}
  CHOICE: {points: 1}
"""
CHANGES = {
    "tuple": ("2 * np.asarray(x)", "tuple(2 * np.asarray(x)) if np.ndim(x) else 2 * x"),
    "loop": ("2 * np.asarray(x)", "[2 * item for item in x] if np.ndim(x) else 2 * x"),
    "other_error": ("ValueError", "KeyError"),
    "greedy": ("return (f(x + 1)", "return (f(np.ones(10**6))[0] + f(x + 1)"),
    "median": ("np.mean(y)", "np.median(y)"),
    "skipper": ('"b"', '"skip me"'),
    "copy": ("items.sort()", "return sorted(items)"),
}


def make_course(folder, config=CONFIG, suite=SUITE):
    public = {"assignment.yaml": config, "other.py": "", "numbers.txt": "1 2 3"}
    private = {"other.py": REFERENCE, "test_hidden.py": suite}
    return write(folder, {"assignments/other": public, "solutions/other": private})


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = make_course(tmp_path_factory.mktemp("other"))
    submissions = {name: REFERENCE.replace(*change) for name, change in CHANGES.items()}
    submissions |= {"a_first": REFERENCE, "z_last": REFERENCE}
    return grade(folder, submissions, "--jobs", 1, course=folder, name="other")


def test_nothing_leaks_from_one_student_to_the_next(graded):
    assert graded["a_first"]["score"] == graded["z_last"]["score"] == 17


@pytest.mark.parametrize(
    ("student", "question", "score"),
    [
        ("tuple", "double", 6),
        ("loop", "vectorised", 0),
        ("other_error", "root", 1),
        ("greedy", "slope", 0),
        ("median", "Mean", 0),
        ("skipper", "CHOICE", 0),
        ("copy", "sort", 0),
    ],
)
def test_each_kind_of_case_can_fail(graded, student, question, score):
    assert graded.lost(student) == {question}
    assert graded.question(student, question)["score"] == score


@pytest.mark.parametrize(("setting", "distinct"), [("", 1), ("inputs: per_student", 2)])
def test_inputs_are_shared_unless_asked_for(tmp_path, setting, distinct):
    make_course(tmp_path, CONFIG + setting)
    wrong = REFERENCE.replace("2 * np", "3 * np")
    graded = grade(
        tmp_path, {"a": wrong, "b": wrong, "c": REFERENCE}, course=tmp_path, name="other"
    )
    inputs = {graded.question(s, "double")["hidden"]["failures"][0]["inputs"][0] for s in "ab"}
    assert (len(inputs), graded["c"]["score"]) == (distinct, 17)


def test_a_machine_that_cannot_fork_gives_the_same_marks(tmp_path):
    write(make_course(tmp_path), {"windows/sitecustomize.py": NOT_POSIX})
    submissions = {"a": REFERENCE, "b": REFERENCE.replace(*CHANGES["tuple"]), "c": REFERENCE}
    how = {"course": tmp_path, "name": "other", "env": {"PYTHONPATH": str(tmp_path / "windows")}}
    graded = grade(tmp_path, submissions, "--unconfined", **how)
    assert [graded[student]["score"] for student in "abc"] == [17, 15, 17]


def test_the_salt_decides_the_inputs(tmp_path):
    seen = []
    for place, salt in (("a", "pepper"), ("b", "pepper\r\n"), ("c", "sugar")):
        course = write(make_course(tmp_path / place), {"solutions/other/salt": salt})
        graded = grade(
            course, {"s": REFERENCE.replace("2 * np", "3 * np")}, course=course, name="other"
        )
        seen.append(graded.question("s", "double")["hidden"]["failures"][0]["inputs"])
    assert seen[0] == seen[1] != seen[2]


SMALL_CONFIG = "title: Other\nquestions: {double: {points: 1}}"
SMALL_SUITE = """
import io, multiprocessing, os, sys, pytest
{top}

@pytest.mark.question("double")
def test_it(student):
    assert student.double(1) == 2
    assert {also}
"""


def grade_small(folder, top="", also="True", conftest=""):
    make_course(folder, SMALL_CONFIG, SMALL_SUITE.format(top=top, also=also))
    write(folder, {"solutions/other/conftest.py": conftest})
    return grade(folder, {"a": REFERENCE}, course=folder, name="other")


def test_a_conftests_hooks_around_the_whole_run_are_called_in_pytests_order(tmp_path):
    conftest = f"""
import os, pytest

def note(what):
    os.environ["SO_FAR"] = what
    with open({str(tmp_path / "log")!r}, "a") as log:
        log.write(what + " ")

@pytest.hookimpl(specname="pytest_cmdline_main", hookwrapper=True)
def pytest_around_main():
    note("around")
    outcome = yield
    note(f"ended={{outcome.get_result():d}}")

def pytest_cmdline_main(config):
    note("main")

@pytest.hookimpl(wrapper=True)
def pytest_runtestloop(session):
    note(f"loop={{len(session.items)}}")
    result = yield
    note(f"looped={{result}}")
    return result

def pytest_sessionfinish(session):
    note(f"finish={{session.exitstatus:d}}")
    pytest.exit("enough")
"""
    graded = grade_small(tmp_path, also="os.environ['SO_FAR'] == 'loop=1'", conftest=conftest)
    assert (graded["a"]["score"], graded.run.returncode) == (1, 0)
    ours = (tmp_path / "log").read_text()
    assert ours == "around main loop=1 looped=True finish=0 ended=0 "

    plain = {"conftest.py": conftest, "test_it.py": "def test_it(): pass"}
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=write(tmp_path / "plain", plain))
    assert (tmp_path / "log").read_text() == ours * 2


@pytest.mark.parametrize(
    ("conftest", "said"),
    [
        ("def pytest_sessionfinish(): 1 / 0", "could not finish: conftest.py, line 1: ZeroDiv"),
        ("def pytest_runtestloop(): return True", "pytest_runtestloop must return None"),
    ],
)
def test_a_hook_that_fails_or_takes_over_is_a_fault_without_a_traceback(tmp_path, conftest, said):
    run = grade_small(tmp_path, conftest=conftest).run
    assert (said in run.stderr, "Traceback" in run.stderr) == (True, False), run.stderr


@pytest.mark.parametrize(
    ("top", "also"),
    [
        ("TYPED = sys.stdin = io.StringIO('2')", "sys.stdin is TYPED and not TYPED.closed"),
        (
            "multiprocessing.set_start_method('spawn')",
            "multiprocessing.get_start_method() == 'spawn'",
        ),
        ("", "multiprocessing.parent_process() is None"),
    ],
)
def test_a_case_meets_the_process_as_its_file_left_it(tmp_path, top, also):
    assert grade_small(tmp_path, top, also)["a"]["score"] == 1


def test_calling_a_suites_function_adds_few_lines_to_a_count(tmp_path):
    also = "count_lines(student.slope, abs, 3) < 30"
    assert grade_small(tmp_path, "from grader import count_lines", also)["a"]["score"] == 1


def test_ctrl_c_at_the_moment_of_a_fork_stops_the_run(tmp_path):
    interrupt = "lambda: signal.raise_signal(signal.SIGINT)"
    run = grade_small(
        tmp_path, f"import signal; os.register_at_fork(after_in_parent={interrupt})"
    ).run
    assert (run.returncode, "Exception ignored" in run.stderr) == (130, False), run.stderr


@pytest.mark.parametrize(
    "line", ["import not_here\xa0as\xa0it", "c = '#f00'; import not_here as it"]
)
def test_an_allowed_package_that_the_machine_lacks_costs_no_marks(tmp_path, line):
    suite = SMALL_SUITE.format(top="", also="True")
    make_course(tmp_path, SMALL_CONFIG + "\npackages: [not_here]", suite)
    code = f"{line}\ndef double(x):\n    return it.double(x)\n"
    graded = grade(tmp_path, {"a": code, "b": REFERENCE}, course=tmp_path, name="other")
    assert (graded["a"]["status"], graded["b"]["score"]) == ("grader_error", 1)


def test_changed_arguments_are_named_in_their_own_order(tmp_path):
    suite = SMALL_SUITE.format(top="", also="student.double(a=[1], b=[1], c=[1], d=[1], e=[1])")
    make_course(tmp_path, SMALL_CONFIG, suite)
    right = "def double(x=1, **lists):\n    return 2\n"
    write(tmp_path, {"solutions/other/other.py": right})
    wrong = right.replace("return", "[each.clear() for each in lists.values()]; return")
    graded = grade(tmp_path, {"a": wrong}, course=tmp_path, name="other")
    [failure] = graded.question("a", "double")["hidden"]["failures"]
    assert re.findall(r"caller's (\w) is", failure["message"]) == list("abcde")
