"""Finds the file that the staff mean by the path that they typed in an override."""

import posixpath
from collections.abc import Callable
from pathlib import PurePosixPath

from grader.causes import Problem
from grader.errors import NeedsAttention
from grader.submissions.model import Submission
from grader.submissions.unpack import composed
from grader.text import first_of


def named_by_staff(submission: Submission, names: list[str]) -> list[str]:
    """The file that `chosen` means, or all the files in the folder or the zip that it means."""
    wanted = posixpath.normpath(composed(submission.chosen.strip()).replace("\\", "/"))
    if wanted in names:
        return [wanted]
    places = dict(submission.places)
    # Case is ignored only if nothing matches with it.
    for fold in (str, str.casefold):
        if found := [name for name in names if _is_meant(name, wanted, places, fold)]:
            return found
    raise NeedsAttention(
        Problem.WRONG_FILE_IN_OVERRIDES,
        f"The overrides say to grade {submission.chosen}, which is not among its files: "
        f"{first_of(names, 20) or 'it has none'}.",
    )


def _is_meant(name: str, wanted: str, places: dict[str, str], fold: Callable[[str], str]) -> bool:
    """Whether the path that the staff typed leads to this file, or to a folder or zip around it.

    They may type the end of its path as our messages give it, or as the download has it.
    """
    own_paths = [name, *map(str, PurePosixPath(name).parents[:-1])]
    download_paths = [
        posixpath.join(places[part], path[len(part) :].lstrip("/")).rstrip("/")
        for part in [*own_paths, ""]
        if part in places
        for path in [*own_paths, ""]
        if len(path) >= len(part)
    ]

    def ends_with(path: str, end: str) -> bool:
        return fold(f"/{path}").endswith(fold(f"/{end}"))

    if any(ends_with(path, wanted) for path in own_paths):
        return True
    # Only a path in the download may be typed with more before it. Otherwise an earlier attempt's
    # folder and file would be taken for the last attempt's file of the same name.
    return any(ends_with(f"/{path}", wanted) or ends_with(wanted, path) for path in download_paths)
