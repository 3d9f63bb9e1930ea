"""Reads a table as a spreadsheet saved it, so that it can be written back byte for byte.

A workbook's sheet becomes the CSV file that holds the same cells.
"""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from grader.errors import InputError
from grader.spreadsheets.workbook import Sheet, is_workbook, read_sheets
from grader.text import clip, decode

MAX_MB = 50
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
_HEADER_WITHIN = 30
_BOM = "\ufeff"


@dataclass(frozen=True, slots=True)
class Record:
    """One row of a table, both as cells and as the text that the file has for it."""

    # The line that it starts on, or its row's number in a workbook.
    line: int
    cells: list[str]
    # Its exact text, with the line end.
    raw: str

    def __getitem__(self, index: int | None) -> str:
        """A cell, tidied. A column that the file or this row lacks is blank."""
        if index is None or index >= len(self.cells):
            return ""
        text = " ".join(self.cells[index].split())
        # The way to make Excel keep leading zeros.
        return text[2:-1] if text.startswith('="') and text.endswith('"') else text

    @property
    def ending(self) -> str:
        return self.raw[len(self.raw.rstrip("\r\n")) :]


@dataclass(frozen=True)
class Table:
    """A header and its rows, with all that is needed to write the file again."""

    path: Path
    encoding: str
    # The byte-order mark, or nothing if the file has none.
    bom: str
    separator: str
    header: Record
    records: list[Record]
    # The blank lines at the end of the file.
    tail: str
    # What the file has that this does not, in words for a notice: "lines above the header".
    left_out: list[str]
    # The sheet's name. Blank for a workbook's only sheet, and None for a text file.
    sheet: str | None = None

    @property
    def headings(self) -> list[str]:
        return [self.header[index] for index in range(len(self.header.cells))]

    @property
    def is_padded(self) -> bool:
        """Whether spaces surround the headings, which an LMS takes for part of them."""
        as_is = next(csv.reader([self.header.raw], delimiter=self.separator))
        return any(cell != cell.strip() for cell in as_is)

    def find(self, *names: str) -> int | None:
        """The first column with one of these headings."""
        wanted = set(map(lowercase_words, names))
        return next(
            (i for i, name in enumerate(self.headings) if lowercase_words(name) in wanted), None
        )

    def place(self, record: Record) -> str:
        """How a message points to a row within the file."""
        return f"line {record.line}" if self.sheet is None else f"row {record.line}"

    def where(self, record: Record) -> str:
        """As `place`, with the file's path and the sheet."""
        sheet = f", sheet '{clip(self.sheet, 40)}'" if self.sheet else ""
        return f"{self.path}{sheet}, {self.place(record)}"

    def rewritten(self, separator: str, headings: Mapping[int, str]) -> "Table":
        """With even rows, no column that lacks a heading, and new `headings` by column."""
        kept = [index for index, name in enumerate(self.headings) if name]
        # Blackboard asks for every cell in quotes, and its exports have them.
        quote_all = self.header.raw.startswith('"')

        def again(record: Record, cells: list[str]) -> Record:
            return Record(record.line, cells, _joined(cells, separator, quote_all) + record.ending)

        header = again(self.header, [headings.get(i, self.header.cells[i].strip()) for i in kept])
        records = [
            again(record, [record.cells[i] if i < len(record.cells) else "" for i in kept])
            for record in self.records
        ]
        return replace(self, separator=separator, header=header, records=records)

    def with_values(self, column: int, values: Mapping[int, str]) -> "Table":
        """With new numbers or dates in one column, given by line. No other character changes."""
        records = [
            self._with_cell(record, column, values[record.line])
            if record.line in values
            else record
            for record in self.records
        ]
        return replace(self, records=records)

    def _with_cell(self, record: Record, column: int, value: str) -> Record:
        separator, cells = self.separator, list(record.cells)
        cells += [""] * (column + 1 - len(cells))
        pieces = record.raw.rstrip("\r\n").split(separator)
        # A quoted cell spans one more piece for each separator inside it.
        start = column + "".join(cells[:column]).count(separator)
        end = start + 1 + cells[column].count(separator)
        pieces += [""] * (end - len(pieces))
        quoted = pieces[start].lstrip().startswith('"') or separator in value
        pieces[start:end] = [f'"{value}"' if quoted else value]
        cells[column] = value
        return Record(record.line, cells, separator.join(pieces) + record.ending)

    def to_bytes(self) -> bytes:
        rows = "".join(record.raw for record in (self.header, *self.records))
        return (self.bom + rows + self.tail).encode(self.encoding)


