"""The filled worksheet, put through a model of the rules by which Moodle imports one."""

from contextlib import suppress
from datetime import datetime, timedelta

import pytest
from filling import ASSIGNMENT, filled, notice
from gradebooks import rows_of, to_csv

from grader.errors import InputError
from grader.lms.gradebook_file import read_gradebook

SUBMITTED = datetime(2031, 3, 4, 21, 17, 45)
MARKED = datetime(2031, 3, 6, 9, 5, 59)
AFTER_EXPORT = MARKED + timedelta(minutes=3)
LANGUAGES = {
    "English": (
        "Identifier,Email address,Grade,Maximum grade,"
        "Last modified (submission),Last modified (grade)",
        "{0:%A}, {0.day} March 2031, {0:%I:%M %p}",
    ),
    "German": (
        "ID,E-Mail-Adresse,Bewertung,Bestwertung,"
        "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)",
        "Dienstag, {0.day}. März 2031, {0:%H:%M}",
    ),
    "French": (
        "Identifiant,Adresse de courriel,Note,Note maximale,"
        "Dernière modification (travail remis),Dernière modification (note)",
        "mardi {0.day} mars 2031, {0:%H:%M}",
    ),
    "Spanish": (
        "Identificador,Dirección de correo,Calificación,Calificación máxima,"
        "Última modificación (entrega),Última modificación (calificación)",
        "martes, {0.day} de marzo de 2031, {0:%H:%M}",
    ),
}


class Moodle:
    """Students 1 to 4 have submitted. `records` is {student: (grade, when it last changed)}."""

    def __init__(self, path, language, records):
        self.path, self.records = path, records
        self.header, self.date = LANGUAGES[language]

    def export(self, *replacements):
        rows = [self.header.split(",")]
        for n in range(1, 5):
            grade, time = self.records.get(n, ("", None))
            dates = self.date.format(SUBMITTED), self.date.format(time) if time else "-"
            rows.append([f"Participant {n}", f"student{n}@example.edu", grade, 100, *dates])
        text = to_csv(rows)
        for old, new in replacements:
            text = text.replace(old, new, 1)
        self.path.write_text(text, encoding="utf-8")
        return read_gradebook(self.path, ASSIGNMENT, None, None)

    def upload_feedback(self):
        for n in range(1, 5):
            self.records.setdefault(n, ("", SUBMITTED))

    def upload_worksheet(self, content):
        for who, _, cell, _, _, date in rows_of(content)[1:]:
            n, stated = int(who[-1]), datetime(1970, 1, 1)
            for known in ("%A, %d %B %Y, %I:%M %p", "%Y-%m-%d %H:%M", "%m/%d/%Y %H:%M"):
                with suppress(ValueError):
                    stated = datetime.strptime(date, known)
            is_stale = n in self.records and self.records[n][1] > stated + timedelta(seconds=60)
            if cell and float(cell) > 0 and not is_stale:
                self.records[n] = float(cell), AFTER_EXPORT
        return {n: grade for n, (grade, _) in self.records.items() if grade != ""}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "worksheet.csv"


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("feedback_first", [False, True])
def test_every_mark_is_imported(path, language, feedback_first):
    site = Moodle(path, language, {1: (40, MARKED), 2: ("", MARKED)})
    result = filled(site.export(), {1: 61, 2: 62, 3: 63, 4: 64}, replace=True)
    if feedback_first:
        site.upload_feedback()
    assert site.upload_worksheet(result.content) == {1: 61, 2: 62, 3: 63, 4: 64}
    assert "should set 4 of" in notice(result, "To import into Moodle").items[1]
    assert not any(each.needs_action for each in result.notices)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_mark_typed_after_the_export_is_not_overwritten(path, language):
    site = Moodle(path, language, {1: (40, MARKED), 2: (50, MARKED)})
    book = site.export()
    result = filled(book, {1: 61, 3: 63, 4: 64}, replace=True)
    site.records |= dict.fromkeys([1, 2, 3], (99, AFTER_EXPORT))
    assert site.upload_worksheet(result.content) == {1: 99, 2: 99, 3: 99, 4: 64}
    assert rows_of(result.content)[2] == book.rows[1].record.cells


def test_the_zeros_that_moodle_skips_are_listed(path):
    site = Moodle(path, "English", {1: (40, MARKED), 2: (0, MARKED)})
    result = filled(site.export(), {1: 0, 2: 0, 3: 0, 4: 0.5}, replace=True)
    assert site.upload_worksheet(result.content) == {1: 40, 2: 0, 4: 0.5}
    zeros = notice(result, "skip a mark of 0")
    assert zeros.needs_action and zeros.items == ("1: 0.00", "3: 0.00")


def test_dates_that_a_spreadsheet_rewrote(path):
    site = Moodle(path, "English", {1: (40, MARKED)})
    site.date = "{0.day}/3/2031 {0:%H:%M}"
    unclear = filled(site.export(), {1: 61}, replace=True)
    assert "line 2: '4/3/2031 21:17'" in notice(unclear, "Before you import").items[0]
    assert notice(unclear, "Moodle will skip these").items == ("1: 61.00",)
    with pytest.raises(InputError, match="line 2: '13/3/2031 21:17' has the day first.*line 3"):
        site.export((",4/3/", ",13/3/"), (",4/3/", ",3/14/"))

    book = site.export((",4/3/", ",28/2/"))
    assert book.rows[1].time == SUBMITTED.replace(second=0)
    assert site.upload_worksheet(filled(book, {1: 61}, replace=True).content) == {1: 61}
    # Moodle would take 6/3 for June.
    site.records[1] = 99, AFTER_EXPORT
    assert site.upload_worksheet(unclear.content) == {1: 99}
