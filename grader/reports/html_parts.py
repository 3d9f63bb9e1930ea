"""Small pieces of HTML that the pages and a notebook's output share."""

from enum import Enum
from html import escape

_PARAGRAPH_STYLE = "margin: 0.4em 0; text-align: left"


class Tone(Enum):
    """The colour of the bar beside a box in a notebook."""

    BUSY = "#888888"
    GOOD = "#2e8540"
    WARNING = "#e08a00"
    BAD = "#d0342c"


def with_code_tags(escaped: str) -> str:
    """Set what stands between backticks as code. The text must have been escaped already."""
    parts = escaped.split("`")
    if len(parts) % 2 == 0:
        return escaped  # the backticks do not pair up
    parts[1::2] = [f"<code>{part}</code>" for part in parts[1::2]]
    return "".join(parts)


def paragraph(html: str) -> str:
    return f'<p style="{_PARAGRAPH_STYLE}">{html}</p>'


def notebook_box(tone: Tone, html: str, token: str | None = None) -> str:
    """A box under a notebook's cell. `token` is saved with it, but is not seen."""
    # It sets no colour for the text or the background, so that it suits a dark theme too.
    style = f"border-left: 4px solid {tone.value}; padding: 0.3em 1em; max-width: 52em"
    data = "" if token is None else f' data-token="{escape(token)}"'
    # The classes stop MathJax from reading a student's dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}"{data}>{html}</div>'
