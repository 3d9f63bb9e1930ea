"""The cells of an .ipynb file, as nbformat reads them, in versions 3 and 4."""

import json
from typing import NamedTuple

import msgspec
from msgspec import Struct

# The most values that may go to Python's `json`, which builds every one at some 60 bytes each.
_MAX_VALUES = 2_000_000


class Cell(NamedTuple):
    """One cell of a notebook, whichever version of the format it was saved in."""

    kind: str
    text: str
    # Its execution count.
    ran_as: int | None
    # The checksum of its original text, if it came with the handout.
    mark: object
    tags: list[object]

    @property
    def is_code(self) -> bool:
        return self.kind == "code"


class _SavedMetadata(Struct):
    """The parts of a cell's metadata that are used."""

    grader_supplied: object = None
    tags: object = None


class _SavedCell(Struct):
    """A cell as the file has it, less its outputs, so megabytes of pictures are never built."""

    cell_type: str = ""
    source: str | list[str] | None = None
    execution_count: object = None
    metadata: _SavedMetadata | None = None
    # Version 3's names for the source and the count.
    input: str | list[str] | None = None
    prompt_number: object = None


class _SavedWorksheet(Struct):
    """A list of cells, in version 3."""

    cells: list[_SavedCell]


class _SavedNotebook(Struct):
    """A notebook as the file has it. Version 4 has `cells`, and version 3 has `worksheets`."""

    cells: list[_SavedCell] | None = None
    worksheets: list[_SavedWorksheet] | None = None


def read_cells(text: str) -> list[Cell] | None:
    """The cells in the text of a notebook file. None if it is not one."""
    try:
        notebook = _decode(text)
    except (ValueError, msgspec.MsgspecError, RecursionError):
        return None
    if notebook.cells is not None:
        return [_cell(c, c.source, c.execution_count, "") for c in notebook.cells]
    if notebook.worksheets is None:
        return None
    cells = []
    for cell in (cell for sheet in notebook.worksheets for cell in sheet.cells):
        lines = cell.input or cell.source or ""
        # Early versions saved lines without their ends.
        between = "" if isinstance(lines, str) or lines[0].endswith(("\n", "\r")) else "\n"
        cells.append(_cell(cell, lines, cell.prompt_number, between))
    return cells


def _decode(text: str) -> _SavedNotebook:
    try:
        return msgspec.json.decode(text, type=_SavedNotebook)
    except (msgspec.DecodeError, UnicodeError):
        if sum(map(text.count, ",[{")) > _MAX_VALUES:
            raise
        # Jupyter saves with Python's json, which allows NaN and half of a surrogate pair.
        return msgspec.convert(json.loads(text), _SavedNotebook)


def _cell(cell: _SavedCell, lines: str | list[str] | None, count: object, between: str) -> Cell:
    text = lines if isinstance(lines, str) else between.join(lines or ())
    metadata = cell.metadata or _SavedMetadata()
    return Cell(
        cell.cell_type,
        text.replace("\r\n", "\n").replace("\r", "\n"),
        count if isinstance(count, int) else None,
        metadata.grader_supplied,
        metadata.tags if isinstance(metadata.tags, list) else [],
    )
