"""The staff are told of something that we skip, refuse or lack only if it may have cost marks."""

import csv

import pytest
from nbformat import v4, writes
from support import CORRECT, HALVED, NAME, copy_course, grade, grader, solution

NB = f"{NAME}.ipynb"
SOLVE = "return np.linalg.solve(X.T @ X, X.T @ y)"
RIGHT = f"def normal_equations(X, y):\n    {SOLVE}\n"
WRONG = "def normal_equations(X, y):\n    return X.T @ y\n"
WITHOUT = solution(normal_equations="raise NotImplementedError")


def code(source, count=None):
    return v4.new_code_cell(source, execution_count=count)


def notebook(*cells):
    cells = [code(cell) if isinstance(cell, str) else cell for cell in cells]
    return {NB: writes(v4.new_notebook(cells=cells))}


def using(top, value="RIDGE"):
    return solution(top=top + "\n", normal_equations=f"{SOLVE} + {value}")


def quietly(line):
    """The student's own `except` hides the error, and the answer is then wrong."""
    return solution(normal_equations=f"try:\n    {line}\nexcept Exception:\n    return y\n{SOLVE}")


# Work that loses normal_equations and nothing else, with words that its note and flag must have.
DOUBTED = {
    "own_data": (using("RIDGE = float(open('C:/me/ridge.txt').read())"), "FileNotFoundError"),
    "slow_search": (using("RIDGE = 1\nwhile RIDGE:\n    RIDGE += 1"), "did not finish"),
    "set_by_a_call": (
        using("RIDGE = 1\ndef tune():\n    global RIDGE\n    RIDGE = int(input())\ntune()"),
        "keyboard",
    ),
    "filled_by_a_call": (
        using("SET = {}\nSET.update(eval(open('settings').read()))", "SET['ridge']"),
        "FileNotFoundError",
    ),
    "set_by_a_decorator": (
        using("@run_now\ndef tune():\n    global RIDGE\n    RIDGE = 0"),
        "run_now",
    ),
    "two_steps_back": (using("raw = open('a').read()\nRIDGE = len(raw)"), "FileNotFoundError"),
    "in_a_helper": (
        {f"{NAME}.py": using("import tuned", "tuned.RIDGE"), "tuned.py": "RIDGE = int(input())"},
        "tuned.py, line 1",
    ),
    "hidden_helper_failure": (
        {
            f"{NAME}.py": using("try:\n    from tuned import *\nexcept OSError:\n    pass"),
            "tuned.py": "RIDGE = 0\nopen('a.csv')",
        },
        "Importing tuned.py",
    ),
    "package": (solution(normal_equations="import made_up\n" + SOLVE), "package made_up"),
    "hidden_package": (quietly("__import__('made_up')"), "package made_up"),
    "dropped_from_numpy": (solution(normal_equations="np.float\n" + SOLVE), "AttributeError"),
    "process_pool": (
        solution(normal_equations=f"import multiprocessing\nmultiprocessing.Pool(1)\n{SOLVE}"),
        "does not allow",
    ),
    "hidden_program": (quietly("__import__('subprocess').run(['true'])"), "does not allow"),
    "hidden_socket": (quietly("__import__('socket').socket()"), "does not allow"),
    "hidden_write": (quietly("open('../beside', 'w')"), "does not allow"),
    "refused_then_stuck": (
        solution(normal_equations="import os\nwhile os.system('true'): pass"),
        "does not allow",
    ),
    "shell": (notebook("!echo > ridge.txt", using("", "len(open('ridge.txt').read())")), "shell"),
    "run_missing": (notebook(WITHOUT, "%run mine.py"), "mine.py"),
    "markdown": (notebook(WITHOUT, v4.new_markdown_cell(f"```python\n{RIGHT}```")), "cell 2"),
    "raw_newer": (notebook(CORRECT, WRONG, v4.new_raw_cell(RIGHT.replace("X, y", "X,y=0"))), "raw"),
    "timeit": (notebook(WITHOUT, "%%timeit\n" + RIGHT), "%%timeit"),
    "never_ran": (notebook(code(CORRECT, 1), code(WRONG)), "never ran"),
    "ran_before": (notebook(code(CORRECT, 7), code(WRONG, 3)), "cell 2 counts"),
    "damaged_beside": ({f"{NAME}.py": WITHOUT, "final.py": notebook(CORRECT)[NB][:-9]}, "damaged"),
    "scratch_file_beside": ({f"{NAME}.py": CORRECT.replace(RIGHT, ""), "q5.py": RIGHT}, "q5.py"),
}
PLAINLY_WRONG = {
    "wrong": CORRECT + WRONG,
    "wrong_with_experiments": solution(
        end=WRONG + "X = np.loadtxt('a.csv')\ny = X[0]\nprint(normal_equations(X, y))\ninput()\n"
    ),
    "wrong_with_libraries": "import scipy.linalg, sklearn.metrics, pandas\n" + CORRECT + WRONG,
    "wrong_notebook": notebook(
        "!pip install numpy\n!ls -l\n!python --version",
        code(CORRECT, 1),
        code(WRONG, 2),
        v4.new_markdown_cell(WRONG),
    ),
    "misspelt_import": "from numpy import made_up\n" + CORRECT + WRONG,
    "syntax_error": solution(normal_equations=SOLVE[:-1]),
}
NOTHING_LOST = {
    "harmless_package": solution(top="import made_up\n"),
    "harmless_refusal": solution(top="import os\nos.system('clear')\n"),
    "harmless_markdown": notebook(CORRECT, v4.new_markdown_cell(WRONG)),
}
ONLY_HIDDEN = solution(
    normal_equations=f"if len(y) > 20:\n    __import__('made_up_' + str(len(y)))\n{SOLVE}"
)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("doubts")
    work = {name: case[0] for name, case in DOUBTED.items()} | PLAINLY_WRONG | NOTHING_LOST
    course = copy_course(folder, settings="limits: {seconds: 2}")
    return grade(
        folder,
        work | {"only_hidden": ONLY_HIDDEN, "named": "import made_up\n" + HALVED},
        course=course,
    )


