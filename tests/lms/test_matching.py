"""Matching a download with a gradebook: rows, feedback and groups. Every person is made up."""

import re
import tempfile
import zipfile
from pathlib import Path

import downloads as made
import gradebooks
import pytest
from downloads import person, zipped
from hypothesis import given, settings
from hypothesis import strategies as st
from support import CORRECT, HALVED, NAME, REPO, grader, write
from term import BAD_DOUBLE, RIGHT, Term, export

from grader.course.assignment import load_assignment
from grader.lms.download import read_download
from grader.lms.gradebook_file import read_gradebook
from grader.lms.match import match, with_roster
from grader.submissions.model import Submission

ASSIGNMENT = load_assignment(REPO, NAME)


class Joined:
    """A download and a gradebook export, both read and then matched."""

    def __init__(self, folder, download, export, roster_ids=None, added=()):
        write(folder, {"export.csv": export, "scratch": {}})
        book = read_gradebook(folder / "export.csv", ASSIGNMENT, None, None)
        path = zipped(folder / "a.zip", download)
        work = read_download(path, folder / "scratch", ASSIGNMENT, book.ids).submissions
        work += [Submission(student, ()) for student in added]
        matching = match(book, work, roster_ids or {})
        self.rows = {student: row.key for student, row in matching.rows.items()}
        self.unmatched = matching.unmatched
        self.work = {each.student: with_roster(each, book, matching) for each in work}
        self.flagged = {student for student, each in self.work.items() if each.flags}


@pytest.fixture(scope="module")
def join(tmp_path_factory):
    top = tmp_path_factory.mktemp("matching")
    return lambda *args, **more: Joined(Path(tempfile.mkdtemp(dir=top)), *args, **more)


def worksheet(groups):
    """Moodle's worksheet for a group assignment, from {student: their group}."""
    rows = gradebooks.rows_of(gradebooks.moodle(list(groups)))
    cells = ["Group", *groups.values()]
    return gradebooks.to_csv([[*r, cell] for r, cell in zip(rows, cells, strict=True)]).encode()


def team(name, number, work=CORRECT):
    return {f"{name}_{number}_assignsubmission_file/{NAME}.py": work}


def recipient(path):
    """The participant whom Moodle's importer would give this file to."""
    folder, file = path.split("/")
    _, number, *plugin = folder.split("_", 4)
    assert (plugin, file) == (["assignsubmission", "file", ""], "feedback.html")
    return number


@pytest.mark.parametrize("export", gradebooks.BUILDERS.values())
def test_a_github_login_matches_no_id_of_the_schools(join, export):
    logins = ["student1", "0042002", "4003", "51003", "student-four"]
    download = made.classroom({person(n, username=u): CORRECT for n, u in enumerate(logins)})
    joined = join(download, export([1, 2, 3, 4]), added=["student2"])
    assert not joined.rows
    assert all("GitHub login" in why for why in joined.unmatched.values())
    fourth = "51004" if export is gradebooks.moodle else "student4"
    settled = join(download, export([1, 2, 3, 4]), {"student1": fourth})
    assert list(settled.rows) == ["student1"]


def test_classroom_goes_by_email_where_the_gradebook_has_it(join):
    work = {
        person(1, username="x", last="Renamed"): CORRECT,
        person(2, email="a@b.example"): CORRECT,
    }
    assert join(made.classroom50(work), gradebooks.moodle([1, 2])).rows == {"x": "51001"}


def test_a_students_number_is_not_someone_elses_login(join):
    people = [person(1, sid="S1", username="7001"), person(2, sid="", username="7002"), 3]
    work = [person(8, sid="7001"), person(2, sid="7002", email="a@b.example"), 3]
    joined = join(made.gradescope(dict.fromkeys(work, CORRECT)), gradebooks.canvas(people))
    assert joined.rows == {"7002": "4002", "0042003": "4003"}


def test_a_username_is_not_someone_elses_number(join):
    download = made.blackboard({person(8, username="0042001"): CORRECT, 2: CORRECT})
    assert join(download, gradebooks.blackboard([1, 2])).rows == {"student2": "student2"}


def test_numbers_that_students_typed_into_gradescope(join):
    work = [
        person(8, first="Other", sid="0042001"),
        person(2, first="\u5b66\u751f", last="\u4e8c", email="a@b.example"),
        person(3, sid="0"),
        person(4, sid="0"),
    ]
    joined = join(made.gradescope(dict.fromkeys(work, CORRECT)), gradebooks.canvas([1, 2, 3, 4]))
    assert joined.rows == {"0042002": "4002", "0 (1)": "4003", "0 (2)": "4004"}
    assert "has the number of One, Student" in joined.unmatched["0042001"]


