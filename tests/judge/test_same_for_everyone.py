"""A mark depends on the submission and the course, and never on what else ran."""

import random

import pytest
from suites import RIGHT, course, graded_by, with_body
from support import grader

TWO = "f: {points: 10}, g: {points: 10}"
CARRYING = "f: {points: 10}, g: {points: 10, uses: [f]}"
WRONG_F = with_body("f", "return 3 * x")


def scores(graded, student):
    assert graded[student]["status"] == "graded", graded[student]["problem"]
    return [question["score"] for question in graded[student]["questions"]]


def fault(folder):
    result = graded_by(folder, {"right": RIGHT})["right"]
    assert (result["status"], result["score"]) == ("grader_error", None)
    return result["problem"]


def test_order_size_and_jobs_change_nothing(tmp_path):
    suite = """
random.seed(3)
@pytest.mark.parametrize("case", range(6))
@pytest.mark.parametrize("name", [pytest.param(q, marks=question(q)) for q in "fg"])
def test_it(student, reference, name, case):
    x = random.uniform(-1, 1) + np.random.normal()
    assert getattr(student, name)(x) == getattr(reference, name)(x)
"""
    kinds = [RIGHT, with_body("f", "return 2 * abs(x)"), with_body("g", "return abs(x) + 1")]
    chance, seen = random.Random(0), {}
    for size, jobs in ((1, 1), (7, 1), (9, 3)):
        order = chance.sample([(1 + place) % 3 for place in range(size)], size)
        students = {f"s{place}": f"{kinds[kind]}# {place}\n" for place, kind in enumerate(order)}
        graded = graded_by(course(tmp_path / str(size), suite, TWO), students, "--jobs", jobs)
        for student, kind in zip(students, order, strict=True):
            assert graded[student]["questions"] == seen.setdefault(
                kind, graded[student]["questions"]
            )
    assert [0 < sum(q["score"] for q in seen[kind]) < 20 for kind in range(3)] == [
        False,
        True,
        True,
    ]


@pytest.mark.parametrize(
    "state",
    [
        "SEEN = []\ndef note(): SEEN.append(1); return len(SEEN)",
        "note = itertools.count(1).__next__",
        "def note(): pytest.n = getattr(pytest, 'n', 0) + 1; return pytest.n",
    ],
    ids=["global", "iterator", "library"],
)
def test_nothing_passes_from_one_student_to_the_next(tmp_path, state):
    suite = f"{state}\n@question('f')\ndef test_f(student):\n    assert student.f(0.5) == note()\n"
    graded = graded_by(course(tmp_path, suite), dict.fromkeys("ab", RIGHT), "--jobs", 1)
    assert graded["a"]["score"] == graded["b"]["score"] == 10


# How a case keeps a number, and how a later one reads it, with 1 for none.
CHANNELS = {
    "rebound": ("N = 1\ndef keep(x):\n    global N; N = x", "N"),
    "default": ("def keep(x, box=[1]): box.append(x); return box[-2]", "keep(0)"),
    "attribute": ("def keep(x): keep.n = x", "getattr(keep, 'n', 1)"),
    "closure": (
        "def make(n=1):\n    def keep(x):\n        nonlocal n; n = x\n    return keep, lambda: n\n"
        "keep, read = make()",
        "read()",
    ),
    "cache": ("box = functools.cache(lambda: [1])\ndef keep(x): box().append(x)", "box()[-1]"),
    "object": ("BOX = types.SimpleNamespace(n=1)\ndef keep(x): BOX.n = x", "BOX.n"),
    "array": ("BOX = np.ones((2, 2)).T\ndef keep(x): BOX[0, 1] = x", "BOX[0, 1]"),
    "reference": ("import hw\ndef keep(x): hw.Box.n = x", "getattr(hw.Box, 'n', 1)"),
    "environment": ("def keep(x): os.environ['N'] = str(x)", "float(os.getenv('N', 1))"),
    "library": ("def keep(x): types.n = x", "getattr(types, 'n', 1)"),
    "file": (
        "FILE = Path('../../kept')\ndef keep(x): FILE.write_text(str(x))",
        "(float(FILE.read_text()), FILE.unlink())[0] if FILE.exists() else 1",
    ),
}


@pytest.mark.parametrize("reader", [1, 2], ids=["same question", "another question"])
def test_a_case_meets_what_an_earlier_one_left(tmp_path, reader):
    """It leaves a tolerance, so the reference passes with it or without, on the same inputs."""
    suite, questions = "", []
    for name, (keeping, reading) in CHANNELS.items():
        helper = "import functools, os, types\nimport numpy as np\nfrom pathlib import Path\n"
        helper += f"{keeping}\ndef tolerance(): return {reading}\n"
        course(tmp_path, "", **{f"by_{name}": helper})
        questions += [f"{name}_{number}: {{points: 1}}" for number in range(1, reader + 1)]
        suite += f"""
import by_{name}
@question("{name}_1")
def test_{name}_keeps(student):
    by_{name}.keep(1e-6)
    assert_close(student.f(1), 2)

@question("{name}_{reader}")
def test_{name}_reads(student):
    tolerance = by_{name}.tolerance()
    assert abs(student.g(1) - 2) <= tolerance
"""
    course(tmp_path, suite, ", ".join(reversed(questions)))
    graded = graded_by(tmp_path, {"right": RIGHT, "near": with_body("g", "return x + 1.01")})
    assert graded.lost("right") == set()
    assert graded.lost("near") == {f"{name}_{reader}" for name in CHANNELS}


