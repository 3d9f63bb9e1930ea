"""Errors are carried forward however a helper is reached, and when it passed its own cases."""

import html
import textwrap

import pytest
from support import grade, write

from grader.sandbox.substitutes import substituted

SETTINGS = """\
title: Made up
packages: []
limits: {seconds: 1}
questions:
  third: {points: 10}
  double: {points: 10}
  total: {points: 40, uses: [third, double], forbid: [math.fsum]}
  pick: {points: 20, uses: [third], fixed_answer: true}
  Box: {points: 10}
  unbox: {points: 10, uses: [Box]}
"""
THIRD = "def third(x):\n    return x / 3\n"
TOTAL = "def total(xs):\n    return sum({} for x in xs)\n"
REST = """
def double(x):
    return 2 * x

def pick():
    return "c"

class Box:
    def __init__(self, x):
        self.x = x

def unbox(x):
    return Box(x).x
"""
IMPORTS = "import functools, math, types\nimport numpy as np\n"
# `third` is asked only of positive multiples of 3, and `total` of other numbers.
CASES = """
import pytest
from grader import assert_close

@pytest.mark.question("third")
def test_third(student):
    assert_close(student.third(3.0 * {n}), {n})

@pytest.mark.question("double")
def test_double(student):
    assert_close(student.double({n}), 2 * {n})

@pytest.mark.question("total")
@pytest.mark.parametrize("xs", [[1.0, -{n}.0, 0.01], [0.02, -1.0 / {n}], [0.5 / {n}]])
def test_total(student, xs):
    assert_close(student.total(xs), sum(xs) / 3)

@pytest.mark.question("pick")
def test_pick(student):
    assert student.pick() in {choices}

@pytest.mark.question("Box")
def test_box(student):
    assert student.Box({n}).x == {n}

@pytest.mark.question("unbox")
def test_unbox(student):
    assert student.unbox({n}) == {n}
"""
WRONG = THIRD.replace("/ 3", "/ 4")
ROUNDS = THIRD.replace("x / 3", "round(x / 3, 3)")
# What stands between `third` and `total`, and how `total` then calls it.
HOLDERS = {
    "name": ("", "third(x)"),
    "alias": ("part = third", "part(x)"),
    "default": ("def call(x, f=third): return f(x)", "call(x)"),
    "keyword_default": ("def call(x, *, f=third): return f(x)", "call(x)"),
    "table": ("TABLE = {'a': {'b': third}}", "TABLE['a']['b'](x)"),
    "list": ("STEPS = [abs, third]", "STEPS[1](x)"),
    "tuples": ("STEPS = (('name', third),)", "STEPS[0][1](x)"),
    "closure": ("call = (lambda f: lambda x: f(x))(third)", "call(x)"),
    "partial": ("call = functools.partial(third)", "call(x)"),
    "attribute": ("class Tools:\n    f = third", "Tools.f(x)"),
    "static": ("class Tools:\n    f = staticmethod(third)", "Tools().f(x)"),
    "instance": ("tools = types.SimpleNamespace(f=third)", "tools.f(x)"),
    "vectorized": ("call = np.vectorize(third)", "call(x)"),
    "lambda": ("call = lambda x: third(x)", "call(x)"),
    "computed": ("", "globals()['thi' + 'rd'.lower()](x)"),
}
# What `third` itself is.
KINDS = {
    "plain": "",
    "cached": "third = functools.lru_cache(third)",
    "decorated": "third = (lambda f: lambda *args: f(*args))(third)",
    "bound": "third = functools.partial(third)",
}


def work(third=THIRD, between="", call="third(x)", end=""):
    return "\n".join([IMPORTS, third, between, TOTAL.format(call), REST, textwrap.dedent(end)])


