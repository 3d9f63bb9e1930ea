"""Running a course: from an LMS download to a gradebook, and everything after the first run."""

import csv
import json
import os
import pty
import signal
import subprocess
import sys
import time
import zipfile
from datetime import timedelta

import downloads
import gradebooks
import pytest
from downloads import TIME, person, zipped
from support import CORRECT, HALVED, NAME, REPO, Graded, copy_course, grader, solution, write

LOOPS = solution(normal_equations="while True: pass")
LATE = "late: {due: 2031-03-04 20:00, timezone: America/New_York, percent_per_day: 10}"
CLASS = {1: CORRECT, 2: HALVED, 3: {"essay.pdf": "%PDF"}}


class Course:
    def __init__(self, folder):
        self.folder, self.out = copy_course(folder), folder / "out"
        self.config = folder / "assignments" / NAME / "assignment.yaml"
        self.hidden = folder / "solutions" / NAME / "test_hidden.py"
        self._settings = self.config.read_text()

    def configure(self, settings):
        self.config.write_text(self._settings + settings)

    def hand_in(self, download):
        zipped(self.folder / "submissions.zip", download)

    def override(self, text, name="out/overrides.csv"):
        write(self.folder, {name: text})

    def grade(self, *options, export=None, path="submissions.zip", status=0):
        if export:
            options = (
                *options,
                "--gradebook",
                write(self.folder, {"export.csv": export}) / "export.csv",
            )
        run = grader("grade", NAME, path, "--out", "out", *options, cwd=self.folder)
        assert run.returncode == status, run.stdout + run.stderr
        return Graded(run, self.out)

    def gradebook(self):
        return gradebooks.marks((self.out / "gradebook.csv").read_bytes())

    def files(self):
        return {
            path: path.read_bytes()
            for path in self.out.rglob("*")
            if path.is_file() and ".grader" not in path.parts
        }


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)


@pytest.mark.parametrize("system", gradebooks.BUILDERS)
def test_from_download_to_gradebook(course, system):
    course.hand_in(getattr(downloads, system)({**CLASS, 9: CORRECT}))
    export = gradebooks.BUILDERS[system]({1: "", 2: "", 3: "5", 4: ""}, points=25)
    said = course.grade(export=export).run.stdout
    marks = course.gradebook()
    assert [float(marks[f"student{number}"]) for number in (1, 2, 3)] == [25, 23.25, 5]
    cells = {1: marks["student1"], 2: marks["student2"], 3: "5", 4: ""}
    assert (course.out / "gradebook.csv").read_bytes() == gradebooks.BUILDERS[system](
        cells, points=25
    )
    assert all(word in said.lower() for word in ("four", "nine", "essay.pdf", "25 points"))
    assert (course.out / "feedback.zip").exists() == (system in ("moodle", "brightspace"))


@pytest.mark.parametrize("system", ["gradescope", "classroom", "otter"])
def test_from_download_to_marks(course, system):
    course.hand_in(getattr(downloads, system)({1: CORRECT, 2: HALVED}))
    course.grade(export=gradebooks.canvas([1, 2]) if system == "gradescope" else None)
    rows = csv.DictReader((course.out / "grades.csv").read_text().splitlines())
    assert [row["score"] for row in rows] == ["100", "93"]
    assert system != "gradescope" or course.gradebook() == {
        "student1": "100.00",
        "student2": "93.00",
    }


def test_moodle_takes_the_feedback_back(course):
    course.hand_in(downloads.moodle({2: HALVED}))
    assert "pass its grading worksheet" in course.grade().run.stdout
    assert not (course.out / "feedback.zip").exists()
    course.grade(export=gradebooks.moodle([2]))
    with zipfile.ZipFile(course.out / "feedback.zip") as archive:
        [name] = archive.namelist()
        assert name.startswith("Student Two_51002_assignsubmission_file")
        assert b"exactly half" in archive.read(name)


