"""`grader new --from`, and switching a question off."""

import pytest
from support import CORRECT, NAME, REPO, grade, grader, solution


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapted")
    assert grader("new", "hw2", "--from", REPO / "assignments" / NAME, cwd=folder).returncode == 0
    config = folder / "assignments/hw2/assignment.yaml"
    config.write_text(
        config.read_text().replace("mse: {points: 12,", "mse: {enabled: false, points: 12,")
    )
    return folder


def test_the_copy_has_its_own_name_and_salt(course):
    salts = [
        path.read_text()
        for path in (course / "solutions/hw2/salt", REPO / "solutions" / NAME / "salt")
    ]
    assert salts[0] != salts[1]
    readme = (course / "assignments/hw2/README.md").read_text(encoding="utf-8")
    assert ("`hw2.py`" in readme, "statistics.linear_regression" in readme) == (True, True)


def test_a_copy_without_a_question_verifies(tmp_path):
    grader("new", "first", cwd=tmp_path)
    grader("new", "second", "--from", "first", cwd=tmp_path)
    config = tmp_path / "assignments/second/assignment.yaml"
    config.write_text(config.read_text().replace("points: 40", "points: 40, enabled: false"))
    run = grader("verify", "second", cwd=tmp_path)
    assert (run.returncode, "warn" in run.stdout) == (0, False), run.stdout


def test_a_dropped_question_leaves_the_marks(course, tmp_path):
    wrong_predict = solution(predict="return X @ theta + 1")
    graded = grade(tmp_path, {"a": CORRECT, "b": wrong_predict}, course=course, name="hw2")
    assert (graded["a"]["score"], graded["a"]["max_score"], graded.lost("b")) == (
        88,
        88,
        {"predict"},
    )
    assert "mse" not in (graded.out / "grades.csv").read_text().split("\n")[0].split(",")


def test_a_dropped_question_leaves_the_handout(course, tmp_path):
    assert grader("handout", "hw2", "--out", tmp_path, cwd=course).returncode == 0
    for file, gone, stays in (
        ("hw2.py", "def mse(", "def mse_gradient("),
        ("hw2.ipynb", 'check(\\"mse\\")', 'check(\\"predict\\")'),
        ("README.md", ": `mse`\n", "marked out of 88"),
        ("test_public.py", 'question("mse")', 'question("predict")'),
    ):
        text = (tmp_path / file).read_text(encoding="utf-8")
        assert (gone in text, stays in text) == (False, True), file
    assert (
        "pass for 9 of 9" in grader("check", course / "solutions/hw2/hw2.py", cwd=tmp_path).stdout
    )
