"""Commands that make what students and grading services get."""

from pathlib import Path

import click

from grader.cli import options


@click.command()
@click.argument("name")
@click.option(
    "--out",
    type=options.PATH,
    required=True,
    metavar="DIR",
    help="A folder, or a name that ends in .zip.",
)
@click.option(
    "--update",
    is_flag=True,
    help="Safe to unzip over an earlier handout: it has no file that students write in.",
)
@options.course
def handout(name: str, out: Path, update: bool, course: Path) -> None:
    """Make the folder or zip to give to students."""
    from grader.confinement.routes import route_for_own_code
    from grader.course.assignment import load_assignment
    from grader.course.packages import blaming_absent_packages
    from grader.privacy.checks import refuse_if_public
    from grader.processes.pool import SandboxPool
    from grader.text import clip

    assignment = load_assignment(course, name)
    refuse_if_public(assignment, [out])
    with (
        SandboxPool(route_for_own_code(), assignment.config, 1) as pool,
        blaming_absent_packages(assignment),
    ):
        from grader.publishing.handout import write_handout

        shipped, kept = write_handout(assignment, out, update, pool)
    click.echo("Students get these files:")
    for file in sorted(shipped):
        click.echo(f"  {clip(file)}")
    for file in kept:
        click.echo(f"{out / file} has been worked on, so it was left as it is.")
    what = "an update" if update else "the handout"
    click.echo(f"Wrote {what} for {assignment.name}, revision {assignment.revision}: {out}")


@click.command()
@click.argument("name")
@click.option(
    "--out", type=options.PATH, required=True, metavar="FILE.zip", help="The zip to write."
)
@click.option(
    "--target", type=click.Choice(["gradescope", "otter"]), default="gradescope", show_default=True
)
@options.course
def package(name: str, out: Path, target: str, course: Path) -> None:
    """Check an assignment, and make its autograder zip. The zip holds the solutions."""
    from grader.confinement.routes import route_for_own_code
    from grader.course.assignment import load_assignment
    from grader.course.packages import blaming_absent_packages
    from grader.errors import InputError
    from grader.privacy.checks import data_files, refuse_if_public, refuse_private_data
    from grader.processes.pool import SandboxPool, default_jobs

    assignment = load_assignment(course, name)
    if out.suffix.lower() != ".zip":
        raise InputError(f"{out}: give --out a name that ends in .zip.")
    refuse_if_public(assignment, [out])
    refuse_private_data(assignment)
    with (
        SandboxPool(route_for_own_code(), assignment.config, default_jobs()) as pool,
        blaming_absent_packages(assignment),
    ):
        from grader.publishing.answers import refuse_answers
        from grader.verify.verify import mistake_warnings

        warnings = mistake_warnings(assignment, pool)
        refuse_answers(assignment, data_files(assignment), pool)
    if target == "otter":
        from grader.publishing.otter_files import EXPOSURE, write_otter_zip

        write_otter_zip(assignment, out)
        advice = EXPOSURE
    else:
        from grader.gradescope.autograder_zip import write_gradescope_zip

        warnings += write_gradescope_zip(assignment, out)
        advice = (
            f"On Gradescope, set the autograder's points to {assignment.config.points:g}. "
            f"To try it first: grader rehearse {out} SUBMISSION"
        )
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)
    click.echo(f"Wrote {out}. {advice}")


@click.command()
@click.argument("autograder", type=options.PATH, metavar="FILE.zip")
@click.argument("submission", type=options.PATH)
@click.option(
    "--metadata", type=options.PATH, metavar="FILE", help="A submission_metadata.json to use."
)
def rehearse(autograder: Path, submission: Path, metadata: Path | None) -> None:
    """Run a Gradescope zip's own scripts on a submission, and show what each person would see."""
    import tempfile

    from grader.gradescope.metadata import EXTRA_DATA_KEY
    from grader.gradescope.rehearsal import as_seen, lay_out, run_scripts

    with tempfile.TemporaryDirectory(prefix="rehearsal-") as scratch:
        lay_out(autograder, submission, metadata, Path(scratch))
        click.echo("Running setup.sh, which installs packages, and then run_autograder ...")
        results = run_scripts(Path(scratch))
    click.echo(as_seen(results))
    raise SystemExit(int(results["extra_data"][EXTRA_DATA_KEY]["status"] == "grader_error"))
