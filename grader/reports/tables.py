"""Makes the CSV reports: grades.csv, changes.csv and history/decisions.csv."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence

from grader.course.config import Config
from grader.reports.staff_view import override_words
from grader.results import Change, Result
from grader.store.decisions import (
    Decision,
    FileAdded,
    MarkReplaced,
    Overridden,
    OverridesNamed,
    What,
)
from grader.submissions.fingerprint import upload_id

# The columns of grades.csv, in order: each heading, and how to make a student's cell. A column for
# each question follows them. Text that a student wrote must go through `as_text_cell`.
# Add a column after these four: `privacy/student_data.py` knows the file by them, and users'
# scripts may read them by position. List it in docs/grading.md.
GRADES_COLUMNS: dict[str, Callable[[Result], str]] = {
    "student": lambda result: as_text_cell(result.student),
    "status": lambda result: result.status.value,
    "score": lambda result: _number(result.score),
    "max_score": lambda result: _number(result.max_score),
}


def grades_line(result: Result, config: Config) -> str:
    scores = {question.name: question.score for question in result.questions}
    cells = [cell(result) for cell in GRADES_COLUMNS.values()]
    cells += [_number(scores.get(name)) for name in config.questions]
    return _lines([cells])


def grades_table(lines: dict[str, str], config: Config) -> str:
    """grades.csv, from each student's `grades_line`."""
    header = _lines([[*GRADES_COLUMNS, *config.questions]])
    return header + "".join(lines[student] for student in sorted(lines))


def changes_table(changes: Iterable[Change]) -> str:
    rows = [
        [as_text_cell(change.student), _number(before), _number(after), name, change.why]
        for change in changes
        for name, before, after in [("total", change.before, change.after), *change.questions]
    ]
    return _lines([["student", "before", "after", "question", "why"], *rows])


def decisions_table(decisions: Iterable[Decision[What]]) -> str:
    rows = [["when", "who", "student", "upload", "decision", "reason", "ended", "ended_by"]]
    for each in decisions:
        upload = upload_id(each.upload) if each.upload else ""
        made, ended = (each.made_at, each.made_by), (each.ended_at, each.ended_by)
        rows.append([*made, each.student, upload, *_words(each.what), *ended])
    return _lines([*map(as_text_cell, row)] for row in rows)


def _words(what: What) -> tuple[str, str]:
    """What was decided, and the reason if one was given."""
    match what:
        case Overridden(override):
            return override_words(override), override.reason
        case FileAdded(file):
            return f"grade {file}", ""
        case OverridesNamed(path):
            return f"read overrides from {path}", ""
        case MarkReplaced(_, _, value):
            return f"replace the gradebook's {value}", ""
    return "show students their failing hidden cases", ""


def as_text_cell(text: str) -> str:
    """Put a quote before text that a spreadsheet would otherwise run as a formula."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if is_formula else text


def _number(number: float | None) -> str:
    return "" if number is None else f"{number:.10g}"


def _lines(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
