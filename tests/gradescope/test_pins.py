"""The Gradescope zip can be installed, with no compiler, on every Python that the project lists."""

import re
import subprocess
import sys
import zipfile
from itertools import groupby

import pytest
from packaging.requirements import Requirement
from support import REPO, grader

PYTHONS = re.findall(r"Python :: (3\.\d+)", (REPO / "pyproject.toml").read_text(encoding="utf-8"))
# Those that Ubuntu 22.04's C library can load.
PLATFORMS = ["manylinux2014_x86_64", *(f"manylinux_2_{minor}_x86_64" for minor in range(17, 36))]


@pytest.fixture(scope="module")
def pins(tmp_path_factory):
    """Those of an assignment that allows SciPy, and that pins one of our packages itself."""
    folder = tmp_path_factory.mktemp("pins")
    grader("new", "hw", cwd=folder)
    with open(folder / "assignments/hw/assignment.yaml", "a") as file:
        file.write("\npackages: [SciPy, contourpy==1.3.3]\n")
    assert grader("package", "hw", "--out", "a.zip", cwd=folder).returncode == 0
    with zipfile.ZipFile(folder / "a.zip") as archive:
        return parse(archive.read("requirements.txt") + archive.read("constraints.txt"))


def parse(content):
    return [Requirement(line) for line in content.decode().splitlines() if line[0] != "#"]


def on(python, pins):
    applying = [p for p in pins if not p.marker or p.marker.evaluate({"python_version": python})]
    return [f"{pin.name}{pin.specifier}" for pin in applying]


@pytest.mark.parametrize("python", PYTHONS)
def test_every_package_has_exactly_one_pin(pins, python):
    applying = on(python, pins)
    assert sorted(pin.partition("==")[0] for pin in applying) == sorted({pin.name for pin in pins})
    assert "contourpy==1.3.3" in applying


@pytest.mark.slow
def test_every_pin_has_a_wheel(tmp_path):
    """Of the Pythons that share their pins, the oldest and the newest stand for those between."""
    files = (REPO / "grader/gradescope/files").glob("*.txt")
    pins = parse(b"".join(path.read_bytes() for path in files))
    # Not `install --dry-run`, which holds a package to the Python that pip itself runs on.
    command = [sys.executable, "-m", "pip", "download", f"--dest={tmp_path}"]
    command += ["--no-deps", "--only-binary=:all:"]
    command += [f"--platform={name}" for name in PLATFORMS]
    for shared, group in groupby(PYTHONS, lambda python: on(python, pins)):
        pythons = list(group)
        for python in {pythons[0], pythons[-1]}:
            arguments = [*command, f"--python-version={python}", *shared]
            run = subprocess.run(arguments, capture_output=True, text=True)
            assert run.returncode == 0, (python, run.stderr[-300:])