@pytest.mark.slow
def test_one_hang_in_a_class_of_300(course):
    course.configure("limits: {seconds: 1}")
    course.hand_in(
        downloads.canvas({n: LOOPS if n == 7 else f"{CORRECT}# {n}" for n in range(300)})
    )
    graded = course.grade()
    assert len((course.out / "grades.csv").read_text().splitlines()) == 301
    assert (graded["4007"]["score"], graded["4008"]["score"]) == (86, 100)
    assert "Graded 150 of 300, about" in graded.run.stderr


def test_a_broken_suite_leaves_the_marks_and_reports_as_they_were(course):
    course.hand_in(downloads.canvas({1: CORRECT}))
    course.grade(export=gradebooks.canvas([1]))
    suite, before = course.hidden.read_text(), course.files()
    course.hidden.write_text(suite + "oops")
    said = course.grade(export=gradebooks.canvas({1: "12"}), status=1).run.stderr
    assert ("oops" in said, "as they were" in said, course.files() == before) == (True,) * 3
    course.hidden.write_text(suite)
    graded = course.grade()
    assert ("0 to grade" in graded.run.stdout, graded["4001"]["score"]) == (True, 100)


def test_a_missing_package_is_named_and_a_promised_one_is_our_fault(course):
    course.config.write_text(
        course.config.read_text().replace("packages: [", "packages: [promised, ")
    )
    needs = solution("import {0}\n", variance="return {0}.variance(x)").replace("{0}", "PACKAGE")
    course.hand_in(
        downloads.canvas(
            {
                1: needs.replace("PACKAGE", "fancystats"),
                2: needs.replace("PACKAGE", "promised"),
                3: needs.replace("PACKAGE", "numpy.stats"),
            }
        )
    )
    graded = course.grade(status=1)
    assert (graded.lost("4001"), "package fancystats" in graded.feedback("4001")) == (
        {"variance"},
        True,
    )
    assert graded["4003"]["status"] == "graded"
    assert (graded["4002"]["status"], "pip install promised" in graded.run.stdout) == (
        "grader_error",
        True,
    )


def test_a_moved_deadline_and_an_extension_start_from_the_raw_score(course):
    late = person(2, time=TIME + timedelta(days=1))
    course.hand_in(downloads.blackboard({1: CORRECT, late: HALVED}))
    course.configure(LATE)

    def scores():
        graded = course.grade()
        assert graded["student2"]["raw_score"] == 93
        return [graded[student]["score"] for student in ("student1", "student2")], graded.run.stdout

    assert scores()[0] == [90, 74.4]
    course.configure(LATE.replace("20:00", "23:59"))
    marks, said = scores()
    assert (marks, "0 to grade" in said, "the late penalty changed" in said) == (
        [100, 83.7],
        True,
        True,
    )
    course.override("student,due,reason\nstudent2,6 March 2031,illness\n")
    assert scores()[0] == [100, 93]


def test_with_no_reliable_time_it_flags_and_does_not_guess(course):
    course.configure(LATE)
    course.hand_in(downloads.canvas({1: CORRECT, person(2, late=True): CORRECT}))
    graded = course.grade()
    assert [(graded[s]["score"], len(graded[s]["flags"])) for s in ("4001", "4002")] == [
        (100, 0),
        (100, 1),
    ]
    course.override("student,submitted,reason\n4002,2031-03-05 09:00,as Canvas shows it\n")
    assert (course.grade()["4002"]["score"], graded["4002"]["flags"]) == (90, [])


