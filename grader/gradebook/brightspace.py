"""Brightspace: Grades, Export."""

import re

from grader.finding.submission import IdKind
from grader.gradebook.model import Column, Layout, Row, System, ids_in, name_in
from grader.gradebook.table import Table, plain

_END = "End-of-Line Indicator"
_COLUMN = re.compile(r"(.*) (Points Grade|Grade Symbol|Text Grade) ?(?:<(.*)>)?", re.I)


def _recognises(headings: list[str]) -> bool:
    return "orgdefinedid" in headings or (
        "username" in headings
        and (plain(_END) in headings or any(" points grade" in heading for heading in headings))
    )


def _read(table: Table) -> Layout:
    names = table.find("First Name"), table.find("Last Name")
    # The username comes first, to be the key: an OrgDefinedId can be blank or shared.
    id_columns = {
        IdKind.USERNAME: table.find("Username"),
        IdKind.SIS: table.find("OrgDefinedId"),
        IdKind.EMAIL: table.find("Email"),
    }
    end, rows, obstacles = table.find(_END), [], []
    for record in table.records:
        if end is not None and record[end] != "#":
            obstacles.append(
                f"Brightspace wants # at the end of {table.place(record)} of the export."
            )
            if "#" not in record.raw:
                continue  # a total or a note that somebody added
        ids, name = ids_in(record, id_columns), name_in(record, *names)
        if key := ids.get(IdKind.USERNAME) or ids.get(IdKind.SIS):
            is_test = plain(name) in {"zzdemo zzstudent", "demo student"}
            rows.append(Row(key, name, ids, record, is_test=is_test))

    columns = []
    for index, heading in enumerate(table.headings):
        if found := _COLUMN.fullmatch(heading):
            title, kind, about = found[1], found[2], found[3] or ""
            points = re.search(r"MaxPoints: ?([\d.,]+)", about, re.I)
            refusal = "" if plain(kind) == "points grade" else f"is a {kind}"
            if plain(about).startswith(("passfail", "pass fail")):
                refusal = "is pass or fail"
            columns.append(Column(index, title, plain(title), points[1] if points else "", refusal))

    last = next(heading for heading in reversed(table.headings) if heading)
    if plain(last) != plain(_END):
        obstacles = [f"Brightspace wants '{_END}' as the last column. Export the grades again."]
    return Layout(rows, columns, obstacles[:5])


BRIGHTSPACE = System(
    "Brightspace",
    _recognises,
    _read,
    ("OrgDefinedId", "Username", "Last Name", "First Name", "Email", _END),
    separators=",",
)
