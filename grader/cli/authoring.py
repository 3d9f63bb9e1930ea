"""Commands for an assignment's author."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import options

if TYPE_CHECKING:
    from grader.verify.verify import Verdict

_MOST_PROBLEMS = 25


@click.command("list")
@options.course
def list_(course: Path) -> None:
    """Show the assignments, their questions and their points."""
    from grader.course.assignment import assignment_names, load_assignment
    from grader.reports.terminal import list_assignment

    for name in assignment_names(course):
        list_assignment(load_assignment(course, name))


@click.command()
@click.argument("name")
@click.option(
    "--from",
    "original",
    metavar="NAME",
    help="Copy this assignment, with a new salt. It may be a path into another course.",
)
@options.course
def new(name: str, original: str | None, course: Path) -> None:
    """Start an assignment from a small one that works, or from a copy of another."""
    from grader.course.assignment import load_assignment
    from grader.course.scaffold import create

    source = None
    if original:
        folder = Path(original).resolve()
        source = load_assignment(
            folder.parents[1] if folder.parent.name == "assignments" else course, original
        )
    for path in create(course, name, source):
        click.echo(path)
    click.echo(f"Edit these, then run `grader verify {name}`. Keep solutions/ private.")


@click.command()
@click.argument("name", required=False)
@click.option(
    "--seeds", type=click.IntRange(1), default=20, show_default=True, help="Sets of inputs to try."
)
@options.course
@options.jobs
def verify(name: str | None, seeds: int, course: Path, jobs: int | None) -> None:
    """Prove that an assignment's suites are right and fair (all of them, with no NAME)."""
    from grader.confinement.routes import route_for_own_code
    from grader.course.assignment import assignment_names, load_assignment
    from grader.course.packages import blaming_absent_packages
    from grader.errors import GraderFault, InputError
    from grader.processes.pool import SandboxPool, default_jobs

    names = [name] if name else assignment_names(course)
    if not names:
        raise InputError(f"{course / 'assignments'}: it is empty. Run `grader new NAME`.")
    route = route_for_own_code()
    failed = False
    for assignment in [load_assignment(course, each) for each in names]:
        click.secho(assignment.name, bold=True)
        with SandboxPool(route, assignment.config, jobs or default_jobs()) as pool:
            from grader.publishing.handout import check_handout
            from grader.verify.verify import Verdict, any_fails, verdict_on
            from grader.verify.verify import verify as run_trials

            verdicts, claim = run_trials(assignment, pool, seeds), "A handout can be made"
            try:
                with blaming_absent_packages(assignment):
                    check_handout(assignment, pool)
                verdicts.append(Verdict(claim))
            except (InputError, GraderFault) as error:
                verdicts.append(verdict_on(claim, error))
        for verdict in verdicts:
            _show(verdict)
        failed |= any_fails(verdicts)
    raise SystemExit(int(failed))


def _show(verdict: "Verdict") -> None:
    from grader.text import clip

    word, colour = "ok", "green"
    if verdict.problems:
        word, colour = ("warn", "yellow") if verdict.advisory else ("FAIL", "red")
    elif verdict.untried:
        word, colour = "skip", "yellow"
    lines = sorted(verdict.problems) + sorted(verdict.untried)
    but = ", except:" if lines else ""
    click.echo(f"  {click.style(word.ljust(4), fg=colour)}  {verdict.claim}{but}")
    for line in lines[:_MOST_PROBLEMS]:
        click.echo(f"          {clip(line, 700)}")
    if (more := len(lines) - _MOST_PROBLEMS) > 0:
        click.echo(f"          and {more} more")
