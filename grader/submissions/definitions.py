"""Finds what a text defines without parsing it, since hostile source can crash a parser."""

import re
from functools import lru_cache

_DOCSTRING = re.compile(r"(?s)\"\"\".*?\"\"\"|'''.*?'''")
_DEFINITION = re.compile(r"(?:(?:\s*def|class) +(\w+)|(\w+) *=)")


def without_docstrings(text: str) -> str:
    return _DOCSTRING.sub("", text)


@lru_cache(maxsize=4)
def definitions(text: str, graded: tuple[str, ...]) -> dict[str, str]:
    """The text of each function, class and graded constant, without its comments and spacing.

    A later `def` or `class` replaces an earlier one. An assignment counts only if it comes first,
    so that `mse = mse(X, y)` in a demonstration does not hide the function.
    """
    found: dict[str, list[str]] = {}
    body: list[str] = []
    margin = 0
    for line in without_docstrings(text).split("\n"):
        if not (code := line.partition("#")[0].strip()):
            continue
        indent = len(line) - len(line.lstrip())
        if indent <= margin and code[0] not in ")]}":
            body = []
        # Only a definition's own lines are kept, so an empty body means that none is open.
        if not body:
            if not (match := _DEFINITION.match(line)):
                continue
            defined, assigned = match.groups()
            if assigned and (assigned not in graded or assigned in found):
                continue
            body = found[defined or assigned] = []
            margin = indent
        body.append(" " * (indent - margin) + "".join(code.split()))
    return {name: "\n".join(lines) for name, lines in found.items()}
