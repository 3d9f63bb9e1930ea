"""The generated notebook, in a real kernel with real Otter."""

import base64
import json
import shutil
import subprocess
import sys
import textwrap
import zipfile
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pytest
from notebooks import run_all, shown, solved, unpack_handout
from support import ASSIGNMENTS, NAME, REPO, copy_course, grade, grader, solution, write

from grader.course.assignment import load_assignment
from grader.errors import InputError
from grader.publishing.handout_notebook import notebook_files


def starting(cells, text):
    return [cell for cell in cells if cell.source.startswith(text)]


def plots(cells):
    return [cell for cell in cells if "with once_written(" in cell.source]


@pytest.mark.slow
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_blank_then_solved_then_graded(tmp_path, name):
    assignment, folder = load_assignment(REPO, name), unpack_handout(tmp_path / "handout", name)
    path, script = folder / f"{name}.ipynb", f"{name}.py"
    blank = path.read_text()
    assert blank.encode() == notebook_files(assignment)[path.name]
    nbformat.validate(json.loads(blank))

    done = shutil.copytree(folder, tmp_path / "solved") / path.name
    done.write_text(solved(blank, assignment))
    with ThreadPoolExecutor(2) as pool:
        cells, solved_cells = pool.map(run_all, [path, done])
    checks = starting(cells, "grader.check(")
    assert len(checks) == len(assignment.config.questions)
    assert all(shown(cell).startswith("✗") for cell in checks)
    assert all(shown(cell).startswith("This plot ") for cell in plots(cells))

    cells = solved_cells
    assert all(shown(cell).startswith("✓") for cell in starting(cells, "grader.check("))
    assert shown(*starting(cells, "grader.check_all")).count("✓") == len(checks)
    assert all(shown(cell, "image/png").startswith("iVBOR") for cell in plots(cells))

    assert shown(cells[-1]).startswith("✓ Saved and zipped")
    [export] = done.parent.glob("*.zip")
    submissions = {
        "export": {export.name: export.read_bytes()},
        "script": {script: assignment.reference.read_bytes(), path.name: blank},
        "notebook": {script: assignment.template_text, path.name: done.read_text()},
    }
    graded = grade(tmp_path, submissions, name=name)
    assert not any(map(graded.lost, submissions))
    assert graded["script"]["notes"] == graded["notebook"]["notes"] == []


def test_feedback_and_an_untouched_kernel(tmp_path):
    course = copy_course(tmp_path / "course")
    settings = course / "assignments" / NAME / "assignment.yaml"
    settings.write_text(settings.read_text().replace("- sklearn", "- sklearn\n  - numpy.hypot"))
    folder = unpack_handout(tmp_path / "handout", NAME, course)
    write(folder, {"mine.py": "import numpy as np\ndef spread(x):\n    return np.var(x)\n"})
    work = solution(
        top="import mine\nfrom numpy import hypot",
        design_matrix="print('<b>bold</b>')\nraise ValueError('<script>')",
        mse_gradient="return X.T @ (predict(theta, X) - y) / len(y)",
        normal_equations="return np.linalg.lstsq(X, y)[0]",
        covariance="return np.random.rand()",
        variance="return mine.spread(x)",
    )
    state = """
        import os, sys, warnings
        def state():
            return (os.getcwd(), list(sys.path), dict(os.environ), list(warnings.filters),
                    sys.getprofile(), sys.stdout, id(np.hypot), id(hypot), list(sys.meta_path),
                    np.random.get_state()[1:3][1], hasattr(sys, "last_value"))
        before = state()
    """
    asked = ["design_matrix", "mse_gradient", "normal_equations", "variance", "covariance"]
    path = folder / f"{NAME}.ipynb"
    notebook = nbformat.read(path, as_version=4)
    sources = [work, textwrap.dedent(state), *(f"grader.check({name!r})" for name in asked)]
    sources += ["assert state() == before", "del mse; grader.check('mse')", "hand_in(grader)"]
    notebook.cells[1:] = map(nbformat.v4.new_code_cell, sources)
    path.unlink()
    nbformat.write(notebook, folder / "renamed.ipynb")

    raised, halved, forbidden, helper, _, _, missing, _ = run_all(folder / "renamed.ipynb")[3:]
    page = shown(raised, "text/html")
    assert "&lt;script&gt;" in page and "<script>" not in page and "<b>" not in page
    assert "cell [2], line 8: raise ValueError" in page
    assert "grader/" not in page and "Error at line" not in page + shown(raised)
    assert "half" in shown(halved)
    assert "numpy.linalg.lstsq" in shown(forbidden) and "cell [2], line 24" in shown(forbidden)
    assert "mine.py, line 3" in shown(helper)
    assert "Run the cell that defines it" in shown(missing)
    with zipfile.ZipFile(*folder.glob("*.zip")) as export:
        assert {"renamed.ipynb", "mine.py", "__zip_filename__"} == set(export.namelist())