def test_a_case_that_reads_an_earlier_answer_is_not_recorded(tmp_path):
    suite = """
KEPT = {}
@question("f")
def test_first(student):
    KEPT["answer"] = student.root(4)

@question("f")
def test_second(student):
    assert_close(student.f(1), KEPT["answer"])
"""
    graded = graded_by(course(tmp_path, suite), {"wrong": with_body("root", "return x")})
    assert scores(graded, "wrong") == [5]


def test_a_recorded_case_stops_at_its_first_failure(tmp_path):
    suite = """
@question("f")
@pytest.mark.parametrize("x", [1, 2, 3])
def test_twice(student, x):
    assert_close(student.f(x), 2 * x)
    assert_close(student.f(-x), -2 * x)
"""
    body = "return __import__('os')._exit(1) if x == -2 else 2 * x + (x == 2)"
    assert scores(graded_by(course(tmp_path, suite), {"a": with_body("f", body)}), "a") == [6.67]


def test_a_slip_costs_only_its_own_question(tmp_path):
    suite = """
KEPT = {}
@question("f")
def test_f(student):
    KEPT["busy"] = True
    KEPT["x"] = student.f(2)
    assert KEPT["x"] == 4
    KEPT["busy"] = False

@question("g")
def test_g(student):
    assert not KEPT["busy"] and student.g(KEPT["x"]) == 5
"""
    students = {"wrong": WRONG_F, "crashing": with_body("f", "__import__('os')._exit(1)")}
    graded = graded_by(course(tmp_path, suite, TWO), students)
    assert scores(graded, "wrong") == scores(graded, "crashing") == [0, 10]


def test_an_answer_that_the_suite_keeps_is_the_students_own(tmp_path):
    suite = """
@functools.cache
def both(student):
    return student.f(1), student.g(1)

@question("f")
def test_f(student):
    assert both(student)[0] == 2

@question("g")
def test_g(student):
    assert both(student)[1] == 2

@question("g")
def test_g_again(student):
    assert student.g(0) == 1
"""
    graded = graded_by(course(tmp_path, suite, TWO), {"wrong": with_body("g", "return 1")})
    assert scores(graded, "wrong") == [10, 5]


def test_diagnosis_and_a_second_run_change_no_input(tmp_path):
    suite = """
np.random.seed(5)
SEEN, OWN = [], random.Random(5)

@question("f")
def test_f(student):
    assert student.f(1) == 2

@question("g")
class TestG:
    def test_g(self, student):
        assert not hasattr(self, "seen")
        self.seen = SEEN.append(student.g(np.random.randint(1000) + OWN.randrange(1000)))
        first = np.random.RandomState(5).randint(1000) + random.Random(5).randrange(1000)
        assert SEEN == [first + 1]
"""
    mistakes = """
import numpy as np
from grader import mistake

@mistake("f", "tripled", hint="Twice.")
def tripled(x):
    return 3 * x + 0 * np.random.normal()
"""
    course(tmp_path, suite, CARRYING, mistakes=mistakes)
    through_f = WRONG_F + "def g(x): return f(x) // 2 + 1\n"
    graded = graded_by(tmp_path, {"wrong": WRONG_F, "through_f": through_f})
    assert scores(graded, "wrong") == scores(graded, "through_f") == [0, 10]
    assert graded.question("wrong", "f")["mistake"] == "tripled"


F_THEN_G = """
{top}
@question("f")
def test_f(student{fixture}):
    {f}

@question("g")
def test_g(student{fixture}):
    {g}

@question("g")
def test_g_alone(student):
    assert student.g(1) == 2
"""
BOX = "@pytest.fixture(scope='module')\ndef box(): return []"
DEPENDENT = {
    "iterator": ("N = itertools.count()", "assert student.f(next(N)) == 0", "assert next(N) == 1"),
    "fixture": (BOX, "box.append(student.f(1))", "assert student.g(box[0]) == 3"),
    "checks_less": (BOX, "box.append(student.f(1))", "assert all(student.g(x) for x in box)"),
    "only_checks": ("KEPT = []", "KEPT.append(student.g(1))", "assert KEPT == [2]"),
    "cut_short": (
        "import decimal",
        "decimal.getcontext().prec = 2; student.f(1); decimal.getcontext().prec = 28",
        "assert student.g(float(decimal.Decimal(1000) + 1)) == 1002",
    ),
}


