"""Works out who is in the class on this run, and which files are graded for each.

A whole download replaces the class. One student's file joins it: a copy goes under `added/`, and
is graded in place of their upload until that changes. Everyone else comes from the kept uploads.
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

_GRADE_THE_DOWNLOAD = "Grade the whole download first, and then this file."


class Roster:
    """The students whom this run reports on, and their work.

    This is the grader's own list, made from the download and the output folder. It is not the
    LMS's list of students in the gradebook, which `roster_id` and `with_roster` refer to.

    Making one checks the class and writes nothing. `keep` then copies the work into the folder.
    """

    def __init__(
        self, assignment: Assignment, store: Store, download: Download, replace_class: bool
    ) -> None:
        self.assignment, self.store, self.earlier = assignment, store, store.class_list()
        # What the store is to keep of each student. It is complete only after `keep`.
        self.members: dict[str, Member] = {}
        self.notices: list[Notice] = []
        self.is_download = download.is_class or self.earlier.is_download
        # The work that came with this run, and has no copy in the folder yet.
        self._new_uploads: dict[str, Submission] = {}
        # The one student's file that this run adds to a downloaded class, if it adds one.
        self.to_add: Submission | None = None
        self._added = {each.student: each for each in store.decisions.standing(FileAdded)}

        # 1. A download replaces the class, and one student's file joins it.
        if download.is_class:
            self._new_uploads = {each.student: each for each in download.submissions}
            if not replace_class:
                self._refuse_another_class()
        else:
            self._join(download.submissions[0])
        # The work to grade, by student.
        self.submissions = {student: each.listed for student, each in self.members.items()}
        self.submissions |= self._new_uploads
        # 2. Anyone with a file that was added by hand is in the class, even with no upload.
        self._include_added_students()

    def keep(self) -> None:
        """Copy the work into the folder. It is graded from there, so it cannot change meanwhile."""
        self._copy_uploads()
        if self.to_add:
            self._add(self.to_add)
        self._use_added_files()
        self._notice_unused_added_files()

    def class_list(self, notices: list[Notice]) -> ClassList:
        return ClassList(self.members, self.is_download, self._read_with, notices)

    @property
    def _read_with(self) -> str:
        """The settings that decide which of a download's files are taken, as text to compare."""
        limits = self.assignment.config.limits
        return (
            f"{self.assignment.config.attempts} {limits.file_mb, limits.unpacked_mb, limits.files}"
        )

    def _path_of(self, added: Decision[FileAdded]) -> Path:
        return self.store.path / added.what.file

    def _include_added_students(self) -> None:
        students = [s for s, added in self._added.items() if self._path_of(added).is_file()]
        for student in students:
            if student in self._new_uploads:
                continue
            if other := _same_but_for_case(student, self._new_uploads):
                raise InputError(
                    f"{self._path_of(self._added[student])} was added for {student}, and the "
                    f"download has {other}. Move it out of the folder; to use it, add it under "
                    "another id."
                )
        if self.to_add:
            students.append(self.to_add.student)
        for student in students:
            no_work = Submission(student, ())
            if before := self.earlier.members.get(student):
                no_work = replace(no_work, name=before.listed.name, ids=before.listed.ids)
            self.submissions.setdefault(student, no_work)

    def _refuse_another_class(self) -> None:
        had = [student for student, each in self.earlier.members.items() if each.upload]
        lacking = [student for student in had if student not in self._new_uploads]
        if 2 * len(lacking) > len(had):
            raise InputError(
                f"This download lacks {len(lacking)} of the {len(had)} students in "
                f"{self.store.path}, such as {lacking[0]}. To add late work, give one student's "
                "file at a time. Give a section an --out of its own. If this is the whole class "
                "now, pass --replace-class."
            )

    def _join(self, submission: Submission) -> None:
        """Start from the last run's class, and put one student's file into it."""
        student, [(_, path)] = submission.student, submission.parts
        if not self.earlier.members and any(results_in(self.store.path)):
            raise InputError(f"{self.store.path / CLASS_LIST} is missing. {_GRADE_THE_DOWNLOAD}")
        if other := _same_but_for_case(student, [*self.earlier.members, *self._added]):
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
            self._new_uploads[student] = submission
        else:
            self._refuse_unless_an_answer(submission, path)
            self.to_add = submission
            if self.earlier.read_with not in ("", self._read_with):
                raise InputError(
                    f"{path}: the limits on attempts or on sizes have changed since the class "
                    f"was read. {_GRADE_THE_DOWNLOAD}"
                )
        for other, member in self.members.items():
            if not self.store.uploads.is_whole(member.listed):
                where = self.store.uploads.folder
                raise InputError(
                    f"{where}: the copy of {other}'s upload is damaged. {_GRADE_THE_DOWNLOAD}"
                )

    def _refuse_unless_an_answer(self, submission: Submission, path: Path) -> None:
        """Refuse a file that cannot be graded, or is named for the assignment and not a student."""
        out = self.store.path
        try:
            choose_work(submission, self.assignment)
        except NeedsAttention as problem:
            raise InputError(f"{path}: it cannot join the class in {out}. {problem}") from None
        is_known = submission.student in self.earlier.members
        if self.assignment.name in submission.student.lower() and not is_known:
            raise InputError(f"{path}: to add it to the class in {out}, name it ID{path.suffix}.")

    def _copy_uploads(self) -> None:
        for student, submission in self.submissions.items():
            if member := self.members.get(student):
                member.graded = member.upload
                continue
            listed, graded = self._copied_into_store(submission)
            upload = graded if student in self._new_uploads else ""
            self.members[student] = Member(listed, upload, graded=graded)
            self.submissions[student] = listed

    def _copied_into_store(self, submission: Submission) -> tuple[Submission, str]:
        """The submission with its files among the kept uploads, and its fingerprint."""
        return copied(submission, self.assignment.config.limits, self.store.uploads.keep)

    def _add(self, submission: Submission) -> None:
        """Copy the file to added/, beside any that it replaces, and record the decision."""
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
        with decisions.transaction():
            decisions.end([standing] if standing else [])
            decisions.make(added, student, upload)

    def _use_added_files(self) -> None:
        """Grade each added file in place of the upload, unless a new upload has come since."""
        decisions = self.store.decisions
        used, displaced, is_news = [], [], False
        for added in decisions.standing(FileAdded):
            student, copy = added.student, self._path_of(added)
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
            self.submissions[student], member.graded = self._copied_into_store(file)
            used.append(f"{student}: {added.what.file}")
        self._notice("Graded from a file that was added by hand (delete it to go back)", used)
        heading = "A new upload has taken the place of a file added by hand"
        self._notice(heading, displaced, needs_action=is_news)

    def _notice_unused_added_files(self) -> None:
        standing = self.store.decisions.standing(FileAdded)
        in_use = {Path(each.what.file).parent.name for each in standing}
        unused = []
        for path in sorted(self.store.path.glob("added/*")):
            if path.name in in_use or path.name.startswith("."):
                continue
            if path.is_file() or any(not p.name.startswith("replaced-") for p in path.iterdir()):
                unused.append(path.relative_to(self.store.path).as_posix())
        self._notice("In added/, but not in use (grade a file to add it, or delete it)", unused)

    def _notice(self, heading: str, items: list[str], needs_action: bool = False) -> None:
        if items:
            self.notices.append(Notice(heading, tuple(items), needs_action))


def _same_but_for_case(student: str, others: Iterable[str]) -> str:
    """An id that differs only in case. On Windows and macOS the two would share their files."""
    twins = (each for each in others if each != student and each.casefold() == student.casefold())
    return next(twins, "")