def test_first_cell_on_a_mock_colab(tmp_path):
    assert grader("handout", NAME, "--out", tmp_path / "handout.zip").returncode == 0
    notebook = json.loads(notebook_files(load_assignment(REPO, NAME))[f"{NAME}.ipynb"])
    colab = f"""
        import pathlib, sys, types
        zipped = pathlib.Path({str(tmp_path / "handout.zip")!r}).read_bytes()
        sys.modules["google.colab"] = colab = types.ModuleType("google.colab")
        colab.files = types.SimpleNamespace(upload=lambda: {{"handout.zip": zipped}})
    """
    code = textwrap.dedent(colab) + "".join(notebook["cells"][0]["source"]) + "\nhand_in(grader)"
    folder = write(tmp_path / "content", {f"{NAME}.py": "mine"})
    run = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "Download .ipynb" in run.stdout and "Installing" not in run.stdout
    assert (folder / "tests" / "mse.py").exists()
    assert (folder / f"{NAME}.py").read_text() == "mine"


TEMPLATE = '''\
"""About it."""
import math

# Choose one.
ANSWER = None


@staticmethod
class Model:
    pass
    # Your code here.


ALIAS = Model


def given():
    return Model


if __name__ == "__main__":
    given()
'''
QUESTIONS = """\
title: Odd
questions:
  choice: {points: 1, functions: [ANSWER]}
  model: {points: 1, functions: [Model]}
"""


def built(folder, **files):
    """The sources of the cells between the set-up and the ending."""
    shutil.rmtree(folder / "assignments", ignore_errors=True)
    public = {"assignment.yaml": QUESTIONS, "odd.py": TEMPLATE, "figures/a.png": b"picture"}
    public |= {name.replace("_", "."): text for name, text in files.items()}
    write(folder, {"assignments/odd": public})
    notebook = json.loads(notebook_files(load_assignment(folder, "odd"))["odd.ipynb"])
    nbformat.validate(notebook)
    return ["".join(cell["source"]) for cell in notebook["cells"][1:-3]]


def test_classes_constants_and_no_readme(tmp_path):
    assert built(tmp_path) == [
        "# Odd\n\nAbout it.",
        "import math\n\n\ndef given():\n    return Model",
        "## `choice`",
        "# Choose one.\nANSWER = None",
        'grader.check("choice")',
        "## `model`",
        "@staticmethod\nclass Model:\n    pass\n    # Your code here.\n\n\nALIAS = Model",
        'grader.check("model")',
    ]


def test_headings_and_figures(tmp_path):
    readme = "# T\n```\n## `choice`\n```\n## 1. `model`\n![a](figures/a.png)\n## The end\n"
    cells = built(tmp_path, README_md=readme)
    assert cells[0] == "# T\n```\n## `choice`\n```"
    assert f"(data:image/png;base64,{base64.b64encode(b'picture').decode()})" in cells[2]
    assert cells[4:6] == ['grader.check("model")', "## `choice`"] and cells[-1] == "## The end"


def test_a_plot_after_a_mistyped_question(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'model'"):
        built(tmp_path, plots_py="# %% after: modle\nprint(1)\n")