def test_files_named_by_an_id_of_unknown_kind(join):
    people = [1, 2, 3, 4, person(5, sid="004006"), 6, 7, 8]
    named = ["0042001", "42002", "0042008", "student3", "Four Student", "4006", "4007"]
    joined = join({f"{name}.py": CORRECT for name in named}, gradebooks.canvas(people))
    assert sorted(joined.rows.values()) == ["4001", "4002", "4003", "4004", "4008"]
    assert re.search("4006.* or .*4005", joined.unmatched["4006"])
    assert "another kind of id" in joined.unmatched["4007"]


def test_a_blackboard_groups_name_is_not_a_username(join):
    download = made.blackboard({2: CORRECT})
    stem = f"{made.TITLE}_student1_attempt_2031-03-04-21-17-45"
    download |= {f"{stem}.txt": "Name: student1\n", f"{stem}_{NAME}.py": CORRECT}
    assert join(download, gradebooks.blackboard([1, 2])).rows == {"student2": "student2"}


CANVAS_PEOPLE = [
    ("\xc9l\xe8ve-Un", "Zo\xe9", "\xe9l\xe8veunzo\xe9"),
    ("M\xfcster", "Sch\xfcler", "msterschler"),
    ("\xd6bung", "Sch\xfcler", "oebungschueler"),
    ("O'Example", "Student Middle", "oexamplestudent"),
    ("Example", "Student", "examplestudentmiddlename"),
    ("Ex", "Student", "exnickname"),
    ("Sample", "Student", "formerstudent"),
    ("Sample", "Pupil", "pupil_sample"),
    ("\u5b66", "\u751f", "\u5b66\u751f"),
    (
        "\u091b\u093e\u0924\u094d\u0930",
        "\u090f\u0915",
        "\u091b\u093e\u0924\u094d\u0930\u090f\u0915",
    ),
    ("Teamless", "Student", "teamlessstudent"),
]
CANVAS_GROUPS = [
    ("One", "Student", "slopeseekers"),
    ("Two", "Student", "teamtwo"),
    ("Three", "Student", "threesgroup"),
    ("Four", "Student", "fourandtwo"),
    ("Ee", "Lo", "slopeseekers2"),
    ("Six", "Student", "7"),
    ("\u5b66", "\u751f", "\u7b2c\u4e00\u7ec4"),
]


def test_canvas_groups_are_flagged_and_people_are_not(join):
    cases = dict(enumerate(CANVAS_GROUPS + CANVAS_PEOPLE, 4001))
    people = [person(n - 4000, last=last, first=first) for n, (last, first, _) in cases.items()]
    download = {f"{name}_{n}_88{n}_{NAME}.py": CORRECT for n, (*_, name) in cases.items()}
    joined = join(download, gradebooks.canvas(people))
    assert joined.rows == {str(n): str(n) for n in cases}
    assert [case for n, case in cases.items() if str(n) in joined.flagged] == CANVAS_GROUPS


def test_a_moodle_group_never_takes_the_row_with_its_number(join):
    groups = {1: "Student Union", 2: "Student Union", 3: "R&D_2", 4: "Student Four"}
    download = team("Student Union", 51003) | team("RD 2", 51001) | team("Student Four", 51004)
    joined = join(download | team("Student Body", 51002), worksheet(groups))
    assert not joined.rows and len(joined.flagged) == 4
    assert not any(each.feedback_name for each in joined.work.values())
    joined = join(download, worksheet(groups), {"51003": "51001"})
    assert recipient(joined.work["51003"].feedback_name) == "51001"
    [flag] = joined.work["51003"].flags
    assert "Student Two" in flag and "Student One" not in flag


def test_moodle_without_a_column_of_groups(join):
    people = [person(1, first="Nickname"), 2, person(3, first="Participant", last="")]
    download = team("Student One", 51001) | team("Team Two", 51002) | team("Participant", 51003)
    joined = join(download | team("Slope Seekers", 88), gradebooks.moodle(people))
    assert (list(joined.rows), joined.flagged) == (["51003", "51001"], {"51002", "88"})


