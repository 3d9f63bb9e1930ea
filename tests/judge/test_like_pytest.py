"""A case passes here exactly when it passes in plain pytest."""

import random
import re
import sys

import pytest
from suites import (
    QUESTIONS,
    RIGHT,
    course,
    failed_here,
    failed_in_pytest,
    graded_by,
    with_body,
)
from support import grader, write

SHARED = """
random.seed({seed})
np.random.seed({seed})
OWN, LEGACY = np.random.default_rng({seed}), np.random.RandomState({seed})
KEPT, INPUTS, TABLE = {{"x": 0.5}}, [1.0], np.array([1.0, -2.0])

class Tally:
    count = 0

@functools.cache
def cached():
    return [0.25]

def turn(seen=[]):
    seen.append(1)
    return (-1) ** len(seen) * len(seen)

@pytest.fixture
def drawn():
    return float(np.random.normal())

@pytest.fixture(scope="module")
def drawn_once():
    return float(np.random.normal()) + random.random()

@pytest.fixture
def tidied():
    KEPT["busy"] = True
    yield random.gauss(0, 1)
    del KEPT["busy"]
"""
DRAWS = [
    "random.uniform(-1, 1)",
    "float(np.random.normal())",
    "float(OWN.normal())",
    "float(LEGACY.normal())",
    'KEPT["x"]',
    "INPUTS[-1]",
    "float(TABLE[0])",
    "cached()[-1]",
    "turn()",
    "Tally.count % 3 - 1.5",
    'float(os.environ.get("KEPT_X", 1))',
]
EFFECTS = [
    "pass",
    "pass",
    'KEPT["x"] = -x - 0.1',
    "INPUTS.append(-x)",
    "TABLE[:] = TABLE[::-1].copy()",
    "cached().append(-x)",
    "Tally.count += 1",
    'os.environ["KEPT_X"] = str(-x)',
]
CLOSE = "assert_close(student.Q(x), reference.Q(x))"
SHAPES = [
    f"@MARK\ndef test_N(student, reference):\n    x = DRAW\n    EFFECT\n    {CLOSE}",
    f"@MARK\n@pytest.mark.parametrize('k', [1, -2])\ndef test_N(student, reference, k):\n"
    f"    x = k * (DRAW)\n    EFFECT\n    {CLOSE}",
    "@MARK\ndef test_N(student, reference, drawn):\n    x = drawn + DRAW\n    EFFECT\n"
    "    assert 'busy' not in KEPT and student.Q(x) == reference.Q(x)",
    "@MARK\ndef test_N(student, reference, tidied, drawn_once):\n"
    f"    x = tidied - drawn_once + np.random.normal()\n    EFFECT\n    {CLOSE}",
    "@MARK\ndef test_N(student, reference):\n"
    "    for x in INPUTS:\n        assert student.Q(x) == reference.Q(x)",
    """
@pytest.fixture(scope="SCOPE")
def answers_N(student):
    yield [student.Q(1.0)]

@MARK
class TestN:
    def test_first(self, student, reference, answers_N):
        x = DRAW
        EFFECT
        assert answers_N[0] == reference.Q(1.0) and student.Q(x) == reference.Q(x)

    def test_second(self, reference, answers_N):
        assert answers_N[0] == reference.Q(1.0)
""",
    """
@MARK
class TestN(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.x = DRAW

    @pytest.fixture(autouse=True)
    def bind(self, student, reference):
        self.student, self.reference = student, reference

    def test_one(self):
        x = self.x
        EFFECT
        self.assertAlmostEqual(self.student.Q(x), self.reference.Q(x))

    def test_two(self):
        x = DRAW
        self.assertEqual(self.student.Q(x), self.reference.Q(x))
""",
]
# Each is wrong on negative numbers alone, so its verdicts tell which inputs it was given.
SLIPS = {
    "f": with_body("f", "return 2 * abs(x)"),
    "g": with_body("g", "return x + 1 if x > 0 else 1 / 0"),
    "h": with_body("h", "return x - 3 if x > 0 else None"),
}