def test_moodle_times_come_from_the_worksheet(course):
    course.configure(LATE)
    course.hand_in(downloads.moodle({1: CORRECT, 2: {f"{NAME}.py": CORRECT, "essay.pdf": "%PDF"}}))
    graded = course.grade(export=gradebooks.moodle([1, 2]))
    assert [(graded[s]["score"], len(graded[s]["flags"])) for s in ("51001", "51002")] == [
        (90, 0),
        (90, 1),
    ]
    assert "essay.pdf" in graded["51002"]["flags"][0]
    # The worksheet's times stay with the uploads when one file joins the class.
    write(course.folder, {"extra.py": CORRECT})
    assert course.grade(path="extra.py")["51001"]["score"] == 90
    assert course.grade()["51001"]["score"] == 90
    # The worksheet knows nothing of an upload that came after it.
    course.hand_in(downloads.moodle({1: HALVED, 2: CORRECT}))
    for _ in range(2):
        assert "newer than" in course.grade("--gradebook", "export.csv")["51001"]["flags"][0]
    assert course.grade(export=gradebooks.moodle([1, 2]))["51001"]["flags"] == []


def test_the_limit_on_attempts_holds_in_a_download_of_all_of_them(course):
    course.configure("attempts: {limit: 2}")
    course.hand_in(downloads.blackboard({1: [LOOPS, HALVED, CORRECT], 2: [HALVED, CORRECT]}))
    graded = course.grade()
    assert (graded["student1"]["score"], graded["student2"]["score"]) == (93, 100)
    assert "limit on attempts" in graded.run.stdout


def test_an_attempt_that_gradescope_did_not_count_is_not_graded(course):
    course.configure("attempts: {limit: 2}")
    download = downloads.gradescope({1: CORRECT, 2: CORRECT})
    index = "assignment_70311_export/submission_metadata.yml"
    record = "    extra_data:\n      linreg_grader:\n        a: 0\n        status: over_limit\n"
    download[index] = download[index].replace("    tests: []\n", record, 1)
    course.hand_in(download)
    graded = course.grade()
    assert (graded["0042001"]["status"], graded["0042002"]["score"]) == ("needs_attention", 100)


def test_a_moodle_group_is_not_taken_for_the_student_with_its_number(course):
    group = person(2, first="Slope", last="Seekers")
    course.hand_in(downloads.moodle({1: CORRECT, group: CORRECT}))
    course.grade(export=gradebooks.moodle([1, 2]))
    assert course.gradebook() == {"student1": "100.00", "student2": ""}


def test_overrides(course):
    two = {f"{NAME}.py": CORRECT, "final.py": HALVED}
    course.hand_in(downloads.canvas({**CLASS, 5: two}))
    rows = [
        "4002,mse_gradient,10,,a private note",
        "4003,total,55,,on paper",
        "4005,,,final.py,asked",
        "student4,,70,,oral exam",
    ]
    course.override("\n".join(["student,question,mark,file,reason", *rows]), "mine.csv")
    export = gradebooks.canvas([1, 2, 3, 4, 5])
    course.grade("--overrides", "mine.csv", export=export)
    graded = course.grade("--fresh", export=export)
    assert list(course.gradebook().values()) == ["100.00", "96.00", "55.00", "70.00", "93.00"]
    assert graded["4002"]["overrides"] == [
        {"reason": "a private note", "question": "mse_gradient", "mark": 10}
    ]
    assert "a private note" not in graded.feedback("4002")


def test_an_id_that_fits_two_people_overrides_neither(course):
    one = person(1, sid="04002")
    course.hand_in(downloads.canvas({one: CORRECT, 2: CORRECT}))
    course.override("student,mark,reason\n04002,50,copied\n")
    said = course.grade(export=gradebooks.canvas([one, 2]), status=2).run.stderr
    assert "could be 4002 in grades.csv" in said and "One, Student (4001)" in said
    course.override("student,mark,reason\nstudent1,50,copied\n")
    course.grade("--gradebook", "export.csv")
    assert course.gradebook() == {"student1": "50.00", "student2": "100.00"}


