"""Moodle: `<name>_<participant number>_assignsubmission_<kind>`, as a folder or as a prefix.

A group's work has the group's name and id in the same places, and nothing here tells the two apart
for certain. So feedback is addressed only from the worksheet, once a row has been matched.
"""

import re
from collections import defaultdict

from grader.course.assignment import Assignment
from grader.finding.entries import Entry
from grader.finding.lms.reading import GROUP, Reading, mostly, shared_id
from grader.finding.names import sounds_like_group, tell_apart
from grader.finding.sampling import Files, code_in, every_file, holds_code
from grader.finding.submission import IdKind, Submission

SYSTEM = "Moodle"

_NAME = re.compile(
    r"(?P<name>.*?)(?:_(?P<number>[0-9]+))?_assignsubmission_(?P<kind>[a-z]+)"
    r"(?P<joint>_?)(?P<file>.*)",
    re.DOTALL,
)


def parse(stored: str) -> re.Match[str] | None:
    return _NAME.fullmatch(stored)


def recognises(folder: Entry, assignment: Assignment) -> bool:
    return mostly(folder.children, lambda entry: parse(entry.name))


def read(folder: Entry, reading: Reading) -> None:
    parsed = {entry: found for entry in folder.children if (found := parse(entry.name))}
    whose = tell_apart(map(_owner, parsed.values()))
    students: dict[str, list[tuple[re.Match[str], Entry]]] = defaultdict(list)
    for entry, found in parsed.items():
        students[whose[_owner(found)]].append((found, entry))
    # Anonymous marking calls everyone "Participant", in the teacher's language.
    anonymous = len(students) > 2 and len({found["name"] for found in parsed.values()}) == 1
    for student, entries in students.items():
        first = entries[0][0]
        id_, name = _owner(first)
        flags = shared_id(student, id_)
        # With a worksheet, the name is compared with its rows and groups instead.
        if not first["number"] or (not reading.roster_ids and sounds_like_group(name)):
            flags += (GROUP,)
        ids = ((IdKind.PARTICIPANT, id_),) if first["number"] else ()
        files = [(_own_name(found, entry), entry) for found, entry in entries]
        doubt = _time_doubt(files, reading.assignment)
        name = "" if anonymous else name
        reading.add(Submission(student, (), name, ids, flags=flags, time_doubt=doubt), files)


def _owner(found: re.Match[str]) -> tuple[str, str]:
    """The id, and the name unless it is hidden."""
    name = found["name"].replace("_", " ").strip()
    return found["number"] or found["name"].strip("_"), "" if name == "Participant" else name


def _time_doubt(files: Files, assignment: Assignment) -> str:
    """The worksheet has one time, which moves whenever any file is added or changed."""
    if not assignment.config.late:
        return ""
    listed = every_file(files)[: assignment.config.limits.files]
    code = code_in(listed, assignment) if len(listed) > 1 else []
    for name, entry in listed:
        if not holds_code([(name, entry)], assignment, code):
            return f"Moodle gives only the time of the last change, which may have been to {name}."
    return ""


def _own_name(found: re.Match[str], entry: Entry) -> str:
    return found["file"] if found["joint"] or entry.is_folder else found["kind"] + found["file"]
