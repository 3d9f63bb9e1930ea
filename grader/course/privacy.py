"""Keeps the staff's files out of `assignments/`, which students and their code get to read."""

import os
from collections.abc import Iterable
from pathlib import Path

from grader.course.assignment import Assignment
from grader.errors import InputError


def refuse_if_public(assignment: Assignment, paths: Iterable[Path | None]) -> None:
    """Raises InputError for a path inside `assignments/`, by its own name or through a link."""
    folder = assignment.public.parent
    public = {folder.resolve(), *(each.resolve() for each in folder.iterdir() if each.is_dir())}
    linked = [each.resolve() for each in assignment.public_files.values() if each.is_symlink()]
    for path in filter(None, paths):
        real = path.resolve()
        spellings = real, Path(os.path.abspath(path))
        if any(each.is_relative_to(top) for each in spellings for top in public) or any(
            target.is_relative_to(real) for target in linked
        ):
            raise InputError(
                f"{path}: this is in {folder}, whose files go to students and to their code. "
                "Keep it somewhere else."
            )
