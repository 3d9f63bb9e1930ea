"""Reads and checks all that a run is given, and only then records it in the output folder."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from grader.course.assignment import Assignment
from grader.errors import InputError
from grader.files import write_atomically
from grader.intake.override_files import LOG, OVERRIDES, OverrideFiles, ResolvedRow
from grader.intake.override_students import refuse_second_id, resolve
from grader.intake.roster import Roster
from grader.lms.download import read_download
from grader.lms.gradebook_file import read_gradebook
from grader.lms.match import match, with_roster
from grader.lms.systems import moodle
from grader.marks.overrides import BLANK, roster_ids
from grader.reports.tables import decisions_table
from grader.results import Notice, Override, chosen_file
from grader.store.column import ColumnHistory
from grader.store.decisions import Revealed
from grader.store.store import Store
from grader.store.uploads import ClassList, Member
from grader.submissions.model import Download, Submission


@dataclass(frozen=True)
class Job:
    """What the TA asked for: the path and the options of `grader grade`."""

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
    """What one run has taken in, ready to be graded and reported on."""

    # The name of the system that the download is from.
    system: str
    # Each student's work, with the file that the staff chose, if they chose one.
    submissions: dict[str, Submission]
    class_list: ClassList
    # The class as the last run had it.
    earlier: ClassList
    # The gradebook's column, if a gradebook was given.
    column: ColumnHistory | None


def take_in(assignment: Assignment, job: Job, scratch: Path, store: Store) -> Intake:
    """Steps 1 to 3 may refuse the input, and come before anything is recorded."""
    # 1. Read the gradebook, the overrides and the download.
    _refuse_wrong_folder(assignment, job, store)
    book = None
    if job.gradebook:
        book = read_gradebook(job.gradebook, assignment, job.column, job.points)
    files = OverrideFiles(store, job.overrides, assignment.config)
    ignore = [path.resolve() for path in (job.out, job.gradebook, *files.paths.values()) if path]
    download = read_download(job.path, scratch, assignment, book.ids if book else (), ignore)

    # 2. Work out who is in the class, and whom each override is about.
    roster = Roster(assignment, store, download, job.replace_class)
    refuse_second_id(roster, book)
    resolved = resolve(files.rows, roster, book)
    files.refuse_if_lost(resolved)
    _refuse_unknown_replace_mark(job, roster)
    overrides = _by_student(resolved)

    # 3. Find each student's row in the gradebook.
    work = list(roster.submissions.values())
    matching = match(book, work, roster_ids(overrides)) if book else None

    # 4. Record the uploads, the export and the staff's decisions.
    store.decisions.note("assignment", assignment.name)
    roster.keep()
    outdated = files.record(resolved, roster)
    column = ColumnHistory(store, book, matching) if book and matching else None
    notices = [*roster.notices, *files.notices(resolved), *_take_export(job, roster, column)]
    _settle_reveal(store, job.reveal)
    _write_staff_files(store)

    # 5. Put together all that grading and the reports need of each student.
    _complete_members(roster, overrides, outdated, column)
    notices += _about_download(assignment, download, roster)
    if store.is_revealed:
        heading = "Feedback shows students their failing hidden cases (--no-reveal hides them)"
        notices.append(Notice(heading, needs_action=False))
    class_list = roster.class_list(notices)
    return Intake(download.system, roster.submissions, class_list, roster.earlier, column)


def _refuse_wrong_folder(assignment: Assignment, job: Job, store: Store) -> None:
    if store.assignment not in ("", assignment.name):
        raise InputError(
            f"{job.out}: it holds the marks of {store.assignment}. Choose another --out."
        )
    if job.path.resolve() == job.out.resolve():
        raise InputError(f"{job.out}: the submissions are here. Choose another --out.")
    if job.gradebook and job.gradebook.resolve() == (job.out / "gradebook.csv").resolve():
        raise InputError(f"{job.gradebook}: this is where the filled copy goes. Move the export.")


def _refuse_unknown_replace_mark(job: Job, roster: Roster) -> None:
    if unknown := set(job.replace_mark) - roster.submissions.keys():
        raise InputError(
            f"--replace-mark: there is no student {min(unknown)}. Use the id in grades.csv."
        )


def _by_student(resolved: list[ResolvedRow]) -> dict[str, list[Override]]:
    overrides: dict[str, list[Override]] = defaultdict(list)
    for each in resolved:
        if each.row.override not in overrides[each.student]:
            overrides[each.student].append(each.row.override)
    return dict(overrides)


def _take_export(job: Job, roster: Roster, column: ColumnHistory | None) -> list[Notice]:
    if column:
        asked = roster.members if job.replace_marks else job.replace_mark
        return column.take_export({each: roster.members[each].graded for each in asked})
    if job.replace_mark or job.replace_marks:
        return [Notice("No mark was replaced, since --gradebook was not given")]
    return []


def _settle_reveal(store: Store, asked: bool | None) -> None:
    standing = store.decisions.standing(Revealed)
    if asked and not standing:
        store.decisions.make(Revealed())
    elif asked is False:
        store.decisions.end(standing)


def _write_staff_files(store: Store) -> None:
    if not (store.path / OVERRIDES).exists():
        write_atomically(store.path / OVERRIDES, BLANK)
    if decisions := store.decisions.all():
        (store.path / LOG).parent.mkdir(exist_ok=True)
        write_atomically(store.path / LOG, decisions_table(decisions))


def _complete_members(
    roster: Roster,
    overrides: dict[str, list[Override]],
    outdated: dict[str, dict[Override, str]],
    column: ColumnHistory | None,
) -> None:
    """Give each student their overrides, the file that those choose, and the gradebook's facts."""
    for student, work in roster.submissions.items():
        member = roster.members[student]
        member.overrides = overrides.get(student, [])
        member.outdated = list(outdated.get(student, {}).items())
        _add_gradebook_facts(member, roster.earlier.members.get(student), column)
        roster.submissions[student] = replace(
            member.facts,
            parts=work.parts,
            places=work.places,
            problem=work.problem,
            problem_code=work.problem_code,
            chosen=chosen_file(member.overrides),
        )