def test_older_moodle_gives_each_member_a_copy(join):
    download = team("Team A-Student One", 51001) | team("Team A-Student Two", 51002)
    joined = join(download, worksheet({1: "Team A", 2: "Team A"}))
    assert (joined.rows, joined.flagged) == ({"51001": "51001", "51002": "51002"}, set())


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.text("a_7/\\.~ \xe9", max_size=12))
def test_no_name_sends_moodles_feedback_elsewhere(join, name):
    export = gradebooks.moodle([person(1, first=name, last="")])
    address = join(team("Participant", 51001), export).work["51001"].feedback_name
    assert recipient(address) == "51001" and address[0] not in ".~"


def test_each_page_goes_back_to_the_row_that_got_its_mark(tmp_path):
    download = team("Slopes", 51003, HALVED) | team("Intercepts", 51001) | team("Residuals", 51002)
    groups = {1: "Slopes", 2: "Slopes", 3: "Intercepts", 4: "Intercepts", 5: "Residuals"}
    overrides = "student,roster_id,reason\n51003,student2@example.edu,a\n51001,51004,b\n"
    write(tmp_path, {"class": download, "sheet.csv": worksheet(groups), "o.csv": overrides})
    command = "grade", NAME, "class", "--out", "out", "--course", REPO
    assert grader(*command, cwd=tmp_path).returncode == 0
    assert not (tmp_path / "out/feedback.zip").exists()
    run = grader(*command, "--gradebook", "sheet.csv", "--overrides", "o.csv", cwd=tmp_path)
    with zipfile.ZipFile(tmp_path / "out/feedback.zip") as archive:
        pages = {recipient(name): archive.read(name) for name in archive.namelist()}
    assert {number: b"exactly half" in page for number, page in pages.items()} == {
        "51002": True,
        "51004": False,
    }
    assert "group Slopes" in run.stdout


@pytest.mark.parametrize(
    "pair",
    [
        ("\u092e\u093e\u0932\u093e", "\u092e\u0940\u0932\u093e"),
        ("\u0e21\u0e32\u0e25\u0e35", "\u0e21\u0e32\u0e25\u0e34"),
        ("\u062d\u064e\u0633\u064e\u0646", "\u062d\u064f\u0633\u0646"),
        ("\u304b\u304f", "\u304c\u304f"),
        ("H\u1ecdc", "H\u1ed1c"),
    ],
    ids=["Hindi", "Thai", "Arabic", "Japanese", "Vietnamese"],
)
def test_names_that_differ_by_a_mark_are_two_people(join, pair):
    one, two = (person(n, last=last) for n, last in enumerate(pair, 1))
    download = made.brightspace({one: CORRECT, 3: CORRECT})
    assert join(download, gradebooks.canvas([one, two, 3])).rows["61001"] == "4001"
    assert list(join(download, gradebooks.canvas([two, 3])).unmatched) == ["61001"]


def test_accents_may_be_left_off_unless_two_rows_then_fit(join):
    roster = [person(n, last=last) for n, last in enumerate(["\xc9l\xe8ve", "B\xe0", "B\xe1"], 1)]
    download = made.brightspace({person(1, last="Eleve"): CORRECT, person(2, last="Ba"): CORRECT})
    assert join(download, gradebooks.canvas(roster)).rows == {"61001": "4001"}


def test_a_typed_number_is_doubted_when_the_name_or_email_is_anothers(join):
    work = [person(1, sid="0042002", email="a@b.example"), person(3, last="", sid="0042004"), 5]
    joined = join(made.gradescope(dict.fromkeys(work, CORRECT)), gradebooks.canvas(range(1, 6)))
    assert joined.rows == {"0042005": "4005"}
    assert "name fits One, Student" in joined.unmatched["0042002"]
    assert "email fits Three, Student" in joined.unmatched["0042004"]


def test_words_run_together_are_the_same_name(join):
    typed = [person(1, first="Xue Sheng", last="Yee"), person(2, first="\u751f", last="\u5b66")]
    roster = [person(1, first="Xuesheng", last="Yi"), person(2, first="\u5b66\u751f", last="")]
    joined = join(made.gradescope(dict.fromkeys(typed, CORRECT)), gradebooks.canvas(roster))
    assert list(joined.rows.values()) == ["4001", "4002"]
    export = worksheet({person(1, last="D'Example"): "Slopes"})
    assert join(team("Slopes-Student DExample", 51001), export).rows == {"51001": "51001"}


def test_a_student_number_before_a_year_is_no_canvas_id(tmp_path):
    term = Term(tmp_path)
    term.hand_in(one_2_2031_sums=RIGHT, two_1_2031_sums=BAD_DOUBLE)
    term.write({"export.csv": export({"one": "", "two": ""})})
    term.grade("--gradebook", "export.csv")
    assert term.gradebook() == {"one": "100.00", "two": "60.00"}
