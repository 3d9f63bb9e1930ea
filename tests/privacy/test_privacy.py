"""No answer, staff file, mark or classmate's work leaves through `assignments/`."""

import bz2
import gzip
import io
import json
import lzma
import marshal
import pickle
import shutil
import tarfile
import textwrap
import time
import zipfile

import downloads
import gradebooks
import numpy as np
import pytest
from downloads import inside, zip_bytes
from hypothesis import given
from hypothesis import strategies as st
from support import ASSIGNMENTS, CORRECT, HALVED, NAME, REPO, copy_course, grade, grader, write

from grader.course.assignment import load_assignment
from grader.errors import InputError
from grader.lms.systems import moodle
from grader.marks.overrides import COLUMNS
from grader.privacy.checks import refuse_private_data, refuse_private_files
from grader.privacy.contents import contents
from grader.privacy.snippets import as_code, joined_definitions

MEAN = "def mean(x):\n    total = 0.0\n    for each in x:\n        total += each / len(x)\n"
MEAN += "    return total\n"
CENTRE = "def centre(x):\n    return np.array([each - mean(x) for each in x])\n"
STUB = "def {}(x):\n    raise NotImplementedError\n"
NUMPY = "import numpy as np\n"
REFERENCE = (REPO / "solutions" / NAME / f"{NAME}.py").read_bytes()


