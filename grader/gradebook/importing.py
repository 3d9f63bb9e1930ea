"""Undoes what a spreadsheet did to an export, where that would stop its import."""

from dataclasses import replace

from grader.gradebook.model import Gradebook
from grader.gradebook.moodle import MOODLE, past_moodles_checks
from grader.gradebook.table import SEPARATORS, Table, plain
from grader.results import Notice


def importable(book: Gradebook, table: Table) -> tuple[bytes, list[Notice]]:
    """`table` is the book's, filled in. An export as the LMS wrote it needs no mending."""
    system, notices = book.system, list[Notice]()
    if system is MOODLE:
        table, notices = past_moodles_checks(book, table)
    separator = table.separator if table.separator in system.separators else ","
    spellings = {plain(heading): heading for heading in system.headings}
    respelt = {
        index: spellings[plain(heading)]
        for index, heading in enumerate(table.header.cells)
        if spellings.get(plain(heading), heading) != heading
    }

    mended = [
        f"spelt the heading '{heading}' as {system.name} does" for heading in respelt.values()
    ]
    if table.sheet is not None:
        mended.append("wrote the workbook's sheet as CSV")
    if separator != table.separator:
        mended.append(f"put commas between cells in place of {SEPARATORS[table.separator]}s")
    if table.is_padded:
        mended.append("removed the spaces around the headings")
    if not all(table.headings):
        mended.append("left out empty columns")
    if any(len(record.cells) != len(table.header.cells) for record in table.records):
        mended.append("made every row as long as the header")
    if mended:
        table = table.rewritten(separator, respelt)
    mended += [f"left out {what}" for what in table.left_out]
    if system.encodings and table.encoding not in system.encodings:
        mended.append(f"changed the encoding from {table.encoding} to UTF-8")
        table = replace(table, encoding="UTF-8", bom="")

    obstacles = list(book.obstacles)
    if not system.encodings and (table.encoding, separator) != ("UTF-8", ","):
        obstacles.append(
            f"On {system.name}'s upload form, choose the encoding {table.encoding} and the "
            f"separator {SEPARATORS[separator]}."
        )
    if mended:
        heading = f"The export had been saved again, so for {system.name} the grader also"
        notices.append(Notice(heading, tuple(mended), needs_action=False))
    if obstacles:
        notices.append(Notice("Before you import the gradebook", tuple(obstacles)))
    return table.to_bytes(), notices
