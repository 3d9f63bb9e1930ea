"""Everything that a run takes in: read and checked first, and only then recorded in the folder."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from grader.course.assignment import Assignment
from grader.errors import InputError
from grader.files import write_atomically
from grader.intake.override_files import LOG, OVERRIDES, Given, OverrideFiles
from grader.intake.override_students import refuse_second_id, resolve, roster_ids
from grader.intake.roster import Roster
from grader.lms.download import read_download
from grader.lms.gradebook_file import read_gradebook
from grader.lms.match import match, with_roster
from grader.lms.systems import moodle
from grader.marks.overrides import BLANK
from grader.reports.tables import decisions_table
from grader.results import Notice, Override, chosen_file
from grader.store.column import ColumnHistory
from grader.store.decisions import Revealed
from grader.store.store import Store
from grader.store.uploads import ClassList, Member
from grader.submissions.model import Download, Submission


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
    """What one run has taken in."""

    # The name of the system that the download is from.
    system: str
    # Each student's work, with the file that the staff chose, if they chose one.
    submissions: dict[str, Submission]
    class_list: ClassList
    # The class as the last run had it.
    earlier: ClassList
    column: ColumnHistory | None


def take_in(assignment: Assignment, job: Job, scratch: Path, store: Store) -> Intake:
    _refuse_wrong_folder(assignment, job, store)
    book = None
    if job.gradebook:
        book = read_gradebook(job.gradebook, assignment, job.column, job.points)
    files = OverrideFiles(store, job.overrides, assignment.config)
    ignore = [path.resolve() for path in (job.out, job.gradebook, *files.paths.values()) if path]
    download = read_download(job.path, scratch, assignment, book.ids if book else (), ignore)
    roster = Roster(assignment, store, download, job.replace_class)
    refuse_second_id(roster, book)
    given = resolve(files.rows, roster, book)
    files.refuse_if_lost(given)
    if unknown := set(job.replace_mark) - roster.present.keys():
        raise InputError(
            f"--replace-mark: there is no student {min(unknown)}. Use the id in grades.csv."
        )
    overrides = _by_student(given)
    matching = match(book, list(roster.present.values()), roster_ids(overrides)) if book else None

    store.decisions.note("assignment", assignment.name)
    roster.keep()
    outdated = files.record(given, roster)
    notices = [*roster.notices, *files.notices(given)]
    column = ColumnHistory(store, book, matching) if book and matching else None
    if column:
        asked = roster.members if job.replace_marks else job.replace_mark
        notices += column.take_export({each: roster.members[each].graded for each in asked})
    elif job.replace_mark or job.replace_marks:
        notices.append(Notice("No mark was replaced, since --gradebook was not given"))
    _complete(roster, overrides, outdated, column)
    notices += _about_download(assignment, download, roster)
    _settle_reveal(store, job.reveal)
    if store.is_revealed:
        heading = "Feedback shows students their failing hidden cases (--no-reveal hides them)"
        notices.append(Notice(heading, needs_action=False))
    _write_staff_files(store)
    class_list = roster.class_list(notices)
    return Intake(download.system, roster.present, class_list, roster.earlier, column)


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


def _complete(
    roster: Roster,
    overrides: dict[str, list[Override]],
    outdated: dict[str, dict[Override, str]],
    column: ColumnHistory | None,
) -> None:
    """Give each student their overrides, the file that those choose, and the gradebook's facts."""
    for student, work in roster.present.items():
        member = roster.members[student]
        member.overrides = overrides.get(student, [])
        member.outdated = list(outdated.get(student, {}).items())
        _add_gradebook_facts(member, roster.earlier.members.get(student), column)
        roster.present[student] = replace(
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


def _about_download(assignment: Assignment, download: Download, roster: Roster) -> list[Notice]:
    notices = []
    # The rarest reasons first: a receipt for each student must not bury one stray file.
    usual = Counter(why for _, why in download.unused)
    if unused := sorted(download.unused, key=lambda each: usual[each[1]]):
        items = tuple(f"{name} {why}" for name, why in unused)
        notices.append(Notice("Files in the download that were not used", items, False))
    if download.system == moodle.SYSTEM and not any(
        s.feedback_name for s in roster.present.values()
    ):
        heading = "For Moodle's feedback.zip, pass its grading worksheet as --gradebook"
        notices.append(Notice(heading, needs_action=False))
    late = tuple(student for student, each in roster.present.items() if each.late)
    if late and not assignment.config.late:
        notices.append(Notice("Marked late, with no penalty, since `late` is not set", late, False))
    return notices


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
