"""What people decided outlasts every command, and applies only to what it was made for."""

import shutil
import subprocess
import sys
from contextlib import closing, suppress
from datetime import datetime, timezone

import openpyxl
import pytest
from term import BAD_DOUBLE, BAD_SQUARE, OVERRIDES, RIGHT, Term, export

from grader.store.decisions import Decisions, Revealed

pytestmark = pytest.mark.slow

BOOK = "--gradebook", "export.csv"


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    term = Term(tmp_path_factory.mktemp("term"))
    term.hand_in(one=RIGHT, two=BAD_DOUBLE, three=BAD_SQUARE)
    term.grade()
    return term.folder


@pytest.fixture
def term(graded_once, tmp_path):
    shutil.copytree(graded_once, tmp_path, dirs_exist_ok=True)
    return Term(tmp_path)


def lms(term, one="", two="", three=""):
    term.write({"export.csv": export({"one": one, "two": two, "three": three})})


def test_a_mark_override_waits_for_a_person_when_the_upload_changes(term):
    first = term.result("two")["upload"]
    term.override("two,double,20,,,half right")
    term.grade(env={"LOGNAME": "first-ta"})
    term.hand_in(one=RIGHT, two=RIGHT, three=BAD_SQUARE)
    lms(term, two="80")
    said = term.grade(*BOOK, "--replace-marks")
    second = term.result("two")["upload"]
    assert f"80 with the override and 100 without. To keep the override, put {second}" in said
    assert (term.marks()["two"], term.gradebook()["two"]) == (None, "80")
    assert "`upload` in overrides.csv, line 2;" in said
    assert "half right" not in (term.out / "feedback/two.html").read_text()

    for row in ("two,double,20,,,another reason", f"two,double,20,,{first},half right"):
        term.override(row)
        term.grade()
        assert term.marks()["two"] is None
    term.override(f"two,double,20,,{second.upper()},half right")
    term.grade(env={"LOGNAME": "second-ta"})
    assert term.marks()["two"] == 80
    made = term.decisions()
    assert [(row["who"], row["upload"]) for row in (made[0], made[-1])] == [
        ("first-ta", first),
        ("second-ta", second),
    ]
    assert [bool(row["ended"]) for row in made if row["reason"]] == [True, True, True, False]
    age = datetime.now(timezone.utc) - datetime.fromisoformat(made[-1]["when"])
    assert 0 <= age.total_seconds() < 300
    term.override()
    term.grade()
    assert term.marks()["two"] == 100


def test_a_mark_typed_before_a_new_download_is_for_the_upload_that_was_read(term):
    term.override("two,total,70,,,by hand", "three,total,50,,,by hand", "one,total,90,,,style")
    term.hand_in(one=RIGHT, two=RIGHT, three=BAD_SQUARE)
    term.add("three", RIGHT)
    term.grade()
    assert term.marks() == {"one": 90, "two": None, "three": None}
    (term.out / "added/three/three.py").unlink()
    term.override("two,total,95,,,looked again", "three,total,50,,,by hand")
    term.grade()
    assert term.marks() == {"one": 100, "two": 95, "three": 50}


@pytest.mark.parametrize("was_run", [True, False])
def test_a_zero_for_handing_in_nothing_does_not_pass_to_work_that_comes_later(term, was_run):
    term.write({"export.csv": export(dict.fromkeys(["one", "two", "three", "four"], ""))})
    term.override("four,total,0,,,nothing handed in")
    if was_run:
        term.grade(*BOOK)
        assert term.gradebook()["four"] == "0.00"
    assert "0 with the override and 100 without" in term.add("four", RIGHT, *BOOK)
    assert term.gradebook()["four"] == ""


def test_a_file_of_overrides_that_was_empty_is_still_read_after_an_absence(term):
    name = "r\udce9sum\udce9.csv"
    term.override(file=name)
    term.grade("--overrides", name)
    (term.folder / name).unlink()
    assert "Not there now" in term.grade()
    term.override("one,total,11,,,a", file=name)
    term.hand_in(one=BAD_DOUBLE, two={"sums.py": RIGHT, name: "notes"}, three=RIGHT)
    term.grade()
    assert term.marks() == {"one": None, "two": 100, "three": 100}


