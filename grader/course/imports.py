"""Finds a text's import statements without parsing it, since hostile source can crash a parser."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

# The group is the code before a comment. A `#` inside one of its strings starts no comment.
# A line is left whole if a string has a backslash, which may hide where the string ends.
_COMMENT = re.compile(r"""(?m)^([^'"#\n]*(?:(?:'[^'\\\n]*'|"[^"\\\n]*")[^'"#\n]*){0,50})#.*""")
# No-break spaces and the like, which come with pasted code. The loader reads past them too.
_ODD_SPACE = re.compile(r"[^\S\n \t]|\ufeff")
# Whatever follows a statement is ignored, so that one with a typo at its end still counts.
# This takes linear time because attempts to match hardly overlap: a list in brackets stops at the
# next bracket, and all else at the next `;`, `:` or line end. The bounds keep each match small.
_STATEMENT = re.compile(
    r"""(?mx)
    (?P<before> (?:^|[;:]) [ \t]{0,200} )
    (?: from\b [ \t]* (?P<source>[\w.]{1,2000}) [ \t]* \bimport\b
        (?P<names> [ \t]*\([^()]{0,20000}\) | [\w, \t*]{0,20000} )
      | import[ \t] (?P<modules> [\w., \t]{1,20000} )
    )
    """
)
# The first word after each comma, which leaves out the `np` of `numpy as np`.
_LISTED = re.compile(r"(?:^|,)[\s(]*([\w.]+)")


class Import(NamedTuple):
    """One imported module. `from a.b import c as d` has the module `a.b` and the names `[c]`."""

    module: str
    # What is taken from it. Empty for a plain `import` and for `*`.
    names: list[str]
    # What stands before it: its indentation, or a `;` or `:` and the spaces after that.
    before: str

    @property
    def is_top_level(self) -> bool:
        """Whether it starts an unindented line, and so is sure to run when the file does."""
        return not self.before

    @property
    def starts_line(self) -> bool:
        """False after a `:` or a `;`, where it may be prose such as "Usage: import plots"."""
        return not self.before.strip()

    @property
    def package(self) -> str:
        """The first part of the module's name. It is empty for a relative import."""
        return self.module.partition(".")[0]


def imports_in(text: str) -> Iterator[Import]:
    """Each import, in the text's order.

    Strings are not told from code. So a line of a docstring that reads as an import counts.
    """
    text = _ODD_SPACE.sub(" ", text.replace("\r\n", "\n").replace("\r", "\n"))
    # Comments go first, because a backslash at the end of one does not continue the line.
    text = _COMMENT.sub(r"\1", text).replace("\\\n", " ")
    for statement in _STATEMENT.finditer(text):
        before = statement["before"]
        if statement["source"]:
            yield Import(statement["source"], _LISTED.findall(statement["names"]), before)
        else:
            for module in _LISTED.findall(statement["modules"]):
                yield Import(module, [], before)


def imported_packages(text: str) -> list[str]:
    """The top-level packages and modules that the text imports, each once, in its order."""
    return list(dict.fromkeys(each.package for each in imports_in(text) if each.package))


def imported_words(imports: Iterable[Import]) -> set[str]:
    """Every word of the imports that may be the name of a file or a folder."""
    return {word for each in imports for word in (*each.module.split("."), *each.names)} - {""}
