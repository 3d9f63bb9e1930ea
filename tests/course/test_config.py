"""A wrong `assignment.yaml` gets one line that names the file, the key and the fix."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import grader, write

from grader.course.config_file import load_config
from grader.errors import InputError

GOOD = "title: Café\nquestions:\n  a: {points: 1}\n"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "title: missing"),
        ("questions:\n  a: {points: 1}", "title: missing"),
        ("title: T", "questions: give at least one"),
        (GOOD + "  b: {pionts: 1}", "questions.b.pionts: no such key. Did you mean 'points'?"),
        (GOOD + "  b: {}", "questions.b.points: missing"),
        (GOOD + "  b: {points: many}", "questions.b.points: Expected a number"),
        (GOOD + "  b: {points: -1}", "questions.b.points"),
        (GOOD + "  b: {points: .nan}", "questions.b.points"),
        (GOOD + "  b: 3", "questions.b: give its points"),
        (GOOD + "  a: {points: 2}", "line 4: 'a' is given twice. Remove one."),
        (GOOD + "  b: {points: 1, uses: [aa]}", "questions.b.uses: 'aa' is not a question"),
        (GOOD + "  b: {points: 1, uses: a}", "questions.b.uses: Expected a list"),
        (GOOD + "  b: {points: 1, uses: [c]}\n  c: {points: 1, uses: [b]}", "is a cycle"),
        (GOOD + "  b: {points: 1, forbid: ['lstsq()']}", "questions.b.forbid[0]: write a dotted"),
        (GOOD + "limits: {second: 1}", "limits.second: no such key. Did you mean 'seconds'?"),
        (GOOD + "limits: {1: 1}", "limits.1: no such key"),
        (GOOD + "late: {due: 2027-03-04}", "late.percent_per_day: missing"),
        (GOOD + "packages: [pandas, 'scipy>1']", "packages[1]: write a name as pip knows it"),
        (GOOD + "inputs: regex", "inputs: choose from shared, per_student"),
        (GOOD + "forbid: [np.mean]", "Write numpy.mean"),
        (GOOD + "\tb: {points: 1}", "line 4"),
        pytest.param("title: " + "[" * 100_000, "not YAML", id="deep"),
        pytest.param("#" * 300_000, "over 256 KB", id="large"),
    ],
)
def test_wrong_settings(tmp_path, text, said):
    write(tmp_path, {"assignments/hw/assignment.yaml": text})
    run = grader("list", "--course", tmp_path)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert "assignments/hw/assignment.yaml: " in run.stderr
    assert said in run.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_any_usual_encoding(tmp_path, encoding):
    write(tmp_path, {"a.yaml": GOOD.replace("\n", "\r\n").encode(encoding)})
    assert load_config(tmp_path / "a.yaml").title == "Café"


@given(
    st.lists(st.sampled_from([*GOOD.split(" "), " ", "\n", "[", "*x", "&x", "uses: ", "~", "? "]))
)
def test_any_text_loads_or_is_refused(tmp_path_factory, parts):
    path = write(tmp_path_factory.getbasetemp(), {"any.yaml": "".join(parts)}) / "any.yaml"
    try:
        assert load_config(path).points > 0
    except InputError as error:
        assert "\n" not in str(error)
