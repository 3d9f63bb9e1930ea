"""Finds the Python in a text that is not simply a script: notes, a patch, a page or a draft."""

import ast
import html
import re
import textwrap
import warnings
from collections import defaultdict
from collections.abc import Iterator

_FENCED = re.compile(r"(?ms)^[ \t]*(```+|~~~+)[^\n]*\n(.*?)^[ \t]*\1")
# A definition, an import or an assignment at any depth, with the lines that continue it.
_STATEMENT = re.compile(
    r"""(?mx)
    ^([ \t]*)(?:@.*\n\1){0,9}(?:(?:def|class|import|from)\ |\w+\ *(?::[^=\n]*)?=).*
    (?:\n\s*?^(?:\1[ \t)\]}]|[ \t]*\#).*)*
    """
)
# Each script has to be graded, and a log may set a tested name on every line.
_MOST_SCRIPTS = 20
_PROMPT = re.compile(r"(?m)^([ \t]*)(?:>>>|\.\.\.) ")


def as_code(name: str, text: str) -> str:
    """Without a page's tags, a patch's margin or a doctest's prompts."""
    if name.endswith((".html", ".htm")):
        text = html.unescape(re.sub(r"</?pre\b[^<>]*>|(<[^<>]*>)", _untagged, text))
    if re.search(r"(?m)^@@ -\d", text):
        # The answer may be what it adds or what it takes away.
        text = "\n".join(re.sub(rf"(?m)^(?:[{side}@].*\n|.)", "", text) for side in "-+")
    return _PROMPT.sub(r"\1", text)


def _untagged(tag: re.Match[str]) -> str:
    return "" if tag[1] else "\n"


def fenced_blocks(text: str) -> list[str]:
    """The code of each Markdown block between lines of backticks or tildes."""
    return [textwrap.dedent(block) for _, block in _FENCED.findall(text)]


def joined_definitions(text: str, tested: set[str]) -> list[str]:
    """Scripts that join the text's definitions of `tested` names to its imports and helpers.

    The first script has each name's first definition, the second its second, and so on. In a
    single script, a later definition would hide an earlier one that is right.
    """
    shared, versions = [], defaultdict[str, list[str]](list)
    for node, source in _statements(text):
        name = re.match(r"(?:@.*\n)*(?:def |class )?(\w+)", source)
        if isinstance(node, ast.ImportFrom) and {"*", *tested} & {each.name for each in node.names}:
            continue  # an example that uses NumPy's `mean` gives no answer away
        if name and name[1] in tested:
            if not (isinstance(node, ast.FunctionDef) and is_stub(node)):
                versions[name[1]].append(source)
        # An example's own work, such as `model = train()`, could take all the time there is.
        elif not isinstance(node, ast.Assign | ast.AnnAssign) or "(" not in source:
            shared.append(source)
    turns = min(max(map(len, versions.values()), default=0), _MOST_SCRIPTS)
    return [
        "\n".join([*shared, *(each[min(turn, len(each) - 1)] for each in versions.values())])
        for turn in range(turns)
    ]


def is_stub(function: ast.FunctionDef) -> bool:
    """Whether it is undecorated, and holds only `pass`, `raise` and constants such as `...`."""
    return not function.decorator_list and all(map(_does_nothing, function.body))


def _does_nothing(node: ast.stmt) -> bool:
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or isinstance(node, ast.Raise | ast.Pass)


def _statements(text: str) -> Iterator[tuple[ast.stmt, str]]:
    """The text's Python statements. A `raise` that hides the rest of a function is taken out."""
    start = 0
    while found := _STATEMENT.search(text, start):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # Python warns of unknown escapes in strings
                # Under an `if`, a statement parses however far it is indented.
                body = ast.parse(f"if 1:\n{found[0]}" if found[1] else found[0]).body
            node = body[0].body[0] if isinstance(body[0], ast.If) else body[0]
            for each in ast.walk(node):
                if isinstance(each, ast.FunctionDef):
                    *early, last = each.body
                    each.body = [*(s for s in early if not isinstance(s, ast.Raise)), last]
            yield node, ast.unparse(node)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            # Prose can begin with "from", and have code indented under it.
            start = found.start() + 1
        else:
            start = found.end()
