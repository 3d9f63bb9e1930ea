"""Finds the statements in text that does not parse, so a syntax error costs only its function."""

import ast
import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
# A method with a syntax error is replaced by one that calls this name with the error's line.
# `Runner.record_syntax_error` defines it.
UNREADABLE = "__unreadable__"

_STARTS_BLOCK = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_DEFINES = re.compile(r"\s*(?:async\s+)?(def|class|Def)\s+([^\W\d]\w*)")
_IMPORTS = re.compile(r"\s*(?:import \w|from [\w.]+ import )")
_SETS = re.compile(r"\s*\w+ *=(?!=)")
_TOKEN = re.compile(r"""#.*|'''|\"\"\"|'(?:\\.|[^'\\])*'?|"(?:\\.|[^"\\])*"?|\\.|[()\[\]{}]""")
_ENDS_STRING = {quotes: re.compile(rf"(?:\\.|[^\\])*?{quotes}") for quotes in ("'''", '"""')}
# Unusual spaces become plain ones, and invisible characters are dropped.
_TYPOGRAPHY = str.maketrans(
    {**dict.fromkeys("\xa0\u2002\u2003\u202f\u3000", " "), **dict.fromkeys("\u200b\ufeff\0\x1a")}
)
# Past this many errors the text is taken to be pasted output, and only its definitions, imports and
# assignments are parsed.
_MAX_BROKEN_BLOCKS = 300
# How often the text may be read in search of closing quotes, so that recovery stays linear.
_MAX_PASSES = 12


class BrokenBlock(NamedTuple):
    """A block that does not parse, and the name that it was meant to define."""

    lineno: int
    message: str
    name: str | None


class MendedLine(NamedTuple):
    """A line that Python would refuse, and what was done about it."""

    lineno: int
    what: str


Item = ast.stmt | BrokenBlock | MendedLine


def parse(lines: list[str], offset: int) -> list[ast.stmt]:
    tree = ast.parse("\n".join(lines))
    return (ast.increment_lineno(tree, offset) if offset else tree).body


