"""Makes the handout's notebook from the README, the template and the author's plots."""

# nbformat's functions have no type hints.
# mypy: allow-untyped-calls, no-warn-return-any

import ast
import base64
import json
import mimetypes
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import Template
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from grader.course import texts
from grader.course.assignment import MANIFEST, PLOTS, Assignment
from grader.course.imports import imported_packages
from grader.errors import InputError, nearest
from grader.publishing.bundle import DISTRIBUTION
from grader.publishing.otter_files import OTTER_REQUIREMENT, question_test_files
from grader.submissions.notebook import cell_checksum
from grader.text import to_text

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
_FIGURE = re.compile(r"""(!\[[^\]]*\]\(|<img\b[^>]*\bsrc=["'])(?:\./)?(figures/[^\s)"']+)""")
_PLOT_MARK = re.compile(r"(?m)^# %% after: *(\S+) *\n")
_ENDING = """\
## Check everything, and export

Run these two cells. The second saves the notebook, makes a zip file to hand in, and checks it."""
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def notebook_files(assignment: Assignment) -> dict[str, bytes]:
    """NAME.ipynb, and the file that Otter reads for each question."""
    cells = _cells(assignment)
    # nbformat's own ids are random, and the same assignment must give the same bytes.
    for number, cell in enumerate(cells, 1):
        cell.id = f"cell-{number}"
    notebook = new_notebook(cells=cells, metadata=_METADATA, nbformat_minor=5)
    text = nbformat.writes(notebook, ensure_ascii=True) + "\n"
    return {f"{assignment.name}.ipynb": text.encode(), **question_test_files(assignment)}


def _cells(assignment: Assignment) -> list[NotebookNode]:
    sections, plots = _sections(assignment), _plots(assignment)
    order = [name for _, names in sections for name in names]
    given, stubs = _cut_template(assignment, order)
    cells = [_first_cell(assignment, given, plots)]
    for text, names in sections:
        if given and order[0] in names:
            cells.append(new_code_cell(given.strip()))
        cells.append(new_markdown_cell(_with_figures(text, assignment).strip()))
        for name in names:
            functions = ", ".join(assignment.config.functions(name))
            stub = stubs[name] or f"# Write {functions} here, unless it is above."
            cells.append(new_code_cell(stub.strip()))
            cells.append(_supplied(f"grader.check({json.dumps(name, ensure_ascii=False)})"))
            cells += map(_supplied, plots[name])
    ending = [new_markdown_cell(_ENDING), _supplied("grader.check_all()"), _supplied("hand_in()")]
    return cells + ending


def _sections(assignment: Assignment) -> list[tuple[str, list[str]]]:
    """The README's sections, each with the questions that are answered below it."""
    text = assignment.readme_text
    if not text.strip():
        summary = ast.get_docstring(ast.parse(assignment.template_text)) or ""
        text = f"# {assignment.config.title}\n\n{summary}"
    waiting, sections = list(assignment.config.questions), []
    for section, quoted in texts.sections(text):
        if section.strip():
            names = [name for name in quoted if name in waiting]
            waiting = [name for name in waiting if name not in names]
            sections.append((section.strip(), names))
    # A question that no heading names gets a section of its own, after the other questions.
    after = max((n for n, (_, names) in enumerate(sections, 1) if names), default=len(sections))
    sections[after:after] = [(f"## `{name}`", [name]) for name in waiting]
    return sections


def _with_figures(text: str, assignment: Assignment) -> str:
    """Embeds each figure as a data URL, since Colab shows neither a file nor an attachment."""

    def embed(found: re.Match[str]) -> str:
        if not (path := assignment.public_files.get(unquote(found[2]))):
            return found[0]
        kind = mimetypes.guess_type(path.name)[0] or "image/png"
        return f"{found[1]}data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"

    return _FIGURE.sub(embed, text)


