"""Starts sandboxes on Linux, by asking a fork server (`sandbox/server.py`) for each."""

import json
import os
import select
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from grader.confinement.routes import Route, confinement_settings
from grader.course.config import Config
from grader.errors import GraderFault
from grader.processes.launcher import Usage, clean_environment, python_command
from grader.processes.usage import measure
from grader.sandbox.folders import remove


class ForkServer:
    """The launcher that owns one fork server, which serves one judge at a time.

    It starts the server at once, so that NumPy loads there while the suites are collected here.
    """

    def __init__(self, route: Route, config: Config, jail: Path | None, slot: int) -> None:
        self.route, self.limits = route, config.limits
        self.folders = tempfile.mkdtemp(prefix="grader-", dir=jail)
        if route is Route.USER:
            os.chmod(self.folders, 0o711)
        self.control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the server)
        settings = {
            "control": theirs.fileno(),
            "folders": self.folders,
            "rules": config.all_rules,
            "confinement": confinement_settings(route, config.limits, jail, slot),
        }
        with theirs:
            self.process = subprocess.Popen(
                [*python_command("server", "-S"), json.dumps(settings)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._errors,
                pass_fds=[theirs.fileno()],
                env=clean_environment(),
                cwd="/",
                start_new_session=True,
            )

    def new_folder(self) -> str:
        try:
            return tempfile.mkdtemp(dir=self.folders)
        except FileNotFoundError:
            raise self.fault() from None

    def launch(self, folder: str, packages: list[str]) -> "ForkedProcess":
        return ForkedProcess(self, folder, packages)

    def fault(self) -> GraderFault:
        said = os.pread(self._errors.fileno(), 1 << 16, 0).decode(errors="replace").strip()
        return GraderFault(f"The fork server stopped. {said.rpartition(chr(10))[2]}".strip())

    def close(self) -> None:
        with suppress(OSError):
            self.control.shutdown(socket.SHUT_RDWR)
        self.control.close()
        self.process.wait()
        self._errors.close()
        remove(self.folders)  # the server does so itself, unless it was killed


class ForkedProcess:
    """The judge's ends of the pipes to one forked sandbox, which lives while the lease is open."""

    def __init__(self, server: ForkServer, folder: str, packages: list[str]) -> None:
        self.server, self.folder = server, folder
        self.output = bytearray()
        self._unsent = b""
        their_in, self._out = os.pipe()
        self._in, their_out = os.pipe()
        self._prints, their_prints = os.pipe()
        self._lease, lease = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        # The sandbox signals this once it has answered every request that it was sent.
        self._wake_up = os.eventfd(0, os.EFD_NONBLOCK)
        theirs = [their_in, their_out, os.dup(self._wake_up), their_prints, lease.detach()]
        with suppress(OSError):  # if the server is dead, reading the lease below says so
            socket.send_fds(server.control, [json.dumps([packages, folder]).encode()], theirs)
        for descriptor in theirs:
            os.close(descriptor)
        os.set_blocking(self._out, False)
        self._poll = select.poll()
        self._poll.register(self._prints, select.POLLIN)
        self._poll.register(self._in, select.POLLIN)
        self._poll.register(self._wake_up, 0)
        self._pid = self._from_server()

    def _from_server(self) -> int:
        try:
            return int(self._lease.recv(32))
        except (OSError, ValueError):
            raise self.server.fault() from None

    def send(self, data: bytes) -> None:
        """Never blocks, so that a sandbox which does not read cannot hold up its judge."""
        waiting = bool(self._unsent)
        self._unsent += data
        try:
            self._unsent = self._unsent[os.write(self._out, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent = b""
        if self._unsent:
            self._poll.register(self._out, select.POLLOUT)
        elif waiting:
            self._poll.unregister(self._out)

    def read(self, timeout: float, in_bulk: bool = False) -> bytes | None:
        deadline = time.monotonic() + timeout
        if in_bulk:
            # Sleep until all are ready: waking for each reply costs more than the call itself.
            self._listen(wake_up=select.POLLIN, replies=0)
            data = self._read(timeout)
            self._listen(wake_up=0, replies=select.POLLIN)
            if data is not None:
                return data
        return self._read(deadline - time.monotonic())

    def _listen(self, wake_up: int, replies: int) -> None:
        self._poll.modify(self._wake_up, wake_up)
        self._poll.modify(self._in, replies)

    def _read(self, timeout: float) -> bytes | None:
        deadline = time.monotonic() + timeout
        while True:
            ready = dict(self._poll.poll(max(timeout, 0) * 1000))
            if self._prints in ready:
                self._take_prints()
            if self._in in ready:
                return os.read(self._in, 1 << 16)
            if self._wake_up in ready:
                with suppress(BlockingIOError):
                    os.eventfd_read(self._wake_up)
                return None
            if self._out in ready:
                self.send(b"")
            if not ready or (timeout := deadline - time.monotonic()) <= 0:
                return None

    def _take_prints(self) -> None:
        if data := os.read(self._prints, 1 << 16):
            self.output += data[: max(0, (self.server.limits.output_kb << 10) - len(self.output))]
        else:
            self._poll.unregister(self._prints)

    def usage(self) -> Usage:
        return measure(self._pid, self.folder, self.server.limits.files)

    def stop(self) -> int:
        try:
            with suppress(OSError):
                self._lease.shutdown(socket.SHUT_WR)
            return self._from_server()
        finally:
            self.close()

    def close(self) -> None:
        self._lease.close()
        for descriptor in (self._in, self._out, self._prints, self._wake_up):
            os.close(descriptor)