def tar_bytes(files, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def notebook(*sources, kind="code"):
    cells = [{"cell_type": kind, "metadata": {}, "source": source} for source in sources]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starter")
    for name in ("hw", "quiz"):
        assert grader("new", name, cwd=folder).returncode == 0
    write(folder, {"solutions/quiz/quiz.py": NUMPY + "mean = lambda x: sum(x) / len(x)\n" + CENTRE})
    return folder


@pytest.fixture
def course(starter, tmp_path):
    return shutil.copytree(starter, tmp_path / "course")


def publish(course, files):
    write(course / "assignments/hw", files)


def edit_settings(course, old, new):
    path = course / "assignments/hw/assignment.yaml"
    path.write_text(path.read_text().replace(old, new))


def refusal(course, *command, status=2):
    run = grader(*command, "hw", "--out", "out.zip", cwd=course)
    assert (run.returncode, run.stderr.count("\n")) == (status, 1), run.stdout + run.stderr
    assert not (course / "out.zip").exists()
    return run.stderr


@pytest.mark.parametrize(
    ("command", "out"),
    [
        ("handout", "assignments/hw/given"),
        ("handout", "assignments/quiz/hw.zip"),
        ("handout", "solutions/../assignments/third"),
        ("package", "shortcut/deep/er/a.zip"),
        ("package", "link.zip"),
        ("package", "elsewhere/a.zip"),
    ],
)
def test_no_output_goes_among_the_public_files(course, command, out):
    (course / "shortcut").symlink_to("assignments/hw")
    (course / "link.zip").symlink_to("assignments/hw/a.zip")
    (course / "elsewhere").mkdir()
    (course / "assignments/linked").symlink_to(course / "elsewhere")
    before = set(course.rglob("*"))
    run = grader(command, "hw", "--out", out, cwd=course)
    assert (run.returncode, "whose files go to students" in run.stderr) == (2, True)
    assert set(course.rglob("*")) == before


ANSWERS = {
    "one question": ({"hw.py": NUMPY + MEAN + STUB.format("centre")}, "hw.py", "mean"),
    "on top of a stub": ({"hw.py": NUMPY + STUB.format("mean") + CENTRE}, "hw.py", "centre"),
    "through a module": (
        {"hw.py": "from parts import first as mean\n", "parts.py": MEAN.replace("mean", "first")},
        "hw.py",
        "mean",
    ),
    "backup": ({"hw.py.bak": MEAN}, "hw.py.bak", "mean"),
    "wide text": ({"hw_old.txt": CENTRE.encode("utf-16")}, "hw_old.txt", "centre"),
    "with its helper": (
        {"old/try.py": "from sums import f\nmean = f\n", "old/sums.py": MEAN.replace("mean", "f")},
        "old/try.py",
        "mean",
    ),
    "notebook": ({"figures/a.ipynb": notebook(NUMPY, MEAN, CENTRE)}, "a.ipynb", "mean, centre"),
    "readme": ({"README.md": f"# A\n\n```python\n{MEAN}```\n"}, "README.md", "mean"),
    "indented": (
        {"a.rst": "As taken\nfrom class::\n\n" + textwrap.indent(MEAN, "  ")},
        "a.rst",
        "mean",
    ),
    "split": (
        {"a.md": "~~~\ndef mean(x): return f(x)\n~~~\n~~~\n" + MEAN.replace("mean", "f") + "~~~"},
        "a.md",
        "mean",
    ),
    "markdown cell": ({"a.ipynb": notebook(f"```\n{MEAN}```", kind="markdown")}, "a.ipynb", "mean"),
    "doctest": ({"a.txt": ">>> " + MEAN.replace("\n", "\n... ")}, "a.txt", "mean"),
    "patch": ({"a.diff": "@@ -1,5 +0,0 @@\n" + textwrap.indent(MEAN, "-")}, "a.diff", "mean"),
    "page": ({"a.html": f"<p>So<pre>{MEAN.replace('def', '<b>def</b>')}</pre>"}, "a.html", "mean"),
    "redefined": ({"a.py": MEAN + "def mean(x):\n    return 0\n"}, "a.py", "mean"),
    "under the raise": (
        {"hw.py": STUB.format("centre") + STUB.format("mean") + MEAN.partition("\n")[2]},
        "hw.py",
        "mean",
    ),
    "plots": ({"plots.py": MEAN}, "plots.py", "mean"),
    "archived": (
        {"data.bin": zip_bytes({"more.tgz": tar_bytes({"../../x": MEAN.encode()})})},
        "data.bin/more.tgz/x",
        "mean",
    ),
}


@pytest.mark.parametrize("case", ANSWERS)
def test_a_file_that_gets_a_question_right_is_not_handed_out(course, case):
    files, name, questions = ANSWERS[case]
    publish(course, files)
    said = refusal(course, "handout", *(["--update"] if case == "one question" else []))
    assert f"{name} gets full marks for {questions}" in said


def test_package_and_verify_refuse_an_answer_among_the_data(course):
    publish(course, {"draft": MEAN})
    assert "draft gets full marks for mean" in refusal(course, "package")
    run = grader("verify", "hw", "--seeds", 1, cwd=course)
    assert (run.returncode, "draft gets full marks" in run.stdout) == (1, True)


def test_an_honest_handout_is_made_and_listed(course):
    arrays = io.BytesIO()
    np.savez_compressed(arrays, mean=np.arange(5))
    edit_settings(course, "points: 40", "points: 0")
    with open(course / "solutions/hw/test_hidden.py", "a") as suite:
        suite.write('\n@pytest.mark.question("centre")\ndef test_single(student):\n')
        suite.write("    assert_close(student.centre([4.0]), [0])\n")
    files = {
        "hw.py": f"{NUMPY}{MEAN}def centre(x):\n    return 0\n",
        "wrong.py": "def centre(x):\n    return x\n",
        "plots.py": "from hw import centre\nmean = 3\n",
        "quiz.py": (course / "solutions/quiz/quiz.py").read_text().split("def centre")[0],
        "data.zip": zip_bytes({"a/marks.csv": "student,question,mark\n1,2,3\n", "b.gz": b"BZh?"}),
        "data.tar.gz": tar_bytes({"table.csv": b"mean,centre\n1,2\n"}),
        "arrays.npz": arrays.getvalue(),
        "01-02 - lecture_1_2031_intro.ipynb": notebook("print(1)"),
    }
    publish(course, files)
    run = grader("handout", "hw", "--out", "h.zip", cwd=course)
    assert run.returncode == 0, run.stderr
    listed = {line.strip() for line in run.stdout.split("\n") if line.startswith("  ")}
    assert listed == set(zipfile.ZipFile(course / "h.zip").namelist()) > set(files) - {"plots.py"}


def test_starters_examples_and_lectures_are_not_taken_for_answers(course):
    wrong = "def mean(x):\n    return {0}\ndef centre(x):\n    return {0}\n".format
    files = {
        **{f"bugs/{number}/hw.py": wrong(f"x[{number}]") for number in range(4)},
        **{f"{net}/quiz.py": f"def {net}():\n    return 1\n" for net in ("wide", "deep", "tall")},
        **{f"week_2031_{day}_demo.ipynb": notebook(wrong("None")) for day in ("0304", "0311")},
        "stat_101_2031_quiz.py": "SIZE = 3\n",
        "2030-2031 - Revision.ipynb": notebook(wrong("x")),
        "tips.md": "```\nfrom numpy import mean\n```\n\n    def centre(x):\n        return x\n",
        "plots.py": "from numpy import arange, mean\n",
        "columns.txt": "mean = the average, in metres\n",
        "test_hidden_units.csv": "1,2\n",
        "tools.pyc": marshal.dumps(compile("def draw(): pass", "tools", "exec")),
    }
    publish(course, files)
    refuse_private_data(load_assignment(course, "hw"))
    run = grader("handout", "hw", "--out", "h.zip", cwd=course)
    assert run.returncode == 0, run.stderr


@given(st.lists(st.sampled_from([*MEAN.splitlines(True), "@a\n", "mean = (", ">>> ", "\t", "\0"])))
def test_whatever_is_taken_from_a_text_is_python(pieces):
    for script in joined_definitions(as_code("a.html", "".join(pieces)), {"mean"}):
        compile(script, "script", "exec")


def test_a_log_that_sets_a_tested_name_is_not_graded_line_by_line():
    log = "".join(f"mean = {number}\n" for number in range(500))
    assert len(joined_definitions(log, {"mean"})) == 20


def test_the_answer_to_a_question_that_is_off_is_cut_from_the_template(course):
    edit_settings(course, "points: 40", "points: 40, enabled: false")
    publish(course, {"hw.py": NUMPY + MEAN + STUB.format("centre")})
    assert grader("handout", "hw", "--out", "h", cwd=course).returncode == 0
    for name in ("hw.py", "hw.ipynb", "support/handout.json"):
        assert "total +=" not in (course / "h" / name).read_text()


def test_with_a_broken_suite_only_a_blank_template_is_handed_out(course):
    """The solved template would fail the broken case, and so pass for a stub."""
    publish(course, {"hw.py": NUMPY + MEAN + STUB.format("centre")})
    with open(course / "solutions/hw/test_hidden.py", "a") as suite:
        suite.write('\n@pytest.mark.question("mean")\ndef test_typo(student):\n')
        suite.write("    assert student.mean([1.0]) == 2\n")
    assert "The reference fails test_typo" in refusal(course, "handout", status=1)
    # A template of bare stubs needs no suite to show that it answers nothing.
    publish(course, {"hw.py": NUMPY + STUB.format("mean") + STUB.format("centre")})
    assert grader("handout", "hw", "--out", "blank.zip", cwd=course).returncode == 0


@pytest.mark.parametrize("target", ["gradescope", "otter"])
def test_another_assignments_autograder_goes_nowhere(course, target):
    assert grader("package", "quiz", "--target", target, "--out", "q.zip", cwd=course).stdout
    publish(course, {"data/set.tar.gz": tar_bytes({"q": (course / "q.zip").read_bytes()})})
    for command in ("handout", "package"):
        said = refusal(course, command)
        assert ("data/set.tar/q/" in said, "is part of an autograder" in said) == (True, True)


def private_in(tmp_path, files):
    """What the check that `grade` makes says of these files in the public folder."""
    write(copy_course(tmp_path) / "assignments" / NAME, files)
    with pytest.raises(InputError) as refused:
        refuse_private_data(load_assignment(tmp_path, NAME))
    return str(refused.value)


@pytest.mark.parametrize(
    "files",
    [
        {"weights.dat": REFERENCE.replace(b"    ", b"\t")},
        {"state.pkl": pickle.dumps([0.0, REFERENCE])},
        {"long.svg": b"<g/>" * 400_000 + REFERENCE},
        {"a.xz": lzma.compress(REFERENCE)},
        {"a.bz2": bz2.compress(zip_bytes({"b.csv": REFERENCE}))},
        {"a": tar_bytes({"b.gz": gzip.compress(REFERENCE)}, "w")},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_renamed_solution_is_found(tmp_path, files):
    assert f"holds the staff's solutions/{NAME}/{NAME}.py" in private_in(tmp_path, files)


def test_the_salt_is_found_deep_in_data_that_is_handed_out(course):
    publish(course, {"a.bin": bytes(2_000_000) + (course / "solutions/hw/salt").read_bytes()})
    with pytest.raises(InputError, match="staff's solutions/hw/salt"):
        refuse_private_files(load_assignment(course, "hw"))


def test_bytecode_and_an_old_hidden_suite_are_found(tmp_path):
    compiled = marshal.dumps(compile(CORRECT, "a", "exec"))
    assert "is bytecode" in private_in(tmp_path / "a", {"a.zip": zip_bytes({"b.pyc": compiled})})
    suite = '@pytest.mark.question("mse")\ndef test_a(student): ...\n'
    assert "is a hidden suite" in private_in(tmp_path / "b", {"old/test_hidden2.py.bak": suite})


def test_another_assignments_solution_is_found_in_an_archive(course):
    publish(course, {"a.zip": zip_bytes({"b": (course / "solutions/quiz/quiz.py").read_bytes()})})
    with pytest.raises(InputError, match="staff's solutions/quiz/quiz.py"):
        refuse_private_data(load_assignment(course, "hw"))


@pytest.mark.parametrize("system", ["canvas", "moodle", "blackboard", "brightspace", "gradescope"])
def test_a_download_is_found_whatever_it_holds(tmp_path, system):
    files = {"a.zip": zip_bytes(getattr(downloads, system)({1: "print(1)", 2: "print(2)"}))}
    assert "a class's download" in private_in(tmp_path, files)


@pytest.mark.parametrize(
    "files",
    [
        {
            "a.py": HALVED,
            "b.ipynb": notebook(CORRECT),
            "c.py": CORRECT.replace("return", "return +"),
        },
        inside("old", downloads.plain({n: f"def mse(t, X, y):\n  return {n}" for n in range(10)})),
    ],
    ids=["files", "folders"],
)
def test_a_class_with_no_system_is_found(tmp_path, files):
    assert f"look like students' work for {NAME}" in private_in(tmp_path, files)


@pytest.mark.parametrize("system", ["canvas", "moodle", "blackboard", "brightspace"])
def test_a_gradebook_is_found(tmp_path, system):
    files = {"table.csv": getattr(gradebooks, system)([1, 2])}
    assert "holds students' marks" in private_in(tmp_path, files)


def test_another_assignments_class_is_found(course):
    publish(course, {f"{n}/quiz.py": f"def mean(x):\n  return x[{n}]\n" for n in range(10)})
    with pytest.raises(InputError, match="students' work for quiz"):
        refuse_private_data(load_assignment(course, "hw"))


def shared_strings(*cells):
    """As Excel stores a sheet's text."""
    items = "".join(f'<si><t xml:space="preserve">{cell}</t></si>' for cell in cells)
    return zip_bytes({"xl/sharedStrings.xml": f'<?xml version="1.0"?>\r\n<sst>{items}</sst>'})


MARKS = {
    "workbook": gradebooks.to_xlsx(gradebooks.rows_of(gradebooks.blackboard([1]))),
    "excel": shared_strings("Student", "Name", "Due", "Reason", "student1"),
    "no logins": "Term 1\nStudent;ID;Section;Lab (3)\nPoints Possible;;;5\n",
    "classroom 50": downloads.classroom50({1: ""}, "a")["a/scores.csv"],
    # These follow the readers' own lists, so a language or a column added there is added here.
    **{name: f"ID\t{name}\n1\t-\n".encode("cp1252") for name in moodle._CHANGEABLE},
    **{name: f"Reason,{name},Student\n" for name in COLUMNS if name not in ("student", "reason")},
}


@pytest.mark.parametrize("case", MARKS)
def test_marks_are_found_however_they_were_saved(tmp_path, case):
    assert "holds students' marks" in private_in(tmp_path, {"table": MARKS[case]})


@pytest.mark.parametrize(
    "table",
    [
        "Student,ID,Section,Grade\na,1,x,7\n",
        "username,student id,score,max_score\na,1,2,3\n",
        "student,status,score,max_score\na,enrolled,2,3\n",
        "student,age,school,reason,absences,mark\n",
        shared_strings("student", "question", "mark", "id", "grade"),
    ],
    ids=range(5),
)
def test_a_data_set_about_students_is_not_marks(course, table):
    publish(course, {"table": table})
    assignment = load_assignment(course, "hw")
    refuse_private_files(assignment)
    assert "table" in assignment.data


def test_an_output_folder_and_each_part_of_it_are_found(tmp_path):
    out = grade(tmp_path, {"a": CORRECT, "b": HALVED, "c": HALVED}).out
    whole = {p.relative_to(out).as_posix(): p.read_bytes() for p in out.rglob("*") if p.is_file()}
    assert "term is the output of" in private_in(tmp_path / "moved", inside("term", whole))
    store = {name: data for name, data in whole.items() if name.startswith(".grader/")}
    assert "the output of" in private_in(tmp_path / "zipped", {"a.zip": zip_bytes(store)})
    parts = "grades.csv", "index.html", "results/b.json", "staff/b.html", "feedback/b.html"
    for number, part in enumerate(parts):
        assert "marks" in private_in(tmp_path / str(number), {"notes": whole[part]}), part


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_an_ordinary_assignment_is_checked_at_once(name):
    assignment, started = load_assignment(REPO, name), time.process_time()
    refuse_private_data(assignment)
    assert time.process_time() - started < 0.1


@pytest.mark.parametrize("kind", ["large", "deep"])
def test_an_archive_past_the_limits_is_refused_quickly(course, kind):
    if kind == "large":
        data = gzip.compress(b"PK\3\4" + bytes(10_000_000)) * 300
    else:
        data = b"1,2\n"
        for _ in range(10):
            data = gzip.compress(data)
    publish(course, {"data.bin": data})
    limits = "prlimit", f"--as={1 << 30}", "--cpu=20"
    run = grader("package", "hw", "--out", "a.zip", cwd=course, prefix=limits)
    assert (run.returncode, "data.bin: it is too large to search" in run.stderr) == (2, True)


@given(
    st.sampled_from(
        [zip_bytes({"a/b": b"1" * 99}), tar_bytes({"../a": b"1"}), lzma.compress(b"1")]
    ),
    st.integers(0, 150),
    st.binary(max_size=8),
)
def test_a_damaged_archive_is_read_as_far_as_it_goes(tmp_path_factory, data, place, damage):
    path = tmp_path_factory.mktemp("damaged") / "data"
    path.write_bytes(data[:place] + damage + data[place + len(damage) :])
    names = [content.name for content in contents({"data": path})]
    assert names[0] == "data"
    assert all(name.startswith("data") and ".." not in name.split("/") for name in names)
