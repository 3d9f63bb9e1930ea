"""Decides who has to be graded: everyone with no stored result for this work, suite and engine."""

import sys
from importlib.metadata import version

from grader.confinement.routes import ENGINE, Route
from grader.course.assignment import Assignment, digest, visible_files
from grader.errors import InputError
from grader.intake.take_in import Intake
from grader.results import Basis, Notice, chosen_file
from grader.store.store import Store
from grader.store.suite_reads import packages_fingerprint
from grader.submissions.fingerprint import fingerprint
from grader.submissions.model import Submission


def find_pending(
    assignment: Assignment, intake: Intake, store: Store, suite: str, route: Route, fresh: bool
) -> list[Submission]:
    """Set each student's `result_key`, and return the submissions that have no result under it.

    `suite` is the suite's fingerprint. With `fresh`, every stored result is dropped first.
    """
    members, shared = (
        intake.class_list.members,
        (_engine_fingerprint(route), packages_fingerprint()),
    )
    for student, submission in intake.submissions.items():
        work = members[student].graded
        if submission.chosen:
            work = fingerprint(submission, assignment.config.limits)
        members[student].result_key = Basis(work, suite, *shared)
    _keep_format_1_marks(intake, store, suite, fresh)
    if fresh:
        # Clear them first, or a run that is stopped would leave a mix of old and new results.
        store.cache.clear()
    return [
        submission
        for student, submission in intake.submissions.items()
        if not store.cache.has(student, members[student].result_key)
    ]


def _engine_fingerprint(route: Route) -> str:
    """It names the route too, since a mark got unconfined must not pass for a confined one."""
    python = ".".join(map(str, sys.version_info[:2]))
    code = digest(visible_files(ENGINE))[:12]
    return f"{code} python {python} numpy {version('numpy')} {route.value}"


def _keep_format_1_marks(intake: Intake, store: Store, suite: str, fresh: bool) -> None:
    """Keep the first release's marks, or stop: it saved no uploads from which to regrade them."""
    kept = 0
    for student, member in intake.class_list.members.items():
        if not member.basis or member.graded != member.upload:
            continue
        result = store.result_of(student)
        still_stands = (
            member.basis.suite == suite
            and member.graded == intake.earlier.members[student].graded
            and intake.submissions[student].chosen
            == chosen_file(result.overrides if result else ())
            and store.cache.has(student, member.basis)
        )
        if fresh or not still_stands:
            raise InputError(
                f"{store.path}: {student} has to be graded again, but an earlier release "
                "kept no copy of their upload. Your file is kept: grade the whole download now."
            )
        member.result_key = member.basis
        kept += 1
    if kept:
        heading = (
            f"{kept} marks are an earlier release's, which kept no uploads. Grade the "
            "whole download once to bring them up to date"
        )
        intake.class_list.notices.append(Notice(heading))
