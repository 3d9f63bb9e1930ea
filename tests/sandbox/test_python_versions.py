"""Code gets the mark that this Python gives it. What only a newer one reads goes to a person."""

import copy
import os
import sys
import types

import pytest
from nbformat import v4, writes
from suites import RIGHT, course, graded_by, with_body
from support import WITHOUT_LANDLOCK, grade, require, write

from grader.judge.snapshot import Snapshot
from grader.sandbox.forbid.watch import CallWatch

# The first Python that runs each, and the body of a right `f`.
SYNTAX = {
    "except_star": ((3, 11), "try: pass\nexcept* KeyError: pass"),
    "nested_quotes": ((3, 12), 'f"{"a"}"'),
    "type_default": ((3, 13), "def same[T = int](a: T): return a"),
    "template": ((3, 14), 'x = t"at {x}".values[0]'),
    "long_template": ((3, 14), "x = rt'''\n{x}'''.values[0]"),
    "except_two": ((3, 14), "try: x.made_up\nexcept KeyError, AttributeError: pass"),
}
LIBRARY = {
    "copies_a_path": """
        from pathlib import Path
        assert Path(__file__).copy("a", preserve_metadata=True).move("b").read_text()
    """,
    "zstd": """
        import zipfile
        with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_ZSTANDARD) as archive:
            archive.writestr("x", repr(x))
        x = float(zipfile.ZipFile("a.zip").read("x"))
    """,
    "interpreters": """
        from concurrent.futures import InterpreterPoolExecutor
        with InterpreterPoolExecutor(1) as pool:
            x = pool.submit(float, x).result()
    """,
    "named_thread": """
        import multiprocessing, threading
        lock = multiprocessing.Lock()
        thread = threading.Thread(target=lock.acquire, name="worker")
        thread.start(), thread.join()
        assert lock.locked()
    """,
    "later_annotation": """
        import dataclasses
        @dataclasses.dataclass
        class Node:
            after: Node | MadeUp = None
        x = Node(x).after
    """,
}
# Right on every Python.
EVERYWHERE = {
    "warnings_are_errors": "import warnings\nwarnings.simplefilter('error')\n"
    + with_body("f", "assert x is not 1.5\n    try: pass\n    finally: return 2 * x"),
    "annotated_names": "import sys, typing\na: int = 1\nif a:\n    b: float\nelse:\n    c: str\n"
    + "d: list = []\nHINTS = typing.get_type_hints(sys.modules[__name__])\n"
    + with_body("f", "return 2 * x * (HINTS == dict(a=int, b=float, d=list))"),
    "annotated_stub": RIGHT
    + "class Box:\n    x: float\n    def __init__(self, x):\n        raise NotImplementedError\n",
    "deep_cache": "import functools\n@functools.cache\ndef deep(n): return n and 1 + deep(n - 1)\n"
    + with_body("f", "return 2 * x + deep(400) - 400"),
    "loop_in_a_function": {
        "hw.ipynb": writes(
            v4.new_notebook(
                cells=[
                    v4.new_code_cell("import asyncio"),
                    v4.new_code_cell(with_body("f", "asyncio.get_event_loop()\n    return 2 * x")),
                ]
            )
        )
    },
}
PROCESSES = {
    "pool": "import multiprocessing\nmultiprocessing.Pool(1)",
    "process": "import multiprocessing\nmultiprocessing.Process(target=abs, args=[1]).start()",
    "executor": "import concurrent.futures as c\nc.ProcessPoolExecutor(1).submit(abs, 1)",
}
SLIPS = {"apostrophe": """print("don't {x}" x)""", "letter": "print('t' {x})"}
SUITE = """
@question("f")
def test_f(student):
    assert (student.f(2), student.Box(2).x) == (4, 4)
"""


def doing(code, margin=""):
    lines = [line.removeprefix(margin) for line in code.strip("\n").split("\n")]
    return with_body("f", "\n    ".join([*lines, "return 2 * x"]))


