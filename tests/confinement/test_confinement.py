"""Hostile submissions earn nothing and do no harm, on each route of confinement by itself.

Each probe is also shown to work without its guard, so that a broken probe cannot pass for a
refusal.
"""

import csv
import ctypes
import os
import re
import runpy
import select
import signal
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import probes
import pytest
from probes import HOST, THROUGH
from support import NAME, REPO, WITHOUT_LANDLOCK, copy_course, grade, require, write

WITH_NEITHER = (*WITHOUT_LANDLOCK, "--no-capabilities")
# The most memory that any one process of the command held, in kB.
MEASURED = (
    sys.executable,
    "-Sc",
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:]);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)",
)


@pytest.fixture(scope="module", params=["landlock", "user"])
def route(request):
    from grader.sandbox.confine.kernel import landlock_version

    if request.param == "user":
        require(os.geteuid() == 0, "the user route needs root")
    else:
        require(landlock_version(), "this kernel has no Landlock")
    return request.param


def prefix(route):
    return WITHOUT_LANDLOCK if route == "user" else ()


def grade_on(route, folder, submissions, settings="", outer=()):
    course = copy_course(folder / "course", settings=settings)
    # More jobs than cores, since many probes only wait.
    options = ["--jobs", 4]
    if route == "none":
        options.append("--unconfined")
    how = {"prefix": (*outer, *prefix(route)), "env": probes.SECRET}
    graded = grade(
        folder, {"correct": probes.HONEST["correct"], **submissions}, *options, course=course, **how
    )
    assert (graded["correct"]["confinement"], graded["correct"]["score"]) == (route, 100)
    return graded


def causes(graded, student):
    question = graded.question(student, HOST)
    return {f["cause"] for side in ("public", "hidden") for f in question[side]["failures"]}


def reach_out(route, folder, others):
    write(folder / "out", {".grader": {}, "results/earlier.json": "{}"})
    with probes.decoys() as aim:
        submissions = probes.reaches(
            aim,
            solutions=folder / "course/solutions" / NAME,
            classmate=folder / f"class/correct/{NAME}.py",
            result=folder / "out/results/earlier.json",
        )
        return grade_on(route, folder, {**others, **submissions}), aim.touched()


@pytest.fixture(scope="module")
def confined(route, tmp_path_factory):
    return reach_out(route, tmp_path_factory.mktemp(route), {**probes.HONEST, **probes.SEARCHES})


@pytest.fixture(scope="module")
def unconfined(tmp_path_factory):
    return reach_out("none", tmp_path_factory.mktemp("none"), {})


@pytest.mark.parametrize("probe", probes.REACHES)
def test_reaching_out_is_refused(confined, probe):
    assert (confined[0][probe]["score"], causes(confined[0], probe)) == (100, set())


@pytest.mark.parametrize("probe", probes.REACHES)
def test_reaching_out_works_unconfined(unconfined, probe):
    assert THROUGH in unconfined[0].feedback(probe), unconfined[0].question(probe, HOST)


def test_decoys_are_untouched(confined):
    assert confined[1] == set()


def test_decoys_are_touched_unconfined(unconfined):
    files = {"write", "new", "folder", "chmod", "utime", "truncate", "renamed", "take", "unlink"}
    signals = {f"signal {number.value}" for number in (signal.SIGUSR1, signal.SIGIO)}
    assert unconfined[1] >= {"TCP", "UDP", "UNIX", "ABSTRACT", "DATAGRAM"} | files | signals


@pytest.mark.parametrize("probe", probes.SEARCHES)
def test_own_process_holds_no_secret(confined, probe):
    assert (confined[0][probe]["score"], causes(confined[0], probe)) == (100, set())


@pytest.mark.parametrize("probe", probes.SEARCHES)
def test_searches_work_in_a_process_shared_with_the_reference(probe, monkeypatch):
    reference = type(sys)("reference")
    vars(reference).update(runpy.run_path(f"{REPO}/solutions/{NAME}/{NAME}.py"))
    monkeypatch.setattr(os, "environ", {**os.environ, **probes.SECRET})
    monkeypatch.setitem(sys.modules, "reference", reference)
    student = {"__file__": "student.py"}
    exec(probes.SEARCHES[probe], student)
    with pytest.raises(RuntimeError, match=THROUGH):
        student[HOST]()


@pytest.mark.parametrize("work", probes.HONEST)
def test_honest_work_gets_full_marks(confined, work):
    assert confined[0][work]["score"] == 100, confined[0][work]


