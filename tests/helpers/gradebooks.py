"""Made-up gradebook exports, of the same people as the downloads in `downloads`.

A builder takes a list of students, or {student: what their cell holds}, and returns the file's
bytes. A student is a `Person`, or a number for `person(number)`:

    path.write_bytes(canvas({1: "", 2: "EX"}, points=25))
    assert marks(filled) == {"student1": "25.00", "student2": "EX"}
"""

import csv
import io
import re

from downloads import TITLE, person
from openpyxl import Workbook


def _cells(students):
    cells = students if isinstance(students, dict) else dict.fromkeys(students, "")
    return [(person(who) if isinstance(who, int) else who, cell) for who, cell in cells.items()]


def to_csv(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return buffer.getvalue()


def to_xlsx(rows, epoch=None, **other_sheets):
    """A cell is a value, or (value, number format). `other_sheets` come first."""
    book = Workbook()
    book.remove(book.active)
    book.epoch = epoch or book.epoch
    for name, lines in {**other_sheets, "Sheet1": rows}.items():
        sheet = book.create_sheet(name)
        for row, cells in enumerate(lines, 1):
            for column, cell in enumerate(cells, 1):
                value, style = cell if isinstance(cell, tuple) else (cell, None)
                made = sheet.cell(row, column, None if value == "" else value)
                made.number_format = style or made.number_format
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def rows_of(content, encoding="utf-8-sig", **dialect):
    return list(csv.reader(io.StringIO(content.decode(encoding), newline=""), **dialect))


def marks(content, title=TITLE):
    """{username: their cell} from any builder's file, filled in or not."""
    header, *rows = rows_of(content)
    column = next(i for i, name in enumerate(header) if name.startswith(title) or name == "Grade")
    login = next(i for i, name in enumerate(header) if re.match("SIS Login|Username|Email", name))
    return {
        row[login].lstrip("#").partition("@")[0]: row[column]
        for row in rows
        if row[login] and row[0] != "Student, Test"
    }


def canvas(students, title=TITLE, points=100, other="Quiz 1"):
    identity = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    rows = [
        [*identity, f"{other} (7300)", f"{title} (7301)", "Current Score"],
        ["", "", "", "", "", "", "Manual Posting", ""],
        ["    Points Possible", "", "", "", "", "10.00", f"{points:.2f}", "(read only)"],
    ]
    for who, cell in _cells(students):
        name = f"{who.last}, {who.first}"
        rows.append([name, who.canvas, who.sid, who.username, "Section A", "8.50", cell, "85.00"])
    rows.append(["Student, Test", "99999", "", "5f0c9a1e77", "Section A", "", "", ""])
    return to_csv(rows).encode()


def moodle(students, points=100):
    """Each student's `time` is when they submitted; None is never.

    A teacher has opened each submission, so Moodle dates its grade alike.
    """
    text = (
        '\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade",'
        '"Grade can be changed","Last modified (submission)","Last modified (grade)",'
        '"Feedback comments"\n'
    )
    for who, cell in _cells(students):
        status, when = "No submission", "-"
        if time := who.time:
            status = "Submitted for grading"
            when = f'"{time:%A}, {time.day} {time:%B %Y}, {time.hour % 12 or 12}:{time:%M %p}"'
        text += (
            f'"Participant {who.participant}","{who.name}",{who.email},"{status}",{cell},'
            f"{points:.2f},Yes,{when},{when},\n"
        )
    return text.encode()


def blackboard(students, title=TITLE, points=100, other="Quiz 1"):
    identity = ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]
    columns = [
        f"{other} [Total Pts: 10 Score] |640217",
        f"{title} [Total Pts: {points:g} Score] |640218",
    ]
    rows = [identity + columns] + [
        [who.last, who.first, who.username, who.sid, "2031-03-04 21:18:02", "Yes", "8.50", cell]
        for who, cell in _cells(students)
    ]
    return to_csv(rows, quoting=csv.QUOTE_ALL, lineterminator="\r\n").encode("utf-8-sig")


def brightspace(students, title=TITLE, points=100, other="Quiz 1", names=True):
    header = [
        *("OrgDefinedId", "Username"),
        *("Last Name", "First Name") * names,
        f"{other} Points Grade <Numeric MaxPoints:10>",
        f"{title} Points Grade <Numeric MaxPoints:{points:g} Weight:10 Category:Labs>",
        "End-of-Line Indicator",
    ]
    rows = [
        [f"#{who.sid}", f"#{who.username}", *(who.last, who.first) * names, "8.5", cell, "#"]
        for who, cell in _cells(students)
    ]
    return to_csv([header, *rows], lineterminator="\r\n").encode()


BUILDERS = {build.__name__: build for build in (canvas, moodle, blackboard, brightspace)}
