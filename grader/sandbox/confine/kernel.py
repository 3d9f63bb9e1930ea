"""The few Linux calls that Python does not wrap.

Landlock is three system calls with a stable interface. Calling them here costs a sandbox no import
and leaves no pinned package between the grader and a new kernel.
"""

import ctypes
import os
import struct
from collections.abc import Iterable
from typing import Any

_libc = ctypes.CDLL(None, use_errno=True)
_syscall, _prctl, _capset = _libc.syscall, _libc.prctl, _libc.capset

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 4, 22, 38
_SIGKILL = 9

_WRITE_FILE, _READ_FILE, _READ_DIR = 1 << 1, 1 << 2, 1 << 3
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_FILE = 1 << 4, 1 << 5, 1 << 7, 1 << 8
_REFER, _TRUNCATE = 1 << 13, 1 << 14
_FOR_FILES = _READ_FILE | _WRITE_FILE | _TRUNCATE
_READ = _READ_FILE | _READ_DIR
_WRITE = _READ | _FOR_FILES | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _REFER
# How many rights over files each version of Landlock knows. Later versions know at least 16.
_RIGHTS = {1: 13, 2: 14, 3: 15, 4: 15}


def _call(function: Any, *args: int | bytes) -> int:
    result = function(*(ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in args))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return int(result)


def landlock_version() -> int:
    """0 where the kernel, or the container around us, does not offer Landlock."""
    try:
        return _call(_syscall, _CREATE_RULESET, 0, 0, 1)
    except OSError:
        return 0


def restrict_files(readable: Iterable[str], writable: Iterable[str]) -> None:
    """With Landlock, refuse this process every file that is not at or under one of these paths."""
    handled = (1 << _RIGHTS.get(landlock_version(), 16)) - 1
    ruleset = _call(_syscall, _CREATE_RULESET, struct.pack("Q", handled), 8, 0)
    for paths, rights in ((readable, _READ), (writable, _WRITE)):
        for path in paths:
            allowed = handled & (rights if os.path.isdir(path) else rights & _FOR_FILES)
            beneath = os.open(path, os.O_PATH)
            _call(_syscall, _ADD_RULE, ruleset, 1, struct.pack("=Qi", allowed, beneath), 0)
            os.close(beneath)
    _call(_syscall, _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def forbid_new_privileges() -> None:
    _call(_prctl, _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)


def drop_capabilities() -> None:
    _call(_capset, struct.pack("Ii", 0x20080522, 0), bytes(24))


def filter_system_calls(program: bytes) -> None:
    """Install a compiled seccomp filter. It cannot be taken off again."""
    buffer = ctypes.create_string_buffer(program, len(program))
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(buffer))
    _call(_prctl, _PR_SET_SECCOMP, 2, header, 0, 0)


def stay_inspectable() -> None:
    """Let the judge go on measuring this process in /proc, which a change of user prevents."""
    _call(_prctl, _PR_SET_DUMPABLE, 1, 0, 0, 0)


def use_files_as(user: int) -> None:
    """Make this thread alone open files as another user.

    That undoes the thread's `die_with`, so call it in a thread that was started for the purpose.
    """
    _libc.setfsgid(user)
    _libc.setfsuid(user)


def die_with(parent: int) -> None:
    """Be killed when the parent ends. A change of user clears this, so call it after one."""
    _call(_prctl, _PR_SET_PDEATHSIG, _SIGKILL, 0, 0, 0)
    if os.getppid() != parent:
        os._exit(1)
