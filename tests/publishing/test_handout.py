"""A handout holds nothing secret, and never overwrites a student's work."""

import ast
import base64
import io
import json
import re
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from support import ASSIGNMENTS, CORRECT, NAME, REPO, copy_course, grade, grader, write

from grader.course.assignment import load_assignment
from grader.judge.suite import open_suite
from grader.publishing.bundle import engine_wheel


def contents(name, data):
    """Every file, through nested archives, notebooks and the recorded replies."""
    if zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for inner in archive.namelist():
                yield from contents(f"{name}/{inner}", archive.read(inner))
        return
    yield name, data
    if name.endswith(".ipynb"):
        yield (
            name,
            "\n".join("".join(cell["source"]) for cell in json.loads(data)["cells"]).encode(),
        )
    if name.endswith("hints.json"):
        for known in json.loads(data):
            yield from ((name, base64.b64decode(frame)) for frame in known["frames"].values())


def squeezed(data):
    return b"".join(data.split())


def secrets(course, name):
    """Function bodies of the staff's files, the salt, and what the reference answers in secret."""
    folder = course / "solutions" / name
    template = squeezed((course / "assignments" / name / f"{name}.py").read_bytes())
    found = {(folder / "salt").read_bytes().strip()}
    for path in [folder / f"{name}.py", folder / "mistakes.py", *folder.glob("alternatives/*.py")]:
        source = path.read_text(encoding="utf-8")
        lines = source.split("\n")
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.FunctionDef):
                body = node.body[bool(ast.get_docstring(node)) :] or node.body
                text = squeezed("".join(lines[body[0].lineno - 1 : node.end_lineno]).encode())
                found |= {text} if len(text) > 24 and text not in template else set()
    found |= {
        test.encode()
        for test in re.findall(
            r"def test_\w+\(student, reference",
            (folder / "test_hidden.py").read_text(encoding="utf-8"),
        )
    }
    with open_suite(load_assignment(course, name)) as suite:
        return {squeezed(secret) for secret in found} | answers(suite)


def answers(suite):
    found = set()

    def note(value):
        if isinstance(value, dict | list | tuple):
            for part in value.values() if isinstance(value, dict) else value:
                note(part)
        elif isinstance(value, float | np.ndarray) and np.asarray(value).dtype == float:
            # A round number turns up anywhere; one with endless digits only by being copied.
            for number in np.ravel(value)[:3]:
                if abs(number) > 1e-3 and abs(number * 5040 - round(number * 5040)) > 1e-6:
                    found.update({f"{number:.9f}"[:-1].encode(), squeezed(number.tobytes())})
        return value

    class Spy:
        def __getattr__(self, name):
            right = getattr(suite.reference, name)
            return (lambda *a, **k: note(right(*a, **k))) if callable(right) else right

    suite.student = Spy()
    for cases in suite.hidden.values():
        for case in cases:
            suite.run(case, None)
    return found


