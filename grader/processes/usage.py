"""Measures what a sandbox is using, from outside it, through /proc."""

import math
import os
import re
import stat
from contextlib import suppress

from grader.processes.launcher import Usage
from grader.sandbox.confine.kernel import use_files_as

_TICKS = os.sysconf("SC_CLK_TCK")
# How much of the time in each state of a thread is charged as waiting; in any other, all of it.
# R is running or ready to run. D is waiting for the disk, which is mostly not the student's doing,
# but is charged a little so that an endless loop of writes runs out of time.
_BLOCKED = {"R": 0.0, "D": 0.2}
# The longest list of mapped files that is read: several times what the usual libraries need.
_MAX_MAPS_BYTES = 2 << 20
# A deleted file that is mapped but not open has no size that we may read. Python keeps a mapped
# file open, so honest code shows one only by closing it while we look.
_MAX_UNSIZED = 2
_MEMORY = re.compile(rb"\nVm(?:HWM|RSS):\s*(\d+)")


def _stat(path: str) -> list[str]:
    with open(path, "rb", buffering=0) as file:
        return file.read(4096).rpartition(b")")[2].decode().split()


def measure(pid: int, folder: str, files: int) -> Usage:
    """`files` is how many files a submission may have. A process that has gone uses nothing."""
    task = f"/proc/{pid}"
    try:
        fields = _stat(f"{task}/stat")
        states, threads = {task: fields[0]}, int(fields[17])
        if threads > 1:
            for name in os.listdir(f"{task}/task")[:200]:
                with suppress(OSError, IndexError):
                    states[f"{task}/task/{name}"] = _stat(f"{task}/task/{name}/stat")[0]
    except OSError:
        return Usage(0, 1)
    # The first thread may end before the others, and then /proc shows no memory or files for it.
    task = next((path for path, state in states.items() if state not in "ZX"), task)
    return Usage(
        cpu_seconds=(int(fields[11]) + int(fields[12])) / _TICKS,
        blocked=min(_BLOCKED.get(state, 1.0) for state in states.values()),
        peak_bytes=peak_bytes(task),
        threads=threads,
        scratch_bytes=_folder_bytes(folder, 2 * files + 1000) + _deleted_bytes(task, folder),
    )


def peak_bytes(task: str) -> int:
    """The most memory that it has held. On a kernel that keeps no peak, what it holds now."""
    with suppress(OSError), open(f"{task}/status", "rb", buffering=0) as file:
        return max(map(int, _MEMORY.findall(file.read(8192))), default=0) << 10
    return 0


def _folder_bytes(folder: str, most: int) -> float:
    """The size of all in the folder. Infinite if it has over `most` entries, or cannot be read."""
    total, waiting = 0, [folder]
    while waiting:
        try:
            with os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    if (most := most - 1) < 0:
                        return math.inf
                    total += entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return math.inf
    return total


def _deleted_bytes(task: str, folder: str) -> float:
    """Files that have no name, but take room because the sandbox has them open or mapped."""
    with suppress(OSError):
        try:
            return _held_bytes(task, folder)
        except PermissionError:
            # Root in a container lacks CAP_SYS_PTRACE, and may look only as the sandbox's user.
            from concurrent.futures import ThreadPoolExecutor

            user = os.stat(folder).st_uid
            with ThreadPoolExecutor(1, initializer=use_files_as, initargs=(user,)) as thread:
                return thread.submit(_held_bytes, task, folder).result()
    return 0


def _held_bytes(task: str, folder: str) -> float:
    with open(f"{task}/maps", "rb") as file:
        maps = file.read(_MAX_MAPS_BYTES)
    sizes = {}
    for name in os.listdir(f"{task}/fd"):
        with suppress(FileNotFoundError):
            status = os.stat(f"{task}/fd/{name}")
            if stat.S_ISREG(status.st_mode) and not status.st_nlink:
                sizes[status.st_ino] = status.st_size
    inside = os.fsencode(f"/{os.path.basename(folder)}/")
    lines = maps.split(b"\n")[:-1] if inside in maps else []
    mapped = {int(x.split()[4]) for x in lines if inside in x and x.endswith(b" (deleted)")}
    if len(maps) == _MAX_MAPS_BYTES or len(mapped - sizes.keys()) > _MAX_UNSIZED:
        return math.inf
    return sum(sizes.values())
