"""Who is in the class on this run, and which files are graded for each.

A whole download replaces the class. One student's file joins it: a copy goes under `added/`, and
stands in for their upload until that changes. Everyone else then comes from the kept uploads.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from pathlib import Path

from grader.course.assignment import Assignment
from grader.errors import InputError, NeedsAttention
from grader.files import read_if_there, write_durably
from grader.results import Notice
from grader.store.decisions import Decision, FileAdded
from grader.store.store import Store, file_stem, results_in
from grader.store.uploads import CLASS_LIST, ClassList, Member
from grader.submissions.choose import choose_work
from grader.submissions.fingerprint import copied
from grader.submissions.model import Download, Submission

_WHOLE = "Grade the whole download first, and then this file."


def _twin(student: str, others: Iterable[str]) -> str:
    """An id that differs only in case. On Windows and macOS the two would share their files."""
    twins = (each for each in others if each != student and each.casefold() == student.casefold())
    return next(twins, "")


class Roster:
    """Making one checks the class and writes nothing. `keep` then takes it in.

    `present` is the work to grade, and `members` what the next run is to know of each student.
    """

    def __init__(
        self, assignment: Assignment, store: Store, download: Download, replace_class: bool
    ) -> None:
        self.assignment, self.store, self.earlier = assignment, store, store.class_list()
        self.members: dict[str, Member] = {}
        self.notices: list[Notice] = []
        self.is_download = download.is_class or self.earlier.is_download
        self._fresh: dict[str, Submission] = {}
        self.to_add: Submission | None = None
        self._added = {each.student: each for each in store.decisions.standing(FileAdded)}
        if download.is_class:
            self._fresh = {each.student: each for each in download.submissions}
            if not replace_class:
                self._refuse_another_class()
        else:
            self._join(download.submissions[0])
        self.present = {student: each.listed for student, each in self.members.items()}
        self.present |= self._fresh
        by_hand = [student for student, each in self._added.items() if self._copy(each).is_file()]
        for student in by_hand:
            if student not in self._fresh and (other := _twin(student, self._fresh)):
                raise InputError(
                    f"{self._copy(self._added[student])} was added for {student}, and the download "
                    f"has {other}. Move it out of the folder; to use it, add it under another id."
                )
        for student in [*by_hand, *([self.to_add.student] if self.to_add else [])]:
            known = self.earlier.members.get(student, Member(Submission(student, ()), "")).listed
            self.present.setdefault(student, Submission(student, (), known.name, known.ids))

    def class_list(self, notices: list[Notice]) -> ClassList:
        return ClassList(self.members, self.is_download, self._read_with, notices)

    @property
    def _read_with(self) -> str:
        limits = self.assignment.config.limits
        return (
            f"{self.assignment.config.attempts} {limits.file_mb, limits.unpacked_mb, limits.files}"
        )

    def _copy(self, added: Decision[FileAdded]) -> Path:
        return self.store.path / added.what.file

    def _refuse_another_class(self) -> None:
        had = [student for student, each in self.earlier.members.items() if each.upload]
        lacking = [student for student in had if student not in self._fresh]
        if 2 * len(lacking) > len(had):
            raise InputError(
                f"This download lacks {len(lacking)} of the {len(had)} students in "
                f"{self.store.path}, such as {lacking[0]}. To add late work, give one student's "
                "file at a time. Give a section an --out of its own. If this is the whole class "
                "now, pass --replace-class."
            )

    def _join(self, submission: Submission) -> None:
        student, [(_, path)] = submission.student, submission.parts
        if not self.earlier.members and any(results_in(self.store.path)):
            raise InputError(f"{self.store.path / CLASS_LIST} is missing. {_WHOLE}")
        if other := _twin(student, [*self.earlier.members, *self._added]):
            raise InputError(
                f"{path}: the class has a student {other}. If it is theirs, name it "
                f"{other}{path.suffix}."
            )
        self.members = {
            other: Member(each.listed, each.upload, basis=each.basis)
            for other, each in self.earlier.members.items()
            if each.upload
        }
        if not self.is_download:
            self.members.pop(student, None)
            self._fresh[student] = submission
        else:
            self._refuse_if_stray(submission, path)
            self.to_add = submission
            if self.earlier.read_with not in ("", self._read_with):
                raise InputError(
                    f"{path}: the limits on attempts or on sizes have changed since the class "
                    f"was read. {_WHOLE}"
                )
        for other, member in self.members.items():
            if not self.store.uploads.is_whole(member.listed):
                where = self.store.uploads.folder
                raise InputError(f"{where}: the copy of {other}'s upload is damaged. {_WHOLE}")

    def _refuse_if_stray(self, submission: Submission, path: Path) -> None:
        out = self.store.path
        try:
            choose_work(submission, self.assignment)
        except NeedsAttention as problem:
            raise InputError(f"{path}: it cannot join the class in {out}. {problem}") from None
        is_known = submission.student in self.earlier.members
        if self.assignment.name in submission.student.lower() and not is_known:
            raise InputError(f"{path}: to add it to the class in {out}, name it ID{path.suffix}.")

    def keep(self) -> None:
        """Copy the work into the folder. It is graded from there, so it cannot change meanwhile."""
        for student, submission in self.present.items():
            if student not in self.members:
                listed, graded = self._kept(submission)
                upload = graded if student in self._fresh else ""
                self.members[student] = Member(listed, upload)
                self.present[student] = listed
            else:
                graded = self.members[student].upload
            self.members[student].graded = graded
        if self.to_add:
            self._add(self.to_add)
        self._use_added_files()

    def _kept(self, submission: Submission) -> tuple[Submission, str]:
        return copied(submission, self.assignment.config.limits, self.store.uploads.keep)

    def _add(self, submission: Submission) -> None:
        student, [(name, path)] = submission.student, submission.parts
        added, content = FileAdded(f"added/{file_stem(student)}/{name}"), path.read_bytes()
        copy, upload = self.store.path / added.file, self.members[student].upload
        earlier, standing = read_if_there(copy), self._added.get(student)
        if earlier == content and standing and (standing.what, standing.upload) == (added, upload):
            return
        if earlier and earlier != content:
            names = (copy.with_name(f"replaced-{number}-{name}") for number in count(1))
            write_durably(next(each for each in names if not each.exists()), earlier)
        write_durably(copy, content)
        decisions = self.store.decisions
        with decisions.together():
            decisions.end([standing] if standing else [])
            decisions.make(added, student, upload)

    def _use_added_files(self) -> None:
        decisions = self.store.decisions
        used, displaced, is_news = [], [], False
        for added in decisions.standing(FileAdded):
            student, copy = added.student, self._copy(added)
            if not copy.is_file():
                decisions.end([added])
                continue
            member = self.members[student]
            if member.upload not in ("", added.upload):
                displaced.append(f"{student}: {added.what.file}")
                before = self.earlier.members.get(student)
                is_news |= before is None or before.graded != member.graded
                continue
            file = replace(
                member.listed,
                parts=((copy.name, copy.resolve()),),
                problem="",
                problem_code=None,
                places=(),
            )
            self.present[student], member.graded = self._kept(file)
            used.append(f"{student}: {added.what.file}")
        listed = {Path(each.what.file).parent.name for each in decisions.standing(FileAdded)}
        strays = [
            path.relative_to(self.store.path).as_posix()
            for path in sorted(self.store.path.glob("added/*"))
            if path.name not in listed and not path.name.startswith(".")
            if path.is_file()
            or any(not each.name.startswith("replaced-") for each in path.iterdir())
        ]
        for heading, items, needs_action in (
            ("Graded from a file that was added by hand (delete it to go back)", used, False),
            ("A new upload has taken the place of a file added by hand", displaced, is_news),
            ("In added/, but not in use (grade a file to add it, or delete it)", strays, False),
        ):
            if items:
                self.notices.append(Notice(heading, tuple(items), needs_action))