def test_files_that_somebody_took_out_of_the_folder(term):
    term.grade()
    term.write({"marks/feedback/one.html": "Well done", "marks/history/2031_notes.txt": ""})
    shutil.rmtree(term.out / "code")
    term.grade()
    assert (term.out / "feedback/one.html").read_text() == "Well done"
    assert (term.out / "code/one.py").read_text() == RIGHT
    shutil.rmtree(term.out / "results")
    before = term.reports()
    term.suite(top="oops")
    term.grade(status=1)
    assert term.reports() == before
    term.suite()
    term.grade()
    (term.out / ".grader/class.json").unlink()
    assert "class.json is missing" in term.add("four", RIGHT, status=2)
    term.grade()
    (term.out / ".grader/decisions.sqlite").unlink()
    assert "decisions.sqlite is missing" in term.grade(status=2)


def test_undo_leaves_out_a_student_who_had_no_result_of_that_suite(term):
    (term.out / "results/two.json").unlink()
    term.configure(double=10)
    term.grade()
    term.undo()
    assert term.marks() == {"one": 100, "three": 40}


def test_a_time_given_for_an_earlier_upload_is_flagged(term):
    term.configure(more="late: {due: 2031-03-04, timezone: UTC, percent_per_day: 10}")
    term.override("two,,,2031-03-05 09:00,,as the LMS shows")
    assert "upload has changed" not in term.grade()
    term.hand_in(one=RIGHT, two=RIGHT, three=BAD_SQUARE)
    row = "two,2031-03-06,2031-03-05 09:00,and an extension"
    term.write({"marks/overrides.csv": f"student,due,submitted,reason\n{row}"})
    assert "two: The upload has changed since its `submitted` time" in term.grade()


def test_every_file_of_overrides_is_remembered_and_none_is_lost_by_moving_it(term):
    term.override("one,total,11,,,a", file="a.csv")
    term.override("two,total,22,,,b", file="b.csv")
    term.override("three,total,33,,,c")
    term.grade("--overrides", "a.csv")
    term.grade("--overrides", "b.csv")
    (term.out / ".grader/store.sqlite").unlink()
    term.add("four", RIGHT)
    marks = {"one": 11, "two": 22, "three": 33, "four": 100}
    assert term.marks() == marks
    (term.folder / "a.csv").rename(term.folder / "moved.csv")
    assert "a.csv is gone" in term.grade("--overrides", "b.csv", status=2)
    term.grade("--overrides", "moved.csv")
    assert term.marks() == marks
    term.override("ONE,total,12,,,again", file="b.csv")
    assert "moved.csv, line 2: the mark for one is '11' here but '12' in" in term.grade(status=2)
    term.override(file="b.csv")
    (term.out / "overrides.csv").unlink()
    assert "overrides.csv is gone" in term.grade(status=2)


def test_a_workbook_beside_the_csv(term):
    def save(*rows):
        book = openpyxl.Workbook()
        for row in (OVERRIDES.strip().split(","), *rows):
            book.active.append(row)
        book.save(term.out / "Overrides.xlsx")

    term.override("one,total,11,,,a", "two,total,22,,,b")
    save(["one", "total", 11, None, None, "a"], ["three", "double", 7.5, None, None, "c"])
    term.write({"marks/overrides.ods": "PK"})
    said = term.grade()
    assert term.marks() == {"one": 11, "two": 22, "three": 7.5}
    listed = said.partition("differ.")[2].partition("\n\n")[0]
    assert ("overrides.csv, line 3: two" in listed, "row 3: three" in listed) == (True, True)
    assert (": one" in listed, "overrides.ods" in said) == (False, True)
    (term.out / "Overrides.xlsx").unlink()
    assert "Overrides.xlsx is gone" in term.grade(status=2)
    save(["two", "total", 23, None, None, "b"])
    said = term.grade(status=2)
    assert ("overrides.csv, line 3" in said, "row 2" in said) == (True, True)
    (term.out / "overrides.csv").unlink()
    assert "differ" not in term.grade()
    assert term.marks() == {"one": 100, "two": 23, "three": 40}


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("one,double,3,,,x\nONE,double,4,,,y", "line 3: the mark for one is '4' here but '3' in"),
        ("one,,,2031-03-04,,x\none,double,4,2031-03-05,,y", "line 3: the submitted for one is"),
        ("one,double,3,,yes,x", "line 2: 'yes' under 'upload' is not an upload's id"),
    ],
)
def test_rows_that_cannot_be_applied(term, rows, said):
    term.override(rows)
    assert said in term.grade(status=2)


