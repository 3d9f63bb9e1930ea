"""Finds the packages that an assignment allows and this machine lacks.

Code that fails for want of one is not wrong, so it gets advice on what to install, and no mark.
"""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec

from grader.course.assignment import PLOTS, Assignment
from grader.course.config import Config
from grader.course.imports import imported_packages
from grader.errors import GraderFault


class PackagesAbsent(GraderFault):
    """Stops work that needs an allowed package which is not installed, and says what to install."""

    def __init__(self, packages: Iterable[str]) -> None:
        names = list(packages)
        super().__init__(
            f"The assignment allows {', '.join(names)}, which this machine lacks. "
            f"Run `pip install {' '.join(names)}` and try again."
        )


def absent_packages(config: Config) -> dict[str, str]:
    """The allowed packages that are not installed: each one's name in an import, and for pip."""
    return {
        name: package
        for name, package in config.importable.items()
        if not find_spec(name) and not _is_installed(package)
    }


def _is_installed(package: str) -> bool:
    """Asks by pip's name, since a package such as PyYAML is imported under another."""
    from importlib.metadata import distributions

    return any(distributions(name=package.partition("==")[0]))


def _imports(sources: Iterable[bytes]) -> set[str]:
    return {name for each in sources for name in imported_packages(each.decode(errors="replace"))}


def check_imports(config: Config, sources: Iterable[bytes]) -> None:
    """Raises PackagesAbsent if this code, which has failed, imports an absent package."""
    if absent := absent_packages(config):
        imported = _imports(sources)
        if needed := [package for name, package in absent.items() if name in imported]:
            raise PackagesAbsent(needed)


def check_failed_import(config: Config, files: Mapping[str, bytes]) -> None:
    """For code in which an import failed: raises PackagesAbsent if an absent package may be why.

    It returns if the fault is the code's own, as when it imports a package that is not allowed.
    """
    if not (absent := absent_packages(config)):
        return
    sources = [source for name, source in files.items() if name.endswith(".py")]
    check_imports(config, sources)
    own = {part.removesuffix(".py") for name in files for part in name.split("/")}
    imported = _imports(sources) - own
    libraries = imported - {"numpy", *sys.stdlib_module_names}
    # If all that the code imports is installed, a library may have needed the absent package, as
    # pandas may need SciPy, or the code may have imported it by a name in a string. NumPy and the
    # standard library need no package, so with those alone it is a slip like `import numpy.inv`.
    by_name = any(b"__import__" in each or b"import_module" in each for each in sources)
    if (libraries or by_name) and all(name in sys.modules or find_spec(name) for name in imported):
        raise PackagesAbsent(absent.values())


def check_mistakes_imports(assignment: Assignment) -> None:
    """`check_failed_import` for a known mistake, which may have called any of the staff's code."""
    paths = [path for path in assignment.staff_files.values() if path.suffix == ".py"]
    check_failed_import(assignment.config, {path.name: path.read_bytes() for path in paths})


@contextmanager
def blaming_absent_packages(assignment: Assignment) -> Iterator[None]:
    """If the staff's code fails in this block while a package is absent, say what to install."""
    try:
        yield
    except PackagesAbsent:
        raise
    except GraderFault as fault:
        paths = {*assignment.staff_files.values(), *assignment.public_files.values()}
        paths -= {assignment.template, assignment.public / PLOTS}
        check_imports(assignment.config, (p.read_bytes() for p in paths if p.suffix == ".py"))
        if absent := absent_packages(assignment.config):
            raise GraderFault(f"{fault} {PackagesAbsent(absent.values())}") from None
        raise
