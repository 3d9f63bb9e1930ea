"""Grades the public files that could be answers, and refuses one that gets a question right."""

import ast
import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.course.assignment import Assignment, is_module
from grader.errors import GraderFault, InputError
from grader.grade.batch import grade_submissions
from grader.privacy.checks import leak, tested_names
from grader.privacy.contents import Content, code_of, contents
from grader.privacy.snippets import as_code, fenced_blocks, is_stub, joined_definitions
from grader.processes.pool import SandboxPool
from grader.results import Result, Status
from grader.submissions.model import Submission
from grader.submissions.notebook import read_notebook
from grader.text import to_text

_MOST_MODULES = 500


@dataclass
class _PossibleAnswer:
    """Code from a public file, to be graded in case it answers a question."""

    # The public file that it is from.
    name: str
    source: str
    suffix: str = ".py"


def refuse_answers(assignment: Assignment, files: Mapping[str, Path], pool: SandboxPool) -> None:
    """Raises InputError for an answer among these public files, GraderFault if it cannot tell."""
    candidates: list[_PossibleAnswer] = []
    modules: dict[str, bytes] = {}
    for content in contents(files):
        candidates += _possible_answers(assignment, content)
        if is_module(content.name):
            modules[content.name] = content.text
    if not candidates:
        return
    with TemporaryDirectory(prefix="grader-") as scratch:
        submissions = [
            _submission(assignment, candidate, modules, Path(scratch, str(number)))
            for number, candidate in enumerate(candidates)
        ]
        graded = grade_submissions(assignment, submissions, pool)
        results = {each.result.student: each.result for each in graded}
    for candidate, submission in zip(candidates, submissions, strict=True):
        _refuse_if_right(assignment, candidate.name, results[submission.student])


def _possible_answers(assignment: Assignment, content: Content) -> list[_PossibleAnswer]:
    """What to grade of one file: the whole of it, and each snippet that sets a tested name."""
    name, template, tested = content.name, assignment.template_text, tested_names(assignment)
    is_template = name == assignment.template.name
    if not is_template and not any(function.encode() in content.text for function in tested):
        return []
    # These two are taken as they are handed out, without the questions that are switched off.
    trimmed = {assignment.template.name: template, "README.md": assignment.readme_text}
    code = as_code(name, trimmed[name] if name in trimmed else code_of(content))
    sets = _pattern_that_sets(tested)
    found = []
    if is_template:
        if not _is_unanswered(assignment):
            found.append(_PossibleAnswer(name, template))
    elif not sets.search(code):
        return []
    elif read_notebook(text := to_text(content.text)):
        found.append(_PossibleAnswer(name, text, ".ipynb"))
    elif name.endswith(".py"):
        found.append(_PossibleAnswer(name, text))
    elif not name.endswith(".md"):
        found.append(_PossibleAnswer(name, f"{template}\n{code}"))
    snippets = [*filter(sets.search, fenced_blocks(code)), *joined_definitions(code, tested)]
    # A snippet needs the template's imports, as it would have them once a student pasted it in.
    return found + [
        _PossibleAnswer(name, f"{template}\n{each}") for each in dict.fromkeys(snippets)
    ]


def _pattern_that_sets(tested: Iterable[str]) -> re.Pattern[str]:
    """Matches a line that defines one of these names, assigns to it, or imports something as it."""
    names = "|".join(map(re.escape, tested))
    return re.compile(
        rf"(?m)^[ \t]*(?:(?:def|class) +(?:{names})\b|(?:{names}) *(?::[^=\n]*)?=(?!=)"
        rf"|from +[\w.]+ +import\b.*\bas +(?:{names})\b)"
    )


def _is_unanswered(assignment: Assignment) -> bool:
    """Whether the template is so plainly blank that it can go out before the suite is written."""
    tested = tested_names(assignment)
    for node in ast.parse(assignment.template_text).body:
        if isinstance(node, ast.FunctionDef):
            is_blank = node.name not in tested or is_stub(node)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            is_blank = {"*", *tested}.isdisjoint(each.asname or each.name for each in node.names)
        else:
            is_blank = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not is_blank:
            return False
    return True


def _submission(
    assignment: Assignment, candidate: _PossibleAnswer, modules: dict[str, bytes], folder: Path
) -> Submission:
    """The code as a submission, with the modules that are in its own subfolder.

    Those at the top of the public folder need no copy, since every sandbox has them.
    """
    home, chosen = posixpath.dirname(candidate.name) + "/", assignment.name + candidate.suffix
    beside = [(n.removeprefix(home), text) for n, text in modules.items() if n.startswith(home)]
    files = dict(beside[:_MOST_MODULES]) | {chosen: candidate.source.encode(errors="replace")}
    folder.mkdir()
    parts = []
    for number, (name, content) in enumerate(files.items()):
        (path := folder / str(number)).write_bytes(content)
        parts.append((name, path))
    return Submission(folder.name, tuple(parts), chosen=chosen)


def _refuse_if_right(assignment: Assignment, name: str, result: Result) -> None:
    """Refuses code that passes every hidden case of a question that has points.

    A stub may pass some cases by luck, and a question with no points may be a worked example.
    """
    # Only our own fault leaves a doubt. Text that hangs or is not Python is no answer as it stands,
    # and the definitions in it are graded separately.
    if result.status is Status.GRADER_ERROR:
        raise GraderFault(
            f"{assignment.public / name} may hold answers, and could not be graded to find out. "
            f"{result.problem}"
        )
    right = ", ".join(
        question.name
        for question in result.questions
        if question.max_score and 0 < question.hidden.passed == question.hidden.total
    )
    if right and name == assignment.template.name:
        raise InputError(
            f"{assignment.template} gets full marks for {right}, by itself, with a module that "
            "it imports or with code that is left in it unused. Put back a stub that only raises "
            "NotImplementedError, or give the question `points: 0` if its answer is meant to be "
            "given."
        )
    if right:
        raise leak(assignment, name, f"gets full marks for {right}")
