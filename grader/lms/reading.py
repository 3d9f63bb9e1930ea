"""What a system's file uses to read its download: the format, the result, and shared rules."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache

from grader.course.assignment import Assignment
from grader.course.times import read_stamp
from grader.lms.entries import Entry
from grader.lms.gradebook import Gradebook, GradebookFormat, Row
from grader.lms.sampling import (
    Files,
    code_in,
    every_file,
    holds_answer,
    holds_code,
    is_answer,
    may_hold_code,
)
from grader.submissions.candidates import Candidate
from grader.submissions.model import Submission

# The flag for a group's work whose members are not known.
GROUP = "This looks like a group's work, and the download does not list its members."
_OVER_LIMIT = "Some work is past the limit on attempts, so the last counted attempt was graded."


@dataclass(frozen=True)
class DownloadFormat:
    """How to recognise and read one system's bulk download."""

    # What messages call the system.
    name: str
    # Whether a folder is the top of such a download.
    recognises: Callable[[Entry, Assignment], bool]
    # Adds each student's files in that folder to the reading. The rest are reported as unused.
    read: Callable[[Entry, "DownloadReading"], None]
    # The same system's gradebook, if it has one that can be filled in.
    gradebook: GradebookFormat | None = None
    # A file at the top of a zip which shows that the zip is one student's work, not a class's.
    one_student_marker: str = ""
    # Most systems leave out the next two. They are for one where only the gradebook reveals that a
    # submission is a group's. Each is called for every submission, from any system, so it must
    # first check the submission's kind of id.
    # Whether the submission's id is a group's, and so must not be matched with a student's row.
    has_group_id: Callable[[Gradebook, Submission], bool] | None = None
    # The flags for a group's work, given the row that gets its mark. Empty for one student's work.
    group_flags: Callable[[Gradebook, Submission, Row | None], tuple[str, ...]] | None = None


@dataclass
class DownloadReading:
    """Collects whose files are whose, while a system reads its download."""

    assignment: Assignment
    # Every id in the gradebook, if one was given. They settle names that can be read in two ways.
    roster_ids: Collection[str]
    # Each submission, still without `parts`, and its files, which may not be unpacked yet.
    found: list[tuple[Submission, Files]] = field(default_factory=list)
    # Why an entry is not graded, where the system says why.
    reasons: dict[Entry, str] = field(default_factory=dict)

    def add(self, submission: Submission, files: Files) -> None:
        self.found.append((submission, files))

    def skip(self, entry: Entry, reason: str) -> None:
        """Say why an entry is not graded, in words to follow its name: "is the index"."""
        self.reasons[entry] = reason

    def add_attempts(self, submission: Submission, attempts: dict[datetime, Files]) -> None:
        """Add a student's last work. An attempt without code is never late, and is not counted."""

        @cache
        def code_of(time: datetime) -> list[Candidate]:
            return code_in(attempts[time], self.assignment)

        @cache
        def has_code(time: datetime) -> bool:
            earlier = [file for each in attempts if each < time for file in code_of(each)]
            return holds_code(attempts[time], self.assignment, earlier)

        times = self._within_limit(attempts, has_code)
        files, flags = self._latest([attempts[time] for time in times])
        submission = replace(submission, time=times[0], flags=submission.flags + flags)
        if len(times) < len(attempts):
            submission = submission.with_flag(_OVER_LIMIT)
        if len(times) > 1 or self.assignment.config.late:
            if time := next(filter(has_code, times), None):
                submission = replace(submission, time=time)
            else:
                submission = replace(submission, time_doubt="No attempt in the download has code.")
        self.add(submission, files)

    def _within_limit(
        self, attempts: dict[datetime, Files], has_code: Callable[[datetime], bool]
    ) -> list[datetime]:
        """The times of the attempts that may be graded, newest first."""
        policy = self.assignment.config.attempts
        counted: list[datetime] = []
        free = []
        for time in sorted(attempts):
            if not (policy and has_code(time)):
                free.append(time)
            elif len(policy.used(counted, time)) < policy.limit:
                counted.append(time)
            else:
                for _, entry in attempts[time]:
                    self.skip(entry, "was handed in past the limit on attempts")
        return sorted(counted + free, reverse=True)

    def _latest(self, attempts: list[Files]) -> tuple[Files, tuple[str, ...]]:
        """The files to grade and any flags, from attempts given newest first.

        A later attempt may hold only the file that changed, so earlier files come along unless
        they have been replaced: by name, or by a newer answer that does not import them.
        """
        if len(attempts) == 1:
            return attempts[0], ()
        files, *earlier = map(every_file, attempts)
        kept = []
        for attempt in earlier:
            code = code_in(files, self.assignment)
            has_code = holds_code(files, self.assignment)
            answered = any(map(is_answer, code))
            imported = {f"{module}.py" for file in code for module in file.imports}
            later = {name.casefold(): (name, file) for name, file in files}
            for name, file in attempt:
                rival = answered and name.rpartition("/")[2] not in imported
                namesake = later.get(name.casefold())
                if namesake and not answered and self._would_displace(namesake, (name, file)):
                    files.remove(later.pop(name.casefold()))
                    self.skip(namesake[1], "holds no code, unlike an earlier file of its name")
                    namesake = None
                if namesake or (rival and self._may_be_answer(name, file)):
                    self.skip(file, "was replaced by a later attempt")
                else:
                    files.append((name, file))
                    # If the later attempts are only write-ups, using earlier code needs no flag.
                    if has_code and may_hold_code(name):
                        kept.append(name)
        if not kept:
            return files, ()
        names = ", ".join(list(dict.fromkeys(kept))[:5])
        return files, (f"The last attempt lacks {names}, so an earlier one's was used.",)

    def _may_be_answer(self, name: str, file: Entry) -> bool:
        return name.lower().endswith(".zip") or holds_answer([(name, file)], self.assignment)

    def _would_displace(self, later: tuple[str, Entry], earlier: tuple[str, Entry]) -> bool:
        """Whether a write-up has the name of earlier code, as when both are `work.zip`."""
        if holds_code([later], self.assignment, code_in([earlier], self.assignment)):
            return False
        return holds_code([earlier], self.assignment)


def shared_id_flags(student: str, id_: str) -> tuple[str, ...]:
    """The flag for a student whom `tell_apart` parted from another with their id."""
    if student == id_:
        return ()
    return (f"The download has the id {id_} under different names, which were graded apart.",)


def read_local_stamp(text: str, day_first: bool | None = None) -> datetime | None:
    """For a system that never writes a time zone: a text that seems to have one was misread."""
    time = read_stamp(text, day_first)
    return None if time and time.tzinfo else time


def mostly(entries: Iterable[Entry], fits: Callable[[Entry], object]) -> bool:
    """Whether at least half of the entries fit. A file that cannot be code never counts against."""
    fitting = others = 0
    for entry in entries:
        if fits(entry):
            fitting += 1
        elif entry.is_folder or may_hold_code(entry.name):
            others += 1
    return fitting >= max(others, 1)
