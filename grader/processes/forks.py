"""Runs each task in a new fork of this process, so that nothing one task does reaches the next.

The standard library's pools cannot serve. `Pool` hangs when a worker is killed, and
`ProcessPoolExecutor` will not use a new fork for each task.
"""

import gc
import multiprocessing
import os
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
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
    context = multiprocessing.get_context("fork")
    free, waiting = list(range(jobs)), deque(tasks)
    running: dict[Any, tuple[_Task, int, BaseProcess]] = {}
    forks: list[BaseProcess] = []
    # Garbage collection in a fork would write to every object, and so copy every page of memory.
    gc.freeze()
    try:
        while waiting or running:
            while free and waiting:
                task, slot = waiting.popleft(), free.pop()
                receiver, sender = context.Pipe(duplex=False)
                arguments = work, task, slot, cpu_seconds, sender, os.getpid()
                fork: BaseProcess = context.Process(target=_run, args=arguments)
                with sender:
                    fork.start()
                # A fork that was killed takes a moment to end, and is not waited for until then.
                forks = [*filter(BaseProcess.is_alive, forks), fork]
                running[receiver] = task, slot, fork
            for ready in wait(running):
                task, slot, fork = running.pop(ready)
                result = _receive(ready)
                fork.kill()
                free.append(slot)
                yield task, slot, result
    finally:
        for fork in forks:
            fork.kill()
            fork.join()


def _receive(receiver: Any) -> Any:
    with receiver, suppress(EOFError, OSError):
        return receiver.recv()
    return None


def _run(
    work: Callable[[_Task, int], object],
    task: _Task,
    slot: int,
    cpu_seconds: float,
    sender: Connection,
    parent: int,
) -> NoReturn:
    """The whole life of a fork. It ends without Python's tidying, which is the parent's to do."""
    try:
        from grader.sandbox.confine.kernel import die_with

        die_with(parent)
        # So that a reply does not make its judge take the core from the sandbox that sent it.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        _limit(cpu_seconds)
        sender.send(work(task, slot))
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
