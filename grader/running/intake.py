"""Everything that a run takes in: read and checked first, and only then recorded in the folder."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from grader.course.assignment import Assignment
from grader.errors import InputError
from grader.files import write_atomically
from grader.finding.download import read_download
from grader.finding.lms import moodle
from grader.finding.submission import Download
from grader.gradebook.book import read_gradebook
from grader.gradebook.matching import match, with_roster
from grader.gradebook.overrides import BLANK
from grader.records.column import Column
from grader.records.decisions import Revealed
from grader.records.store import Store
from grader.records.uploads import Member
from grader.reporting.tables import decisions_table
from grader.results import Notice, Override
from grader.running.naming import refuse_second_id, resolve, roster_ids
from grader.running.overriding import LOG, OVERRIDES, Given, OverrideFiles
from grader.running.roll import Roll

_STALE_TIME = (
    "The upload is newer than the gradebook export that gives its hand-in time, so it may be late. "
    "Export the gradebook again."
)


@dataclass(frozen=True)
class Job:
    """What the TA asked for."""

    path: Path
    out: Path
    gradebook: Path | None = None
    column: str | None = None
    points: float | None = None
    replace_marks: bool = False
    replace_mark: tuple[str, ...] = ()
    replace_class: bool = False
    overrides: tuple[Path, ...] = ()
    reveal: bool | None = None
    fresh: bool = False


@dataclass
class Intake:
    """`outdated` holds each student's overrides that are for another upload, with their places."""

    system: str
    roll: Roll
    overrides: dict[str, list[Override]]
    outdated: dict[str, dict[Override, str]]
    column: Column | None
    reveal: bool
    notices: list[Notice]


def take_in(assignment: Assignment, job: Job, scratch: Path, store: Store) -> Intake:
    _refuse_wrong_folder(assignment, job, store)
    book = None
    if job.gradebook:
        book = read_gradebook(job.gradebook, assignment, job.column, job.points)
    files = OverrideFiles(store, job.overrides, assignment.config)
    ignore = [path.resolve() for path in (job.out, job.gradebook, *files.paths.values()) if path]
    download = read_download(job.path, scratch, assignment, book.ids if book else (), ignore)
    roll = Roll(assignment, store, download, job.replace_class)
    refuse_second_id(roll, book)
    given = resolve(files.rows, roll, book)
    files.refuse_if_lost(given)
    if unknown := set(job.replace_mark) - roll.present.keys():
        raise InputError(
            f"--replace-mark: there is no student {min(unknown)}. Use the id in grades.csv."
        )
    overrides = _by_student(given)
    matching = match(book, list(roll.present.values()), roster_ids(overrides)) if book else None

    store.decisions.note("assignment", assignment.name)
    roll.keep()
    outdated = files.record(given, roll)
    notices = [*roll.notices, *files.notices(given)]
    column = Column(store, book, matching) if book and matching else None
    if column:
        asked = roll.members if job.replace_marks else job.replace_mark
        notices += column.take_export({each: roll.members[each].graded for each in asked})
    elif job.replace_mark or job.replace_marks:
        notices.append(Notice("No mark was replaced, since --gradebook was not given"))
    _complete(roll, overrides, column)
    notices += _about_download(assignment, download, roll)
    if reveal := _settle_reveal(store, job.reveal):
        heading = "Feedback shows students their failing hidden cases (--no-reveal hides them)"
        notices.append(Notice(heading, needs_action=False))
    _write_staff_files(store)
    return Intake(download.system, roll, overrides, outdated, column, reveal, notices)


def _refuse_wrong_folder(assignment: Assignment, job: Job, store: Store) -> None:
    if store.assignment not in ("", assignment.name):
        raise InputError(
            f"{job.out}: it holds the marks of {store.assignment}. Choose another --out."
        )
    if job.path.resolve() == job.out.resolve():
        raise InputError(f"{job.out}: the submissions are here. Choose another --out.")
    if job.gradebook and job.gradebook.resolve() == (job.out / "gradebook.csv").resolve():
        raise InputError(f"{job.gradebook}: this is where the filled copy goes. Move the export.")


def _by_student(given: list[Given]) -> dict[str, list[Override]]:
    overrides: dict[str, list[Override]] = defaultdict(list)
    for each in given:
        if each.row.override not in overrides[each.student]:
            overrides[each.student].append(each.row.override)
    return dict(overrides)


def _complete(roll: Roll, overrides: dict[str, list[Override]], column: Column | None) -> None:
    """Give each submission the file that the staff chose, and what the gradebook knows of it."""
    for student, work in roll.present.items():
        member, given = roll.members[student], overrides.get(student, [])
        _add_gradebook_facts(member, roll.earlier.members.get(student), column)
        facts = member.matched or member.listed
        is_stale = member.timed[1] not in ("", member.upload)
        if is_stale and roll.assignment.config.late and not any(each.submitted for each in given):
            facts = replace(facts, flags=(*facts.flags, _STALE_TIME))
        chosen = next((each.file for each in given if each.file), "")
        roll.present[student] = replace(
            facts, parts=work.parts, places=work.places, problem=work.problem, chosen=chosen
        )


def _add_gradebook_facts(member: Member, before: Member | None, column: Column | None) -> None:
    """Only Moodle's worksheet has times, and a penalty must not vanish when it is left out."""
    facts = listed = member.listed
    if column:
        facts = with_roster(listed, column.book, column.matching)
    if column and facts.time and not listed.time:
        is_same_export = before and before.timed[0] == column.export
        member.timed = before.timed if before and is_same_export else (column.export, member.upload)
    elif before and before.matched and before.timed[1] == member.upload:
        facts, member.timed = replace(facts, time=facts.time or before.matched.time), before.timed
    if not column and before and before.matched and before.listed == listed:
        facts = replace(facts, name=before.matched.name, flags=before.matched.flags)
    if facts != listed:
        member.matched = replace(facts, parts=(), places=())


def _about_download(assignment: Assignment, download: Download, roll: Roll) -> list[Notice]:
    notices = []
    # The rarest reasons first: a receipt for each student must not bury one stray file.
    usual = Counter(why for _, why in download.unused)
    if unused := sorted(download.unused, key=lambda each: usual[each[1]]):
        items = tuple(f"{name} {why}" for name, why in unused)
        notices.append(Notice("Files in the download that were not used", items, False))
    if download.system == moodle.SYSTEM and not any(s.feedback_name for s in roll.present.values()):
        heading = "For Moodle's feedback.zip, pass its grading worksheet as --gradebook"
        notices.append(Notice(heading, needs_action=False))
    late = tuple(student for student, each in roll.present.items() if each.late)
    if late and not assignment.config.late:
        notices.append(Notice("Marked late, with no penalty, since `late` is not set", late, False))
    return notices


def _settle_reveal(store: Store, asked: bool | None) -> bool:
    standing = store.decisions.standing(Revealed)
    if asked and not standing:
        store.decisions.make(Revealed())
    elif asked is False:
        store.decisions.end(standing)
    return bool(standing) if asked is None else asked


def _write_staff_files(store: Store) -> None:
    if not (store.path / OVERRIDES).exists():
        write_atomically(store.path / OVERRIDES, BLANK)
    if decisions := store.decisions.all():
        (store.path / LOG).parent.mkdir(exist_ok=True)
        write_atomically(store.path / LOG, decisions_table(decisions))
