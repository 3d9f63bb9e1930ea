"""The Gradescope zip, unpacked and run through its own two scripts."""

import json
import os
import random
import shutil
import subprocess
import sys
import time
import zipfile

import probes
import pytest
from support import (
    ASSIGNMENTS,
    CORRECT,
    HALVED,
    NAME,
    REPO,
    WITHOUT_LANDLOCK,
    copy_course,
    grade,
    grader,
    require,
    solution,
    write,
)

pytestmark = pytest.mark.slow

VISIBILITIES = {"visible", "hidden", "after_due_date", "after_published"}
TOP_KEYS = """score execution_time output output_format test_output_format test_name_format
    visibility stdout_visibility extra_data tests leaderboard"""
TEST_KEYS = (
    "score max_score status name name_format number output output_format tags visibility extra_data"
)
# Compiling every module is most of an install, and few of them are ever imported.
# A pin without a wheel must fail at once, and not be built from source.
QUICK_PIP = {"PIP_COMPILE": "0", "PIP_ONLY_BINARY": ":all:"}
QUICK = "limits: {seconds: 0.5}"
LATE = "late: {percent_per_day: 10, grace_minutes: 15, max_percent: 50}"


def package(folder, name=NAME):
    """Without the optional packages, which would take most of the time to install."""
    config = copy_course(folder, name) / "assignments" / name / "assignment.yaml"
    lines = config.read_text(encoding="utf-8").split("\n")
    config.write_text(
        "\n".join(line for line in lines if not line.startswith("packages:")), encoding="utf-8"
    )
    run = grader("package", name, "--out", "autograder.zip", cwd=folder)
    assert (run.returncode, run.stderr) == (0, "")
    return folder / "autograder.zip"


class Container:
    """A folder that stands in for Gradescope's container, built by the zip's `setup.sh`."""

    def __init__(self, root, autograder):
        self.root, self.autograder = root, autograder
        self.env = {
            **os.environ,
            "AUTOGRADER_ROOT": str(root),
            "AUTOGRADER_PYTHON": sys.executable,
            **QUICK_PIP,
        }
        self.unpack(autograder)
        subprocess.run(["bash", root / "source/setup.sh"], env=self.env, cwd="/", check=True)

    def unpack(self, autograder, settings=""):
        shutil.rmtree(self.root / "source", ignore_errors=True)
        zipfile.ZipFile(autograder).extractall(self.root / "source")
        shutil.copy(self.root / "source/run_autograder", self.root)
        (self.root / "run_autograder").chmod(0o755)
        self.configure(settings)

    def configure(self, settings):
        [config] = self.root.glob("source/course/assignments/*/assignment.yaml")
        config.write_bytes(config.read_bytes() + f"\n{settings}\n".encode())

    def start(self, files, metadata=None, prefix=()):
        for folder in ("submission", "results"):
            shutil.rmtree(self.root / folder, ignore_errors=True)
            (self.root / folder).mkdir()
        write(self.root / "submission", {f"{NAME}.py": files} if isinstance(files, str) else files)
        path = self.root / "submission_metadata.json"
        path.unlink(missing_ok=True)
        if metadata is not None:
            path.write_text(metadata if isinstance(metadata, str) else json.dumps(metadata))
        return subprocess.Popen(
            [*prefix, self.root / "run_autograder"], env=self.env, cwd=self.root
        )

    def run(self, *args, **kwargs):
        assert self.start(*args, **kwargs).wait(timeout=200) == 0
        return self.results()

    def results(self):
        """Checked against the documented fields."""
        text = (self.root / "results/results.json").read_text(encoding="utf-8")
        results = json.loads(text, parse_constant=pytest.fail)
        assert len(text) < 200_000
        assert set(results) <= set(TOP_KEYS.split())
        assert isinstance(results["score"], int | float)
        assert results["output_format"] == results["test_name_format"] == "text"
        for test in results["tests"]:
            assert set(test) <= set(TEST_KEYS.split())
            assert test["visibility"] in VISIBILITIES
            assert test["status"] in ("passed", "failed")
            assert (test["output_format"], type(test.get("number", ""))) == ("text", str)
        # Otherwise Gradescope would show its own total, whatever `hidden_marks` says.
        assert any(test["visibility"] != "visible" for test in results["tests"])
        assert sum(test.get("score", 0) for test in results["tests"]) == pytest.approx(
            results["score"]
        )
        return results


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return Container(
        tmp_path_factory.mktemp("autograder"), package(tmp_path_factory.mktemp("course"))
    )


