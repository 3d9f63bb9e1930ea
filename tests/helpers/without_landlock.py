"""Runs a command as in a container whose kernel has no Landlock.

    python without_landlock.py [--no-capabilities] COMMAND...

Root keeps only the capabilities that Docker gives by default, or none.
"""

import ctypes
import errno
import os
import sys

import pyseccomp as seccomp

_LANDLOCK_CALLS = (444, 445, 446)
_PR_CAPBSET_DROP = 24
_DOCKER_DEFAULT = {0, 1, 3, 4, 5, 6, 7, 8, 10, 13, 18, 27, 29, 31}


def main(command):
    kept = _DOCKER_DEFAULT
    if command[0] == "--no-capabilities":
        kept, command = set(), command[1:]
    # This fails, harmlessly, for a user who has none and for numbers that the kernel lacks.
    for capability in set(range(64)) - kept:
        ctypes.CDLL(None).prctl(_PR_CAPBSET_DROP, *map(ctypes.c_ulong, (capability, 0, 0, 0)))
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for call in _LANDLOCK_CALLS:
        rules.add_rule(seccomp.ERRNO(errno.ENOSYS), call)
    rules.load()
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
