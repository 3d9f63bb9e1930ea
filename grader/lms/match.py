"""Joins submissions to a gradebook's rows. It never guesses between two people."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from grader.errors import InputError
from grader.lms.gradebook import Gradebook, Row, bare_id, loose_id
from grader.lms.names import Words, accented, letters, share_a_word, words
from grader.lms.systems import DOWNLOADS
from grader.submissions.model import IdKind, Submission
from grader.text import clip

_HOW_TO_SETTLE = "A roster_id in the overrides settles it."
# The ids that the school gives out, and so the only ones that two systems may have in common.
_SCHOOL_KINDS = frozenset({IdKind.SIS, IdKind.USERNAME, IdKind.EMAIL})


@dataclass(frozen=True)
class Matching:
    """Which row of the gradebook belongs to each student."""

    rows: dict[str, Row]
    # Why a student has no row, for each who has none.
    unmatched: dict[str, str]
    # The rows of those who did not submit.
    absent: list[Row]
    # The rows whose key has lost its leading zeros.
    shortened: list[Row] = field(default_factory=list)


def match(
    book: Gradebook, submissions: Sequence[Submission], roster_ids: Mapping[str, str]
) -> Matching:
    """Find each submission's row. An id that the staff typed, in `roster_ids`, always wins."""
    settled = _settled(book, {s.student for s in submissions}, roster_ids)
    names = _by_name(book)
    rows = {student: row for row, student in settled.items()}
    unmatched: dict[str, str] = {}
    claims: dict[Row, list[str]] = defaultdict(list)
    in_doubt: set[Row] = set()
    usual = _usual_kinds(book, submissions)
    by_login = any(IdKind.GITHUB in dict(submission.ids) for submission in submissions)
    for submission in submissions:
        if submission.student in rows:
            continue
        if by_login and not submission.ids:
            # In a class known by GitHub logins, a file added later is named by a login too.
            submission = replace(submission, ids=((IdKind.GITHUB, submission.student),))
        found = _candidates(book, names, submission)
        if doubt := _doubt(book, names, submission, found) or _odd_kind(submission, found, usual):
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

    # No match at all suggests the wrong gradebook, except for groups and GitHub logins, which are
    # not expected to match.
    expected = any(letters(s.name) in book.groups or _is_bare_login(s) for s in submissions)
    if submissions and not rows and not expected:
        raise InputError(_why_none(book, submissions[0], unmatched, bool(claims or in_doubt)))
    present = {*settled, *claims, *in_doubt}
    return Matching(
        rows,
        {student: f"{why} {_HOW_TO_SETTLE}" for student, why in unmatched.items()},
        [row for row in book.rows if row not in present and not row.is_test],
        [rows[s.student] for s in submissions if _lost_zeros(s, rows.get(s.student))],
    )


def find_rows(book: Gradebook, text: str) -> list[Row]:
    """The rows with this id, of whatever kind."""
    return _with_id(book, text, set(IdKind))


def with_roster(submission: Submission, book: Gradebook, matching: Matching) -> Submission:
    """The submission with what the gradebook adds: a name, a time, flags, a feedback path."""
    row = matching.rows.get(submission.student)
    flags = (*submission.flags, *_group_flags(book, submission, row))
    submission = replace(submission, flags=tuple(dict.fromkeys(flags)))
    if feedback_name := book.system.feedback_name:
        submission = replace(submission, feedback_name=feedback_name(row) if row else "")
    if row is None:
        return submission
    return replace(submission, name=row.name or submission.name, time=submission.time or row.time)


def _has_group_id(book: Gradebook, work: Submission) -> bool:
    return any(system.has_group_id(book, work) for system in DOWNLOADS if system.has_group_id)


def _group_flags(book: Gradebook, work: Submission, row: Row | None) -> tuple[str, ...]:
    for system in DOWNLOADS:
        if system.group_flags and (flags := system.group_flags(book, work, row)):
            return flags
    return ()