def lowercase_words(text: str) -> str:
    """A heading or title without its letter case, spacing and punctuation."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def read_table(
    path: Path, likeness: Callable[[list[str]], int], expected: str, enough: int = 1
) -> Table:
    """Read the table in a text file or a workbook, whatever the file is called.

    `likeness` scores how much a row looks like the header, from the `lowercase_words` of its cells.
    The best of the first rows is the header. If all score 0, the error ends with `expected`. A
    workbook is refused if two sheets have rows under a header that scores `enough` or more.
    """
    try:
        with path.open("rb") as file:
            data = file.read(MAX_MB * 2**20 + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > MAX_MB * 2**20:
        raise InputError(f"{path} is over the limit of {MAX_MB} MB. Export fewer columns.")
    # A student's online text is one cell, and can pass the default of 128 kB.
    csv.field_size_limit(MAX_MB * 2**20)
    if is_workbook(data):
        table = _from_sheets(path, read_sheets(path, data), likeness, expected, enough)
    else:
        table = _from_text(path, data, likeness, expected)
    records = [
        r for r in table.records if "".join(r.cells).strip() and r.cells != table.header.cells
    ]
    if len(records) < len(table.records):
        left_out = [*table.left_out, "empty rows or repeated headers"]
        table = replace(table, records=records, left_out=left_out)
    _refuse_stray_cells(table)
    return table


def _from_sheets(
    path: Path,
    sheets: list[Sheet],
    likeness: Callable[[list[str]], int],
    expected: str,
    enough: int,
) -> Table:
    found = []
    for sheet in sheets:
        early = islice(sheet.rows.items(), _HEADER_WITHIN)
        scores = {number: likeness(list(map(lowercase_words, cells))) for number, cells in early}
        if any(scores.values()):
            start = max(scores, key=scores.__getitem__)
            found.append((scores[start], sheet, start))
    if not found:
        first = (cell for sheet in sheets for row in sheet.rows.values() for cell in row)
        raise _no_header(path, first, expected)
    filled = [
        (n, sheet, start) for n, sheet, start in found if n >= enough and max(sheet.rows) > start
    ]
    if len(filled) > 1:
        one, other = (clip(sheet.name, 40) for _, sheet, _ in filled[:2])
        raise InputError(
            f"{path}: the sheets '{one}' and '{other}' both hold such a table. Put the rows that "
            "count on one sheet, and delete the other."
        )
    _, sheet, start = max(filled or found, key=lambda each: each[0])
    if sheet.uncalculated:
        raise InputError(
            f"{path}, sheet '{clip(sheet.name, 40)}': the formula in {sheet.uncalculated[0]} has "
            "not been calculated. Recalculate and save the workbook, or type the value."
        )

    def record(number: int) -> Record:
        cells = sheet.rows[number] + [""] * (len(sheet.rows[start]) - len(sheet.rows[number]))
        # Blackboard asks for every cell in quotes, and the others take them.
        return Record(number, cells, _joined(cells, ",", quote_all=True) + "\r\n")

    records = [record(number) for number in sheet.rows if number > start]
    left_out = ["rows above the header"] if min(sheet.rows) < start else []
    name = sheet.name if len(sheets) > 1 else ""
    return Table(path, "UTF-8", "", ",", record(start), records, "", left_out, name)


def _from_text(
    path: Path, data: bytes, likeness: Callable[[list[str]], int], expected: str
) -> Table:
    text, encoding, has_bom = decode(data)
    if encoding is None or "\0" in text:
        raise InputError(f"{path} is not text in one encoding. Save it as CSV UTF-8.")
    bom = _BOM if has_bom else ""
    lines = list(io.StringIO(text.lstrip(_BOM), newline=""))
    best, separator, start = 0, "", 0
    for candidate in SEPARATORS:
        for number, line in enumerate(islice(lines, _HEADER_WITHIN)):
            cells = next(csv.reader([line], delimiter=candidate, skipinitialspace=True))
            if (score := likeness(list(map(lowercase_words, cells)))) > best:
                best, separator, start = score, candidate, number
    if not best:
        raise _no_header(path, lines, expected)

    header, *rest = _records(path, lines, start, separator)
    tail = ""
    while rest and not rest[-1].raw.strip("\r\n"):
        tail = rest.pop().raw + tail
    left_out = ["lines above the header"] if start else []
    return Table(path, encoding, bom, separator, header, rest, tail, left_out)


def _no_header(path: Path, texts: Iterable[str], expected: str) -> InputError:
    first = next(filter(None, map(str.strip, texts)), "")
    found = f"starts with '{clip(' '.join(first.splitlines()), 60)}'" if first else "is empty"
    return InputError(f"{path} {found}. {expected}")


def _joined(cells: list[str], separator: str, quote_all: bool) -> str:
    buffer = io.StringIO()
    csv.writer(
        buffer, delimiter=separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    ).writerow(cells)
    return buffer.getvalue().removesuffix("\r\n")


def _records(path: Path, lines: list[str], start: int, separator: str) -> Iterator[Record]:
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    done = start
    try:
        for cells in reader:
            end = start + reader.line_num
            yield Record(done + 1, cells, "".join(lines[done:end]))
            done = end
    except csv.Error:
        raise InputError(
            f"{path}, line {done + 1}: the quotation marks in '{clip(lines[done].strip(), 60)}' do "
            "not pair up. Put them around the whole cell, and double any inside it."
        ) from None


def _refuse_stray_cells(table: Table) -> None:
    """A value under no heading most often means that the whole row has slipped."""
    unnamed = [index for index, name in enumerate(table.headings) if not name]
    fix = "Remove it, or give its column a heading"
    if table.sheet is None:
        fix = f"Remove it, or quote the cell that holds a {SEPARATORS[table.separator]}"
    for record in table.records:
        for index in (*unnamed, *range(len(table.header.cells), len(record.cells))):
            if record[index]:
                raise InputError(
                    f"{table.where(record)}: '{clip(record[index], 60)}' is under no heading. "
                    f"{fix}."
                )
