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
        for id_ in _loose_ids(submission):
            by_id[id_].add(submission.student)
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


def refuse_second_id(roll: Roll, book: Gradebook | None) -> None:
    """A file named by a student's login or email must not join the class as somebody new."""
    if roll.to_add is None or roll.to_add.student in roll.earlier.members:
        return
    typed, [(_, path)] = roll.to_add.student, roll.to_add.parts
    others = [each for student, each in roll.present.items() if student != typed]
    same = [each.student for each in others if loose_id(typed) in _loose_ids(each)]
    if book and (listed := find_row(book, typed)):
        same += [student for student, row in match(book, others, {}).rows.items() if row is listed]
    if same:
        raise InputError(
            f"{path}: {typed} is an id of the student {same[0]}. If the file is theirs, name it "
            f"{same[0]}{path.suffix}. If not, name it by another of its author's ids."
        )


def _loose_ids(submission: Submission) -> set[str]:
    return {loose_id(text) for text in (submission.student, *dict(submission.ids).values())}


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
            if loose_id(typed) in _loose_ids(each.listed)
        ]
        if len(earlier) != 1:
            return set()
        [(key, name, ids)] = earlier
    roll.present[key] = Submission(key, (), name, ids, problem=_NOTHING)
    return {key}