def _plots(assignment: Assignment) -> dict[str, list[str]]:
    """Each question's plot cells. The code above the first mark opens every one of them."""
    path, questions = assignment.public / PLOTS, assignment.config.questions
    plots: dict[str, list[str]] = defaultdict(list)
    if not path.is_file():
        return plots
    text = to_text(path.read_bytes())
    head, *parts = _PLOT_MARK.split(text)
    try:
        ast.parse(text)
        shared = "".join(
            code
            for node, code in _statements(head)
            # In the notebook the student's functions are already there.
            if not (isinstance(node, ast.ImportFrom) and node.module == assignment.name)
        )
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}.") from None
    for name, code in zip(parts[::2], parts[1::2], strict=True):
        if name not in questions | assignment.config.dropped:
            raise InputError(f"{path}: there is no question '{name}'. {nearest(name, questions)}")
        if code.strip() and name in questions:
            body = textwrap.indent(code.strip("\n"), "    ")
            quoted = json.dumps(name, ensure_ascii=False)
            plots[name].append(f"{shared.strip()}\n\nwith once_written({quoted}):\n{body}".lstrip())
    return plots


def _first_cell(assignment: Assignment, given: str, plots: dict[str, list[str]]) -> NotebookNode:
    """The cell that installs the engine, Otter, and the packages that our cells import."""
    code = "\n".join([given, *(cell for cells in plots.values() for cell in cells)])
    imported = imported_packages(code)
    known = {"matplotlib": "matplotlib", **assignment.config.importable}
    packages = {"otter": OTTER_REQUIREMENT}
    packages |= {name: known[name] for name in imported if name in known}
    text = Template(Path(__file__).with_name("first_cell.py.in").read_text(encoding="utf-8"))
    cell = _supplied(
        text.substitute(MANIFEST=MANIFEST, DISTRIBUTION=DISTRIBUTION, PACKAGES=json.dumps(packages))
    )
    # Folded to its first line, in Colab and in JupyterLab.
    cell.metadata.update(cellView="form", jupyter={"source_hidden": True})
    return cell


def _supplied(text: str) -> NotebookNode:
    """A code cell with a fingerprint, by which grading knows that it is ours and unedited."""
    return new_code_cell(text.strip(), metadata={"grader_supplied": cell_checksum(text)})


def _cut_template(assignment: Assignment, order: Sequence[str]) -> tuple[str, dict[str, str]]:
    """The code that comes before any question, and the code of each question in `order`."""
    # The piece that defines each name: 0 is the given code, and the questions count from 1.
    owners: dict[str, int] = {}
    for place, question in enumerate(order, 1):
        for function in assignment.config.functions(question):
            owners.setdefault(function.partition(".")[0], place)
    pieces = [""] * (len(order) + 1)
    for node, text in _statements(assignment.template_text):
        # A `__main__` block would run in a notebook, and stop at the first stub.
        if isinstance(node, ast.If) and "__name__" in _names_read(node.test):
            continue
        # What is built on a stub, such as a subclass, cannot run before it.
        names = _names_set(node) | _names_read(node)
        place = max((owners.get(name, 0) for name in names), default=0)
        owners |= dict.fromkeys(_names_set(node), place)
        pieces[place] += text
    given, *stubs = (piece.strip("\n") for piece in pieces)
    return given, dict(zip(order, stubs, strict=True))


def _statements(source: str) -> Iterator[tuple[ast.stmt, str]]:
    """Each top-level statement but the docstring, with the comments that belong to it."""
    tree, lines, start = ast.parse(source), source.split("\n"), 0
    for node in tree.body:
        end = node.end_lineno or node.lineno
        for number in range(end, len(lines)):
            if lines[number][:1].isspace() and lines[number].lstrip().startswith("#"):
                end = number + 1
            elif lines[number].strip():
                break
        if node is not tree.body[0] or ast.get_docstring(tree) is None:
            yield node, "".join(f"{line}\n" for line in lines[start:end])
        start = max(start, end)


def _names_set(node: ast.stmt) -> set[str]:
    if isinstance(node, _DEFINITIONS):
        return {node.name}
    names = (part for part in ast.walk(node) if isinstance(part, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _names_read(node: ast.AST) -> set[str]:
    """The names that running it reads. A function's body reads none until it is called."""
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    parts = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        parts = [part for part in parts if part not in node.body]
    return {name for part in parts for name in _names_read(part)}
