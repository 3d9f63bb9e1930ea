"""Recognises students' marks and students' work among an assignment's public files.

A data set may well have columns such as student and score, so a table counts only if it has an
LMS's own headings, or ours. The readers in `lms` cannot tell: they take any with an id and a grade.
"""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from grader.course.assignment import Assignment, assignment_names
from grader.privacy.contents import Content, code_of
from grader.text import clip, to_text

# How many bytes of a file are read for its headings, and how many of a spreadsheet's XML.
_OPENING, _OPENING_OF_A_SHEET = 2000, 100_000
# How many rows may hold the headings.
_HEADER_WITHIN = 4
# One line each for how these begin: grades.csv, changes.csv, decisions.csv, a result, one of our
# pages, and Blackboard's export.
_BEGINNINGS = re.compile(
    rb"""(?x)
    \W{0,4}student\W+status\W+score\W+max_score(?s:.*)\b(?:graded|needs_attention|grader_error)\b
    | \W{0,4}student\W+(?:question\W+)?before\W+after\W+(?:question\W+)?why
    | \W{0,4}when\W+who\W+student\W+upload
    | \{\s*"format":\s*\d+,\s*"student":.*\s*"status":
    | <!doctype\ html>(?s:.*)form-action\ 'none'(?s:.*)--ink:.*--wash:
    | .*\[Total\ Pts:[^]]*\]\ ?\|\d
    """
)
# Where .xlsx and .ods files keep their text.
_SHEET = re.compile(r"/(?:xl/sharedStrings|xl/worksheets/\w+|content)\.xml$")
_SHEET_TEXT = re.compile(rb"<(?:t|text:p)(?: [^<>]*)?>([^<]*)")
_SEPARATORS = bytes.maketrans(b";\t|\r", b",,,\n")
_IGNORED = bytes(set(range(256)) - set(b"abcdefghijklmnopqrstuvwxyz,;\t|\r\n"))
# For each kind of export, the headings that together give it away.
_EXPORTS = (
    "SIS User ID",  # Canvas
    "SIS Login ID",
    "Student, ID, Section, Points Possible",
    "End-of-Line Indicator",  # Brightspace
    "Grade can be changed",  # Moodle, in four languages
    "Bewertung kann geändert werden",
    "La note peut être modifiée",
    "La calificación puede ser cambiada",
    "username, score, max_score, submission_tag",  # Classroom 50
)
_OVERRIDES = "student, question, mark, due, submitted, file, roster_id, reason, upload"

# The names that an LMS gives to downloaded files. The group is the part that differs between
# students. A lecture's file can have such a name too, so it takes two students to count.
_DOWNLOADED = re.compile(
    r"""(?x)
    /(?: ([^/]*)_\d{4}(?:-\d\d){5}_                 # Blackboard
       | (\d{3,}-\d{3,})\ ?-\                       # Brightspace
       | ([^\W\d_]+_(?:LATE_)?\d{3,})_\d{4,}_       # Canvas
    ).*\.(?:py|ipynb)$
    """
)
_COMMENTS_AND_DOCSTRINGS = re.compile(r'(?s)""".*?"""|#[^\n]*')
# How many files with different answers are taken for a class's work. The smaller number is enough
# if one of them has a function of the reference, word for word.
_MANY, _FEW = 10, 3


def holds_marks(content: Content) -> bool:
    """Whether it is one of our reports, a gradebook's export or a table of overrides."""
    text = content.text[:_OPENING]
    if _SHEET.search(content.name):
        text = b",".join(_SHEET_TEXT.findall(content.text[:_OPENING_OF_A_SHEET]))[:_OPENING]
    if _BEGINNINGS.match(text):
        return True
    lines = [line for line in _simplified(text).split(b"\n") if line]
    rows = [line.split(b",") for line in lines[:_HEADER_WITHIN]]
    if content.name.endswith(".md"):
        return False  # a Markdown table may well describe an export's columns
    cells = set().union(*rows)
    return any(_headings(export) <= cells for export in _EXPORTS) or any(map(_is_overrides, rows))


def _is_overrides(row: list[bytes]) -> bool:
    """Whether its first columns are ours, but for one, and go beyond `student` and `reason`."""
    columns = _headings(_OVERRIDES)
    ours = columns.intersection(row[: len(columns.intersection(row)) + 1])
    return ours > {b"student", b"reason"}


