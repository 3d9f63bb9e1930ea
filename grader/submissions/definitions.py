"""The functions that a text defines, found without parsing: hostile source can crash a parser."""

import re
from functools import lru_cache

_DOCSTRING = re.compile(r"(?s)\"\"\".*?\"\"\"|'''.*?'''")
_DEFINITION = re.compile(r"(?:(?:\s*def|class) +(\w+)|(\w+) *=)")


def without_docstrings(text: str) -> str:
    return _DOCSTRING.sub("", text)


@lru_cache(maxsize=4)
def definitions(text: str, graded: tuple[str, ...]) -> dict[str, str]:
    """The last definition of each function and graded value, without its comments and layout."""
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
        match = None if body else _DEFINITION.match(line)
        name = match and (match[1] or match[2])
        if match and name and (match[1] or (name in graded and name not in found)):
            body = found[name] = []
            margin = indent
        elif not body:
            continue
        body.append(" " * (indent - margin) + "".join(code.split()))
    return {name: "\n".join(lines) for name, lines in found.items()}