def _settled(book: Gradebook, students: set[str], roster_ids: Mapping[str, str]) -> dict[Row, str]:
    """The rows that the staff assigned with a `roster_id`, and the student for each."""
    settled: dict[Row, str] = {}
    for student, typed in roster_ids.items():
        if student not in students:
            continue
        about = f"The roster_id '{clip(typed, 60)}' for {student}"
        found = find_rows(book, typed)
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
    # If the gradebook has both 0042 and 42, the exact spelling decides.
    exact = [row for kind, row in found if row.kinds[kind].casefold() == bare_id(text).casefold()]
    return list(dict.fromkeys(exact or [row for _, row in found]))


def _unordered(name: str) -> Words:
    return tuple(sorted(words(name)))


def _by_name(book: Gradebook) -> dict[Words, list[Row]]:
    index: dict[Words, list[Row]] = defaultdict(list)
    for row in book.rows:
        if words(row.name) and not row.is_test:
            # Some Brightspace sites put an id before the name.
            for each in {_unordered(f"{id_} {row.name}") for id_ in ("", *row.kinds.values())}:
                index[each].append(row)
    return dict(index)


def _namesakes(names: dict[Words, list[Row]], name: str) -> list[Row]:
    """The rows with this name. Accents may be left off, but other accents make another name."""
    ours = accented(name)
    rows = {row: accented(row.name) for row in names.get(_unordered(name), ())}
    exact = [row for row, theirs in rows.items() if theirs == ours]
    return exact or [row for row, theirs in rows.items() if theirs < ours or ours < theirs]


def _by_login(book: Gradebook, id_: str) -> list[Row]:
    """The rows whose id is this login, or this email's part before the @. It is only a hint."""
    return _with_id(book, id_.partition("@")[0], _SCHOOL_KINDS)


def _candidates(book: Gradebook, names: dict[Words, list[Row]], work: Submission) -> list[Row]:
    """Every row that the submission may belong to."""
    if _has_group_id(book, work):
        return []
    namesakes = _namesakes(names, work.name)
    if not work.ids:
        # Where there is a name, `student` is a group's name or a number that only the download
        # uses, so it must not be looked up as an id.
        return namesakes if work.name else _named_after(book, names, work.student)
    fits = [rows for kind, value in work.ids if (rows := _of_its_kind(book, kind, value))]
    if fits:
        agreed = [row for row in fits[0] if all(row in rows for rows in fits[1:])]
        return agreed or list(dict.fromkeys(row for rows in fits for row in rows))
    ours = {kind: value for kind, value in work.ids if kind in _SCHOOL_KINDS}
    confirmed = [row for id_ in ours.values() for row in _by_login(book, id_) if row in namesakes]
    # Classroom's names are from the teacher's roster, and serve where no id can be compared.
    if IdKind.GITHUB in dict(work.ids) and book.kinds.isdisjoint(ours):
        return list(dict.fromkeys(confirmed)) or namesakes
    return list(dict.fromkeys(confirmed))


def _of_its_kind(book: Gradebook, kind: IdKind, value: str) -> list[Row]:
    """The rows that have this id as this kind.

    An email address fits any of the school's columns, since Canvas exports it only as a login.
    """
    return _with_id(
        book, value, _SCHOOL_KINDS if kind in _SCHOOL_KINDS and "@" in value else {kind}
    )


def _named_after(book: Gradebook, names: dict[Words, list[Row]], text: str) -> list[Row]:
    """The rows that a file's name may mean: as an id of any kind, or else as a person's name."""
    rows = [row for kind in IdKind for row in _with_id(book, text, {kind})]
    return list(dict.fromkeys(rows)) or _namesakes(names, text)


def _is_bare_number(work: Submission) -> bool:
    return not work.ids and not work.name and work.student.isdecimal()


