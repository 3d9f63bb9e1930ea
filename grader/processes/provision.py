"""What a sandbox starts with: the files in its folder, and the packages already imported."""

import os
import posixpath
import re
from contextlib import suppress
from pathlib import PurePosixPath

from grader.course.assignment import Assignment, is_module
from grader.course.imports import imports_in
from grader.submissions.definitions import without_docstrings
from grader.submissions.model import Work

# As a notebook has them, and as its export to a script does.
_PLOTTING_MAGIC = re.compile(r"(?m)^(?:%|get_ipython\(\)\.run_line_magic\(')(?:matplotlib|pylab)\b")
_ANY_MAGIC = re.compile(r"(?m)^(?:[%!]|get_ipython\(\)\.)")


def course_files(assignment: Assignment, work: Work) -> dict[str, bytes]:
    """The handout's files that go beside the student's, less any module that they handed in too."""
    parents = PurePosixPath(work.entry_point).parents
    return {
        name: content
        for name, content in assignment.data.items()
        if not (is_module(name) and any(str(parent / name) in work.files for parent in parents))
    }


def fill_folder(folder: str, work: Work, from_course: dict[str, bytes]) -> int:
    """Write the student's files and the course's into a folder. Returns the number of bytes."""
    home = posixpath.dirname(work.entry_point)
    data = {posixpath.join(home, name): content for name, content in from_course.items()}
    # The entry point is written first, so that no folder of the same name can keep it out.
    files = {work.entry_point: b"", **work.files, **data, work.entry_point: work.code}
    for name, content in files.items():
        path = os.path.join(folder, name)
        # An archive may hold both `a` and `a/b`.
        with suppress(FileExistsError, IsADirectoryError, NotADirectoryError):
            if "/" in name:
                os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as file:
                file.write(content)
    return sum(map(len, files.values()))


def packages_to_preload(code: bytes) -> list[str]:
    """The slow imports that this code is sure to make, so that its sandbox may start with them.

    The choice depends on the submission alone, and names only what its top level imports anyway.
    So its code meets the modules that it would in Python, alone or in a class of any size.
    """
    text = without_docstrings(code.decode(errors="replace"))
    imports = [each for each in imports_in(text) if each.is_top_level]
    packages = {each.package for each in imports}
    modules = {each.module for each in imports}
    modules |= {f"{each.module}.{name}" for each in imports for name in each.names}
    needed = {
        "pandas": "pandas" in packages,
        "matplotlib.pyplot": "matplotlib.pyplot" in modules or _PLOTTING_MAGIC.search(text),
        "grader.sandbox.load.shell": "IPython" in packages or _ANY_MAGIC.search(text),
    }
    return [module for module, is_needed in needed.items() if is_needed]
