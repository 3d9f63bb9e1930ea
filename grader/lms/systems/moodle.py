"""Moodle's download, and its grading worksheet, which serves as the gradebook.

The download has `<name>_<participant number>_assignsubmission_<kind>`, as a folder or as the start
of each file's name. A group's work has the group's name and id in the same places, and the download
alone cannot tell the two apart. So feedback is addressed only once a row of the worksheet has been
matched.
"""

import re
from collections import defaultdict
from datetime import datetime

from grader.course.assignment import Assignment
from grader.course.times import is_day_first
from grader.errors import InputError
from grader.lms.entries import Entry
from grader.lms.gradebook import Column, Gradebook, GradebookFormat, Layout, Row, ids_in
from grader.lms.names import letters, share_a_word, sounds_like_group, tell_apart, words
from grader.lms.reading import (
    GROUP,
    DownloadFormat,
    DownloadReading,
    mostly,
    read_local_stamp,
    shared_id_flags,
)
from grader.lms.sampling import Files, code_in, every_file, holds_code
from grader.results import Notice
from grader.spreadsheets.numbers import readings
from grader.spreadsheets.table import Table, lowercase_words
from grader.submissions.model import IdKind, Submission
from grader.text import clip

SYSTEM = "Moodle"

_NAME = re.compile(
    r"(?P<name>.*?)(?:_(?P<number>[0-9]+))?_assignsubmission_(?P<kind>[a-z]+)"
    r"(?P<joint>_?)(?P<file>.*)",
    re.DOTALL,
)

# The worksheet's headings, in English, German, French and Spanish.
_IDENTIFIER = ("Identifier", "ID", "Identifiant", "Identificador")
_FULL_NAME = ("Full name", "Vollständiger Name", "Nom complet", "Nombre completo")
_STATUS = ("Status", "Statut", "Estado")
_GROUP_COLUMN = ("Group", "Gruppe", "Groupe", "Grupo")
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


def parse(stored: str) -> re.Match[str] | None:
    return _NAME.fullmatch(stored)


def _recognises_download(folder: Entry, assignment: Assignment) -> bool:
    return mostly(folder.children, lambda entry: parse(entry.name))


def _read_download(folder: Entry, reading: DownloadReading) -> None:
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
        flags = shared_id_flags(student, id_)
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
    """Why the worksheet's time may not be the code's: it moves whenever any file changes."""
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


def _has_group_id(book: Gradebook, work: Submission) -> bool:
    """Whether its number is a group's id, which may happen to equal some participant's number."""
    if IdKind.PARTICIPANT not in dict(work.ids) or not work.name:
        return False
    if letters(work.name) in book.groups:
        return True
    row = book.row_with_id_of(work)
    name = row.name if row else ""
    ours, theirs = set(words(work.name)), set(words(name))
    # Older releases give each member a copy, under the group's name and their own.
    if theirs and (theirs <= ours or letters(work.name).endswith(letters(name))):
        return False
    if not theirs:
        return sounds_like_group(work.name) and not (row and book.groups)
    if book.groups or not share_a_word(work.name, name):
        return True
    return sounds_like_group(" ".join(ours - theirs))


def _group_flags(book: Gradebook, work: Submission, row: Row | None) -> tuple[str, ...]:
    if _has_group_id(book, work):
        others = [each.label for each in book.groups.get(letters(work.name), ()) if each is not row]
        if not others:
            return (GROUP,)
        flag = f"This is the work of the group {work.name}. Its mark does not reach"
        return (clip(f"{flag} {', '.join(others)}."),)
    ids = dict(work.ids)
    both_have_numbers = IdKind.PARTICIPANT in ids and IdKind.PARTICIPANT in book.kinds
    if row is None and both_have_numbers and not book.row_with_id_of(work):
        return (f"{ids[IdKind.PARTICIPANT]} is no participant's number, so it may be a group's.",)
    return ()


def _recognises_gradebook(headings: list[str]) -> bool:
    return any(
        lowercase_words(identifier) in headings and lowercase_words(grade) in headings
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
    return {text: read_local_stamp(text, day_first) for text in dates}


def _read_gradebook(table: Table) -> Layout:
    identifier, name = table.find(*_IDENTIFIER), table.find(*_FULL_NAME)
    status, group = table.find(*_STATUS), table.find(*_GROUP_COLUMN)
    changeable, submitted = table.find(*_CHANGEABLE), table.find(*_SUBMITTED)
    maximum = table.find(*_MAXIMUM)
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
            is_locked=lowercase_words(record[changeable]) in {"no", "nein", "non"},
            is_draft=lowercase_words(record[status]).startswith(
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


def _prepare_import(book: Gradebook, table: Table) -> tuple[Table, list[Notice]]:
    """Date each changed row so that Moodle accepts it, and list the marks that it may still skip.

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


def _feedback_name(row: Row) -> str:
    """Moodle finds the student by the number after the first underscore, and ignores the name."""
    name = " ".join(re.sub(r'[_/\\:*?"<>|\x00-\x1f]', " ", row.name).split())[:60].lstrip(".~ ")
    # Releases before 4.1 need the last underscore, and later ones accept it.
    return f"{name or 'Participant'}_{row.key}_assignsubmission_file_/feedback.html"


GRADEBOOK = GradebookFormat(
    SYSTEM,
    _recognises_gradebook,
    _read_gradebook,
    headings=(*_IDENTIFIER, *_GRADE, *_GRADED),
    separators=",;\t",
    encodings=(),
    one_assignment=True,
    skips_marks_above_maximum=True,
    prepare_import=_prepare_import,
    feedback_name=_feedback_name,
)
DOWNLOAD = DownloadFormat(
    SYSTEM,
    _recognises_download,
    _read_download,
    GRADEBOOK,
    has_group_id=_has_group_id,
    group_flags=_group_flags,
)