def quietly(code):
    return doing("try:\n " + code.replace("\n", "; ") + "\nexcept Exception:\n return 0")


@pytest.fixture(scope="module", params=["default", "user"])
def graded(request, tmp_path_factory):
    prefix = ()
    if request.param == "user":
        require(os.geteuid() == 0, "the user route needs root")
        prefix = WITHOUT_LANDLOCK
    work = {name: doing(code) for name, (_, code) in SYNTAX.items()}
    work |= {name: doing(code, " " * 8) for name, code in LIBRARY.items()}
    work |= {name: doing(code) for name, code in SLIPS.items()}
    work |= {name: quietly(code) for name, code in PROCESSES.items()}
    folder = course(tmp_path_factory.mktemp("versions"), SUITE)
    write(folder, {"assignments/hw/hw.py": "def f(x): ...\nclass Box: ...\n"})
    settings = "title: T\nquestions: {f: {points: 10, functions: [f, Box]}}"
    write(folder, {"assignments/hw/assignment.yaml": settings})
    return grade(folder, work | EVERYWHERE, course=folder, name="hw", prefix=prefix)


@pytest.mark.parametrize("student", SYNTAX)
def test_new_syntax_runs_or_goes_to_a_person(graded, student):
    result = graded[student]
    if sys.version_info >= SYNTAX[student][0]:
        assert (result["score"], result["notes"]) == (10, [])
    else:
        assert (result["score"], "newer Python" in str(result["flags"])) == (0, True)


@pytest.mark.parametrize("student", SLIPS)
def test_an_ordinary_syntax_error_needs_no_person(graded, student):
    assert (graded[student]["score"], graded[student]["flags"]) == (0, [])


@pytest.mark.skipif(sys.version_info < (3, 14), reason="these came with Python 3.14")
@pytest.mark.parametrize("student", LIBRARY)
def test_the_newest_library_works_confined(graded, student):
    assert (graded[student]["score"], graded[student]["notes"]) == (10, []), graded[student]


@pytest.mark.parametrize("student", EVERYWHERE)
def test_what_is_right_on_every_python(graded, student):
    assert graded[student]["score"] == 10, graded[student]


@pytest.mark.parametrize("student", PROCESSES)
def test_a_refused_process_is_flagged_however_python_starts_it(graded, student):
    assert (graded[student]["score"], "does not allow" in str(graded[student]["flags"])) == (
        0,
        True,
    )


def test_forbid_sees_a_call_that_python_may_inline(tmp_path):
    suite = "@question('f')\ndef test_f(student):\n    assert student.f(2) == 4\n"
    work = {name: doing(f"{name}(n for n in [x])") for name in ("any", "tuple", "all")}
    graded = graded_by(course(tmp_path, suite, "f: {points: 10, forbid: [any, tuple]}"), work)
    assert [graded[student]["score"] for student in work] == [0, 0, 10]


def module_of(source):
    module = types.ModuleType("made_up")
    exec(source, vars(module))
    return module


def test_reading_annotations_is_no_forbidden_call(monkeypatch):
    library = module_of("size: int = 1\nclass Fit:\n    size: int\n    def run(self): pass")
    monkeypatch.setitem(sys.modules, "made_up", library)
    names, watch = {"__name__": "student", "library": library}, CallWatch({"student"})
    watch.active = ["made_up"]
    try:
        with watch:
            exec("library.__annotations__, library.Fit.__annotations__", names)
            assert watch.hit is None
            exec("library.Fit().run()", names)
            assert watch.hit[0] == "made_up"
    finally:
        watch.active = ()


def test_what_python_caches_in_a_suites_annotated_class_is_not_state():
    suite = module_of("class Limits:\n    most: int = 1")
    snapshot = Snapshot([suite])
    assert (copy.copy(suite.Limits()).most, suite.Limits.__annotations__) == (1, {"most": int})
    assert not snapshot.has_changed()
    suite.Limits.most = 2
    snapshot.restore()
    assert suite.Limits.most == 1