def generated(seed):
    chance, parts = random.Random(seed), [SHARED.format(seed=seed)]
    # Without classes on even seeds, so that more of their cases can be recorded.
    shapes = SHAPES if seed % 2 else SHAPES[:3]
    for number, question in enumerate([*QUESTIONS, *chance.choices(QUESTIONS, k=21)]):
        words = {
            "MARK": f"question('{question}')",
            "Q": question,
            "N": f"{number:02}",
            "DRAW": chance.choice(DRAWS),
            "EFFECT": chance.choice(EFFECTS),
            "SCOPE": chance.choice(["function", "class", "module", "session"]),
        }
        pattern = r"(MARK|Q|N|DRAW|EFFECT|SCOPE)\b"
        shape = shapes[number % len(shapes)]
        parts.append(re.sub(pattern, lambda found, words=words: words[found[1]], shape))
    return "\n\n".join(parts) + "\n"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_a_generated_suite_gives_pytests_verdicts(tmp_path, seed):
    suite = generated(seed)
    # They are marked in another order than the file's, and f is run again when g is wrong.
    course(tmp_path, suite, "h: {points: 10}, g: {points: 10}, f: {points: 10, uses: [g]}")
    graded = graded_by(tmp_path, {"right": RIGHT, **SLIPS}, "--jobs", 1)
    assert failed_here(graded, "right") == {}
    for name, answer in SLIPS.items():
        expected = failed_in_pytest(tmp_path / f"pytest-{name}", suite, answer)
        assert set(expected.values()) == {name}
        assert failed_here(graded, name) == expected


PLAIN = """
LOG = []

@pytest.fixture(autouse=True)
def automatic():
    LOG.append("automatic")

@pytest.fixture
def base(base):
    LOG.append("overriding")
    return base + 1

@pytest.fixture
def left(shared):
    LOG.append("left")
    return shared

@pytest.fixture
def right(shared):
    LOG.append("right")
    return shared

@pytest.fixture
def shared():
    LOG.append("shared")
    return []

@pytest.fixture
def size():
    LOG.append("size")
    return 1

@pytest.fixture
def doubled(size):
    LOG.append("doubled")
    return 2 * size

@pytest.fixture(name="renamed")
def _renamed():
    LOG.append("renamed")
    return 5

@pytest.fixture(params=[1, 2])
def each(request):
    return request.param

def shown(student, *values):
    seen = repr((LOG, values))
    LOG.clear()
    assert not student.f(seen), seen
"""


def test_calling_plain_cases_directly_is_like_pytests_protocol(tmp_path):
    """Each case reports its fixtures' values and order. A mark sends its twin through pytest."""
    chance, cases = random.Random(0), []
    names = ["base", "left", "right", "shared", "size", "doubled", "renamed", "each"]
    for number in range(40):
        used = chance.sample(names, chance.randint(1, 4))
        marks = "@question('f')\n"
        if "doubled" in used and number % 2:
            marks += "@pytest.mark.parametrize('size', [3, 4])\n"
        same = "left is right" if {"left", "right"} <= set(used) else "default"
        cases.append(
            f"{marks}def test_{number}(student, {', '.join(used)}, default=7):\n"
            f"    shown(student, {', '.join(used)}, {same})\n"
        )
    failures = []
    for label, top in (("direct", ""), ("pytest", "pytestmark = pytest.mark.usefixtures()\n")):
        conftest = "import pytest\n@pytest.fixture\ndef base(): return 10"
        folder = tmp_path / label
        course(folder, top + PLAIN + "\n".join(cases), hw="def f(x): return 0", conftest=conftest)
        graded = graded_by(folder, {"echo": "def f(x): return 1"})
        failures.append(graded.question("echo", "f")["hidden"]["failures"])
    assert len(failures[0]) > len(cases)
    assert failures[0] == failures[1]