def test_a_member_whose_number_is_their_groups_id_gets_a_mark_of_their_own(course):
    course.hand_in(downloads.moodle({person(2, first="Slope", last="Seekers"): HALVED}))
    rows = "student,mark,roster_id,reason\n51002,,51001,the group's\n{},90,,a member\n"
    course.override(rows.format("51002"))
    assert (
        "Student Two (51002)" in course.grade(export=gradebooks.moodle([1, 2]), status=2).run.stderr
    )
    course.override(rows.format("student2@example.edu"))
    course.grade("--gradebook", "export.csv")
    assert course.gradebook() == {"student1": "93.00", "student2": "90.00"}


def test_a_fixed_test_shows_whose_marks_moved_and_can_be_undone(course):
    large = solution(variance="return np.mean((x - x.mean()) ** 2) + (len(x) > 100)")
    course.hand_in(downloads.canvas({1: CORRECT, 2: large, 3: large}))
    course.override("student,question,mark,reason\n4003,variance,6,agreed\n")
    course.grade(export=gradebooks.canvas([1, 2, 3]))
    before = course.files()
    test = "@pytest.mark.question('variance')\ndef test_large(student):\n"
    test += "    assert_close(student.variance(np.ones(200)), 0)\n"
    course.hidden.write_text(course.hidden.read_text() + test)
    imported = gradebooks.canvas({1: "97.00", 2: "100.00", 3: "100.00"})
    said = course.grade(export=imported).run.stdout
    assert "4002: 100 -> 98.8, variance 6 -> 4.8 (the suite changed)" in said
    assert "4003" not in (course.out / "changes.csv").read_text()
    assert list(course.gradebook().values()) == ["97.00", "98.80", "100.00"]
    assert "--replace-marks" in said
    assert "4002: 98.8 -> 100" in grader("undo", course.out).stdout
    del before[course.out / "gradebook.csv"]
    assert before.items() <= course.files().items()
    assert list(course.gradebook().values()) == ["97.00", "100.00", "100.00"]
    assert not (course.out / "changes.csv").exists()
    course.grade("--replace-marks", export=imported)
    assert course.gradebook()["student1"] == "100.00"


def test_only_what_changed_is_graded_again(course):
    course.hand_in(downloads.canvas(CLASS))
    course.grade()
    before = course.files()
    assert "0 to grade, 3 unchanged" in course.grade().run.stdout
    assert course.files() == before
    course.hand_in(downloads.canvas({1: CORRECT, 2: CORRECT}))
    said = course.grade().run.stdout
    assert "1 to grade, 1 unchanged" in said
    assert "4002: 93 -> 100, mse_gradient 7 -> 14 (the submission changed)" in said
    assert [path.name for path in course.out.glob("history/*/results/*")].count("4003.json") == 1
    write(course.folder, {"4009.py": HALVED})
    assert "Graded 3 of 3" in course.grade(path="4009.py").run.stdout


def test_an_emailed_file_stands_until_the_upload_changes(course):
    course.hand_in(downloads.canvas(CLASS))
    course.grade()
    write(course.folder, {"4003.py": HALVED, f"{NAME}.py": HALVED, "notes.csv": "a,b"})
    for stray in (f"{NAME}.py", "notes.csv"):
        course.grade(path=stray, status=2)
    course.grade(path="4003.py")
    (course.folder / "4003.py").unlink()
    assert course.grade("--fresh", export=gradebooks.canvas([1, 2, 3]))["4003"]["score"] == 93
    assert course.gradebook()["student3"] == "93.00"
    course.hand_in(downloads.canvas({**CLASS, 3: CORRECT}))
    assert course.grade()["4003"]["score"] == 100


def test_one_mark_of_somebody_elses_can_be_replaced(course):
    course.hand_in(downloads.canvas({1: CORRECT, 2: CORRECT}))
    course.grade("--replace-mark", "4002", export=gradebooks.canvas({1: "5", 2: "6"}))
    assert course.gradebook() == {"student1": "5", "student2": "100.00"}


