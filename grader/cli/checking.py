"""The student's command."""

import shutil
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import options

if TYPE_CHECKING:
    from grader.checking.check import CheckReport


@click.command()
@click.argument("file", type=options.PATH, required=False)
@options.question
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def check(file: Path | None, questions: tuple[str, ...], as_json: bool) -> None:
    """Run the public checks on your script or notebook, in the handout's folder."""
    import os

    from grader.checking.handout_folder import find_work, open_handout
    from grader.errors import InputError, NeedsAttention
    from grader.processes.launcher import ONE_THREAD
    from grader.processes.plain_child import PlainLauncher

    assignment = open_handout(Path(), *([file, file.parent] if file else []))
    names = assignment.config.select(questions)
    if not assignment.public_suite.is_file():
        raise InputError(f"{assignment.public_suite} is missing, so there are no checks to run.")
    os.environ.update(ONE_THREAD)
    launcher = PlainLauncher(assignment.config.limits.output_kb << 10)
    try:
        work = find_work(assignment, file)
        from grader.checking import check as checking

        report = checking.check(assignment, work, launcher, names)
    except NeedsAttention as problem:
        raise click.ClickException(str(problem)) from None
    finally:
        launcher.close()
    if as_json:
        import msgspec

        click.echo(msgspec.json.encode(report))
    else:
        click.echo(f"{assignment.config.title}, revision {assignment.revision}: {report.file}\n")
        _show(report)
    raise SystemExit(int(any(checks.failures for checks in report.questions.values())))


def _show(report: "CheckReport") -> None:
    from grader.reports.student_view import HIDDEN_CHECKS_DECIDE, details, explain_public, printed

    width = max(40, min(shutil.get_terminal_size().columns, 100) - 4)
    tick, cross = ("✓", "✗") if "utf" in (sys.stdout.encoding or "").lower() else ("ok  ", "FAIL")
    if loading := printed(report.output, "While loading, your file printed:"):
        click.echo("\n".join(loading) + "\n")
    longest = max(map(len, report.questions))
    for name, checks in report.questions.items():
        said = explain_public(name, checks)
        sign = click.style(tick, fg="green") if said.passed else click.style(cross, fg="red")
        click.echo(f"{sign} {name.ljust(longest)}   {said.summary}")
        if text := details(said, width):
            click.echo(textwrap.indent(text, "  "))
    for note in report.notes:
        click.echo("\n" + textwrap.fill(note, width))
    passing = sum(not checks.failures for checks in report.questions.values())
    click.echo(
        f"\nPublic checks pass for {passing} of {len(report.questions)}. {HIDDEN_CHECKS_DECIDE}"
    )
