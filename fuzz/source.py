"""Fuzzes the choice of a student's file and the recovery from its syntax errors. None is run."""

import json
import warnings
from contextlib import suppress

from fuzz.common import assignment, stretched
from grader.errors import NeedsAttention
from grader.sandbox.load.source import Source
from grader.submissions.choose import choose
from grader.submissions.notebook import Notebook, read_notebook
from grader.text import to_text

_NAMES = ("linear_regression.py", "helper.py", "old/linear_regression (1).ipynb")
_NEXT_FILE = b"\n#FILE\n"
_SCRIPTS = [
    "import numpy as np\nfrom helper import g\n\n@cache\ndef f(x)\n    return x\n\nA = (1,\n2)\n",
    'class A:\n    def f(self):\n        return (\n    def g(self):\n        """d\nx"""\n',
    "%matplotlib inline\n!pip install x\n%time y = 1\n%run helper.py\nnp.dot?\nx = !ls\n",
    "  def f():\n  \xa0  return 1\n  def g(): pass\n",
    "def f():\n    return 1\n  def g():\n    return f'{x!r:{y}}' \\\n\n import os\n x = '''\n",
    "try:\n    async def f(:\n\t\tpass\nexcept E:\n    pass\nelse:\n    Def g(): 'a\\'\n",
    "# Commented out IPython magic to ensure Python compatibility.\n# %%time\n# x = 1\n",
]


def seeds() -> list[bytes]:
    answer = f"def {assignment().graded_names[0]}(x):\n    return x  # done\n"
    scripts = [*_SCRIPTS, answer]
    notebooks = [
        json.dumps({"cells": [{"cell_type": "code", "source": source, "metadata": {}}] * 2})
        for source in (answer, _SCRIPTS[1].splitlines(True), "%%time\nx = (", "%%bash\nls")
    ]
    several = [answer + "import helper\n", answer + "    pass\n", notebooks[0]]
    return [
        *(text.encode() for text in scripts + notebooks),
        answer.encode("utf-16"),
        _NEXT_FILE.join(text.encode() for text in several),
    ]


def run(data: bytes) -> None:
    read(stretched(data, 30_000))


def read(data: bytes) -> None:
    files = dict(zip(_NAMES, data.split(_NEXT_FILE), strict=False))
    with suppress(NeedsAttention):
        choose(files, assignment(), [])
    text = to_text(files[_NAMES[0]])
    notebook = read_notebook(text) or Notebook(text)
    source = Source(_NAMES[0], notebook.script, notebook.cells, notebook.supplied)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for statement in source.statements():
            source.where(statement.lineno)
            source.quote(statement.lineno)