@pytest.fixture
def container(built):
    built.unpack(built.autograder)
    return built


def seen(results, *visibilities):
    tests = [test for test in results["tests"] if test["visibility"] in visibilities]
    return json.dumps([results["output"], results["extra_data"], tests], ensure_ascii=False)


def totals(results):
    return [(t["name"], t["visibility"]) for t in results["tests"] if t["name"].startswith("Total")]


def status(results):
    return results["extra_data"]["linreg_grader"]["status"]


def test_the_scripts_are_at_the_top_and_everything_is_pinned(built):
    with zipfile.ZipFile(built.autograder) as archive:
        for name in ("setup.sh", "run_autograder"):
            assert archive.getinfo(name).external_attr >> 16 & 0o777 == 0o755
            assert archive.read(name).startswith(b"#!")
            assert b"\r" not in archive.read(name)
        assert all(
            line[0] == "#" or "==" in line
            for line in archive.read("requirements.txt").decode().splitlines()
        )


def test_the_marks_are_those_of_grade(container, tmp_path):
    submissions = {
        "correct": {f"{NAME}.py": CORRECT},
        "wrong": {f"hw/{NAME}.py": HALVED, "__MACOSX/._x.py": "x"},
        "loops": {f"{NAME}.py": solution(normal_equations="while True: pass")},
        "crashes": {f"{NAME}.py": solution(mse="import ctypes; ctypes.string_at(0)")},
        "notebook": {f"{NAME}.ipynb": (REPO / "examples/class/notebook.ipynb").read_bytes()},
    }
    container.configure(QUICK)
    graded = grade(tmp_path, submissions, course=copy_course(tmp_path, settings=QUICK))
    for student, files in submissions.items():
        marks = {t["name"]: t["score"] for t in container.run(files)["tests"] if "score" in t}
        assert marks == {q["name"]: q["score"] for q in graded[student]["questions"]}
    assert [graded[student]["score"] for student in submissions] == [100, 93, 86, 88, 92]


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_every_assignment_packages_and_runs(container, tmp_path, name):
    container.unpack(container.autograder if name == NAME else package(tmp_path, name))
    for side, score in (("solutions", 100), ("assignments", 0)):
        results = container.run({f"{name}.py": (REPO / side / name / f"{name}.py").read_bytes()})
        assert (status(results), results["score"]) == ("graded", score)


def test_who_sees_what(container):
    results = container.run(HALVED)
    hidden_input = next(t for t in results["tests"] if t["visibility"] == "hidden")["output"].split(
        "theta = "
    )[1][:15]
    assert "exactly half" in seen(results, "visible")
    assert "score" not in seen(results, "visible")
    assert "keeps its marks" in seen(results, "after_published")
    assert hidden_input not in seen(results, "visible", "after_published")
    assert totals(results) == [("Total: 93 / 100", "after_published")]
    assert "93 /" not in seen(results, "visible")


@pytest.mark.parametrize("when", ["after_due_date", "visible"])
def test_marks_and_the_total_are_shown_as_set(container, when):
    container.configure(f"gradescope: {{hidden_marks: {when}}}")
    results = container.run(HALVED)
    assert {t["visibility"] for t in results["tests"] if "score" in t} == {when}
    assert totals(results) == [("Total: 93 / 100", when)]


def test_the_total_is_that_of_the_mark_that_stands(container):
    container.configure(f"{LATE[:-1]}, due: 2031-03-01 23:59, timezone: UTC}}")
    container.configure("attempts: {limit: 2}")
    student, late = Student(container), [("Total: 83.7 / 100", "after_published")]
    assert totals(student.submit({}, 1)) == []
    assert totals(student.submit(HALVED, 2)) == late
    hidden_suite = container.root / "source/course/solutions" / NAME / "test_hidden.py"
    sound = hidden_suite.read_bytes()
    hidden_suite.write_text("broken(")
    fault = student.submit(CORRECT, 3)
    assert (status(fault), totals(fault)) == ("grader_error", late)
    hidden_suite.write_bytes(sound)
    later = [("Total: 70 / 100", "after_published")]
    assert totals(student.submit(CORRECT, 4)) == later
    for day in (5, 6):
        over = student.submit(CORRECT, day)
        assert (status(over), totals(over)) == ("over_limit", later)
        assert "attempt of 2031-03-04 09:00" in over["tests"][0]["output"]


