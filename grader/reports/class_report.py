"""Makes index.html, the class report: who needs a person, and what the results have in common."""

import base64
import hashlib
import io
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import Enum
from statistics import mean, median
from typing import NamedTuple

from markupsafe import Markup

from grader.causes import Cause
from grader.course.assignment import Assignment
from grader.reports.pages import TEMPLATES, template
from grader.reports.staff_view import as_graded, deciding_failures, failure_detail
from grader.reports.student_table import STUDENT_COLUMNS, student_cells
from grader.reports.student_view import fixed_words
from grader.results import Change, Failure, Notice, QuestionResult, Result, Status, telling_failure
from grader.store.store import file_stem
from grader.text import clip

# The share of students who must fail a case for the report to warn that the case may be wrong.
_NEARLY_EVERYONE = 0.85
# With fewer students than this, all of them may fail one case by chance.
_FEWEST_TO_WARN = 8
# Every student may fail in a way of their own. To bound the memory, once there are this many groups
# a new one keeps no example until it has a second student.
_LONE_EXAMPLES = 200
_EXAMPLE_LENGTH = 900
_SHOWN_BEHAVIOURS = 30
_BANDS = 10
_HEADINGS = {
    Status.GRADER_ERROR: "No mark: the grader failed",
    Status.NEEDS_ATTENTION: "No mark: the submission needs a look",
}
_UNDECIDED, _FLAGGED = "No mark: choose between two", "Flagged"
# These say that something is wrong, but not what.
_VAGUE = {Cause.WRONG_ANSWER, Cause.RAISED}
_NEVER_RAN = {Cause.NOT_WRITTEN, Cause.NOT_FOUND, Cause.SYNTAX_ERROR}
# A number like 2.2e-16. Where the answer is 0, equivalent formulas leave different rounding errors.
_ROUNDING_NOISE = re.compile(r"-?\d(\.\d+)?e-1\d\b")


class LossKind(Enum):
    """How much is known of why a question lost marks."""

    MISTAKE = "mistake"
    CAUSE = "cause"
    UNKNOWN = "unknown"
    NOT_WRITTEN = "not_written"


class Loss(NamedTuple):
    """One way of losing marks on one question. Students with equal losses are grouped."""

    question: str
    kind: LossKind
    # A mistake's id, a cause, or for an unknown failure a digest of how it behaves.
    id: str
    hint: str = ""

    @property
    def label(self) -> str:
        if self.kind is LossKind.MISTAKE:
            return f"{self.question}: {self.id}"
        if self.kind is LossKind.UNKNOWN:
            return f"{self.question}: unknown"
        return f"{self.question}: {self.id.replace('_', ' ')}"


@dataclass(slots=True)
class StudentRow:
    """The little that the class report keeps of one student's result."""

    id: str
    name: str
    # The name, without a suffix, of their files in staff/, feedback/ and code/.
    stem: str
    score: float | None
    needs_person: bool
    # Their cells in the table of students, but for the first.
    cells: Markup = Markup()
    groups: list["LossGroup"] = field(default_factory=list)


@dataclass(slots=True)
class LossGroup:
    """The students who lost one question in one way."""

    loss: Loss
    students: list[StudentRow] = field(default_factory=list)
    example: str = ""
    example_from: StudentRow | None = None
    # Its value in the filter of the table of students, or 0 if the page does not show the group.
    number: int = 0


@dataclass
class QuestionTally:
    """Counts how the class did on one question, before overrides."""

    graded: int = 0
    attempted: int = 0
    passed: int = 0
    points: float = 0
    failed_cases: Counter[str] = field(default_factory=Counter)


class Band(NamedTuple):
    """One bar of the plot of marks: those from `low` up to, but not including, `high`."""

    low: float
    high: float | None
    students: int


