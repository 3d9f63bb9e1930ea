"""Generated scripts and notebooks leave the same names here as in Python and in a real kernel.

Each made-up file ends with `state()`, which describes its names. The plain run writes that
description to a file, and the one question asks whether the sandbox's is the same.
"""

import os
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pytest
from nbclient import NotebookClient
from nbconvert import PythonExporter
from support import grade, write

SCRIPTS = int(os.environ.get("GENERATED_SCRIPTS", 40))
NOTEBOOKS = int(os.environ.get("GENERATED_NOTEBOOKS", 6))

SUITE = """
import pytest

@pytest.mark.question("state")
def test_state(student):
    got, expected = student.state(), student.plain_state()
    assert got == expected, [pair for pair in zip(got, expected) if pair[0] != pair[1]]
"""
STUBS = "def state():\n    raise NotImplementedError\ndef f():\n    raise NotImplementedError\n"
COURSE = {
    "assignments/hw": {
        "assignment.yaml": "title: T\nquestions:\n  state: {points: 1}",
        "hw.py": STUBS,
        "test_public.py": SUITE,
    },
    "solutions/hw": {
        "hw.py": "def state(): return []\nplain_state = state\n",
        "test_hidden.py": SUITE,
    },
}
STATE = """
def state():
    import json, re
    print("describing \\u03b8")
    def shown(value):
        try:
            value = value() if callable(value) else value
        except Exception as error:
            return type(error).__name__
        return repr(value) if isinstance(value, (int, float, str, list, dict)) else "object"
    names = sorted(name for name in globals() if re.fullmatch(r"f|v\\d", name))
    return [f"{name} {shown(globals()[name])}" for name in names] + ["end"]

def plain_state():
    import json
    return json.load(open("plain.json"))
"""
SAVE = "import json; json.dump({}state(), open('plain.json', 'w'))"
FILES = {
    "util.py": "def give(): return 41\nv1 = v2 = 'util'\n__all__ = ['give', 'v2']\n",
    "needs_more.py": "def give(): return 'fast'\nimport made_up_package\n",
    "statistics.py": "def mean(): return 'own statistics'\n",
    "pack/__init__.py": "SIZE = 7\n",
    "pack/inner.py": "def give():\n    from . import SIZE\n    return SIZE\n",
    "lib/inside.py": "SIZE = 9\n",
    "lib/setup file.py": "v3 = __name__\nif __name__ == '__main__':\n    v4 = 'ran as main'\n",
}

# A and B stand for two names, and N for a number. Each piece runs in any state.
ANYWHERE = [
    "A = N",
    "def A(): return N",
    "def A(): return N\nA = A()",
    "def A(): return N\nB = A\nA = [B(), 1]",
    "def A(): return N\nfrom math import pi as A",
    "def A(): return N\ndel A",
    "def A(): return N\ndef A(): raise NotImplementedError",
    "def f(): return N",
    "def f(): return 0\ndef f():\n    return N\n    raise NotImplementedError",
    "def f(): return 0\ndef f():\n    if N < 0: raise NotImplementedError('no')\n    return N",
    "def f(): return 0\nfrom util import give as f",
    "def f(): return 0\nf = lambda: N",
    "for A in range(N): B = A",
    "class Box:\n    size = N\nA = Box.size",
    "import util\nA = util.give",
    "from util import *",
    "from pack.inner import give as A",
    "try:\n    from needs_more import give as A\nexcept ImportError:\n    A = 'slow'",
    "try:\n    import made_up_package\n    A = 'has it'\n    B = N\nexcept ImportError:\n    pass",
    "if __name__ == '__main__':\n    A = 'main'\nelse:\n    B = 'imported'",
    "try:\n    get_ipython\n    A = 'notebook'\nexcept NameError:\n    A = 'script'",
    "def g(x: int): pass\nA = g.__annotations__['x'] is int",
    "import builtins\nbuiltins.shared = N\nA = lambda: shared",
    "import warnings\nwith warnings.catch_warnings(record=True) as w:\n"
    "    warnings.warn('N')\nA = len(w)",
    "import pickle\nclass Kept: pass\nA = type(pickle.loads(pickle.dumps(Kept()))).__name__",
    "import contextlib, io\nwith contextlib.redirect_stdout(io.StringIO()) as s:\n    print(N)\n"
    "A = s.getvalue()",
    "import shutil\nshutil.copy2('util.py', 'copy.py')\nA = open('copy.py').read(3)",
]
IN_SCRIPTS = [
    "'a string'\nA = __doc__",
    "A = __spec__.name",
    "def deep(n): return n and 1 + deep(n - 1)\nA = lambda: deep(985)",
    "from statistics import mean as A",
    "import io, sys\nsys.stdin = io.StringIO('N')\nA = input()",
    "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.detach(), encoding='utf-8')",
    "import sys\nsys.stderr = open(sys.stderr.fileno(), 'w', closefd=False)",
    "import asyncio\nA = asyncio.run(asyncio.sleep(0, N))",
]
IN_NOTEBOOKS = [
    "%%time\nA = N\ndef B(): return N",
    "\n%%capture\n%time A = N",
    "%%capture printed\nprint(N)\nA = N",
    "%%timeit -n1 -r1\nA = N",
    "%timeit -n 2 -r 1 abs(N)\nA = N",
    "%%writefile madeN.py\nA = N",
    "%%writefile writtenN.py\ndef give(): return N\n#CELL\nfrom writtenN import give as A",
    "%%script false --no-raise-error\nA = N",
    "%%markdown\nA = N",
    "%run util",
    "run util.py",
    '%run "lib/setup file.py"',
    "%run -i ./util.py",
    "%run other.ipynb",
    ">>> A = N\n>>> def B():\n...     return N",
    "In [1]: A = N",
    "    A = N\n    B = 1",
    "import asyncio\nA = await asyncio.sleep(0, N)",
    "import asyncio\ntask = asyncio.create_task(asyncio.sleep(0, N))\n#CELL\nA = await task",
    "%env SIZE=N\nimport os\nA = os.environ['SIZE']",
    "%load_ext autoreload\n%autoreload 2\nA = N",
    "!echo hello\nA = (N\n% 4)",
    "N + 1\n#CELL\nA = _",
    "%cd lib\nimport inside\n%cd ..\nA = inside.SIZE",
    "A = type(get_ipython()).__name__",
    "A = B = [N]\n%xdel -n B",
    "len?\nA = N",
    "A = '__file__' in globals()",
    "display(N, N)\nA = N",
]


