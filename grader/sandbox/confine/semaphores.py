"""Gives `multiprocessing` locks that work in a sandbox, so that its thread pools do.

The real ones live in /dev/shm, which a sandbox may not touch. It cannot start a process either, so
locks between threads do all that those could.
"""

import _multiprocessing
import os
import threading

_RECURSIVE = 0


class _SemLock:
    """Has the interface of `_multiprocessing.SemLock`, and works between threads alone."""

    SEM_VALUE_MAX = 2**31 - 1
    handle, name = 0, None

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        self.kind, self.maxvalue = kind, maxvalue
        self._free, self._held, self._holder = value, 0, 0
        self._changed = threading.Condition()

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        with self._changed:
            if not (self.kind == _RECURSIVE and self._is_mine()):
                if not self._changed.wait_for(lambda: self._free, timeout if block else 0):
                    return False
                self._free -= 1
            self._held, self._holder = self._held + 1, threading.get_ident()
            return True

    def release(self) -> None:
        with self._changed:
            if self._free >= self.maxvalue:
                raise ValueError("semaphore or lock released too many times")
            self._held -= 1
            if self.kind != _RECURSIVE or not self._held:
                self._free += 1
                self._changed.notify()

    __enter__ = acquire

    def __exit__(self, *exception: object) -> None:
        self.release()

    def _count(self) -> int:
        return self._held

    def _is_mine(self) -> bool:
        return self._held > 0 and self._holder == threading.get_ident()

    def _get_value(self) -> int:
        return self._free

    def _is_zero(self) -> bool:
        return not self._free


def use_thread_locks() -> None:
    vars(_multiprocessing)["SemLock"] = _SemLock
    # joblib takes a working lock to mean that it can start processes. This setting makes it run its
    # jobs one after another instead.
    os.environ["JOBLIB_MULTIPROCESSING"] = "0"
