"""From a gradebook export to a file that imports, with nothing else changed."""

import csv
import unicodedata
from datetime import datetime

import gradebooks
import pytest
from downloads import TITLE, person
from filling import ASSIGNMENT, filled, handed_in, notice
from gradebooks import BUILDERS, blackboard, brightspace, canvas, marks, moodle, rows_of, to_csv
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import InputError
from grader.lms.fill import fill
from grader.lms.gradebook_file import read_gradebook
from grader.lms.match import find_rows, match
from grader.lms.ownership import ColumnState, after_export, same_mark
from grader.spreadsheets import table

each_system = pytest.mark.parametrize("build", BUILDERS.values())


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("gradebook") / "export.csv"

    def read(content, column=None, points=None):
        path.write_bytes(content)
        return read_gradebook(path, ASSIGNMENT, column, points)

    return read


def keys(matching):
    return {student: row.key for student, row in matching.rows.items()}


@each_system
def test_only_the_target_cells_change(read, build):
    before = {1: "", 2: "Needs Grading", 3: "EX", 4: "12.25", 5: "", 6: "3.00", 7: "B+"}
    scores = {1: 86, 2: 0, 3: 50, 4: 50, 5: None, 7: 50, 8: 50}
    result = filled(read(build(before, points=25)), scores)
    assert result.content == build(before | {1: "21.50", 2: "0.00"}, points=25)
    assert not notice(result, "scaled from 100 to 25 points").needs_action
    kept = notice(result, "--replace-marks")
    assert kept.needs_action and "12.25 in the gradebook, 12.50 from the grader" in kept.items[0]
    assert len(kept.items) == 2
    for words, who in {"Excused": "Three", "No score": "Five", "Did not submit": "Six"}.items():
        (item,) = notice(result, words).items
        assert who in item
    assert "roster_id" in notice(result, "Not matched to the roster").items[0]


class Term:
    """One column through several exports and runs. Marks are given for students 1, 2, ..."""

    def __init__(self, read, build):
        self.read, self.build, self.sheets, self.exports = read, build, ColumnState(), 0

    def export(self, *cells):
        self.book, self.exports = self.read(self.build(dict(enumerate(cells, 1)))), self.exports + 1
        self.sheets, self.typed_back = after_export(self.sheets, self.book, str(self.exports))
        return self

    def run(self, *scores, replace=False):
        result = filled(self.book, dict(enumerate(scores, 1)), self.sheets.own, replace)
        self.sheets.offer(result.written)
        return list(marks(result.content).values())


@each_system
def test_a_regrade_changes_only_the_graders_own_marks(read, build):
    term = Term(read, build)
    term.export("", "", "", "").run(80, 70, 60, 50)
    term.run(81, 71, 61, 51)
    # The first file was imported. Then Two's mark was changed by hand, to the one that One has.
    term.export("80.00000", "80", "EX", "50")
    assert term.run(90, 90, 90, 90) == ["90.00", "80", "EX", "90.00"]
    assert term.run(90, 90, 90, 90, replace=True) == ["90.00", "90.00", "EX", "90.00"]


def test_a_number_that_was_offered_and_never_imported_is_a_persons(read):
    term = Term(read, canvas)
    term.export("", "", "").run(80, 70, 60)
    assert term.export("80", "", "").run(75, 70, 60) == ["80", "70.00", "60.00"]


@pytest.mark.parametrize("typed", [("80", "71", "72", "73", "80"), ("80", "80", "80", "", "")])
def test_marking_by_hand_that_agrees_with_some_of_an_offer_is_no_import(read, typed):
    term = Term(read, canvas)
    term.export(*[""] * 5).run(*[80] * 5)
    assert term.export(*typed).run(*[40] * 5) == [cell or "40.00" for cell in typed]


def test_an_import_is_known_after_a_copy_of_the_old_export_or_another_sections(read):
    term = Term(read, lambda cells: canvas({n: c for n, c in cells.items() if c is not None}))
    term.export("", "").run(80, 70)
    term.export("", "").run(75, 65)
    term.export(None, None, "", "").run(75, 65, 60, 50)
    assert term.export("80", "70").run(10, 20) == ["10.00", "20.00"]
    assert term.export(None, None, "60", "50").run(10, 20, 30, 40) == ["30.00", "40.00"]


