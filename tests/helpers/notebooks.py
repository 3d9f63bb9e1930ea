"""Notebooks as a student would fill them in and run them."""

import ast
import json

import nbformat
from nbclient import NotebookClient
from support import REPO, grader


def unpack_handout(folder, name, course=REPO):
    run = grader("handout", name, "--out", folder, "--course", course)
    assert run.returncode == 0, run.stderr
    return folder


def _defined(node):
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    targets = node.targets if isinstance(node, ast.Assign) else [getattr(node, "target", None)]
    return {target.id for target in targets if isinstance(target, ast.Name)}


def solved(text, assignment):
    """Each stub's cell gets the reference's answer, and the first one its other code too."""
    notebook = json.loads(text)
    waiting = ast.parse(assignment.reference.read_text(encoding="utf-8")).body
    config = assignment.config
    graded = {f.partition(".")[0] for name in config.questions for f in config.functions(name)}
    cells = [c for c in notebook["cells"] if c["cell_type"] == "code" and not c["metadata"]]
    for cell in cells:
        own = ast.parse("".join(cell["source"])).body
        if here := {name for node in own for name in _defined(node)} & graded:
            taken = [
                node for node in waiting if _defined(node) & here or not _defined(node) & graded
            ]
            waiting = [node for node in waiting if node not in taken]
            kept = [node for node in own if not _defined(node) & here]
            cell["source"] = "\n\n".join(map(ast.unparse, [*taken, *kept]))
    return json.dumps(notebook)


def run_all(path):
    """Run every cell in a real kernel. Any cell that raises fails the test."""
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": path.parent}}).execute()
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def shown(cell, kind="text/plain"):
    return "".join(out.get("text") or out.get("data", {}).get(kind, "") for out in cell.outputs)