def _is_bare_login(work: Submission) -> bool:
    return [kind for kind, _ in work.ids] == [IdKind.GITHUB] and not work.name


def _usual_kinds(book: Gradebook, submissions: Sequence[Submission]) -> set[IdKind]:
    """The kind of id that most files with a number for a name are named by. Several may tie."""
    numbers = [work.student for work in submissions if _is_bare_number(work)]
    uses = Counter(kind for text in numbers for kind in book.kinds if _with_id(book, text, {kind}))
    return {kind for kind, count in uses.items() if count == max(uses.values())}


def _odd_kind(work: Submission, found: list[Row], usual: set[IdKind]) -> str:
    """Why to doubt a file named by a number, if it fits by another kind of id than most do.

    Among files named by student number, one that fits only a Canvas id does so by chance.
    """
    theirs = {loose_id(value) for kind, value in found[0].ids if kind in usual}
    if _is_bare_number(work) and loose_id(work.student) not in theirs:
        return f"It fits {found[0].label}, but by another kind of id than the other files do."
    return ""


def _doubt(
    book: Gradebook, names: dict[Words, list[Row]], work: Submission, found: list[Row]
) -> str:
    """Why the rows that were `found` do not settle whose work it is. Empty if they do."""
    if _has_group_id(book, work):
        return f"{work.name} looks like a group, whose number is no student's."
    if _is_bare_login(work):
        return "A GitHub login does not say who this is."
    if not found:
        return f"{work.name or 'This student'} is not on the roster."
    if len(found) > 1:
        return f"It could be {' or '.join(row.label for row in found[:5])}."
    [row] = found
    # Students type their own number into Gradescope, and a slip makes it someone else's.
    fitting = {kind for kind, value in work.ids if row in _of_its_kind(book, kind, value)}
    if fitting != {IdKind.SIS}:
        return ""
    slip = f"It is from {work.name}, but has the number of {row.label}."
    for what, rows in (
        ("name", _namesakes(names, work.name)),
        ("email", _by_login(book, dict(work.ids).get(IdKind.EMAIL, ""))),
    ):
        if rows and row not in rows:
            return f"{slip} Its {what} fits {rows[0].label}."
    if _are_strangers(work.name, row.name):
        return slip
    return ""


def _are_strangers(one: str, other: str) -> bool:
    """Whether two names share no word.

    Names in different scripts, such as Latin and Cyrillic, are never strangers: they may be the
    same.
    """
    ours, theirs = set(words(one)), set(words(other))
    scripts = [{unicodedata.name(w[0], "?").split()[0] for w in each} for each in (ours, theirs)]
    return bool(scripts[0] & scripts[1]) and not share_a_word(one, other)


def _lost_zeros(work: Submission, row: Row | None) -> bool:
    return row is not None and any(
        len(value) > len(row.key) and value.lstrip("0") == row.key for _, value in work.ids
    )


def _why_none(book: Gradebook, first: Submission, unmatched: dict[str, str], near: bool) -> str:
    """The message when nobody matches. `near` is whether some submission had a possible row."""
    start = f"No submission matches a student in {book.table.path}."
    if near or _has_group_id(book, first):
        return clip(f"{start} {first.student}: {unmatched[first.student]} {_HOW_TO_SETTLE}", 800)
    if first.name and not first.ids and not any(row.name for row in book.rows):
        return (
            f"{start} The download has only names, and the gradebook has none. "
            "Export it again with Last Name and First Name."
        )
    ids = (value for kind, value in first.ids if kind is not IdKind.GITHUB)
    ours = next(ids, first.name or first.student)
    whole = "assignment" if book.system.one_assignment else "course"
    return (
        f"{start} The download has students like '{clip(ours, 60)}', and this {book.system.name} "
        f"gradebook like '{clip(book.rows[0].label, 80)}'. Check that both are of the same "
        f"{whole} and not anonymous, or give each student a roster_id in the overrides."
    )
