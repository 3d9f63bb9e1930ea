"""An attempt without code is not late, uses no attempt, and does not displace the code."""

import json
import tempfile
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import downloads as made
import pytest
from downloads import TIME, person, zip_bytes, zipped
from support import CORRECT, HALVED, NAME, Graded, copy_course, grader

from grader.course.assignment import load_assignment
from grader.errors import InputError
from grader.lms import entries
from grader.lms.download import read_download
from grader.submissions.choose import choose_work

PY = f"{NAME}.py"
SETTINGS = """
late: {due: 2031-03-04 21:00, timezone: Europe/Paris, percent_per_day: 10}
attempts: {limit: 2}
limits: {file_mb: 1}
"""
EARLIER = TIME - timedelta(hours=1)


def notebook(kind, source):
    cell = {"cell_type": kind, "metadata": {}, "source": source, "outputs": []}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


ESSAY = {"essay.docx": zip_bytes({"word/document.xml": "<w/>"})}
WRITE_UPS = {
    "loose": ESSAY,
    "zipped": {"essay.ZIP": zip_bytes(ESSAY | {"__MACOSX/._a.py": "x", "notes.txt": "Sorry"})},
    "nested": {"all.zip": zip_bytes({"a/inner.zip": zip_bytes(ESSAY)})},
    "same name": {"work.zip": zip_bytes(ESSAY)},
    "empty": {"work.zip": zip_bytes({})},
    "prose notebook": {"essay.ipynb": notebook("markdown", "It fits.")},
    "quotes the code": {"essay.txt": "As I wrote:\n" + HALVED},
    "quotes it under the same name": {"work.zip": zip_bytes({"README": HALVED})},
    "script that nothing imports": {"plots.py": "print(1)"},
}
CODE = {
    "zipped": {"work.zip": zip_bytes(ESSAY | {PY: HALVED})},
    "nested": {"all.zip": zip_bytes({"inner.zip": zip_bytes({PY: HALVED})})},
    "helper": {"more.zip": zip_bytes({"util.py": "a = 1"})},
    "renamed notebook": {"essay.dat": notebook("code", HALVED)},
    "damaged": {"work.zip": b"PK"},
    "bomb": {"more.zip": zip_bytes({"a.pdf": bytes(2 << 20)})},
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return copy_course(tmp_path_factory.mktemp("course"), settings=SETTINGS)


@pytest.fixture
def read(course, tmp_path):
    def read(files):
        path, scratch = zipped(tmp_path / "a.zip", files), Path(tempfile.mkdtemp(dir=tmp_path))
        return read_download(path, scratch, load_assignment(course, NAME)).submissions

    return read


@pytest.mark.parametrize("build", [made.blackboard, made.brightspace])
@pytest.mark.parametrize("kind", WRITE_UPS)
def test_a_later_write_up(read, course, build, kind):
    [one] = read(build({1: [{"work.zip": zip_bytes({PY: CORRECT})}, WRITE_UPS[kind]]}))
    assert one.time.replace(second=0) == EARLIER.replace(second=0)
    assert choose_work(one, load_assignment(course, NAME)).code.decode() == CORRECT


@pytest.mark.parametrize("kind", CODE)
def test_later_code_is_late_however_it_is_wrapped(read, kind):
    [one] = read(made.blackboard({1: ["import util\n" + CORRECT, CODE[kind]]}))
    assert (one.time, one.time_doubt) == (TIME, "")


def test_a_time_that_may_be_a_write_ups_says_so(read):
    work = {1: CORRECT, 2: {PY: CORRECT} | WRITE_UPS["nested"], 3: CODE["zipped"]}
    assert ["all.zip" in s.time_doubt for s in read(made.moodle(work))] == [False, False, True]
    assert [bool(s.time_doubt) for s in read(made.moodle({3: CODE["zipped"]}))] == [False]
    assert read(made.blackboard({1: WRITE_UPS["zipped"]}))[0].time_doubt


def test_a_text_file_is_the_code_only_where_there_is_no_other(read):
    quoting = WRITE_UPS["quotes the code"]
    [one] = read(made.blackboard({1: [ESSAY, quoting]}))
    assert (one.time, one.time_doubt) == (TIME, "")
    assert not read(made.canvas({1: CORRECT, person(1, late=True): quoting}))[0].late
    assert "essay.txt" in read(made.moodle({1: {PY: CORRECT} | quoting}))[0].time_doubt


def test_canvas_calls_only_code_late(read):
    late = [person(number, late=True) for number in (1, 2, 3)]
    work = {1: CORRECT, late[0]: WRITE_UPS["zipped"], late[1]: ESSAY, late[2]: CODE["nested"]}
    found = {s.student: s.late for s in read(made.canvas(work))}
    assert found == {"4001": False, "4002": None, "4003": True}


def test_looking_into_attempts_stays_within_the_downloads_limit(read, monkeypatch, tmp_path):
    monkeypatch.setattr(entries, "MAX_UNPACKED_GB", 0)
    with pytest.raises(InputError, match="unpacks to over"):
        read(made.brightspace({1: [CORRECT, WRITE_UPS["nested"]]}))
    assert [file.name for file in tmp_path.rglob("*") if file.is_file()] == ["a.zip"]


def test_the_marks(course, tmp_path):
    essay = WRITE_UPS["nested"]
    work = {
        1: [CORRECT, essay],
        2: [essay, essay, HALVED, CORRECT, essay],
        3: [HALVED, CORRECT],
        replace(person(4), time=EARLIER): [HALVED, HALVED, CORRECT, essay],
    }
    path, out = zipped(tmp_path / "a.zip", made.brightspace(work)), tmp_path / "out"
    graded = Graded(grader("grade", NAME, path, "--out", out, cwd=course), out)
    assert [graded[f"6100{number}"]["score"] for number in (1, 2, 3, 4)] == [100, 100, 90, 93]
