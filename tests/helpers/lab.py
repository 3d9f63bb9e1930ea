"""A real JupyterLab on the loopback address, driven through Chromium as a student would use it."""

import json
import os
import secrets
import shutil
import subprocess
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright
from support import require, write

SLOW = 600_000  # milliseconds, for the first cell's installation on a busy machine
SETTINGS = {
    # Nothing may be saved but by the last cell.
    "docmanager-extension/plugin": {"autosave": False},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


@contextmanager
def jupyterlab(python, folder, home):
    """Serves `folder`, with all of Jupyter's own files in `home`. Gives a `Lab`."""
    names = ("chromium", "chromium-browser", "google-chrome")
    executable = next(filter(None, map(shutil.which, names)), None)
    require(executable, "Chromium is not on PATH")
    settings = {f"{name}.jupyterlab-settings": json.dumps(s) for name, s in SETTINGS.items()}
    write(home, {"config/lab/user-settings/@jupyterlab": settings})
    places = {f"JUPYTER_{kind}_DIR": home / kind.lower() for kind in ("CONFIG", "DATA", "RUNTIME")}
    token = secrets.token_hex(16)
    env = os.environ | places | {"IPYTHONDIR": home / "ipython", "JUPYTER_TOKEN": token}
    env |= {"PATH": f"{python.parent}{os.pathsep}{env['PATH']}", "PIP_COMPILE": "false"}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    options += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
    with open(home / "log", "w") as log:
        server = subprocess.Popen(
            [python, "-m", "jupyterlab", *options], cwd=folder, env=env, stdout=log, stderr=log
        )
    try:
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=executable).new_page()
            page.set_default_timeout(120_000)
            yield Lab(page, _address(server, home), token)
    finally:
        server.terminate()
        server.wait(60)


def _address(server, home):
    for _ in range(1200):
        assert server.poll() is None, (home / "log").read_text()
        for path in home.glob("runtime/jpserver-*.json"):
            if (text := path.read_text()).endswith("}"):
                return json.loads(text)["url"]
        time.sleep(0.1)
    raise AssertionError((home / "log").read_text())


class Lab:
    """Does in JupyterLab's page what a student does: opens, types, renames and runs."""

    def __init__(self, page, address, token):
        self.page, self.address, self.token = page, address, token

    def open(self, name):
        self.page.goto(f"{self.address}lab/tree/{name}?token={self.token}")
        self._wait_for(name)

    def _wait_for(self, name):
        self.page.wait_for_function(
            """name => {
                window.panel = window.jupyterapp?.shell.currentWidget;
                const kernel = panel?.sessionContext?.session?.kernel;
                return kernel?.status === "idle" && panel.context.path === name;
            }""",
            arg=name,
        )

    def command(self, name, **arguments):
        """Chooses a menu's entry, without waiting for it to finish."""
        self.page.evaluate("([n, a]) => { jupyterapp.commands.execute(n, a) }", [name, arguments])

    def rename(self, name):
        self.command("docmanager:rename")
        dialog = self.page.locator(".jp-Dialog")
        dialog.locator("input").first.fill(name)
        dialog.get_by_role("button", name="Rename").click()
        self._wait_for(name)

    def type_in(self, sources):
        """Changes cells, {index: text}, in the page alone."""
        self.page.evaluate(
            """sources => Object.entries(sources).forEach(
                ([index, text]) => panel.model.sharedModel.cells.at(index).setSource(text))""",
            {str(index): text for index, text in sources.items()},
        )

    def run_last_cell(self):
        self.page.evaluate(
            """() => {
                panel.content.activeCellIndex = panel.content.widgets.length - 1;
                panel.content.activeCell.model.outputs.clear();
            }"""
        )
        self.command("notebook:run-cell")

    def run_last_cell_behind(self, name, text):
        """The cell runs while the student types in another file, and then comes back."""
        self.page.evaluate(
            """async ([path, text]) => {
                const editor = await jupyterapp.commands.execute("docmanager:open", {path});
                await editor.context.ready;
                editor.context.model.sharedModel.setSource(text);
                const cell = panel.content.widgets.at(-1);
                cell.model.outputs.clear();
                cell.constructor.execute(cell, panel.sessionContext);
            }""",
            [name, text],
        )
        self.page.wait_for_function("() => panel.model.sharedModel.cells.at(-1).outputs.length")
        self.page.wait_for_timeout(1500)  # time enough to save the wrong file
        self.page.evaluate("() => jupyterapp.shell.activateById(panel.id)")

    def last_words(self):
        """What the last cell shows once it has ended. An error in any cell fails the test."""
        found = self.page.wait_for_function(
            """() => {
                const cells = panel.model.sharedModel.cells, last = cells.at(-1);
                const error = cells.flatMap(cell => cell.outputs ?? []).find(out => out.ename);
                const ended = last.outputs.length && last.executionState === "idle";
                const text = panel.content.widgets.at(-1).outputArea.node.textContent;
                return error ?? (ended && {text});
            }""",
            polling=200,
            timeout=SLOW,
        ).json_value()
        assert "text" in found, f"{found['ename']}: {found['evalue']}"
        return found["text"]
