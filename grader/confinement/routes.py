"""Which way of confining student code this machine offers, and what that code may read."""

import os
import site
import sys
import sysconfig
import tempfile
from collections.abc import Iterable
from enum import Enum
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from grader.course.config import Limits
from grader.errors import InputError

ENGINE = Path(__file__).resolve().parents[1]
# What Python and compiled packages need to read, outside their own folders.
_SYSTEM = """/lib /lib64 /usr/lib /usr/lib64 /etc/ld.so.cache /etc/localtime
    /dev/urandom /sys/devices/system/cpu"""
# What it takes to hand a folder to another user, become that user, and clear up after it.
_CAPABILITIES = {"CHOWN": 0, "DAC_OVERRIDE": 1, "KILL": 5, "SETGID": 6, "SETUID": 7, "CHROOT": 18}
# The user ids that sandboxes run as, where there is no Landlock. No account is likely to have one.
_FIRST_USER, _USERS = 20_000, 40_000


class Route(str, Enum):
    """How sandboxes are kept from the machine's files. docs/security.md describes each."""

    LANDLOCK = "landlock"
    USER = "user"
    NONE = "none"


def route_hiding(secrets: Iterable[Path], unconfined: bool = False) -> Route:
    """The route for students' code. Raises InputError if none would keep `secrets` from it."""
    route = _choose_route(unconfined)
    if route is not Route.NONE:
        _refuse_if_exposed(secrets)
    return route


def route_for_own_code() -> Route:
    """The route for the course's own code: as for students', or none if the machine has none."""
    try:
        return _choose_route(unconfined=False)
    except InputError:
        return Route.NONE


def _choose_route(unconfined: bool) -> Route:
    if unconfined:
        return Route.NONE
    if sys.platform == "linux":
        from grader.sandbox.confine.kernel import landlock_version

        if landlock_version():
            return Route.LANDLOCK
        if _may_change_user():
            return Route.USER
    raise InputError(
        "Student code cannot be confined here: that takes Linux with Landlock (5.13 or later), or "
        "root. Use WSL2 or a Linux container, or pass --unconfined for code that you trust."
    )


def confinement_settings(
    route: Route, limits: Limits, jail: Path | None, slot: int
) -> dict[str, object]:
    """The fields of `sandbox.confine.shut_in.Confinement`, for the sandboxes of one job."""
    return {
        "route": route.value,
        "readable": _readable_paths(),
        "jail": str(jail),
        # A user that owns nothing, and that differs from those of the jobs running beside this one.
        "user": _FIRST_USER + (os.getpid() * 64 + slot) % _USERS,
        "memory_bytes": limits.memory_mb << 20,
        "scratch_bytes": limits.scratch_mb << 20,
    }


def _may_change_user() -> bool:
    held = int(Path("/proc/self/status").read_text().partition("CapEff:")[2].split()[0], 16)
    return all(held >> bit & 1 for bit in _CAPABILITIES.values())


@cache
def package_folders() -> list[str]:
    """Where installed packages are. Not `sys.path`: an editable install puts the course on that."""
    folders = {*site.getsitepackages(), site.getusersitepackages()}
    for package in ("numpy", "pyseccomp"):
        if (spec := find_spec(package)) and spec.origin:
            home = Path(spec.origin).parent
            folders.add(str(home.parent if spec.submodule_search_locations else home))
    return [entry for entry in dict.fromkeys(sys.path) if entry in folders and os.path.isdir(entry)]


def python_folders() -> list[str]:
    """The folders that a sandbox's Python needs. The first holds the standard library."""
    # conda keeps the libraries of compiled modules beside the standard library.
    base = sysconfig.get_path("stdlib")
    own = os.path.dirname(base) if os.path.isdir(f"{sys.base_prefix}/conda-meta") else base
    compiled = [entry for entry in sys.path if entry.endswith("lib-dynload")]
    # conda has time zones of its own, and other Pythons use the system's.
    zones = (sysconfig.get_config_var("TZPATH") or "").split(os.pathsep)
    folders = (own, *compiled, *package_folders(), str(ENGINE), *zones, "/usr/share/zoneinfo")
    return [path for path in dict.fromkeys(folders) if os.path.isdir(path)]


def _readable_paths() -> list[str]:
    paths = [*python_folders(), *filter(os.path.exists, _SYSTEM.split())]
    return list(dict.fromkeys(map(os.path.realpath, paths)))


def _refuse_if_exposed(secrets: Iterable[Path]) -> None:
    """A sandbox may read all of Python's own folders, so no secret may lie inside one."""
    readable = _readable_paths()
    # Each sandbox's copy of its submission is in the temporary folder.
    for secret in (*secrets, Path(tempfile.gettempdir())):
        for folder in readable:
            if secret.resolve().is_relative_to(folder):
                raise InputError(
                    f"{secret}: student code must be able to read {folder}, so it could read "
                    "this too. Move it elsewhere."
                )