def test_an_earlier_mark_of_the_graders_that_is_typed_back_is_a_persons(read):
    term = Term(read, canvas)
    term.export("", "", "").run(80, 70, 60)
    term.export("80", "70", "60").run(75, 65, 55)
    assert term.export("80", "65", "55").run(74, 64, 54) == ["80", "64.00", "54.00"]
    assert term.typed_back == {"4001"}


def test_a_persons_mark_stays_theirs_when_the_grader_comes_to_agree(read):
    term = Term(read, canvas)
    term.export("95", "").run(80, 70)
    term.export("95", "70").run(95, 70)
    assert term.export("95", "70").run(90, 60) == ["95", "60.00"]


def test_a_regrade_that_was_not_imported_leaves_the_marks_the_graders(read):
    term = Term(read, canvas)
    term.export("", "", "").run(80, 70, 60)
    term.export("80", "70", "60").run(75, 65, 60)
    assert term.export("80", "70", "60").run(75, 65, 50) == ["75.00", "65.00", "50.00"]


@given(
    st.lists(
        st.tuples(st.sampled_from(["run", "import", "type"]), st.integers(0, 3), st.integers(0, 9))
    )
)
def test_an_imported_class_is_regraded_and_a_typed_mark_is_not(read, steps):
    """The TA exports before each run. Only the first student's mark is ever typed."""
    term, cells, offer, is_typed = Term(read, canvas), [""] * 4, None, False
    known = []
    for number, (step, mark, shift) in enumerate(steps[:12]):
        if step == "run":
            # No two runs give the others the same marks, so an import always shows.
            scores = [mark, *[10 * number + shift] * 3]
            offer = term.export(*cells).run(*scores)
            assert [float(cell) for cell in offer[1:]] == scores[1:]
            assert not is_typed or offer[0] == cells[0]
        elif step == "import" and offer:
            # To type what a cell is known to hold leaves no trace.
            cells, offer, known = offer, None, [cells[0], offer[0]]
        elif step == "type" and not any(same_mark(str(mark), each) for each in known):
            cells, offer, is_typed = [str(mark), *cells[1:]], None, True


def test_a_mark_behind_needs_grading_is_kept(read):
    export = blackboard({1: "Needs Grading(40.00)"})
    assert filled(read(export), {1: 90}).content == export


def test_moodle_locks_and_drafts(read):
    export = moodle([1]).replace(b",Yes,", b",No,")
    result = filled(read(export), {1: 90}, replace=True)
    assert result.content == export and notice(result, "Locked")
    draft = moodle([1]).replace(b"Submitted for grading", b"Draft (not submitted)")
    assert notice(filled(read(draft), {1: 90}), "draft")


CELLS = st.text('ab,;"\t\r\n θ\u2028', max_size=8)


@given(
    notes=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4),
    delimiter=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be"]),
    quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    mark=st.sampled_from(".,"),
    last=st.booleans(),
)
def test_the_dialect_survives(read, notes, delimiter, ending, encoding, quoting, mark, last):
    def export(cell):
        rows = [["Identifier", "Online text", "Grade", "Maximum grade", "Last modified (grade)"]]
        rows += [
            [f"Participant {n}", before, cell, f"25{mark}00", after]
            for n, (before, after) in enumerate(notes)
        ]
        dialect = {"delimiter": delimiter, "quoting": quoting, "lineterminator": "\r\n"}
        text = ending.join(to_csv([row], **dialect)[:-2] for row in rows)
        return (text + ending * last).encode(encoding)

    book = read(export(""))
    matching = match(book, [handed_in(row.key) for row in book.rows], {})
    result = fill(book, matching, dict.fromkeys(matching.rows, 86), 100)
    assert result.content == export(f"21{mark}50")


@pytest.mark.parametrize("build", [canvas, blackboard, brightspace])
@pytest.mark.parametrize(
    "save",
    [
        lambda rows: to_csv(rows, delimiter="|").encode(),
        lambda rows: to_csv(rows).encode("cp1252"),
        lambda rows: "\n".join(", ".join(f'"{c.strip()}"' for c in row) for row in rows).encode(),
        lambda rows: ("sep=,\n" + to_csv(rows)).encode(),
        lambda rows: to_csv([["Autumn marks"], [], *rows]).encode(),
        lambda rows: to_csv([rows[0], [""] * 8, *rows[1:], [""] * 8]).encode(),
        lambda rows: to_csv([["", *row, "", ""] for row in rows]).encode(),
        lambda rows: to_csv([[*map(str.upper, rows[0][:4]), *rows[0][4:]], *rows[1:]]).encode(),
    ],
)
def test_an_export_saved_again_is_made_to_import(read, build, save):
    who = person(1, last="Öne")
    result = filled(read(save(rows_of(build([who])))), {1: 86})
    # Canvas finds its row of points with or without the indent.
    unindented = result.content.replace(b"    Points", b"Points")
    assert rows_of(unindented) == rows_of(build({who: "86.00"}), skipinitialspace=True)
    assert notice(result, "saved again").items


