"""Everything that a run takes in, read and checked before anything is written."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from grader.course.assignment import Assignment
from grader.errors import InputError
from grader.finding.download import read_download
from grader.gradebook.book import Gradebook, read_gradebook
from grader.gradebook.matching import Matching, match, with_roster
from grader.gradebook.overrides import read_overrides
from grader.reporting.store import Store
from grader.results import Notice, Override
from grader.running.naming import resolve
from grader.running.roll import Roll

OVERRIDES = "overrides.csv"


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
    overrides: Path | None = None
    reveal: bool | None = None
    fresh: bool = False


@dataclass
class Intake:
    system: str
    roll: Roll
    overrides: dict[str, list[Override]]
    book: Gradebook | None
    matching: Matching | None
    notices: list[Notice]


def take_in(assignment: Assignment, job: Job, scratch: Path, store: Store | None) -> Intake:
    if store and (earlier := store.recall("assignment", str, assignment.name)) != assignment.name:
        raise InputError(f"{job.out}: it holds the marks of {earlier}. Choose another --out.")
    if job.path.resolve() == job.out.resolve():
        raise InputError(f"{job.out}: the submissions are here. Choose another --out.")
    if job.gradebook and job.gradebook.resolve() == (job.out / "gradebook.csv").resolve():
        raise InputError(f"{job.gradebook}: this is where the filled copy goes. Move the export.")
    book = (
        read_gradebook(job.gradebook, assignment, job.column, job.points) if job.gradebook else None
    )
    sources = override_files(job, store)
    rows = [row for path in sources for row in read_overrides(path, assignment.config)]
    ignore = [path.resolve() for path in (job.out, job.gradebook, *sources) if path]
    download = read_download(job.path, scratch, assignment, book.ids if book else (), ignore)
    roll = Roll(assignment, job.out, download, store)
    present = roll.present
    overrides = resolve(rows, roll, book)
    for student, given in overrides.items():
        chosen = next((each.file for each in given if each.file), "")
        present[student] = replace(present[student], chosen=chosen)
    if unknown := set(job.replace_mark) - present.keys():
        raise InputError(
            f"--replace-mark: there is no student {min(unknown)}. Use the id in grades.csv."
        )
    matching = None
    if book:
        typed = {
            s: each.roster_id for s, given in overrides.items() for each in given if each.roster_id
        }
        matching = match(book, list(present.values()), typed)
        present.update({s: with_roster(each, book, matching) for s, each in present.items()})
    # The rarest reasons first: a receipt for each student must not bury one stray file.
    usual = Counter(why for _, why in download.unused)
    unused = tuple(
        f"{name} {why}" for name, why in sorted(download.unused, key=lambda u: usual[u[1]])
    )
    notices = roll.notices + [
        Notice("Files in the download that were not used", unused, False)
    ] * bool(unused)
    if not assignment.config.late and (
        late := tuple(s for s, each in present.items() if each.late)
    ):
        notices.append(Notice("Marked late, with no penalty, since `late` is not set", late, False))
    return Intake(download.system, roll, overrides, book, matching, notices)


def override_files(job: Job, store: Store | None) -> list[Path]:
    """The folder's own file and the one last named, so overrides outlive a forgotten option."""
    own = job.out / OVERRIDES
    remembered = store.recall("overrides", str, "") if store else ""
    if remembered and not job.overrides and not Path(remembered).is_file():
        raise InputError(
            f"{remembered}: the overrides that this folder uses are gone. Put them back, "
            f"or pass --overrides with the file to use now ({own} if there are no others)."
        )
    named = job.overrides or (Path(remembered) if remembered else None)
    paths = [own] * own.is_file() + ([named] if named else [])
    return list({path.resolve(): path for path in paths}.values())