def test_times_that_differ_only_in_their_seconds_agree(term):
    term.override("one,,,2031-03-04 09:12:00,,x", "one,,,2031-03-04 09:12,,x")
    assert "Graded 3 of 3" in term.grade()


def test_an_added_file_outlasts_other_downloads_and_other_added_files(term):
    term.add("two", BAD_SQUARE)
    term.add("two", RIGHT)
    assert {path.read_text() for path in term.out.glob("added/two/*")} == {BAD_SQUARE, RIGHT}
    term.hand_in("other", four=RIGHT, three=RIGHT)
    before = term.reports()
    assert "lacks 2 of the 3 students" in term.grade(path="other", status=2)
    assert term.reports() == before
    term.grade("--replace-class", path="other")
    assert term.marks() == {"two": 100, "three": 100, "four": 100}
    term.hand_in("other", two=BAD_SQUARE, three=RIGHT)
    assert "has taken the place" in term.grade(path="other")
    assert term.marks() == {"two": 40, "three": 100}
    term.grade()
    assert term.marks() == {"one": 100, "two": 100, "three": 40}
    assert "name it two.py" in term.add("Two", RIGHT, status=2)
    term.add("Four", RIGHT)
    term.write({"class/four.py": RIGHT})
    assert "was added for Four, and the download has four" in term.grade(status=2)


def test_a_file_named_by_another_of_a_students_ids_is_no_second_student(term):
    lms(term)
    assert "2 is an id of the student two" in term.add("2", RIGHT, *BOOK, status=2)
    assert not (term.out / "added").exists()


def test_a_single_regrade_with_a_second_export_is_listed_apart_from_typed_marks(term):
    lms(term)
    term.grade(*BOOK)
    lms(term, "100", "60", "45")
    term.override("two,total,70,,,regrade")
    term.grade(*BOOK)
    assert term.gradebook()["two"] == "70.00"
    lms(term, "100", "60", "45")
    typed, doubted = term.grade(*BOOK).split("Kept in doubt")
    assert ("45 in the gradebook" in typed, "60 in the gradebook" in doubted) == (True, True)
    assert term.gradebook() == {"one": "100", "two": "60", "three": "45"}


def test_added_students_do_not_make_the_download_another_class(term):
    for student in "abcd":
        term.add(student, RIGHT)
    term.grade()
    assert len(term.marks()) == 7


def test_a_replaced_mark_is_replaced_for_that_value_only(term):
    lms(term, "5", "6")
    term.grade(*BOOK, "--replace-mark", "two")
    lms(term, "5", "6.00")
    term.grade(*BOOK)
    assert term.gradebook() == {"one": "5", "two": "60.00", "three": "40.00"}
    # The file went in, as the third student shows, and the second's mark was then typed back.
    lms(term, "5", "6", "40")
    term.grade(*BOOK)
    assert term.gradebook()["two"] == "6"
    term.grade(*BOOK, "--replace-marks")
    lms(term, "5", "7", "40")
    term.grade(*BOOK)
    assert term.gradebook() == {"one": "100.00", "two": "7", "three": "40"}


