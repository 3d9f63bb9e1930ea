"""Shows our feedback as one of Otter's results, in a notebook and under `otter run`.

Otter's own display will not do: it quotes a line of the test file, and reads a student's text as
HTML.
"""

import inspect
import textwrap
from html import escape
from pathlib import Path

from otter.test_files import ExceptionTestFile

from grader.reports.html_parts import Tone, notebook_box, paragraph, with_code_tags
from grader.reports.student_view import HIDDEN_CHECKS_DECIDE, Explanation, details, printed

_CODE_STYLE = "white-space: pre-wrap; margin: 0.6em 0; padding: 0; background: none"


class Feedback(ExceptionTestFile):  # type: ignore[misc]
    """Otter's result for one question, with our explanation as its text and its HTML."""

    # Of the public checks alone, so it may be shown at any time.
    public: Explanation
    # What is shown with the mark. A notebook has no mark, so there it is the same as `public`.
    said: Explanation

    def summary(self, public_only: bool = False) -> str:
        said = self.public if public_only else self.said
        body = textwrap.indent(details(said), "  ")
        return f"{_sign(said)} {said.name}   {said.summary}\n{body}".rstrip()

    def _repr_html_(self) -> str:
        said = self.said
        after = f". {HIDDEN_CHECKS_DECIDE}" if said.passed and self.all_public else ""
        title = f"<strong>{_sign(said)} {escape(said.name)}</strong>"
        parts = [
            paragraph(f"{title} &ensp;{escape(said.summary)}{after}"),
            _code_block(list(said.evidence)),
            *(paragraph(with_code_tags(escape(words))) for words in said.advice),
            _code_block(printed(said.output)),
        ]
        return notebook_box(Tone.GOOD if said.passed else Tone.BAD, "".join(parts))

    def _generate_error_message(self, excp: Exception, context: int = 0) -> str:
        return details(self.said)


def running_test_file() -> ExceptionTestFile | None:
    """The object that is running the caller's `tests/QUESTION.py`, if Otter is running it.

    Otter shows this object as the check's result, but does not pass it to the test. So it is
    looked for on the call stack.
    """
    frame = inspect.currentframe()
    while frame:
        if frame.f_code.co_name == "run":
            runner = frame.f_locals.get("self")
            if isinstance(runner, ExceptionTestFile):
                return runner
        frame = frame.f_back
    return None


def handout_of(test_file: ExceptionTestFile) -> Path:
    """The folder that holds this test's `tests/` folder."""
    return Path(test_file.path).parent.parent


def replace_display(test_file: ExceptionTestFile, said: Explanation) -> None:
    """Makes Otter show `said` in place of its own account of this test."""
    # Otter already holds this very object, so it has to become a Feedback in place.
    test_file.__class__ = Feedback
    vars(test_file).update(public=said, said=said)


def _sign(said: Explanation) -> str:
    return "✓" if said.passed else "✗"


def _code_block(lines: list[str]) -> str:
    text = escape("\n".join(lines))
    return f'<pre style="{_CODE_STYLE}">{text}</pre>' if lines else ""
