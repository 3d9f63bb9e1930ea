"""The reader of import lines agrees with Python's parser, and stays quick on hostile text."""

import ast
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course.imports import imported_packages, imported_words, imports_in


def read(text):
    return [(each.module, each.names, each.is_top_level) for each in imports_in(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("import numpy as np, os.path", [("numpy", [], True), ("os.path", [], True)]),
        ("from a.b import c as d, e", [("a.b", ["c", "e"], True)]),
        ("from a import *", [("a", [], True)]),
        ("from .import a", [(".", ["a"], True)]),
        ("from a import (  # one (of two)\n    b,\n    c,\n)", [("a", ["b", "c"], True)]),
        ("from a \\\n    import b", [("a", ["b"], True)]),
        ("import a, \\\r\n    b\r\n", [("a", [], True), ("b", [], True)]),
        ("# saved on an old Mac\rimport a\r", [("a", [], True)]),
        ("# a comment does not continue \\\nimport a", [("a", [], True)]),
        ("try: import a\nexcept ImportError: pass", [("a", [], False)]),
        ("def f():\n\timport a", [("a", [], False)]),
        ("x = 1; import a", [("a", [], False)]),
        ("print 'not Python 3'\nimport a\ndef broken(", [("a", [], True)]),
        ("import a\xa0as\xa0b", [("a", [], True)]),
        ("from a import\xa0b\f", [("a", ["b"], True)]),
        ("from a import b()", [("a", ["b"], True)]),
        ('colour = "#f00"; import a', [("a", [], False)]),
        ("x = '#'; from a import (  # (why)\n    b)", [("a", ["b"], False)]),
        ("print('a')  # then: import b", []),
        (r"s = 'it\'s #1'; import a", [("a", [], False)]),
        (r's = "\"#"; import a', [("a", [], False)]),
        ("# import a", []),
        ("important = 1\nfromage = 2", []),
        ("print('import a')", []),
        ("from here on, import nothing!", []),
    ],
)
def test_each_way_to_write_an_import(text, expected):
    assert read(text) == expected


def test_packages_come_once_and_in_order_without_relative_imports():
    text = "import b.c\nfrom . import d\nfrom .e import f\nimport a, b"
    assert imported_packages(text) == ["b", "a"]


def test_words_are_those_that_could_name_a_file():
    text = "import a.b as alias\nfrom . import c\nfrom ..d import (e as other)"
    assert imported_words(imports_in(text)) == {"a", "b", "c", "d", "e"}


_WORD = st.sampled_from(["a", "np", "_b2", "importlib", "fromage", "as_", "reimport", "\u03b8"])
_DOTTED = st.lists(_WORD, min_size=1, max_size=3).map(".".join)
_GAP = st.sampled_from([" ", "  ", "\t", " \\\n", " \\\n    "])
_GAP_IN_BRACKETS = st.sampled_from(["", " ", "\n    ", "  # (why, not; import z)\n"])
# Where a statement may stand, and whether it then starts an unindented line.
_PLACES = {
    "{}": True,
    "{}  # from x import (y": True,
    "{}; x = 1": True,
    "x = 1; {}": False,
    "x = '#'; {}": False,
    "if x: {}": False,
    "def f():\n    {}": False,
    "try:\n\t{}\nexcept ImportError:\n\tpass": False,
}


@st.composite
def _statements(draw):
    def listed(names, gaps):
        items = []
        for name in draw(st.lists(names, min_size=1, max_size=3)):
            alias = f"{draw(_GAP)}as{draw(_GAP)}{draw(_WORD)}" if draw(st.booleans()) else ""
            items.append(f"{draw(gaps)}{name}{alias}")
        return ",".join(items)

    form = draw(st.sampled_from(["modules", "names", "brackets", "star"]))
    if form == "modules":
        return f"import{listed(_DOTTED, _GAP)}"
    source = draw(st.sampled_from([".", ".."]) | _DOTTED | _DOTTED.map(".{}".format))
    start = f"from{draw(_GAP)}{source}{draw(_GAP)}import"
    if form == "names":
        return start + listed(_WORD, _GAP)
    if form == "star":
        return start + draw(st.sampled_from(["*", " *"]))
    end = draw(st.sampled_from([")", ",)", ",\n)"]))
    return start + draw(st.sampled_from(["(", " ("])) + listed(_WORD, _GAP_IN_BRACKETS) + end


def _as_python_reads(code, is_top_level):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from ((each.name, [], is_top_level) for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = [each.name for each in node.names if each.name != "*"]
            yield ("." * node.level + (node.module or ""), names, is_top_level)


@settings(max_examples=300)
@given(
    st.lists(st.tuples(st.sampled_from(list(_PLACES)), _statements()), min_size=1, max_size=4),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_it_finds_what_pythons_parser_finds(placed, line_end):
    blocks, expected = [], []
    for place, statement in placed:
        blocks.append(place.format(statement))
        expected += _as_python_reads(blocks[-1], _PLACES[place])
    assert read("\n".join(blocks).replace("\n", line_end)) == expected


# How each text starts, and what it then repeats.
HOSTILE = {
    "open_brackets": ("", "from a import (\n"),
    "open_brackets_on_a_line": ("", ";from a import ("),
    "one_open_bracket": ("from a import (", "b,\n"),
    "semicolons": ("", ";import "),
    "one_word": ("from ", "a"),
    "words": ("", "from aaaa\n"),
    "keywords": ("from a ", "import "),
    "spaces": ("", " "),
    "spaces_after_from": ("from", " "),
    "spaces_after_import": ("from a import", " "),
    "backslashes": ("import a", "\\"),
    "continued_lines": ("", "import a\\\n"),
    "continued_froms": ("", "from a import b\\\n"),
    "quotes": ("", "'#"),
    "long_strings": ("", "'" + "a" * 5000),
    "odd_spaces": ("", "\xa0"),
    "commas": ("import ", "a,"),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_text_takes_linear_time(name):
    start, repeated = HOSTILE[name]
    # The small sizes come first, so that a slow reader fails in seconds and not in days.
    for size in (30_000, 300_000, 3_000_000, 20_000_000):
        text = start + repeated * (size // len(repeated)) + "!"
        began = time.process_time()
        imported_words(imports_in(text))
        assert time.process_time() - began < 0.1 + size * 0.5e-6, f"{size:,} characters"
