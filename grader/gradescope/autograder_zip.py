"""Makes the autograder zip that the staff upload to Gradescope."""

import json
import re
from importlib.metadata import PackageNotFoundError, metadata
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from grader.course.assignment import Assignment
from grader.course.config import Config
from grader.gradescope.results_json import unfinished
from grader.publishing.bundle import course_files, engine_wheel, write_zip

_FILES = Path(__file__).with_name("files")
_SCRIPTS = ("setup.sh", "run_autograder")
# That of Gradescope's default image, Ubuntu 22.04.
_DEFAULT_PYTHON = "3.10.12"


def write_gradescope_zip(assignment: Assignment, out: Path) -> list[str]:
    """Returns what the instructor should know before uploading."""
    # Read as text, so that a checkout with CRLF line ends still gives scripts that run.
    texts = {path.name: path.read_text(encoding="utf-8") for path in sorted(_FILES.iterdir())}
    warnings = _add_packages(texts, assignment.config.packages)
    wheel, content = engine_wheel()
    files = {name: text.encode() for name, text in texts.items()}
    files |= {wheel: content, "unfinished.json": json.dumps(unfinished()).encode()}
    files |= course_files(assignment)
    write_zip(out, files, executable=_SCRIPTS)
    return warnings + _container_warnings(assignment.config)


def _container_warnings(config: Config) -> list[str]:
    """Where the assignment's limits allow more than Gradescope's time-out or default memory."""
    warnings = []
    # At worst every question runs out of time, and one that uses others does so a second time, when
    # errors are carried forward. The container's half a CPU then doubles it all.
    runs = sum(2 if question.uses else 1 for question in config.questions.values())
    minutes = (runs * config.limits.seconds + config.limits.load_seconds) * 2 / 60
    if minutes > 0.8 * config.gradescope.timeout_minutes:
        warnings.append(
            f"A submission that loops everywhere could take {minutes:.0f} minutes. Raise the "
            "time-out on Gradescope, and gradescope.timeout_minutes with it."
        )
    if config.limits.memory_mb > 512:
        warnings.append("memory_mb is over 512, so choose a container larger than the default.")
    return warnings


def _add_packages(texts: dict[str, str], packages: tuple[str, ...]) -> list[str]:
    """Adds the assignment's packages to `requirements.txt`, and warns of any left unpinned.

    The author's own pin comes first, then ours in `files/`, then the version installed here.
    """
    warnings = []
    for package in packages:
        name = str(canonicalize_name(package.partition("==")[0]))
        pin_lines = re.compile(rf"(?im)^{name.replace('-', '[-_.]')}==.*\n")
        # A package has several lines where no one version has wheels for every Python.
        tried = "".join(pin_lines.findall(texts["requirements.txt"] + texts["constraints.txt"]))
        pin = package if "==" in package else tried.strip() or _installed_pin(name)
        if pin is None:
            warnings.append(f"{package} is not pinned. Under `packages`, write {package}==VERSION.")
        for file in ("requirements.txt", "constraints.txt"):
            texts[file] = pin_lines.sub("", texts[file])
        texts["requirements.txt"] += f"{pin or package}\n"
    return warnings


def _installed_pin(name: str) -> str | None:
    """A pin of the version installed here, if the default image's Python can run it."""
    try:
        found = metadata(name)
    except PackageNotFoundError:
        return None
    pythons = SpecifierSet((found.get_all("Requires-Python") or [""])[0])
    return f"{name}=={found['Version']}" if _DEFAULT_PYTHON in pythons else None
