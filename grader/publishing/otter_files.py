"""Writes the files that Otter reads: a handout's `tests/` folder, and the zip for `otter run`.

It must not import Otter, which the staff need not have in order to make either.
"""

import json
from pathlib import Path

from grader.course.assignment import Assignment
from grader.publishing.bundle import course_files, engine_wheel, write_zip

_VERSIONS = ">=7,<8"
OTTER_REQUIREMENT = f"otter-grader{_VERSIONS}"
# The environment variable that takes the place of `--unconfined` under `otter run`.
UNCONFINED = "GRADER_UNCONFINED"
EXPOSURE = (
    "Keep it from students: it holds the reference, the hidden tests and the salt. Left to itself, "
    "Otter runs hidden tests inside the student's own process, where their code can read the "
    "tests and the solution, and forge its mark. This zip's plugin runs the student's code in the "
    "grader's sandbox instead, so this engine must be installed beside Otter. With "
    f"{UNCONFINED}=1, for a machine that has no sandbox, all of that is exposed again."
)
_PLUGIN = "grader.publishing.otter_plugin.Grader"
# Otter insists on a tests folder. The plugin removes it, so this runs only in the plugin's absence.
_NO_PLUGIN = b'raise RuntimeError("This autograder needs the plugin in its otter_config.json.")\n'
_QUESTION_TEST = """\
from otter.test_files import test_case

from grader.checking.in_notebook import check

OK_FORMAT = False
name = {name!a}


@test_case(name="public checks")
def public_checks(env):
    check(name, env)
"""


def question_test_files(assignment: Assignment) -> dict[str, bytes]:
    """The file that a notebook's `grader.check("QUESTION")` runs, for each question."""
    return {
        f"tests/{name}.py": _QUESTION_TEST.format(name=name).encode()
        for name in assignment.config.questions
    }


def write_otter_zip(assignment: Assignment, out: Path) -> None:
    """The zip holds the engine and a course of this one assignment, and names our plugin."""
    wheel, content = engine_wheel()
    requirements = [f"./{wheel}", f"otter-grader[grading]{_VERSIONS}", *assignment.config.packages]
    # A question's message is the student's feedback, so it is released with the mark.
    config = {"plugins": [{_PLUGIN: {"assignment": assignment.name}}], "show_hidden": True}
    files = {
        "otter_config.json": json.dumps(config, indent=2).encode() + b"\n",
        "requirements.txt": "".join(f"{line}\n" for line in requirements).encode(),
        "tests/needs_plugin.py": _NO_PLUGIN,
        wheel: content,
    }
    write_zip(out, files | course_files(assignment))
