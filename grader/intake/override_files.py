"""Finds a folder's files of overrides, and records which upload each of their rows is for.

The files say what is decided. The record of decisions adds who first graded with a row, when, and
the upload that they had in front of them.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from grader.course.config import Config
from grader.errors import InputError
from grader.intake.roster import Roster
from grader.marks.overrides import OverrideRow, read_overrides
from grader.results import Notice, Override
from grader.store.decisions import Decision, Overridden, OverridesNamed
from grader.store.store import Store
from grader.submissions.fingerprint import upload_id
from grader.text import clip

OVERRIDES, _WORKBOOK = "overrides.csv", "overrides.xlsx"
LOG = "history/decisions.csv"
_SPREADSHEETS = {".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers"}


@dataclass(frozen=True)
class ResolvedRow:
    """One row of the overrides, with the file that it is from and the student that it is about."""

    source: str
    student: str
    row: OverrideRow


class OverrideFiles:
    """Reads overrides.csv, overrides.xlsx and every file that --overrides has ever named."""

    def __init__(self, store: Store, named: Iterable[Path], config: Config) -> None:
        self.store = store
        self.out = out = store.path.resolve()
        self._named = [self._source(path) for path in named]
        self._remembered = store.decisions.standing(OverridesNamed)
        names = sorted(path.name for path in out.iterdir())
        self._own = [name for name in names if name.lower() in (OVERRIDES, _WORKBOOK)]
        # The files that are gone, but whose rows are all in other files. See `refuse_if_lost`.
        self._moved: set[str] = set()
        sources = [*self._own, *(each.what.path for each in self._remembered), *self._named]
        # These two are by source, which is a file's path as `_source` gives it.
        self.paths = {
            source: out / source
            for source in sources
            if source in self._named or (out / source).is_file()
        }
        self.rows = {source: read_overrides(path, config) for source, path in self.paths.items()}

    def _source(self, path: Path) -> str:
        """The path to record: relative if the file is in the folder, which may be moved."""
        path, out = path.resolve(), self.out
        return path.relative_to(out).as_posix() if path.is_relative_to(out) else str(path)

    @property
    def _gone(self) -> set[str]:
        """The files that --overrides named on an earlier run, and that are no longer there."""
        return {each.what.path for each in self._remembered} - self.paths.keys()

    def refuse_if_lost(self, resolved: Sequence[ResolvedRow]) -> None:
        """Refuse if a file is gone and its rows are in no other, since that may be an accident."""
        now = {_subject(each.student, each.row.override) for each in resolved}
        for each in self.store.decisions.standing(Overridden):
            source = each.what.source or min(self._gone, default="")
            if source and source not in self.paths:
                if _subject(each.student, each.what.override) not in now:
                    raise InputError(
                        f"{self.out / source} is gone, and it held overrides, such as one for "
                        f"{each.student} ({LOG} lists them). Put it back, or name its new place "
                        "with --overrides. To withdraw them, leave it there with only its header."
                    )
                self._moved.add(source)

    def notices(self, resolved: Sequence[ResolvedRow]) -> list[Notice]:
        notices = []
        if lone := self._in_only_one_own_file(resolved):
            heading = (
                f"{OVERRIDES} and {_WORKBOOK} differ. These rows are in only one, and all of them "
                "apply. Keep your rows in one of the two"
            )
            notices.append(Notice(heading, tuple(f"{e.row.where}: {e.student}" for e in lone)))
        if unread := self._unread_namesakes():
            heading = "Not read (if it has overrides, name it with --overrides, as .csv or .xlsx)"
            notices.append(Notice(heading, tuple(sorted(unread))))
        if others := tuple(source for source in self.paths if source not in self._own):
            notices.append(Notice("Overrides were also read from", others, needs_action=False))
        if missing := self._gone - self._moved:
            heading = "Not there now, and had no overrides when last read"
            notices.append(Notice(heading, tuple(sorted(missing)), needs_action=False))
        return notices

    def _in_only_one_own_file(self, resolved: Sequence[ResolvedRow]) -> list[ResolvedRow]:
        """If overrides.csv and overrides.xlsx both have rows, the rows that they do not share."""
        own = [each for each in resolved if each.source in self._own]
        if len({each.source for each in own}) < 2:
            return []
        held_by: dict[tuple[str, Override], set[str]] = defaultdict(set)
        for each in own:
            held_by[_decided(each.student, each.row.override)].add(each.source)
        return [
            each for each in own if len(held_by[_decided(each.student, each.row.override)]) == 1
        ]

    def _unread_namesakes(self) -> set[str]:
        """Spreadsheets named like one of the files but for the suffix, such as overrides.ods."""
        read = {path.resolve() for path in self.paths.values()}
        return {
            str(other)
            for path in {*read, self.store.path / OVERRIDES}
            for suffix in _SPREADSHEETS
            if (other := path.with_suffix(suffix)).exists() and other.resolve() not in read
        }

    def record(
        self, resolved: Sequence[ResolvedRow], roster: Roster
    ) -> dict[str, dict[Override, str]]:
        """Record the new rows as decisions, and end those whose rows are gone.

        Returns, by student, each override that was made for another upload, with its file and line.
        """
        decisions = self.store.decisions
        rows: dict[tuple[str, Override], list[ResolvedRow]] = defaultdict(list)
        for each in resolved:
            rows[_decided(each.student, each.row.override)].append(each)
        outdated: dict[str, dict[Override, str]] = defaultdict(dict)
        with decisions.transaction():
            self._record_files()
            standing = {
                _decided(each.student, each.what.override): each
                for each in decisions.standing(Overridden)
            }
            withdrawn = [each for key, each in standing.items() if key not in rows]
            decisions.end(withdrawn)
            # A row stays the same decision when its student comes to have another id.
            renamed = {_decided(each.what.typed, each.what.override): each for each in withdrawn}
            for key, same in rows.items():
                student, row, recorded = same[0].student, same[0].row, standing.get(key)
                earlier = recorded or renamed.get(_decided(row.student, row.override))
                upload = _upload_for(same, earlier, roster)
                what = Overridden(row.override, same[0].source, row.student)
                if recorded is None or (recorded.what, recorded.upload) != (what, upload):
                    decisions.end([recorded] if recorded else [])
                    decisions.make(what, student, upload)
                if upload != roster.members[student].graded:
                    outdated[student] |= {e.row.override: self._place(e.row) for e in same}
        return dict(outdated)

    def _record_files(self) -> None:
        self.store.decisions.end(each for each in self._remembered if each.what.path in self._moved)
        known = {*self._own, *(each.what.path for each in self._remembered)}
        for source in dict.fromkeys(self._named):
            if source not in known:
                self.store.decisions.make(OverridesNamed(source))

    def _place(self, row: OverrideRow) -> str:
        return clip(row.where.removeprefix(f"{self.out}{os.sep}"))


def _upload_for(
    same: Sequence[ResolvedRow], earlier: Decision[Overridden] | None, roster: Roster
) -> str:
    """The fingerprint of the upload that an override is for. Empty if there was no upload.

    `same` are the rows that make this one decision, and `earlier` is its record, if it has one.
    """
    student, now = same[0].student, roster.members[same[0].student].graded
    if typed := [each.row.override.upload.casefold() for each in same if each.row.override.upload]:
        for upload in (now, earlier.upload if earlier else ""):
            if any(_is_id_of(text, upload) for text in typed):
                return upload
        return typed[0].removeprefix("u")
    if earlier:
        return earlier.upload
    if same[0].row.override.mark is None or not roster.earlier.members:
        return now
    # A new mark was typed after reading the last run's pages, whatever this download holds.
    if before := roster.earlier.members.get(student):
        return before.graded
    return "" if roster.submissions[student].parts else now


def _is_id_of(text: str, fingerprint: str) -> bool:
    """Whether what was typed under `upload` names the upload with this fingerprint."""
    return text == upload_id(fingerprint) or (len(text) >= 6 and fingerprint.startswith(text))


def _decided(student: str, override: Override) -> tuple[str, Override]:
    """A key that is equal for two rows that make the same decision.

    The reason and the upload play no part. For a row that sets a mark, only the question and the
    mark do. For any other that sets a hand-in time, only that time does.
    """
    if override.mark is not None:
        return student, Override("", override.question, override.mark)
    if override.submitted:
        return student, Override("", submitted=to_the_minute(override).submitted)
    return student, replace(to_the_minute(override), reason="", upload="")


def to_the_minute(override: Override) -> Override:
    """For comparing rows: a workbook's date cell does not keep whether seconds were typed."""

    def without_seconds(iso: str) -> str:
        return iso[:16] + iso[19:]

    return replace(
        override, due=without_seconds(override.due), submitted=without_seconds(override.submitted)
    )


def _subject(student: str, override: Override) -> tuple[object, ...]:
    """A key that is equal for two rows that set the same things, even to different values."""
    cells = override.due, override.submitted, override.file, override.roster_id
    return student, override.question, override.mark is not None, *map(bool, cells)