@pytest.mark.parametrize("student", DOUBTED)
def test_the_student_and_the_staff_are_told(graded, student):
    result, words = graded[student], DOUBTED[student][1]
    assert graded.lost(student) == {"normal_equations"}
    assert [note for note in result["notes"] if words in note and "may be why" in note]
    assert [flag for flag in result["flags"] if words in flag and "`normal_equations`" in flag]


@pytest.mark.parametrize("student", PLAINLY_WRONG)
def test_a_plain_mistake_needs_no_person(graded, student):
    assert (graded.lost(student), graded[student]["flags"]) == ({"normal_equations"}, [])


@pytest.mark.parametrize("student", NOTHING_LOST)
def test_full_marks_need_no_person(graded, student):
    assert (graded.lost(student), graded[student]["flags"]) == (set(), [])


def test_a_student_is_not_sent_after_a_doubt_when_their_mistake_has_a_name(graded):
    assert graded["named"]["flags"] and "may be why" not in graded.feedback("named")


def test_a_doubt_from_a_hidden_case_is_for_the_staff_alone(graded):
    assert "made_up_30" in graded["only_hidden"]["flags"][0]
    assert graded["only_hidden"]["notes"] == []
    assert "made_up_30" not in graded.feedback("only_hidden")


def test_a_mark_from_the_staff_settles_it(tmp_path):
    work = dict.fromkeys(["settled", "open"], DOUBTED["package"][0])
    graded = grade(tmp_path, work)
    with open(graded.out / "overrides.csv", "w", newline="") as file:
        rows = [["student", "question", "mark", "reason"], ["settled", "normal_equations", 9, "ok"]]
        csv.writer(file).writerows(rows)
    assert grader("grade", NAME, tmp_path / "class", "--out", graded.out).returncode == 0
    assert (bool(graded["settled"]["flags"]), bool(graded["open"]["flags"])) == (False, True)