def pieces(seed, kinds, count):
    """Every kind comes up in turn, among others that are drawn at random."""
    chance = random.Random(seed)
    chosen = kinds[seed % count :: count] + chance.choices(kinds, k=6)
    chance.shuffle(chosen)
    for piece in chosen:
        for letter, name in zip("AB", chance.sample(range(10), 2), strict=True):
            piece = re.sub(rf"\b{letter}\b", f"v{name}", piece)
        yield from re.sub(r"N\b", str(chance.randrange(1, 99)), piece).split("\n#CELL\n")


def notebook(*sources):
    return nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))


def graded_beside(folder, submissions):
    return grade(folder, submissions, course=write(folder, COURSE), name="hw")


def assert_same(graded, student):
    assert graded[student]["status"] == "graded", graded[student]["problem"]
    failures = graded.question(student, "state")["public"]["failures"]
    assert graded[student]["score"] == 1, (failures, graded[student]["notes"])


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    folder, submissions = tmp_path_factory.mktemp("scripts"), {}
    for seed in range(SCRIPTS):
        source = "\n".join(['"""About it."""', *pieces(seed, ANYWHERE + IN_SCRIPTS, 8), STATE])
        plain = write(folder / "plain" / str(seed), {**FILES, "hw.py": source})
        command = [sys.executable, "-X", "utf8", "-c", "import hw; " + SAVE.format("hw.")]
        subprocess.run(command, cwd=plain, check=True, stdout=subprocess.DEVNULL)
        said = (plain / "plain.json").read_text()
        submissions[f"s{seed}"] = {**FILES, "hw.py": source, "plain.json": said}
    return graded_beside(folder, submissions)


@pytest.mark.parametrize("seed", range(SCRIPTS))
def test_a_script_has_the_names_of_a_plain_import(scripts, seed):
    assert_same(scripts, f"s{seed}")
    assert scripts[f"s{seed}"]["notes"] == []


@pytest.fixture(scope="module")
def notebooks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebooks")
    files = {name: text for name, text in FILES.items() if name != "statistics.py"}
    files["other.ipynb"] = nbformat.writes(notebook("v5 = 'other'", "%time v6 = v5 * 2"))

    def spellings(seed):
        cells = [*pieces(seed, ANYWHERE + IN_NOTEBOOKS, NOTEBOOKS), STATE]
        plain = write(folder / "plain" / str(seed), files)
        where = {"metadata": {"path": plain}}
        NotebookClient(notebook(*cells, SAVE.format("")), timeout=120, resources=where).execute()
        beside = {**files, "plain.json": (plain / "plain.json").read_text()}
        script = PythonExporter().from_notebook_node(notebook(*cells))[0]
        # A script has a `__file__`, and nbconvert knows a magic only by its sign.
        script = "del __file__\n" + script.replace("\nrun ", "\n%run ")
        # Nor has it any cells, whose values `_` could hold.
        script = re.sub(r"(?m)^(\d+ \+ 1)$", r"_ = \1", script)
        return {
            f"v4_{seed}": {**beside, "hw.ipynb": nbformat.writes(notebook(*cells))},
            f"v3_{seed}": {**beside, "hw.ipynb": nbformat.writes(notebook(*cells), version=3)},
            f"exported_{seed}": {**beside, "hw.py": script},
        }

    with ThreadPoolExecutor(2) as pool:
        made = list(pool.map(spellings, range(NOTEBOOKS)))
    return graded_beside(folder, {name: work for each in made for name, work in each.items()})


@pytest.mark.slow
@pytest.mark.parametrize("spelling", ["v4", "v3", "exported"])
@pytest.mark.parametrize("seed", range(NOTEBOOKS))
def test_a_notebook_has_the_names_of_a_real_kernel(notebooks, seed, spelling):
    assert_same(notebooks, f"{spelling}_{seed}")