UNITTEST = """
class Bound(unittest.TestCase):
    @pytest.fixture(autouse=True)
    def bind(self, student):
        self.student = student

@question("f")
class TestVerdicts(Bound):
    def test_equal(self):
        self.assertEqual(self.student.f(4), 8)

    def test_raises(self):
        with self.assertRaisesRegex(ValueError, "negative"):
            self.student.root(-self.student.f(1))
        self.assertRaises(ValueError, self.student.root, -1)

    def test_subtests(self):
        for x in (1, -7, 3):
            with self.subTest(x=x):
                self.assertEqual(self.student.f(x), 2 * x)

    def test_cleanup(self):
        self.addCleanup(lambda: self.assertEqual(self.student.f(-2), -4))

    def test_skip(self):
        if self.student.f(-1) != -2:
            self.skipTest("no")

@question("f")
class TestSetUp(Bound):
    def setUp(self):
        self.assertEqual(self.student.f(-1), -2)

    def test_nothing(self):
        pass

@question("f")
class TestTearDown(Bound):
    def tearDown(self):
        self.assertEqual(self.student.f(-1), -2)

    def test_both_fail(self):
        self.assertEqual(self.student.f(-3), -6)

    def test_nothing(self):
        pass

@pytest.fixture(scope="module", autouse=True)
def everywhere(student):
    global STUDENT
    STUDENT = student

@question("f")
class TestSetUpClass(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        assert STUDENT.f(-1) == -2

    def test_one(self):
        pass

    def test_two(self):
        pass

@question("f")
class TestTearDownClass(unittest.TestCase):
    @classmethod
    def tearDownClass(cls):
        assert STUDENT.f(-1) == -2

    def test_nothing(self):
        pass

@question("f")
class TestAsync(unittest.IsolatedAsyncioTestCase):
    async def test_awaited(self):
        self.assertEqual(STUDENT.f(-1), -2)

@question("g")
class TestAnother(Bound):
    def test_equal(self):
        self.assertEqual(self.student.g(4), 5)
"""
SUBTESTS = """
@question("f")
def test_fixture(student, subtests):
    for x in (1, -7, 3):
        with subtests.test(x=x):
            assert student.f(x) == 2 * x
"""
HAS_SUBTESTS = pytest.version_tuple >= (9,)
UNITTEST += SUBTESTS if HAS_SUBTESTS else ""
ANSWERS = {
    "absolute": with_body("f", "return 2 * abs(x)"),
    "raising": with_body("f", "return 2 * x if x > 0 else [][0]"),
    "stub": with_body("f", "raise NotImplementedError"),
    "other_error": RIGHT.replace("ValueError", "KeyError"),
}


@pytest.fixture(scope="module")
def by_unittest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unittest")
    course(folder, UNITTEST, "f: {points: 10}, g: {points: 10}")
    crashing = with_body("f", "return 2 * x if x > 0 else __import__('os')._exit(1)")
    return graded_by(folder, {"right": RIGHT, "crashing": crashing, **ANSWERS})


@pytest.mark.parametrize("student", ANSWERS)
def test_unittest_gives_its_true_verdict(by_unittest, tmp_path, student):
    expected = failed_in_pytest(tmp_path, UNITTEST, ANSWERS[student])
    assert expected
    assert failed_here(by_unittest, student) == expected


def test_unittest_gives_right_code_full_marks_and_a_crash_one_question(by_unittest):
    assert by_unittest["right"]["score"] == 20
    assert (by_unittest["crashing"]["score"], by_unittest.lost("crashing")) == (10, {"f"})


@pytest.mark.parametrize(
    ("student", "cause"), [("absolute", "wrong_answer"), ("raising", "raised")]
)
def test_feedback_is_about_the_subtest_that_failed(by_unittest, student, cause):
    failures = {f["case"]: f for f in by_unittest.question(student, "f")["hidden"]["failures"]}
    cases = ["TestVerdicts::test_subtests", *(["test_fixture"] if HAS_SUBTESTS else [])]
    for case in cases:
        assert (failures[case]["cause"], failures[case]["inputs"]) == (cause, ["argument 1 = -7"])


