"""Hidden suites are ordinary pytest, on a course that the engine has never seen."""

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
