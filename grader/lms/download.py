"""Turns the path that a TA gives into each student's submission, and accounts for every file."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from grader.causes import Problem
from grader.course.assignment import Assignment
from grader.course.config import Limits
from grader.errors import InputError, NeedsAttention
from grader.lms.entries import CannotUnpack, DiskEntry, Entry, ZippedDownload, open_archive
from grader.lms.reading import DownloadFormat, DownloadReading
from grader.lms.sampling import Files, check_listing, foreign_files, may_hold_code
from grader.lms.systems import DOWNLOADS
from grader.lms.systems.folder import PLAIN, is_class
from grader.submissions.candidates import CODE
from grader.submissions.model import Download, Submission
from grader.submissions.unpack import composed
from grader.text import clip

_MAX_ID_BYTES = 200

# A download's format, and the folder that is its top.
_Recognised = tuple[DownloadFormat, Entry]


def read_download(
    path: Path,
    scratch: Path,
    assignment: Assignment,
    roster_ids: Collection[str] = (),
    ignore: Collection[Path] = (),
) -> Download:
    """Read one student's file or zip, or a whole class, zipped or not, from any known system.

    A zipped class is unpacked into `scratch`, which must outlive the result. `roster_ids` settle
    names that can be read in two ways, and `ignore` holds resolved paths that are no one's work.
    """
    reading = DownloadReading(assignment, frozenset(roster_ids))
    try:
        if path.is_dir():
            root: Entry = DiskEntry(path.resolve(), "", True, frozenset(ignore))
            # A folder is always a class, so the only question is whether the class is in a folder
            # further down. That takes three students to show, where two show that a zip is a class.
            found = _find_class(root, assignment, fewest=3) or (PLAIN, root)
            return _read(path, root, found, reading, None)
        if not path.is_file():
            raise InputError(f"{path}: no such file or folder. Give the path of the submissions.")
        if path.suffix.lower() == ".zip":
            with open_archive(path, scratch) as archive:
                root = archive.root
                markers = filter(None, (system.one_student_marker for system in DOWNLOADS))
                if not any(map(root.holds, markers)) and (
                    zipped := _find_class(root, assignment, fewest=2)
                ):
                    return _read(path, root, zipped, reading, archive)
    except OSError as error:
        raise InputError(f"{path}: it could not be read: {error.strerror}.") from None
    # The files beside this one are left out: they may be the hidden suite, or classmates' work.
    alone = Submission(_safe_id(composed(path.stem)), ((composed(path.name), path.resolve()),))
    return Download("file", [alone], is_class=False)


def pick_one(path: Path, scratch: Path, assignment: Assignment, student: str | None) -> Submission:
    """One student's own file, zip or folder or, given `student`, their work in a whole download."""
    if path.is_dir() and not student:
        return Submission(path.resolve().name, (("", path.resolve()),))
    download = read_download(path, scratch, assignment)
    if not download.is_class:
        return replace(download.submissions[0], student=student or download.submissions[0].student)
    for submission in download.submissions:
        if submission.student == student:
            return submission
    raise InputError(f"{path} holds a class. Pick one with --student and their id in grades.csv.")


def _unwrapped(folder: Entry) -> Iterator[Entry]:
    """A folder, then its only subfolder, and so on: the places where a class may be."""
    for _ in range(10):
        yield folder
        inner = [entry for entry in folder.children if entry.is_folder]
        # One file of code is allowed, as a zip often lies beside the folder unpacked from it.
        if len(inner) != 1 or sum(may_hold_code(entry.name) for entry in folder.children) > 1:
            return
        folder = inner[0]


def _find_class(root: Entry, assignment: Assignment, fewest: int) -> _Recognised | None:
    """A known system's download or, failing that, a plain folder of at least `fewest` students."""
    for folder in _unwrapped(root):
        for system in DOWNLOADS:
            if system.recognises(folder, assignment):
                return system, folder
    for folder in _unwrapped(root):
        if is_class(folder, assignment, fewest):
            return PLAIN, folder
        # A subfolder with code beside it holds one student's drafts, not a class.
        if any(entry.name.lower().endswith(CODE) for entry in folder.children):
            break
    return None