def test_an_export_that_is_older_than_the_last_is_pointed_out(term):
    term.write({"old.csv": export({"one": "", "two": "", "three": ""})})
    term.grade("--gradebook", "old.csv")
    lms(term, "5")
    assert "is older" not in term.grade(*BOOK)
    assert "old.csv is older" in term.grade("--gradebook", "old.csv")


def test_undo_goes_back_one_change_of_marks_at_a_time(term):
    first = term.reports()
    assert "no regrade has changed a mark" in term.undo(status=2)
    term.override("one,total,50,,,copied")
    term.grade()
    term.hand_in("other", four=RIGHT, two=RIGHT)
    term.grade("--replace-class", path="other")
    term.add("late", RIGHT)
    term.grade("--reveal", path="other")
    assert "late: 100 -> none" in term.undo()
    assert term.marks() == {"one": None, "two": 100, "four": 100}
    term.undo()
    assert term.marks() == {"one": 50, "two": 60, "three": 40}
    assert "hidden checks that failed" in (term.out / "feedback/two.html").read_text()
    term.undo()
    assert term.reports()["grades.csv"] == first["grades.csv"]
    term.add("later", RIGHT)
    assert term.marks() == {"one": 50, "two": 60, "three": 40, "late": 100, "later": 100}
    assert term.result("two")["revealed"]


def test_undo_overwrites_no_typed_mark_and_reveals_nothing_again(term):
    lms(term)
    term.grade(*BOOK, "--reveal")
    lms(term, "100", "65", "40")
    term.configure(double=10)
    term.grade(*BOOK, "--no-reveal")
    assert "two (2): 65 in the gradebook" in term.undo()
    assert term.gradebook() == {"one": "100", "two": "65", "three": "40"}
    assert "hidden checks that failed" not in (term.out / "feedback/two.html").read_text()


def test_decisions_can_be_written_and_read_while_a_run_grades(term):
    term.hand_in(one="import time\ntime.sleep(1)\n" + RIGHT, two=RIGHT)
    command = [sys.executable, "-m", "grader", "grade", "sums", "class", "--out", "marks"]
    run, made = subprocess.Popen(command, cwd=term.folder, stdout=subprocess.DEVNULL), 0
    with closing(Decisions(term.out / ".grader/decisions.sqlite")) as decisions:
        while run.poll() is None:
            with decisions.transaction():
                decisions.make(Revealed(), by="a second TA")
                decisions.end(decisions.standing(Revealed))
            made += 1
            for page in ("index.html", "feedback/two.html"):
                assert (term.out / page).read_text().endswith("</html>")
            with suppress(subprocess.TimeoutExpired):
                run.wait(0.01)
        assert (run.returncode, len(decisions.all()), made > 5) == (0, made, True)


@pytest.mark.parametrize(
    "arguments",
    [
        ["class", "--out", "assignments/marks"],
        ["assignments/sums/class", "--out", "marks"],
        ["link", "--out", "marks"],
        ["class", "--out", "marks", "--gradebook", "solutions/../assignments/sums/export.csv"],
    ],
)
def test_nothing_private_may_be_among_the_public_files(term, arguments):
    term.hand_in("assignments/sums/class", one=RIGHT)
    (term.folder / "link").symlink_to("assignments/sums/class")
    assert "go to students" in term.run("grade", "sums", *arguments, status=2)
    assert not (term.folder / "assignments/marks").exists()


@pytest.mark.parametrize("name", ["changes.csv", "history/decisions.csv"])
def test_a_report_that_was_copied_among_the_public_files_reaches_no_sandbox(term, name):
    term.override("one,total,50,,,copied")
    term.grade()
    shutil.copy(term.out / name, term.folder / "assignments/sums/data.csv")
    assert "data.csv holds students' marks" in term.grade(status=2)


def test_a_refused_first_run_leaves_no_folder(term):
    term.grade("--overrides", "missing.csv", out="new/marks", status=2)
    assert not (term.folder / "new").exists()