def test_a_row_of_totals_is_no_student(read):
    book = read(brightspace([1]) + b"Total,,,,8.5,,\r\n")
    assert len(book.rows) == 1
    assert "line 3" in notice(filled(book, {1: 1}), "Before you import").items[0]


def test_what_cannot_be_mended_is_said(read):
    swapped = to_csv([[row[1], row[0], *row[2:]] for row in rows_of(canvas([1]))]).encode()
    cut = to_csv([row[:-1] for row in rows_of(brightspace([1]))]).encode()
    tabs = to_csv(rows_of(moodle([1])), delimiter="\t").encode("utf-16")
    for export, words in {swapped: "first", cut: "End-of-Line", tabs: "UTF-16"}.items():
        assert words in notice(filled(read(export), {1: 1}), "Before you import").items[0]


@pytest.mark.parametrize("build", [canvas, blackboard, brightspace])
def test_choosing_the_column(read, build):
    assert read(build([1], title="HW 1: Linear Regression [v2]")).points == 100
    assert read(build([1], other="Linear regression quiz")).points == 100
    two = build([1], title="Linear regression, part 1", other="Linear regression, part 2")
    with pytest.raises(InputError, match="2 columns.*--column.*part 2.*part 1"):
        read(two)
    assert read(two, column="PART 2").points == 10
    with pytest.raises(InputError, match="no columns.*--column.*Essay"):
        read(build([1], title="Essay"))


def test_a_column_by_its_id(read):
    assert read(canvas([1], other=TITLE), column="7300").points == 10
    assert read(blackboard([1], other=TITLE), column="640218").points == 100


@each_system
def test_points_for_a_column_that_includes_other_work(read, build):
    result = filled(read(build([1]), points=40), {1: 50})
    assert marks(result.content) == {"student1": "20.00"}
    assert notice(result, "to 40 points (the column is out of 100)")


