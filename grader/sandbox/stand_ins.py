"""What stands in for tools that mean nothing while grading: the notebook's checks, and windows."""

import ast
import sys
from typing import Any

from grader.sandbox.statements import assigned

_TOOLS = ("otter.", "grader.checking.")


class _Absent:
    """Any attribute or call gives itself. As a `with`, it hides errors, as `once_written` does."""

    def __getattr__(self, name: str) -> "_Absent":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> "_Absent":
        return self

    __truediv__ = __call__

    def __enter__(self) -> "_Absent":
        return self

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> bool:
        return isinstance(error, Exception)


def replace_tool(node: ast.stmt, names: dict[str, Any]) -> bool:
    """Whether this sets up the notebook's tools. The name that it imports gets a stand-in."""
    match node:
        case ast.Import([ast.alias(module)]) | ast.ImportFrom(str(module), _, 0):
            pass
        case ast.Expr(ast.Call(ast.Name("_set_up"))):
            # The first cell's call, where an export or an edit has hidden that the cell is ours.
            return "otter" in ast.unparse(node)
        case _:
            return False
    if is_tool := f"{module}.".startswith(_TOOLS):
        names.update(dict.fromkeys(assigned(node), _Absent()))
    return is_tool


def keep_plots_off_screen() -> None:
    """`matplotlib.use("TkAgg")` is right on a laptop, and would fail every later plot here."""
    if matplotlib := sys.modules.get("matplotlib"):
        vars(matplotlib)["use"] = _stay_off_screen


def _stay_off_screen(*args: Any, **kwargs: Any) -> None:
    pass