def _read(
    path: Path,
    root: Entry,
    found: _Recognised,
    reading: DownloadReading,
    archive: ZippedDownload | None,
) -> Download:
    """Read the class in the folder that was found, and unpack only the files that are needed."""
    system, folder = found
    assignment = reading.assignment
    system.read(folder, reading)
    if not reading.found:
        state = "holds no submissions" if root.children else "is empty"
        raise InputError(f"{path}: this folder {state}. Give the path of the submissions.")
    if foreign := foreign_files([files for _, files in reading.found], assignment):
        example = clip(Counter(name.rpartition("/")[2] for name in foreign).most_common()[0][0], 80)
        raise InputError(
            f"{path}: this looks like another assignment's download. Most submissions, such as "
            f"{example!r}, are not named for {assignment.name} and lack most of its functions."
        )
    handed_in = [
        (submission, [part for name, entry in files for part in entry.parts(name)])
        for submission, files in reading.found
    ]
    if archive:
        handed_in = [_within_limits(*pair, assignment.config.limits) for pair in handed_in]
        archive.make_room(sum(e.size for e in {e for _, files in handed_in for _, e in files}))
    submissions = [_fetched(submission, files) for submission, files in handed_in]
    if archive and all(each.problem_code is Problem.DAMAGED_IN_DOWNLOAD for each in submissions):
        raise InputError(f"{path}: this zip is damaged. Download it again.")
    used = {entry for _, files in reading.found for _, entry in files}
    stray = f"is not named as {system.name} names work"
    if system.name == PLAIN.name:
        stray = "is no student's work"
    unused = [*(archive.refused if archive else ()), *_unused(root, used, reading.reasons, stray)]
    return Download(
        system.name,
        _with_distinct_ids(submissions),
        [(_one_line(name), why) for name, why in unused],
    )


def _within_limits(
    submission: Submission, files: Files, limits: Limits
) -> tuple[Submission, Files]:
    """Checks the sizes that the zip lists, so that one student's zip bomb is never unpacked."""
    try:
        check_listing(files, limits)
    except NeedsAttention as problem:
        # Not `with_problem`: this one takes the place of any that the system's reader found.
        return replace(submission, problem=str(problem), problem_code=problem.code), []
    return submission, files


def _fetched(submission: Submission, files: Files) -> Submission:
    """The submission with its files on disk, and its texts made safe to print."""
    parts = []
    for name, entry in files:
        try:
            parts.append((name, entry.fetch()))
        except CannotUnpack as why:
            words = f"{clip(name, 200)} {why} in the download. Download it again."
            submission = submission.with_problem(Problem.DAMAGED_IN_DOWNLOAD, words)
    return replace(
        submission,
        student=_safe_id(submission.student),
        parts=tuple(parts),
        name=_one_line(composed(submission.name)),
        flags=tuple(map(_one_line, submission.flags)),
        problem=_one_line(submission.problem),
        time_doubt=_one_line(submission.time_doubt),
        places=tuple((name, entry.place) for name, entry in files),
    )


def _unused(
    entry: Entry, used: set[Entry], reasons: dict[Entry, str], stray: str
) -> Iterator[tuple[str, str]]:
    """Each unused file at or under `entry`, with its own reason, its folder's, or else `stray`."""
    if entry in used:
        return
    reason = reasons.get(entry, stray)
    if not entry.is_folder:
        yield entry.place, reason
    elif entry.place and (entry.holds("pyvenv.cfg") or entry.place.count("/") > 60):
        yield entry.place + "/", reason
    else:
        for child in entry.children:
            yield from _unused(child, used, reasons, reason)


def _one_line(text: str) -> str:
    return clip(text).replace("\n", "\\n").replace("\t", "\\t")


def _safe_id(student: str) -> str:
    """An id must be fit to name the student's files in the output folder."""
    text = _one_line(student).replace("/", "_")
    return text.encode()[:_MAX_ID_BYTES].decode(errors="ignore") or "_"


def _with_distinct_ids(submissions: list[Submission]) -> list[Submission]:
    """Numbers repeated ids. Those that differ only in case would share a file on some systems."""
    uses = Counter(submission.student.casefold() for submission in submissions)
    numbers: Counter[str] = Counter()
    distinct = []
    for submission in submissions:
        student, key = submission.student, submission.student.casefold()
        if uses[key] > 1:
            numbers[key] += 1
            while f"{key} ({numbers[key]})" in uses:
                numbers[key] += 1
            flag = f"{uses[key]} submissions have the id {student}."
            submission = replace(submission, student=f"{student} ({numbers[key]})").with_flag(flag)
        distinct.append(submission)
    return distinct
