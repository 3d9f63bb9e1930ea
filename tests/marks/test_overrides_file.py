"""The overrides file, as spreadsheets save it and as people mistype it."""

import pytest
from gradebooks import to_csv
from hypothesis import given
from hypothesis import strategies as st

from grader.course.config import Config, Late, Question
from grader.errors import InputError
from grader.marks.overrides import BLANK, read_overrides
from grader.results import Override

QUESTIONS = {"mse": Question(12), "mse_gradient": Question(1988)}
NEW_YORK = Late(10, timezone="America/New_York")
ROWS = [
    BLANK.strip().split(",")[:8],
    ["0042", "MSE", "7.5", "", "", "", "", 'Said "see me"; agreed, café'],
    ["0042", "Total", "0", "", "", "", "", "Copied"],
    ["student2", "", "", "2031-03-14", "4 March 2031 9pm", "", "", "Ill"],
    ["student3", "", "", "", "", "b.py", "007", "Two files"],
]
MEANT = [
    ("0042", Override('Said "see me"; agreed, café', "mse", 7.5)),
    ("0042", Override("Copied", mark=0)),
    (
        "student2",
        Override("Ill", due="2031-03-14T23:59:59-04:00", submitted="2031-03-04T21:00:59-05:00"),
    ),
    ("student3", Override("Two files", file="b.py", roster_id="007")),
]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("overrides") / "overrides.csv"

    def read(content, late=NEW_YORK):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_overrides(path, Config("Title", QUESTIONS, late=late))

    return read


@given(
    order=st.permutations(range(8)),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    above=st.sampled_from(["", "sep={}\r\n", "Student overrides{}\r\n\r\n"]),
    case=st.sampled_from([str.lower, str.upper, lambda name: name.replace("_", " ").title()]),
    mark=st.sampled_from(["7.5", "7,5", " 7.50 "]),
    empty=st.integers(0, 2),
)
def test_however_it_was_saved(read, order, delimiter, encoding, above, case, mark, empty):
    rows = [list(map(case, ROWS[0])), *[[""] * 8] * empty, *ROWS[1:]]
    rows = [[row[i].replace("7.5", mark) for i in order] + [""] * empty for row in rows]
    text = above.format(delimiter) + to_csv(rows, delimiter=delimiter, lineterminator="\r\n")
    assert [(row.student, row.override) for row in read(text.encode(encoding))] == MEANT


def test_the_blank_file_has_no_overrides(read):
    assert read(BLANK) == []


def test_lines_are_those_of_the_file_and_a_repeat_counts_once(read):
    rows = read('student,mark,reason\n\na,1,"two\nlines"\nb,2,why\nb,2.0,why\n')
    assert [row.where.rpartition("/")[2] for row in rows] == [
        "overrides.csv, line 3",
        "overrides.csv, line 5",
    ]


def test_a_zone_is_needed_only_with_a_late_policy(read):
    text = "student,due,reason\na,2031-03-14 17:00:00,Ill\n"
    assert read(text, late=None)[0].override.due == "2031-03-14T17:00:00"
    with pytest.raises(InputError, match="line 2.*no time zone"):
        read(text, late=Late(10))


def test_full_width_digits(read):
    assert read(BLANK + "a,mse,１０．５,,,,,why")[0].override.mark == 10.5


def test_three_decimals_where_thousands_are_out_of_range(read):
    assert read(BLANK + "a,mse,7.125,,,,,why")[0].override.mark == 7.125


@pytest.mark.parametrize(
    ("dates", "meant"),
    [
        (["5/6/2031 8:00", "6/13/2031"], "2031-05-06T08:00:59"),
        (["5/6/31 8:00", "13/6/31 17:30"], "2031-06-05T08:00:59"),
        (["05.06.2031", "Friday 13.06.2031 5pm"], "2031-06-05T23:59:59"),
        (["2031-05-06", "13/6/2031"], "2031-05-06T23:59:59"),
        (["6 May 2031", "6/13/2031"], "2031-05-06T23:59:59"),
    ],
)
def test_one_date_settles_day_and_month_for_the_others(read, dates, meant):
    rows = read("student,due,submitted,reason\na,{},,Ill\nb,,{},Seen\n".format(*dates))
    assert rows[0].override.due == f"{meant}-04:00"


def test_an_upload_goes_with_a_mark_or_a_time(read):
    rows = read(BLANK + "a,mse,3,,,,,x\na,mse,3,,,,,y,0e1234\nb,,,,2031-03-14,,,z,u77ab01c\n")
    assert [row.override.upload for row in rows] == ["", "0e1234", "u77ab01c"]


OWN = ["Student name", "Marked by", "Graded by", "Old mark", "my marks", "Date", "TA", "Comments"]
OWN += ["Graded?", "Handled by", "Regraded", "Grader's notes", "Student last name", "Season"]
OWN += ["my deduction", "Penalty notes", "Submission link"]


def test_columns_of_ones_own_are_passed_over(read):
    header = [*OWN, "student", "mark", "reason", "comment", "adjust"]
    rows = [header, ["9"] * len(OWN) + ["a", "3", "why", "", ""], ["ask on Monday"]]
    assert [(r.student, r.override) for r in read(to_csv(rows))] == [("a", Override("why", mark=3))]


