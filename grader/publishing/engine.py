"""This engine as a wheel, made from the installed files: it is on no index, so it has to travel."""

import base64
import hashlib
import re
from importlib.metadata import distribution

from grader.confining.routes import ENGINE
from grader.course.assignment import digest, visible_files
from grader.publishing.archive import zipped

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