class ClassReport:
    """Gathers a class's final results one at a time, and makes the page from them."""

    def __init__(self, assignment: Assignment) -> None:
        self._config = assignment.config
        self._students: list[StudentRow] = []
        self._groups: dict[Loss, LossGroup] = {}
        self._tallies = {name: QuestionTally() for name in self._config.questions}
        self._reasons: dict[str, dict[str, list[StudentRow]]] = {
            heading: defaultdict(list) for heading in (*_HEADINGS.values(), _UNDECIDED, _FLAGGED)
        }

    def add(self, result: Result) -> None:
        student = StudentRow(
            id=result.student,
            name=result.name,
            stem=file_stem(result.student),
            score=result.score,
            needs_person=result.status is not Status.GRADED or bool(result.flags),
        )
        self._students.append(student)
        if result.status is not Status.GRADED and not result.is_undecided:
            self._reasons[_HEADINGS[result.status]][result.problem].append(student)
        for flag in result.flags:
            self._reasons[_UNDECIDED if result.is_undecided else _FLAGGED][flag].append(student)
        for question in result.questions:
            self._add_question(as_graded(question), student)
        student.cells = student_cells(result, [group.loss.label for group in student.groups])

    def _add_question(self, question: QuestionResult, student: StudentRow) -> None:
        tally = self._tallies.setdefault(question.name, QuestionTally())
        failures = deciding_failures(question)
        tally.graded += 1
        tally.points += question.score
        if question.score == question.max_score:
            tally.passed += 1
        if _was_attempted(question):
            tally.attempted += 1
            for failure in failures:
                tally.failed_cases[failure.case] += 1
        if loss := _loss_of(question, self._config.inputs == "shared"):
            self._add_loss(loss, student, failures)

    def _add_loss(self, loss: Loss, student: StudentRow, failures: tuple[Failure, ...]) -> None:
        group = self._groups.setdefault(loss, LossGroup(loss))
        wants_example = bool(group.students) or len(self._groups) <= _LONE_EXAMPLES
        group.students.append(student)
        student.groups.append(group)
        # The lowest id gives the example, so that the page is the same whoever finished first.
        earlier = group.example_from is None or student.id < group.example_from.id
        if loss.kind is LossKind.UNKNOWN and wants_example and earlier:
            group.example = clip(failure_detail(telling_failure(failures)), _EXAMPLE_LENGTH)
            group.example_from = student

    def warnings(self) -> list[Notice]:
        """A case that nearly everyone fails may be wrong, or ask what the handout does not."""
        notices = []
        for name, tally in self._tallies.items():
            cases = [
                f"{case}: {failed} of the {tally.attempted} who attempted it"
                for case, failed in sorted(tally.failed_cases.items())
                if failed >= _NEARLY_EVERYONE * tally.attempted
            ]
            if cases and tally.attempted >= _FEWEST_TO_WARN:
                which = "one case" if len(cases) == 1 else f"{len(cases)} cases"
                heading = (
                    f"Nearly everyone fails {which} of {name}. "
                    "Check the test and the handout before you release marks"
                )
                notices.append(Notice(heading, tuple(cases)))
        return notices

    def commonest(self, n: int) -> list[tuple[str, str, int]]:
        """(question, mistake id or a cause such as `time_limit`, students), most students first."""
        groups = self._ranked(LossKind.MISTAKE, LossKind.CAUSE)[:n]
        return [(g.loss.question, g.loss.id, len(g.students)) for g in groups]

    def _ranked(self, *kinds: LossKind) -> list[LossGroup]:
        """The groups of these kinds, largest first."""
        places = {name: place for place, name in enumerate(self._tallies)}

        def rank(group: LossGroup) -> tuple[int, bool, int, str, str]:
            loss = group.loss
            return (
                -len(group.students),
                not group.example,
                places[loss.question],
                loss.id,
                loss.hint,
            )

        return sorted((g for g in self._groups.values() if g.loss.kind in kinds), key=rank)

    def page(self, notices: list[Notice], changes: list[Change]) -> str:
        """index.html. It shows `warnings()` once, whether or not `notices` holds them."""
        mistakes = self._ranked(LossKind.MISTAKE, LossKind.CAUSE)
        unknown = self._ranked(LossKind.UNKNOWN)
        shown = unknown[:_SHOWN_BEHAVIOURS]
        for group in unknown:
            group.number = 0
        for number, group in enumerate([*mistakes, *shown], 1):
            group.number = number
        scores = [student.score for student in self._students if student.score is not None]
        script = (TEMPLATES / "table.js").read_text(encoding="utf-8")
        changed = {change.student for change in changes}
        pieces = template("index.html").generate(
            config=self._config,
            students=sorted(self._students, key=lambda student: student.id),
            columns=STUDENT_COLUMNS,
            reasons={
                heading: sorted(reasons.items(), key=lambda item: (-len(item[1]), item[0]))
                for heading, reasons in self._reasons.items()
                if reasons
            },
            notices=list(dict.fromkeys([*self.warnings(), *notices])),
            changes=sorted(changes, key=lambda change: change.student),
            changed={student.id: student for student in self._students if student.id in changed},
            scores=scores,
            mean=mean(scores) if scores else None,
            median=median(scores) if scores else None,
            bands=_bands(scores, self._config.points),
            tallies={name: tally for name, tally in self._tallies.items() if tally.graded},
            mistakes=mistakes,
            unknown=shown,
            more_unknown=len(unknown) - len(shown),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
        # `render` would hold every small piece at once, at many times the size of the page.
        page = io.BytesIO()
        page.writelines(piece.encode() for piece in pieces)
        return str(page.getbuffer(), "utf-8")


def _bands(scores: list[float], points: float) -> list[Band]:
    """A bar for each tenth of the points, and one more for full marks."""
    if not points:
        return []
    # Rounded first, or a mark on a boundary could fall just short of it.
    counts = Counter(max(0, min(int(round(s * _BANDS / points, 9)), _BANDS)) for s in scores)
    edges = [round(points * band / _BANDS, 2) for band in range(_BANDS + 1)]
    highs = [*edges[1:], None]
    return [Band(low, highs[band], counts[band]) for band, low in enumerate(edges)]


def _was_attempted(question: QuestionResult) -> bool:
    """Whether the student wrote something for the cases to try."""
    failures = question.hidden.failures
    return not failures or any(failure.cause not in _NEVER_RAN for failure in failures)


def _loss_of(question: QuestionResult, shared_inputs: bool) -> Loss | None:
    """None if no case failed, or if the slip is charged to another question and counted there."""
    name, failures = question.name, deciding_failures(question)
    if not failures or question.charged_to:
        return None
    if question.mistake:
        return Loss(name, LossKind.MISTAKE, question.mistake, question.hint)
    failure = telling_failure(failures)
    if failure.cause is Cause.NOT_WRITTEN:
        return Loss(name, LossKind.NOT_WRITTEN, failure.cause.value)
    if failure.cause not in _VAGUE:
        return Loss(name, LossKind.CAUSE, failure.cause.value, fixed_words(failure))
    # With inputs per student, only the answers to public checks can be compared.
    comparable = failures if shared_inputs else question.public.failures
    behaviour = repr([[f.case for f in failures], [_answer(f) for f in comparable]])
    return Loss(name, LossKind.UNKNOWN, hashlib.sha256(behaviour.encode()).hexdigest()[:16])


def _answer(failure: Failure) -> str:
    """What the student's code gave, in a form that is equal for two that behave alike."""
    # Errors are compared by type alone, since their text holds the student's own names for things.
    # A result stores the type nowhere but at the start of the message, as in "KeyError: 'x'".
    if failure.cause.is_exception:
        return failure.message.partition(":")[0]
    return _ROUNDING_NOISE.sub("0", failure.got)
