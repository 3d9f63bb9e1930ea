"""Runs tasks in forks of this process, so that nothing one task does can reach the next."""

import gc
import os
import selectors
import signal
import struct
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NoReturn, TypeVar

from grader.running.machine import CAN_FORK

_T = TypeVar("_T")
_LENGTH = struct.Struct("<Q")


@dataclass
class _Fork:
    pid: int
    slot: int
    index: int
    results: int
    data: bytearray = field(default_factory=bytearray)

    def result(self) -> bytes | None:
        """None until all of it has come."""
        (size,) = _LENGTH.unpack_from(self.data[: _LENGTH.size].ljust(_LENGTH.size))
        return bytes(self.data[_LENGTH.size :]) if len(self.data) == _LENGTH.size + size else None

    def end(self) -> None:
        os.kill(self.pid, signal.SIGKILL)
        os.close(self.results)


def in_forks(
    tasks: Sequence[_T], jobs: int, work: Callable[[_T, int], bytes], cpu_seconds: float
) -> Iterator[tuple[_T, int, bytes | None]]:
    """Yield (task, slot, `work(task, slot)`) as each ends, with None for one that died.

    Each task gets a new fork. A slot is not used again until its result has been taken.
    """
    if not CAN_FORK:
        yield from ((task, 0, work(task, 0)) for task in tasks)
        return

    free, waiting = list(range(jobs)), iter(range(len(tasks)))
    ended: list[int] = []
    # A collection in a fork would write to every object, and so copy every page.
    gc.freeze()
    with selectors.PollSelector() as running:
        try:
            while True:
                while free and (index := next(waiting, None)) is not None:
                    slot = free.pop()
                    pid, results = _start(partial(work, tasks[index], slot), cpu_seconds)
                    running.register(
                        results, selectors.EVENT_READ, _Fork(pid, slot, index, results)
                    )
                if not running.get_map():
                    return
                for key, _ in running.select():
                    fork = key.data
                    fork.data += (chunk := os.read(fork.results, 1 << 16))
                    if (result := fork.result()) is None and chunk:
                        continue
                    running.unregister(fork.results)
                    fork.end()
                    free.append(fork.slot)
                    # Its memory is still being freed; there is no need to wait for that.
                    ended = [p for p in [*ended, fork.pid] if not os.waitpid(p, os.WNOHANG)[0]]
                    yield tasks[fork.index], fork.slot, result
        finally:
            for key in running.get_map().values():
                key.data.end()
                ended.append(key.data.pid)
            for pid in ended:
                os.waitpid(pid, 0)


def _start(work: Callable[[], bytes], cpu_seconds: float) -> tuple[int, int]:
    """Returns the fork's process id, and the pipe on which its result will come."""
    from grader.sandbox.kernel import die_with

    def child() -> NoReturn:
        try:
            die_with(parent)
            # So that a reply does not make its judge take the core from the sandbox that sent it.
            with suppress(OSError):
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            _limit(cpu_seconds)
            result = work()
            with open(their_results, "wb") as pipe:
                pipe.write(_LENGTH.pack(len(result)) + result)
        finally:
            os._exit(0)

    parent, (results, their_results) = os.getpid(), os.pipe()
    if not (pid := os.fork()):
        child()
    os.close(their_results)
    return pid, results


def _limit(cpu_seconds: float) -> None:
    """So that a suite which never ends is a fault, and not a class that never ends."""
    import resource

    for kind, limit in (
        (resource.RLIMIT_CPU, int(time.process_time() + cpu_seconds) + 1),
        (resource.RLIMIT_CORE, 0),
    ):
        if resource.getrlimit(kind)[1] == resource.RLIM_INFINITY:
            resource.setrlimit(kind, (limit, resource.RLIM_INFINITY))
