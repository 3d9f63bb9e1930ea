"""`grader grade`: marks, the files that it writes, and whose fault a failure is."""

import csv

import pytest
from support import CORRECT, NAME, REPO, Graded, copy_course, grade, grader, solution, write

TEMPLATE = (REPO / "assignments" / NAME / f"{NAME}.py").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    submissions = {
        "correct": CORRECT,
        "blank": TEMPLATE,
        "one_wrong": solution(normal_equations="return X.T @ y + 17"),
        "no_code": {"report.pdf": b"%PDF-1.4"},
    }
    return grade(tmp_path_factory.mktemp("class"), submissions, "--jobs", 3)


def test_marks(graded):
    assert graded.run.returncode == 0
    assert [graded[s]["score"] for s in ("correct", "blank", "one_wrong")] == [100, 0, 86]
    assert graded.lost("one_wrong") == {"normal_equations"}


def test_result_has_the_public_fields(graded):
    result = graded["one_wrong"]
    assert (result["format"], result["student"], result["max_score"]) == (1, "one_wrong", 100)
    assert result["confinement"] in ("landlock", "user")
    wanted = {
        "name": "mse",
        "score": 12,
        "max_score": 12,
        "mistake": None,
        "carried_forward": False,
    }
    assert wanted.items() <= graded.question("one_wrong", "mse").items()


def test_no_usable_file_is_not_a_zero(graded):
    assert (graded["no_code"]["status"], graded["no_code"]["score"]) == ("needs_attention", None)
    assert "report.pdf" in graded.run.stdout


def test_grades_csv(graded):
    rows = list(csv.reader((graded.out / "grades.csv").read_text().splitlines()))
    assert rows[0][:5] == ["student", "status", "score", "max_score", "design_matrix"]
    assert [row[:4] for row in rows[1:]] == [
        ["blank", "graded", "0", "100"],
        ["correct", "graded", "100", "100"],
        ["no_code", "needs_attention", "", "100"],
        ["one_wrong", "graded", "86", "100"],
    ]
    assert (graded.out / "code" / "correct.py").read_text() == CORRECT


def test_one_file_and_a_folder_of_files(tmp_path):
    write(tmp_path / "in", {"4021.py": CORRECT, "4022.py": TEMPLATE})
    for path, students in (
        (tmp_path / "in", ["4021", "4022"]),
        (tmp_path / "in/4021.py", ["4021"]),
    ):
        out = tmp_path / f"out{len(students)}"
        graded = Graded(grader("grade", NAME, path, "--out", out), out)
        assert sorted(p.stem for p in (out / "results").iterdir()) == students
        assert graded["4021"]["score"] == 100


def test_out_keeps_files_that_the_grader_did_not_write(tmp_path):
    write(tmp_path / "out", {"notes.txt": "mine"})
    for _ in range(2):
        assert grade(tmp_path, {"a": CORRECT})["a"]["score"] == 100
        write(tmp_path / "out", {"feedback/mine.html": "mine"})
    assert (tmp_path / "out/notes.txt").read_text() == "mine"
    assert (tmp_path / "out/feedback/mine.html").read_text() == "mine"


def test_a_report_that_was_edited_by_hand_is_not_lost(tmp_path):
    grade(tmp_path, {"a": CORRECT})
    write(tmp_path / "out", {"grades.csv": "edited", "gradebook.csv": "mine"})
    grade(tmp_path, {"a": CORRECT})
    assert [path.read_text() for path in tmp_path.glob("out/history/*/grades.csv")] == ["edited"]
    assert (tmp_path / "out/gradebook.csv").read_text() == "mine"


def test_out_does_not_overwrite_somebody_elses_grades(tmp_path):
    write(tmp_path / "out", {"grades.csv": "mine"})
    assert grade(tmp_path, {"a": CORRECT}).run.returncode == 2
    assert (tmp_path / "out/grades.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("file", "damage", "said"),
    [
        ("test_hidden.py", None, "missing"),
        ("test_hidden.py", "def broken(:", "test_hidden.py"),
        ("test_hidden.py", "def test_unmarked(student): pass", "needs a mark"),
        ("test_hidden.py", "@pytest.mark.question('mse')\ndef test_bug(student): nmae", "nmae"),
        ("test_hidden.py", "@pytest.mark.question('mse')\ndef test_s(): pytest.skip()", "skipped"),
        ("test_hidden.py", "@pytest.mark.question('mes')\ndef test_typo(): pass", "'mse'"),
        ("test_hidden.py", "del test_variance", "variance has no hidden case"),
        (f"{NAME}.py", "def mse(theta, X, y): raise KeyError('oops')", "oops"),
        (f"{NAME}.py", None, "missing"),
        ("mistakes.py", "import nowhere", "nowhere"),
    ],
)
def test_a_broken_course_is_a_grader_error(tmp_path, file, damage, said):
    path = copy_course(tmp_path) / "solutions" / NAME / file
    if damage:
        path.write_text(f"{path.read_text(encoding='utf-8')}\n{damage}\n", encoding="utf-8")
    else:
        path.unlink()
    graded = grade(tmp_path, {"a": CORRECT}, course=tmp_path)
    assert graded.run.returncode == 1
    assert (graded["a"]["status"], graded["a"]["score"]) == ("grader_error", None)
    assert said in graded.run.stderr
    assert "Traceback" not in graded.run.stderr
    assert said not in graded.feedback("a")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["linear_regresion", "examples/class"], "Did you mean 'linear_regression'"),
        ([NAME, "nowhere"], "nowhere: no such file"),
        ([NAME, "examples/class", "--course", "docs"], "--course"),
    ],
)
def test_a_wrong_call_is_one_line(tmp_path, arguments, said):
    run = grader("grade", *arguments, "--out", tmp_path / "out")
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert said in run.stderr
    assert not (tmp_path / "out").exists()


def test_list():
    listed = grader("list").stdout
    assert "linear_regression: Linear regression, 100 points" in listed
    assert "normal_equations" in listed
