"""What an assignment's author imports: `from grader import assert_close`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.diagnose.mistakes import mistake
    from grader.judge.compare import as_array, as_choice, assert_close
    from grader.judge.proxy import count_lines

__all__ = ["as_array", "as_choice", "assert_close", "count_lines", "mistake"]

# Resolved on first use: the sandbox imports this package too, and must get none of the judge.
_HOMES = {
    "as_array": "grader.judge.compare",
    "as_choice": "grader.judge.compare",
    "assert_close": "grader.judge.compare",
    "count_lines": "grader.judge.proxy",
    "mistake": "grader.diagnose.mistakes",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
