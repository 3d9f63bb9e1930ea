"""Builds a root folder that holds only Python and its packages, for machines without Landlock.

Files are hard links, so it is quick to make and takes no room. Folders are made anew and open to
all, so it works even if Python is installed where only root can enter. The permissions of the
originals are never changed.
"""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from grader.confinement.routes import python_folders

# What compiled packages may expect of the system (the manylinux list), and what the standard
# library's compiled modules link to.
_LIBRARIES = """libc libm libmvec libdl librt libutil libpthread libresolv libnsl libgcc_s libstdc++
    libatomic libgomp libgfortran libquadmath libz libbz2 liblzma libzstd libssl libcrypto libcrypt
    libffi libexpat libsqlite3 libuuid libmpdec libreadline libtinfo libncursesw"""
# The folders of the standard library that are left out. Packages that are in use are mirrored
# separately.
_UNUSED = {"test", "idlelib", "site-packages", "ensurepip"}


def build_jail(jail: Path) -> None:
    previous = os.umask(0o022)
    try:
        jail.mkdir(exist_ok=True)
        jail.chmod(0o755)
        for index, folder in enumerate(python_folders()):
            _mirror(folder, str(jail), skip=_UNUSED if index == 0 else set())
        for path in _system_files():
            os.makedirs(f"{jail}{os.path.dirname(path)}", exist_ok=True)
            _link(path, f"{jail}{path}")
        (jail / "dev").mkdir(exist_ok=True)
        # Not every container may make devices, and few programs need these two.
        with suppress(OSError):
            for name, minor in (("null", 3), ("urandom", 9)):
                os.mknod(jail / "dev" / name, stat.S_IFCHR, os.makedev(1, minor))
                (jail / "dev" / name).chmod(0o666)
    finally:
        os.umask(previous)


def _system_files() -> Iterator[str]:
    wanted = set(_LIBRARIES.split())
    libc = next(
        line.split()[-1]
        for line in Path("/proc/self/maps").read_text().splitlines()
        if "/libc.so" in line or "/libc-" in line or "/ld-musl" in line
    )
    folder = os.path.dirname(libc)
    # The dynamic loader's cache may know the folder with or without /usr.
    for alias in {folder, folder.removeprefix("/usr"), "/usr" + folder.removeprefix("/usr")}:
        if os.path.isdir(alias):
            yield from (
                f"{alias}/{n}" for n in os.listdir(alias) if n.partition(".so.")[0] in wanted
            )
    yield from filter(os.path.exists, ["/etc/ld.so.cache"])


def _mirror(folder: str, jail: str, skip: set[str]) -> None:
    os.makedirs(jail + folder, exist_ok=True)
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                if entry.name not in skip:
                    _mirror(entry.path, jail, set())
            elif entry.is_file():
                _link(entry.path, jail + entry.path)


def _link(source: str, target: str) -> None:
    """Hard-link a file into the jail, or copy it where a link is unsafe or impossible."""
    if os.path.islink(source):
        source = os.path.realpath(source)
    # A link has the original's permissions, so other users must be able to read that, and unable to
    # write it.
    if os.stat(source).st_mode & (stat.S_IROTH | stat.S_IWOTH) == stat.S_IROTH:
        try:
            os.link(source, target)
        except FileExistsError:
            return
        except OSError:
            pass  # another file system
        else:
            return
    if not os.path.exists(target):
        shutil.copyfile(source, target)
