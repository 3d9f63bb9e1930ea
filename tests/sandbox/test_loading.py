"""The loader's rescues never lower a mark, and a file that works in Python loses nothing here."""

import json
import subprocess
import sys

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat import v4, writes
from notebooks import unpack_handout
from support import CORRECT, NAME, REPO, copy_course, grade, grader, solution, write

from grader.course.assignment import load_assignment
from grader.publishing.handout_notebook import notebook_files
from grader.sandbox.load.ipynb import read_cells

PY, NB = f"{NAME}.py", f"{NAME}.ipynb"
EXAMPLE = "xs, ys = np.array([-1.0, 1, 3]), np.array([-1.0, 1, 6])\n"
PRINTS = solution(predict="print('at', theta)\nreturn X @ theta")


def notebook(*sources):
    return writes(v4.new_notebook(cells=list(map(v4.new_code_cell, sources))))


def from_the_handout(source):
    """Our own notebook, with one more cell at its end."""
    made = nbformat.reads(notebook_files(load_assignment(REPO, NAME))[NB].decode(), 4)
    made.cells.append(v4.new_code_cell(source))
    return {NB: writes(made)}


GOOD = notebook(CORRECT)
FULL_MARKS = {
    "value_and_function": solution(
        worked_example="return dict(cov=covariance, var=variance, theta0=0.25, theta1=1.75)",
        end=EXAMPLE + "covariance, variance = covariance(xs, ys), variance(xs)\n",
    ),
    "rebound_in_a_helper": {
        PY: "from work import *\n",
        "work.py": CORRECT + EXAMPLE + "variance = variance(xs)\n",
    },
    "stub_with_words": solution(
        end="def mse(*a):\n    '''Do.'''\n    raise NotImplementedError('x')"
    ),
    "detaches": "import codecs, sys\nsys.stdout = codecs.getwriter('utf8')(sys.stdout.detach())\n"
    + PRINTS,
    "closes": PRINTS + "import sys\nsys.stdout.close()\nsys.stderr.close()\n",
    "closes_its_log": PRINTS + "import sys\nwith open('log', 'w') as sys.stdout:\n    pass\n",
    "reopens_each_time": solution(
        predict="import sys\nwith open(sys.stdout.fileno(), 'w') as out:\n    print(1, file=out)\n"
        "print(2)\nreturn X @ theta"
    ),
    "moves_into_its_folder": {
        PY: solution(
            top="import os\nos.chdir('mine')\n", predict="open('a.txt')\nreturn X @ theta"
        ),
        "mine/a.txt": "",
    },
    "up_a_package": {
        f"course/week1/{PY}": solution(predict="from ..tools import times\nreturn times(X, theta)"),
        "course/tools.py": "def times(a, b):\n    return a @ b\n",
    },
    "facade": {
        PY: "from mine import *\nfrom mine.rest import spread as variance\n",
        "mine/__init__.py": "from .core import *\n",
        "mine/core.py": CORRECT.replace("def variance", "def _v").replace("/ variance", "/ _v"),
        "mine/rest.py": "from .core import _v as spread\n",
    },
    "declared_encoding": {
        PY: (
            "# coding: cp1251\n" + solution(predict="\u0442\u0447 = theta\nreturn X @ \u0442\u0447")
        ).encode("cp1251")
    },
    "window_backend": solution(
        top="import matplotlib\nmatplotlib.use('TkAgg')\nimport matplotlib.pyplot as plt\n",
        worked_example="plt.close(plt.figure())\n" + CORRECT.rpartition(":\n    ")[2],
    ),
    "own_code_module": {NB: notebook("if 1:\n    %time 1", CORRECT), "code.py": "1 / 0"},
    "autoreload": {
        NB: notebook(
            "%load_ext autoreload\n%autoreload 2",
            "%%writefile sign.py\ndef of(): return -1",
            "import sign",
            "%%writefile sign.py\ndef of(): return 1",
            solution(predict="return sign.of() * X @ theta"),
        )
    },
    "takes_the_loop": {
        NB: notebook(
            "import asyncio\nloop = asyncio.get_event_loop()",
            "ONE = await loop.run_in_executor(None, abs, -1)",
            solution(predict="return ONE * X @ theta"),
        )
    },
    "asks_its_name": solution(predict="import getpass\ngetpass.getuser()\nreturn X @ theta"),
    "module_getattr": CORRECT.replace("def design_matrix", "def build")
    + "def __getattr__(name):\n"
    + "    if name != 'design_matrix': raise AttributeError\n    return build\n",
    "asks_for_jupyter": {
        NB: notebook(
            "import sys, IPython\nshown = display(0, display_id=True)",
            "IN = __IPYTHON__ and 'ipykernel' in sys.modules and bool(IPython.get_ipython())",
            "from ipywidgets import interact\n@interact(a=1)\ndef f(a):\n    global ONE; ONE = a",
            solution(predict="shown.update(1)\nreturn IN * ONE * X @ theta"),
        )
    },
    "export_with_a_demo": f"# In[1]:\n{CORRECT}"
    + "if __name__ == '__main__':\n    n = 1; predict = n.__add__",
    "export_needs_its_guard": "# In[ ]:\n"
    + CORRECT.replace("import", "if __name__ == '__main__':\n    import"),
    "only_written": {NB: notebook("%%writefile answers.py\n" + CORRECT)},
    "run_in_parts": {
        NB: notebook('%run "part one.py"', "%run more.ipynb"),
        "part one.py": CORRECT.partition("def covariance")[0],
        "more.ipynb": notebook("".join(CORRECT.partition("def covariance")[1:])),
    },
    "timed_cell_fails": {NB: notebook("%%time\nopen('a.csv')\n" + CORRECT)},
    "colab_pylab": "# Commented out IPython magic to ensure Python compatibility.\n"
    + "# %pylab inline\n\n"
    + CORRECT.replace("import numpy as np", ""),
    "supplied_names": from_the_handout(
        solution(predict="assert len(hours) == len(marks) and plt.plot\nreturn X @ theta")
    ),
    "infinity_in_output": {NB: GOOD.replace('"metadata": {}', '"metadata": {"a": -Infinity}')},
    "named_by_a_browser": {"download": GOOD, PY: (REPO / "assignments" / NAME / PY).read_text()},
}
DAMAGED = {
    "cut_at_the_start": {PY: '{\n "cells": ['},
    "pasted_in_an_email": {f"{NAME}.txt": "Here is my homework:\n\n" + GOOD},
    "lost_its_brace": {PY: GOOD[1:]},
    "pointer": {NB: "version 1\noid sha256:00\nsize 12\n"},
}
THREADS = {
    # `seen` is lost if the file is loaded again.
    "idle_thread": solution(
        top="import threading, time\nseen = []\n",
        design_matrix="threading.Thread(target=time.sleep, args=[60]).start()\nseen.append(1)\n"
        "return np.column_stack([np.ones(len(x)), x])",
        variance="assert seen\nreturn covariance(x, x)",
    ),
    "busy_thread": solution(
        top="import threading, time\ndef spin():\n    while True: sum(range(999))\nspun = []\n",
        worked_example="spun.append(threading.Timer(0.02, spin).start())\n"
        + CORRECT.rpartition(":\n    ")[2],
        design_matrix="time.sleep(60 * len(spun))\nreturn np.column_stack([np.ones(len(x)), x])",
    ),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    return grade(tmp_path_factory.mktemp("loading"), FULL_MARKS | DAMAGED | THREADS)


@pytest.mark.parametrize("student", [*FULL_MARKS, *THREADS])
def test_full_marks(graded, student):
    assert not graded.lost(student), graded[student]["notes"]


@pytest.mark.parametrize("student", ["detaches", "closes", "closes_its_log"])
def test_prints_are_still_shown(graded, student):
    assert "at [" in graded.question(student, "predict")["public"]["output"]


def test_the_handouts_own_cells_leave_no_note(graded):
    assert graded["supplied_names"]["notes"] == []


@pytest.mark.parametrize("student", DAMAGED)
def test_a_damaged_notebook_is_never_a_zero(graded, student):
    assert graded[student]["status"] == "needs_attention"
    assert "damaged notebook" in graded[student]["problem"]


def test_what_the_answers_need_outlives_the_time_for_loading(tmp_path):
    late = """
        import time
        for _ in range(9): time.sleep(9)
        while True: pass
        class Line:
            ONE = float(1)
        SCALE = {"slope": np.float64(0)}
        def set_up():
            SCALE["slope"] = Line.ONE
        set_up()
        unused = time.sleep(9)
        def predict(theta, X):
            return SCALE["slope"] * X @ theta
    """
    course = copy_course(tmp_path, settings="limits: {seconds: 1, load_seconds: 1.5}")
    graded = grade(tmp_path, {"slow": solution(end=late)}, course=course)
    assert not graded.lost("slow")
    assert "time for loading was used up" in " ".join(graded["slow"]["notes"])


def test_a_preloaded_package_changes_no_mark(tmp_path):
    """Each asks which packages it can see. `check` starts a plain child, with none preloaded."""
    sees = "import sys\nprint([m in sys.modules for m in ('pandas', 'matplotlib.pyplot')])\n"
    tops = ["", "import pandas", "import matplotlib", "'''\nimport pandas\n'''"]
    tops += ["from matplotlib import pyplot", "import pandas, os\nimport matplotlib.pyplot"]
    work = {f"s{n}": solution(top + "\n", variance=sees) for n, top in enumerate(tops)}
    graded = grade(tmp_path, work, "--jobs", 1)
    for student, source in work.items():
        file = write(tmp_path / student, {PY: source}) / PY
        plain = grader("check", file, "-q", "variance", "--json", cwd=REPO / "assignments" / NAME)
        expected = json.loads(plain.stdout)["questions"]["variance"]["output"]
        assert graded.question(student, "variance")["public"]["output"] == expected != ""


def test_plain_pytest_loads_a_file_as_grade_does(tmp_path):
    top = """
        import argparse, io, os, sys
        sys.stdout = io.TextIOWrapper(sys.stdout.detach(), encoding="utf-8")
        ONE = len(vars(argparse.ArgumentParser().parse_args())) + 1
        os.chdir("mine")
    """
    source = solution(top, predict="print(open('a.txt').read())\nreturn ONE * X @ theta")
    folder = write(unpack_handout(tmp_path / "handout", NAME), {PY: source, "mine/a.txt": ""})
    run = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=folder, capture_output=True)
    assert run.returncode == 0, run.stdout


