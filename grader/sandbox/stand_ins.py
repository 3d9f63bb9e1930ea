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

    def __enter__(self) -> "_Absent":
        return self

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> bool:
        return isinstance(error, Exception)


def replace_tool(node: ast.stmt, names: dict[str, Any]) -> bool:
    """If this imports one of the notebook's tools, set its name and return True."""
    if isinstance(node, ast.Import):
        module = node.names[0].name
    elif isinstance(node, ast.ImportFrom) and not node.level:
        module = node.module or ""
    else:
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