@pytest.mark.parametrize("kind", DEPENDENT)
def test_a_question_that_cannot_stand_alone_is_a_fault(tmp_path, kind):
    top, f, g = DEPENDENT[kind]
    suite = F_THEN_G.format(top=top, f=f, g=g, fixture=", box" if top == BOX else "")
    problem = fault(course(tmp_path, suite, TWO))
    assert "test_hidden.py::test_" in problem and "Each question is marked by itself" in problem


def test_a_question_that_cannot_be_run_twice_is_a_fault_if_errors_carry_into_it(tmp_path):
    parts = {"f": "assert student.f(1) == 2", "g": "assert student.g(next(N)) == 1"}
    suite = F_THEN_G.format(top="N = itertools.count()", fixture="", **parts)
    assert "may be marked twice" in fault(course(tmp_path, suite, CARRYING))


def test_a_suite_may_draw_from_a_wide_fixture_and_keep_a_file(tmp_path):
    suite = """
@pytest.fixture(scope="module")
def draws():
    return np.random.default_rng(1)

@pytest.mark.parametrize("name", [pytest.param(q, marks=question(q)) for q in "fg"])
def test_it(student, reference, draws, name):
    np.save("../../x.npy", draws.normal(size=draws.integers(2, 30)))
    for x in np.load("../../x.npy"):
        assert getattr(student, name)(x) == getattr(reference, name)(x)
"""
    graded = graded_by(course(tmp_path, suite, TWO), {"right": RIGHT, "wrong": WRONG_F})
    assert (scores(graded, "right"), scores(graded, "wrong")) == ([10, 10], [0, 10])


def test_hypothesis_gives_a_wrong_student_a_mark(tmp_path):
    suite = """
from hypothesis import given, settings, strategies
@question("f")
@settings(max_examples=5, derandomize=True, database=None, deadline=None)
@given(x=strategies.integers(1, 9))
def test_f(student, x):
    assert student.f(x) == 2 * x
"""
    graded = graded_by(course(tmp_path, suite), {"right": RIGHT, "wrong": WRONG_F})
    assert (scores(graded, "right"), scores(graded, "wrong")) == ([10], [0])


def test_judges_take_turns_at_a_file_that_they_share(tmp_path):
    suite = """
@question("f")
def test_f(student):
    Path("../../answer").write_text(str(student.f(1)))
    student.g(1)
    assert Path("../../answer").read_text() == "2"
"""
    slow = "def g(x): __import__('time').sleep({})\n"
    students = {"a": RIGHT + slow.format(1), "b": f"{WRONG_F}{slow.format(0)}g(0)\n"}
    students["b"] += "__import__('time').sleep(0.3)\n"
    graded = graded_by(course(tmp_path, suite), students, "--jobs", 2)
    assert (graded["a"]["score"], graded["b"]["score"]) == (10, 0)


def test_temporary_files_of_a_cases_own_are_not_shared(tmp_path):
    """Their names differ from run to run, which would be a fault if they counted as shared."""
    suite = """
import tempfile
@question("f")
def test_f(student, tmp_path):
    (tmp_path / "a").write_text("a")
    with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile() as file:
        Path(folder, "b").write_text("b")
        np.testing.assert_equal(student.f(file.name), 2 * file.name)
"""
    assert scores(graded_by(course(tmp_path, suite), {"right": RIGHT}), "right") == [10]


def test_a_question_that_never_uses_the_student_is_a_fault(tmp_path):
    suite = """
@pytest.fixture(scope="session")
def box(student):
    return student.Box(2).x

@question("f")
def test_through_a_fixture(box):
    assert box == 4

@question("g")
def test_the_wrong_module(student, reference):
    assert callable(student.g) and reference.g(1) == 2
"""
    public = "@question('g')\ndef test_g(student): assert student.g(1) == 2\n"
    course(tmp_path, suite, TWO, public)
    words = "No hidden case of g uses the student's code"
    assert words in fault(tmp_path)
    for command in (["verify", "hw"], ["package", "hw", "--out", "hw.zip"]):
        run = grader(*command, cwd=tmp_path)
        assert run.returncode != 0
        assert words in " ".join((run.stdout + run.stderr).split())


@pytest.mark.parametrize(("seed", "status"), [("", 1), ("4", 0)])
def test_verify_wants_a_seed_for_a_generator_of_the_suites(tmp_path, seed, status):
    assert grader("new", "warmup", cwd=tmp_path).returncode == 0
    with open(tmp_path / "solutions/warmup/test_hidden.py", "a") as suite:
        suite.write(f"""
OWN, SEEN = __import__("numpy").random.default_rng({seed}), []
@pytest.mark.question("mean")
def test_own(student, reference):
    SEEN.append(OWN.normal(size=3) + 5)
    [x] = SEEN
    assert_close(student.mean(x), reference.mean(x))
""")
    run = grader("verify", "--seeds", 2, cwd=tmp_path)
    assert (run.returncode, "has no seed" in run.stdout) == (status, bool(status)), run.stdout
