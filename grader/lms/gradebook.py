"""What the four systems' gradebooks have in common."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from grader.lms.names import letters
from grader.spreadsheets.table import Record, Table
from grader.submissions.model import IdKind


@dataclass(frozen=True, eq=False)
class Row:
    """One student. `key` is the id that the import goes by, and `time` has no zone."""

    key: str
    name: str
    kinds: Mapping[IdKind, str]
    record: Record = field(repr=False)
    time: datetime | None = None
    is_test: bool = False
    is_locked: bool = False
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
    """`key` outlives a change of title where the system has one. `points` is as it was written.

    `refusal` says why the column cannot take a number.
    """

    index: int
    title: str
    key: str
    points: str
    refusal: str = ""


@dataclass(frozen=True)
class Layout:
    """Where the students and the marks are. `obstacles` would stop the import."""

    rows: list[Row]
    columns: list[Column]
    obstacles: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class System:
    """One LMS: how to know and read its export, and what its import takes.

    `headings` must be spelt exactly. `encodings` is empty if the upload form asks for the dialect.
    """

    name: str
    recognises: Callable[[list[str]], bool]
    read: Callable[[Table], Layout]
    headings: tuple[str, ...]
    separators: str
    encodings: tuple[str, ...] = ("UTF-8",)
    one_assignment: bool = False


@dataclass(frozen=True)
class Gradebook:
    """`points` is what full marks are worth, and `column_points` what the column is out of."""

    system: System
    table: Table
    rows: list[Row]
    column: Column
    points: float
    column_points: float | None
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
        """Under `loose_id`."""
        index: dict[str, list[tuple[IdKind, Row]]] = {}
        for row in self.rows:
            for kind, value in row.ids:
                index.setdefault(loose_id(value), []).append((kind, row))
        return index


def bare_id(text: str) -> str:
    """Without the marks that keep an id as text in a spreadsheet."""
    return text.strip().lstrip("#'").strip()


def loose_id(text: str) -> str:
    """What is left of an id whatever a spreadsheet or a typist did to it."""
    text = bare_id(text).casefold()
    number = re.fullmatch(r"(\d+)([.,]00?)?", text)
    return number[1].lstrip("0") or "0" if number else text


def ids_in(record: Record, columns: Mapping[IdKind, int | None]) -> dict[IdKind, str]:
    return {kind: value for kind, index in columns.items() if (value := bare_id(record[index]))}


def name_in(record: Record, *columns: int | None) -> str:
    return " ".join(record[index] for index in columns if record[index])