@pytest.mark.parametrize(
    "metadata",
    [
        "",
        "[]",
        {
            "users": None,
            "assignment": None,
            "created_at": None,
            "previous_submissions": None,
            "new": 1,
        },
        {"users": [{"sid": None, "assignment": None}, 3], "previous_submissions": [{"score": "x"}]},
    ],
    ids=["empty", "list", "nulls", "odd"],
)
def test_any_metadata_grades(container, metadata):
    container.configure(f"{LATE}\nattempts: {{limit: 1, per_hours: 24}}")
    assert container.run(CORRECT, metadata)["score"] == 100


@pytest.mark.parametrize(
    ("submitted", "own_dates", "score"),
    [
        ("2031-03-04T00:10:00.000000-08:00", [], 93),
        ("2031-03-04T08:20:00.000000Z", [None], 83.7),
        ("2031-03-30T00:00:00.000000-07:00", [], 46.5),
        ("2031-03-09T12:00:00.000000-07:00", [None, "2031-03-10T23:59:00.000000-07:00"], 93),
    ],
    ids=["grace", "a day", "capped", "a group member's extension"],
)
def test_late_penalty(container, submitted, own_dates, score):
    container.configure(LATE)
    metadata = {
        "created_at": submitted,
        "assignment": {"due_date": "2031-03-03T23:59:00.000000-08:00"},
        "users": [{"assignment": {"due_date": date}} for date in own_dates],
    }
    results = container.run(HALVED, metadata)
    assert results["score"] == score
    assert totals(results) == [(f"Total: {score} / 100", "after_published")]
    assert "Raw score 93" in seen(results, "hidden")


class Student:
    """Submits again and again. As on Gradescope, only the latest result comes back."""

    def __init__(self, container):
        self.container, self.history = container, []

    def submit(self, files, day, hour=9):
        now = f"2031-03-{day:02}T{hour:02}:00:00.000000-08:00"
        results = self.container.run(
            files, {"created_at": now, "previous_submissions": self.history[::-1]}
        )
        self.history = [
            {k: v for k, v in entry.items() if k != "results"} for entry in self.history
        ]
        self.history.append({"submission_time": now, "score": results["score"], "results": results})
        return results


def test_past_the_limit_the_last_counted_result_stands(container):
    container.configure("attempts: {limit: 2}")
    student = Student(container)
    assert status(student.submit({"essay.pdf": "%PDF"}, 1)) == "needs_attention"
    assert "1 of 2 attempts" in student.submit(CORRECT, 2)["output"]
    unusable = student.submit({}, 3)
    assert (unusable["score"], "does not use an attempt" in unusable["output"]) == (100, True)
    assert student.submit(HALVED, 4)["score"] == 93
    over = student.submit(CORRECT, 5)
    assert (over["score"], "exactly half" in seen(over, "visible"), "NEEDS STAFF" in str(over)) == (
        93,
        True,
        False,
    )
    write(container.root / "source/course/solutions" / NAME, {"salt": "another"})
    for day in (6, 7):
        flags = [t for t in student.submit(CORRECT, day)["tests"] if "NEEDS STAFF" in t["name"]]
        assert ["2031-03-04 09:00" in flag["output"] for flag in flags] == [True]


def test_a_doubt_stays_with_its_mark_and_is_for_the_staff(container):
    container.configure("attempts: {limit: 1}")
    student, work = Student(container), "%time import made_up\n" + HALVED
    for results in (student.submit(work, 1), student.submit(CORRECT, 2)):
        assert (results["score"], "NEEDS STAFF" in seen(results, "hidden")) == (93, True)
        assert "NEEDS STAFF" not in seen(results, "visible", "after_published")
        assert "needs the package made_up" in seen(results, "visible")


def test_attempts_per_period(container):
    container.configure("attempts: {limit: 1, per_hours: 24}")
    student = Student(container)
    scores = [
        student.submit(*attempt)["score"]
        for attempt in [(HALVED, 1), (CORRECT, 1, 20), (CORRECT, 2, 10)]
    ]
    assert scores == [93, 93, 100]


def test_a_grader_fault_is_said_and_uses_no_attempt(container):
    container.configure("attempts: {limit: 1}")
    student = Student(container)
    write(container.root / "source/course/solutions" / NAME, {"test_hidden.py": "secret_name"})
    results = student.submit(CORRECT, 1)
    assert "no fault of yours" in results["output"]
    assert "NEEDS STAFF" in seen(results, "visible")
    assert (
        "secret_name" in seen(results, "visible"),
        "secret_name" in seen(results, "hidden"),
    ) == (False, True)
    container.unpack(container.autograder, "attempts: {limit: 1}")
    assert student.submit(CORRECT, 2)["score"] == 100


