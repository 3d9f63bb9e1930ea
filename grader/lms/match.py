"""Joins submissions to a gradebook's rows. It never guesses between two people."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

from grader.errors import InputError
from grader.lms.gradebook import Gradebook, Row, bare_id, loose_id
from grader.lms.names import Words, accented, letters, share_a_word, sounds_like_group, words
from grader.lms.reading import GROUP
from grader.submissions.model import IdKind, Submission
from grader.text import clip

_SETTLE = "A roster_id in the overrides settles it."
# The school gives these out. An LMS's own numbers and a GitHub login mean nothing elsewhere.
_SCHOOLS = frozenset({IdKind.SIS, IdKind.USERNAME, IdKind.EMAIL})
_ANY = frozenset(IdKind)


@dataclass(frozen=True)
class Matching:
    """`absent` did not submit. `shortened` rows have a key that lost its leading zeros."""

    rows: dict[str, Row]
    unmatched: dict[str, str]
    absent: list[Row]
    shortened: list[Row] = field(default_factory=list)


def find_rows(book: Gradebook, text: str) -> list[Row]:
    """The rows with this id, of whatever kind."""
    return _with_id(book, text, _ANY)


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
    usual = _usual_kinds(book, submissions)
    by_login = any(IdKind.GITHUB in dict(submission.ids) for submission in submissions)
    for submission in submissions:
        if submission.student in rows:
            continue
        if by_login and not submission.ids:
            # A file that joins a class of GitHub logins is named by one too.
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

    # Groups and GitHub logins are expected to match no row, and show no wrong gradebook.
    expected = any(letters(s.name) in book.groups or _is_bare_login(s) for s in submissions)
    if submissions and not rows and not expected:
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
    row = matching.rows.get(submission.student)
    flags = (*submission.flags, *group_flags(book, submission, row))
    submission = replace(submission, flags=tuple(dict.fromkeys(flags)))
    if IdKind.PARTICIPANT in book.kinds:
        submission = replace(submission, feedback_name=_moodle_address(row) if row else "")
    if row is None:
        return submission
    return replace(submission, name=row.name or submission.name, time=submission.time or row.time)


def _moodle_address(row: Row) -> str:
    """Moodle goes by the number after the first underscore, and ignores the name before it."""
    name = " ".join(re.sub(r'[_/\\:*?"<>|\x00-\x1f]', " ", row.name).split())[:60].lstrip(".~ ")
    # Releases before 4.1 need the last underscore, and later ones accept it.
    return f"{name or 'Participant'}_{row.key}_assignsubmission_file_/feedback.html"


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
    """Many logins are a student's number or the start of their email. That alone is no proof."""
    return _with_id(book, id_.partition("@")[0], _SCHOOLS)


def _candidates(book: Gradebook, names: dict[Words, list[Row]], work: Submission) -> list[Row]:
    if is_moodle_group(book, work):
        return []
    namesakes = _namesakes(names, work.name)
    if not work.ids:
        # Beside a name, `student` is a group's name or Brightspace's own number: no one's id here.
        return namesakes if work.name else _named_after(book, names, work.student)
    fits = [rows for kind, value in work.ids if (rows := _of_its_kind(book, kind, value))]
    if fits:
        agreed = [row for row in fits[0] if all(row in rows for rows in fits[1:])]
        return agreed or list(dict.fromkeys(row for rows in fits for row in rows))
    ours = {kind: value for kind, value in work.ids if kind in _SCHOOLS}
    borne_out = [row for id_ in ours.values() for row in _by_login(book, id_) if row in namesakes]
    # Classroom's names are from the teacher's roster, and serve where no id can be compared.
    if IdKind.GITHUB in dict(work.ids) and book.kinds.isdisjoint(ours):
        return list(dict.fromkeys(borne_out)) or namesakes
    return list(dict.fromkeys(borne_out))


def _of_its_kind(book: Gradebook, kind: IdKind, value: str) -> list[Row]:
    """An email address is one in any column. Canvas exports it only as a login."""
    return _with_id(book, value, _SCHOOLS if kind in _SCHOOLS and "@" in value else {kind})


