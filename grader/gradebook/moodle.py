"""Moodle: an assignment's offline grading worksheet, in English, German, French or Spanish."""

import re
from datetime import datetime

from grader.course.times import is_day_first, read_stamp
from grader.errors import InputError
from grader.finding.submission import IdKind
from grader.gradebook.model import Column, Gradebook, Layout, Row, System, ids_in
from grader.gradebook.numbers import readings
from grader.gradebook.table import Table, plain
from grader.results import Notice
from grader.text import clip

_IDENTIFIER = ("Identifier", "ID", "Identifiant", "Identificador")
_NAME = ("Full name", "Vollständiger Name", "Nom complet", "Nombre completo")
_STATUS = ("Status", "Statut", "Estado")
_GROUP = ("Group", "Gruppe", "Groupe", "Grupo")
_GRADE = ("Grade", "Bewertung", "Note", "Calificación")
_MAXIMUM = ("Maximum grade", "Bestwertung", "Note maximale", "Calificación máxima")
_SCALE = ("Scale", "Skala", "Barème", "Escala")
_CHANGEABLE = (
    "Grade can be changed",
    "Bewertung kann geändert werden",
    "La note peut être modifiée",
    "La calificación puede ser cambiada",
)
_SUBMITTED = (
    "Last modified (submission)",
    "Zuletzt geändert (Abgabe)",
    "Dernière modification (travail remis)",
    "Última modificación (entrega)",
)
_GRADED = (
    "Last modified (grade)",
    "Zuletzt geändert (Bewertung)",
    "Dernière modification (note)",
    "Última modificación (calificación)",
)
_IDS = {
    IdKind.SIS: ("ID number", "ID-Nummer", "Matrikelnummer", "Numéro d'identification"),
    IdKind.USERNAME: ("Username", "Anmeldename", "Nom d'utilisateur", "Nombre de usuario"),
    IdKind.EMAIL: ("Email address", "E-Mail-Adresse", "Adresse de courriel", "Dirección de correo"),
}
_NEVER = {"", "-"}
_ENGLISH_DATE = re.compile(r"(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day, ")
_OVERWRITE = "'Allow updating records that have been modified more recently in Moodle'"


def _recognises(headings: list[str]) -> bool:
    return any(
        plain(identifier) in headings and plain(grade) in headings
        for identifier, grade in zip(_IDENTIFIER, _GRADE, strict=True)
    )


def _times(table: Table) -> dict[str, datetime | None]:
    """What each of the worksheet's dates means. None for one that cannot be read."""
    columns = table.find(*_SUBMITTED), table.find(*_GRADED)
    dates = {
        record[index]: table.where(record)
        for record in table.records
        for index in columns
        if record[index] not in _NEVER
    }
    day_first = is_day_first(dates)
    times = {text: read_stamp(text, day_first) for text in dates}
    return {text: None if time and time.tzinfo else time for text, time in times.items()}


def _read(table: Table) -> Layout:
    identifier, name, status, group, changeable, submitted, maximum = (
        table.find(*names)
        for names in (_IDENTIFIER, _NAME, _STATUS, _GROUP, _CHANGEABLE, _SUBMITTED, _MAXIMUM)
    )
    id_columns = {kind: table.find(*names) for kind, names in _IDS.items()}
    rows, obstacles, times = [], [], _times(table)
    for record in table.records:
        if not record[identifier]:
            continue
        if not (found := re.fullmatch(r"\D+(\d+)", record[identifier])):
            raise InputError(
                f"{table.where(record)}: '{clip(record[identifier], 60)}' is not an identifier "
                "like 'Participant 123'. Download the grading worksheet again."
            )
        row = Row(
            found[1],
            record[name],
            {IdKind.PARTICIPANT: found[1]} | ids_in(record, id_columns),
            record,
            times.get(record[submitted]),
            is_locked=plain(record[changeable]) in {"no", "nein", "non"},
            is_draft=plain(record[status]).startswith(
                ("draft", "entwurf", "brouillon", "borrador")
            ),
            group=record[group],
        )
        rows.append(row)

    grade = table.find(*_GRADE)
    assert grade is not None
    maxima = sorted({row.record[maximum] for row in rows} - {""})
    refusal = "is marked on a scale of words" if table.find(*_SCALE) is not None else ""
    if table.find(*_GRADED) is None:
        obstacles.append(f"Moodle needs the column '{_GRADED[0]}'. Download the worksheet again.")
    unread = (r.record for r in rows if not r.time and r.record[submitted] not in _NEVER)
    if first := next(unread, None):
        obstacles.append(
            f"{table.where(first)}: '{clip(first[submitted], 60)}' is not one clear date and time, "
            "so such rows give no hand-in time. Use the worksheet as Moodle wrote it."
        )
    column = Column(grade, table.header[grade], "grade", " or ".join(maxima[:3]), refusal)
    return Layout(rows, [column], obstacles)


def past_moodles_checks(book: Gradebook, table: Table) -> tuple[Table, list[Notice]]:
    """Dates the rows whose marks changed so that Moodle takes them, and says what it still may not.

    Moodle skips a row if its own record is over a minute newer than the row's "Last modified
    (grade)". It reads only English and ISO dates, and takes any other cell for 1970. No date
    written here is later than the export, so a mark typed in Moodle since then is still safe.
    """
    column, graded, times = book.column.index, table.find(*_GRADED), _times(table)
    marks = {record.line: record[column] for record in table.records}
    changed = [row for row in book.rows if marks[row.record.line] != row.record[column]]
    if graded is None or not changed:
        return table, []
    dates, undated = {}, []
    for row in changed:
        cell = row.record[graded]
        # A feedback file, or a look at the marking page, makes a record dated as the submission.
        time = row.time if cell in _NEVER else times[cell]
        if time and not _ENGLISH_DATE.match(cell):
            dates[row.record.line] = f"{time:%Y-%m-%d %H:%M}"
        elif not time and cell not in _NEVER:
            undated.append(row)
            # Moodle might take 3/4 for the later of its two days, and overwrite a newer mark.
            if re.search(r"\d", cell):
                dates[row.record.line] = "-"

    count = len(changed) - len(undated)
    steps = (
        f"Upload gradebook.csv before feedback.zip, with {_OVERWRITE} unticked.",
        f"The page that asks you to confirm should set {count} of the grades. "
        "One that it leaves out has changed in Moodle: download the worksheet again, and rerun.",
    )
    notices = [Notice("To import into Moodle", steps, needs_action=False)]
    zeros = [row for row in changed if readings(marks[row.record.line]) == [0]]
    for heading, rows in (
        ("Recent Moodle versions skip a mark of 0, so check these and type it in", zeros),
        (f"Moodle will skip these, as '{table.header[graded]}' is unclear: type them in", undated),
    ):
        if rows:
            items = (clip(f"{row.label}: {marks[row.record.line]}") for row in rows)
            notices.append(Notice(heading, tuple(items)))
    return table.with_values(graded, dates), notices


MOODLE = System(
    "Moodle",
    _recognises,
    _read,
    (*_IDENTIFIER, *_GRADE, *_GRADED),
    separators=",;\t",
    encodings=(),
    one_assignment=True,
)
