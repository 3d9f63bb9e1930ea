"""An output folder that the first release wrote (see released/make.py) loses nothing."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from term import RIGHT, Term, export

MARKS = {"one": 100, "two": 80, "three": 40, "four": 100, "five": 55, "late": 60}


@pytest.fixture
def term(tmp_path):
    term = Term(tmp_path)
    shutil.unpack_archive(Path(__file__).with_name("released") / "format1.zip", tmp_path)
    with closing(sqlite3.connect(term.out / ".grader/store.sqlite")) as store, store:
        path = json.dumps(str(tmp_path / "appeals.csv")).encode()
        store.execute("UPDATE notes SET value = ? WHERE key = 'overrides'", [path])
    assert term.marks() == MARKS
    return term


def test_it_regrades_with_every_decision(term):
    term.write({"export.csv": export({**MARKS, "one": 97})})
    assert "6 to grade" in term.grade("--gradebook", "export.csv")
    assert (term.marks(), term.result("three")["revealed"]) == (MARKS, True)
    assert not (term.out / "changes.csv").exists()
    assert [row["decision"].split()[0] for row in term.decisions() if not row["ended"]] == [
        *("grade", "grade", "read", "show", "double", "total")
    ]
    term.configure(double=30)
    term.grade("--gradebook", "export.csv")
    assert list(term.gradebook().values()) == ["97", "90.00", "30.00", "100", "55", "70.00"]
    term.undo()
    assert term.marks() == MARKS
    term.undo()
    assert term.marks() == {**MARKS, "three": 100}


def test_it_undoes_and_keeps_the_student_who_was_added_last(term):
    assert "three: 40 -> 100" in term.undo()
    assert term.marks() == {**MARKS, "three": 100}
    assert "staff/late.html" in (term.out / "index.html").read_text()
    term.undo()
    assert term.marks() == {**MARKS, "two": 60, "three": 100, "four": 40, "five": 40}
    term.grade()
    assert term.marks() == MARKS


def test_its_overrides_are_for_the_uploads_that_it_graded(term):
    term.write({"class/two.py": RIGHT, "class/four.py": RIGHT + "# again"})
    assert "has taken the place" in term.grade()
    assert term.marks() == {**MARKS, "two": None}
    (term.folder / "appeals.csv").unlink()
    assert "appeals.csv is gone" in term.grade(status=2)


def test_one_file_joins_it_unless_the_others_would_need_grading(term):
    assert "Grade the whole download once" in term.add("six", RIGHT)
    assert term.marks() == {**MARKS, "six": 100}
    assert "grade the whole download now" in term.add("six", RIGHT, "--fresh", status=2)
    term.suite("[3]")
    assert "grade the whole download now" in term.add("seven", RIGHT, status=2)
    term.grade()
    assert term.marks() == {**MARKS, "three": 100, "six": 100, "seven": 100}


def test_its_result_with_two_rival_answers_still_says_what_to_do(term):
    words = "a.py and b.py are different answers. Keep the one to be graded."
    unmarked = {"status": "needs_attention", "score": None, "raw_score": None, "questions": []}
    with closing(sqlite3.connect(term.out / ".grader/store.sqlite")) as store, store:
        kept = store.execute("SELECT key, result FROM raw WHERE key LIKE '% one'").fetchall()
        for key, result in kept:
            raw = {**json.loads(result), **unmarked, "problem": words}
            assert "problem_code" not in raw
            store.execute(
                "UPDATE raw SET result = ? WHERE key = ?", [json.dumps(raw).encode(), key]
            )
    term.add("six", RIGHT)
    result = term.result("one")
    assert (result["problem"], result["problem_code"]) == (words, "rival_answers")
    assert result["flags"] == ["Name the one to grade as `file` in the overrides."]
