"""The columns of the table of students in index.html.

To add one, put a line like this into `STUDENT_COLUMNS`, after Faults:

    StudentColumn("File", lambda result, faults: result.file),

Keep Mark and Faults first, since `templates/table.js` searches the third cell of a row. A column
shares the width with Faults unless `templates/index.css` gives it one. The id, which heads each
row, is in `templates/index.html`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from markupsafe import Markup, escape

from grader.marks.score import score_text
from grader.reports.pages import in_url
from grader.results import Result, Status
from grader.store.store import file_stem


@dataclass(frozen=True)
class StudentColumn:
    """Declares one column: its heading and its cells."""

    heading: str
    # Makes a student's cell from their final result and their faults, such as "mse: halved".
    # What it returns is escaped, unless it is `Markup`.
    cell: Callable[[Result, Sequence[str]], object]
    # Whether it is aligned to the right, and sorted by value.
    is_number: bool = False
    # Whether a click on its heading sorts the table.
    is_sortable: bool = True


STUDENT_COLUMNS = (
    StudentColumn("Mark", lambda result, _: score_text(result.score), is_number=True),
    StudentColumn("Faults", lambda result, faults: _faults_cell(result, faults)),
    StudentColumn("Open", lambda result, _: _links_cell(result), is_sortable=False),
)


def student_cells(result: Result, faults: Sequence[str]) -> Markup:
    """One student's cells as HTML, so that the class report need not keep their result."""
    cells = []
    for column in STUDENT_COLUMNS:
        tag = '<td class="number">' if column.is_number else "<td>"
        cells.append(f"{tag}{escape(column.cell(result, faults))}")
    return Markup("".join(cells))


def _faults_cell(result: Result, faults: Sequence[str]) -> Markup:
    applies = {
        result.status.value.replace("_", " "): result.status is not Status.GRADED,
        "flagged": result.flags,
        "late": result.late,
        "override": result.overrides,
    }
    remarks = ", ".join(remark for remark in applies if applies[remark])
    html = f"<b>{remarks}</b> " if remarks else ""
    return Markup(html + "".join(f"<span>{escape(fault)}</span> " for fault in faults))


def _links_cell(result: Result) -> Markup:
    stem = escape(in_url(file_stem(result.student)))
    html = f'<a href="feedback/{stem}.html">feedback</a>'
    if result.file:
        html += f' <a href="code/{stem}.py">code</a>'
    return Markup(html)
