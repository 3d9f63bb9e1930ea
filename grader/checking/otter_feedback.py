"""Our feedback as one of Otter's results.

Otter's own display quotes a line of the test file, and reads a student's text as HTML.
"""

import re
import textwrap
from html import escape

from otter.test_files import ExceptionTestFile

from grader.checking.cell_output import BOX, PROSE, Tone
from grader.reporting.plain import details, printed
from grader.reporting.view import HIDDEN_CHECKS_DECIDE, Explanation

_CODE = "white-space: pre-wrap; margin: 0.6em 0; padding: 0; background: none"


class Feedback(ExceptionTestFile):  # type: ignore[misc]
    """`public` may be shown at any time, and `said` only with the mark, if there is one."""

    public: Explanation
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
            f'<p style="{PROSE}">{title} &ensp;{escape(said.summary)}{after}</p>',
            _block(list(said.evidence)),
            *map(_paragraph, said.advice),
            _block(printed(said.output)),
        ]
        box = BOX.format((Tone.GOOD if said.passed else Tone.BAD).value)
        # The classes keep MathJax off a student's dollar signs.
        return f'<div class="tex2jax_ignore mathjax_ignore" style="{box}">{"".join(parts)}</div>'

    def _generate_error_message(self, excp: Exception, context: int = 0) -> str:
        return details(self.said)


def _sign(said: Explanation) -> str:
    return "✓" if said.passed else "✗"


def _block(lines: list[str]) -> str:
    text = escape("\n".join(lines))
    return f'<pre style="{_CODE}">{text}</pre>' if lines else ""


def _paragraph(words: str) -> str:
    text = re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(words))
    return f'<p style="{PROSE}">{text}</p>'
