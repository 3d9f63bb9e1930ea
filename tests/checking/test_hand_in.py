"""The notebook's last cell: in JupyterLab, in an editor that runs no scripts, and in nbclient."""

import shutil
import zipfile

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from lab import jupyterlab
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, output_from_msg
from notebooks import run_all, shown, solved, unpack_handout
from support import CORRECT, NAME, REPO, copy_course, grade, new_environment, solution, write

from grader.causes import Cause
from grader.checking.export import _reason
from grader.course.assignment import load_assignment
from grader.results import Checks, Failure

SET_UP = "from grader.checking.notebook_cells import hand_in"
ALL_PASS = "passes every public check"
SPREAD = "def spread(x):\n    return ((x - x.mean()) ** 2).mean()\n"
REFUSED = "No zip file was made"
DISPLAY = {"msg_type": "display_data"}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A handout with two modules and two data files of the course's."""
    folder = tmp_path_factory.mktemp("hand_in")
    course = copy_course(folder / "course")
    given = {"layers.py": "ONE = None\n", "given.py": "TWO = 2\n", "a.csv": "1\n", "b.csv": "2\n"}
    write(course / "assignments" / NAME, given)
    return unpack_handout(folder / "handout", NAME, course)


@pytest.fixture
def handout(original, tmp_path):
    return shutil.copytree(original, tmp_path / "my work")


def notebook(*sources):
    return new_notebook(cells=list(map(new_code_cell, [SET_UP, *sources])))


def take_zip(folder):
    """The files in this folder's one zip, which is then removed."""
    [path] = folder.glob("*.zip")
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert members.pop("__zip_filename__").decode() == path.name
    path.unlink()
    return members


@pytest.mark.slow
def test_in_jupyterlab(tmp_path):
    """One visit, since making its environment is most of the time."""
    folder = unpack_handout(tmp_path / "handout", NAME)
    path = folder / f"{NAME}.ipynb"
    blank = path.read_text()
    cells = nbformat.reads(solved(blank, load_assignment(REPO, NAME)), 4).cells
    answers = {n: c.source for n, c in enumerate(cells) if c.cell_type == "code" and not c.metadata}
    python = new_environment(tmp_path / "venv", "--no-compile", "pip", "jupyterlab")

    with jupyterlab(python, folder, tmp_path / "home") as lab:
        lab.open(path.name)
        lab.type_in(answers)
        assert path.read_text() == blank
        lab.command("notebook:run-all-cells")
        words = lab.last_words()
        [export] = folder.glob("*.zip")
        assert grade(tmp_path, {"pat": {"work.zip": export.read_bytes()}})["pat"]["score"] == 100
        assert ALL_PASS in words and "application/javascript" not in path.read_text()
        with lab.page.expect_download() as download:
            lab.page.get_by_role("link", name=export.name).click()
        assert download.value.path().read_bytes() == export.read_bytes()
        export.unlink()

        # The kernel's first name goes to another notebook, and the student looks at a third file.
        lab.rename("mine.ipynb")
        path.write_text(blank)
        lab.type_in({max(answers): f"{answers[max(answers)]}\n# Written since"})
        lab.run_last_cell_behind("README.md", "Not to be saved")
        assert ALL_PASS in lab.last_words()
        [(name, content)] = take_zip(folder).items()
        assert name == "mine.ipynb" and b"# Written since" in content
        assert "Not to be saved" not in (folder / "README.md").read_text()

        # JupyterLab will not save over a file that something else has changed.
        (folder / "mine.ipynb").write_text(blank)
        lab.type_in({-1: "hand_in(wait=3)"})
        lab.run_last_cell()
        words = lab.last_words()
        assert REFUSED in words and "Ctrl+S" in words and not list(folder.glob("*.zip"))


