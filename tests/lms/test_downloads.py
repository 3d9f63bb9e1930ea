"""Each system's bulk download, read as it comes. Every person and id is made up."""

import os
import unicodedata
import zipfile
from dataclasses import replace
from datetime import datetime, timezone

import downloads as made
import pytest
from downloads import TIME, inside, person, zip_bytes, zipped
from hypothesis import given
from hypothesis import strategies as st
from support import CORRECT, NAME, REPO, solution, write

from grader.course.assignment import load_assignment
from grader.errors import InputError, NeedsAttention
from grader.lms import entries
from grader.lms.download import read_download
from grader.lms.reading import read_local_stamp
from grader.lms.systems import blackboard, brightspace, canvas, gradescope, moodle
from grader.submissions.choose import choose_work
from grader.submissions.fingerprint import fingerprint
from grader.submissions.model import IdKind

ASSIGNMENT = load_assignment(REPO, NAME)
LIMITS = ASSIGNMENT.config.limits
PY = f"{NAME}.py"
WRONG = solution(mse="return 0")
OTHER = "".join(f"def {name}(x):\n    return x\n" for name in ("mse", "ridge", "fold", "scale"))


@pytest.fixture
def read(tmp_path_factory):
    """Read a path, a zip's bytes, or {name: content} written as a zip or as a folder."""

    def read(files, as_zip=True, **options):
        folder, path = tmp_path_factory.mktemp("download"), files
        if isinstance(files, dict) and not as_zip:
            path = write(folder / "class", files)
        elif isinstance(files, dict | bytes):
            path = folder / "class.zip"
            path.write_bytes(zip_bytes(files) if isinstance(files, dict) else files)
        (folder / "scratch").mkdir()
        return read_download(path, folder / "scratch", ASSIGNMENT, **options)

    return read


def by_id(download):
    return {submission.student: submission for submission in download.submissions}


def code(submission, **changes):
    return choose_work(replace(submission, **changes), ASSIGNMENT).code.decode()


def names(submission):
    return sorted(choose_work(submission, ASSIGNMENT).files)


SYSTEMS = {
    "canvas": (made.canvas, "Canvas", "canvas"),
    "moodle": (made.moodle, "Moodle", "participant"),
    "moodle 3": (lambda s: made.moodle(s, "_/"), "Moodle", "participant"),
    "moodle flat": (lambda s: made.moodle(s, "_"), "Moodle", "participant"),
    "blackboard": (made.blackboard, "Blackboard", "username"),
    "brightspace": (made.brightspace, "Brightspace", "brightspace"),
    "brightspace flat": (lambda s: made.brightspace(s, " - "), "Brightspace", "brightspace"),
    "brightspace tight": (lambda s: made.brightspace(s, "- ", "- "), "Brightspace", "brightspace"),
    "gradescope": (made.gradescope, "Gradescope", "sid"),
    "classroom": (made.classroom, "GitHub Classroom", "username"),
    "plain": (made.plain, "folder", "username"),
}


@pytest.mark.parametrize("wrapped", [False, True])
@pytest.mark.parametrize("as_zip", [False, True])
@pytest.mark.parametrize("layout", SYSTEMS)
def test_each_system_with_namesakes_helpers_exports_and_strays(read, layout, as_zip, wrapped):
    build, system, key = SYSTEMS[layout]
    accented = unicodedata.normalize("NFD", "\xc9l\xe8ve")
    people = [person(1), person(2, last="One"), person(3, first=accented, last="\u5b66\u751f")]
    work = [{PY: CORRECT, "my_util.py": "a = 1"}, WRONG, made.otter_export(CORRECT)]
    files = build(dict(zip(people, work, strict=True)))
    files |= {"notes.txt": "to do", ".DS_Store": "", "__MACOSX/._a": ""}
    download = read(inside("week 3/all", files) if wrapped else files, as_zip)
    found = by_id(download)
    assert (download.system, download.is_class) == (system, True)
    assert set(found) == {getattr(who, key) for who in people}
    one, two, three = (found[getattr(who, key)] for who in people)
    assert (code(one), code(two), code(three)) == (CORRECT, WRONG, CORRECT)
    assert {PY, "my_util.py"} <= set(names(one))
    assert not any(s.flags for s in found.values())
    assert unicodedata.is_normalized("NFC", three.name)
    assert all(path.is_absolute() for s in found.values() for _, path in s.parts)
    strays = [name for name, why in download.unused if "index" not in why and "receipt" not in why]
    assert strays == ["week 3/all/" * wrapped + "notes.txt"]