def _simplified(text: bytes) -> bytes:
    """Only ASCII letters and separators, which read alike in every code page."""
    return text.lower().translate(_SEPARATORS, _IGNORED)


@cache
def _headings(row: str) -> set[bytes]:
    return set(_simplified(row.encode()).split(b","))


class ClassworkSearch:
    """Looks for a class's work. No one file shows that, so it remembers those that it has seen."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment, self._course = assignment, assignment.course
        self._names = "|".join(map(re.escape, assignment_names(self._course)))
        # The functions of each template and reference that has been read.
        self._known: dict[Path, dict[str, str]] = {}
        # For each LMS, by its group in `_DOWNLOADED`: the first file of each student.
        self._senders: dict[int | None, dict[str, str]] = defaultdict(dict)
        # For each assignment: the first file that has each different set of answers.
        self._answers: dict[str, dict[tuple[str, ...], str]] = defaultdict(dict)
        # The assignments for which some file has a function of the reference.
        self._solved: set[str] = set()

    def why_private(self, content: Content) -> str:
        """Words to follow its name, if it and the files before it are a class's. Else empty."""
        # A download puts more before an assignment's name, as in `lee_123_4567_NAME.py`.
        ending = re.search(rf"([/_ ])({self._names})\.(?:py|ipynb)$", f"/{content.name}")
        named_after = ending[2] if ending and ending[1] == "/" else ""
        name = named_after or self._assignment.name
        stubs, answers = self._answers_in(content, name)
        if (ending or answers) and (why := self._add_downloaded(content.name)):
            return why
        # A module that students are given may share a name or two with the questions.
        if len(answers) <= (0 if named_after else len(stubs) / 2):
            return ""
        return self._add_answers(content.name, name, answers)

    def _add_downloaded(self, file: str) -> str:
        """Note a file that an LMS may have named, and say so once that makes two students."""
        if not (sender := _DOWNLOADED.search(f"/{file}")):
            return ""
        of_its_system = self._senders[sender.lastindex]
        of_its_system.setdefault("".join(sender.groups("")), file)
        if len(of_its_system) < 2:
            return ""
        first = clip(next(iter(of_its_system.values())))
        return f"and {first} are part of a class's download"

    def _add_answers(self, file: str, name: str, answers: dict[str, str]) -> str:
        """Note a file's answers to the assignment `name`, and say so once enough files differ."""
        different = self._answers[name]
        different.setdefault(tuple(answers.values()), file)
        if answers.items() & self._functions_of("solutions", name).items():
            self._solved.add(name)
        if len(different) < (_FEW if name in self._solved else _MANY):
            return ""
        first = clip(next(iter(different.values())))
        return f"and others, such as {first}, look like students' work for {name}"

    def _answers_in(self, content: Content, name: str) -> tuple[dict[str, str], dict[str, str]]:
        """An assignment's stubs, and those of them that this file fills in."""
        if b"def " not in content.text:
            return {}, {}
        stubs, written = self._functions_of("assignments", name), _functions(code_of(content))
        if name == self._assignment.name:
            config = self._assignment.config
            marked = (each for each, question in config.questions.items() if question.points)
            tested = {f.partition(".")[0] for each in marked for f in config.functions(each)}
            stubs = {function: stub for function, stub in stubs.items() if function in tested}
        return stubs, {
            function: text
            for function, stub in stubs.items()
            if (text := written.get(function, stub)) != stub and re.search("return(?!None)", text)
        }

    def _functions_of(self, folder: str, name: str) -> dict[str, str]:
        """The functions of an assignment's template or reference, according to `folder`."""
        path = self._course / folder / name / f"{name}.py"
        if path not in self._known:
            self._known[path] = _functions(to_text(path.read_bytes())) if path.is_file() else {}
        return self._known[path]


def _functions(code: str) -> dict[str, str]:
    """Each top-level function and class. Found as text: a student's source may crash a parser."""
    return {
        found[1]: "".join(_COMMENTS_AND_DOCSTRINGS.sub("", block).split())
        for block in re.split(r"\n(?=[^\s)])", code)
        if (found := re.match(r"(?:def|class) +(\w+)", block))
    }
