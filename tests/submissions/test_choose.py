"""Which file is graded, however it was named, saved or packed, and the limits on unpacking."""

import io
import json
import posixpath
import stat
import sys
import warnings
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CORRECT, NAME, REPO, Graded, copy_course, grade, grader, solution, write

from grader.causes import Problem
from grader.course.assignment import load_assignment
from grader.course.config import Limits
from grader.errors import NeedsAttention
from grader.sandbox.load.source import Source
from grader.submissions.archive import safe_name
from grader.submissions.choose import choose_work
from grader.submissions.model import Submission
from grader.submissions.notebook import read_notebook
from grader.submissions.unpack import MAX_DEPTH, Unpacked

PY, NB = f"{NAME}.py", f"{NAME}.ipynb"
TEMPLATE = (REPO / "assignments" / NAME / PY).read_text(encoding="utf-8")
WRONG = solution(normal_equations="return X[0]")
HELPER = "def apply(theta, X):\n    return X @ theta\n"
GREEK = "# \u03b8 is the slope\n" + CORRECT.replace("slope", "\u03b8")
ACCENTS = "# Ren\xe9e\u2019s work\n" + CORRECT.replace("slope", "pent\xe9")
CELLS = CORRECT.split("\n\n\n")


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items() if isinstance(files, dict) else files:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # one test lists a name twice
                archive.writestr(name, content)
    return buffer.getvalue()


def nested(depth):
    files = {PY: CORRECT}
    for level in range(depth):
        files = {f"{level}.zip": zipped(files)}
    return files


def notebook(*sources, kernel="python3"):
    cells = [{"cell_type": "markdown", "source": "def mse(): prose"}]
    cells += [{"cell_type": "code", "source": s.splitlines(True), "outputs": []} for s in sources]
    return json.dumps({"cells": cells, "metadata": {"kernelspec": {"name": kernel}}}, indent=1)


def using(line, call="apply"):
    return solution(top=line + "\n", predict=f"return {call}(theta, X)")


AS_CLEAN = {
    "bom": {PY: GREEK.encode("utf-8-sig")},
    "bom_crlf": {PY: CORRECT.replace("\n", "\r\n").encode("utf-8-sig")},
    "utf16": {PY: GREEK.encode("utf-16")},
    "utf16_no_mark": {PY: CORRECT.encode("utf-16-be")},
    "cp1252": {PY: ACCENTS.encode("cp1252")},
    "cp1252_declared": {PY: ("# coding: cp1252\n" + ACCENTS).encode("cp1252")},
    "shift_jis": {PY: ("# \u52fe\u914d\u3092\u8a08\u7b97\n" + CORRECT).encode("shift_jis")},
    "crlf": {PY: CORRECT.replace("\n", "\r\n")},
    "cr": {PY: CORRECT.replace("\n", "\r")},
    "greek": {PY: GREEK},
    "prints_greek": {PY: solution(predict="print('\u03b8')\nreturn X @ theta")},
    "helper": {PY: using("from helpers import apply"), "helpers.py": HELPER},
    "helper_utf16": {PY: using("import util", "util.apply"), "util.py": HELPER.encode("utf-16")},
    "helper_numbered": {PY: using("from util import *"), "util (1).py": HELPER},
    "helper_relative": {PY: using("from .util import apply"), "util.py": HELPER},
    "helper_from_dot": {PY: using("from . import util", "util.apply"), "util.py": HELPER},
    "helper_package": {
        PY: using("from lib import apply"),
        "lib": {"__init__.py": "from .maths import apply\n", "maths.py": HELPER},
    },
    "helper_folder": {PY: using("from lib.maths import apply"), "lib/maths.py": HELPER},
    "helper_after_chdir": {PY: using("import os\nos.chdir('..')\nfrom u import *"), "u.py": HELPER},
    "all_in_helper": {PY: TEMPLATE + "from work import *\n", "work.py": CORRECT},
    "import_with_odd_space": {PY: TEMPLATE + "from work import *\f\n", "work.py": CORRECT},
    "demo_beside": {PY: CORRECT, "demo.py": f"from {NAME} import *\nmse = mse(1, 2, 3)\n"},
    "script_worked_on": {PY: CORRECT, NB: notebook(*TEMPLATE.split("\n\n\n"))},
    "notebook_worked_on": {PY: TEMPLATE, NB: notebook(*CELLS)},
    "template_reformatted": {
        PY: TEMPLATE.replace(", ", ",").replace('"""', "'''"),
        NB: notebook(CORRECT),
    },
    "same_twice": {PY: CORRECT, NB: notebook(*CELLS)},
    "checkpoint": {NB: notebook(*CELLS), f".ipynb_checkpoints/{NB}": notebook(WRONG)},
    "magics": {
        NB: notebook(
            "%matplotlib inline\n!pip install x", "%%bash\nls -l", "np?", *CELLS, kernel="x"
        )
    },
    "timed": {NB: notebook("%%time\n" + CORRECT, "files = !ls\n%timeit mse", kernel="conda-ml")},
    "run_magic": {NB: notebook("%run util.py", using("")), "util.py": HELPER},
    "otter_cells": {
        NB: notebook(
            "import otter\ngrader = otter.Notebook()",
            *CELLS,
            "grader.check('mse')",
            "grader.export()",
        )
    },
    "otter_from": {NB: notebook("from otter import Notebook", CORRECT, "Notebook().check_all()")},
    "defined_twice": {NB: notebook(WRONG, *CELLS)},
    "twice_in_a_cell": {NB: notebook(WRONG + CORRECT)},
}