@pytest.mark.parametrize(
    ("export", "options", "words"),
    [
        (b"", {}, "is empty"),
        (b"PK\x03\x04", {}, "Save it as CSV"),
        (b"name,mark\nStudent One,3\n", {}, "starts with 'name,mark'"),
        (canvas([]).rpartition(b'"Student, Test')[0], {}, "no students"),
        (canvas([1], points=0), {}, "--points"),
        (canvas([1]), {"points": float("nan")}, "above 0"),
        (canvas([1]).replace(b"100.00", b'"1,000"'), {}, "'1,000'.*--points"),
        (canvas([1]).replace(b"4001", b"4.0E+11"), {}, "line 4: '4.0E\\+11'"),
        (canvas([1, 2]).replace(b"4002", b"4001"), {}, "line 5.*also on line 4"),
        (canvas([1]).replace(b'One, Student"', b"One, Student"), {}, "line 4: the quotation"),
        (canvas([1]).replace(b"8.50", b"8,50"), {}, "line 4.*under no heading"),
        (moodle([1]), {"points": 120}, "Moodle skips"),
        (moodle([1]).replace(b"Maximum Grade", b"Scale"), {}, "scale"),
        (moodle([1]).replace(b"Participant ", b""), {}, "line 2: '51001'"),
        (blackboard([1]).replace(b"100 Score", b"100 Letter"), {}, "shown as Letter"),
        (brightspace([1]).replace(b"<Numeric", b"<PassFail"), {}, "pass or fail"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(read, export, options, words):
    with pytest.raises(InputError, match=words):
        read(export, **options)


def test_size_limit(read, monkeypatch):
    monkeypatch.setattr(table, "MAX_MB", 1)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read(canvas([1]) + b"\n" * 2**20)


@given(
    st.sampled_from(list(BUILDERS)), st.integers(0, 500), st.integers(0, 9), st.binary(max_size=4)
)
def test_a_damaged_export_never_crashes(read, system, at, cut, junk):
    export = getattr(gradebooks, system)([1, 2])
    try:
        filled(read(export[:at] + junk + export[at + cut :]), {1: 50})
    except InputError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("Tuesday, 4 March 2031, 9:17 PM", datetime(2031, 3, 4, 21, 17)),
        ("Tuesday, March 4, 2031, 12:05 AM", datetime(2031, 3, 4, 0, 5)),
        ("Dienstag, 4. März 2031, 21:17", datetime(2031, 3, 4, 21, 17)),
        ("martes, 4 de marzo de 2031, 21:17", datetime(2031, 3, 4, 21, 17)),
        ("03/04/2031 21:17", None),
        ("4 March 2031", None),
        ("-", None),
    ],
)
def test_moodle_times(read, text, time):
    export = moodle([1]).replace(b"Tuesday, 4 March 2031, 9:17 PM", text.encode())
    assert read(export).rows[0].time == time


def test_a_german_worksheet(read):
    export = (
        'ID,"Vollständiger Name",E-Mail-Adresse,Bewertung,Bestwertung,'
        '"Zuletzt geändert (Bewertung)"\n'
        'Teilnehmer/in51001,"Student One",student1@example.edu,{},"25,00",-\n'
    )
    result = filled(read(export.format("").encode()), {1: 86})
    assert result.content == export.format('"21,50"').encode()


def test_find_rows(read):
    book = read(brightspace([1, person(2, sid="0077"), person(3, sid="77")]))

    def found(text):
        return [row.key for row in find_rows(book, text)]

    for text in ("#0042001", "42001", " STUDENT1 "):
        assert found(text) == ["student1"]
    assert [found("0077"), found("77")] == [["student2"], ["student3"]]
    assert (found("077"), found("")) == (["student2", "student3"], [])
    assert {"student1", "0042001"} <= book.ids


def test_gradescope_joins_canvas(read):
    book = read(canvas([1, person(2, username="student2@example.edu"), 3, 4, 5, 6]))
    work = [
        handed_in("sis", sis="42001", email="other@example.com"),
        handed_in("login", email="Student2@example.edu"),
        handed_in("local", "Student Three", email="student3@example.edu"),
        handed_in("stranger", "Someone Else", email="student4@example.com"),
        handed_in("torn", sis="0042005", username="student6"),
        handed_in("other kind", "Student Four", sis="4004"),
    ]
    matching = match(book, work, {})
    assert keys(matching) == {"sis": "4001", "login": "4002", "local": "4003"}
    assert "4005" in matching.unmatched["torn"] and "4006" in matching.unmatched["torn"]
    assert [row.key for row in matching.absent] == ["4004"]


def test_names_never_decide_between_two(read):
    book = read(brightspace([1, person(2, last="One"), person(3, last="Thrée"), 4, 5]))
    work = [
        handed_in("61001", "Student One"),
        handed_in("61002", "student2 Student One"),
        handed_in("42005", unicodedata.normalize("NFD", "Student Thrée")),
        handed_in("61004", "Student Four"),
        handed_in("61009", "Student Four"),
    ]
    matching = match(book, work, {})
    assert keys(matching) == {"61002": "student2", "42005": "student3"}
    assert [row.key for row in matching.absent] == ["student5"]
    settled = match(book, work, {"61001": "42001", "61009": "student4"})
    assert settled.rows["61009"].key == "student4" and list(settled.unmatched) == ["61004"]
    with pytest.raises(InputError, match="'nobody' for 61001 is on no rows"):
        match(book, work, {"61001": "nobody"})
    with pytest.raises(InputError, match="given to 61001 too"):
        match(book, work, {"61001": "student1", "61002": "0042001"})


def test_a_moodle_group_is_not_the_participant_with_its_number(read):
    work = [handed_in("51001", "Team A", participant="51001"), handed_in("51002")]
    assert keys(match(read(moodle([1, 2])), work, {})) == {"51002": "51002"}


def test_a_username_that_lost_its_zeros_is_pointed_out(read):
    book = read(blackboard([person(1, username="42")]))
    matching = match(book, [handed_in("0042", username="0042")], {})
    assert notice(fill(book, matching, {"0042": 1}, 100), "leading zeros")


def test_no_match_at_all(read):
    with pytest.raises(InputError, match="like '7777'.*same course"):
        match(read(canvas([1])), [handed_in("7777", canvas="7777")], {})
    with pytest.raises(InputError, match="Last Name and First Name"):
        match(read(brightspace([1], names=False)), [handed_in("61001", "Student One")], {})