def recover(lines: list[str], offset: int, is_cell: bool) -> Iterator[Item]:
    """Read lines that may not parse. `offset` is how many of the file's lines come before them."""
    lines = list(lines)
    yield from _undo_pasting(lines, offset, is_cell)
    try:
        yield from parse(lines, offset)
    except UNPARSABLE:
        yield from _Blocks(lines, offset).read()


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _is_code(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#")


def _undo_pasting(lines: list[str], offset: int, is_cell: bool) -> Iterator[MendedLine]:
    """Take out what a web page or a word processor adds: odd spaces, and a margin."""
    plain = [line.translate(_TYPOGRAPHY) for line in lines]
    if plain != lines:
        first = next(index for index, line in enumerate(lines) if line != plain[index])
        yield MendedLine(offset + first + 1, "holds invisible characters, which were cleared.")
        lines[:] = plain
    code = [index for index, line in enumerate(lines) if _is_code(line)]
    margin = _indent(lines[code[0]]) if code else ""
    if margin and all(lines[index].startswith(margin) for index in code):
        lines[:] = [line.removeprefix(margin) for line in lines]
        # IPython does the same to a cell, so there it is no fault.
        if not is_cell:
            yield MendedLine(offset + code[0] + 1, "is indented, like the rest; that was ignored.")


class _Blocks:
    """Parses text a block at a time, so that an error in one block leaves the others whole.

    A block runs from one unindented line to the next. Indices count lines from 0.
    """

    def __init__(self, lines: list[str], offset: int) -> None:
        self.lines, self.offset = lines, offset
        self.starts, decorated = [0], False
        for index, line in enumerate(lines):
            if _STARTS_BLOCK.match(line):
                if index and (not decorated or not line.startswith(("@", "def", "class", "async"))):
                    self.starts.append(index)
                decorated = line.startswith("@")
            # A stray @ at the end of one function is no decorator of the next.
            decorated = decorated and bool(line.strip())
        self.starts.append(len(lines))
        # How many more characters `_closed_at` may read.
        self._scan_allowance = _MAX_PASSES * sum(len(line) + 1 for line in lines)
        self._errors = 0

    def read(self) -> Iterator[Item]:
        done = 0
        for start, end in pairwise(self.starts):
            line = self.lines[start]
            if start < done:
                continue
            if self._errors > _MAX_BROKEN_BLOCKS and not (
                _DEFINES.match(line) or _IMPORTS.match(line) or _SETS.match(line)
            ):
                continue
            found = self._parse(start, end)
            if isinstance(found, BrokenBlock) and (far := self._closed_at(start, end)) > end:
                joined = self._parse(start, far)
                # The block may go on in a string or brackets. If the longer block fails too, use it
                # only where that would swallow no definition or import.
                if isinstance(joined, list) or not any(
                    map(_defines_or_imports, self.lines[end:far])
                ):
                    found, end = joined, far
            if isinstance(found, BrokenBlock):
                yield from self._divide(start, end, found)
            else:
                yield from found
            done = end

    def _parse(self, start: int, end: int, margin: str = "") -> list[ast.stmt] | BrokenBlock:
        """The statements of these lines once `margin` is taken off each, or else their error."""
        lines = [line.removeprefix(margin) for line in self.lines[start:end]]
        try:
            return parse(lines, self.offset + start)
        except UNPARSABLE as error:
            self._errors += 1
            line = min(max(getattr(error, "lineno", None) or 1, 1), len(lines))
            message = getattr(error, "msg", None) or "Python cannot read this code"
        # A missing body is noticed only at the end of the blank lines that follow.
        while line > 1 and not _is_code(lines[line - 1]):
            line -= 1
        # A line number in the parser's message counts from the start of the block, so drop it.
        message = re.sub(r" \(detected at line \d+\)| on line \d+", "", message)
        named = next(filter(None, map(_DEFINES.match, lines)), None)
        return BrokenBlock(self.offset + start + line, message, named[2] if named else None)

    def _closed_at(self, start: int, end: int) -> int:
        """Where a block really ends, if its open strings or brackets run on past `end`.

        It is `end` if they are never closed.
        """
        quotes, depth = "", 0
        for index in range(start, len(self.lines)):
            line = self.lines[index]
            if (
                index >= end
                and not quotes
                and self.starts[bisect_left(self.starts, index)] == index
            ):
                if depth <= 0 and not self.lines[index - 1].endswith("\\"):
                    return index
                if _defines_or_imports(line):
                    return end
            self._scan_allowance -= len(line) + 1
            if self._scan_allowance < 0:
                return end
            quotes, opened = _scan(line, quotes)
            depth += opened
        return end if quotes or depth > 0 else len(self.lines)

    def _divide(self, start: int, end: int, broken: BrokenBlock) -> Iterator[Item]:
        """Split a broken block further, to save any code that is outside the broken function."""
        cuts = [start, *self._stray_indents(start, end), end]
        for first, last in pairwise(cuts):
            found = self._parse(first, last) if len(cuts) > 2 else broken
            if isinstance(found, list):
                yield from found
                continue
            head = next(filter(_is_code, self.lines[first:last]), "")
            if _indent(head) and (_IMPORTS.match(head) or _SETS.match(head)):
                if isinstance(moved := self._parse(first, last, _indent(head)), list):
                    yield MendedLine(found.lineno, "is indented by mistake; that was ignored.")
                    yield from moved
                    continue
            elif not _indent(head) and not self._is_function(first, last):
                yield from self._without_broken_functions(first, last, found)
                continue
            yield found

    def _is_function(self, start: int, end: int) -> bool:
        lines = (line for line in self.lines[start:end] if _is_code(line) and line[0] != "@")
        named = _DEFINES.match(next(lines, ""))
        return named is not None and named[1] != "class"

    def _stray_indents(self, start: int, end: int) -> Iterator[int]:
        """The indented lines of a block that look meant to start a top-level statement."""
        # `has_body`: a line has opened a body, as `def` does. `body`: that body's indent.
        # `returned`: the last line was a `return` or `raise` at that indent.
        quotes, depth, has_body, body, returned = "", 0, False, None, False
        for index in range(start, end):
            line = self.lines[index]
            if not quotes and depth <= 0 and _is_code(line):
                width = len(_indent(line).expandtabs(4))
                defines = bool(_DEFINES.match(line))
                if has_body and body is None:
                    body = width
                outside = not has_body or (0 < width < (body or 0) and (defines or returned))
                # A `def` that is level with its own body.
                level = defines and returned and width == body
                if index > start and width and (outside or level):
                    yield index
                    has_body, body = False, None
                if defines or line[0] == "@" or line.partition("#")[0].rstrip().endswith(":"):
                    has_body = True
                returned = width == body and line.lstrip().startswith(("return", "raise"))
            quotes, opened = _scan(line, quotes)
            depth = max(0, depth + opened)

    def _without_broken_functions(
        self, start: int, end: int, broken: BrokenBlock
    ) -> Iterator[Item]:
        """A class, `try` or `if`, in which each function that does not parse is made to raise."""
        lines, errors, index = self.lines[start:end], [], start
        while (index := index + 1) < end:
            named = _DEFINES.match(self.lines[index])
            if not named or named[1] == "class":
                continue
            margin, last = _indent(self.lines[index]), index + 1
            while last < end and _is_inside(self.lines[last], margin):
                last += 1
            if isinstance(error := self._parse(index, last, margin), BrokenBlock):
                errors.append(error._replace(name=None))
                stub = f"{margin}def {named[2]}(*a, **k): {UNREADABLE}({error.lineno})"
                lines[index - start : last - start] = [stub] + [""] * (last - index - 1)
            index = last - 1
        try:
            statements = parse(lines, self.offset + start)
        except UNPARSABLE:
            yield broken
        else:
            yield from errors
            yield from statements


def _defines_or_imports(line: str) -> bool:
    return not _indent(line) and bool(_DEFINES.match(line) or _IMPORTS.match(line))


def _is_inside(line: str, margin: str) -> bool:
    return not _is_code(line) or len(_indent(line)) > len(margin) or line.lstrip()[0] in ")]}"


def _scan(line: str, quotes: str) -> tuple[str, int]:
    """The triple quotes still open after this line, and how many brackets it opens."""
    opened = position = 0
    while token := (_ENDS_STRING[quotes].match if quotes else _TOKEN.search)(line, position):
        position = token.end()
        if quotes:
            quotes = ""
        elif token[0] in _ENDS_STRING:
            quotes = token[0]
        elif token[0] in "([{":
            opened += 1
        elif token[0] in ")]}":
            opened -= 1
    return quotes, opened
