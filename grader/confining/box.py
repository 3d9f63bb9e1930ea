"""The files that a sandbox finds in its folder."""

import os
import posixpath
from contextlib import suppress
from pathlib import PurePosixPath

from grader.course.assignment import Assignment, is_module
from grader.finding.submission import Work


def course_files(assignment: Assignment, work: Work) -> dict[str, bytes]:
    """The handout's files, beside the student's. A module that they handed in is theirs."""
    folders = PurePosixPath(work.path).parents
    return {
        name: content
        for name, content in assignment.data.items()
        if not (is_module(name) and any(str(folder / name) in work.files for folder in folders))
    }


def fill(box: str, work: Work, from_course: dict[str, bytes]) -> int:
    """Returns the number of bytes written."""
    home = posixpath.dirname(work.path)
    data = {posixpath.join(home, name): content for name, content in from_course.items()}
    # The code first, so that no clash of names can keep it out.
    files = {work.path: b"", **work.files, **data, work.path: work.code}
    for name, content in files.items():
        path = os.path.join(box, name)
        # An archive may hold both `a` and `a/b`.
        with suppress(FileExistsError, IsADirectoryError, NotADirectoryError):
            if "/" in name:
                os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as file:
                file.write(content)
    return sum(map(len, files.values()))
