"""Guarding a function changes nothing that honest code can see, and is fully undone afterwards."""

import asyncio
import gc
import importlib
import inspect
import pickle
import subprocess
import sys
import zipfile
from contextlib import closing

import numpy as np
import pytest
from support import NAME, copy_course, grader, solution, write

from grader.judge.calls import QuestionCaller
from grader.judge.in_process import InProcess
from grader.judge.proxy import Student, count_lines
from grader.processes.session import Budget
from grader.sandbox.forbid.watch import CallWatch

LIBRARY = """
def every_kind(a, /, b=2, *rest, c, d=4, **more):
    return (lambda: (a, b, rest, c, d, more))()

def echo():
    return (yield (yield 1))

async def later(a):
    return a

class Base:
    def name(self): return "base"

class Child(Base):
    def name(self): return super().name() + " and child"
    @property
    def size(self): return 3

def counter():
    count = 0
    def step():
        nonlocal count
        count += 1
        return count
    return step

step = counter()
"""


@pytest.fixture
def library(tmp_path, monkeypatch):
    """A forbidden package. This file stands for another library, which may call it."""
    monkeypatch.syspath_prepend(write(tmp_path, {"made_up.py": LIBRARY}))
    yield importlib.import_module("made_up")
    del sys.modules["made_up"]


def observe(library):
    echo, before = library.echo(), library.step()
    with pytest.raises(TypeError) as refused:
        library.every_kind(1)
    return (
        library.every_kind(1, c=3),
        library.every_kind(1, 5, 6, 7, c=8, a=9),
        str(refused.value),
        (next(echo), echo.send(2), inspect.isgeneratorfunction(library.echo)),
        asyncio.run(library.later(1)),
        (library.Child().name(), library.Child().size),
        library.step() - before,
        inspect.signature(library.every_kind),
        inspect.getsource(library.every_kind),
        pickle.loads(pickle.dumps(library.every_kind)),
    )


def test_a_guarded_function_is_the_same_to_a_library(library):
    plain, watch = observe(library), CallWatch({"student"})
    watch.active = ["made_up"]
    try:
        with watch:
            assert observe(library) == plain
        assert watch.hit is None
        for call in ("step()", "next(echo())", "Child().size"):
            watch.hit = None
            with watch:
                eval(call, {**vars(library), "__name__": "student"})
            assert watch.hit[0] == "made_up"
    finally:
        watch.active = ()


def test_a_guards_lines_are_not_counted(request):
    names, counts = {"__name__": "student", "np": np}, []
    exec("def r(x): return np.corrcoef(x, x)", names)
    # Once Hypothesis has run in this process, each collection runs lines of its own.
    gc.disable()
    request.addfinalizer(gc.enable)
    for rules in ((), ("numpy.cov", "numpy.dot")):
        with closing(InProcess(names)) as backend:
            line = QuestionCaller(Student(), backend, Budget(60), rules)
            counts.append(count_lines(line.student.r, [1.0, 2.0, 4.0]))
    assert counts[0] == counts[1] > 1


KERNEL = """
import builtins, importlib._bootstrap, math, sys
from grader.checking.in_notebook import check

table = {"add": math.fsum}

def state():
    return [
        type(builtins), builtins.sum, "sum" in globals(), importlib._bootstrap._find_and_load,
        math.fsum, table["add"], np.ndarray.var, inspect.unwrap(np.var).__code__,
    ]

before = state()
try:
    check("variance", globals())
except AssertionError as error:
    print(error)
print("changed:", [a for a, b in zip(before, state()) if a is not b])
print("kept:", type(sys.modules["statistics"].fsum).__name__)
"""


def test_a_notebooks_check_leaves_the_kernel_as_found(tmp_path):
    course = copy_course(tmp_path / "course")
    config = course / "assignments" / NAME / "assignment.yaml"
    rule = "      - numpy.cov\n"
    config.write_text(config.read_text().replace(rule, f"{rule}      - sum\n      - math.fsum\n"))
    assert grader("handout", NAME, "--course", course, "--out", tmp_path / "h.zip").returncode == 0
    with zipfile.ZipFile(tmp_path / "h.zip") as handout:
        handout.extractall(tmp_path / "work")
    body = "import statistics\nreturn table['add'](x)"
    done = subprocess.run(
        [sys.executable, "-c", solution("import inspect", KERNEL, variance=body)],
        cwd=next((tmp_path / "work").rglob("assignment.yaml")).parent,
        capture_output=True,
        text=True,
    )
    assert "It calls `math.fsum`" in done.stdout, done.stderr
    assert "changed: []\nkept: builtin_function_or_method" in done.stdout
