"""Works out which student each row of the overrides is about."""

from collections import defaultdict
from collections.abc import Mapping

from grader.causes import Problem
from grader.errors import InputError
from grader.intake.override_files import ResolvedRow, to_the_minute
from grader.intake.roster import Roster
from grader.lms.gradebook import Gradebook, Row, loose_id
from grader.lms.match import find_rows, match
from grader.lms.names import letters
from grader.marks.overrides import DECIDING_COLUMNS, OverrideRow
from grader.submissions.model import IdKind, Submission

_NOTHING = "Nothing was handed in."


def resolve(
    rows: Mapping[str, list[OverrideRow]], roster: Roster, book: Gradebook | None
) -> list[ResolvedRow]:
    """Pair each row, of `rows` by file, with its student. Rows that disagree are refused.

    A student who handed in nothing, but is in the gradebook or was in the last run's class, is
    added to our `roster` when a row is about them.
    """
    listed = [(source, row) for source in rows for row in rows[source]]
    if not listed:
        return []
    finder = _StudentFinder(roster, book)
    # A `roster_id` says which row of the LMS's gradebook is a submission's. Those come first, since
    # other overrides may name their student by an id from that row.
    settled = {
        found[0]: row.override.roster_id
        for _, row in listed
        if row.override.roster_id and len(found := finder.in_download(row.student)) == 1
    }
    finder.match(settled)
    resolved = [ResolvedRow(source, finder.student_of(row), row) for source, row in listed]
    _refuse_conflicts(resolved)
    return resolved


class _StudentFinder:
    """Finds whom a typed id means, in our class or among the gradebook's rows.

    The id may be of any kind, such as a login or a student number, so it may fit several people.
    """

    def __init__(self, roster: Roster, book: Gradebook | None) -> None:
        self._roster, self._book = roster, book
        # The student whose row of the gradebook each one is.
        self._owners: dict[Row, str] = {}
        self._by_id: dict[str, list[str]] = defaultdict(list)
        for submission in roster.submissions.values():
            for id_ in _loose_ids(submission):
                self._by_id[id_].append(submission.student)

    def in_download(self, typed: str) -> list[str]:
        return [typed] if typed in self._roster.submissions else self._by_id[loose_id(typed)]

    def match(self, settled: Mapping[str, str]) -> None:
        """Match the class to the gradebook. `settled` has each `roster_id`, by student."""
        if self._book:
            matching = match(self._book, list(self._roster.submissions.values()), settled)
            self._owners = {row: student for student, row in matching.rows.items()}

    def student_of(self, row: OverrideRow) -> str:
        typed, override = row.student, row.override
        students = self.in_download(typed)
        listed = find_rows(self._book, typed) if self._book else []
        # A roster_id or a file can only be for a submission, so the gradebook's rows do not count.
        if students and (override.roster_id or override.file):
            listed = []
        others = [each for each in listed if not self._is_one_of(each, students)]
        if len(students) + len(others) == 1:
            return students[0] if students else self._student_in(others[0])
        if not students and not self._book and (student := self._from_earlier_run(typed)):
            return student
        # No nearest id is suggested: one digit away is somebody else.
        fix = "Use the id in grades.csv"
        if students or others:
            people = [*map(self._label, students), *(each.label for each in others)]
            fix = f"It could be {' or '.join(people)}. Write an id that only one of them has"
        elif not self._book:
            fix += ", or pass --gradebook if they did not submit"
        raise InputError(f"{row.where}: '{typed}' is not one student of this class. {fix}.")

    def _is_one_of(self, row: Row, students: list[str]) -> bool:
        """Whether this row of the gradebook is one of these students, and not another person."""
        if row in self._owners:
            return self._owners[row] in students
        # Work that could not be matched is taken to be this row's if it has the same name, or if
        # the download says nothing else of its author.
        work = [self._roster.submissions[s] for s in students if s not in self._owners.values()]
        return any(not (each.name or each.ids) or _is_named(each, row) for each in work)

    def _label(self, student: str) -> str:
        name = self._roster.submissions[student].name
        return f"{student} in grades.csv" + (f" ({name})" if name else "")

    def _student_in(self, row: Row) -> str:
        """The student of this row, who is added to our class if they handed in nothing."""
        if row not in self._owners:
            # Use the first of the row's ids under which nobody else's work is listed.
            ids = (row.key, *row.kinds.values(), row.label)
            student = next(each for each in ids if each not in self._roster.submissions)
            self._owners[row] = self._add_without_work(student, row.name, row.ids)
        return self._owners[row]

    def _from_earlier_run(self, typed: str) -> str:
        known = [each.listed for each in self._roster.earlier.members.values()]
        found = [each for each in known if loose_id(typed) in _loose_ids(each)]
        if len(found) != 1:
            return ""
        return self._add_without_work(found[0].student, found[0].name, found[0].ids)

    def _add_without_work(
        self, student: str, name: str, ids: tuple[tuple[IdKind, str], ...]
    ) -> str:
        absent = Submission(student, (), name, ids).with_problem(Problem.NOT_HANDED_IN, _NOTHING)
        self._roster.submissions.setdefault(student, absent)
        return student


def _is_named(work: Submission, row: Row) -> bool:
    """Whether the two names have the same letters, since their words may be in another order."""
    return sorted(letters(work.name)) == sorted(letters(row.name))


def refuse_second_id(roster: Roster, book: Gradebook | None) -> None:
    """A file named by a student's login or email must not join the class as somebody new."""
    if roster.to_add is None or roster.to_add.student in roster.earlier.members:
        return
    typed, [(_, path)] = roster.to_add.student, roster.to_add.parts
    others = [each for student, each in roster.submissions.items() if student != typed]
    same = [each.student for each in others if loose_id(typed) in _loose_ids(each)]
    if book and (listed := find_rows(book, typed)):
        same += [student for student, row in match(book, others, {}).rows.items() if row in listed]
    if same:
        raise InputError(
            f"{path}: {typed} is an id of the student {same[0]}. If the file is theirs, name it "
            f"{same[0]}{path.suffix}. If not, name it by another of its author's ids."
        )


def _loose_ids(submission: Submission) -> set[str]:
    return {loose_id(text) for text in (submission.student, *dict(submission.ids).values())}


def _refuse_conflicts(resolved: list[ResolvedRow]) -> None:
    said: dict[tuple[str, str, str], tuple[object, str]] = {}
    for each in resolved:
        override, where = to_the_minute(each.row.override), each.row.where
        for column in DECIDING_COLUMNS:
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
