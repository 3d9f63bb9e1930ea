"""Keeps one launcher of sandboxes for each job of a run.

It imports neither NumPy nor pytest, so that the fork servers start before this process loads those.
"""

import os
import sys
import tempfile
from pathlib import Path

from grader.confinement.routes import Route
from grader.course.config import Config
from grader.processes.launcher import ONE_THREAD, Launcher
from grader.sandbox.folders import remove

# Apple's linear algebra library breaks after a fork, and Windows cannot fork at all.
CAN_FORK = sys.platform == "linux" and hasattr(os, "fork")


def default_jobs() -> int:
    return len(os.sched_getaffinity(0)) if CAN_FORK else 1


class SandboxPool:
    """Starts the launchers when its `with` block begins, and stops them when it ends.

    The route `USER` needs a jail. One is built here unless a ready-made `jail` is given.
    """

    def __init__(self, route: Route, config: Config, jobs: int, jail: Path | None = None) -> None:
        self.route, self.config, self.jobs = route, config, jobs if CAN_FORK else 1
        self.launchers: list[Launcher] = []
        self._jail, self._scratch = jail if route is Route.USER else None, ""
        os.environ.update(ONE_THREAD)

    def __enter__(self) -> "SandboxPool":
        build = self.route is Route.USER and self._jail is None
        try:
            if build:
                # Inside a private folder, so that the machine's other users cannot enter the jail.
                self._scratch = tempfile.mkdtemp(prefix="grader-")
                self._jail = Path(self._scratch, "jail")
                self._jail.mkdir()
            for slot in range(self.jobs):
                self.launchers.append(self._launcher(slot))
            if build and self._jail:
                from grader.confinement.jail import build_jail

                build_jail(self._jail)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        for launcher in self.launchers:
            launcher.close()
        if self._scratch:
            remove(self._scratch)

    def restart(self, slot: int) -> None:
        self.launchers[slot].close()
        self.launchers[slot] = self._launcher(slot)

    def _launcher(self, slot: int) -> Launcher:
        if CAN_FORK:
            from grader.processes.fork_server import ForkServer

            return ForkServer(self.route, self.config, self._jail, slot)
        from grader.processes.plain_child import PlainLauncher

        return PlainLauncher(self.config.limits.output_kb << 10)
