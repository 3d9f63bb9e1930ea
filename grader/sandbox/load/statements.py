"""What can be told of a top-level statement without running it."""

import ast
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

_T = TypeVar("_T")

IMPORTS = (ast.Import, ast.ImportFrom)
_WORK = (ast.Call, ast.For, ast.AsyncFor, ast.While, ast.comprehension, ast.Await)
# What a line may look like that uses the syntax which came with each Python.
_NEW_SYNTAX = {
    (3, 11): r"^except *\*",
    # An f-string may hold anything, and there are type parameters.
    (3, 12): r"""(?i:\br?fr?)["'].*\{|^(?:(?:def|class) \w+\[|type \w+.*=)""",
    # Type parameters may have defaults.
    (3, 13): r"^(?:def|class|type) \w+\[[^\]]*=",
    # Template strings, and several exceptions without brackets.
    (3, 14): r"""(?<![\w"'])(?i:r?tr?)(?:["'].*\{|'{3}|"{3})|^except\b[^(:]*,""",
}


class Magic(NamedTuple):
    """A use of one of IPython's magics, such as `%time`. Only a cell magic has a `body`."""

    name: str
    line: str
    body: str | None = None

    @property
    def words(self) -> list[str]:
        """The arguments that are not options."""
        return [word for word in self.line.partition("#")[0].split() if not word.startswith("-")]


def magic_in(node: ast.stmt) -> Magic | None:
    """The magic, if this statement is the call that IPython makes of one."""
    match node:
        case ast.Expr(
            ast.Call(
                ast.Attribute(
                    ast.Call(ast.Name("get_ipython")), "run_line_magic" | "run_cell_magic"
                ),
                arguments,
            )
        ):
            texts = [getattr(argument, "value", None) for argument in arguments]
            if 2 <= len(texts) <= 3 and all(isinstance(text, str) for text in texts):
                return Magic(*map(str, texts))
    return None


def needs_newer_python(line: str) -> bool:
    """Whether a line that does not parse here might do so on the student's own machine."""
    return any(
        sys.version_info < since and re.search(pattern, line)
        for since, pattern in _NEW_SYNTAX.items()
    )


def is_main_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and "__name__" in ast.unparse(node.test)


def is_bare_constant(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def is_quick(node: ast.stmt) -> bool:
    """Whether it imports, defines, or works something out with no call and no loop."""
    if isinstance(node, (*IMPORTS, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        return True
    if isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
        return True
    return not any(isinstance(part, _WORK) for part in ast.walk(node))


def one_import_each(statements: Iterable[_T]) -> Iterator[_T | ast.stmt]:
    """Split imports by name, so `import seaborn, numpy` gives NumPy where seaborn is missing."""
    for node in statements:
        if isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([name]), node) for name in node.names)
        elif isinstance(node, ast.ImportFrom):
            for name in node.names:
                yield ast.copy_location(ast.ImportFrom(node.module, [name], node.level), node)
        else:
            yield node


def ends_at_once(node: ast.stmt) -> bool:
    """Whether it only defines a plain function, or evaluates a constant or a name."""
    parts: Sequence[ast.expr | None]
    if isinstance(node, ast.FunctionDef):
        if node.decorator_list:
            return False
        parts = [*node.args.defaults, *node.args.kw_defaults]
    elif isinstance(node, ast.Assign | ast.AnnAssign | ast.Expr):
        parts = [node.value]
    else:
        return False
    return all(part is None or isinstance(part, ast.Constant | ast.Name) for part in parts)


def assigned(node: ast.stmt) -> Iterator[str]:
    """The names that a statement sets, defines, imports or deletes. `import *` gives "*"."""
    waiting: list[ast.AST] = [node]
    while waiting:
        part = waiting.pop()
        if isinstance(part, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield part.name
            continue
        waiting += ast.iter_child_nodes(part)
        if isinstance(part, ast.alias):
            yield part.asname or part.name.partition(".")[0]
        elif isinstance(part, ast.Name) and not isinstance(part.ctx, ast.Load):
            yield part.id


def calls_show(node: ast.stmt) -> bool:
    """Whether it is a call such as `plt.show()`."""
    call = node.value if isinstance(node, ast.Expr) else None
    return isinstance(call, ast.Call) and ast.unparse(call.func).rpartition(".")[2] == "show"


def prune(node: ast.FunctionDef | ast.ClassDef, works: Callable[[ast.expr], bool]) -> None:
    """Take out the decorators and class attributes for which `works` is false.

    Such a default becomes None. A class also loses any statement but a definition or an assignment.
    """

    def keep(part: ast.expr) -> bool:
        return isinstance(part, ast.Constant) or works(part)

    node.decorator_list = list(filter(keep, node.decorator_list))
    if isinstance(node, ast.FunctionDef):
        for defaults in (node.args.defaults, node.args.kw_defaults):
            for index, default in enumerate(defaults):
                if default is not None and not keep(default):
                    defaults[index] = ast.copy_location(ast.Constant(None), default)
        return
    for index, inner in enumerate(node.body):
        if isinstance(inner, ast.FunctionDef | ast.ClassDef):
            prune(inner, works)
        elif not isinstance(inner, ast.Assign | ast.AnnAssign) or (
            inner.value and not keep(inner.value)
        ):
            node.body[index] = ast.copy_location(ast.Pass(), inner)


def definitions_in(node: ast.stmt, is_main: bool = False) -> Iterator[ast.stmt]:
    """The imports, functions, classes and constants in the body of a `try`, `with` or `if`.

    A main guard counts only with `is_main`, as in a notebook.
    """
    if not is_main and is_main_guard(node):
        return
    if isinstance(node, ast.Try | ast.With | ast.If):
        for inner in one_import_each(node.body):
            if isinstance(inner, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef) or (
                isinstance(inner, ast.Assign) and ends_at_once(inner)
            ):
                yield inner
            elif not isinstance(inner, ast.If):
                yield from definitions_in(inner)
