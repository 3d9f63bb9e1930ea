"""Classroom 50's download. Every person and login is made up."""

import tempfile
from datetime import timezone
from pathlib import Path

import gradebooks
import pytest
from downloads import SLUG, TIME, classroom50, person, zipped
from hypothesis import given, settings
from hypothesis import strategies as st
from support import CORRECT, HALVED, NAME, REPO, copy_course, grader, write

from grader.course.assignment import load_assignment
from grader.errors import InputError
from grader.lms.download import read_download
from grader.submissions.choose import choose_work
from grader.submissions.model import IdKind

ASSIGNMENT = load_assignment(REPO, NAME)
SCORES = "work/scores.csv"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    top = tmp_path_factory.mktemp("classroom50")

    def read(files, as_zip=False):
        folder, scratch = (Path(tempfile.mkdtemp(dir=top)) for _ in range(2))
        path = zipped(folder / "a.zip", files) if as_zip else write(folder, files)
        download = read_download(path, scratch, ASSIGNMENT)
        assert download.system == "Classroom 50"
        return {submission.student: submission for submission in download.submissions}

    return read


def code(submission):
    return choose_work(submission, ASSIGNMENT).code.decode()


@pytest.mark.parametrize("as_zip", [False, True])
@pytest.mark.parametrize("folder", [{}, {"folder": "work"}])
def test_students_groups_and_those_who_did_not_submit(read, as_zip, folder):
    work = {
        person(1, username="Student-One"): [HALVED, CORRECT],
        (person(2, username="one"), 3): HALVED,
        4: None,
        person(5, time=None): ASSIGNMENT.template_text,
        person(6, time=None): CORRECT,
    }
    found = read(classroom50(work, **folder), as_zip)
    assert list(found) == ["student-one", "one", "student3", "student5", "student6"]
    one, two, three, five, six = found.values()
    assert one.ids == ((IdKind.GITHUB, "student-one"), (IdKind.EMAIL, "student1@example.edu"))
    assert (one.name, one.time) == ("Student One", TIME.replace(tzinfo=timezone.utc))
    assert [code(each) for each in (one, two, three, six)] == [CORRECT, HALVED, HALVED, CORRECT]
    assert one.time_doubt and not two.time_doubt
    assert "Nothing was submitted" in five.problem
    assert [each for each in found.values() if each.flags] == [six]


def test_a_team_has_a_repository_of_its_own(read):
    files = classroom50({(1, 2): CORRECT}, "work")
    old, new = f"{SLUG}-student1", f"{SLUG}-group-1"
    found = read({name.replace(old, new): text.replace(old, new) for name, text in files.items()})
    assert {login: code(each) for login, each in found.items()} == {
        "student1": CORRECT,
        "student2": CORRECT,
    }


def test_an_edited_link_does_not_lead_to_a_classmates_work(read):
    files = classroom50({1: CORRECT, 2: HALVED, 3: HALVED}, "work")
    for login in ("student2", "student3"):
        files[SCORES] = files[SCORES].replace(f"{login}/compare", "student1/compare")
    found = read({name: text for name, text in files.items() if "student3" not in name})
    assert code(found["student2"]) == HALVED
    assert "clone is not in the download" in found["student3"].problem


def test_a_clone_that_is_not_at_the_submitted_commit(read):
    files = classroom50({1: CORRECT, 2: CORRECT}, "work")
    files[f"work/stats-{SLUG}-student2/.git/refs/heads/main"] = "b" * 40
    one, two = read(files).values()
    assert (one.flags, two.time) == ((), None)
    assert "commit bbbbbbb" in two.flags[0]


def test_a_clones_head_leads_nowhere_else(read):
    files = classroom50({1: CORRECT}, "work") | {"work/decoy": "c" * 40}
    files[f"work/stats-{SLUG}-student1/.git/HEAD"] = "ref: ../../decoy"
    assert not read(files)["student1"].flags


def test_without_scores_the_folders_name_gives_the_logins(read):
    files = classroom50({person(n, username=f"my-name-{n}"): CORRECT for n in (1, 2)})
    *clones, scores = files
    found = read({name: files[name] for name in clones})
    assert [each.ids for each in found.values()] == [
        ((IdKind.GITHUB, f"my-name-{n}"),) for n in (1, 2)
    ]
    with pytest.raises(InputError, match="scores.csv is damaged"):
        read(files | {scores: "a,b\n1,2\n"})


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 500), st.integers(0, 60), st.text(',"\n\r\0-a\xe9', max_size=4))
def test_damaged_scores_lose_no_clone(read, at, cut, junk):
    files = classroom50({1: CORRECT, 2: HALVED})
    *_, scores = files
    files[scores] = files[scores][:at] + junk + files[scores][at + cut :]
    try:
        found = read(files)
    except InputError as error:
        assert "scores.csv" in str(error)
    else:
        assert {code(each) for each in found.values() if each.parts} == {CORRECT, HALVED}


def test_a_login_that_is_a_classmates_username_and_a_late_push(tmp_path):
    late = "late: {due: 2031-03-04 17:00, timezone: America/New_York, percent_per_day: 10}"
    course = copy_course(tmp_path, settings=late)
    work = {
        person(1, username="student3"): HALVED,
        person(2, username="0042004", time=TIME.replace(hour=23)): CORRECT,
        person(9, username="student4", email=""): CORRECT,
    }
    write(course, classroom50(work, "work") | {"export.csv": gradebooks.blackboard([1, 2, 3, 4])})
    run = grader("grade", NAME, "work", "--out", "out", "--gradebook", "export.csv", cwd=course)
    marks = gradebooks.marks((course / "out/gradebook.csv").read_bytes())
    assert list(marks.values()) == ["93.00", "90.00", "", ""]
    assert "Student Nine is not on the roster" in run.stdout
