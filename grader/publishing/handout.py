"""Makes the folder or zip that students get, from the assignment's public files."""

import zlib
from pathlib import Path

import msgspec

from grader.course.assignment import MANIFEST, PLOTS, SUPPORT, Assignment, Manifest
from grader.course.texts import trim_suite
from grader.diagnose.recorded import RECORDS, record_mistakes
from grader.errors import InputError
from grader.files import write_atomically
from grader.judge.suite import open_suite
from grader.privacy.checks import refuse_private_files
from grader.processes.pool import SandboxPool
from grader.publishing.answers import refuse_answers
from grader.publishing.bundle import engine_wheel, write_zip
from grader.publishing.handout_notebook import notebook_files
from grader.text import to_text

_PYTEST_INI = b"[pytest]\ntestpaths = test_public.py\n"


def write_handout(
    assignment: Assignment, out: Path, update: bool, pool: SandboxPool
) -> tuple[list[str], list[str]]:
    """Returns the names of its files, and of those left alone since somebody has worked on them.

    An `update` can be unzipped over a student's work, since its blank answer files are set aside.
    """
    refuse_private_files(assignment)
    refuse_answers(assignment, assignment.public_files, pool)
    files = _handout_files(assignment)
    if update:
        for name in _answer_files(assignment):
            files[f"{SUPPORT}/blank/{name}"] = files.pop(name)
    if out.suffix.lower() == ".zip":
        write_zip(out, files)
        return list(files), []
    return list(files), _write_folder(assignment, out, files)


def check_handout(assignment: Assignment, pool: SandboxPool) -> None:
    """Raises what would stop a handout being made, apart from the suites and the template."""
    refuse_private_files(assignment)
    notebook_files(assignment)
    others = {n: path for n, path in assignment.public_files.items() if path != assignment.template}
    refuse_answers(assignment, others, pool)


def _answer_files(assignment: Assignment) -> list[str]:
    """The files that students write in."""
    return [f"{assignment.name}.py", f"{assignment.name}.ipynb"]


def _write_folder(assignment: Assignment, out: Path, files: dict[str, bytes]) -> list[str]:
    """Writes over any earlier handout, and returns the edited answer files that it left alone."""
    shipped, answer_files = _shipped_before(assignment, out), _answer_files(assignment)

    def is_as_shipped(name: str) -> bool:
        return zlib.crc32((out / name).read_bytes()) == shipped.get(name)

    kept = [
        name
        for name in answer_files
        if name in files and (out / name).exists() and not is_as_shipped(name)
    ]
    # Remove what only the earlier handout had. Its manifest may have been edited, so a name that
    # could lead out of the folder is passed over.
    for name in shipped.keys() - files.keys() - set(answer_files):
        if (out / name).is_file() and is_as_shipped(name) and ".." not in name and name[0] != "/":
            (out / name).unlink()
    for name, content in files.items():
        if name not in kept:
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(out / name, content)
    return kept


def _shipped_before(assignment: Assignment, out: Path) -> dict[str, int]:
    """The checksums of the handout that is in `out`. Any other folder must be empty."""
    if not out.exists() or not any(out.iterdir()):
        return {}
    try:
        manifest = msgspec.json.decode((out / MANIFEST).read_bytes(), type=Manifest)
    except (OSError, msgspec.DecodeError):
        manifest = None
    if manifest is None or manifest.name != assignment.name:
        raise InputError(
            f"{out}: it is not empty, and not a handout of {assignment.name}. Choose another --out."
        )
    return manifest.shipped


def _handout_files(assignment: Assignment) -> dict[str, bytes]:
    public = {
        name: path.read_bytes() for name, path in assignment.public_files.items() if name != PLOTS
    }
    with open_suite(assignment) as opened:
        records = record_mistakes(opened)
    if assignment.config.dropped:
        suite = trim_suite(to_text(public.get("test_public.py", b"")), assignment.config)
        texts = {
            "README.md": assignment.readme_text,
            assignment.template.name: assignment.template_text,
            "test_public.py": suite,
        }
        public |= {name: text.encode() for name, text in texts.items() if name in public}
    wheel, content = engine_wheel()
    files = {
        **public,
        **notebook_files(assignment),
        "requirements.txt": f"./{SUPPORT}/{wheel}\n".encode(),
        "pytest.ini": _PYTEST_INI,
        f"{SUPPORT}/{wheel}": content,
        RECORDS: records,
    }
    shipped = {name: zlib.crc32(content) for name, content in files.items()}
    manifest = Manifest(
        assignment.name, assignment.revision, assignment.template_text, list(public), shipped
    )
    return {**files, MANIFEST: msgspec.json.format(msgspec.json.encode(manifest))}
