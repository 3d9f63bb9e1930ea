"""Packages that an assignment allows and this machine lacks. Code that needs one is not wrong."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec

from grader.course.assignment import PLOTS, Assignment
from grader.course.config import Config
from grader.course.imports import imported_packages
from grader.errors import GraderFault


class PackagesAbsent(GraderFault):
    """Its message says what to install."""

    def __init__(self, packages: Iterable[str]) -> None:
        names = list(packages)
        super().__init__(
            f"The assignment allows {', '.join(names)}, which this machine lacks. "
            f"Run `pip install {' '.join(names)}` and try again."
        )


def absent_packages(config: Config) -> dict[str, str]:
    """From each one's name in an import to its name for pip."""
    return {
        name: package
        for name, package in config.importable.items()
        if not find_spec(name) and not _is_installed(package)
    }


def _is_installed(package: str) -> bool:
    """For a package such as PyYAML, which is imported under another name."""
    from importlib.metadata import distributions

    return any(distributions(name=package.partition("==")[0]))


def _imports(sources: Iterable[bytes]) -> set[str]:
    return {name for each in sources for name in imported_packages(each.decode(errors="replace"))}


def check_imports(config: Config, sources: Iterable[bytes]) -> None:
    """For code that has failed. Raises PackagesAbsent if it imports such a package."""
    if absent := absent_packages(config):
        imported = _imports(sources)
        if needed := [package for name, package in absent.items() if name in imported]:
            raise PackagesAbsent(needed)


def check_failed_import(config: Config, files: Mapping[str, bytes]) -> None:
    """For code that lacked some package. Raises PackagesAbsent unless that was not allowed."""
    if not (absent := absent_packages(config)):
        return
    sources = [source for name, source in files.items() if name.endswith(".py")]
    check_imports(config, sources)
    own = {part.removesuffix(".py") for name in files for part in name.split("/")}
    imported = _imports(sources) - own
    libraries = imported - {"numpy", *sys.stdlib_module_names}
    # All that it imports is here, so a library wanted the package, as pandas may want SciPy.
    # NumPy and Python itself want none: with those alone, it is a slip like `import numpy.inv`.
    by_name = any(b"__import__" in each or b"import_module" in each for each in sources)
    if (libraries or by_name) and all(name in sys.modules or find_spec(name) for name in imported):
        raise PackagesAbsent(absent.values())


def check_mistakes_imports(assignment: Assignment) -> None:
    """For a known mistake that lacked some package. It may have called the reference."""
    paths = [path for path in assignment.staff_files.values() if path.suffix == ".py"]
    check_failed_import(assignment.config, {path.name: path.read_bytes() for path in paths})


@contextmanager
def blaming_absent_packages(assignment: Assignment) -> Iterator[None]:
    """Says what to install, where that may be why a suite, the reference or a mistake fails."""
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
