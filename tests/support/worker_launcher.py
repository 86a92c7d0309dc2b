"""Has the workers of a launched command forked by `worker_server.py`, since starting Python is half of their work."""

import json
import os
import select
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

SERVER = Path(__file__).with_name("worker_server.py")


@contextmanager
def running(environment):
    """Meanwhile, `subprocess.Popen` forks a worker of this interpreter, and starts anything else as usual."""
    usual = subprocess.Popen
    with tempfile.TemporaryDirectory() as folder:
        address = os.path.join(folder, "socket")

        class Popen(usual):
            def __new__(cls, command, *more, **options):
                if command[:2] == [sys.executable, "-c"] and "_worker" in command[2]:
                    return _ForkedWorker(address, command, options["cwd"], options["env"])
                return super().__new__(cls)

        command = [sys.executable, SERVER, address]
        with usual(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | environment) as server:
            server.stdout.readline()
            with mock.patch("subprocess.Popen", Popen):
                yield


class _ForkedWorker:
    """As much of `subprocess.Popen` as a worker's client uses."""

    def __init__(self, address, command, folder, env):
        self.returncode = None
        self._connection = socket.socket(socket.AF_UNIX)
        self._connection.connect(address)
        stdin, to_stdin = os.pipe()
        from_stdout, stdout = os.pipe()
        from_stderr, stderr = os.pipe()
        socket.send_fds(self._connection, [b" "], [stdin, stdout, stderr])
        for descriptor in (stdin, stdout, stderr):
            os.close(descriptor)
        self.stdin = os.fdopen(to_stdin, "wb")
        self.stdout = os.fdopen(from_stdout, "rb")
        self.stderr = os.fdopen(from_stderr, "rb")
        self._connection.sendall(json.dumps([command, str(folder), env]).encode() + b"\n")
        self._answers = self._connection.makefile("rb", buffering=0)
        self.pid = int(self._answers.readline())

    def wait(self, timeout):
        if self.returncode is None:
            if not select.select([self._connection], [], [], timeout)[0]:
                raise subprocess.TimeoutExpired("a worker", timeout)
            self.returncode = int(self._answers.readline())
        return self.returncode

    def poll(self):
        with suppress(subprocess.TimeoutExpired):
            self.wait(0)
        return self.returncode
