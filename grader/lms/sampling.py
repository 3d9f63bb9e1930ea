"""Takes a quick look inside a download's files, to tell code from write-ups and other work."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice

from grader.course.assignment import Assignment
from grader.course.config import Limits
from grader.errors import NeedsAttention
from grader.lms.entries import CannotUnpack, Entry
from grader.submissions.candidates import CODE, Candidate, read_candidates
from grader.submissions.model import Submission
from grader.submissions.unpack import Unpacked, check_file, check_total

# One student's files or folders, each with the name that the student gave it.
Files = list[tuple[str, Entry]]

# How much of one student's work a quick look reads.
_GLANCE = Limits(file_mb=10, unpacked_mb=10, files=200, archive_depth=2)
# How many submissions are looked at to tell whether a download is another assignment's.
_SAMPLE = 15


def may_hold_code(name: str) -> bool:
    return name.lower().endswith((*CODE, ".zip"))


def every_file(files: Files) -> Files:
    """With each folder replaced by the files in it."""
    return [file for name, entry in files for file in entry.files(name)]


def check_listing(files: Files, limits: Limits) -> None:
    """Raises NeedsAttention if the files' listed sizes, or their number, are over the limits."""
    for name, entry in files:
        check_file(name, entry.size, limits)
    check_total(len(files), sum(entry.size for _, entry in files), limits)


def holds_code(files: Files, assignment: Assignment, beside: Sequence[Candidate] = ()) -> bool:
    """Whether an attempt is more than a write-up. What cannot be read may be code, so it counts.

    `beside` is the student's other code. If an answer is already there, these files count only if
    grading might use them.
    """
    files, limits = every_file(files), assignment.config.limits
    is_answered = any(map(is_answer, beside))
    if not is_answered and any(name.lower().endswith(".py") for name, _ in files):
        return True
    # A long video need not be unpacked to see that it is no notebook.
    files = [(n, e) for n, e in files if may_hold_code(n) or e.size <= _GLANCE.file_mb * 2**20]
    try:
        check_listing(files, limits)
        unpacked = Unpacked(Submission("", tuple((n, e.fetch()) for n, e in files)), limits)
    except (NeedsAttention, CannotUnpack, OSError):
        return True
    named = {name: data for name, data in unpacked.files.items() if name.lower().endswith(CODE)}
    others = {name: data for name, data in unpacked.files.items() if name not in named}
    unread = unpacked.notes
    code = read_candidates(named, assignment, unread)
    renamed = [file for file in read_candidates(others, assignment, []) if file.answers]
    if is_answered:
        code = [c for c in code if c.is_named or c.definitions or any(b.uses(c) for b in beside)]
        # A text file is graded only where no file has the name of code.
        renamed = [file for file in renamed if file.notebook]
    return bool(code or renamed or unread)


def code_in(files: Iterable[tuple[str, Entry]], assignment: Assignment) -> list[Candidate]:
    """The scripts and notebooks among the files, or as many of them as are cheap to read."""
    found: dict[str, bytes] = {}
    room = _GLANCE.unpacked_mb * 2**20
    listed = (file for name, entry in files for file in entry.files(name))
    for name, file in islice(listed, _GLANCE.files):
        if may_hold_code(name) and file.size <= room:
            with suppress(NeedsAttention, CannotUnpack, OSError):
                read = Unpacked(Submission("", ((name, file.fetch()),)), _GLANCE).files
                found |= read
                room -= sum(map(len, read.values()))
            room -= file.size
    return read_candidates(
        {n: data for n, data in found.items() if may_hold_code(n)}, assignment, []
    )


def is_answer(code: Candidate) -> bool:
    """Whether it answers this assignment. One shared name, such as `mse`, is not enough."""
    ours = 2 * len(code.definitions)
    return code.is_named or ours > min(len(code.assignment.graded_names), len(code.functions))


def holds_answer(files: Files, assignment: Assignment) -> bool:
    return any(map(is_answer, code_in(files, assignment)))


def foreign_files(submissions: Sequence[Files], assignment: Assignment) -> list[str]:
    """If most of a sample answer some other assignment, one file's name from each that does."""
    count = min(len(submissions), _SAMPLE)
    fitting, foreign = 0, []
    for index in range(count):
        code = code_in(submissions[index * len(submissions) // count], assignment)
        if any(map(is_answer, code)):
            fitting += 1
            if 2 * fitting >= count:
                return []
        elif code:
            foreign.append(max(code, key=lambda file: len(file.functions)).name)
    return foreign if len(foreign) > max(fitting, 1) else []
