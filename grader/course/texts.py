"""Splits a README into sections, and cuts the questions that are switched off out of the texts."""

import ast
import re
from collections.abc import Callable, Iterator

from grader.course.config import Config

_FENCE_OR_HEADING = re.compile(r"(?ms)^ {0,3}(```+|~~~+).*?^ {0,3}\1|^## ")


def sections(readme: str) -> Iterator[tuple[str, list[str]]]:
    """Each `##` section, with the names that its heading has in backticks."""
    starts = [found.start() for found in _FENCE_OR_HEADING.finditer(readme) if not found[1]]
    for start, end in zip([0, *starts], [*starts, len(readme)], strict=True):
        section = readme[start:end]
        heading = section.partition("\n")[0] if section.startswith("## ") else ""
        yield section, list(dict.fromkeys(re.findall(r"`([\w.-]+)(?:\([^`]*\))?`", heading)))


def trim_readme(readme: str, config: Config) -> str:
    """Without the sections that are only about dropped questions, and with a line to say so."""
    if not config.dropped:
        return readme
    first, *rest = [
        section
        for section, names in sections(readme)
        if not config.dropped.keys() & names or config.questions.keys() & names
    ]
    left = f"{len(config.questions)} of the questions, and is marked out of {config.points:g}"
    return "".join([f"{first.rstrip()}\n\n**This version has only {left}.**\n\n", *rest])


def trim_template(source: str, config: Config) -> str:
    """Without the definitions that only dropped questions test."""
    unwanted = {
        f for name, question in config.dropped.items() for f in question.functions or [name]
    }
    unwanted -= {function for name in config.questions for function in config.functions(name)}

    def defines(node: ast.stmt) -> bool:
        targets = map(ast.unparse, getattr(node, "targets", ()))
        return not unwanted.isdisjoint([getattr(node, "name", ""), *targets])

    return _without(source, defines) if unwanted else source


def trim_suite(source: str, config: Config) -> str:
    """Without the tests that are marked with a dropped question."""

    def is_dropped(node: ast.stmt) -> bool:
        return any(
            isinstance(mark, ast.Call)
            and ast.unparse(mark.func).endswith("question")
            and any(getattr(name, "value", None) in config.dropped for name in mark.args)
            for mark in getattr(node, "decorator_list", ())
        )

    return _without(source, is_dropped)


def _without(source: str, unwanted: Callable[[ast.stmt], bool]) -> str:
    """Remove top-level statements, each with the decorators, comments and blank lines above it."""
    lines, kept, start = source.split("\n"), [], 0
    for node in ast.parse(source).body:
        end = node.end_lineno or node.lineno
        if not unwanted(node):
            kept += lines[start:end]
        start = end
    return "\n".join([*kept, *lines[start:]])
