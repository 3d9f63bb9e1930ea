"""Packs what the handout and the autograder zips are made of: the engine's wheel, and the course.

Every zip, the wheel included, has the same bytes whenever its contents are the same.
"""

import io
import stat
import zipfile
from collections.abc import Collection
from email import message_from_string
from email.message import Message
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.requirements import Requirement
from packaging.version import Version

from grader.confinement.routes import ENGINE
from grader.course.assignment import Assignment, digest, visible_files
from grader.files import write_atomically

DISTRIBUTION = "linreg-grader"
# The folder of an autograder zip that holds the course.
COURSE = "course"

# The dependencies that the wheel does not ask for. IPython would be a third of a student's install,
# and only notebooks need it: their kernels have it, and the autograder zips ask for it themselves.
# The others serve only the staff's commands.
_LEFT_OUT = {"ipython", "nbformat", "openpyxl", "wheel"}
_WHEEL = "Wheel-Version: 1.0\nGenerator: linreg-grader\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def engine_wheel() -> tuple[str, bytes]:
    """The file name and contents of a wheel of the engine that is running."""
    # Otter's plugin imports this module where only that wheel's dependencies are installed.
    from wheel.wheelfile import WheelFile

    installed, sources = distribution(DISTRIBUTION), visible_files(ENGINE)
    # pip keeps an installed wheel of the same version, so a changed engine needs another.
    version = f"{Version(installed.version).public}+g{digest(sources)[:8]}"
    file_name = f"{DISTRIBUTION.replace('-', '_')}-{version}-py3-none-any.whl"
    info = {
        "METADATA": _wheel_metadata(installed.read_text("METADATA") or "", version),
        "WHEEL": _WHEEL,
        "entry_points.txt": installed.read_text("entry_points.txt") or "",
        "licenses/LICENSE": installed.read_text("licenses/LICENSE") or "",
    }
    with TemporaryDirectory(prefix="grader-") as scratch:
        with WheelFile(Path(scratch, file_name), "w", zipfile.ZIP_STORED) as wheel:
            for name, path in sources.items():
                wheel.writestr(f"grader/{name}", path.read_bytes())
            for name, text in info.items():
                wheel.writestr(f"{wheel.dist_info_path}/{name}", text)
        # WheelFile stamps its RECORD with the present time, so the files are zipped again.
        with zipfile.ZipFile(Path(scratch, file_name)) as built:
            return file_name, _zipped({name: built.read(name) for name in built.namelist()})


def course_files(assignment: Assignment) -> dict[str, bytes]:
    """One assignment with its solutions, as a course of its own inside an autograder."""
    public = {f"assignments/{assignment.name}/{n}": p for n, p in assignment.public_files.items()}
    return {f"{COURSE}/{n}": p.read_bytes() for n, p in (public | assignment.staff_files).items()}


def write_zip(path: Path, files: dict[str, bytes], executable: Collection[str] = ()) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, _zipped(files, executable))


def _wheel_metadata(installed: str, version: str) -> str:
    """The installed engine's METADATA with this version, and without the README or `_LEFT_OUT`."""
    metadata = Message()
    for field, value in message_from_string(installed).items():
        if field == "Version":
            metadata[field] = version
        elif field != "Requires-Dist" or Requirement(value).name not in _LEFT_OUT:
            metadata[field] = value
    return metadata.as_string()


def _zipped(files: dict[str, bytes], executable: Collection[str] = ()) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
            member.create_system = 3  # Unix, or the mode below would be ignored
            member.external_attr = (stat.S_IFREG | (0o755 if name in executable else 0o644)) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
