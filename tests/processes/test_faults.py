"""Kills, a full disk and a busy machine change no mark and lose nothing.

Set FAULT_RUNS=100 for the long version.
"""

import csv
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from support import (
    CORRECT,
    NAME,
    REPO,
    Graded,
    copy_course,
    grade,
    grader,
    require,
    solution,
)

RUNS = int(os.environ.get("FAULT_RUNS", 6))
KINDS = [
    CORRECT,
    solution(mse_gradient="return X.T @ (X @ theta - y) / len(y)"),
    solution(variance="import os; os._exit(1)"),
    solution("import time\ntime.sleep(0.05)\n", predict="return X @ theta + 1"),
]
CLASS = {f"s{number:02}": f"{KINDS[number % 4]}# {number}\n" for number in range(12)}


def marks(out):
    return list(csv.reader((out / "grades.csv").read_text().splitlines()))


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    graded = grade(tmp_path_factory.mktemp("clean"), CLASS, "--jobs", 1)
    assert {row[2] for row in marks(graded.out)[1:]} == {"100", "93", "94", "92"}
    return graded.out


def descendants(pid):
    """{pid: (parent, whether it is a fork server or a sandbox)}, of a process that we started."""
    found = {}
    with suppress(OSError):
        for child in map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()):
            with suppress(OSError):
                found[child] = pid, b"sandbox.server" in Path(f"/proc/{child}/cmdline").read_bytes()
            found |= descendants(child)
    return found


def is_running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


def assert_whole(out):
    for path in out.glob("results/*.json"):
        assert json.loads(path.read_bytes())["student"] == path.stem
    for path in [*out.glob("*/*.html"), *out.glob("*.html")]:
        assert path.read_text(encoding="utf-8").endswith("</html>")


@pytest.mark.slow
@pytest.mark.parametrize("run", range(RUNS))
def test_a_kill_at_a_random_moment(clean, tmp_path, run):
    victim, chance = ("command", "judge", "server")[run % 3], random.Random(run)
    out, arguments = tmp_path / "out", ["grade", NAME, clean.parent / "class", "--jobs", "2"]
    (tmp_path / "tmp").mkdir()
    command = subprocess.Popen(
        [sys.executable, "-m", "grader", *arguments, "--out", out],
        cwd=REPO,
        env={**os.environ, "TMPDIR": str(tmp_path / "tmp")},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    # By progress and not by the clock, so that a slow machine is hit all through its run too.
    progress, seen, killed = chance.randrange(-2, 8), {}, False
    while command.poll() is None:
        seen |= (now := descendants(command.pid))
        ours = [
            pid
            for pid, (parent, server) in now.items()
            if parent == command.pid and server == (victim == "server")
        ]
        targets = [command.pid] if victim == "command" else list(filter(is_running, ours))
        if not killed and now and targets and len(list(out.glob("results/*.json"))) >= progress:
            time.sleep(chance.uniform(0, 0.03))
            with suppress(ProcessLookupError):
                os.kill(chance.choice(targets), signal.SIGKILL)
                killed = True
        time.sleep(0.003)
    assert killed
    assert b"Traceback" not in command.stderr.read()
    deadline = time.monotonic() + 10
    while any(map(is_running, seen)) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not list(filter(is_running, seen))
    assert_whole(out)
    if victim != "command":
        assert (command.returncode, marks(out)) == (0, marks(clean))
    assert grader(*arguments, "--out", out).returncode == 0
    assert marks(out) == marks(clean)
    assert not list(out.rglob("*-part"))


@pytest.mark.parametrize("room", [60, 400])
def test_a_full_disk_is_named_and_loses_nothing(clean, tmp_path, room):
    require(os.geteuid() == 0 and shutil.which("unshare"), "a small disk needs root and unshare")
    (tmp_path / "disk").mkdir()
    # The disk exists only in this shell's own mount namespace, so what it holds is copied out.
    script = (
        f'mount -t tmpfs -o size={room}k tmpfs disk && "$@"; code=$?; cp -r disk/out .; exit $code'
    )
    arguments = ["grade", NAME, clean.parent / "class", "--course", REPO]
    run = grader(
        *arguments,
        "--out",
        "disk/out",
        cwd=tmp_path,
        prefix=["unshare", "-m", "sh", "-c", script, "sh"],
    )
    assert (run.returncode, "Traceback" in run.stderr) == (1, False)
    assert "No space left" in run.stderr or "disk is full" in run.stderr
    assert_whole(tmp_path / "out")
    assert grader(*arguments, "--out", tmp_path / "out").returncode == 0
    assert marks(tmp_path / "out") == marks(clean)


def test_jobs_and_order_change_nothing(clean, tmp_path):
    names = dict(zip(random.Random(0).sample(sorted(CLASS), len(CLASS)), CLASS, strict=True))
    graded = grade(tmp_path, {new: CLASS[old] for new, old in names.items()}, "--jobs", 8)
    before = Graded(None, clean)
    for new, old in names.items():
        assert graded[new]["questions"] == before[old]["questions"]


@pytest.mark.slow
def test_a_machine_loaded_fourfold_changes_no_mark(tmp_path):
    burns = """
        import time
        if not globals().get("burnt"):
            start = globals()["burnt"] = time.process_time()
            while time.process_time() - start < 0.3:
                pass
        return np.linalg.solve(X.T @ X, X.T @ y)
    """
    course = copy_course(tmp_path, settings="limits: {seconds: 0.6}")
    busy = "import time\nend = time.time() + 60\nwhile time.time() < end: pass"
    load = [
        subprocess.Popen([sys.executable, "-Sc", busy])
        for _ in range(4 * len(os.sched_getaffinity(0)))
    ]
    try:
        graded = grade(tmp_path, {"slow": solution(normal_equations=burns)}, course=course)
    finally:
        for process in load:
            process.kill()
            process.wait()
    assert graded["slow"]["score"] == 100
