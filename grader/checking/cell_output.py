"""One box under a notebook's cell, in which each message takes the place of the last."""

import secrets
from enum import Enum
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

# No colour of text or background, so that it suits a dark theme too.
BOX = "border-left: 4px solid {}; padding: 0.3em 1em; max-width: 52em"
PROSE = "margin: 0.4em 0; text-align: left"
_LINK = "color: var(--jp-content-link-color, #1976d2); text-decoration: underline"
_HAND_IN = "Hand in {} from this notebook's folder."


class Tone(Enum):
    BUSY = "#888888"
    GOOD = "#2e8540"
    WARNING = "#e08a00"
    BAD = "#d0342c"


class CellOutput:
    def __init__(self, shell: Any) -> None:
        self._publisher, self._id, self._is_shown = shell.display_pub, secrets.token_hex(8), False

    def show(
        self, tone: Tone, title: str, *lines: str, download: Path | None = None, token: str = ""
    ) -> None:
        """`download` is a file beside the notebook. `token` is saved with the box, but not seen."""
        parts = [f"<strong>{escape(title)}</strong>", *map(escape, lines)]
        text = [title, *lines]
        if download:
            name = escape(download.name)
            link = f'<a href="{quote(download.name)}" download="{name}" style="{_LINK}">{name}</a>'
            parts.append(_HAND_IN.format(link))
            text.append(_HAND_IN.format(download.name))
        body = "".join(f'<p style="{PROSE}">{part}</p>' for part in parts)
        # The classes keep MathJax off a student's dollar signs.
        box = f'class="tex2jax_ignore mathjax_ignore" style="{BOX.format(tone.value)}"'
        page = f'<div {box} data-token="{token}">{body}</div>'
        self._publish({"text/html": page, "text/plain": "\n".join(text)})

    def run_script(self, script: str) -> None:
        """The next message replaces it, so it is not saved, to run at every later visit."""
        self._publish({"application/javascript": script, "text/plain": ""})

    def _publish(self, data: dict[str, str]) -> None:
        self._publisher.publish(data, transient={"display_id": self._id}, update=self._is_shown)
        self._is_shown = True