def test_killed_at_any_point_it_leaves_a_valid_file(container):
    moments, outcomes = random.Random(0), set()
    for _ in range(8):
        process = container.start(solution(mse="import time; time.sleep(0.3)"))
        while not (container.root / "results/results.json").exists():
            time.sleep(0.001)
        time.sleep(moments.uniform(0, 0.8))
        process.kill()
        process.wait()
        outcomes.add(status(container.results()))
    assert outcomes == {"grader_error"}


def test_everything_looping_still_gets_marks(container):
    container.configure("limits: {seconds: 0.2}")
    names = [line[4:].partition("(")[0] for line in CORRECT.split("\n") if line.startswith("def ")]
    results = container.run(solution(**dict.fromkeys(names, "while True: pass")))
    assert (status(results), seen(results, "visible").count("ran out of time")) == ("graded", 10)


def test_our_deadline_comes_before_gradescopes(container):
    container.configure("gradescope: {timeout_minutes: 0.03}")
    results = container.run(solution(mse="while True: pass"))
    assert (status(results), "did not end in time" in seen(results, "hidden")) == (
        "grader_error",
        True,
    )


def test_confinement_without_landlock(container):
    require(os.geteuid() == 0, "Gradescope's route needs root")
    root = container.root
    with probes.decoys() as aim:
        sources = probes.reaches(
            aim,
            solutions=root / "source/course/solutions" / NAME,
            classmate=root / "submission_metadata.json",
            result=root / "results/results.json",
        )
        sources |= probes.SEARCHES
        sources["forge"] = probes.reach(
            f"open({str(root / 'results/results.json')!r}, 'w').close()"
        )
        # Each probe is a module whose function raises if it gets through, and is right if not.
        files = {f"probes/p{number}.txt": source for number, source in enumerate(sources.values())}
        files[f"{NAME}.py"] = solution(
            worked_example=f"""
            for number in range({len(sources)}):
                names = {{"__file__": __file__}}
                exec(open(f"probes/p{{number}}.txt").read(), names)
                answer = names["worked_example"]()
            return answer
            """
        )
        results = container.run(files, {}, prefix=WITHOUT_LANDLOCK)
        assert aim.touched() == set()
    assert (results["score"], "Confinement: user" in seen(results, "hidden")) == (100, True), (
        results
    )


@pytest.mark.parametrize("probe", list(probes.EXCESSES))
def test_limits_without_landlock(container, probe):
    require(os.geteuid() == 0, "Gradescope's route needs root")
    container.configure(probes.TIGHT)
    results = container.run(probes.EXCESSES[probe], prefix=WITHOUT_LANDLOCK)
    assert (
        results["score"],
        probes.CAUSES[probe].replace("_", " ") in seen(results, "hidden"),
    ) == (92, True)


def test_package_refuses_a_broken_reference_and_warns_of_a_stale_mistake(tmp_path):
    grader("new", "hw", cwd=tmp_path)
    with open(tmp_path / "solutions/hw/mistakes.py", "a") as file:
        file.write(
            'mistake("mean", "a", hint="")(reference.mean)\nmistake("gone", "b", hint="")(sum)'
        )
    run = grader("package", "hw", "--out", "a.zip", cwd=tmp_path)
    assert (run.returncode, run.stderr.count("Stale mistake")) == (0, 2)
    write(tmp_path, {"solutions/hw/hw.py": "mean = centre = None"})
    assert grader("package", "hw", "--out", "b.zip", cwd=tmp_path).returncode == 1
    assert not (tmp_path / "b.zip").exists()


def test_rehearsal(built):
    run = grader("rehearse", built.autograder, "examples/class/halved_gradient.py", env=QUICK_PIP)
    at_once, _, later = run.stdout.partition("once grades are published")
    assert (run.returncode, "exactly half" in at_once, "7 / 14" in at_once) == (0, True, False)
    published, _, staff = later.partition("only the staff")
    assert ("7 / 14" in published, "Total: 93 / 100" in published) == (True, True)
    assert ("93 /" in at_once, "Score:" in at_once + published) == (False, False)
    assert "Score: 93." in staff
