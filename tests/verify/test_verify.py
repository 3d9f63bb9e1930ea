"""`grader verify` passes a sound assignment, and fails each kind of unsound one."""

import pytest
from support import ASSIGNMENTS, grader

WEAK = """
import pytest

@pytest.mark.question("mean")
def test_mean(student):
    assert student.mean([1.0, 2.0]) is not None

@pytest.mark.question("centre")
def test_centre(student):
    assert abs(sum(student.centre([1.0, 2.0]))) < 1e-9
"""
TIGHT = """
@pytest.mark.question("mean")
def test_exactly(student, reference, rng):
    x = rng.normal(size=3)
    assert_close(student.mean(x), reference.mean(x), rtol=1e-16, atol=0)
"""
FLAKY = """
@pytest.mark.question("mean")
def test_unseeded(student, reference):
    x = __import__("numpy").random.default_rng().normal(size=3)
    assert_close(student.mean(x), reference.mean(x))
"""
UNLUCKY = """
@pytest.mark.question("mean")
def test_unlucky(student, rng):
    assert student.mean(rng.uniform(size=1)) < 0.2
"""
TWIN = '@mistake("mean", "twin", hint="")\ndef twin(x):\n    return sum(x)\n'
UNSEEN = (
    '@mistake("mean", "big", hint="")\ndef big(x):\n    return reference.mean(x) + (len(x) > 9)\n'
)


@pytest.fixture
def course(tmp_path):
    assert grader("new", "warmup", cwd=tmp_path).returncode == 0
    return tmp_path


def edit(course, file, text, mode="a"):
    with open(course / file, mode) as opened:
        opened.write(text)


@pytest.mark.slow
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_this_course_verifies(name):
    run = grader("verify", name, "--seeds", 1)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "rounded to" not in " ".join(run.stdout.split())


def test_a_new_assignment_verifies_without_a_warning(course):
    run = grader("verify", cwd=course)
    assert (run.returncode, "warn" in run.stdout) == (0, False), run.stdout


@pytest.mark.parametrize("name", ["warmup", "my hw", "../up", "numpy", "json"])
def test_new_refuses_a_taken_or_unusable_name(course, name):
    assert grader("new", name, cwd=course).returncode == 2


@pytest.mark.parametrize(
    ("file", "text", "mode", "said"),
    [
        ("solutions/warmup/test_hidden.py", WEAK, "w", "too weak"),
        ("solutions/warmup/test_hidden.py", TIGHT, "a", "too tight"),
        ("solutions/warmup/test_hidden.py", FLAKY, "a", "test_unseeded is flaky"),
        ("solutions/warmup/test_hidden.py", UNLUCKY, "a", "test_unlucky"),
        ("solutions/warmup/test_hidden.py", "del test_centre", "a", "centre has none"),
        ("solutions/warmup/mistakes.py", TWIN, "a", "look alike"),
        ("solutions/warmup/mistakes.py", UNSEEN, "a", "passes every public check"),
        ("solutions/warmup/alternatives/loops.py", "centre = list", "a", "loops.py fails"),
        ("solutions/warmup/warmup.py", "def mean(x): return np.mean(x)", "a", "forbidden call"),
        (
            "assignments/warmup/warmup.py",
            "def mean(x): return sum(x) / len(x)",
            "a",
            "template earns",
        ),
        ("assignments/warmup/assignment.yaml", "total: 90", "a", "add up to 100, not 90"),
    ],
    ids=lambda value: value[-16:] if "\n" not in value else "",
)
def test_an_unsound_assignment_fails(course, file, text, mode, said):
    edit(course, file, text, mode)
    run = grader("verify", "warmup", cwd=course)
    assert run.returncode == 1
    assert said in run.stdout


def test_surviving_mutants_are_listed(course):
    rare = "def mean(x):\n    return 5 if len(x) > 1000 else np.sum(x) / len(x)\n"
    edit(course, "solutions/warmup/warmup.py", rare)
    assert "`1000` to `1001`" in grader("verify", cwd=course).stdout


LARGE = """
import pytest
from grader import assert_close

@pytest.mark.question("mean")
def test_mean(student):
    for x in ([1000.0, 2001.0, 4000.0], [-900.0, -802.0, -3000.0]):
        assert_close(student.mean(x), sum(x) / 3)

@pytest.mark.question("centre")
def test_centre(student):
    assert_close(student.centre([1.0, 2.0, 6.0]), [-2, -1, 3])
"""


@pytest.mark.parametrize(
    ("file", "said"),
    [
        ("solutions/warmup/test_hidden.py", "the hidden cases"),
        ("assignments/warmup/test_public.py", "the public checks"),
    ],
)
def test_rounding_that_passes_is_listed(course, file, said):
    edit(course, file, LARGE, "w")
    report = " ".join(grader("verify", "--seeds", 1, cwd=course).stdout.split())
    for function in ("mean, line 4", "centre, line 8"):
        assert f"{function}: its result rounded to 4 decimals passes {said}" in report


@pytest.mark.parametrize(("check", "status"), [("in 'abc'", 0), ("== 'b'", 1)])
def test_a_public_check_must_not_give_a_choice_away(course, check, status):
    test = "@pytest.mark.question('pick')\ndef test_pick(student):\n"
    test += "    assert as_choice(student.pick(), 'abc') {}\n"
    for file, text in {
        "assignments/warmup/assignment.yaml": "  pick: {points: 4, fixed_answer: true}\n",
        "assignments/warmup/test_public.py": "from grader import as_choice\n" + test.format(check),
        "solutions/warmup/test_hidden.py": "from grader import as_choice\n" + test.format("== 'b'"),
        "solutions/warmup/warmup.py": "def pick(): return 'b'",
        "solutions/warmup/alternatives/loops.py": "def pick(): return ' (B)'",
    }.items():
        edit(course, file, text)
    run = grader("verify", cwd=course)
    assert (run.returncode, "Check its form alone" in run.stdout) == (status, bool(status)), (
        run.stdout
    )


def test_a_class_and_a_constant_verify(course):
    model = "class Model:\n    def predict(self, x):\n        return {} * np.asarray(x)\n"
    cases = """
@pytest.mark.question("Model")
def test_model(student, rng):
    x = rng.normal(size=3)
    assert_close(student.Model().predict(x), 3 * x)

@pytest.mark.question("PICK")
def test_pick(student):
    assert student.PICK in {}
"""
    wrong = "@mistake('PICK', 'a', hint='')\ndef a(): return 'a'\n"
    for file, text in {
        "assignments/warmup/assignment.yaml": "  Model: {points: 50}\n"
        "  PICK: {points: 1, fixed_answer: true}",
        "assignments/warmup/test_public.py": cases.format("('a', 'b')"),
        "solutions/warmup/test_hidden.py": cases.format("('b',)"),
        "solutions/warmup/warmup.py": model.format(3) + "PICK = 'b'",
        "solutions/warmup/alternatives/loops.py": f"import numpy as np\n{model.format(3.0)}"
        "PICK = 'b'",
        "solutions/warmup/mistakes.py": wrong,
    }.items():
        edit(course, file, text)
    run = grader("verify", "--seeds", 2, cwd=course)
    assert run.returncode == 0, run.stdout
