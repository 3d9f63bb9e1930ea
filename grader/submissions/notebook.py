"""Makes a notebook's code cells into one script, and finds the answers that it leaves out."""

import re
import zlib
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.sandbox.load.ipynb import Cell, read_cells
from grader.sandbox.note import Note
from grader.submissions.definitions import definitions

_OPENS_AS_NOTEBOOK = re.compile(r'\s*\{\s*"(?:cells|worksheets|metadata|nbformat\w*)"\s*:')
_HAS_CELLS = re.compile(r'"cell_type"\s*:\s*"')
_HAS_CODE = re.compile(r"(?m)^(?:def|class|import|from) \w")
_CELL_MAGIC = re.compile(r"\s*(%%\w+)")
# After any other cell magic, what the cell defines is not there.
_KEEP_DEFINITIONS = ("%%time", "%%capture", "%%prun", "%%writefile", "%%file")
_COLAB_COMMENTS = re.compile(
    r"(?m)^(# Commented out IPython magic to ensure Python compatibility\.\n)((?:.+\n)+)"
)
_COLAB_LINE_MAGIC = re.compile(r"(?m)^([ \t]*)# (%(?:run|pylab|time) )")


@dataclass
class Notebook:
    """A notebook as a script, with what is needed to tell the student which cell a line is in."""

    # The student's code cells, one after another.
    script: str
    # (first line in the script, cell number) of each of those cells.
    cells: list[tuple[int, int]] = field(default_factory=list)
    # (cell number, text) of each cell that came with the handout, unedited. The script omits them.
    supplied: list[tuple[int, str]] = field(default_factory=list)
    # All the cells, Markdown included.
    every_cell: list[Cell] = field(default_factory=list)


class CellDefinition(NamedTuple):
    """One cell's definition of a name. A notebook may define that name in several cells."""

    # The cell's number, counted from 1.
    number: int
    cell: Cell
    # The definition's text, without its comments and spacing.
    body: str


def cell_checksum(source: str) -> int:
    """The checksum that a handout stores in each of its own cells, to tell if one is edited."""
    return zlib.crc32(source.strip().encode(errors="replace"))


def looks_like_notebook(text: str) -> bool:
    """True even of one that is cut short, has a merge conflict, or was pasted with other text."""
    if _OPENS_AS_NOTEBOOK.match(text):
        return True
    return bool(_HAS_CELLS.search(text)) and not _HAS_CODE.search(text)


def read_notebook(text: str) -> Notebook | None:
    """None if this is not a notebook that Jupyter can open."""
    if not text.lstrip().startswith("{") or (every_cell := read_cells(text)) is None:
        return None
    notebook = Notebook("", every_cell=every_cell)
    lines: list[str] = []
    for number, cell in enumerate(every_cell, 1):
        if not cell.is_code or not cell.text.strip():
            continue
        if cell.mark == cell_checksum(cell.text):
            notebook.supplied.append((number, cell.text))
        else:
            lines.append(f"# %% cell {number}")
            notebook.cells.append((len(lines) + 1, number))
            lines += cell.text.split("\n")
    notebook.script = "\n".join(lines) + "\n"
    return notebook


def restore_cells(text: str) -> tuple[str, int | None]:
    """Undo Colab's export to a script, which comments out magics and their cells.

    Returns the text, and the line at which the first restored cell starts, if there is one.
    """

    def restore(found: re.Match[str]) -> str:
        first, _, rest = found[2].partition("\n")
        body = re.sub("(?m)^# ?", "", rest)
        if re.match(r"# %%(?:time|capture|writefile)\b", first):
            return f"{found[1]}{first}\n{body}"
        if first.startswith("# %%"):
            return found[0]
        return found[1] + _COLAB_LINE_MAGIC.sub(r"\1\2", found[2])

    first = next(
        (each for each in _COLAB_COMMENTS.finditer(text) if restore(each) != each[0]), None
    )
    if first is None:
        return text, None
    return _COLAB_COMMENTS.sub(restore, text), text.count("\n", 0, first.start()) + 2


def definitions_by_cell(
    cells: list[Cell], graded: tuple[str, ...], stubs: dict[str, str]
) -> dict[str, list[CellDefinition]]:
    """Each name's definitions from top to bottom, without those that are the template's stubs."""
    defined: dict[str, list[CellDefinition]] = {}
    for number, cell in enumerate(cells, 1):
        for name, body in definitions(cell.text, graded).items():
            if body != stubs.get(name):
                defined.setdefault(name, []).append(CellDefinition(number, cell, body))
    return defined


def answers_not_run(
    defined: dict[str, list[CellDefinition]], graded: tuple[str, ...]
) -> list[Note]:
    """A note for each answer that is only in a cell which is not run, such as a Markdown one."""
    doubts = []
    for name, copies in defined.items():
        if name not in graded:
            continue
        run = {each.body for each in copies if not _why_not_run(each.cell)}
        doubts += [
            Note(f"cell {each.number} holds `{name}`, but {why}.", (name,))
            for each in copies
            if (why := _why_not_run(each.cell)) and each.body not in run
        ]
    return doubts


def stale_copies(defined: dict[str, list[CellDefinition]], graded: tuple[str, ...]) -> list[Note]:
    """A note for each name whose lowest definition, which is graded, is not the one run last."""
    doubts = []
    for name, copies in defined.items():
        if not (run := [each for each in copies if not _why_not_run(each.cell)]):
            continue
        # `last` is the lowest in the notebook. `latest` is the one that the student's kernel had.
        last, latest = run[-1], max(reversed(run), key=lambda each: each.cell.ran_as or 0)
        if latest.body != last.body:
            ran = (
                f"cell {latest.number} ran last"
                if last.cell.ran_as
                else f"cell {last.number} never ran"
            )
            note = (
                f"`{name}` is defined in cells {latest.number} and {last.number}, and {ran}. "
                f"Cells are graded from top to bottom, so cell {last.number} counts."
            )
            doubts.append(Note(note, (name,) if name in graded else ()))
    return doubts


def _why_not_run(cell: Cell) -> str:
    if not cell.is_code:
        return f"it is a {'raw' if cell.kind == 'raw' else 'Markdown'} cell, so it was not run"
    if (magic := _CELL_MAGIC.match(cell.text)) and magic[1] not in _KEEP_DEFINITIONS:
        return f"`{magic[1][:40]}` does not keep what its cell defines"
    return ""
