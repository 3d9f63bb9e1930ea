"""Made-up bulk downloads, laid out as each system lays out its own.

A builder takes {student: work} and returns {path in the download: content}. `work` is the source
of NAME.py or a dict of files; where a system keeps every attempt it may be a list of those, oldest
first. A student is a `Person`, or a number for `person(number)`:

    zipped(tmp_path / "submissions.zip", canvas({1: CORRECT, person(2, late=True): WRONG}))
    write(tmp_path / "unpacked", moodle({1: CORRECT}))
"""

import io
import re
import zipfile
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone

import yaml
from support import NAME

TITLE = "Linear regression"
SLUG = "linear-regression"
TIME = datetime(2031, 3, 4, 21, 17, 45)
_WORDS = ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"]


@dataclass(frozen=True)
class Person:
    """`time` is that of the last attempt; each earlier one is an hour before the next."""

    first: str
    last: str
    canvas: str
    participant: str
    brightspace: str
    username: str
    sid: str
    email: str
    time: datetime = TIME
    late: bool = False

    @property
    def name(self):
        return f"{self.first} {self.last}"


def person(number, **changes):
    """Person 1 is Student One: Canvas 4001, participant 51001, Brightspace 61001, student1."""
    last = "".join(_WORDS[int(digit)] for digit in str(number)).capitalize()
    ids = (str(base + number) for base in (4000, 51000, 61000))
    username = f"student{number}"
    made = Person(
        "Student", last, *ids, username, f"{42000 + number:07}", f"{username}@example.edu"
    )
    return replace(made, **changes)


def zip_bytes(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def zipped(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(zip_bytes(files))
    return path


def inside(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def _person(student):
    return person(student) if isinstance(student, int) else student


def _files(work):
    return work if isinstance(work, dict) else {f"{NAME}.py": work}


def _attempts(students):
    for student, work in students.items():
        who, attempts = _person(student), work if isinstance(work, list) else [work]
        for hours, attempt in enumerate(reversed(attempts)):
            yield who, who.time - timedelta(hours=hours), _files(attempt)


def canvas(students):
    download = {}
    for who, _, files in _attempts(students):
        sortable = re.sub(r"\W", "", who.last + who.first).lower() + "_LATE" * who.late
        for name, content in files.items():
            download[f"{sortable}_{who.canvas}_{880000 + len(download)}_{name}"] = content
    return download


def moodle(students, joint="/"):
    """`joint` is "/" from 4.1 on, "_/" from 3.1 to 4.0, and "_" for a flat download."""
    return {
        f"{who.name}_{who.participant}_assignsubmission_file{joint}{name}": content
        for who, _, files in _attempts(students)
        for name, content in files.items()
    }


def blackboard(students, title=TITLE):
    download = {}
    for who, time, files in _attempts(students):
        stem = f"{title}_{who.username}_attempt_{time:%Y-%m-%d-%H-%M-%S}"
        pairs = [f"\tOriginal filename: {name}\n\tFilename: {stem}_{name}\n" for name in files]
        download[f"{stem}.txt"] = (
            f"Name: {who.name} ({who.username})\nAssignment: {title}\n"
            f"Date Submitted: {time:%A, %B} {time.day}, {time:%Y %I:%M:%S %p} EST\n"
            "Current Grade: Needs Grading\n\nSubmission Field:\n"
            "There is no student submission text data for this assignment.\n\nComments:\n"
            "There are no student comments for this assignment.\n\nFiles:\n" + "\n".join(pairs)
        )
        download |= {f"{stem}_{name}": content for name, content in files.items()}
    return download


def brightspace(students, joint="/", dash=" - "):
    """`joint` is " - " for a flat download, and `dash` is what follows the name."""
    download = {"index.html": "<html><body>Submissions</body></html>"}
    for who, time, files in _attempts(students):
        when = f"{time:%b} {time.day}, {time.year} {time.hour % 12 or 12}{time:%M %p}"
        stem = f"{who.brightspace}-7733 - {who.name}{dash}{when}"
        download |= {f"{stem}{joint}{name}": content for name, content in files.items()}
    return download


def gradescope(students):
    """A tuple of students is a group. Times are UTC."""
    download, metadata = {}, {}
    for number, (group, work) in enumerate(students.items(), 900001):
        members = list(map(_person, group if isinstance(group, tuple) else [group]))
        metadata[f"submission_{number}"] = {
            ":submitters": [
                {":name": who.name} | ({":sid": who.sid} if who.sid else {}) | {":email": who.email}
                for who in members
            ],
            ":created_at": members[0].time.replace(tzinfo=timezone.utc),
            ":score": 0.0,
            ":status": "processed",
            ":results": {"score": 0.0, "tests": []},
            ":history": [],
        }
        download |= inside(f"submission_{number}", _files(work))
    text = yaml.safe_dump(metadata, sort_keys=False, allow_unicode=True, explicit_start=True)
    download["submission_metadata.yml"] = text.replace("+00:00\n", ".000000000 Z\n")
    return inside("assignment_70311_export", download)


def classroom(students):
    download = {}
    for who, _, files in _attempts(students):
        clone = files | {".git/HEAD": "ref: refs/heads/main\n", "README.md": TITLE}
        download |= inside(f"{SLUG}-submissions/{SLUG}-{who.username}", clone)
    return download


def classroom50(students, folder=f"stats-{SLUG}_submissions_2031_03_09_T_10_00_00"):
    """A username is a GitHub login, a tuple a group, and work of None no repository. One whose
    `time` is None has submitted nothing. A group's repository is its first member's."""
    download = {}
    lines = [
        "username,first_name,last_name,email,section,score,max_score,datetime,submission_tag,"
        "submitted_by,review_url,late,override"
    ]
    for number, (group, work) in enumerate(students.items()):
        members = list(map(_person, group if isinstance(group, tuple) else [group]))
        owner, commit = members[0], f"{number:07}".ljust(40, "a")
        name = f"stats-{SLUG}-{owner.username.lower()}"
        scores = [",,,,,,,"]
        if work is not None and owner.time:
            scores = [
                f"0,0,{time:%Y-%m-%dT%H:%M:%SZ},submit/{time:%Y-%m-%dT%H-%M-%SZ}-{commit[:7]},"
                f"{owner.username},https://github.example/school/{name}/compare/a...b,false,"
                for _, time, _ in _attempts({owner: work})
            ]
        for who in members:
            lines += [f"{who.username},{who.first},{who.last},{who.email},A,{s}" for s in scores]
        if work is not None:
            git = {".git/HEAD": "ref: refs/heads/main\n", ".git/refs/heads/main": f"{commit}\n"}
            download |= inside(name, _files(work[-1] if isinstance(work, list) else work) | git)
    return inside(folder, download | {"scores.csv": "\n".join(lines) + "\n"})


def otter_export(work, time=TIME):
    """{the export's name: its bytes}, which is itself work that any builder takes."""
    name = f"{NAME}_{time:%Y_%m_%dT%H_%M_%S_%f}.zip"
    return {name: zip_bytes(_files(work) | {"__zip_filename__": name, ".OTTER_LOG": b"\x80\x04N."})}


def otter(students):
    """A folder of exports, which only their times tell apart."""
    download = {}
    for number, (_, time, files) in enumerate(_attempts(students)):
        download |= otter_export(files, time + timedelta(microseconds=number))
    return download


def plain(students):
    """A folder for each student, named by username."""
    return {
        f"{who.username}/{name}": content
        for who, _, files in _attempts(students)
        for name, content in files.items()
    }