def test_brightspace_forgives_an_accent_and_a_late_write_up(course):
    course.configure(LATE.replace("20:00", "21:00"))
    course.hand_in(downloads.brightspace({person(1, last="Oné"): [CORRECT, {"essay.pdf": "%PDF"}]}))
    assert "Need a person" not in course.grade(export=gradebooks.brightspace([1])).run.stdout
    assert course.gradebook() == {"student1": "100.00"}


def test_explain_and_reveal(course):
    course.hand_in(downloads.canvas({2: HALVED}))
    graded = course.grade()
    failure = graded.question("4002", "mse_gradient")["hidden"]["failures"][0]
    assert failure["expected"] not in graded.feedback("4002")
    course.grade("--reveal")
    assert failure["expected"] in course.grade().feedback("4002")
    assert (
        "93 / 100"
        in grader("explain", NAME, "submissions.zip", "--student", "4002", cwd=course.folder).stdout
    )
    run = grader("explain", NAME, "out/code/4002.py", "-q", "mse_gradient", cwd=course.folder)
    assert (run.stdout.count("expected"), run.stdout.count("theta ="), "..." in run.stdout) == (
        4,
        4,
        False,
    )
    assert failure["expected"][:6] in run.stdout


@pytest.mark.parametrize(
    ("file", "content", "said"),
    [
        ("submissions.zip", b"PK\x03\x04 cut short", "zip"),
        (
            "submissions.zip",
            downloads.zip_bytes(
                downloads.canvas({n: {"trees.py": "def grow(): pass"} for n in range(4)})
            ),
            "another assignment",
        ),
        ("export.csv", gradebooks.canvas([7, 8]), "export.csv"),
        (
            "out/overrides.csv",
            "student,mark,reason\n4011,3,typo\n",
            "line 2: '4011' is not one student",
        ),
        ("out/overrides.csv", "student,question,mark,reason\n4001,mes,3,typo\n", "'mse'"),
    ],
    ids=["corrupt", "foreign", "strangers", "student", "question"],
)
def test_bad_input_is_named_before_anything_is_overwritten(course, file, content, said):
    course.hand_in(downloads.canvas({1: CORRECT}))
    course.grade(export=gradebooks.canvas([1]))
    write(course.folder, {file: content})
    before = course.files()
    run = course.grade("--gradebook", "export.csv", status=2).run
    assert (said in run.stderr, run.stderr.count("\n"), course.files() == before) == (
        True,
        1,
        True,
    ), run.stderr


@pytest.mark.slow
def test_ctrl_c_keeps_what_is_finished_and_a_terminal_gets_a_bar(course):
    slow = solution(worked_example="import time; time.sleep(0.3)")
    course.hand_in(downloads.canvas(dict.fromkeys(range(20), slow)))
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "grader", "grade", NAME, "submissions.zip", "--out", "out"]
    process = subprocess.Popen(command, cwd=course.folder, stderr=theirs, start_new_session=True)
    while len(list(course.out.glob("results/*.json"))) < 2:
        assert process.poll() is None
        time.sleep(0.02)
    assert "another run" in course.grade(status=2).run.stderr
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait() == 130
    shown = os.read(ours, 1 << 16).decode()
    assert ("/20" in shown, "Stopped" in shown, "Traceback" in shown) == (True, True, False)
    kept = [json.loads(path.read_text()) for path in course.out.glob("results/*.json")]
    assert f"{20 - len(kept)} to grade, {len(kept)} unchanged" in course.grade().run.stdout


def test_the_demo_download(tmp_path):
    subprocess.run([sys.executable, REPO / "examples/as_canvas.py", tmp_path], check=True)
    course = Course(tmp_path)
    course.configure("limits: {seconds: 0.5}")
    said = course.grade("--gradebook", "export.csv").run.stdout
    assert all(
        words in said for words in ("Graded 13 of 13. Mean 85.3", "did not submit", "index.html")
    )
