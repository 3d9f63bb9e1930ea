"""Accidents in a student's code cost only themselves, and are named with their line."""

import html
import textwrap

import pytest
from support import CORRECT, NAME, REPO, copy_course, grade, solution

TEMPLATE = (REPO / "assignments" / NAME / f"{NAME}.py").read_text(encoding="utf-8")
SOLVE = "return np.linalg.solve(X.T @ X, X.T @ y)"
DEF = "def normal_equations(X, y):"
NUMPY = "import numpy as np\n"
DATA = "theta, X, y = np.ones(2), np.ones((3, 2)), np.ones(3)\n"

# The body of normal_equations, which nothing else calls; the cause; words of the feedback.
IN_ONE_FUNCTION = {
    "loop": ("while True:\n    print('again')", "time_limit", "ran out of time"),
    "loop_that_catches": (
        "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
        "time_limit",
        "ran out of time",
    ),
    "sleep": ("import time\ntime.sleep(60)", "time_limit", "ran out of time"),
    "wait": ("import threading\nthreading.Event().wait(60)", "time_limit", "ran out of time"),
    "sys_exit": ("import sys\nsys.exit()", "exited", "line 22: sys.exit()"),
    "quit": ("quit(1)", "exited", "line 21: quit(1)"),
    "os_exit": ("import os\nos._exit(0)", "crashed", "exit status 0"),
    "os_exit_3": ("from os import _exit as stop\nstop(3)", "crashed", "exit status 3"),
    "segfault": ("import ctypes\nctypes.string_at(0)", "crashed", "segmentation fault"),
    "bad_strides": (
        "return np.lib.stride_tricks.as_strided(y, (9,), (2**44,)).sum()",
        "crashed",
        "segmentation fault",
    ),
    "recursion": ("return normal_equations(X, y)", "endless_recursion", "line 21"),
    "mutual_recursion": (
        "def again(): return normal_equations(X, y)\nreturn again()",
        "endless_recursion",
        "without end",
    ),
    "input": ("return input('theta? ')", "asked_for_input", "line 21"),
    "input_in_loop": ("while True:\n    n = int(input())", "asked_for_input", "line 22"),
    "huge_array": ("return np.ones(2**29)", "memory_limit", "out of memory"),
    "huge_matrix": ("return np.full((23000, 23000), 2.0)", "memory_limit", "out of memory"),
    "changes_y": (f"y *= 2\n{SOLVE} / 2", "changed_argument", "changes one of its arguments"),
    "clears_x": (
        "theta = np.linalg.solve(X.T @ X, X.T @ y)\nX.fill(0)\nreturn theta",
        "changed_argument",
        "changes one of its arguments",
    ),
    "prints": (f"print({SOLVE[7:]})", "no_return", "prints its answer but returns nothing"),
    "returns_print": ("return print(X.T @ y)", "no_return", "prints its answer"),
    "nan": ("return np.full(X.shape[1], np.nan)", "wrong_answer", "nan"),
    "zero_over_zero": ("return (X[0] * 0.0) / 0", "wrong_answer", "nan"),
    "square": (f"{SOLVE} + np.zeros((X.shape[1], 1))", "wrong_answer", "shape"),
    "tiled": (f"return np.tile({SOLVE[7:]}, (X.shape[1], 1))", "wrong_answer", "shape"),
    "missing_package": ("import torchy\nreturn torchy.fit(X)", "missing_package", "torchy"),
}

# The source; words on the line that is at fault; Python's message.
SYNTAX_ERRORS = {
    "bracket": (solution(normal_equations=SOLVE[:-1]), "linalg.solve", "never closed"),
    "colon": (CORRECT.replace(DEF, DEF[:-1]), DEF[:-1], "expected ':'"),
    "python2": (solution(normal_equations=f'print "hi"\n{SOLVE}'), '"hi"', "Missing parentheses"),
    "python2_name": (solution(normal_equations=f"print X\n{SOLVE}"), "print X", "parentheses"),
    "tabs": (CORRECT.replace(f"    {SOLVE}", f"        a = 1\n\t{SOLVE}"), SOLVE, "tabs"),
    "docstring": (
        solution(
            normal_equations=f'"""Fit.\n{SOLVE}', variance='"""Spread."""\nreturn covariance(x, x)'
        ),
        '"""Fit',
        "unterminated triple",
    ),
    "curly_quotes": (
        solution(normal_equations=f"a = \u201cx\u201d\n{SOLVE}"),
        "a = \u201c",
        "invalid character",
    ),
    "stray_space": (CORRECT.replace(DEF, " " + DEF), DEF, "indent"),
    "stray_level": (CORRECT.replace(DEF, "    " + DEF), DEF, "indent"),
    "empty_body": (solution(normal_equations="# to do"), DEF, "indented block"),
    "in_a_class": (
        solution(
            top="class Model:\n    def fit(self, X, y):\n        return X.T @ @ y\n\n"
            "    def apply(self, theta, X):\n        return X @ theta\n",
            predict="return Model().apply(theta, X)",
            normal_equations="return Model().fit(X, y)",
        ),
        "@ @",
        "invalid syntax",
    ),
    "in_a_try": (
        "try:\n"
        + textwrap.indent(solution(normal_equations="return X y"), "    ")
        + "except ImportError:\n    pass\n",
        "return X y",
        "invalid syntax",
    ),
}

