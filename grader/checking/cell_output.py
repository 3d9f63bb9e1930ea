"""Shows the progress and the outcome of the notebook's last cell."""

import secrets
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from grader.reports.html_parts import Tone, notebook_box, paragraph

_LINK = "color: var(--jp-content-link-color, #1976d2); text-decoration: underline"
_HAND_IN = "Hand in {} from this notebook's folder."


class CellOutput:
    """One box under a notebook's cell, in which each message takes the place of the last."""

    def __init__(self, shell: Any) -> None:
        self._publisher, self._id, self._is_shown = shell.display_pub, secrets.token_hex(8), False

    def show(
        self, tone: Tone, title: str, *lines: str, download: Path | None = None, token: str = ""
    ) -> None:
        """Shows a message, with a link to `download`, which is a file beside the notebook.

        `token` is saved in the notebook with the message, but is not seen.
        """
        parts = [f"<strong>{escape(title)}</strong>", *map(escape, lines)]
        text = [title, *lines]
        if download:
            name = escape(download.name)
            link = f'<a href="{quote(download.name)}" download="{name}" style="{_LINK}">{name}</a>'
            parts.append(_HAND_IN.format(link))
            text.append(_HAND_IN.format(download.name))
        page = notebook_box(tone, "".join(map(paragraph, parts)), token)
        self._publish({"text/html": page, "text/plain": "\n".join(text)})

    def run_script(self, script: str) -> None:
        """Runs JavaScript in the page.

        The next message replaces it. If it were saved, it would run whenever the notebook opened.
        """
        self._publish({"application/javascript": script, "text/plain": ""})

    def _publish(self, data: dict[str, str]) -> None:
        self._publisher.publish(data, transient={"display_id": self._id}, update=self._is_shown)
        self._is_shown = True
