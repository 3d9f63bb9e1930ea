"""The fork server: NumPy is loaded once, and each sandbox is a confined fork of this process.

It is started by exec with an empty environment and never reads a test, a solution or a submission.
A judge sends it the packages to preload, a folder, and five descriptors. Over the last, the lease,
the server sends the sandbox's process id; when the judge closes the lease, or dies, the sandbox is
killed, and its exit status is sent back.
"""

import json
import os
import resource
import signal
import socket
import sys
from contextlib import suppress
from itertools import pairwise
from typing import Any, NoReturn

import numpy as np

from grader.sandbox import child, kernel, syscalls
from grader.sandbox.folders import remove
from grader.sandbox.semaphores import use_thread_locks
from grader.sandbox.warming import preload, warm_up
from grader.sandbox.watch import Watch

# Address space is not memory: libraries reserve much that they never touch. The judge holds the
# real limit; these stop a single huge allocation between two of its looks.
_DATA_SLACK = 256 << 20
_ADDRESS_SLACK = 4 << 30
_MAX_OPEN_FILES = 64


def main() -> None:
    settings = json.loads(sys.argv[1])
    try:
        program = b""
        if settings["route"] != "none":
            program = syscalls.compile_filter()
            use_thread_locks()
        control = socket.socket(fileno=settings["control"])
        _serve(settings, program, control, warm_up(settings["rules"]))
    finally:
        remove(settings["boxes"])
    os._exit(0)  # the runner is waiting, and there is nothing left to tidy


def _serve(settings: dict[str, Any], program: bytes, control: socket.socket, watch: Watch) -> None:
    further: dict[str, socket.socket] = {}
    while True:
        message, descriptors, _, _ = socket.recv_fds(control, 8192, 5)
        if not message:
            return
        packages, box = json.loads(message)
        if not packages:
            _lend(settings, program, watch, box, descriptors)
            continue
        # Each package is loaded in a server of its own, so that no sandbox has one unasked.
        first, *rest = packages
        if first not in further:
            held = [*descriptors, control.fileno(), *(each.fileno() for each in further.values())]
            further[first] = _fork_server(settings, program, watch, first, held)
        socket.send_fds(further[first], [json.dumps([rest, box]).encode()], descriptors)
        for descriptor in descriptors:
            os.close(descriptor)


def _fork_server(
    settings: dict[str, Any], program: bytes, watch: Watch, package: str, held: list[int]
) -> socket.socket:
    server, (ours, theirs) = os.getpid(), socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    if os.fork() == 0:
        try:
            kernel.die_with(server)
            for descriptor in (*held, ours.detach()):
                os.close(descriptor)
            preload(package, os.path.join(settings["boxes"], "fonts"))
            _serve(settings, program, theirs, watch)
        finally:
            os._exit(0)
    theirs.close()
    return ours


def _lend(
    settings: dict[str, Any], program: bytes, watch: Watch, box: str, descriptors: list[int]
) -> None:
    *pipes, lease = descriptors
    server = os.getpid()
    sandbox = os.fork()
    if sandbox == 0:
        _become_sandbox(settings, program, watch, box, pipes, server)
    for pipe in pipes:
        os.close(pipe)
    with suppress(OSError):
        os.write(lease, str(sandbox).encode())
        os.read(lease, 1)
    os.kill(sandbox, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(sandbox, 0)[1])
    with suppress(OSError):
        os.write(lease, str(status).encode())
    os.close(lease)
    remove(box)


def _become_sandbox(
    settings: dict[str, Any], program: bytes, watch: Watch, box: str, pipes: list[int], server: int
) -> NoReturn:
    try:
        *kept, output = pipes
        os.dup2(output, 1)
        os.dup2(output, 2)
        edges = [2, *sorted(kept), max(settings["control"], _MAX_OPEN_FILES) + 1]
        for below, above in pairwise(edges):
            if below + 1 < above:
                os.closerange(below + 1, above)
        os.chdir(box)
        _set_limits(settings)
        _confine(settings, program, server)
        child.serve(child.Channel(*kept), watch, is_confined=settings["route"] != "none")
    except BaseException as error:
        os.write(2, f"{type(error).__name__}: {error}".encode())
    finally:
        os._exit(70)


def _set_limits(settings: dict[str, Any]) -> None:
    # If the whole container runs out of memory, the kernel must choose us and not the judge.
    with suppress(OSError):
        score = os.open("/proc/self/oom_score_adj", os.O_WRONLY)
        os.write(score, b"1000")
        os.close(score)
    for kind, limit in (
        (resource.RLIMIT_DATA, settings["memory"] + _DATA_SLACK),
        (resource.RLIMIT_AS, settings["memory"] + _ADDRESS_SLACK),
        (resource.RLIMIT_FSIZE, settings["scratch"]),
        (resource.RLIMIT_NOFILE, _MAX_OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        limit = limit if ceiling == resource.RLIM_INFINITY else min(limit, ceiling)
        resource.setrlimit(kind, (limit, limit))


def _confine(settings: dict[str, Any], program: bytes, server: int) -> None:
    route = settings["route"]
    if route == "user":
        user = settings["user"]
        for folder, _, files in os.walk("."):
            for name in (".", *files):
                os.chown(os.path.join(folder, name), user, user)
        os.chroot(settings["jail"])
        os.setgroups([])
        os.setresgid(user, user, user)
        os.setresuid(user, user, user)
        kernel.stay_inspectable()
    kernel.die_with(server)
    if route == "none":
        return
    kernel.forbid_new_privileges()
    if route == "landlock":
        kernel.restrict_files(settings["readable"], [".", os.devnull])
    kernel.drop_capabilities()
    kernel.filter_system_calls(syscalls.for_this_process(program))
    # If Python cannot read itself from in here, that is our fault and must not look like theirs.
    for module in (os, np):
        os.close(os.open(str(module.__file__), os.O_RDONLY))
