"""The fork server: NumPy is loaded once here, and each sandbox is a fork of this process.

It is started by exec, without the user's environment variables, and never reads a test, a solution
or a submission.

For each sandbox a judge sends it the packages to preload, a folder, and five descriptors: three for
the sandbox's `child.Channel`, one for what it prints, and a socket called the lease. Over the lease
the server sends the sandbox's process id. When the judge closes the lease, or dies, the sandbox is
killed and its exit status is sent.
"""

import json
import os
import signal
import socket
import sys
from contextlib import suppress
from itertools import pairwise
from typing import NoReturn

from grader.sandbox import child
from grader.sandbox.confine import kernel
from grader.sandbox.confine.shut_in import MAX_OPEN_FILES, Confinement
from grader.sandbox.folders import remove
from grader.sandbox.forbid.watch import CallWatch
from grader.sandbox.warm_up import preload, warm_up


def main() -> None:
    """Run the server. Its one argument is JSON, which `processes/fork_server.py` writes."""
    settings = json.loads(sys.argv[1])
    try:
        confinement = Confinement(**settings["confinement"])
        confinement.prepare()
        control = socket.socket(fileno=settings["control"])
        watch = warm_up(settings["rules"])
        _Server(confinement, watch, settings["folders"], control.fileno()).serve(control)
    finally:
        remove(settings["folders"])
    os._exit(0)  # the main process is waiting for this one, and there is nothing left to tidy


class _Server:
    """Forks a sandbox for each message from a judge, one at a time."""

    def __init__(
        self, confinement: Confinement, watch: CallWatch, folders: str, control: int
    ) -> None:
        self._confinement, self._watch, self._folders = confinement, watch, folders
        # How far up a new sandbox closes descriptors. The control socket is inherited, so its
        # number can be high.
        self._last_descriptor = max(control, MAX_OPEN_FILES)

    def serve(self, control: socket.socket) -> None:
        # Each package is preloaded in a further server, which is passed the messages that ask for
        # it. So no sandbox starts with a package that its code does not import.
        with_package: dict[str, socket.socket] = {}
        while True:
            message, descriptors, _, _ = socket.recv_fds(control, 8192, 5)
            if not message:
                return
            packages, folder = json.loads(message)
            if not packages:
                self._run_sandbox(folder, descriptors)
                continue
            first, *rest = packages
            if first not in with_package:
                sockets = [each.fileno() for each in (control, *with_package.values())]
                with_package[first] = self._fork_server(first, [*descriptors, *sockets])
            socket.send_fds(with_package[first], [json.dumps([rest, folder]).encode()], descriptors)
            for descriptor in descriptors:
                os.close(descriptor)

    def _fork_server(self, package: str, to_close: list[int]) -> socket.socket:
        """Start a further server that has this package loaded too. Returns its control socket."""
        server = os.getpid()
        ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        if os.fork() == 0:
            try:
                kernel.die_with(server)
                for descriptor in (*to_close, ours.detach()):
                    os.close(descriptor)
                preload(package, os.path.join(self._folders, "fonts"))
                self.serve(theirs)
            finally:
                os._exit(0)
        theirs.close()
        return ours

    def _run_sandbox(self, folder: str, descriptors: list[int]) -> None:
        """Fork a sandbox, wait until its judge lets go of the lease, and clear up after it."""
        *pipes, lease = descriptors
        server = os.getpid()
        sandbox = os.fork()
        if sandbox == 0:
            self._become_sandbox(folder, pipes, server)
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
        remove(folder)

    def _become_sandbox(self, folder: str, pipes: list[int], server: int) -> NoReturn:
        try:
            *kept, output = pipes
            os.dup2(output, 1)
            os.dup2(output, 2)
            # Close every other descriptor: the server's sockets must be out of the student's reach.
            for below, above in pairwise([2, *sorted(kept), self._last_descriptor + 1]):
                if below + 1 < above:
                    os.closerange(below + 1, above)
            os.chdir(folder)
            self._confinement.apply(server)
            child.serve(child.Channel(*kept), self._watch, self._confinement.is_on)
        except BaseException as error:
            os.write(2, f"{type(error).__name__}: {error}".encode())
        finally:
            os._exit(70)