def _add_gradebook_facts(
    member: Member, before: Member | None, column: ColumnHistory | None
) -> None:
    """Set `member.matched` and `member.timed`. `before` is the student as the last run had them."""
    listed, earlier_facts = member.listed, before.matched if before else None
    facts = listed
    if column:
        facts = with_roster(listed, column.book, column.matching)
    elif before and earlier_facts and before.listed == listed:
        # With no gradebook on this run, what the last one said of the same work still holds.
        facts = replace(listed, name=earlier_facts.name, flags=earlier_facts.flags)

    if column and facts.time and not listed.time:
        # The time came from the gradebook, as with Moodle's worksheet, and not from the download.
        member.timed = _export_and_upload(column.export, member, before)
    elif before and earlier_facts and before.timed[1] == member.upload:
        # A late penalty must not vanish because the worksheet is left out of a later run.
        facts = replace(facts, time=facts.time or earlier_facts.time)
        member.timed = before.timed

    if facts != listed:
        member.matched = replace(facts, parts=(), places=())


def _export_and_upload(export: str, member: Member, before: Member | None) -> tuple[str, str]:
    """An export that is given again still tells the time of the upload that it first came with."""
    if before and before.timed[0] == export:
        return before.timed
    return export, member.upload


def _about_download(assignment: Assignment, download: Download, roster: Roster) -> list[Notice]:
    notices = []
    # The rarest reasons first: a receipt for each student must not bury one stray file.
    usual = Counter(why for _, why in download.unused)
    if unused := sorted(download.unused, key=lambda each: usual[each[1]]):
        items = tuple(f"{name} {why}" for name, why in unused)
        notices.append(Notice("Files in the download that were not used", items, False))
    has_feedback_names = any(each.feedback_name for each in roster.submissions.values())
    if download.system == moodle.SYSTEM and not has_feedback_names:
        heading = "For Moodle's feedback.zip, pass its grading worksheet as --gradebook"
        notices.append(Notice(heading, needs_action=False))
    late = tuple(student for student, each in roster.submissions.items() if each.late)
    if late and not assignment.config.late:
        notices.append(Notice("Marked late, with no penalty, since `late` is not set", late, False))
    return notices