@pytest.mark.parametrize(
    ("decorator", "answer"),
    [
        ("unittest.skip('later')", 2),
        ("unittest.expectedFailure", 3),
        ("unittest.expectedFailure", 2),
    ],
)
def test_a_skipped_or_expected_failure_is_a_fault(tmp_path, decorator, answer):
    suite = UNITTEST[: UNITTEST.index("@question")] + (
        "@question('f')\nclass Test(Bound):\n"
        "    def test_real(self): self.assertEqual(self.student.f(1), 2)\n"
        f"    @{decorator}\n    def test_odd(self): self.assertEqual(self.student.f(1), {answer})\n"
    )
    result = graded_by(course(tmp_path, suite), {"right": RIGHT})["right"]
    assert result["status"] == "grader_error"
    assert "The reference fails Test::test_odd" in result["problem"]


def test_a_public_unittest_case_is_explained_to_the_student(tmp_path):
    bound = UNITTEST[: UNITTEST.index("@question")]
    suite = f"{bound}@question('f')\nclass Test(Bound):\n"
    suite += "    def test_it(self): self.assertEqual(self.student.f(21), 42)\n"
    course(tmp_path, suite, public=suite)
    folder = write(tmp_path / "assignments/hw", {"hw.py": "def f(x): return x"})
    checked = grader("check", cwd=folder)
    # The prefix comes before `-m grader`, so this runs pytest in its place.
    script = "import pytest, sys; sys.exit(pytest.main(['-q', 'test_public.py']))"
    tested = grader(cwd=folder, prefix=[sys.executable, "-c", script])
    for run in (checked, tested):
        assert run.returncode == 1
        assert "x = 21" in run.stdout and "21 != 42" in run.stdout, run.stdout + run.stderr


@pytest.mark.parametrize("scope", ["function", "module", "session"])
def test_a_case_that_ends_inside_a_fixture_costs_only_its_question(tmp_path, scope):
    suite = f"""
@pytest.fixture(scope="{scope}")
def opened():
    OPEN.append(1)
    yield
    OPEN.pop()

@pytest.fixture(scope="{scope}")
def before(student, opened):
    yield student.f(1)

@pytest.fixture(scope="{scope}")
def after(student, opened):
    yield
    student.g(1)

OPEN = []

@question("f")
@pytest.mark.parametrize("case", range(2))
def test_f(before, case):
    assert before == 2

@question("g")
def test_g(after):
    pass

@question("h")
def test_h(student, opened):
    assert OPEN == [1] and student.h(3) == 0
"""
    course(tmp_path, suite, "f: {points: 1}, g: {points: 1}, h: {points: 1}")
    stubs = {name: with_body(name, "raise NotImplementedError") for name in "fg"}
    graded = graded_by(tmp_path, stubs)
    for name in stubs:
        assert (graded[name]["score"], graded.lost(name)) == (2, {name})
        failures = graded.question(name, name)["hidden"]["failures"]
        assert {failure["cause"] for failure in failures} == {"not_written"}


def test_a_fixture_outlives_a_plain_case_between_its_users(tmp_path):
    suite = """
@pytest.fixture(scope="module")
def box():
    return []

@question("f")
def test_fill(student, box):
    box.append(student.f(1))

@question("f")
def test_between(student):
    assert student.f(2) == 4

@question("f")
def test_read(box):
    assert box == [2]
"""
    assert graded_by(course(tmp_path, suite), {"right": RIGHT})["right"]["score"] == 10


@pytest.mark.parametrize("name", ["term [2]", "a::b", "$HOME *?", "régression 二", "-x @y"])
def test_a_course_may_be_kept_under_any_name(tmp_path, name):
    folder = tmp_path / name
    folder.mkdir()
    assert grader("new", "warmup", cwd=folder).returncode == 0
    verified = grader("verify", "--seeds", 1, cwd=folder)
    assert (verified.returncode, "warn" in verified.stdout) == (0, False), verified.stdout
    run = grader("grade", "warmup", "solutions/warmup/warmup.py", "--out", "marks", cwd=folder)
    assert ",100," in (folder / "marks/grades.csv").read_text(), run.stdout
