"""Tells a group's work from one student's, by the names in the download and in the gradebook."""

from difflib import SequenceMatcher

from grader.finding.lms.reading import GROUP
from grader.finding.names import letters, share_a_word, sounds_like_group, words
from grader.finding.submission import IdKind, Submission
from grader.gradebook.model import Gradebook, Row, loose_id
from grader.text import clip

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
