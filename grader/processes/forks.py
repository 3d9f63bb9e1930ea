"""Runs each task in a new fork of this process, so that nothing one task does reaches the next.

The standard library's workers cannot serve. `Pool` hangs when one is killed, `ProcessPoolExecutor`
will not use a new fork for each task, and `Process` changes what a suite sees: it closes
`sys.stdin` and fixes the start method of `multiprocessing`.
"""

import gc
import os
import signal
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, NoReturn, TypeVar

from grader.processes.pool import CAN_FORK

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


def in_forks(
    tasks: Sequence[_Task], jobs: int, work: Callable[[_Task, int], _Result], cpu_seconds: float
) -> Generator[tuple[_Task, int, _Result | None], None, None]:
    """Yield (task, slot, `work(task, slot)`) as each ends, with None for one that died.

    The slot is a number below `jobs` that no other running task has. It is not used again until
    the caller has taken this result. Results are pickled, so `work` must be our own code.
    """
    if not CAN_FORK:
        yield from ((task, 0, work(task, 0)) for task in tasks)
        return
    free, waiting = list(range(jobs)), deque(tasks)
    # The task, its slot and its fork's process id, by the pipe on which its result will come.
    running: dict[Any, tuple[_Task, int, int]] = {}
    # A fork that was killed takes a moment to end, and is not waited for until then.
    killed: list[int] = []
    # Garbage collection in a fork would write to every object, and so copy every page of memory.
    gc.freeze()
    try:
        while waiting or running:
            while free and waiting:
                task, slot = waiting.popleft(), free.pop()
                receiver, pid = _start(partial(work, task, slot), cpu_seconds)
                running[receiver] = task, slot, pid
            for ready in wait(running):
                result = _receive(ready)
                task, slot, pid = running.pop(ready)
                os.kill(pid, signal.SIGKILL)
                killed = [each for each in [*killed, pid] if not os.waitpid(each, os.WNOHANG)[0]]
                free.append(slot)
                yield task, slot, result
    finally:
        for _, _, pid in running.values():
            os.kill(pid, signal.SIGKILL)
            killed.append(pid)
        for pid in killed:
            # Ctrl+C may have come just after this one was waited for.
            with suppress(ChildProcessError):
                os.waitpid(pid, 0)


def _start(work: Callable[[], object], cpu_seconds: float) -> tuple[Connection, int]:
    """Fork. Returns the pipe on which the result will come, and the fork's process id."""
    parent, (receiver, sender) = os.getpid(), Pipe(duplex=False)
    # Ctrl+C during a fork would be raised in one of the hooks that libraries register for forks,
    # where Python ignores every exception. So it is held back until they have run.
    held: list[int] = []
    usual = signal.signal(signal.SIGINT, lambda number, _: held.append(number))
    try:
        if not (pid := os.fork()):
            _run(work, cpu_seconds, sender, parent, usual)
    finally:
        signal.signal(signal.SIGINT, usual)
        sender.close()
    if held:
        signal.raise_signal(signal.SIGINT)
    return receiver, pid


def _receive(receiver: Any) -> Any:
    with receiver, suppress(EOFError, OSError):
        return receiver.recv()
    return None


def _run(
    work: Callable[[], object], cpu_seconds: float, sender: Connection, parent: int, on_ctrl_c: Any
) -> NoReturn:
    """The whole life of a fork. It ends without Python's tidying, which is the parent's to do."""
    try:
        from grader.sandbox.confine.kernel import die_with

        die_with(parent)
        signal.signal(signal.SIGINT, on_ctrl_c)
        # So that a reply does not make its judge take the core from the sandbox that sent it.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        _limit(cpu_seconds)
        sender.send(work())
    finally:
        os._exit(0)


def _limit(cpu_seconds: float) -> None:
    """With this limit a suite that never ends is reported as a fault, and does not hang the run."""
    import resource

    for kind, limit in (
        (resource.RLIMIT_CPU, int(time.process_time() + cpu_seconds) + 1),
        (resource.RLIMIT_CORE, 0),
    ):
        if resource.getrlimit(kind)[1] == resource.RLIM_INFINITY:
            resource.setrlimit(kind, (limit, resource.RLIM_INFINITY))
