"""A gradebook in the one form that every LMS's export is read into."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from grader.lms.names import letters
from grader.results import Notice
from grader.spreadsheets.table import Record, Table
from grader.submissions.model import IdKind, Submission


@dataclass(frozen=True, eq=False)
class Row:
    """One student's row of a gradebook."""

    # The id by which the LMS's import finds the student.
    key: str
    name: str
    # Each of the student's ids, by its kind.
    kinds: Mapping[IdKind, str]
    record: Record = field(repr=False)
    # When they handed in, if the export says. It has no zone.
    time: datetime | None = None
    # Whether it is the made-up student that the LMS adds for previews.
    is_test: bool = False
    # Whether the LMS refuses a change to the mark.
    is_locked: bool = False
    # Whether the work was uploaded but never submitted.
    is_draft: bool = False
    group: str = ""

    @property
    def ids(self) -> tuple[tuple[IdKind, str], ...]:
        """In the form that a `Submission` has them."""
        return tuple(self.kinds.items())

    @property
    def label(self) -> str:
        return f"{self.name} ({self.key})" if self.name else self.key


@dataclass(frozen=True)
class Column:
    """A column of a gradebook that holds one assignment's marks."""

    index: int
    title: str
    # The LMS's id for the column, which outlives a change of title. Without one, its title.
    key: str
    # What it is out of, as the export writes that.
    points: str
    # Why it cannot take a number, if it cannot, in words to follow its name: "is pass or fail".
    refusal: str = ""


@dataclass(frozen=True)
class Layout:
    """What a system finds in its export: the students, and the columns of marks."""

    rows: list[Row]
    columns: list[Column]
    # What the staff should put right before they import the file.
    obstacles: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class GradebookFormat:
    """How to recognise and read one LMS's gradebook export, and what its import accepts."""

    # What messages call the LMS.
    name: str
    # Whether a row is the export's header. Each cell comes as `lowercase_words` leaves it.
    recognises: Callable[[list[str]], bool]
    read: Callable[[Table], Layout]
    # The headings that the import accepts only in exactly this spelling.
    headings: tuple[str, ...]
    # The characters that the import accepts between cells.
    separators: str
    # The encodings that it accepts. Empty if its upload form asks for encoding and separator.
    encodings: tuple[str, ...] = ("UTF-8",)
    # Whether an export covers one assignment, and not the whole course.
    one_assignment: bool = False
    # Whether the import ignores a mark that is above what the column is out of.
    skips_marks_above_maximum: bool = False
    # Given the table with the marks filled in, makes any other change that the import needs, and
    # says what the staff must know about importing it.
    prepare_import: Callable[["Gradebook", Table], tuple[Table, list[Notice]]] | None = None
    # The path of a student's page in feedback.zip, if the LMS finds the student by their row's id.
    feedback_name: Callable[[Row], str] | None = None


@dataclass(frozen=True)
class Gradebook:
    """An export that has been read, with the assignment's column chosen."""

    system: GradebookFormat
    table: Table
    rows: list[Row]
    column: Column
    # What full marks are worth in the column.
    points: float
    # What the column is out of, if the export says.
    column_points: float | None
    # As in `Layout`.
    obstacles: list[str]

    @cached_property
    def ids(self) -> set[str]:
        return {value for row in self.rows for _, value in row.ids}

    @cached_property
    def kinds(self) -> set[IdKind]:
        """The kinds of id that it has. A login that is an address counts as an email."""
        ids = (each for row in self.rows for each in row.ids)
        return {IdKind.EMAIL if "@" in value else kind for kind, value in ids}

    @cached_property
    def groups(self) -> dict[str, list[Row]]:
        """Each group's members, under the `letters` of its name."""
        members: dict[str, list[Row]] = {}
        for row in self.rows:
            if name := letters(row.group):
                members.setdefault(name, []).append(row)
        return members

    @cached_property
    def by_id(self) -> dict[str, list[tuple[IdKind, Row]]]:
        """The rows that have an id, and as which kind, under the `loose_id` of that id."""
        index: dict[str, list[tuple[IdKind, Row]]] = {}
        for row in self.rows:
            for kind, value in row.ids:
                index.setdefault(loose_id(value), []).append((kind, row))
        return index

    def row_with_id_of(self, work: Submission) -> Row | None:
        """The first row that has one of the submission's ids, as an id of the same kind."""
        for kind, value in work.ids:
            for their_kind, row in self.by_id.get(loose_id(value), ()):
                if kind is their_kind:
                    return row
        return None


def bare_id(text: str) -> str:
    """Without the marks that keep an id as text in a spreadsheet."""
    return text.strip().lstrip("#'").strip()


def loose_id(text: str) -> str:
    """An id in a form that survives what spreadsheets and typists do: `#0042` and `42.0` are 42."""
    text = bare_id(text).casefold()
    number = re.fullmatch(r"(\d+)([.,]00?)?", text)
    return number[1].lstrip("0") or "0" if number else text


def ids_in(record: Record, columns: Mapping[IdKind, int | None]) -> dict[IdKind, str]:
    """The ids that a row has, given the column for each kind."""
    return {kind: value for kind, index in columns.items() if (value := bare_id(record[index]))}


def name_in(record: Record, *columns: int | None) -> str:
    """A person's name, joined from the columns that hold its parts."""
    return " ".join(record[index] for index in columns if record[index])