def test_whose_module_of_the_same_name_is_used(tmp_path):
    answer = "import maths\ndef f():\n    return maths.size() + int(open('size.txt').read())\n"
    stub, done = "def size():\n    raise NotImplementedError\n", "def size():\n    return 2\n"
    suite = "import pytest\n@pytest.mark.question('f')\ndef test_f(student):\n"
    suite += "    assert student.f() == 5\n"
    public = {"assignment.yaml": "title: T\nquestions:\n  f: {points: 100}", "size.txt": "3"}
    public |= {"hw.py": answer + "# To do: maths.py\n", "maths.py": stub, "test_public.py": suite}
    private = {"hw.py": answer, "maths.py": done, "test_hidden.py": suite}
    write(tmp_path, {"assignments/hw": public, "solutions/hw": private})
    work = {
        "completed": {"hw.py": answer, "maths.py": done, "size.txt": "99"},
        "a_folder_up": {"main/hw.py": answer, "maths.py": done},
        "left_out": {"hw.py": answer},
    }
    graded = grade(tmp_path, work, course=tmp_path, name="hw")
    assert [graded[student]["score"] for student in work] == [100, 100, 0]
    assert "ok    The template gets 0" in grader("verify", "--seeds", 1, cwd=tmp_path).stdout
    mine = tmp_path / "class/completed/hw.py"
    assert grader("check", mine, cwd=tmp_path / "assignments/hw").returncode == 0


_TEXT = st.text("ab \n\u03b8\u2028", max_size=12)
_CELLS = st.lists(
    st.builds(v4.new_code_cell, _TEXT, execution_count=st.none() | st.integers(1, 9))
    | st.builds(v4.new_markdown_cell, _TEXT)
    | st.builds(v4.new_raw_cell, _TEXT),
    max_size=4,
)


@given(_CELLS, st.sampled_from([3, 4]))
def test_cells_are_read_as_nbformat_reads_them(cells, version):
    text = writes(v4.new_notebook(cells=cells), version=version)
    expected = [
        (cell.cell_type, cell.source, cell.get("execution_count"))
        for cell in nbformat.reads(text, 4).cells
    ]
    assert [cell[:3] for cell in read_cells(text)] == expected
