"""What a session needs of a sandbox's process, however that process was started."""

import os
import sys
from typing import NamedTuple, Protocol

from grader.confinement.routes import ENGINE, package_folders

# Each job has one core, so NumPy's libraries must not start a thread for every core.
ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# With these, the same code gives the same result on each run.
STEADY = {**ONE_THREAD, "PYTHONHASHSEED": "0"}


class Usage(NamedTuple):
    """What a sandbox has used so far."""

    cpu_seconds: float
    # The share of this moment that counts as the sandbox's own waiting, as in `sleep`. It is 0
    # while the sandbox runs, or only waits for a core.
    blocked: float
    peak_bytes: int = 0
    threads: int = 1
    scratch_bytes: float = 0


class Process(Protocol):
    """A running sandbox, as a stream of bytes in each direction."""

    # What it has printed, up to the limit.
    output: bytearray

    def send(self, data: bytes) -> None: ...

    def read(self, timeout: float, in_bulk: bool = False) -> bytes | None:
        """Some bytes of a reply; empty once the process has gone; None after the timeout.

        `in_bulk` says that several replies are due, so it may wait for them all.
        """

    def usage(self) -> Usage: ...

    def stop(self) -> int:
        """Kill it and return its exit status, which is negative for a signal."""

    def close(self) -> None:
        """Kill it without waiting."""


class Launcher(Protocol):
    """Starts one sandbox after another."""

    def new_folder(self) -> str:
        """An empty private folder, which is removed when its process ends."""

    def launch(self, folder: str, packages: list[str]) -> Process:
        """`packages` may be loaded beforehand, since the submission is about to import them."""

    def close(self) -> None: ...


def python_command(module: str, *flags: str) -> list[str]:
    """Run a sandbox module's `main` with Python's packages, and not the course, on its path."""
    code = (
        f"import sys; sys.path[0] = {str(ENGINE.parent)!r}; sys.path += {package_folders()!r};"
        f"import grader; del sys.path[0]; from grader.sandbox.{module} import main; main()"
    )
    return [sys.executable, *flags, "-X", "utf8", "-c", code]


def clean_environment() -> dict[str, str]:
    """The environment of a fork server. It holds none of the staff's own variables."""
    # Python may not start without these, and OpenBLAS computes wrongly on some processors.
    needed = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE")
    kept = {name: os.environ[name] for name in needed if name in os.environ}
    return {**kept, **STEADY}
