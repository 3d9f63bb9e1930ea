"""Prints what the staff see in the terminal: progress, summaries and lists of questions."""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

import click
from rich import box
from rich.console import Console
from rich.table import Table

from grader.course.assignment import Assignment
from grader.results import Change, Notice, Result, Status
from grader.text import clip

_MOST_ROWS, _MOST_ITEMS = 40, 12
_SECONDS_BETWEEN_LINES = 10


@dataclass(slots=True)
class SummaryRow:
    """The little that the summary keeps of one student's result."""

    name: str
    status: Status
    score: float | None
    # What they lost marks on.
    lost: str
    # Why they need a person, if they do.
    attention: str


def summary_row(result: Result) -> SummaryRow:
    lost = [
        f"{q.name} ({q.mistake})" if q.mistake else q.name
        for q in result.questions
        if q.score < q.max_score
    ]
    if len(lost) >= 5:
        lost = [f"{len(lost)} questions"]
    if result.late:
        lost.append("lateness")
    if any(override.mark is not None for override in result.overrides):
        lost.append("set by staff")
    attention = list(result.flags)
    if result.is_undecided:
        attention.insert(0, "No mark yet.")
    elif result.score is None:
        attention.insert(0, f"{result.status.value}: {result.problem}")
    # Interned, since in a large class many students have the same text.
    return SummaryRow(
        result.name,
        result.status,
        result.score,
        sys.intern(", ".join(lost)),
        sys.intern(" ".join(filter(None, attention))),
    )


def summarise(
    rows: dict[str, SummaryRow],
    notices: Sequence[Notice],
    changes: Sequence[Change],
    commonest: Sequence[tuple[str, str, int]],
    points: float,
) -> None:
    """Print how a run of `grade` went: the marks, then the notices, then one line of totals."""
    out = _console()
    scores = [row.score for row in rows.values() if row.score is not None]
    has_table = 0 < len(scores) <= _MOST_ROWS
    if has_table:
        out.print(_marks_table(rows), "")

    listed = []
    if moved := tuple(f"{_moves(change)} ({change.why})" for change in changes):
        heading = f"Marks moved for {len(moved)} (all are in changes.csv)"
        listed.append(Notice(heading, moved, needs_action=False))
    if commonest and not has_table:
        mistakes = [f"{count} x {question}: {mistake}" for question, mistake, count in commonest]
        listed.append(Notice("Commonest mistakes", tuple(mistakes), needs_action=False))
    listed += notices
    if people := _who_needs_a_person(rows):
        listed.append(Notice("Need a person", people))
    _print_notices(out, listed)

    out.print(_totals(scores, len(rows), points), style="bold", soft_wrap=True)


def _marks_table(rows: dict[str, SummaryRow]) -> Table:
    table = _table("Student", "Mark", "Lost marks on")
    for student, row in sorted(rows.items()):
        if row.score is not None:
            table.add_row(_id_and_name(student, row), f"{row.score:g}", row.lost)
    return table


def _who_needs_a_person(rows: dict[str, SummaryRow]) -> tuple[str, ...]:
    """A line for each reason, with the students to whom it applies."""
    by_reason = defaultdict(list)
    for student, row in sorted(rows.items()):
        if row.attention:
            by_reason[row.attention].append(_id_and_name(student, row))
    return tuple(f"{_first_few(students)}: {reason}" for reason, students in by_reason.items())


def _totals(scores: list[float], class_size: int, points: float) -> str:
    line = f"Graded {len(scores)} of {class_size}."
    if scores:
        line += f" Mean {mean(scores):.1f}, median {median(scores):g}, out of {points:g}."
    if 0 in scores:
        line += f" Zeros: {scores.count(0)}."
    return line


def summarise_undo(changes: Sequence[Change], notices: Sequence[Notice], kept_in: Path) -> None:
    out = _console()
    for change in changes:
        out.print(clip(_moves(change), 700), soft_wrap=True)
    _print_notices(out, notices)
    out.print(
        f"Put back {len(changes)} mark{'' if len(changes) == 1 else 's'}. What was there is in "
        f"{kept_in}.\nOverrides and added files are kept. Take back the change itself too, or "
        "the next run makes it again.",
        soft_wrap=True,
    )


def _print_notices(out: Console, notices: Sequence[Notice]) -> None:
    """Those that need action come last, where they are still on the screen."""
    for notice in sorted(notices, key=lambda notice: notice.needs_action):
        out.print(
            clip(notice.heading),
            style="bold yellow" if notice.needs_action else "bold",
            soft_wrap=True,
        )
        for item in notice.items[:_MOST_ITEMS]:
            out.print(f"  {clip(item, 700)}", soft_wrap=True)
        if (more := len(notice.items) - _MOST_ITEMS) > 0:
            out.print(f"  and {more} more; see index.html", soft_wrap=True)
        out.print()


def _id_and_name(student: str, row: SummaryRow) -> str:
    return f"{student} {clip(row.name, 40)}".strip()


def _first_few(students: list[str]) -> str:
    shown = ", ".join(students[:5])
    return f"{shown} and {len(students) - 5} more" if len(students) > 5 else shown


def _moves(change: Change) -> str:
    def move(before: float | None, after: float | None) -> str:
        return " -> ".join("none" if mark is None else f"{mark:g}" for mark in (before, after))

    questions = "".join(f", {name} {move(*marks)}" for name, *marks in change.questions)
    return f"{change.student}: {move(change.before, change.after)}{questions}"


@contextmanager
def progress(system: str, total: int, class_size: int) -> Iterator[Callable[[], None]]:
    """Says how many of the class there are to grade, and gives a function to call after each."""
    unchanged = f", {class_size - total} unchanged" if total < class_size else ""
    click.echo(f"{system}: {total} to grade{unchanged}")
    if total > 1 and sys.stderr.isatty():
        # This process forks, so it must start no thread. rich's bar would, and click's does not.
        with click.progressbar(
            length=total, label="Grading", show_pos=True, file=sys.stderr
        ) as bar:
            yield lambda: bar.update(1)
        return
    done, started = 0, time.monotonic()
    last_line_at = started

    def advance() -> None:
        nonlocal done, last_line_at
        done, now = done + 1, time.monotonic()
        ends_a_quarter = total >= 8 and 4 * done // total > 4 * (done - 1) // total
        if done < total and (ends_a_quarter or now - last_line_at > _SECONDS_BETWEEN_LINES):
            last_line_at = now
            left = (now - started) / done * (total - done)
            click.echo(f"Graded {done} of {total}, about {left:.0f} s left", err=True)

    yield advance


def list_assignment(assignment: Assignment) -> None:
    config, out = assignment.config, _console()
    out.print(f"{assignment.name}: {config.title}, {config.points:g} points", style="bold")
    table = _table("Question", "Points", "Uses")
    for name, question in config.questions.items():
        table.add_row(name, f"{question.points:g}", ", ".join(question.uses))
    out.print(table, "")


def _console() -> Console:
    """Without rich's markup, so that a student's name in square brackets stays as it is."""
    return Console(markup=False, highlight=False, emoji=False)


def _table(*columns: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column in columns:
        table.add_column(
            column, justify="right" if column in ("Mark", "Points") else "left", overflow="fold"
        )
    return table