# Code put above the answer; words on the line that the note cites; words of the note.
AT_TOP_LEVEL = {
    "csv": ("data = open('train.csv').read()", "open(", "FileNotFoundError"),
    "loadtxt": (NUMPY + "data = np.loadtxt('C:/me/data.txt')", "loadtxt", "FileNotFoundError"),
    "package": ("import seabornn as sns", "sns", "package seabornn"),
    "packages": ("import math, torchy.nn", "torchy", "package torchy"),
    "colab": ("from google.colab import drive\ndrive.mount('/content')", "colab", "package google"),
    "upload": ("import google.colab\ngoogle.colab.files.upload()", "upload", "NameError"),
    "argparse": (
        "import argparse\np = argparse.ArgumentParser()\np.add_argument('f')\np.parse_args()",
        "parse_args",
        "ends the program",
    ),
    "argv": ("import sys\nrate = float(sys.argv[1])", "argv", "IndexError"),
    "asks": ("name = input('Name? ')", "input", "keyboard"),
    "asks_in_loop": ("while True:\n    n = int(input())", "input", "keyboard"),
    "exits": ("import sys\nsys.exit(0)", "exit", "ends the program"),
    "exits_hard": ("import os\nos._exit(1)", "_exit", "stopped Python"),
    "show": ("import matplotlib.pyplot as plt\nplt.show()", "show", "window"),
    "show_blocking": ("from matplotlib.pyplot import show\nshow(block=True)", "block", "window"),
    "trains": ("loss = 1\nwhile loss > 0:\n    loss += 1", "while", "did not finish"),
    "trains_long": ("for epoch in range(10**12):\n    pass", "epoch", "did not finish"),
    "python2_top": ("print 'starting'", "starting", "Missing parentheses"),
    "pip": ("!pip install seaborn", "pip", "only in a notebook"),
    "magic": ("%matplotlib inline", "inline", "only in a notebook"),
    "open_header": ('"""Homework 1\nby me\n', "Homework", "unterminated"),
    "fence": ("```python", "```", "syntax error"),
    "pasted_output": ("Epoch 1: loss 0.5\n" * 400, "Epoch", "syntax error"),
}
RESCUED = {
    **{name: (solution(top=top + "\n"), *rest) for name, (top, *rest) in AT_TOP_LEVEL.items()},
    "rebinds": (solution(end=DATA + "mse = mse(theta, X, y)\n"), "mse = ", "function mse"),
    "rebinds_two": (
        solution(end="mean, variance = 2, variance(np.ones(3))\n"),
        "mean, variance",
        "function variance",
    ),
    "stub_below": (
        solution(end="def mse(a, b, c):\n    raise NotImplementedError\n"),
        "a, b, c",
        "function mse",
    ),
    "indented_import": (CORRECT.replace(NUMPY, "import os\n  " + NUMPY), "numpy", "indented"),
    "indented_first_line": (" " + CORRECT, "numpy", "indented"),
    "indented_after_import": (CORRECT.replace(NUMPY, NUMPY + "  print(1)\n"), "print", "indent"),
    "indented_after_function": (CORRECT + "\n  print(1)\n", "print", "indent"),
    "indented_file": (textwrap.indent(CORRECT, "  "), "numpy", "indented"),
    "web_spaces": (CORRECT.replace("    ", "\xa0" * 4), "column_stack", "invisible"),
    "default": (CORRECT.replace("rate, steps", "rate, steps=STEPS"), "STEPS", "NameError"),
    "decorator": (
        "from numbaa import njit\n" + CORRECT.replace(DEF, "@njit\n" + DEF),
        DEF,
        "left out",
    ),
    "class_attribute": (
        solution(
            top="class Model:\n    data = open('a.csv')\n    def apply(s, t, X): return X @ t\n",
            predict="return Model().apply(theta, X)",
        ),
        "a.csv",
        "FileNotFoundError",
    ),
    "inside_if": (
        "if True:\n    open('a.csv')\n" + textwrap.indent(CORRECT, "    "),
        "a.csv",
        "FileNot",
    ),
    "inside_with": (
        "with open('a.csv') as f:\n" + textwrap.indent(CORRECT, "    "),
        "a.csv",
        "FileNot",
    ),
    "old_code_in_quotes": (
        solution(
            end='print "x"\n"""\n' + "a = 1\n" * 99 + 'def mse(t, X, y):\n    return 0\n"""\n'
        ),
        'print "x"',
        "parentheses",
    ),
    "colab_export": (
        "# Commented out IPython magic to ensure Python compatibility.\n# %%time\n"
        + textwrap.indent(CORRECT, "# ", lambda line: True),
        "%%time",
        "Colab",
    ),
}

