"""Works out which top-level statements an answer may depend on, without running them.

It errs towards "may". The loader asks it what to run once time is short, whether to run an exported
notebook's main guard, which functions read a reused name as a value, and which skipped statements a
person should look at.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from grader.sandbox.load.statements import IMPORTS, assigned, magic_in

# Stands among the names that a statement changes, if it may set names that its text does not show.
ANY = "*"
# How many names are followed from one statement, so that a huge file costs no more than its size.
_MAX_FOLLOWED = 200
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Flow:
    """Says which names each top-level statement reads and changes.

    It is given the statements of all the student's modules, and treats their names as one
    namespace.
    """

    def __init__(self, statements: Iterable[ast.stmt]) -> None:
        self._statements = list(statements)
        self._definitions: dict[str, list[ast.stmt]] = defaultdict(list)
        self._imported: set[str] = set()
        for statement in self._statements:
            for node in _outside_functions(statement):
                if isinstance(node, _DEFINITIONS):
                    self._definitions[node.name].append(node)
                elif isinstance(node, IMPORTS):
                    self._imported.update(assigned(node))
        self._reads: dict[ast.stmt, set[str]] = {}
        self._effects: dict[ast.stmt, set[str]] = {}

    def needs(self, names: Iterable[str]) -> set[str]:
        """These names, and all that their values may be made from."""
        found, waiting, seen = set(), list(names), set()
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                for statement in self._changers.get(name, ()):
                    if statement not in seen:
                        seen.add(statement)
                        waiting += self.reads(statement)
        return found

    def reads(self, statement: ast.stmt) -> set[str]:
        """The module's names that it reads, now or when what it defines is called."""
        if statement not in self._reads:
            found = set(free_names(statement))
            for node in ast.walk(statement):
                if isinstance(node, ast.Attribute) and _root(node) in self._imported:
                    found.add(node.attr)  # `helpers.TABLE`
                elif isinstance(node, ast.ImportFrom):
                    found.update(alias.name for alias in node.names)
            self._reads[statement] = found
        return self._reads[statement]

    def changes(self, statement: ast.stmt) -> set[str]:
        """The names that it sets, or whose objects it or the functions that it calls may change."""
        found = set(assigned(statement))
        if isinstance(statement, _DEFINITIONS):
            # A decorator may call it at once, as `@interact` does.
            return found | self._effects_of(statement) if statement.decorator_list else found
        if magic := magic_in(statement):
            return {ANY, *re.findall(r"(\w+) *=(?!=)", f"{magic.line}\n{magic.body}")}
        found |= self._touched(_outside_functions(statement), with_arguments=True)
        seen: set[str] = set()
        waiting = sorted(self.reads(statement))
        while waiting and len(seen) < _MAX_FOLLOWED:
            if (name := waiting.pop()) not in seen:
                seen.add(name)
                for definition in self._definitions.get(name, ()):
                    found |= self._effects_of(definition)
                    waiting += sorted(self.reads(definition))
        if seen & {"exec", "globals"}:
            found.add(ANY)
        return found

    def reads_as_values(self, function: str, names: Collection[str]) -> set[str]:
        """Those of `names` that a function and its helpers read, and never call."""
        read, called, seen, waiting = set(), set(), set(), [function]
        while waiting:
            if (name := waiting.pop()) not in seen:
                seen.add(name)
                for definition in self._definitions.get(name, ()):
                    calls = [node for node in ast.walk(definition) if isinstance(node, ast.Call)]
                    called |= {call.func.id for call in calls if isinstance(call.func, ast.Name)}
                    own = set(free_names(definition))
                    read |= own
                    waiting += [each for each in own if each not in names or each in called]
        return (read & set(names)) - called - {function}

    @cached_property
    def plain_names(self) -> set[str]:
        """Every global name that the code reads by itself, and not as an attribute of a module."""
        return {name for statement in self._statements for name in free_names(statement)}

    @cached_property
    def _changers(self) -> dict[str, list[ast.stmt]]:
        """For each name, the statements that may change it."""
        changers = defaultdict(list)
        for statement in self._statements:
            for name in self.changes(statement):
                changers[name].append(statement)
        return changers

    def _effects_of(self, definition: ast.stmt) -> set[str]:
        """The global names that a call of this may set, or whose objects it may change."""
        if definition not in self._effects:
            nodes = list(ast.walk(definition))
            declared = {n for node in nodes if isinstance(node, ast.Global) for n in node.names}
            touched = self._touched(nodes, with_arguments=False) & set(free_names(definition))
            self._effects[definition] = declared | touched
        return self._effects[definition]

    def _touched(self, nodes: Iterable[ast.AST], with_arguments: bool) -> set[str]:
        """The names whose objects these nodes may change.

        `a[0] = 1` and `a.fit()` may change `a`. With `with_arguments`, so may `fill(a)`.
        """
        stored, used = set(), set()
        for node in nodes:
            if isinstance(node, ast.Attribute | ast.Subscript):
                if not isinstance(node.ctx, ast.Load):
                    stored.add(_root(node))
            elif isinstance(node, ast.Call):
                if isinstance(node.func, ast.Attribute):
                    used.add(_root(node.func))
                if with_arguments and _root(node.func) != "print":
                    used.update(map(_root, node.args))
        return (stored | (used - self._imported - self._definitions.keys())) - {""}


def free_names(node: ast.AST) -> Iterator[str]:
    """The names that it reads, apart from its functions' own parameters and variables."""
    for part in _outside_functions(node):
        if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Load):
            yield part.id
        elif isinstance(part, ast.AugAssign):
            yield _root(part.target)
        elif isinstance(part, _FUNCTIONS):
            body = part.body if isinstance(part.body, list) else [part.body]
            inner = [each for statement in body for each in _outside_functions(statement)]
            own = {each.arg for each in ast.walk(part.args) if isinstance(each, ast.arg)}
            own |= {n.id for n in inner if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
            own -= {name for each in inner if isinstance(each, ast.Global) for name in each.names}
            yield from (name for each in body for name in free_names(each) if name not in own)


def _outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    """The node and its parts, without the bodies of functions."""
    waiting = [node]
    while waiting:
        yield (part := waiting.pop())
        if isinstance(part, _FUNCTIONS):
            waiting += [part.args, *getattr(part, "decorator_list", ())]
        else:
            waiting += ast.iter_child_nodes(part)


def _root(node: ast.expr) -> str:
    """The `a` of `a.b[0].c`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