@pytest.mark.parametrize("layout", [name for name in SYSTEMS if name != "plain"])
def test_a_class_of_one(read, layout):
    build, system, key = SYSTEMS[layout]
    download = read(build({1: CORRECT}))
    assert (download.system, list(by_id(download))) == (system, [getattr(person(1), key)])


@pytest.mark.parametrize(
    "files",
    [
        {PY: CORRECT, "util.py": "a = 1", "plot.py": "b = 1", "data/a.csv": ""},
        {PY: CORRECT, f"{NAME} (1).py": WRONG, f"backup/{PY}": WRONG, "try.py": WRONG},
        {f"hw/src/{PY}": CORRECT, f"hw/tests/test_{PY}": "a = 1", "hw/lib/util.py": "a = 1"},
        {PY: CORRECT, "tries/a.py": WRONG, "tries/b.py": WRONG},
        {PY: CORRECT, "data/run_1_500_steps.csv": ""},
        {"a.py": CORRECT, "b.py": WRONG, "__zip_filename__": "x"},
        {},
    ],
)
def test_one_students_zip_is_no_class(read, files):
    download = read(files)
    assert (download.is_class, list(by_id(download))) == (False, ["class"])


@pytest.mark.parametrize("as_zip", [False, True])
def test_a_flat_class(read, as_zip):
    files = {"one.py": CORRECT, "two.zip": zip_bytes({PY: WRONG}), "three.pdf": "", "marks.csv": ""}
    download = read(files, as_zip)
    assert set(by_id(download)) == {"one", "two", "three"}
    assert [name for name, _ in download.unused] == ["marks.csv"]


def test_otter_exports_name_nobody_and_give_no_time(read):
    download = read(made.otter({1: CORRECT, 2: WRONG}))
    assert download.system == "Otter"
    assert [(bool(s.flags), s.time) for s in download.submissions] == [(True, None)] * 2


def test_the_staffs_own_files_are_ignored(read, tmp_path):
    ours = {"runs/out/code/a.py": CORRECT, "student1/over.csv": ""}
    write(tmp_path, made.plain({1: CORRECT}) | ours)
    download = read(tmp_path, ignore=[tmp_path / "runs/out", tmp_path / "student1/over.csv"])
    assert [names(s) for s in download.submissions] == [[PY]]
    assert not download.unused


def test_canvas_names(read):
    uuid = "0a1b2c3d-0000-4000-8000-0123456789ab"
    files = [f"one_LATE_4001_880001_{NAME}-2.py", f"one_LATE_4001_880002_util-{uuid}.py"]
    files += [f"two_late_4002_880003_2031_100_{PY}", f"team_7_4030_880004_{PY}"]
    files += [f"LATE_anon_Qx7bK_880005_{PY}", "five_4005_text.html"]
    files += [f"six_student4006_question_61_880006_{PY}"]
    found = by_id(read(dict.fromkeys(files, CORRECT)))
    late = {"4001": True, "4002": True, "4030": False, "anon_Qx7bK": True, "4005": False}
    assert {id_: s.late for id_, s in found.items()} == late | {"4006": None}
    assert names(found["4001"]) == [PY, "util.py"]
    assert {id_ for id_, s in found.items() if s.flags} == {"4002", "4030", "anon_Qx7bK"}
    assert not found["anon_Qx7bK"].ids
    with pytest.raises(NeedsAttention, match="text.html"):
        code(found["4005"])


def test_the_roster_settles_a_canvas_name_that_ends_in_a_number(read):
    files = {f"team_700_4030_880004_{PY}": CORRECT}
    [team] = read(files, roster_ids=["4030"]).submissions
    assert (team.student, team.name, team.flags) == ("4030", "team_700", ())
    [team] = read(files, roster_ids=["4030", "700"]).submissions
    with pytest.raises(NeedsAttention, match="700 or 4030"):
        code(team)


