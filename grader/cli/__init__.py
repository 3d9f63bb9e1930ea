"""The `grader` command. Each subcommand imports what it needs only when it runs."""

import gc
import io
import sys
from typing import Any

import click

from grader.cli.authoring import list_, new, verify
from grader.cli.checking import check
from grader.cli.grading import explain, grade, undo
from grader.cli.publishing import handout, package, rehearse
from grader.errors import GraderFault, InputError
from grader.text import clip


class _Commands(click.Group):
    """The group of subcommands, which reports their errors."""

    def invoke(self, context: click.Context) -> Any:
        """Every expected failure is one line and an exit status, never a traceback."""
        # Collect garbage seldom: it would take a tenth of the time to import NumPy and pytest.
        gc.set_threshold(20_000, 20, 100)
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace")
        try:
            return super().invoke(context)
        except InputError as error:
            message, status = f"Error: {error}", 2
        except GraderFault as fault:
            message, status = f"Grader error: {fault}", 1
        except ModuleNotFoundError as error:
            # The wheel in a handout leaves out the packages that only the staff's commands need.
            package = (error.name or "a package").partition(".")[0]
            fix = "Install the whole engine: run `pip install -e .` in its repository."
            message, status = f"Error: this needs {package}, which is not installed. {fix}", 2
        except BrokenPipeError:
            raise
        except OSError as error:
            message = f"Error: {error.filename or 'A file'}: {error.strerror or error}."
            wrong_call = FileNotFoundError, FileExistsError, NotADirectoryError, IsADirectoryError
            status = 2 if isinstance(error, (*wrong_call, PermissionError)) else 1
        click.echo(clip(message.replace("\n", " "), 2000), err=True)
        raise SystemExit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="linreg-grader")
def main() -> None:
    """Mark Python assignments with hidden pytest suites, and name each student's mistake."""


for _command in (check, explain, grade, handout, list_, new, package, rehearse, undo, verify):
    main.add_command(_command)