# The files, and words of the note.
WITH_A_NOTE = {
    "numbered": ({f"{NAME} (1).py": CORRECT}, f"{NAME} (1).py was graded"),
    "renamed": ({"hw1.py": CORRECT, "plot.py": "print(1)"}, "hw1.py was graded"),
    "capitals": ({"hw1/Linear_Regression.PY": CORRECT}, "hw1/Linear_Regression.PY was graded"),
    "colab_name": ({"a/b/Copy of Untitled0.ipynb": notebook(CORRECT)}, "Untitled0.ipynb was"),
    "notepad": ({f"{PY}.txt": CORRECT}, f"{PY}.txt was graded"),
    "text_file": ({f"{NAME}.txt": CORRECT}, f"{NAME}.txt was graded"),
    "mac_zip": ({"a.zip": zipped({PY: CORRECT, f"__MACOSX/._{PY}": b"\0\5"})}, f"a.zip/{PY} was"),
    "windows_zip": ({"A.ZIP": zipped({f"hw\\{PY}": CORRECT, f"__MACOSX\\{PY}": WRONG})}, "hw/"),
    "three_deep": (nested(3), "0.zip"),
    "zipped_package": (
        {"a.zip": zipped({f"hw/{PY}": using("from hw.util import apply"), "hw/util.py": HELPER})},
        "was graded",
    ),
    "zipped_venv": (
        {
            "a.zip": zipped(
                {PY: CORRECT, "env/pyvenv.cfg": ""} | {f"env/{n}": "" for n in range(2100)}
            )
        },
        "was graded",
    ),
    "old_copy": ({PY: CORRECT, f"{NAME}_old.py": WRONG}, "_old.py looks like an old copy"),
    "backup": ({PY: CORRECT, f"backup/{PY}": WRONG}, f"backup/{PY} looks like an old copy"),
    "cell_fails": ({NB: notebook(CORRECT, "a = 1\nopen('a.csv')")}, "cell 3, line 2: `open("),
    "cell_broken": ({NB: notebook("a = 1\n\nb = (", CORRECT)}, "cell 2, line 3: `b = (`"),
    "broken_helper": (
        {PY: using("from util import apply"), "util.py": "print 'x'\n" + HELPER},
        "util.py, line 1",
    ),
}

