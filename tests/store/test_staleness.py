"""A regrade equals a fresh run, whatever has changed since the last one."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from term import ANSWER, BAD_DOUBLE, BAD_SQUARE, RIGHT, SIGNED, Term, export

from grader.confinement.routes import ENGINE, package_folders

pytestmark = pytest.mark.slow

HERE = "import json, os, pathlib, sys\nCOURSE = pathlib.Path(__file__).parents[2]\n"
ON_PATH = HERE + "sys.path.append(str(COURSE / 'shared'))\n"
PATCHES_ALL_VARIABLES = "from unittest import mock\nwith mock.patch.dict(os.environ): pass"


@pytest.fixture
def term(tmp_path):
    term = Term(tmp_path / "course")
    term.hand_in(one=RIGHT, two=SIGNED)
    return term


@pytest.mark.parametrize(
    ("top", "inputs", "before", "after"),
    [
        (ON_PATH + "import values", "values.ALL", "shared/values.py", "ALL = [3, -4]"),
        (HERE, "json.loads((COURSE.parent / 'v').read_text())", "../v", "[-4]"),
        (HERE, "json.load(open(COURSE / 'solutions/sums/.v'))", "solutions/sums/.v", "[-4]"),
        (HERE + "import numpy", "numpy.loadtxt(COURSE / 'v.txt', ndmin=1)", "v.txt", "-4"),
        (HERE, "[int(p.name) for p in (COURSE / 'cases').glob('*')]", "cases/3", {"cases/-4": ""}),
        (HERE, "[-4] if (COURSE / 'strict').exists() else [3]", None, {"strict": ""}),
        (HERE, "[-4] if os.path.isdir(COURSE / 'more') else [3]", None, {"more": {}}),
        (
            ON_PATH + "try:\n    from extra import ALL\nexcept ImportError:\n    ALL = [3]",
            "ALL",
            None,
            {"shared/extra.py": "ALL = [-4]"},
        ),
        (HERE, "[-4] if os.access(COURSE / 'v', os.R_OK) else [3]", None, {"v": ""}),
        (
            ON_PATH + "sys.path.append(str(COURSE / 'old'))\nimport values",
            "values.ALL",
            "old/values.py",
            {"shared/values.py": "ALL = [-4]"},
        ),
    ],
    ids=[
        "module",
        "outside",
        "hidden",
        "library",
        "listing",
        "optional",
        "folder",
        "import",
        "access",
        "shadow",
    ],
)
def test_what_the_suite_reads_anywhere(term, top, inputs, before, after):
    first = {".py": "ALL = [3]", ".txt": "3"}.get(os.path.splitext(before or "")[1], "[3]")
    term.write({before: first} if before else {})
    term.suite(inputs, top)
    cached_bytecode = {"env": {"PYTHONDONTWRITEBYTECODE": ""}}
    term.grade(out="trial", **cached_bytecode)
    term.grade(**cached_bytecode)
    term.write({"export.csv": "the TA's own", "three.py": RIGHT})
    assert "0 to grade" in term.grade()
    term.write(after if isinstance(after, dict) else {before: after})
    assert "two: 100 -> 40, square 60 -> 0 (the suite changed)" in term.grade()


def test_a_variable_a_program_and_a_copy_of_the_course(term, tmp_path):
    term.suite("[int(os.environ.get('SQUARE_OF', 3))]", HERE + PATCHES_ALL_VARIABLES)
    term.grade()
    assert "0 to grade" in term.grade(env={"UNRELATED": "1"})
    assert "two: 100 -> 40" in term.grade(env={"SQUARE_OF": "-4"})
    term.suite("[int(dict(os.environ).get('SQUARE_OF', -4))]", HERE)
    term.grade()
    assert "two: 40 -> 100" in term.grade(env={"SQUARE_OF": "3"})
    term.grade()

    term.write({"v": "3"})
    term.suite("[int(subprocess.check_output(['cat', COURSE / 'v']))]", HERE + "import subprocess")
    assert "two: 40 -> 100" in term.grade()
    term.write({"v": "-4"})
    assert "two: 100 -> 40" in term.grade()

    term.suite("[int((COURSE / 'v').read_text())]", HERE)
    term.grade()
    shutil.copytree(term.folder, tmp_path / "copy")
    (tmp_path / "copy/v").write_text("3")
    assert "two: 40 -> 100" in term.grade("--course", tmp_path / "copy")


def test_a_database_and_a_link_that_is_pointed_elsewhere(term):
    for name, value in (("a", 3), ("b", -4)):
        with closing(sqlite3.connect(term.folder / name)) as database:
            database.execute(f"PRAGMA user_version = {value}")
    (term.folder / "now").symlink_to("a")
    address = "(COURSE / 'now').resolve().as_uri() + '?mode=ro'"
    query = f"sqlite3.connect({address}, uri=True).execute('PRAGMA user_version').fetchone()"
    term.suite("VALUES", f"{HERE}import sqlite3\nVALUES = {query}")
    term.grade()
    (term.folder / "now").unlink()
    (term.folder / "now").symlink_to("b")
    assert "two: 100 -> 40" in term.grade()
    shutil.copy(term.folder / "a", term.folder / "b")
    assert "two: 40 -> 100" in term.grade()


def test_a_file_that_is_edited_during_a_run_spoils_no_mark(term):
    term.write({"v": "3"})
    term.suite("[int((COURSE / 'v').read_text())]", HERE)
    term.grade()
    before = term.reports()
    slow = {f"s{n}": f"import time\ntime.sleep(0.3)\n{SIGNED}" for n in range(4)}
    term.hand_in(one=RIGHT, two=SIGNED, **slow)
    command = [sys.executable, "-m", "grader", "grade", "sums", "class", "--out", "marks", "-j1"]
    with subprocess.Popen(command, cwd=term.folder, stderr=subprocess.PIPE, text=True) as run:
        while run.poll() is None and not any(term.out.glob(".grader/next/results/*")):
            time.sleep(0.01)
        term.write({"v": "-4"})
        assert ("changed while" in run.stderr.read(), run.wait()) == (True, 1)
    assert term.reports() == before
    term.write({"v": "3"})
    term.grade()
    assert set(term.marks().values()) == {100}


def test_a_suite_that_keeps_a_file_of_its_own_is_not_taken_for_edited(term):
    term.write({"count": "0"})
    count = "(COURSE / 'count')"
    term.suite(top=f"{HERE}{count}.write_text(str(int({count}.read_text()) + 1))")
    assert "Graded 2 of 2" in term.grade()


def test_a_suite_that_replaces_open_is_not_disturbed(term):
    term.write({"v": "real"})
    top = f"""{HERE}from unittest import mock
