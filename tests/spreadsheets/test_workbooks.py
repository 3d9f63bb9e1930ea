"""Overrides and gradebooks saved as .xlsx."""

import io
import re
import subprocess
import sys
import zipfile
from datetime import date, datetime

import downloads
import pytest
from downloads import person
from filling import ASSIGNMENT, filled
from gradebooks import BUILDERS, marks, moodle, rows_of, to_csv, to_xlsx
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from support import copy_course, grader, solution, write

from grader.course.config import Config, Late, Question
from grader.errors import InputError
from grader.lms.gradebook_file import read_gradebook
from grader.marks.overrides import read_overrides
from grader.publishing.bundle import engine_wheel

CONFIG = Config(
    "Title", {"mse": Question(12), "fit": Question(9988)}, late=Late(10, timezone="UTC-5")
)
HEADER = ["student", "question", "mark", "due", "reason"]
ONE = to_xlsx([HEADER, ["a", "", 7, "", "why"]])
SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("workbooks") / "copy"  # known by its bytes, with no suffix


@pytest.fixture(scope="module")
def read(path):
    def read(content):
        path.write_bytes(content)
        return read_overrides(path, CONFIG)

    return read


def edited(content, member, old, new):
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(content)) as source,
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as copy,
    ):
        assert re.search(old, source.read(member))
        for name in source.namelist():
            data = source.read(name)
            copy.writestr(name, re.sub(old, lambda _: new, data) if name == member else data)
    return buffer.getvalue()


def with_mark(cell):
    return edited(ONE, SHEET, rb'<c r="C2".*?</c>', cell)


@pytest.mark.parametrize("epoch", [None, CALENDAR_MAC_1904])
def test_a_workbook_says_what_the_same_csv_file_does(read, epoch):
    pairs = [
        ([4021, "mse", 7.499999999, ""], ["4021", "mse", "7.5", ""]),
        ([(42, "00000"), "mse", 12.000000001, ""], ["00042", "mse", "12", ""]),
        ([123456789012345, "", 1.125, ""], ["123456789012345", "", "1.1250", ""]),
        (["b", "", (80, '0"%"'), (date(2031, 3, 4), "d-mmm")], ["b", "", "80", "2031-03-04"]),
        (
            ["c", "", 0, (datetime(9999, 12, 31, 23, 59, 59, 900000), "m/d/yy h:mm")],
            ["c", "", "0", "9999-12-31"],
        ),
        (["d", "", "", datetime(2031, 3, 4, 23, 59)], ["d", "", "", "2031-03-04 23:59"]),
        (["e", "", "", datetime(2031, 3, 4, 8, 5, 6, 999000)], ["e", "", "", "2031-03-04 8:05:07"]),
        (["f", "", "7,5", "4 March 2031"], ["f", "", "7.5", "2031-03-04"]),
    ]
    cells, texts = ([HEADER, *([*pair[n], "why"] for pair in pairs)] for n in (0, 1))
    book = read(to_xlsx([["Student marks", "Due 4 March", "Total 100"], [], *cells], epoch))
    text = read(to_csv(texts).encode())
    assert [(r.student, r.override) for r in book] == [(r.student, r.override) for r in text]
    assert len(book) == 8 and book[0].where.endswith("copy, row 4")


def test_the_sheet_with_the_table_is_found(read):
    others = {"Notes": [["Ask on Monday"]], "Sums": [["student", "mark"], ["a", "=1+1"]]}
    others["Asked"] = [["Question", "Student", "Regrade", "Handled"], ["mse", "a", "yes", "no"]]
    [row] = read(to_xlsx([HEADER, ["a", "", 7, "", "why"]], Blank=[HEADER], **others))
    assert row.override.mark == 7 and row.where.endswith("copy, sheet 'Sheet1', row 2")


