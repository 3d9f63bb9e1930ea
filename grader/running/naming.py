"""Which student each row of the overrides is about."""

from collections import defaultdict
from collections.abc import Mapping

from grader.errors import InputError
from grader.finding.submission import Submission
from grader.gradebook.book import Gradebook
from grader.gradebook.matching import find_row, match
from grader.gradebook.model import loose_id
from grader.gradebook.overrides import OverrideRow
from grader.running.overriding import Given, to_the_minute
from grader.running.roll import Roll

_NOTHING = "Nothing was handed in."


def resolve(
    rows: Mapping[str, list[OverrideRow]], roll: Roll, book: Gradebook | None
) -> list[Given]:
    """`rows` is by file. One who is on the roster and handed in nothing joins the roll."""
    present, by_id = roll.present, defaultdict(set)
    for submission in present.values() if any(rows.values()) else ():
        for text in (submission.student, *(value for _, value in submission.ids)):
            by_id[loose_id(text)].add(submission.student)
    given = []
    for source, row in ((file, each) for file in rows for each in rows[file]):
        found = {row.student} & present.keys() or by_id[loose_id(row.student.lstrip("'"))]
        found = found or _without_submission(row.student, roll, book)
        if len(found) != 1:
            # No nearest id is suggested: one digit away is somebody else.
            fix = "Use the id in grades.csv"
            if found:
                fix = f"It could be {' or '.join(sorted(found))}"
            elif not book:
                fix += ", or pass --gradebook if they did not submit"
            raise InputError(
                f"{row.where}: '{row.student}' is not one student of this class. {fix}."
            )
        given.append(Given(source, min(found), row))
    _refuse_conflicts(given)
    return given


def _refuse_conflicts(given: list[Given]) -> None:
    said: dict[tuple[str, str, str], tuple[object, str]] = {}
    for each in given:
        override, where = to_the_minute(each.row.override), each.row.where
        for column in ("mark", "due", "submitted", "file", "roster_id"):
            if (value := getattr(override, column)) in (None, ""):
                continue
            key = each.student, column, override.question if column == "mark" else ""
            shown = f"{value:.10g}" if column == "mark" else value
            first, first_where = said.setdefault(key, (shown, where))
            if first != shown:
                raise InputError(
                    f"{where}: the {column} for {each.student} is '{shown}' here but '{first}' in "
                    f"{first_where}. The two disagree: keep one."
                )


def _without_submission(typed: str, roll: Roll, book: Gradebook | None) -> set[str]:
    if book:
        # First, so that another course's gradebook is named as the fault.
        rows = match(book, list(roll.present.values()), {}).rows
        if not (listed := find_row(book, typed)):
            return set()
        if found := {student for student, row in rows.items() if row is listed}:
            return found
        key, name, ids = listed.key, listed.name, tuple(listed.ids)
        if key in roll.present and roll.present[key].problem != _NOTHING:
            return set()  # somebody else's work has this id, of another kind
    else:
        earlier = [
            (student, each.listed.name, each.listed.ids)
            for student, each in roll.earlier.members.items()
            if loose_id(typed) in map(loose_id, [student, *(value for _, value in each.listed.ids)])
        ]
        if len(earlier) != 1:
            return set()
        [(key, name, ids)] = earlier
    roll.present[key] = Submission(key, (), name, ids, problem=_NOTHING)
    return {key}