with mock.patch("builtins.open", mock.mock_open(read_data="3")) as opened:
    assert os.path.isfile(COURSE / "v")
    opened.assert_not_called()"""
    term.suite(top=top)
    assert "Graded 2 of 2" in term.grade()


def test_a_fresh_run_that_is_killed_leaves_no_earlier_result_in_the_cache(term):
    # Read past Python's own `os.environ`, as compiled code would, so that the grader cannot see it.
    unseen = "import ctypes, os\nif ctypes.CDLL(None).getenv(b'UNSEEN'): os.kill(os.getpid(), 9)"
    term.suite(top=unseen)
    term.grade()
    term.grade("--fresh", env={"UNSEEN": "1"}, status=-9)
    assert "2 to grade" in term.grade()


def test_a_suite_with_temporary_files_is_not_graded_again(term):
    top = "@pytest.fixture(autouse=True)\ndef scratch(tmp_path):\n"
    term.suite(top=top + "    (tmp_path / 'a').write_text('a')\n    (tmp_path / 'a').read_text()")
    term.grade()
    assert "0 to grade" in term.grade()


def test_a_package_that_is_upgraded_or_removed(term, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "v"], check=True)
    site = next(tmp_path.glob("v/lib/python*/site-packages"))
    (site / "ours.pth").write_text("\n".join([*package_folders(), str(ENGINE.parent)]))
    term.hand_in(one=RIGHT, two="import twice\n" + RIGHT.replace("x + x", "twice.of(x)"))

    def install(version, body):
        for old in site.glob("twice*"):
            shutil.rmtree(old)
        if version:
            files = {"twice/core.py": body, "twice/__init__.py": "from twice.core import of"}
            term.write({site: {**files, f"twice-{version}.dist-info/RECORD": ""}})
        command = [tmp_path / "v/bin/python", "-m", "grader", "grade", "sums", "class"]
        environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
        options = {"cwd": term.folder, "env": environment, "text": True}
        return subprocess.check_output([*command, "--out", "marks"], **options)

    install("1.0", "def of(x): return x")
    said = install("1.1", "def of(x): return 2 * x")
    assert "two: 60 -> 100, double 0 -> 40 (the installed packages changed)" in said
    assert "two: 100 -> 60" in install(None, "")


def test_one_added_file_regrades_everyone_from_the_kept_uploads(term):
    helped = {"sums.py": "import parts\n" + ANSWER.format("2 * x", "parts.square(x)")}
    helped["parts.py"] = "square = lambda x: x * abs(x)"
    term.hand_in(one=RIGHT, two=helped, three={"a.py": RIGHT, "b.py": SIGNED}, four={"x.pdf": "%"})
    (term.folder / "class/two/link.py").symlink_to("parts.py")
    term.write({"marks/overrides.csv": "student,file,reason\nthree,three/b.py,asked\n"})
    term.grade()
    notes = term.result("two")["notes"]
    shutil.rmtree(term.folder / "class")
    (term.out / ".grader/store.sqlite").unlink()
    term.out.rename(term.folder / "moved")
    term.out = term.folder / "moved"
    term.suite("[-3]")
    term.add("five", SIGNED, out="moved")
    assert term.marks("moved") == {"one": 100, "two": 40, "three": 40, "four": None, "five": 40}
    assert [note for note in notes if "link.py" in note] == term.result("two")["notes"][:1]


def test_a_kept_upload_that_no_longer_stands_for_the_download_is_refused(term):
    term.grade()
    term.configure(more="attempts: {limit: 1}")
    assert "whole download" in term.add("three", RIGHT, status=2)
    term.configure()
    for copy in (term.out / ".grader/uploads").iterdir():
        copy.write_text(BAD_SQUARE)
    assert "is damaged" in term.add("three", RIGHT, status=2)
    term.grade("--fresh")
    assert term.marks() == {"one": 100, "two": 100}


def test_a_broken_course_changes_no_report(term):
    term.write({"export.csv": export({"one": "", "two": ""})})
    term.grade("--gradebook", "export.csv")
    before = term.reports()
    term.hand_in(one=BAD_DOUBLE, three=RIGHT)
    term.write({"solutions/sums/sums.py": RIGHT.replace("x * x", "x * y")})
    assert "NameError" in term.grade(status=1)
    term.add("late", RIGHT, status=1)
    assert term.reports() == before
    term.write({"solutions/sums/sums.py": RIGHT})
    term.grade()
    assert term.marks() == {"one": 60, "three": 100, "late": 100}
    assert [list(row.values()) for row in term.table("marks/changes.csv")] == [
        ["one", "100", "60", "total", "the submission changed"],
        ["one", "40", "0", "double", "the submission changed"],
    ]


def test_a_fault_that_only_some_work_brings_out_takes_no_mark_away(term):
    term.grade()
    before = term.reports()
    top = "@pytest.mark.question('square')\ndef test_sign(student):\n"
    term.suite(top=top + "    if student.square(-1) < 0:\n        import os; os._exit(1)")
    term.configure(double=30)
    assert "The work of two had a mark" in term.grade(status=1)
    assert term.reports() == before
    term.override("two,total,70,,,marked by hand")
    term.grade()
    assert term.marks() == {"one": 100, "two": 70}


@pytest.mark.parametrize("move", [0, 1, 9, 16, 22])
def test_a_killed_regrade_leaves_one_version_of_the_suite(term, move):
    term.hand_in(one=BAD_DOUBLE, two=BAD_DOUBLE + "# too")
    term.grade()
    term.configure(double=10)
    assert term.killed(move, "grade", "sums", "class", "--out", "marks")
    # A command that is refused still finishes what the killed one had committed to.
    term.grade(path="nowhere", status=2)
    assert term.marks() == dict.fromkeys(["one", "two"], 90 if move else 60)
    term.grade()
    term.undo()
    assert term.marks() == {"one": 60, "two": 60}
