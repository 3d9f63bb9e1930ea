"""Moodle: an assignment's offline grading worksheet, in English, German, French or Spanish."""

import re
from datetime import datetime, timezone

from grader.course.times import parse_time
from grader.errors import InputError
from grader.finding.submission import IdKind
from grader.gradebook.model import Column, Layout, Row, System, ids_in
from grader.gradebook.table import Table, plain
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
_MONTHS = {
    month: number
    for year in (
        "januar februar märz april mai juni juli august september oktober november dezember",
        "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    )
    for number, month in enumerate(year.split(), 1)
}
_TRANSLATED = re.compile(r"\D*(\d\d?)\.? (?:de )?(\w+) (?:de )?(\d{4}),? (\d\d:\d\d)")


def _recognises(headings: list[str]) -> bool:
    return any(
        plain(identifier) in headings and plain(grade) in headings
        for identifier, grade in zip(_IDENTIFIER, _GRADE, strict=True)
    )


def _time(text: str) -> datetime | None:
    if (found := _TRANSLATED.fullmatch(text.casefold())) and found[2] in _MONTHS:
        text = f"{found[3]}-{_MONTHS[found[2]]:02}-{found[1]:0>2} {found[4]}"
    if not re.search(r"\d:\d\d", text):
        return None
    try:
        time = parse_time(text, timezone.utc)
    except InputError:
        return None
    # Moodle drops the seconds, and the doubt goes to the student.
    return time.replace(second=0, tzinfo=None) if time.tzinfo is timezone.utc else None


def _read(table: Table) -> Layout:
    identifier, name, status, group, changeable, submitted, maximum = (
        table.find(*names)
        for names in (_IDENTIFIER, _NAME, _STATUS, _GROUP, _CHANGEABLE, _SUBMITTED, _MAXIMUM)
    )
    id_columns = {kind: table.find(*names) for kind, names in _IDS.items()}
    rows, obstacles = [], []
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
            _time(record[submitted]),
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
    column = Column(grade, table.header[grade], "grade", " or ".join(maxima[:3]), refusal)
    return Layout(rows, [column], obstacles)


MOODLE = System(
    "Moodle",
    _recognises,
    _read,
    (*_IDENTIFIER, *_GRADE, *_GRADED),
    separators=",;\t",
    encodings=(),
    one_assignment=True,
)