def test_a_formula_is_its_result(read):
    assert read(with_mark(b'<c r="C2"><f>3+4.5</f><v>7.5</v></c>'))[0].override.mark == 7.5
    zero = with_mark(b'<c r="C2"><f>3-3</f><v>0</v></c><c r="D2" t="str"><f>""</f><v></v></c>')
    calculated = edited(zero, "xl/workbook.xml", b'fullCalcOnLoad="1"', b"")
    assert read(calculated)[0].override.mark == 0


def test_a_wrong_size_and_a_formatted_last_row_lose_nothing(read):
    book = edited(ONE, SHEET, rb'<dimension ref="[^"]*"', b'<dimension ref="A1:A1"')
    book = edited(book, SHEET, b"</sheetData>", b'<row r="1048576"/></sheetData>')
    assert read(book)[0].override.mark == 7


def zipped(name):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, "<a/>")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (to_xlsx([HEADER, ["a", "", (0.8, "0%"), "", "x"]]), "row 2: the mark '80%' is not a num"),
        (to_xlsx([HEADER, ["a", "", date(2031, 5, 7), "", "x"]]), "the mark '2031-05-07' is not"),
        (to_xlsx([HEADER, ["a", "", True, "", "x"]]), "the mark 'True' is not"),
        (to_xlsx([HEADER, ["a", "", "#REF!", "", "x"]]), "the mark '#REF!' is not"),
        (to_xlsx([HEADER, ["a", "", "", 47911, "x"]]), "row 2: '47911' is not a date"),
        (to_xlsx([HEADER, ["a", "", "=3+4", date.today(), "x"]]), "formula in C2 has not been"),
        (with_mark(b'<c r="C2"><f>3+4</f><v>0</v></c>'), "formula in C2 has not been"),
        (to_xlsx([HEADER, ["a", "", 7, "", "x", "stray"]]), "row 2: 'stray'.*a heading"),
        (
            to_xlsx([HEADER, ["a", "", 7, "", "x"]], More=[["student", "due", "reason"], ["b"]]),
            "the sheets 'More' and 'Sheet1' both",
        ),
        (
            to_xlsx([HEADER, ["a", "", "", (datetime(2031, 5, 7), "d.m.yyyy hh:mm"), "x"]]),
            "row 2: the due time '2031-05-07 00:00' could mean.*2031-05-07 23:59",
        ),
        (to_xlsx([]), "is empty"),
        (to_xlsx([["two\nlines"]]), "starts with 'two lines'"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "old .xls workbook, or has a password. Save"),
        (zipped("content.xml"), "such as .ods. Save"),
        (ONE[:-100], "is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_place_and_the_fix(read, content, words):
    with pytest.raises(InputError, match=f"copy.*{words}"):
        read(content)


CAPPED = """
import resource, sys
from pathlib import Path
from grader.spreadsheets.table import read_table
import openpyxl
used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (200 << 20),) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
read_table(Path(sys.argv[1]), lambda headings: "student" in headings, "")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="measures memory through /proc")
@pytest.mark.parametrize(
    ("row", "times", "words"),
    [
        (b" ", 30 << 20, "limit of 20 MB"),
        (b"<row>" + b"<c/>" * 1000 + b"</row>", 3000, "too many cells"),
        (b'<row><c r="XFD3"/></row>', 50_000, "limit of 2,000,000 cells"),
        (b'<row r="2000000000"/>', 1, "limit of 2,000,000 cells"),
        (b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>', 1, "row 1048576: '1' is under"),
    ],
    ids=["bomb", "dense", "wide", "long", "corner"],
)
def test_a_huge_sheet_is_refused_in_little_time_and_memory(path, row, times, words):
    path.write_bytes(edited(ONE, SHEET, b"</sheetData>", row * times + b"</sheetData>"))
    run = subprocess.run([sys.executable, "-c", CAPPED, path], capture_output=True, text=True)
    assert words in run.stderr.splitlines()[-1]


@seed(1)
@settings(max_examples=60, deadline=None)
@given(st.sampled_from([SHEET, "xl/styles.xml", "xl/workbook.xml"]), st.data())
def test_a_damaged_workbook_is_read_or_refused_in_one_line(read, member, data):
    values = re.findall(rb'"\w+"|>\w+<', zipfile.ZipFile(io.BytesIO(ONE)).read(member))
    old = data.draw(st.sampled_from(values))
    new = data.draw(st.sampled_from([b"", b"-1", b"1e999", b"d", b"A0", b"<"]))
    try:
        read(edited(ONE, member, old, old[:1] + new + old[-1:]))
    except InputError as error:
        assert "\n" not in str(error)


def as_a_spreadsheet_stores(cell):
    if re.fullmatch(r"0\d+", cell):
        return int(cell), "0" * len(cell)
    return float(cell) if re.fullmatch(r"[\d.]+", cell) else cell


@pytest.mark.parametrize("build", BUILDERS.values())
def test_a_workbooks_gradebook_is_written_as_csv(path, build):
    export = build({person(1, last="One, Ö"): "", 2: "12.25", 3: "EX"}, points=25)
    cells = [list(map(as_a_spreadsheet_stores, row)) for row in rows_of(export)]
    results = []
    for content in (export, to_xlsx([["Autumn"], *cells], Notes=[["Do not edit"]])):
        path.write_bytes(content)
        result = filled(read_gradebook(path, ASSIGNMENT, None, None), {1: 86, 2: 50, 3: 50})
        rows = rows_of(result.content)
        results.append([list(map(as_a_spreadsheet_stores, row)) for row in rows])
    assert results[0] == results[1]
    assert marks(result.content) == {"student1": "21.50", "student2": "12.25", "student3": "EX"}


def test_a_worksheets_date_cells(path):
    rows = rows_of(moodle([1]))
    rows[1][7] = datetime(2031, 3, 4, 21, 17)
    path.write_bytes(to_xlsx(rows))
    assert read_gradebook(path, ASSIGNMENT, None, None).rows[0].time == rows[1][7]


def test_an_id_too_long_for_a_number_cell_is_refused(path):
    rows = rows_of(BUILDERS["blackboard"]([1]))
    rows[1][2] = 12345678901234567
    path.write_bytes(to_xlsx(rows))
    with pytest.raises(InputError, match="row 2: .* a spreadsheet rounded"):
        read_gradebook(path, ASSIGNMENT, None, None)


def test_a_class_is_graded_with_two_workbooks_over_a_clock_change(tmp_path):
    late = "late: {due: 2031-10-24 18:00 UTC+2, timezone: Europe/Berlin, percent_per_day: 10}"
    course = copy_course(tmp_path / "course", settings=late)
    sunday = datetime(2031, 10, 26, 17, 30)
    people = [person(number, time=sunday) for number in (1, 2, 3)]
    work = downloads.moodle({who: {"linear_regression.py": solution()} for who in people})
    overrides = [
        [*HEADER, "Approved by"],
        [51002, "", "", datetime(2031, 10, 25, 18), "Ill", "TA 1"],
        [51003, "total", 42.499999999, "", "On paper"],
    ]
    books = {"export.xlsx": to_xlsx(rows_of(moodle(people))), "mine.xlsx": to_xlsx(overrides)}
    write(tmp_path, books)
    run = grader(
        *("grade", "linear_regression", write(tmp_path / "class", work), "--course", course),
        *("--gradebook", tmp_path / "export.xlsx", "--overrides", tmp_path / "mine.xlsx"),
        *("--out", tmp_path / "out"),
    )
    assert run.returncode == 0, run.stderr
    written = marks((tmp_path / "out" / "gradebook.csv").read_bytes())
    assert written == {"student1": "80.00", "student2": "90.00", "student3": "42.50"}


def test_students_do_not_install_the_workbook_reader():
    with zipfile.ZipFile(io.BytesIO(engine_wheel()[1])) as wheel:
        [metadata] = [wheel.read(name) for name in wheel.namelist() if name.endswith("METADATA")]
    assert b"Requires-Dist: numpy" in metadata and b"Requires-Dist: openpyxl" not in metadata
