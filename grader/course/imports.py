"""Finds a text's import statements without parsing it, since hostile source can crash a parser."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_COMMENT = re.compile(r"#.*")
# This takes linear time because attempts to match hardly overlap: a list in brackets stops at the
# next bracket, and all else at the next `;`, `:` or line end. The bounds keep each match small.
_STATEMENT = re.compile(
    r"""(?mx)
    (?P<before> (?:^|[;:]) [ \t]{0,200} )
    (?: from\b [ \t]* (?P<source>[\w.]{1,2000}) [ \t]* \bimport\b
        (?P<names> [ \t]*\([^()]{0,20000}\)[ \t]* | [\w, \t*]{0,20000} )
      | import[ \t] (?P<modules> [\w., \t]{1,20000} )
    )
    (?= ; | $ )
    """
)
# The first word after each comma, which leaves out the `np` of `numpy as np`.
_LISTED = re.compile(r"(?:^|,)[\s(]*([\w.]+)")


class Import(NamedTuple):
    """One imported module. `from a.b import c as d` has the module `a.b` and the names `[c]`."""

    module: str
    # What is taken from it. Empty for a plain `import` and for `*`.
    names: list[str]
    # Whether it starts an unindented line, and so is sure to run when the file does.
    is_top_level: bool

    @property
    def package(self) -> str:
        """The first part of the module's name. It is empty for a relative import."""
        return self.module.partition(".")[0]


def imports_in(text: str) -> Iterator[Import]:
    """Each import, in the text's order.

    Strings are not told from code. So a line of a docstring that reads as an import counts, and a
    `#` in a string hides the rest of its line.
    """
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Comments go first, because a backslash at the end of one does not continue the line.
    text = _COMMENT.sub("", text).replace("\\\n", " ")
    for statement in _STATEMENT.finditer(text):
        is_top_level = not statement["before"]
        if statement["source"]:
            yield Import(statement["source"], _LISTED.findall(statement["names"]), is_top_level)
        else:
            for module in _LISTED.findall(statement["modules"]):
                yield Import(module, [], is_top_level)


def imported_packages(text: str) -> list[str]:
    """The top-level packages and modules that the text imports, each once, in its order."""
    return list(dict.fromkeys(each.package for each in imports_in(text) if each.package))


def imported_words(text: str) -> set[str]:
    """Every word of the imports that may be the name of a file or a folder."""
    words = {word for each in imports_in(text) for word in (*each.module.split("."), *each.names)}
    return words - {""}