REACHED = {
    f"{kind}_{holder}": work(f"{WRONG}\n{KINDS[kind]}", *HOLDERS[holder])
    for kind, holders in {
        "plain": HOLDERS,
        "cached": HOLDERS,
        "decorated": ["default"],
        "bound": ["table"],
    }.items()
    for holder in holders
}
REACHED["cache_outside"] = work(WRONG, "call = functools.lru_cache(third)", "call(x)")
REACHED["clears_cache"] = work(f"@functools.cache\n{WRONG}", call="third.cache_clear() or third(x)")
REACHED["module"] = {
    "hw.py": work("import tools\nfrom tools import third", call="tools.STEPS[0](x)"),
    "tools.py": f"{WRONG}\nSTEPS = [third]",
}
PASSING = {
    "rounds": work(ROUNDS),
    "rounds_in_a_table": work(ROUNDS, *HOLDERS["table"]),
    "raises": work(THIRD.replace("x / 3", "math.sqrt(x) ** 2 / 3")),
    "hangs": work(THIRD.replace("return", "while x < 0: pass\n    return")),
    "beside_a_sound_one": work(ROUNDS, call="double(third(x)) / 2"),
    "beside_a_wider_one": work(
        ROUNDS, call="double(third(x), by=1)", end="def double(x, by=2): return by * x"
    ),
}
FOR_NOTHING = {
    "own_slip": work(call="third(x) + 1"),
    "forbidden": work(THIRD.replace("x / 3", "math.fsum([x]) / 3")),
    "guesses_twice": work(ROUNDS, end="def pick(): return 'a' if third(1) == 0.333 else 'c'"),
    # Only its first few terms are right, and the public checks use those up.
    "wears_out": work(WRONG, "uses = iter([1] * 6)", "third(x) * next(uses, 0)"),
    # `double` spoils it, and a second sandbox is spared that, whichever `third` it has.
    "spoilt": work(
        call="third(x) * scale",
        end="scale = 1\ndef double(x):\n    global scale\n    scale = 0\n    return 2 * x",
    ),
    # It answers one case at first, and the other two when it sees the reference.
    "trades_cases": work(
        ROUNDS,
        end="""
            def total(xs):
                is_replaced = third(1) != 0.333
                return sum(xs) / 3 * (is_replaced == (len(xs) < 3))
        """,
    ),
    "wrong_unbox": work(end="def unbox(x): return Box(x).x + 1"),
}


def made_up_course(folder):
    return write(
        folder,
        {
            "assignments/hw": {
                "assignment.yaml": SETTINGS,
                "hw.py": "",
                "test_public.py": CASES.format(n=2, choices="('a', 'b', 'c')"),
            },
            "solutions/hw": {
                "hw.py": work(),
                "test_hidden.py": CASES.format(n=7, choices="('c',)"),
            },
        },
    )


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("carry")
    return grade(folder, REACHED | PASSING | FOR_NOTHING, course=made_up_course(folder), name="hw")


@pytest.mark.parametrize("student", REACHED)
def test_a_wrong_helper_is_replaced_however_it_is_reached(graded, student):
    question = graded.question(student, "total")
    assert graded.lost(student) == {"third"}
    assert question["carried_from"] == question["public"]["fix_first"] == ["third"]


@pytest.mark.parametrize("student", PASSING)
def test_a_helper_that_passes_is_blamed_when_it_is_the_cause(graded, student):
    assert graded.lost(student) == set()
    assert graded.question(student, "total")["carried_from"] == ["third"]
    assert "even if its own checks pass" in html.unescape(graded.feedback(student))


@pytest.mark.parametrize("student", FOR_NOTHING)
def test_a_second_run_earns_nothing_by_itself(graded, student):
    name = {"guesses_twice": "pick", "wrong_unbox": "unbox"}.get(student, "total")
    assert name in graded.lost(student)
    assert not graded.question(student, name)["carried_forward"]


def test_only_a_function_that_reaches_a_helper_is_loaded_again(tmp_path):
    """Unconfined, so that each load can leave a line in a file of the test's own."""

    def counted(name, source):
        return f"with open({str(tmp_path / name)!r}, 'a') as log: log.write('load\\n')\n{source}"

    students = {
        "alone": work(call="x / 5"),
        "both_wrong": work(WRONG, call="x / 5"),
        "reaches": work(call="third(x) + 1"),
    }
    students = {name: counted(name, source) for name, source in students.items()}
    graded = grade(tmp_path, students, "--unconfined", course=made_up_course(tmp_path), name="hw")
    assert all("total" in graded.lost(name) for name in students)
    loads = {name: len((tmp_path / name).read_text().split()) for name in students}
    assert loads == {"alone": 1, "both_wrong": 1, "reaches": 2}


@pytest.mark.parametrize("kind", KINDS)
def test_everything_is_itself_again_afterwards(kind):
    names = {"__name__": "made_up"}
    helper = "def third(x, by=4, *, plus=0):\n    return x / by + plus\n"
    exec(
        work(f"{helper}\nraw = third\n{KINDS[kind]}", "STEPS = [(third,)]", "STEPS[0][0](x)"), names
    )

    def parts():
        raw = names["raw"]
        return [
            *names.values(),
            *names["STEPS"],
            raw.__code__,
            raw.__defaults__,
            raw.__kwdefaults__,
        ]

    before = parts()
    offers = {"third": (lambda x: x / 3, True), "absent": (abs, False)}
    with pytest.raises(KeyError), substituted(offers, names, {"made_up"}):
        assert names["total"]([12]) == names["absent"](-4) == 4
        raise KeyError
    assert list(map(id, parts())) == list(map(id, before))
    assert names["total"]([12]) == 3
