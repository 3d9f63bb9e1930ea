"""Tells a file of students' marks from a data set that has columns such as student and score.

The readers in `gradebook` ask only which system wrote a table, and take any with an id and a grade.
"""

import re
from collections import defaultdict
from pathlib import Path

from grader.course.assignment import Assignment, assignment_names
from grader.privacy.contents import Content, code_of
from grader.text import clip, to_text

_OPENING, _OPENING_OF_A_SHEET, _HEADER_WITHIN = 2000, 100_000, 4
# Our tables, results and pages, by how they begin, and then a column of Blackboard's.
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


def _simplified(text: bytes) -> bytes:
    """Only ASCII letters and separators, which read alike in every code page."""
    return text.lower().translate(_SEPARATORS, _IGNORED)


def _headings(row: str) -> set[bytes]:
    return set(_simplified(row.encode()).split(b","))


_EXPORTS = [
    _headings("SIS User ID"),
    _headings("SIS Login ID"),
    _headings("Student, ID, Section, Points Possible"),
    _headings("End-of-Line Indicator"),
    _headings("Grade can be changed"),
    _headings("Bewertung kann geändert werden"),
    _headings("La note peut être modifiée"),
    _headings("La calificación puede ser cambiada"),
    _headings("username, score, max_score, submission_tag"),  # Classroom 50
]
_OVERRIDES = _headings("student, question, mark, due, submitted, file, roster_id, reason, upload")


def holds_marks(content: Content) -> bool:
    """Whether it is one of our reports, a gradebook's export or a table of overrides."""
    text = content.text[:_OPENING]
    if _SHEET.search(content.name):
        text = b",".join(_SHEET_TEXT.findall(content.text[:_OPENING_OF_A_SHEET]))[:_OPENING]
    if _BEGINNINGS.match(text):
        return True
    lines = [line for line in _simplified(text).split(b"\n") if line]
    rows = [line.split(b",") for line in lines[:_HEADER_WITHIN]]
    cells = set().union(*rows)
    # A Markdown table may well describe an export's columns.
    is_prose = content.name.endswith(".md")
    return not is_prose and (any(map(cells.issuperset, _EXPORTS)) or any(map(_is_overrides, rows)))


def _is_overrides(row: list[bytes]) -> bool:
    """A student, a reason and a decision, with at most one column of another kind among them."""
    ours = _OVERRIDES.intersection(row[: len(_OVERRIDES.intersection(row)) + 1])
    return ours > {b"student", b"reason"}


# A lecture's file can have such a name too. The group is the part that differs between students.
_DOWNLOADED = re.compile(
    r"""(?x)
    /(?: ([^/]*)_\d{4}(?:-\d\d){5}_                 # Blackboard
       | (\d{3,}-\d{3,})\ ?-\                       # Brightspace
       | ([^\W\d_]+_(?:LATE_)?\d{3,})_\d{4,}_       # Canvas
    ).*\.(?:py|ipynb)$
    """
)
_REMARKS = re.compile(r'(?s)""".*?"""|#[^\n]*')
# So many different answers are a class. A few are too, if one of them is word for word right.
_MANY, _FEW = 10, 3


class Classwork:
    """Is shown one file after another, and remembers those that could be a student's."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment, self._course = assignment, assignment.public.parents[1]
        self._names = "|".join(map(re.escape, assignment_names(self._course)))
        self._known: dict[Path, dict[str, str]] = {}
        self._senders: dict[int | None, dict[str, str]] = defaultdict(dict)
        self._answers: dict[str, dict[tuple[str, ...], str]] = defaultdict(dict)
        self._solved: set[str] = set()

    def sign_in(self, content: Content) -> str:
        """Words to follow its name, once it and the files before it make a class. Else empty."""
        named = re.search(rf"([/_ ])({self._names})\.(?:py|ipynb)$", f"/{content.name}")
        is_named = bool(named and named[1] == "/")
        name = named[2] if named and is_named else self._assignment.name
        stubs, answers = self._answers_in(content, name)
        if (named or answers) and (sender := _DOWNLOADED.search(f"/{content.name}")):
            of_its_system = self._senders[sender.lastindex]
            of_its_system.setdefault("".join(sender.groups("")), content.name)
            if len(of_its_system) > 1:
                first = clip(next(iter(of_its_system.values())))
                return f"and {first} are part of a class's download"
        # A given module may share a name or two with the questions.
        if len(answers) <= (0 if is_named else len(stubs) / 2):
            return ""
        different = self._answers[name]
        different.setdefault(tuple(answers.values()), content.name)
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
        """Those of an assignment's template, or of its reference."""
        path = self._course / folder / name / f"{name}.py"
        if path not in self._known:
            self._known[path] = _functions(to_text(path.read_bytes())) if path.is_file() else {}
        return self._known[path]


def _functions(code: str) -> dict[str, str]:
    """Each top-level function and class. Found as text: a student's source may crash a parser."""
    return {
        found[1]: "".join(_REMARKS.sub("", block).split())
        for block in re.split(r"\n(?=[^\s)])", code)
        if (found := re.match(r"(?:def|class) +(\w+)", block))
    }