HARMLESS = {
    "main": solution(end="if __name__ == '__main__':\n    mse = None\n    input()\n"),
    "main_reversed": solution(end="if '__main__' == __name__:\n    while True: pass\n"),
    "flood": solution(top="for _ in range(200):\n    print('x' * 2**20)\n"),
    "flood_inside": solution(normal_equations=f"print('x' * 2**24)\n{SOLVE}"),
    "warning": solution(normal_equations=f"np.ones(1) / 0\n{SOLVE}"),
    "own_warning": solution(normal_equations=f"import warnings\nwarnings.warn('hm')\n{SOLVE}"),
    "chdir": solution(top="import os\nos.chdir('..')\n"),
    "chdir_inside": solution(normal_equations=f"import os\nos.chdir('..')\n{SOLVE}"),
    "all_tabs": CORRECT.replace("    ", "\t"),
    "guarded_imports": CORRECT.replace(
        NUMPY, f"try:\n    import seabornn\n    {NUMPY}except ImportError:\n    pass\n"
    ),
}
OTHERS = {
    "misspelt": CORRECT.replace("def normal_equations", "def normal_equation"),
    "camel_case": CORRECT.replace("def normal_equations", "def normalEquations"),
    "template": TEMPLATE,
    "template_signed": "# Sam, 4021\n" + TEMPLATE.replace("\n", "\r\n"),
    "failed_global": solution(top="N = len(open('a.csv').read())\n", normal_equations="return N"),
    "failed_import": solution(top="import torchy\n", normal_equations="return torchy.fit(X)"),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("accidents")
    work = {
        **{name: solution(normal_equations=case[0]) for name, case in IN_ONE_FUNCTION.items()},
        **{name: case[0] for name, case in (SYNTAX_ERRORS | RESCUED).items()},
        **HARMLESS,
        **OTHERS,
    }
    return grade(folder, work, course=copy_course(folder, settings="limits: {seconds: 1}"))


def causes(graded, student, question="normal_equations"):
    return {
        failure["cause"] for failure in graded.question(student, question)["public"]["failures"]
    }


def page(graded, student):
    return html.unescape(graded.feedback(student))


def cited(source, words):
    number = next(n for n, line in enumerate(source.split("\n"), 1) if words in line)
    return f"{NAME}.py, line {number}:"


@pytest.mark.parametrize("student", IN_ONE_FUNCTION)
def test_an_accident_costs_one_question(graded, student):
    _, cause, words = IN_ONE_FUNCTION[student]
    assert graded.lost(student) == {"normal_equations"}
    assert cause in causes(graded, student)
    assert words in page(graded, student)
    assert not graded.question(student, "gradient_descent")["public"]["output"]


@pytest.mark.parametrize("student", SYNTAX_ERRORS)
def test_a_syntax_error_costs_its_function(graded, student):
    source, line, message = SYNTAX_ERRORS[student]
    assert graded.lost(student) == {"normal_equations"}
    assert causes(graded, student) == {"syntax_error"}
    [note] = graded[student]["notes"]
    assert note.startswith(cited(source, line)) and message in note


@pytest.mark.parametrize("student", RESCUED)
def test_a_rescue_costs_nothing_and_leaves_a_note(graded, student):
    source, line, words = RESCUED[student]
    assert not graded.lost(student)
    notes = graded[student]["notes"]
    assert any(note.startswith(cited(source, line)) and words in note for note in notes), notes


@pytest.mark.parametrize("student", HARMLESS)
def test_harmless_code_needs_no_note(graded, student):
    assert not graded.lost(student)
    assert not graded[student]["notes"]
    assert (graded.out / "results" / f"{student}.json").stat().st_size < 200_000


@pytest.mark.parametrize("student", ["misspelt", "camel_case"])
def test_a_misspelt_name_is_called_one(graded, student):
    assert graded.lost(student) == {"normal_equations"}
    assert "a misspelling of normal_equations" in page(graded, student)


@pytest.mark.parametrize("student", ["template", "template_signed"])
def test_the_template_is_called_unwritten(graded, student):
    assert graded[student]["score"] == 0
    assert causes(graded, student) == {"not_written"}
    assert "not written yet" in page(graded, student)


@pytest.mark.parametrize(("student", "name"), [("failed_global", "N"), ("failed_import", "torchy")])
def test_a_name_that_failed_code_left_unset_is_traced_to_its_line(graded, student, name):
    assert graded.lost(student) == {"normal_equations"}
    assert f"{name} was never set. {NAME}.py, line 1" in page(graded, student)