NEEDS_ATTENTION = {
    "two": ({PY: CORRECT, f"{NAME} (1).py": WRONG}, "different answers"),
    "one_mentions_the_other": (
        {"attempt.py": '"""Usage: import final\n"""\n' + WRONG, "final.py": CORRECT},
        "different answers",
    ),
    "one_mentions_the_other_after_a_semicolon": (
        {"attempt.py": '"""Run it; import final\n"""\n' + WRONG, "final.py": CORRECT},
        "different answers",
    ),
    "two_kinds": ({PY: WRONG, NB: notebook(CORRECT)}, "different answers"),
    "two_helpers": (
        {"a.py": using(HELPER), "b.py": using(HELPER.replace("X @", "-X @"))},
        "different answers",
    ),
    "listed_twice": ({"a.zip": zipped([(PY, CORRECT), (PY, WRONG)])}, "different answers"),
    "none": ({"notes.txt": "Sorry, I was ill."}, "notes.txt"),
    "other_homework": ({"sort.py": "def bubble(a): pass"}, "No Python file"),
    "pdf": ({f"{NAME}.pdf": b"%PDF-1.4"}, f"{NAME}.pdf"),
    "pdf_renamed": ({PY: b"%PDF-1.4\n\xe2\xe3"}, "is a document"),
    "rich_text": ({PY: "{\\rtf1\\ansi " + CORRECT}, "is a document"),
    "empty": ({PY: ""}, "holds no code"),
    "empty_notebook": ({NB: notebook()}, "holds no code"),
    "cut_notebook": ({NB: notebook(CORRECT)[:900], PY: TEMPLATE}, "damaged notebook"),
    "cut_zip": ({"a.zip": zipped({PY: CORRECT})[:200]}, "damaged"),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    work = AS_CLEAN | {name: case[0] for name, case in (WITH_A_NOTE | NEEDS_ATTENTION).items()}
    work["cell_raises"] = {NB: notebook(*CELLS, "def normal_equations(X, y):\n    return 1 / 0")}
    locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    return grade(tmp_path_factory.mktemp("finding"), work, env=locale)


@pytest.mark.parametrize("student", AS_CLEAN)
def test_same_marks_as_the_clean_file(graded, student):
    assert not graded.lost(student)
    assert not graded[student]["notes"]


@pytest.mark.parametrize("student", WITH_A_NOTE)
def test_graded_with_a_note(graded, student):
    assert not graded.lost(student)
    assert WITH_A_NOTE[student][1] in " ".join(graded[student]["notes"])


@pytest.mark.parametrize("student", NEEDS_ATTENTION)
def test_a_person_must_look(graded, student):
    assert (graded[student]["status"], graded[student]["score"]) == ("needs_attention", None)
    assert NEEDS_ATTENTION[student][1] in graded[student]["problem"]
    has_rivals = NEEDS_ATTENTION[student][1] == "different answers"
    assert graded[student]["problem_code"] == ("rival_answers" if has_rivals else "no_code")


@pytest.mark.parametrize("other", ["b.py", "old/a.py", "b.ipynb"])
def test_blank_copies_under_other_names_are_graded_as_one_blank(tmp_path, other):
    blank = notebook(*TEMPLATE.split("\n\n\n")) if other.endswith(".ipynb") else TEMPLATE
    graded = grade(tmp_path, {"blank": {"a.py": TEMPLATE, other: blank}})
    assert (graded["blank"]["status"], graded["blank"]["score"]) == ("graded", 0)
    assert graded["blank"]["file"] == "a.py"


def why_held(submission):
    with pytest.raises(NeedsAttention) as held:
        choose_work(submission, load_assignment(REPO, NAME))
    return held.value.code, str(held.value)


@pytest.mark.parametrize(
    ("files", "chosen", "code", "words"),
    [
        ({}, "", Problem.NO_CODE, "No Python file"),
        ({"a/" * (MAX_DEPTH + 2) + PY: CORRECT}, "", Problem.TOO_LARGE, "folders are nested"),
        ({PY: CORRECT}, "other.py", Problem.WRONG_FILE_IN_OVERRIDES, "not among its files"),
        ({PY: CORRECT, "a.pdf": "%PDF"}, "a.pdf", Problem.WRONG_FILE_IN_OVERRIDES, "holds no code"),
        ({PY: CORRECT, "d/a.csv": "1", "d/b.csv": "2"}, "d", Problem.NO_CODE, "No Python file"),
        ({"d/a.py": CORRECT, "d/b.py": WRONG}, "d", Problem.RIVAL_ANSWERS, "different answers"),
    ],
)
def test_each_reason_to_hold_a_submission_has_its_code(tmp_path, files, chosen, code, words):
    found, said = why_held(Submission("sam", (("", write(tmp_path, files)),), chosen=chosen))
    assert found is code
    assert words in said


def test_a_file_that_cannot_be_read_holds_the_submission(tmp_path):
    code, _ = why_held(Submission("sam", ((PY, tmp_path / "gone.py"),)))
    assert code is Problem.UNREADABLE


def test_a_problem_from_the_download_keeps_its_code():
    submission = Submission("sam", ()).with_problem(Problem.UNCLEAR_OWNER, "Whose is it?")
    assert why_held(submission) == (Problem.UNCLEAR_OWNER, "Whose is it?")


def test_an_error_cites_cell_and_line(graded):
    assert graded.lost("cell_raises") == {"normal_equations"}
    assert f"cell {len(CELLS) + 2}, line 2" in graded.feedback("cell_raises")


@pytest.mark.parametrize(
    ("encoding", "locale"), [("utf-8", "POSIX"), ("utf-16", "en_US.ISO-8859-1")]
)
def test_a_flat_folder_and_a_single_file_bring_no_siblings(tmp_path, encoding, locale):
    probe = f"import os\nassert os.listdir() == ['sam.py']\nimport kim\n{GREEK}"
    flat = write(tmp_path / "flat", {"sam.py": probe.encode(encoding), "kim.py": CORRECT})
    path, out = flat if encoding == "utf-8" else flat / "sam.py", tmp_path / "out"
    graded = Graded(grader("grade", NAME, path, "--out", out, env={"LC_ALL": locale}), out)
    assert not graded.lost("sam")
    _, note = graded["sam"]["notes"]
    assert "needs the package kim" in note


def test_paths_and_links_never_reach_outside(tmp_path):
    decoy = write(tmp_path / "decoy", {PY: CORRECT})
    link = zipfile.ZipInfo(PY)
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    outside = [f"{decoy}/new.py", f"../../../../../../../..{decoy}/new.py", "..\\a.py", "C:/a.py"]
    work = {
        "paths": {"a.zip": zipped({PY: CORRECT} | dict.fromkeys(outside, WRONG))},
        "zipped_link": {"a.zip": zipped([(link, str(decoy / PY))])},
        "link": {},
        "folder_link": {},
    }
    write(tmp_path / "class", work)
    (tmp_path / "class/link" / PY).symlink_to(decoy / PY)
    (tmp_path / "class/folder_link/hw").symlink_to(decoy)
    (tmp_path / "class/flat_link.py").symlink_to(decoy / PY)
    graded = grade(tmp_path, {})
    assert not graded.lost("paths")
    assert [path.name for path in decoy.iterdir()] == [PY]
    for student in ("zipped_link", "link", "folder_link", "flat_link"):
        assert "is a link" in graded[student]["problem"]
        assert graded[student]["problem_code"] == "no_code"


# Runs a command with a cap on its address space and CPU time, and prints its peak memory in MB.
CAPPED = """
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
subprocess.run(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)
"""


def test_the_limits_are_met_at_once(tmp_path):
    zeros = bytes(41 << 20)
    one = zipped({"a": ""})
    entry, end = one[one.index(b"PK\1\2") : -22], bytearray(one[-22:])
    end[12:16] = (len(entry) * 900_000).to_bytes(4, "little")
    over = {
        "file": ({PY: CORRECT, "a.csv": ""}, "50 MB (file_mb)"),
        "zipped_file": ({"a.zip": zipped({PY: bytes(51 << 20)})}, "50 MB (file_mb)"),
        "unpacked": ({"a.zip": zipped(dict.fromkeys("abcde", zeros))}, "200 MB (unpacked_mb)"),
        "files": ({str(n): "" for n in range(2001)}, "2,000 files"),
        "zipped_files": ({"a.zip": zipped({str(n): "" for n in range(2001)})}, "2,000 files"),
        "long_list": ({"a.zip": one[: one.index(entry)] + entry * 900_000 + end}, "2,000 files"),
        "deep": (nested(4), "3 archives deep"),
    }
    write(tmp_path / "class", {name: case[0] for name, case in over.items()})
    with open(tmp_path / "class/file/a.csv", "wb") as file:
        file.truncate(1 << 30)
    graded = grade(tmp_path, {}, prefix=(sys.executable, "-c", CAPPED), timeout=60)
    for student, (_, words) in over.items():
        assert graded[student]["status"] == "needs_attention"
        assert words in graded[student]["problem"]
        assert graded[student]["problem_code"] == "too_large"
    assert int(graded.run.stdout.split()[-1]) < 200


def test_an_assignment_sets_its_own_limits(tmp_path):
    limits = "limits: {file_mb: 1, unpacked_mb: 2, files: 4, archive_depth: 1}"
    over = {
        "1 MB": {"a": bytes(2**20 + 1)},
        "2 MB": dict.fromkeys("abc", bytes(2**20)),
        "4 files": dict.fromkeys("abcde", ""),
        "1 archives": nested(2),
    }
    work = {words.replace(" ", ""): files for words, files in over.items()}
    work["within"] = {PY: CORRECT, "a": bytes(2**20), "b": "", "c": ""}
    graded = grade(tmp_path, work, course=copy_course(tmp_path, settings=limits))
    assert not graded.lost("within")
    for words in over:
        assert words in graded[words.replace(" ", "")]["problem"]
        assert graded[words.replace(" ", "")]["problem_code"] == "too_large"


@given(st.lists(st.sampled_from(["..", ".", "/", "\\", "a", "C:", " ", "\0", "\xe9"]), max_size=8))
def test_a_members_name_stays_inside(parts):
    name = safe_name(zipfile.ZipInfo("".join(parts)))
    assert name is None or posixpath.normpath(posixpath.join("/box", name)).startswith("/box/")


@given(st.dictionaries(st.integers(0, 199), st.integers(0, 255), max_size=6))
def test_a_damaged_archive_never_raises(tmp_path_factory, damage):
    data = bytearray(
        zipped([(zipfile.ZipInfo("a.py"), "a = 1"), (zipfile.ZipInfo("b/c"), "b" * 20)])
    )
    for place, byte in damage.items():
        data[place] = byte
    path = tmp_path_factory.getbasetemp() / "damaged.zip"
    path.write_bytes(data)
    with suppress(NeedsAttention):
        unpacked = Unpacked(Submission("sam", (("a.zip", path),)), Limits())
        assert all(name.startswith("a.zip/") for name in unpacked.files)


@given(st.lists(st.text("ab =(\n\t#\u03b8\u2028", max_size=20), max_size=6))
def test_each_line_of_a_notebook_is_cited_where_it_is(sources):
    read = read_notebook(notebook(*sources))
    source, cells = Source(NB, read.script, read.cells), read.cells
    assert len(cells) == sum(bool(cell.strip()) for cell in sources)
    for start, number in cells:
        for index, line in enumerate(sources[number - 2].split("\n")):
            assert source.lines[start + index - 1] == line
            assert source.where(start + index) == f"cell {number}, line {index + 1}"


_KEYS = st.sampled_from(["cells", "cell_type", "source", "metadata", "grader_supplied", "code"])
_JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5) | _KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner),
    max_leaves=10,
)


@given(_JSON)
def test_reading_any_json_as_a_notebook_never_raises(cell):
    read_notebook(json.dumps({"cells": [cell]}))