def test_moodle_without_a_worksheet(read):
    files = made.moodle({1: CORRECT}, "_/") | {
        "Student One_51001_assignsubmission_onlinetext_/onlinetext.html": "",
        f"Participant_51002_assignsubmission_file/{PY}": CORRECT,
        f"Team A_88_assignsubmission_file/{PY}": CORRECT,
        f"Default group_assignsubmission_file/{PY}": CORRECT,
    }
    found = by_id(read(files))
    assert not any(submission.feedback_name for submission in found.values())
    assert (found["51002"].name, found["51002"].ids) == ("", ((IdKind.PARTICIPANT, "51002"),))
    assert {id_ for id_, s in found.items() if s.flags} == {"88", "Default group"}


def test_blackboard_takes_names_from_the_receipt(read):
    people = {person(1, username="s_one"): {PY: CORRECT, "a b.py": "a = 1"}, 2: CORRECT}
    files = made.blackboard(people, title="HW_1")
    receipt, _, stored, other, _ = files
    files[stored.replace(" ", "20")] = files.pop(stored)
    forged = f"Name: Student Two (student2)\nFiles:\n\tOriginal filename: x\n\tFilename: {stored}\n"
    text = files[receipt].replace("Comments:\n", "Comments:\n" + forged)
    files[receipt] = text.replace("_a b.py", "_a20b.py").replace("\n", "\r\n")
    del files[other]
    files["HW_1_Team A_attempt_2031-03-04-21-17-45.txt"] = "Name: Team A\n"
    found = by_id(read(files))
    assert set(found) == {"s_one", "student2", "Team A"}
    assert (found["s_one"].name, found["s_one"].time) == ("Student One", TIME)
    assert names(found["s_one"]) == ["a b.py", PY]
    assert found["Team A"].flags and not found["Team A"].ids


@pytest.mark.parametrize("layout", ["blackboard", "brightspace", "brightspace flat"])
def test_several_attempts(read, layout):
    time = datetime(2031, 3, 4, 13, 15)
    importing = "import work\n"
    attempts = [
        [WRONG, WRONG, CORRECT],
        [{"first try.py": WRONG}, {"final.py": CORRECT}],
        [{PY: CORRECT, "util.py": "a = 1"}, {"util.py": "a = 2"}],
        [{PY: "import wrok", "work.py": CORRECT}, {PY: importing}],
    ]
    students = {person(n, time=time): work for n, work in enumerate(attempts, 1)}
    download = read(SYSTEMS[layout][0](students))
    one, two, three, four = download.submissions
    assert (code(one), code(two), code(three), one.time) == (CORRECT, CORRECT, CORRECT, time)
    assert choose_work(three, ASSIGNMENT).files["util.py"] == b"a = 2"
    assert "work.py" in names(four)
    assert [bool(s.flags) for s in download.submissions] == [False, False, True, True]
    replaced = [name for name, why in download.unused if "later attempt" in why]
    assert len(replaced) == 5
    with pytest.raises(NeedsAttention, match="not among its files"):
        code(one, chosen=replaced[0])


def test_brightspace_usernames_and_other_languages(read):
    stem = "61001-7733 - student1 Student One - "
    files = {
        f"{stem}{day} mars 2031 21 h 17/{PY}": work for day, work in [(9, WRONG), (10, CORRECT)]
    }
    [one] = read(files, roster_ids=["#student1"]).submissions
    assert (one.name, one.ids, one.time) == ("Student One", ((IdKind.USERNAME, "student1"),), None)
    assert one.feedback_name.startswith(stem)
    with pytest.raises(NeedsAttention, match="different answers"):
        code(one)
    assert code(one, chosen=list(files)[1]) == CORRECT