@pytest.mark.parametrize(
    ("name", "headings"),
    {
        "student": ["Student ID", "StudentID", "studnet", "students"],
        "question": ["Question name", "qestion"],
        "mark": ["marks", "mrak", "New mark", "Score", "Mark (max 100)", "mark2", "student mark"],
        "due": ["due date", "Due by", "DueDate", "Deadline", "extension", "Extended by"],
        "submitted": ["submited", "Submitted at", "submission time", "handed in"],
        "file": ["files", "File name"],
        "roster_id": ["roster"],
        "reason": ["reasons", "Reason for change"],
        "upload": ["uploaded", "upload id"],
    }.items(),
)
def test_a_near_miss_is_named_beside_the_column_or_in_its_place(read, name, headings):
    for heading in headings:
        for header in (BLANK.replace(name, heading), f"{heading},{BLANK}"):
            with pytest.raises(InputError) as refusal:
                read(header)
            assert f"no column '{heading}'. Did you mean '{name}'?" in str(refusal.value)


def test_a_header_of_near_misses_alone_is_still_the_header(read):
    with pytest.raises(InputError, match="line 2: there is no column 'Student ID'"):
        read("Overrides\nStudent ID;Marks;Reasons\na;3;why\n")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("student,marks,reason\n", "line 1: there is no column 'marks'.*question, mark, due"),
        ("student,mark\n", "line 1: the column 'reason' is missing"),
        ("student,mark,Mark,reason\n", "line 1: the column 'Mark' is there twice"),
        ("a,mse,3,why\n", "begin with the header"),
        (BLANK + "a,mes,3,,,,,why", "line 2: there is no question 'mes'. Did you mean 'mse'"),
        (BLANK + "a,mse,3,,,,,", "line 2: the row for 'a' has no reason"),
        (BLANK + ",mse,3,,,,,why", "line 2: the student is blank"),
        (BLANK + "a,,,,,,,why", "changes nothing"),
        (BLANK + "a,mse,,2031-03-14,,,,why", "'mse' has no mark"),
        (BLANK + "a,mse,13,,,,,why", "'13' is out of range for mse. Give one from 0 to 12"),
        (BLANK + "a,,-1,,,,,why", "out of range for the total"),
        (BLANK + "a,,1.250,,,,,why", "could be 1.25 or 1250"),
        (BLANK + "a,mse,+2,,,,,why", "'\\+2'.*new mark"),
        (BLANK + "a,,80%,,,,,why", "'80%' is not a number"),
        (BLANK + "a,,nan,,,,,why", "'nan' is not a number"),
        (BLANK + "a,,,03/04/2031,,,,why", "line 2: '03/04/2031' could mean more than one day"),
        ("student,mark,reason\na,7,5,why", "line 2: 'why' is under no heading"),
        ("student,mark,reason,note\na,7,5,why", "line 2: the mark '7,5' fills two cells.*7.5"),
        ("student,reason,mark,note\na,why,7,25,", "line 2: the mark '7,25' fills two cells"),
        (BLANK + "a,,,,,,,why,3f2a", "line 2: the upload '3f2a' is for nothing"),
        (BLANK + "a,,,2031-03-14,,,,why,3f2a", "line 2: the upload '3f2a' is for nothing"),
        (
            BLANK + "a,,,3/24/2031,,,,x\nb,,,,25.3.2031 9:00,,,y",
            "line 3: '25.3.2031 9:00' has the day first, but '3/24/2031'.*line 2",
        ),
        (BLANK + "a,,,2031-03-24,4/3/2031 9:00,,,x", "'4/3/2031 9:00' could mean more"),
        ("student,mark,reason,Comment\na,1,x,\nb,1,x,rude", "line 3: 'rude'.*not shown.*'note'"),
        ("student,mark,reason,adjust\na,1,x,-3", "line 2: '-3' under 'adjust' changes no mark"),
        ("student,mark,reason,Bonus\na,1,x,2", "line 2: '2' under 'Bonus' changes no mark"),
        ("student,mark,reason,Deductions\na,1,x,2", "'2' under 'Deductions' changes no mark"),
        ("student,mark,reason,Late-penalty %\na,1,x,5", "'5' under 'Late-penalty %' changes no"),
        ("student,mark,reason,Extra Credit\na,1,x,2", "'2' under 'Extra Credit' changes no mark"),
        ("student,mark,Out of,reason\na,9,10,x", "'10' under 'Out of' changes no.*'my Out of'"),
        ("student,Item,mark,reason\na,MSE,3,x", "line 2: 'MSE' under 'Item'.*would be the total"),
        ("student,Part,question,mark,reason\na,2b,,3,x", "'2b' under 'Part'.*named 'question'"),
        ("student,due,reason,A,B\na,5/6/2031,x,6/13/2031,13/6/2031", "could mean more than one"),
        (b"PK\x03\x04", "Save it as CSV"),
    ],
)
def test_refusals_name_file_line_value_and_fix(read, text, words):
    with pytest.raises(InputError, match=f"overrides.csv.*{words}"):
        read(text)


@given(st.lists(st.text(max_size=12) | st.sampled_from(["", "mse", "3"]), min_size=8, max_size=8))
def test_any_row_is_read_or_refused_in_one_line(read, cells):
    try:
        read(BLANK + to_csv([[cell.replace("\0", "") for cell in cells]]))
    except InputError as error:
        assert "\n" not in str(error)


def test_a_questions_name_elsewhere_passes_where_the_row_is_clear(read):
    header = "student,question,mark,due,reason,Task\n"
    rows = read(header + "a,total,3,,x,mse\nb,mse,3,,x,mse\nc,,,2031-03-14,x,mse\nd,,3,,mse,")
    assert [row.override.question for row in rows] == ["", "mse", "", ""]


def test_ones_own_dates_settle_day_and_month_unless_ours_do(read):
    text = "student,due,reason,Asked on\na,5/6/2031,Ill,28/5/2031\n"
    assert read(text)[0].override.due.startswith("2031-06-05")
    assert read(text + "b,5/30/2031,Ill,")[0].override.due.startswith("2031-05-06")
