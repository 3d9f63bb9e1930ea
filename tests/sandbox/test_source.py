"""Recovery from syntax errors, on generated files."""

import ast
import gc
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import CORRECT, NAME, REPO

from grader.sandbox.load.recovery import BrokenBlock
from grader.sandbox.load.source import Source

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
TEMPLATE = (REPO / "assignments" / NAME / f"{NAME}.py").read_text(encoding="utf-8")
PIECES = [*"()[]{}'\":,\\@%!?#=\t\n\0\f\xa0\u201c ", '"""', "'''", "    ", "def ", "if ", "print x"]


def functions(text):
    found = Source("a.py", text).statements()
    return {node.name: ast.dump(node) for node in found if isinstance(node, ast.FunctionDef)}


@settings(max_examples=100)
@given(st.sampled_from([CORRECT, TEMPLATE]), st.data())
def test_breaking_one_function_never_costs_another(text, data):
    blocks = text.split("\n\n\ndef ")
    index = data.draw(st.integers(1, len(blocks) - 1))
    block = blocks[index]
    start = data.draw(st.integers(0, len(block) - 1))
    end = start + data.draw(st.integers(0, 4))
    blocks[index] = block[:start] + data.draw(st.sampled_from(["", *PIECES])) + block[end:]
    expected = functions(text)
    del expected[block.partition("(")[0]]
    assert expected.items() <= functions("\n\n\ndef ".join(blocks)).items()


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*PIECES, "\n", "\n ", "class A:", "def f():", "a = 1", "try:"])))
def test_recovery_never_raises_and_cites_real_lines(pieces):
    source = Source("a.py", "".join(pieces))
    for item in source.statements():
        assert not isinstance(item, BrokenBlock) or 1 <= item.lineno <= len(source.lines)


def test_a_stray_at_sign_does_not_decorate_the_next_function():
    assert "gradient_descent" in functions(CORRECT.replace("    return np.linalg", "@return np"))


@pytest.mark.parametrize(
    "rubbish",
    ["a = (\n", 'a = """ b """ """ c\n', "def f(:\n", " def f():\n", "a \\\n", "@a\n", "'\\", "a "],
)
def test_recovery_is_linear(rubbish):
    def seconds(count):
        gc.collect()  # or a collection of what other tests left could fall into the time
        started = time.process_time()
        assert "mse" in functions(rubbish * count + "\nx x\n" + CORRECT)
        return time.process_time() - started

    assert seconds(4000) < 16 * seconds(500) + 0.1