def _named_after(book: Gradebook, names: dict[Words, list[Row]], text: str) -> list[Row]:
    """Whom a file's name may mean. It does not say its kind, so each kind has its own answer."""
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
    """Among files named by student number, one that fits only a Canvas id does so by chance."""
    theirs = {loose_id(value) for kind, value in found[0].ids if kind in usual}
    if _is_bare_number(work) and loose_id(work.student) not in theirs:
        return f"It fits {found[0].label}, but by another kind of id than the other files do."
    return ""


def _doubt(
    book: Gradebook, names: dict[Words, list[Row]], work: Submission, found: list[Row]
) -> str:
    if is_moodle_group(book, work):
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
    """Whether two names share no word. One in another script may be the same name."""
    ours, theirs = set(words(one)), set(words(other))
    scripts = [{unicodedata.name(w[0], "?").split()[0] for w in each} for each in (ours, theirs)]
    return bool(scripts[0] & scripts[1]) and not share_a_word(one, other)


def _lost_zeros(work: Submission, row: Row | None) -> bool:
    return row is not None and any(
        len(value) > len(row.key) and value.lstrip("0") == row.key for _, value in work.ids
    )


def _why_none(book: Gradebook, first: Submission, unmatched: dict[str, str], near: bool) -> str:
    start = f"No submission matches a student in {book.table.path}."
    if near or is_moodle_group(book, first):
        return clip(f"{start} {first.student}: {unmatched[first.student]} {_SETTLE}", 800)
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


# How alike two spellings of one name are, when one has lost its accented letters or a middle name.
_ALIKE = 0.75


def group_flags(book: Gradebook, work: Submission, row: Row | None) -> tuple[str, ...]:
    """What the staff must know if this is a group's work. `row` is the one that gets its mark."""
    ids = dict(work.ids)
    if is_moodle_group(book, work):
        others = [each.label for each in book.groups.get(letters(work.name), ()) if each is not row]
        if not others:
            return (GROUP,)
        flag = f"This is the work of the group {work.name}. Its mark does not reach"
        return (clip(f"{flag} {', '.join(others)}."),)
    if row is None and IdKind.PARTICIPANT in ids.keys() & book.kinds and not _numbered(book, work):
        return (f"{ids[IdKind.PARTICIPANT]} is no participant's number, so it may be a group's.",)
    if IdKind.CANVAS in ids and (owner := _numbered(book, work) or row):
        if _is_canvas_group(book, work.name, owner):
            who = (row or owner).label
            return (clip(f"{GROUP} It is named {work.name}, and its mark reaches only {who}."),)
    elif IdKind.CANVAS in ids and sounds_like_group(work.name):
        return (GROUP,)
    return ()


def is_moodle_group(book: Gradebook, work: Submission) -> bool:
    """Moodle puts a group's id where a participant's number goes, and the two can be equal."""
    if IdKind.PARTICIPANT not in dict(work.ids) or not work.name:
        return False
    if letters(work.name) in book.groups:
        return True
    row = _numbered(book, work)
    name = row.name if row else ""
    ours, theirs = set(words(work.name)), set(words(name))
    # Older releases give each member a copy, under the group's name and their own.
    if theirs and (theirs <= ours or letters(work.name).endswith(letters(name))):
        return False
    if not theirs:
        return sounds_like_group(work.name) and not (row and book.groups)
    if book.groups or not share_a_word(work.name, name):
        return True
    return sounds_like_group(" ".join(ours - theirs))


def _numbered(book: Gradebook, work: Submission) -> Row | None:
    """The row that has the LMS's own number for this work."""
    for kind, value in work.ids:
        for their_kind, row in book.by_id.get(loose_id(value), ()):
            if kind is their_kind:
                return row
    return None


def _is_canvas_group(book: Gradebook, name: str, row: Row) -> bool:
    """Canvas gives one member's id, after the group's name with its words run together."""
    ours, theirs = letters(name), words(row.name)
    rest = ours
    for word in sorted(theirs, key=len, reverse=True):
        rest = rest.replace(word, "", 1)
    if not rest or not theirs:
        return False
    if sounds_like_group(rest):
        return True
    if SequenceMatcher(None, ours, "".join(theirs)).ratio() >= _ALIKE:
        return False
    # A new given name or family name leaves the other in place. A pair goes by two family names.
    if ours.startswith(theirs[0]) or any(len(w) > 2 and ours.endswith(w) for w in theirs):
        families = {word for other in book.rows for word in words(other.name)[:1]}
        return theirs[0] in ours and not families.isdisjoint({rest, rest.removeprefix("and")})
    return True
