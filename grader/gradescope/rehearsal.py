"""Tries an autograder zip: runs its own scripts in a scratch folder laid out as Gradescope's."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
import zipfile
from pathlib import Path
from typing import Any

from grader.errors import GraderFault, InputError
from grader.text import clip

_VIEWS = {
    "visible": "What the student sees at once",
    "after_due_date": "What the student also sees after the due date",
    "after_published": "What the student also sees once grades are published",
    "hidden": "What only the staff see",
}


def lay_out(autograder: Path, submission: Path, metadata: Path | None, root: Path) -> None:
    """Fills `root` as Gradescope fills /autograder."""
    if sys.platform != "linux":
        raise InputError("The zip's scripts need Linux. Rehearse in WSL2 or a Linux container.")
    for path in filter(None, (autograder, submission, metadata)):
        if not path.exists():
            raise InputError(f"{path}: no such file or folder.")
    try:
        with zipfile.ZipFile(autograder) as archive:
            archive.getinfo("setup.sh")
            (root / "run_autograder").write_bytes(archive.read("run_autograder"))
            archive.extractall(root / "source")
    except (zipfile.BadZipFile, KeyError, IsADirectoryError):
        raise InputError(
            f"{autograder}: not an autograder. Make one with `grader package`."
        ) from None
    (root / "run_autograder").chmod(0o755)
    if submission.is_dir():
        shutil.copytree(submission, root / "submission", symlinks=True)
    else:
        (root / "submission").mkdir()
        shutil.copy(submission, root / "submission")
    if metadata:
        shutil.copy(metadata, root / "submission_metadata.json")


def run_scripts(root: Path) -> dict[str, Any]:
    """Runs `setup.sh` and then `run_autograder`, and returns the `results.json`."""
    environment = {"AUTOGRADER_PYTHON": sys.executable, **os.environ, "AUTOGRADER_ROOT": str(root)}
    for command in (["bash", "source/setup.sh"], ["./run_autograder"]):
        done = subprocess.run(command, cwd=root, env=environment, capture_output=True, check=False)
        if done.returncode:
            said = (done.stdout + done.stderr).decode(errors="replace").strip()[-1500:]
            raise GraderFault(f"{command[-1]} failed, and would on Gradescope: {said}")
    results: dict[str, Any] = json.loads((root / "results" / "results.json").read_bytes())
    return results


def as_seen(results: dict[str, Any]) -> str:
    """The entries as text, grouped by who sees them and when, and then Gradescope's own total."""
    lines = []
    for visibility, heading in _VIEWS.items():
        tests = [test for test in results["tests"] if test["visibility"] == visibility]
        if visibility == "visible":
            lines += ["", f"== {heading} ==", results["output"]]
        elif tests:
            lines += ["", f"== {heading} =="]
        for test in tests:
            marks = f"  {test['score']:g} / {test['max_score']:g}" if "score" in test else ""
            lines += [
                f"[{test['status']}] {test['name']}{marks}",
                textwrap.indent(test["output"], "    "),
            ]
    total = f"Score: {results['score']:g}. Gradescope shows it only to those who see every entry."
    return clip("\n".join(lines), 200_000) + f"\n\n{total}"
