"""Finds a text's import statements without parsing it, since hostile source can crash a parser."""

import re
from typing import NamedTuple

_COMMENT = re.compile(r"#.*")
_STATEMENT = re.compile(
    r"""(?mx)
    (?P<before> (?:^|[;:]) [ \t]{0,200} )
    (?: from\b [ \t]* (?P<source>[\w.]+) [ \t]* \bimport\b
        (?P<names> [ \t]*\([^()]*\)[ \t]* | (?:[\w, \t*]|\\\n){0,2000} )
      | import[ \t] (?P<modules> (?:[\w., \t]|\\\n){1,2000} )
    )
    (?= [;\r\n] | \Z )
    """
)
# The first word after each comma, which leaves out the `np` of `numpy as np`.
_LISTED = re.compile(r"(?:^|,)[\s(\\]*([\w.]+)")


class Import(NamedTuple):
    """One imported module. `from a.b import c as d` has the module `a.b` and the names `[c]`."""

    module: str
    names: list[str]
    # Whether it starts an unindented line, and so is sure to run when the file does.
    is_top_level: bool

    @property
    def package(self) -> str:
        """The first part of the module's name. It is empty for a relative import."""
        return self.module.partition(".")[0]


def imports_in(text: str) -> list[Import]:
    """In the text's order. A line of a docstring that reads as an import counts too."""
    found = []
    for statement in _STATEMENT.finditer(_COMMENT.sub("", text)):
        is_top_level = not statement["before"]
        if statement["source"]:
            names = _LISTED.findall(statement["names"])
            found.append(Import(statement["source"], names, is_top_level))
        else:
            modules = _LISTED.findall(statement["modules"])
            found += [Import(module, [], is_top_level) for module in modules]
    return found


def imported_packages(text: str) -> list[str]:
    """The top-level packages and modules that the text imports, each once, in its order."""
    return list(dict.fromkeys(each.package for each in imports_in(text) if each.package))


def imported_words(text: str) -> set[str]:
    """Every word of the imports that may be the name of a file or a folder."""
    words = {word for each in imports_in(text) for word in (*each.module.split("."), *each.names)}
    return words - {""}