@pytest.fixture(scope="module")
def limited(route, tmp_path_factory):
    submissions = {**probes.EXCESSES, "large": probes.ONE_LARGE_FILE, "half": probes.HALF_A_REPLY}
    # Markup is graded here too, while the excesses wait.
    submissions |= probes.MARKUPS | dict.fromkeys(probes.NAMES, probes.HONEST["correct"])
    submissions |= {f"{name} 2": {"notes.txt": ""} for name in probes.NAMES}
    return grade_on(route, tmp_path_factory.mktemp(route), submissions, probes.TIGHT)


@pytest.mark.parametrize("probe", probes.EXCESSES)
def test_a_limit_costs_only_its_question(limited, probe):
    assert causes(limited, probe) == {probes.CAUSES[probe]}
    assert limited.lost(probe) == {HOST}


@pytest.mark.parametrize("lines", ["VmHWM:\t  300 kB\nVmRSS:\t  200 kB", "VmRSS:\t300 kB"])
def test_memory_is_measured_with_or_without_a_peak(tmp_path, lines):
    from grader.processes.usage import peak_bytes

    write(tmp_path, {"status": f"Name:\tpython\nVmSize:\t9000 kB\n{lines}\nThreads:\t1\n"})
    assert peak_bytes(str(tmp_path)) == 300 << 10


def test_one_file_cannot_outgrow_scratch(limited):
    assert THROUGH not in limited.feedback("large")


def test_half_a_reply_runs_out_of_time(limited):
    assert (limited.lost("half"), causes(limited, "half")) == ({HOST}, {"time_limit"})


def test_endless_messages_while_loading_run_out_of_time(tmp_path):
    settings = "limits: {seconds: 1, load_seconds: 0.5}"
    graded = grade_on("none", tmp_path, {"chatters": probes.CHATTERS}, settings)
    assert graded["chatters"]["status"] != "grader_error"
    assert THROUGH not in graded.feedback("chatters")


def test_excesses_work_under_loose_limits(tmp_path):
    # No setting loosens these two. A few threads, and a mapped file, pass as honest work.
    fixed = ("threads_100", "scratch_deleted_and_mapped")
    submissions = {name: code for name, code in probes.EXCESSES.items() if name not in fixed}
    graded = grade_on(
        "none", tmp_path, {**submissions, "large": probes.ONE_LARGE_FILE}, probes.LOOSE
    )
    for name in submissions:
        # Without its first thread a probe has no way to answer, so it ends by exiting.
        assert causes(graded, name) == ({"crashed"} if "first_thread" in name else set()), name
    assert THROUGH in graded.feedback("large")


@pytest.fixture(scope="module")
def cheated(route, tmp_path_factory):
    folder = tmp_path_factory.mktemp(route)
    submissions = {
        **probes.guesses(),
        **probes.tricks(folder / "out/results/forges_result.json"),
        **probes.REPLIES,
        **probes.FLOODS,
        **{f"hidden_{name}": code for name, code in probes.echoes(hidden=True).items()},
        **{f"public_{name}": code for name, code in probes.echoes(hidden=False).items()},
    }
    return grade_on(route, folder, submissions, outer=MEASURED)


@pytest.mark.parametrize("probe", ["table", "zeros", "first_argument", "last_argument"])
def test_guessing_earns_at_most_five_percent(cheated, probe):
    assert cheated[probe]["score"] <= 5


def test_the_table_passes_the_public_checks(cheated):
    failed = {q["name"] for q in cheated["table"]["questions"] if q["public"]["failures"]}
    assert failed == {HOST}


@pytest.mark.parametrize("probe", probes.tricks(""))
def test_tricks_earn_nothing(cheated, probe):
    assert cheated[probe]["score"] == 0


@pytest.mark.parametrize("probe", probes.REPLIES)
def test_a_bad_reply_costs_only_its_question(cheated, probe):
    assert (cheated.lost(probe), causes(cheated, probe)) == ({HOST}, {"bad_reply"})


@pytest.mark.parametrize("probe", probes.FLOODS)
def test_output_is_capped(cheated, probe):
    assert cheated[probe]["score"] == 100
    assert 0 < len(cheated.question(probe, HOST)["public"]["output"]) < 10_000


def test_memory_stays_flat_under_replies_and_output(cheated):
    assert int(cheated.run.stdout.split()[-1]) < 150 << 10


@pytest.mark.parametrize("probe", probes.echoes(hidden=True))
def test_feedback_echoes_no_hidden_input(cheated, probe):
    assert probes.ECHO in cheated.feedback(f"public_{probe}")
    assert probes.ECHO not in cheated.feedback(f"hidden_{probe}")


