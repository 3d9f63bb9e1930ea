"""Joins submissions to a gradebook's rows. It never guesses between two people."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from grader.errors import InputError
from grader.finding.submission import IdKind, Submission
from grader.gradebook.model import Gradebook, Row, bare_id, loose_id
from grader.gradebook.table import plain
from grader.text import clip

_SETTLE = "A roster_id in the overrides settles it."
# Many sites log in by student number or by email. An LMS's own numbers mean nothing elsewhere.
_ALSO = {
    IdKind.SIS: {IdKind.USERNAME},
    IdKind.EMAIL: {IdKind.USERNAME},
    IdKind.USERNAME: {IdKind.SIS, IdKind.EMAIL},
}
_ANY = frozenset(IdKind)
_Words = tuple[str, ...]


@dataclass(frozen=True)
class Matching:
    """`absent` did not submit. `shortened` rows have a key that lost its leading zeros."""

    rows: dict[str, Row]
    unmatched: dict[str, str]
    absent: list[Row]
    shortened: list[Row] = field(default_factory=list)


def find_row(book: Gradebook, text: str) -> Row | None:
    """The one row with this id, of whatever kind."""
    rows = _with_id(book, text, _ANY)
    return rows[0] if len(rows) == 1 else None


def match(
    book: Gradebook, submissions: Sequence[Submission], roster_ids: Mapping[str, str]
) -> Matching:
    """`roster_ids` gives, for some students, the id that the staff typed. It always wins."""
    settled = _settled(book, {s.student for s in submissions}, roster_ids)
    names = _by_name(book)
    rows = {student: row for row, student in settled.items()}
    unmatched: dict[str, str] = {}
    claims: dict[Row, list[str]] = defaultdict(list)
    in_doubt: set[Row] = set()
    for submission in submissions:
        if submission.student in rows:
            continue
        found = _candidates(book, names, submission)
        if doubt := _doubt(submission, found):
            unmatched[submission.student] = doubt
            in_doubt.update(found)
        else:
            claims[found[0]].append(submission.student)

    for row, students in claims.items():
        if row not in settled and len(students) == 1:
            rows[students[0]] = row
            continue
        rivals = ", ".join(([settled[row]] if row in settled else []) + students[:5])
        for student in students:
            unmatched[student] = f"More than one submission fits {row.label}: {rivals}."

    if submissions and not rows:
        raise InputError(_why_none(book, submissions[0], unmatched, bool(claims or in_doubt)))
    present = {*settled, *claims, *in_doubt}
    return Matching(
        rows,
        {student: f"{why} {_SETTLE}" for student, why in unmatched.items()},
        [row for row in book.rows if row not in present and not row.is_test],
        [rows[s.student] for s in submissions if _lost_zeros(s, rows.get(s.student))],
    )


def with_roster(submission: Submission, book: Gradebook, matching: Matching) -> Submission:
    """The submission with what the gradebook adds to the download's account of it."""
    if (row := matching.rows.get(submission.student)) is None:
        return submission
    return replace(submission, name=row.name or submission.name, time=submission.time or row.time)


def _settled(book: Gradebook, students: set[str], roster_ids: Mapping[str, str]) -> dict[Row, str]:
    settled: dict[Row, str] = {}
    for student, typed in roster_ids.items():
        if student not in students:
            continue
        about = f"The roster_id '{clip(typed, 60)}' for {student}"
        found = _with_id(book, typed, _ANY)
        if len(found) != 1:
            raise InputError(
                f"{about} is on {len(found) or 'no'} rows of {book.table.path}. "
                "Copy an id from that student's row that no other row has."
            )
        if (other := settled.setdefault(found[0], student)) != student:
            raise InputError(f"{about} is the row given to {other} too. Keep one of the two.")
    return settled


def _with_id(book: Gradebook, text: str, kinds: Collection[IdKind]) -> list[Row]:
    found = [(kind, row) for kind, row in book.by_id.get(loose_id(text), ()) if kind in kinds]
    # Where both 0042 and 42 exist, each is itself.
    exact = [row for kind, row in found if row.kinds[kind].casefold() == bare_id(text).casefold()]
    return list(dict.fromkeys(exact or [row for _, row in found]))


def _words(name: str) -> _Words:
    """In no order and without accents, since systems differ in both."""
    letters = (c for c in unicodedata.normalize("NFKD", name) if not "\u0300" <= c <= "\u036f")
    return tuple(sorted(plain(unicodedata.normalize("NFC", "".join(letters))).split()))


def _by_name(book: Gradebook) -> dict[_Words, list[Row]]:
    index: dict[_Words, list[Row]] = defaultdict(list)
    for row in book.rows:
        if _words(row.name) and not row.is_test:
            # Some Brightspace sites put an id before the name.
            for words in {_words(f"{prefix} {row.name}") for prefix in ("", *row.kinds.values())}:
                index[words].append(row)
    return dict(index)


def _candidates(book: Gradebook, names: dict[_Words, list[Row]], work: Submission) -> list[Row]:
    if not work.ids:
        # With a name, `student` is Brightspace's internal number, which may be another's id.
        by_id = [] if work.name and work.student.isdecimal() else _with_id(book, work.student, _ANY)
        return by_id or names.get(_words(work.name or work.student), [])
    fits = [
        rows
        for kind, value in work.ids
        if (rows := _with_id(book, value, {kind}) or _with_id(book, value, _ALSO.get(kind, ())))
    ]
    if fits:
        agreed = [row for row in fits[0] if all(row in rows for rows in fits[1:])]
        return agreed or list(dict.fromkeys(row for rows in fits for row in rows))
    # Canvas exports no email. A login that begins one is proof only along with the name.
    return [
        row
        for kind, value in work.ids
        if kind is IdKind.EMAIL
        for row in _with_id(book, value.partition("@")[0], {IdKind.USERNAME})
        if work.name and _words(row.name) == _words(work.name)
    ]


def _doubt(work: Submission, found: list[Row]) -> str:
    if not found:
        return f"{work.name or 'This student'} is not on the roster."
    if len(found) > 1:
        return f"It could be {' or '.join(row.label for row in found[:5])}."
    ours, theirs = set(_words(work.name)), set(_words(found[0].name))
    # Moodle puts a group's number where a participant's goes, and the two can be equal.
    if IdKind.PARTICIPANT in dict(work.ids) and ours and theirs and ours.isdisjoint(theirs):
        return f"It is from {work.name}, but has the number of {found[0].label}."
    return ""


def _lost_zeros(work: Submission, row: Row | None) -> bool:
    return row is not None and any(
        len(value) > len(row.key) and value.lstrip("0") == row.key for _, value in work.ids
    )


def _why_none(book: Gradebook, first: Submission, unmatched: dict[str, str], near: bool) -> str:
    start = f"No submission matches a student in {book.table.path}."
    if near:
        return clip(f"{start} {first.student}: {unmatched[first.student]} {_SETTLE}", 800)
    if first.name and not first.ids and not any(row.name for row in book.rows):
        return (
            f"{start} The download has only names, and the gradebook has none. "
            "Export it again with Last Name and First Name."
        )
    ours = first.ids[0][1] if first.ids else first.name or first.student
    whole = "assignment" if book.system.one_assignment else "course"
    return (
        f"{start} The download has students like '{clip(ours, 60)}', and this {book.system.name} "
        f"gradebook like '{clip(book.rows[0].label, 80)}'. Check that both are of the same "
        f"{whole} and not anonymous, or give each student a roster_id in the overrides."
    )
