"""Zip files that come out the same for the same contents."""

import base64
import hashlib
import io
import re
import stat
import zipfile
from collections.abc import Collection
from importlib.metadata import distribution
from pathlib import Path

from grader.confinement.routes import ENGINE
from grader.course.assignment import Assignment, digest, visible_files
from grader.files import write_atomically

COURSE = "course"


def course_files(assignment: Assignment) -> dict[str, bytes]:
    """One assignment with its solutions, as a course of its own inside an autograder."""
    public = {f"assignments/{assignment.name}/{n}": p for n, p in assignment.public_files.items()}
    return {f"{COURSE}/{n}": p.read_bytes() for n, p in (public | assignment.staff_files).items()}


def zipped(files: dict[str, bytes], executable: Collection[str] = ()) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
            member.create_system = 3  # Unix, or the mode below would be ignored
            member.external_attr = (stat.S_IFREG | (0o755 if name in executable else 0o644)) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def write_zip(path: Path, files: dict[str, bytes], executable: Collection[str] = ()) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, zipped(files, executable))


DISTRIBUTION = "linreg-grader"
_WHEEL = b"Wheel-Version: 1.0\nGenerator: linreg-grader\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def engine_files() -> dict[str, bytes]:
    return {f"grader/{name}": path.read_bytes() for name, path in visible_files(ENGINE).items()}


def engine_wheel() -> tuple[str, bytes]:
    """The wheel's file name and contents."""
    installed = distribution(DISTRIBUTION)
    # pip keeps an installed wheel of the same version, so a changed engine needs another.
    version = f"{installed.version.partition('+')[0]}+g{digest(visible_files(ENGINE))[:8]}"
    stem = f"{DISTRIBUTION.replace('-', '_')}-{version}"
    headers = (installed.read_text("METADATA") or "").partition("\n\n")[0]
    # IPython is a third of a student's install, and only notebooks need it. Their kernels have it,
    # and the autograder zips ask for it themselves. Only the staff's workbooks need openpyxl.
    headers = re.sub(r"(?m)^Requires-Dist: (ipython|openpyxl)\b.*\n", "", headers)
    info = {
        "METADATA": re.sub(r"(?m)^Version: .*", f"Version: {version}", headers).encode() + b"\n",
        "WHEEL": _WHEEL,
        "entry_points.txt": (installed.read_text("entry_points.txt") or "").encode(),
        "licenses/LICENSE": (installed.read_text("licenses/LICENSE") or "").encode(),
    }
    files = engine_files() | {f"{stem}.dist-info/{name}": text for name, text in info.items()}
    record = [f"{name},sha256={_hash(content)},{len(content)}" for name, content in files.items()]
    files[f"{stem}.dist-info/RECORD"] = "\n".join(
        [*record, f"{stem}.dist-info/RECORD,,\n"]
    ).encode()
    return f"{stem}-py3-none-any.whl", zipped(files)


def _hash(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
