"""The engine works when installed away from this repository, and carries none of its course."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import REPO, new_environment, require

pytestmark = pytest.mark.slow


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, cwd=REPO)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_no_solution(wheel):
    with zipfile.ZipFile(wheel) as archive:
        assert {name.split("/")[0].split("-")[0] for name in archive.namelist()} == {
            "grader",
            "linreg_grader",
        }
        assert not any(b"def normal_equations" in archive.read(name) for name in archive.namelist())


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_new_course_in_an_empty_folder(wheel, tmp_path, source):
    require(
        source == "wheel" or (shutil.which("git") and (REPO / ".git").exists()), "needs a clone"
    )
    python = new_environment(
        tmp_path / "venv", "--no-compile", wheel if source == "wheel" else f"git+{REPO.as_uri()}"
    )
    grader, course = python.with_name("grader"), tmp_path / "course"
    course.mkdir()
    run(grader, "new", "warmup", cwd=course)
    run(grader, "verify", cwd=course)
    run(grader, "grade", "warmup", "solutions/warmup/warmup.py", "--out", "out", cwd=course)
    assert json.loads((course / "out/results/warmup.json").read_text())["score"] == 100