def leaks(course, name, handout):
    wanted = secrets(course, name)
    assert len(wanted) > 30
    files = [(file, squeezed(data)) for file, data in contents("handout", handout.read_bytes())]
    # Numbers that are in the assignment's own data are no secret.
    data = b"".join(load_assignment(course, name).data.values())
    data += b"".join(squeezed(np.float64(n).tobytes()) for n in set(re.findall(rb"\d+\.\d+", data)))
    return {
        (file, secret)
        for file, text in files
        for secret in wanted
        if secret in text and secret not in data
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_no_handout_holds_a_secret(tmp_path, name):
    assert grader("handout", name, "--out", tmp_path / "h.zip").returncode == 0
    assert leaks(REPO, name, tmp_path / "h.zip") == set()
    with zipfile.ZipFile(tmp_path / "h.zip") as archive:
        questions = load_assignment(REPO, name).config.questions
        recorded = {
            known["mistake"]["question"] for known in json.loads(archive.read("support/hints.json"))
        }
        assert not any(questions[question].fixed_answer for question in recorded)
        archive.extractall(tmp_path / "h")
    assert grader("check", cwd=tmp_path / "h").returncode == 1
    run = grader("check", REPO / "solutions" / name / f"{name}.py", cwd=tmp_path / "h")
    assert run.returncode == 0, run.stdout


def test_the_same_assignment_gives_the_same_bytes(tmp_path):
    # Left to itself, the library that builds the wheel would stamp it with this time.
    for out, time in (("a.zip", "1000000000"), ("b.zip", "2000000000")):
        grader("handout", NAME, "--out", tmp_path / out, env={"SOURCE_DATE_EPOCH": time})
    assert (tmp_path / "a.zip").read_bytes() == (tmp_path / "b.zip").read_bytes()


def test_students_do_not_install_what_builds_the_handout():
    with zipfile.ZipFile(io.BytesIO(engine_wheel()[1])) as wheel:
        [metadata] = [wheel.read(name) for name in wheel.namelist() if name.endswith("METADATA")]
    required = set(re.findall(rb"Requires-Dist: ([\w-]+)", metadata))
    assert b"numpy" in required and required.isdisjoint({b"nbformat", b"wheel"})


def test_the_search_finds_a_planted_solution(tmp_path):
    nested = io.BytesIO()
    with zipfile.ZipFile(nested, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(REPO / "solutions" / NAME / f"{NAME}.py", "answers.py")
    assert grader("handout", NAME, "--out", tmp_path / "h.zip").returncode == 0
    with zipfile.ZipFile(tmp_path / "h.zip", "a") as archive:
        archive.writestr("extra.zip", nested.getvalue())
    assert {file for file, _ in leaks(REPO, NAME, tmp_path / "h.zip")} == {
        "handout/extra.zip/answers.py"
    }


def test_the_worked_example_is_not_given_away(tmp_path):
    grader("handout", NAME, "--out", tmp_path / "h.zip")
    for file, data in contents("handout", (tmp_path / "h.zip").read_bytes()):
        assert not re.search(rb"(?<![\d.])(14 ?/ ?3|4\.66|4\.67)|frac\{14\}", data), file


def test_a_staff_file_in_the_public_folder_is_refused(tmp_path):
    public = copy_course(tmp_path) / "assignments" / NAME
    (public / "notes.txt").symlink_to(tmp_path / "solutions" / NAME / "test_hidden.py")
    run = grader("handout", NAME, "--out", "h", cwd=tmp_path)
    assert (run.returncode, "test_hidden.py" in run.stderr, (tmp_path / "h").exists()) == (
        2,
        True,
        False,
    )


@pytest.mark.slow
def test_a_correction_changes_the_revision_and_keeps_the_work(tmp_path):
    def revision():
        return json.loads((tmp_path / "h/support/handout.json").read_text())["revision"]

    readme = copy_course(tmp_path) / "assignments" / NAME / "README.md"
    grader("handout", NAME, "--out", "h", cwd=tmp_path)
    write(tmp_path / "h", {f"{NAME}.py": CORRECT, f"{NAME}.ipynb": "mine"})
    first = revision()
    readme.write_bytes(readme.read_bytes() + b"A correction.\n")
    grader("handout", NAME, "--update", "--out", "update.zip", cwd=tmp_path)
    zipfile.ZipFile(tmp_path / "update.zip").extractall(tmp_path / "h")
    assert first != revision() == grade(tmp_path, {"a": CORRECT}, course=tmp_path)["a"]["revision"]
    assert "left as it is" in grader("handout", NAME, "--out", "h", cwd=tmp_path).stdout
    assert (tmp_path / "h" / f"{NAME}.py").read_text() == CORRECT
    assert (tmp_path / "h" / f"{NAME}.ipynb").read_text() == "mine"


def test_a_folder_that_is_not_a_handout_is_refused(tmp_path):
    write(tmp_path, {"README.md": "mine"})
    assert grader("handout", NAME, "--out", tmp_path).returncode == 2
    assert (tmp_path / "README.md").read_text() == "mine"


@pytest.mark.parametrize("package", ["nbformat", "wheel"])
def test_without_a_package_of_the_staffs_it_says_what_to_install(tmp_path, package):
    code = f"import sys; sys.modules[{package!r}] = None; from grader.cli import main; main()"
    command = [sys.executable, "-c", code, "handout", NAME, "--out", tmp_path / "handout"]
    run = subprocess.run(command, cwd=REPO, capture_output=True, text=True)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert f"this needs {package}, which is not installed" in run.stderr
