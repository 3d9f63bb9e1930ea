"""Finds the handout's folder on a student's machine, and their work in it."""

from dataclasses import replace
from pathlib import Path

import msgspec

from grader.course.assignment import CONFIG, MANIFEST, SUPPORT, Assignment, Manifest, is_module
from grader.course.config_file import load_config
from grader.errors import InputError, NeedsAttention
from grader.submissions.choose import choose
from grader.submissions.model import Submission, Work
from grader.submissions.unpack import Unpacked, is_litter

_SMALL_FILE = 1 << 20


def open_handout(*places: Path) -> Assignment:
    """The first of these folders that is a handout, or an assignment's own public folder."""
    for folder in map(Path.resolve, places):
        if not (folder / CONFIG).is_file():
            continue
        config = load_config(folder / CONFIG)
        if not (folder / MANIFEST).is_file():
            if not (folder / f"{folder.name}.py").is_file():
                raise InputError(f"{folder / MANIFEST} is missing. Copy it from a fresh handout.")
            return Assignment(folder.name, config, folder, None)
        try:
            manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
        except msgspec.DecodeError:
            raise InputError(
                f"{folder / MANIFEST} is damaged. Copy it from a fresh handout."
            ) from None
        return Assignment(manifest.name, config, folder, None, manifest)
    raise InputError(f"There is no {CONFIG} here. Run this in the unzipped handout's folder.")


def find_work(assignment: Assignment, file: Path | None) -> Work:
    """The script or notebook that has been worked on, with the student's own files beside it."""
    if file and not file.exists():
        raise InputError(f"{file}: no such file. Give your script or notebook, or nothing.")
    if file and file.is_dir():
        folder, file = file, None
    else:
        folder = file.parent if file else assignment.public
    editable = {assignment.template.name, *filter(is_module, assignment.data)}
    supplied = {SUPPORT, "tests", *assignment.public_files} - editable
    parts = {
        entry.name: entry.resolve()
        for entry in sorted(folder.iterdir())
        if entry.name not in supplied
        and not is_litter(entry.name)
        and _may_be_work(entry, file is not None)
    }
    try:
        files = _read(assignment, parts)
        if file is None:
            return choose(files, assignment, [])
        work = choose(_read(assignment, {file.name: file.resolve()}), assignment, [])
    except NeedsAttention as problem:
        advice = "" if file else " To check one file, name it: python -m grader check FILE"
        raise InputError(f"{problem}{advice}") from None
    return replace(work, files=files | work.files)


def _may_be_work(entry: Path, is_file_named: bool) -> bool:
    """Leaves out the environments, earlier exports and large downloads that a folder also holds.

    If the student named the file to check, their other notebooks are left out too.
    """
    if entry.is_dir():
        return any(entry.glob("*.py")) and not (entry / "pyvenv.cfg").exists()
    if entry.suffix.lower() == ".ipynb":
        return not is_file_named
    return entry.is_file() and entry.suffix.lower() != ".zip" and entry.stat().st_size < _SMALL_FILE


def _read(assignment: Assignment, parts: dict[str, Path]) -> dict[str, bytes]:
    return Unpacked(Submission("", tuple(parts.items())), assignment.config.limits).files
