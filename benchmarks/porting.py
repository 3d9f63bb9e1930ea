"""An assignment's real suites, in a form that needs neither pytest nor the engine.

The peers import a generated package, `ported`: the test functions without their marks, the
reference, and the comparison that the tests call. Each case is then one plain call.
"""

import ast
import inspect
import re
from dataclasses import dataclass
from pathlib import Path

from benchmarks import BenchmarkError
from grader.course.assignment import Assignment
from grader.judge import compare, show
from grader.judge.suite import Case, Suite, open_suite
from grader.text import clip

IMPORTS = "from numpy.random import default_rng\nfrom ported import hidden, public, reference\n"


@dataclass(frozen=True)
class PortedCase:
    """`call` is a statement that needs `IMPORTS` and a variable named `student`."""

    id: str
    name: str
    question: str
    hidden: bool
    points: float
    seed: int
    call: str


def port_cases(assignment: Assignment) -> list[PortedCase]:
    with open_suite(assignment) as suite:
        return [
            _port(suite, case, number)
            for question in assignment.config.questions
            for number, case in enumerate(suite.public[question] + suite.hidden[question])
        ]


def _port(suite: Suite, case: Case, number: int) -> PortedCase:
    if not case.direct:
        raise BenchmarkError(f"{case.id} needs pytest itself, so the peers cannot run it.")
    seed = suite.rng(case.item).bit_generator.seed_seq.entropy
    given = {"student": "student", "reference": "reference", "rng": f"default_rng({seed})"}
    for name, value in case.parameters.items():
        given[name] = value.__name__ if isinstance(value, type) else repr(value)
    arguments = ", ".join(given[name] for name in inspect.signature(case.item.obj).parameters)
    points = suite.assignment.config.questions[case.question].points
    return PortedCase(
        id=case.id,
        name=f"test_{case.question}_{number}",
        question=case.question,
        hidden=case.hidden,
        points=points / len(suite.hidden[case.question]) if case.hidden else 0,
        seed=seed,
        call=f"{'hidden' if case.hidden else 'public'}.{case.item.originalname}({arguments})",
    )


def write_package(assignment: Assignment, folder: Path) -> None:
    modules = {
        "__init__": "",
        "public": _without_pytest(suite_source(assignment.public_suite)),
        "hidden": _without_pytest(suite_source(assignment.staff_file("test_hidden.py"))),
        "reference": assignment.reference.read_text(),
        "compare": _borrowed(compare),
        "show": _borrowed(show),
        "text": _borrowed(inspect.getmodule(clip)),
    }
    (folder / "ported").mkdir(parents=True)
    for name, source in modules.items():
        (folder / "ported" / f"{name}.py").write_text(source)


def suite_source(path: Path) -> str:
    return path.read_text().replace("from grader import", "from ported.compare import")


def _borrowed(module) -> str:
    source = re.sub(r"from grader(\.\w+)*\.(\w+) ", r"from ported.\2 ", inspect.getsource(module))
    # Only annotations use numpy.typing, and a peer should not pay for importing it.
    source = source.replace("from numpy.typing import NDArray\n", "")
    return f"from __future__ import annotations\n{source}"


def _without_pytest(source: str) -> str:
    tree = ast.parse(source)
    tree.body = [node for node in tree.body if ast.unparse(node) != "import pytest"]
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            node.decorator_list = [
                mark for mark in node.decorator_list if not ast.unparse(mark).startswith("pytest.")
            ]
    return ast.unparse(tree)
