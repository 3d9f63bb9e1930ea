"""Copies of the reference with one small change each. One that passes shows a hole in the suite."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

_SWAPS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Pow: ast.Mult,
    ast.MatMult: ast.Mult,
    ast.USub: ast.UAdd,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
}
_MOST_TURNS = 300_000


@dataclass
class Mutant:
    """The reference with one operator or constant changed, or one `.T` left out."""

    # The function or class that was changed.
    function: str
    line: int
    # The change, in words for the author.
    change: str
    tree: ast.Module

    def names(self, path: str) -> dict[str, Any]:
        """Run it, and return what it defines. A `while` loop raises after too many turns."""
        turns = iter(range(_MOST_TURNS))
        for node in ast.walk(self.tree):
            if isinstance(node, ast.While):
                node.body.insert(0, ast.copy_location(ast.parse("_turn()").body[0], node))
        names = {"__name__": "mutant", "__file__": path, "_turn": turns.__next__}
        exec(compile(self.tree, path, "exec"), names)
        return names


@dataclass
class Rounding:
    """The reference with one function's result rounded, as students do to make it look tidy."""

    function: str
    line: int
    decimals: int = 4


def _changes(node: ast.AST) -> Iterator[tuple[str, Any]]:
    """Each way to change this node, as one of its fields and a new value for it."""
    if (operator := type(getattr(node, "op", None))) in _SWAPS:
        yield "op", _SWAPS[operator]()
    elif isinstance(node, ast.Compare) and type(node.ops[0]) in _SWAPS:
        yield "ops", [_SWAPS[type(node.ops[0])](), *node.ops[1:]]
    elif isinstance(node, ast.Constant) and isinstance(node.value, bool):
        yield "value", not node.value
    elif isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        yield "value", node.value + 1
        yield "value", node.value - 1
    elif isinstance(node, ast.Attribute) and node.attr == "T":
        yield "attr", "real"  # the same array, not transposed


def mutants(source: str) -> Iterator[Mutant | Rounding]:
    """Every small change to the top-level functions and classes of this source."""
    tree = ast.parse(source)
    for index, function in enumerate(tree.body):
        if not isinstance(function, ast.FunctionDef | ast.ClassDef):
            continue
        if not function.name.startswith("_"):
            yield Rounding(function.name, function.lineno)
        for position, node in enumerate(ast.walk(function)):
            for field, value in _changes(node):
                copied = copy.deepcopy(function)
                changed = list(ast.walk(copied))[position]
                setattr(changed, field, value)
                body = [*tree.body[:index], copied, *tree.body[index + 1 :]]
                after = ast.unparse(changed).removesuffix(".real")
                line = getattr(node, "lineno", function.lineno)
                yield Mutant(
                    function.name, line, f"`{ast.unparse(node)}` to `{after}`", ast.Module(body, [])
                )
