"""Reads an .xlsx workbook's cells as the text that a CSV file would hold for them."""

import io
import re
import warnings
import zipfile
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from grader.errors import InputError
from grader.spreadsheets.numbers import readings

MAX_UNPACKED_MB = 20
MAX_CELLS = 2_000_000
_MAX_TAGS = 2_000_000
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SAVE_AGAIN = "Save it as CSV UTF-8, or as .xlsx without a password."
_TRIM = "Copy the table alone to a new workbook, or save it as CSV UTF-8."


class Sheet(NamedTuple):
    """One sheet of a workbook, as text."""

    name: str
    # The cells of each row that is not empty, by the row's number.
    rows: dict[int, list[str]]
    # The cells, such as B2, that have a formula but no result.
    uncalculated: list[str]


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_OFFICE))


def read_sheets(path: Path, data: bytes) -> list[Sheet]:
    if data.startswith(_OLD_OFFICE):
        raise InputError(f"{path} is an old .xls workbook, or has a password. {_SAVE_AGAIN}")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _refuse_large(path, archive)
            # A program that cannot calculate formulas sets this flag, and may store 0 as results.
            is_stale = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
        typed = shown = _cells(path, data, results=False)
        if any(cell.data_type == "f" for cells in typed.values() for cell in cells.values()):
            shown = _cells(path, data, results=True)
        return [_sheet(name, typed[name], shown[name], is_stale) for name in typed]
    except InputError:
        raise
    except Exception:  # openpyxl has no error of its own for a damaged file
        raise InputError(
            f"{path} is damaged, or is another kind of zip, such as .ods. {_SAVE_AGAIN}"
        ) from None


def _refuse_large(path: Path, archive: zipfile.ZipFile) -> None:
    members = archive.infolist()
    if sum(member.file_size for member in members) > MAX_UNPACKED_MB << 20:
        raise InputError(f"{path} unpacks to over the limit of {MAX_UNPACKED_MB} MB. {_TRIM}")
    tags = 0
    for member in members:
        with archive.open(member) as file:
            # With a size, so that a member that understates its own is not inflated whole.
            tags += file.read(member.file_size).count(b"<")
    if tags > _MAX_TAGS:
        raise InputError(f"{path} holds too many cells to read. {_TRIM}")


def _cells(path: Path, data: bytes, results: bool) -> dict[str, dict[tuple[int, int], Any]]:
    """Each sheet's cells by row and column, with either the formulas or their `results`."""
    from openpyxl import load_workbook
    from openpyxl.cell.read_only import EMPTY_CELL

    sheets: dict[str, dict[tuple[int, int], Any]] = {}
    spanned = 0
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions that it does not keep
        book: Any = load_workbook(
            io.BytesIO(data), read_only=True, data_only=results, keep_links=False
        )
        for sheet in book.worksheets:
            # The size that a sheet states can be wrong either way.
            sheet.reset_dimensions()
            cells = sheets[sheet.title] = {}
            for row in sheet.iter_rows():
                spanned += len(row) or 1
                if spanned > MAX_CELLS:
                    raise InputError(f"{path} spans over the limit of {MAX_CELLS:,} cells. {_TRIM}")
                for cell in row:
                    if cell is not EMPTY_CELL:
                        cells[cell.row, cell.column] = cell
    return sheets


def _sheet(
    name: str, typed: dict[tuple[int, int], Any], shown: dict[tuple[int, int], Any], is_stale: bool
) -> Sheet:
    sheet = Sheet(name, {}, [])
    for (row, column), cell in shown.items():
        # A formula whose result is empty text has no value either, but it has the type "str".
        lacks_result = (cell.value is None and cell.data_type != "str") or (
            is_stale and cell.value == 0
        )
        if typed[row, column].data_type == "f" and lacks_result:
            sheet.uncalculated.append(cell.coordinate)
        elif (text := _text(cell)).strip():
            cells = sheet.rows.setdefault(row, [])
            cells += [""] * (column - len(cells))
            cells[column - 1] = text
    return sheet


def _text(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return (value or "").replace("_x000D_", "\r")
    # Without the text that the format only shows, such as "pts" or [Red].
    style = re.sub(r'"[^"]*"|\\.|\[[^]]*\]', "", cell.number_format).lower()
    if isinstance(value, datetime):
        # It is stored as a fraction of a day, so it can fall just short of its second.
        half = timedelta(seconds=0.5)
        value = (min(value, datetime.max - half) + half).replace(microsecond=0)
        if value.time() == time.min and "h" not in style:
            return str(value.date())
        # A cell does not record whether seconds were typed. If they are 0, assume not.
        return str(value).removesuffix(":00")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if "%" in style:
        return f"{value * 100:.12g}%"
    # A spreadsheet keeps 15 digits, so a longer id comes out as the rounded number that it is.
    text = f"{value:.15G}"
    if text.isdecimal() and set(style) == {"0"}:
        return text.zfill(len(style))
    # As text, 7.125 could also be read as 7125. With a zero added, it cannot.
    return text + "0" if len(readings(text)) > 1 else text
