"""What the staff see in the terminal."""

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


def console() -> Console:
    """Without markup: a student's name in square brackets stays as it is."""
    return Console(markup=False, highlight=False, emoji=False)


def _table(*columns: str, title: str | None = None) -> Table:
    table = Table(
        title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False
    )
    for column in columns:
        table.add_column(
            column, justify="right" if column in ("Mark", "Points") else "left", overflow="fold"
        )
    return table


def list_assignment(assignment: Assignment) -> None:
    config, out = assignment.config, console()
    out.print(f"{assignment.name}: {config.title}, {config.points:g} points", style="bold")
    table = _table("Question", "Points", "Uses")
    for name, question in config.questions.items():
        table.add_row(name, f"{question.points:g}", ", ".join(question.uses))
    out.print(table, "")


@dataclass(slots=True)
class SummaryRow:
    """All that is kept of a result once it is written."""

    name: str
    status: Status
    score: float | None
    lost: str
    attention: str


def summary_row(result: Result) -> SummaryRow:
    lost = [
        f"{q.name} ({q.mistake})" if q.mistake else q.name
        for q in result.questions
        if q.score < q.max_score
    ]
    listed = lost if len(lost) < 5 else [f"{len(lost)} questions"]
    listed += ["lateness"] * bool(result.late) + ["set by staff"] * any(
        o.mark is not None for o in result.overrides
    )
    problem = f"{result.status.value}: {result.problem}" if result.score is None else ""
    if result.is_undecided:
        problem = "No mark yet."
    attention = " ".join(filter(None, [problem, *result.flags]))
    return SummaryRow(
        result.name,
        result.status,
        result.score,
        sys.intern(", ".join(listed)),
        sys.intern(attention),
    )


def summarise(
    lines: dict[str, SummaryRow],
    notices: Sequence[Notice],
    changes: Sequence[Change],
    commonest: Sequence[tuple[str, str, int]],
    points: float,
) -> None:
    out = console()
    scores = [line.score for line in lines.values() if line.score is not None]
    if 0 < len(scores) <= _MOST_ROWS:
        table = _table("Student", "Mark", "Lost marks on")
        for student, line in sorted(lines.items()):
            if line.score is not None:
                table.add_row(
                    f"{student} {clip(line.name, 40)}".strip(), f"{line.score:g}", line.lost
                )
        out.print(table, "")
    elif commonest:
        mistakes = [f"{count} x {question}: {mistake}" for question, mistake, count in commonest]
        notices = [Notice("Commonest mistakes", tuple(mistakes), False), *notices]
    by_reason = defaultdict(list)
    for student, line in sorted(lines.items()):
        if line.attention:
            by_reason[line.attention].append(f"{student} {clip(line.name, 40)}".strip())
    people = tuple(f"{_some(students)}: {reason}" for reason, students in by_reason.items())
    moved = tuple(f"{_moves(change)} ({change.why})" for change in changes)
    listed = [
        *[Notice(f"Marks moved for {len(moved)} (all are in changes.csv)", moved, False)]
        * bool(moved),
        *notices,
        *[Notice("Need a person", people)] * bool(people),
    ]
    _print_notices(out, listed)
    total = f"Graded {len(scores)} of {len(lines)}."
    if scores:
        total += f" Mean {mean(scores):.1f}, median {median(scores):g}, out of {points:g}."
    total += f" Zeros: {scores.count(0)}." * (0 in scores)
    out.print(total, style="bold", soft_wrap=True)


def summarise_undo(changes: Sequence[Change], notices: Sequence[Notice], kept_in: Path) -> None:
    out = console()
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
    for notice in sorted(notices, key=lambda notice: notice.needs_action):
        out.print(
            clip(notice.heading),
            style="bold yellow" if notice.needs_action else "bold",
            soft_wrap=True,
        )
        more = len(notice.items) - _MOST_ITEMS
        for item in [
            *notice.items[:_MOST_ITEMS],
            *[f"and {more} more; see index.html"] * (more > 0),
        ]:
            out.print(f"  {clip(item, 700)}", soft_wrap=True)
        out.print()


def _some(students: list[str]) -> str:
    return ", ".join(students[:5]) + f" and {len(students) - 5} more" * (len(students) > 5)


def _moves(change: Change) -> str:
    def move(before: float | None, after: float | None) -> str:
        return " -> ".join("none" if mark is None else f"{mark:g}" for mark in (before, after))

    questions = "".join(f", {name} {move(*marks)}" for name, *marks in change.questions)
    return f"{change.student}: {move(change.before, change.after)}{questions}"


_SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress(system: str, total: int, class_size: int) -> Iterator[Callable[[], None]]:
    """Says how many of the class there are to grade, and gives a function to call after each."""
    unchanged = f", {class_size - total} unchanged" if total < class_size else ""
    click.echo(f"{system}: {total} to grade{unchanged}")
    if total > 1 and sys.stderr.isatty():
        # click's bar, unlike rich's, needs no thread, and this process forks.
        with click.progressbar(
            length=total, label="Grading", show_pos=True, file=sys.stderr
        ) as bar:
            yield lambda: bar.update(1)
        return
    done, started = 0, time.monotonic()
    said = started

    def advance() -> None:
        nonlocal done, said
        done, now = done + 1, time.monotonic()
        quarter = total >= 8 and 4 * done // total > 4 * (done - 1) // total
        if done < total and (quarter or now - said > _SECONDS_BETWEEN_LINES):
            said, left = now, (now - started) / done * (total - done)
            click.echo(f"Graded {done} of {total}, about {left:.0f} s left", err=True)

    yield advance
