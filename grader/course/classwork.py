"""Tells a class's work from starter files and examples, without running any of it."""

import re
from collections import defaultdict
from pathlib import Path

from grader.course.assignment import Assignment, assignment_names
from grader.course.contents import Content, code_of
from grader.text import clip, to_text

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