def test_a_page_that_saves_only_when_the_student_does(handout):
    """As in VS Code. While the cell waits, other notebooks are saved, and this one in two steps."""
    page = notebook(CORRECT, "import os; os.chdir('tests')", "hand_in()")
    path = write(handout / "week 2", {"mine.ipynb": nbformat.writes(notebook())}) / "mine.ipynb"
    said = []

    def on_message(message):
        if message["msg_type"] not in ("display_data", "update_display_data"):
            return
        said.append(message["content"]["data"]["text/plain"])
        if "Ctrl+S" in said[-1] and not page.cells[-1].outputs:
            write(handout, {f"{NAME}.ipynb": nbformat.writes(page)})
            page.cells[-1].outputs = [output_from_msg(message | {"header": DISPLAY})]
            text = nbformat.writes(page)
            write(handout, {"half.ipynb": text[:-9], ".ipynb_checkpoints/mine.ipynb": text})
            path.write_text(text)

    manager, client = start_new_kernel(cwd=handout)
    try:
        for cell in page.cells:
            client.execute_interactive(cell.source, output_hook=on_message, timeout=120)
        assert ALL_PASS in said[-1]
        assert take_zip(path.parent) == {"mine.ipynb": path.read_bytes()}
        # What was saved for the last run is no proof for this one.
        client.execute_interactive("hand_in(wait=0.5)", output_hook=on_message, timeout=120)
        assert REFUSED in said[-1] and not list(handout.rglob("*.zip"))
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_the_zip_holds_what_the_notebook_uses_and_no_more(handout):
    used = {
        "layers.py": "ONE = 1\n",
        "tools/__init__.py": "",
        "tools/stats.py": "from .deep import spread\n",
        "tools/deep.py": SPREAD + "def draw():\n    import seaborn\n",
        "lib/late.py": "",
        "my steps.py": "def unused():\n    import torch\n",
        "numbers/w_3.txt": "1\n",
        "later.json": "{}",
        "part2.py": "",
    }
    unused = {
        "draft.py": solution(mse="return 0"),
        "old/layers.py": "",
        "tools/scratch.py": "",
        "diary.txt": "",
        ".secret": "",
        "env/pyvenv.cfg": "",
        "huge.bin": bytes(6 << 20),
        "b.csv": "3\n",
        f"{NAME}.py": solution(mse="return 1"),
    }
    write(handout, used | unused)
    top = f"""
        # %load {NAME}.py, then "draft.py"
        import given, layers
        __import__(f"part{{1 + 1}}")
        from tools import (
            stats,
        )
        weight = float(open(f"numbers/w_{{1 + 2}}.txt").read())
        def not_yet_called():
            '''Do not import draft.'''
            sys.path.append("lib")
            import late
            return open("later.json")
    """
    reading = "for name in 'a.csv b.csv huge.bin .secret env/pyvenv.cfg'.split(): open(name)"
    work = solution(top=top, variance="return stats.spread(x) * weight * layers.ONE")
    leaving = "open('plot' + '.png', 'w').close()\nimport os; os.chdir('..')"
    sources = [work, '%run "my steps.py"', reading, leaving, "hand_in(None)"]
    nbformat.write(notebook(*sources), handout / "mine.ipynb")

    words = shown(run_all(handout / "mine.ipynb")[-1])
    members = take_zip(handout)
    assert set(members) == {"mine.ipynb", *used}
    assert ALL_PASS in words
    for warning in (
        "not have seaborn",
        "not have torch",
        "huge.bin is over 5 MB",
        "You changed b.csv",
    ):
        assert warning in words
    assert "a.csv" not in words and "not have late" not in words


def test_the_zip_is_checked_and_not_the_kernel(handout, monkeypatch):
    """Both answers work in the kernel: one by a name that no cell sets, one by a file left out."""
    write(handout, {"left_out.py": SPREAD})
    work = solution(
        variance="return __import__('left' + '_out').spread(x)",
        worked_example="return by_hand",
    )
    ipython = write(handout.parent / "ipython", {"profile_default/startup/a.py": "by_hand = {}"})
    nbformat.write(notebook(work, "by_hand", "hand_in()"), handout / "mine.ipynb")
    monkeypatch.setenv("IPYTHONDIR", str(ipython))
    words = shown(run_all(handout / "mine.ipynb")[-1])
    assert "fail for 3 of 10" in words
    assert "✗ worked_example: It stops with an error. NameError: name 'by_hand'" in words
    assert "✗ simple_regression: Fix variance first" in words


def test_with_no_page_it_is_the_file_that_ran_or_nothing(handout):
    path, mine = handout / "z.ipynb", notebook(CORRECT, "hand_in()")
    nbformat.write(mine, path)
    nbformat.write(notebook(solution(mse="return 0"), "hand_in()"), handout / "a.ipynb")
    assert ALL_PASS in shown(run_all(path)[-1])
    assert take_zip(handout) == {"z.ipynb": path.read_bytes()}

    mine.cells.append(new_markdown_cell("An answer in words."))
    nbformat.write(mine, handout / "b.ipynb")
    words = shown(run_all(path)[-1])
    assert REFUSED in words and "b.ipynb or z.ipynb" in words

    nbformat.write(notebook("import os; os.remove('z.ipynb')", "hand_in()"), path)
    assert REFUSED in shown(run_all(path)[-1]) and not list(handout.glob("*.zip"))


def test_a_zip_that_the_grader_would_not_take_says_so(handout):
    write(handout, {f"{NAME}.py": solution(mse="return 0")})
    nbformat.write(notebook(f"%run {NAME}.py", CORRECT, "hand_in()"), handout / f"{NAME}.ipynb")
    words = shown(run_all(handout / f"{NAME}.ipynb")[-1])
    assert "could not be checked" in words and "are different answers" in words


def test_the_reason_for_a_question_is_about_one_failure():
    raised = Failure("test_a", Cause.RAISED, "ValueError: no")
    checks = Checks(2, 0, (raised, Failure("test_b", Cause.TIME_LIMIT, "The limit is 5 s.")))
    assert _reason("mse", checks) == f"{Cause.TIME_LIMIT.words} The limit is 5 s."
