"""Confines a new sandbox: its limits, its user, the files it may open and its system calls."""

import os
import resource
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from grader.sandbox.confine import kernel, syscalls
from grader.sandbox.confine.semaphores import use_thread_locks

MAX_OPEN_FILES = 64
# What the kernel's limits allow beyond the memory limit. Libraries reserve much address space that
# they never touch, so these are loose. The judge enforces the real limit by measuring the sandbox
# now and then; these only stop one huge allocation between two measurements.
_DATA_SLACK = 256 << 20
_ADDRESS_SLACK = 4 << 30


@dataclass
class Confinement:
    """How each sandbox of one fork server is confined."""

    # The value of a `confinement.routes.Route`.
    route: str
    # For the route "landlock": the only paths that may be read.
    readable: list[str]
    # For the route "user": the folder that becomes the root, and the id to run as.
    jail: str
    user: int
    memory_bytes: int
    scratch_bytes: int

    @property
    def is_on(self) -> bool:
        return self.route != "none"

    def prepare(self) -> None:
        """The part that the server does once, before it forks any sandbox."""
        if self.is_on:
            self._filter = syscalls.compile_filter()
            use_thread_locks()

    def apply(self, server: int) -> None:
        """Confine this process, for good, to the current folder. It dies when `server` does."""
        self._set_limits()
        if self.route == "user":
            self._become_user()
        kernel.die_with(server)
        if not self.is_on:
            return
        kernel.forbid_new_privileges()
        if self.route == "landlock":
            kernel.restrict_files(self.readable, [".", os.devnull])
        kernel.drop_capabilities()
        kernel.filter_system_calls(syscalls.for_this_process(self._filter))
        # If Python's own files cannot be read from in here, fail now, as the grader's fault, and
        # not later in what would look like the student's import.
        for module in (os, np):
            os.close(os.open(str(module.__file__), os.O_RDONLY))

    def _set_limits(self) -> None:
        # If the whole container runs out of memory, the kernel must choose us and not the judge.
        with suppress(OSError):
            score = os.open("/proc/self/oom_score_adj", os.O_WRONLY)
            os.write(score, b"1000")
            os.close(score)
        for kind, limit in (
            (resource.RLIMIT_DATA, self.memory_bytes + _DATA_SLACK),
            (resource.RLIMIT_AS, self.memory_bytes + _ADDRESS_SLACK),
            (resource.RLIMIT_FSIZE, self.scratch_bytes),
            (resource.RLIMIT_NOFILE, MAX_OPEN_FILES),
            (resource.RLIMIT_CORE, 0),
        ):
            ceiling = resource.getrlimit(kind)[1]
            limit = limit if ceiling == resource.RLIM_INFINITY else min(limit, ceiling)
            resource.setrlimit(kind, (limit, limit))

    def _become_user(self) -> None:
        """Give this folder to an unprivileged user, enter the jail, and become that user."""
        user = self.user
        for folder, _, files in os.walk("."):
            for name in (".", *files):
                os.chown(os.path.join(folder, name), user, user)
        os.chroot(self.jail)
        os.setgroups([])
        os.setresgid(user, user, user)
        os.setresuid(user, user, user)
        kernel.stay_inspectable()
