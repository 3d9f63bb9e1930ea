"""Commands for whoever grades the class."""

import sys
from pathlib import Path
from typing import Any

import click

from grader.cli import options
from grader.errors import GraderFault, InputError

_WRITTEN = {
    "index.html": "Class report",
    "grades.csv": "Marks",
    "gradebook.csv": "Gradebook to import",
    "feedback.zip": "Feedback to upload",
}


@click.command()
@click.argument("name")
@click.argument("path", type=options.PATH)
@click.option(
    "--out",
    type=options.PATH,
    required=True,
    metavar="DIR",
    help="Where the reports go. A second run grades only what changed.",
)
@click.option(
    "--gradebook", type=options.PATH, metavar="FILE", help="The LMS's export, to be filled in."
)
@click.option(
    "--column", metavar="TEXT", help="The gradebook's column, if not the assignment's title."
)
@click.option(
    "--points",
    type=click.FloatRange(0, min_open=True),
    metavar="N",
    help="What full marks are worth, if not the whole column.",
)
@click.option(
    "--replace-mark",
    multiple=True,
    metavar="ID",
    help="Replace the mark that somebody else entered for this student.",
)
@click.option(
    "--replace-marks", is_flag=True, help="Replace gradebook marks that somebody else entered."
)
@click.option(
    "--replace-class", is_flag=True, help="Take a download that lacks over half of DIR's students."
)
@click.option(
    "--overrides",
    type=options.PATH,
    multiple=True,
    metavar="FILE",
    help="Marks and extensions, besides DIR/overrides.csv. Each file named is remembered.",
)
@click.option(
    "--reveal/--no-reveal",
    default=None,
    help="Marks are final: from now on, show students their failing hidden cases.",
)
@click.option("--fresh", is_flag=True, help="Grade everyone again, changed or not.")
@options.course
@options.jobs
@options.unconfined
def grade(name: str, course: Path, jobs: int | None, unconfined: bool, **asked: Any) -> None:
    """Grade PATH: an LMS download, a folder of files or of students' folders, or one file."""
    from grader.confinement.routes import route_hiding
    from grader.course.assignment import load_assignment
    from grader.grade.whole_class import Interrupted, grade_class
    from grader.intake.take_in import Job
    from grader.privacy.checks import refuse_if_public, refuse_private_data
    from grader.processes.pool import default_jobs
    from grader.reports.terminal import summarise
    from grader.results import Status

    assignment, job = load_assignment(course, name), Job(**asked)
    # Work inside assignments/ is refused as a leak, but the template is public anyway.
    work = None if job.path.resolve() == assignment.template.resolve() else job.path
    refuse_if_public(assignment, [work, job.out, job.gradebook, *job.overrides])
    refuse_private_data(assignment)
    route = route_hiding([assignment.reference, job.path, job.out], unconfined)
    try:
        reports = grade_class(assignment, job, route, jobs or default_jobs())
    except Interrupted as stop:
        click.echo(f"\nStopped. {stop.kept} results are kept; run it again to go on.", err=True)
        raise SystemExit(130) from None
    notices = [*reports.notices, *reports.class_report.warnings()]
    commonest = reports.class_report.commonest(5)
    summarise(reports.rows, notices, reports.folder.changes, commonest, assignment.config.points)
    for file, label in _WRITTEN.items():
        if file in reports.written:
            click.echo(f"{label}: {job.out / file}")
    click.echo(f"Feedback for students: {job.out / 'feedback'}")
    raise SystemExit(int(any(row.status is Status.GRADER_ERROR for row in reports.rows.values())))


@click.command()
@click.argument("name")
@click.argument("file", type=options.PATH)
@options.question
@click.option(
    "--student",
    metavar="ID",
    help="Whom to pick, if FILE is a whole download.",
)
@options.course
@options.unconfined
def explain(
    name: str,
    file: Path,
    questions: tuple[str, ...],
    student: str | None,
    course: Path,
    unconfined: bool,
) -> None:
    """For a regrade request: each failing hidden case of one student's file, zip or folder."""
    import tempfile

    from grader.confinement.routes import route_hiding
    from grader.course.assignment import load_assignment
    from grader.grade.single import grade_one
    from grader.lms.download import pick_one
    from grader.privacy.checks import refuse_private_data
    from grader.reports.staff_view import explanation
    from grader.results import Status

    assignment = load_assignment(course, name)
    names = assignment.config.select(questions)
    if not file.exists():
        raise InputError(f"{file}: no such file. Give the student's file, or code/ID.py of a run.")
    refuse_private_data(assignment)
    route = route_hiding([assignment.reference], unconfined)
    with tempfile.TemporaryDirectory(prefix="grader-") as scratch:
        result = grade_one(
            assignment, pick_one(file, Path(scratch), assignment, student), route, detail=5000
        )
    if result.status is not Status.GRADED:
        raise (GraderFault if result.status is Status.GRADER_ERROR else InputError)(result.problem)
    click.echo(
        f"{result.file}: {result.score:g} / {result.max_score:g}, before any penalty or override\n"
    )
    click.echo("\n".join([explanation(result, names), *result.notes]))
    if file.resolve().parent.name == "code" and _imports_a_missing_module(file):
        click.echo(
            f"code/ holds no helper files. For those, give the download and --student {file.stem}."
        )


def _imports_a_missing_module(file: Path) -> bool:
    from importlib.util import find_spec

    from grader.course.imports import imported_packages
    from grader.submissions.definitions import without_docstrings
    from grader.text import to_text

    code = to_text(file.read_bytes()) if file.is_file() else ""
    names = imported_packages(without_docstrings(code))
    return not all(name in sys.modules or find_spec(name) for name in names)


@click.command()
@click.argument("out", type=options.PATH, metavar="DIR")
def undo(out: Path) -> None:
    """Put back the marks and reports from before the last run that changed a mark in DIR."""
    from grader.grade.undo import undo
    from grader.reports.terminal import summarise_undo
    from grader.store.store import is_ours, open_store

    if not is_ours(out):
        raise InputError(f"{out}: `grader grade` did not write this folder.")
    with open_store(out) as store:
        undone = undo(store)
    summarise_undo(undone.changes, undone.notices, undone.kept_in)