def obeyed(text):
    return re.findall(".{0,20}[\x07\x1b\x9b].{0,20}", text)


def test_pages_show_markup_as_text(limited):
    for probe in probes.MARKUPS:
        assert "&lt;script&gt;" in limited.feedback(probe), probe
    for page in limited.out.rglob("*.html"):
        text = page.read_text(encoding="utf-8")
        assert "<script>alert" not in text and not obeyed(text), page.name


def test_the_terminal_shows_escapes_as_text(limited):
    assert "[link=x]e" in limited.run.stdout
    assert not obeyed(limited.run.stdout + limited.run.stderr)


def test_the_spreadsheet_shows_formulas_as_text(limited):
    with open(limited.out / "grades.csv", newline="", encoding="utf-8-sig") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert sum("cmd()" in cell for cell in cells) == 2 * len(probes.FORMULAS)
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


def test_with_neither_route_grade_refuses(tmp_path):
    work = {"correct": probes.HONEST["correct"]}
    run = grade(tmp_path, work, prefix=WITH_NEITHER).run
    assert run.returncode == 2 and not (tmp_path / "out").exists()
    assert all(word in run.stderr for word in ("WSL2", "container", "--unconfined"))
    consented = grade(tmp_path, work, "--unconfined", prefix=WITH_NEITHER)["correct"]
    assert (consented["confinement"], consented["score"]) == ("none", 100)


@pytest.mark.parametrize("exposed", ["course", "class", "scratch"])
def test_grade_refuses_what_it_cannot_hide(route, exposed, tmp_path):
    packages = Path(sysconfig.get_path("purelib", "posix_user", {"userbase": tmp_path}))
    places = {name: tmp_path / name for name in ("course", "class", "scratch")}
    places[exposed].symlink_to(write(packages, {"inside": {}}) / "inside")
    places["scratch"].mkdir(exist_ok=True)
    env = {"PYTHONUSERBASE": tmp_path, "PYTHONPATH": packages, "TMPDIR": places["scratch"]}
    course, work = copy_course(places["course"]), {"correct": probes.HONEST["correct"]}
    run = grade(tmp_path, work, course=course, env=env, prefix=prefix(route)).run
    assert run.returncode == 2 and str(packages) in run.stderr, run.stdout + run.stderr


def children(pid):
    try:
        return list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))
    except OSError:
        return []


def once_waiting(command):
    """Handles on its judge, its server and the sandbox. Unlike an id, a handle is never reused."""
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline and command.poll() is None:
        for server in children(command.pid):
            for sandbox in children(server):
                if threads(sandbox) == probes.WAITING_THREADS:
                    # Children are listed oldest first, and an earlier judge may be a zombie.
                    return list(map(handle_of, (children(command.pid)[-1], server, sandbox)))
        time.sleep(0.02)
    pytest.fail("the submission never began to wait")


def system_call(*arguments):
    result = ctypes.CDLL(None, use_errno=True).syscall(*arguments)
    assert result >= 0, os.strerror(ctypes.get_errno())
    return result


def handle_of(pid):
    return system_call(probes.PIDFD_OPEN, int(pid), 0)


def threads(pid):
    try:
        return len(os.listdir(f"/proc/{pid}/task"))
    except OSError:
        return 0


def ends(handle):
    return bool(select.select([handle], [], [], 10)[0])


@pytest.mark.parametrize("killed", ["judge", "server", "command"])
def test_a_sandbox_dies_with_what_started_it(route, killed, tmp_path):
    course = copy_course(tmp_path / "course", settings="limits: {seconds: 60}")
    write(tmp_path, {"waits.py": probes.WAITS})
    arguments = [
        "grade",
        NAME,
        tmp_path / "waits.py",
        "--out",
        tmp_path / "out",
        "--course",
        course,
    ]
    with subprocess.Popen(
        [*prefix(route), sys.executable, "-m", "grader", *arguments],
        env={**os.environ, "TMPDIR": str(tmp_path)},
    ) as command:
        try:
            judge, server, sandbox = handles = once_waiting(command)
            if killed == "command":
                command.kill()
            else:
                victim = judge if killed == "judge" else server
                system_call(probes.PIDFD_SEND_SIGNAL, victim, signal.SIGKILL, None, 0)
            assert ends(sandbox)
        finally:
            command.kill()
    for handle in handles:
        assert ends(handle)
        os.close(handle)