METADATA = """\
submission_1:
  :submitters:
  - :name: !binary |-
      U3R1ZGVudCBPbmU=
    :sid: 0123
  - :name: Student Two
    :sid:
    :email: a/b@example.edu
  :created_at: &1 2031-03-04 13:17:45.000000000 -08:00
  :results:
    output: 'text
      ...

'
  :history:
  - :created_at: 2031-03-01 04:40:03.918002000 Z
    :submitters:
    - :name: Student Nine
...
submission_2:
  :submitters: [
submission_3:
  :submitters:
  - :sid: '3'
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_gradescope_metadata(read, ending):
    files = {f"submission_{n}/{PY}": CORRECT for n in (1, 2, 4)}
    found = by_id(read(files | {"submission_metadata.yml": METADATA.replace("\n", ending)}))
    assert set(found) == {"0123", "a_b@example.edu", "submission_2", "3", "submission_4"}
    assert (found["0123"].name, found["0123"].ids) == ("Student One", ((IdKind.SIS, "0123"),))
    assert found["0123"].time == TIME.replace(tzinfo=timezone.utc)
    assert found["0123"].parts == found["a_b@example.edu"].parts
    assert found["submission_2"].flags and found["3"].problem


def test_two_students_with_one_id_stay_apart(read):
    found = by_id(read(made.gradescope({person(n, sid="7"): CORRECT for n in (1, 2)})))
    assert set(found) == {"7 (1)", "7 (2)"}
    assert all(submission.flags for submission in found.values())


def test_classroom_with_its_grades_file(read):
    files = {f"hw-1-{who}/{n}": CORRECT for who in ("s-one", "team") for n in (PY, ".git/HEAD")}
    files["grades.csv"] = (
        "github_username,roster_identifier,student_repository_name,submission_timestamp\n"
        "two,two@example.edu,hw-1-team,2031-03-04 21:17:45 UTC\nthree,,hw-1-team,\n"
    )
    found = by_id(read(files))
    assert set(found) == {"s-one", "two", "three"}
    assert found["two"].ids == ((IdKind.GITHUB, "two"), (IdKind.EMAIL, "two@example.edu"))
    assert found["s-one"].ids == ((IdKind.GITHUB, "s-one"),)
    assert found["two"].time == TIME.replace(tzinfo=timezone.utc)


@pytest.mark.parametrize(
    "pattern",
    [
        "{who}_12_4400_{file}",
        "{who}_2031_10{n}_{file}",
        "{who}_2031_2031030{n}_{file}",
        "{who}_12_440_2031_{file}",
        "{who}_LATE_12_440_{file}",
    ],
)
def test_numbers_that_only_look_like_canvas(read, pattern):
    work = {"uno": CORRECT, "dos": WRONG, "tres": CORRECT}
    files = {pattern.format(who=who, n=n, file=PY): work[who] for n, who in enumerate(work)}
    files[pattern.format(who="uno", n=0, file="util.py")] = "a = 1"
    download = read(files | {"cuatro.py": WRONG})
    assert download.system == "folder"
    assert {s.student: code(s) for s in download.submissions} == work | {"cuatro": WRONG}
    assert len(by_id(download)["uno"].parts) == 2
    assert not any(submission.ids for submission in download.submissions)


@pytest.mark.parametrize(
    ("pattern", "count"),
    [
        ("stat_240_555000{n}_{file}", 2),
        ("lab_3_193000000{n}_{who}.py", 2),
        ("lab_2031_193000000{n}_{who}_{file}", 3),
    ],
)
def test_a_class_is_not_one_canvas_user(read, pattern, count):
    people = enumerate(("uno", "dos", "tres")[:count])
    download = read({pattern.format(n=n, who=who, file=PY): CORRECT for n, who in people})
    assert (download.system, len(download.submissions)) == ("folder", count)


@pytest.mark.parametrize("files", [[PY, "v1.py", "v2.py"], ["mine.py", "copy.py"]])
def test_one_canvas_user_may_send_several_answers(read, files):
    assert list(by_id(read(made.canvas({1: dict.fromkeys(files, CORRECT)})))) == ["4001"]


@pytest.mark.parametrize(
    "pattern",
    ["lab_12_440_{}.py", "stats_lab_sent_2031-03-04-21-17-45_{}.py", "un.{}.py", "un.{}"],
)
def test_names_that_differ_only_at_the_end(read, pattern):
    files = {pattern.format(who): CORRECT for who in ("uno", "dos", "tres")}
    assert len(read(files, as_zip=False).submissions) == 3


def test_one_students_files_of_several_kinds_stay_together(read):
    files = {"uno.py": CORRECT, "uno.html": CORRECT, "uno.bak": WRONG, "uno.pages": "x"}
    assert set(by_id(read(files | {"dos.py": WRONG}, as_zip=False))) == {"uno", "dos"}


@pytest.mark.parametrize("layout", ["canvas", "moodle", "moodle flat", "blackboard", "brightspace"])
def test_one_id_under_two_names(read, layout):
    build, _, key = SYSTEMS[layout]
    other = person(1, last="Other", time=datetime(2031, 3, 5))
    respelt = person(2, last="TW\xd3", time=datetime(2031, 3, 5))
    work = {1: CORRECT, other: WRONG, 2: CORRECT, respelt: {"a.csv": ""}, 3: CORRECT, 4: CORRECT}
    found = by_id(read(build(work)))
    whole = {getattr(person(number), key) for number in (2, 3, 4)}
    apart = [submission for student, submission in found.items() if student not in whole]
    assert whole < set(found)
    assert sorted(map(code, apart)) == sorted([CORRECT, WRONG])
    assert all("different names" in s.flags[0] and not s.feedback_name for s in apart)


def test_a_brightspace_group_is_one_whoever_handed_in(read):
    stems = [
        "Team A - Student One - Mar 4, 2031 917 PM",
        "Team A - Student Two- Mar 5, 2031 917 PM",
    ]
    files = {f"88-7733 - {s}/{PY}": work for s, work in zip(stems, (WRONG, CORRECT), strict=True)}
    [team] = read(files).submissions
    assert (code(team), team.feedback_name) == (CORRECT, f"88-7733 - {stems[1]}/feedback.html")


def test_canvas_members_graded_one_by_one_share_a_file(read):
    files = {f"{name}_400{n}_880001_{PY}": CORRECT for n, name in enumerate(("uno", "dos"))}
    assert set(by_id(read(files))) == {"4000", "4001"}


def test_canvas_groups_without_a_gradebook(read):
    called = ["teamslope", "projectgroup3", "gruppeb", "whiteamy", "onestudent"]
    files = {f"{name}_400{n}_88000{n}_{PY}": CORRECT for n, name in enumerate(called)}
    assert {s.name for s in read(files).submissions if s.flags} == set(called[:3])


def test_utf8_names_in_a_zip_that_does_not_say_so(read):
    data = zip_bytes(made.moodle({person(1, first="XX"): CORRECT}))
    [one] = read(data.replace(b"XX One", "\xc9 One".encode())).submissions
    assert one.name == "\xc9 One"


def encrypted(data, count=-1):
    header = data[data.index(b"PK\1\2") :][:8]
    return data.replace(header + b"\0", header + b"\1", count)


CLASS = zip_bytes(made.canvas(dict.fromkeys((1, 2, 3), CORRECT)))


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (CLASS[:-200], "damaged"),
        (b"<html>Please log in</html>", "not a zip"),
        (CLASS.replace(b"PK\3\4", b"PK\0\0"), "damaged"),
        (encrypted(CLASS), "encrypted"),
        (made.canvas({n: {"ridge.py": OTHER} for n in range(40)}), "another assignment.*ridge.py"),
        (made.plain({n: {"ridge.py": OTHER} for n in range(5)}), "another assignment"),
        ({"submission_metadata.yml": ""}, "names no student"),
    ],
    ids=range(7),
)
def test_bad_input_is_named_in_one_line(read, files, said):
    with pytest.raises(InputError, match=said) as error:
        read(files)
    assert "\n" not in str(error.value)


def test_unfinished_work_under_other_names_is_not_another_assignment(read):
    assert read(made.canvas({n: {"hw.py": "def mse(): pass"} for n in range(5)})).submissions


@pytest.mark.parametrize(
    ("module", "limit", "said"),
    [
        (entries, "MAX_MEMBERS", "lists more than"),
        (entries, "MAX_UNPACKED_GB", "unpacks to over"),
        (gradescope, "MAX_MB", "yml is over"),
    ],
)
def test_the_limits_of_a_download(read, monkeypatch, module, limit, said):
    monkeypatch.setattr(module, limit, 0)
    with pytest.raises(InputError, match=said):
        read(made.gradescope({1: CORRECT}))


@pytest.mark.parametrize("data", [encrypted(CLASS, 1), CLASS.replace(b"PK\3\4", b"PK\0\0", 1)])
def test_one_bad_member_affects_one_student(read, data):
    assert [bool(s.problem) for s in read(data).submissions] == [True, False, False]


def test_bombs_and_paths_stay_within_bounds(tmp_path):
    work = {1: {PY: CORRECT, "a": bytes(51 << 20)}, 2: {"a.zip": b"PK"}, 3: CORRECT}
    work[4] = {PY: CORRECT, "x" * 300: "", "a": "", "a/b": ""}
    path = zipped(tmp_path / "a.zip", made.moodle(work) | {"../out.py": "", f"{tmp_path}/b.py": ""})
    with zipfile.ZipFile(path, "a") as archive, pytest.warns(UserWarning):
        archive.writestr(*made.moodle({4: WRONG}).popitem())
    scratch = write(tmp_path, {"scratch": {}}) / "scratch"
    download = read_download(path, scratch, ASSIGNMENT)
    found = by_id(download)
    for student, said in {"51001": "file_mb", "51002": "damaged", "51004": "different"}.items():
        with pytest.raises(NeedsAttention, match=said):
            code(found[student])
    assert code(found["51003"]) == CORRECT
    assert len(download.unused) == 2
    assert sorted(os.listdir(tmp_path)) == ["a.zip", "scratch"]
    assert sum(file.stat().st_size for file in scratch.iterdir()) < 1 << 20


@pytest.mark.parametrize("as_zip", [False, True])
@pytest.mark.parametrize("build", [made.canvas, made.moodle])
def test_the_staff_choose_a_file(read, build, as_zip):
    files = build({1: {PY: WRONG, "final-1.py": CORRECT, "a.zip": zip_bytes({"hw/b.py": CORRECT})}})
    [one] = read(files, as_zip).submissions
    _, stored, archive = files
    for chosen in (stored, f"C:\\week 3\\{stored}", "HW\\B.py", "a.zip/hw/b.py", "a.zip", archive):
        assert code(one, chosen=chosen) == CORRECT
    assert code(one, chosen=PY) == WRONG
    with pytest.raises(NeedsAttention, match=f"nothing.py.*{PY}"):
        code(one, chosen="nothing.py")


def test_a_fingerprint_follows_what_is_graded(read):
    def of(files, as_zip=True, **changes):
        [one] = read(made.moodle({1: files}), as_zip).submissions
        return fingerprint(replace(one, **changes), LIMITS)

    files = {PY: CORRECT, "lib/a.py": ""}
    assert of(files) == of(files, False) == of(files | {".DS_Store": "x"}, late=True)
    changed = [files | {PY: WRONG}, {PY: CORRECT, "lib/b.py": ""}, {PY: CORRECT}, files]
    assert len({*map(of, changed), of(files, chosen=PY), of(files, problem="x")}) == 6


def test_an_oversized_file_is_not_read_for_its_fingerprint(read, tmp_path):
    with open(tmp_path / "one.py", "wb") as file:
        file.truncate(1 << 40)
    assert fingerprint(read(tmp_path / "one.py").submissions[0], LIMITS)


FILE_NAMES = st.text("ab_ -.(17\xe9\u5b66", min_size=1, max_size=12).map(lambda s: s + ".py")
PEOPLE = st.builds(
    person,
    st.integers(0, 999),
    last=st.text("ab'-\xe9\u5b66 7", min_size=1, max_size=8).map(lambda s: f"O{s}e"),
    username=st.text("ab_.7", min_size=1, max_size=8),
    time=st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1)),
    late=st.booleans(),
)


@given(PEOPLE, FILE_NAMES)
def test_names_are_read_back(who, file):
    work = {who: {file: ""}}
    upload = canvas.parse(*made.canvas(work))[0]
    assert (upload.user, upload.file, upload.late) == (who.canvas, file, who.late)
    found = moodle.parse(*made.moodle(work, "_"))
    assert found.group("name", "number", "file") == (who.name, who.participant, file)
    head, time = f"{made.TITLE}_{who.username}", who.time.replace(microsecond=0)
    parsed = list(map(blackboard.parse, made.blackboard(work)))
    assert parsed == [(head, time, None), (head, time, file)]
    for joint, dash in ((" - ", " - "), (" - ", "- "), ("- ", "- ")):
        found = brightspace.parse(list(made.brightspace(work, joint, dash))[1])
        assert found.group("user", "name", "file") == (who.brightspace, who.name, file)
        assert read_local_stamp(found["time"]) == time.replace(second=0)


PIECES = ["_", "4001", "7", "LATE", "anon", " - ", "-", "a", "\n", "\u0663", "_question_", ".txt"]
PIECES += ["_attempt_2031-13-04-21-17-45", "_assignsubmission_", "Feb 30, 2031 99 PM", "text.html"]


@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_no_name_makes_a_parser_raise(name):
    for parse in (canvas.parse, moodle.parse, blackboard.parse, brightspace.parse):
        parse(name)
    read_local_stamp(name)
