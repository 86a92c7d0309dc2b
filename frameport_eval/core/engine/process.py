"""A worker's process and its three pipes. A thread serves each, so the client never blocks."""

import queue
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from frameport_eval.core.system import children, console

# How much of what a worker prints is passed on.
_PRINTED_LINES = 200
_PRINTED_WIDTH = 500

_POLL_SECONDS = 0.1  # waits are short, since Ctrl-C cannot end one on Windows
_END = b""  # the last entry of either queue


class Process:
    """A child that is sent lines, and sends lines back. Its standard error goes to ours."""

    def __init__(self, command: Sequence[str], folder: Path, env: Mapping[str, str]) -> None:
        self._outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._incoming: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        pipe = subprocess.PIPE
        self.child = children.start(
            command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, env=env
        )
        threading.Thread(target=self._write_stdin, daemon=True).start()
        threading.Thread(target=self._read_stdout, daemon=True).start()
        self._relay = threading.Thread(target=self._relay_stderr, daemon=True)
        self._relay.start()

    def send(self, line: bytes) -> None:
        self._outgoing.put(line)

    def receive(self, deadline: float) -> bytes:
        """Return the next line that the child sends.

        Raise `EOFError` if the child has died, and `TimeoutError` once the deadline has passed.
        """
        while time.monotonic() < deadline:
            try:
                line = self._incoming.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                # A process that the child has started may keep the pipe open after its death.
                if self.child.poll() is not None and self._incoming.empty():
                    raise EOFError from None
                continue
            if line == _END:
                raise EOFError
            return line
        raise TimeoutError

    def wait_briefly(self) -> None:
        """Give a dying child a second, so that its exit code is its own and not our kill's."""
        with suppress(subprocess.TimeoutExpired):
            self.child.wait(1)

    def close(self) -> None:
        """Kill the child, and pass on the last of what it has printed."""
        children.stop(self.child)
        self._outgoing.put(_END)
        self._relay.join(1)

    def _write_stdin(self) -> None:
        """Write the queued lines. A child that has stopped reading blocks only this thread."""
        assert self.child.stdin
        # A dead child is found by `receive`, whose caller knows which item it died on.
        with suppress(OSError, ValueError), self.child.stdin as stdin:
            while (line := self._outgoing.get()) != _END:
                stdin.write(line)
                stdin.flush()

    def _read_stdout(self) -> None:
        assert self.child.stdout
        with self.child.stdout as stdout:
            for line in stdout:
                self._incoming.put(line)
        self._incoming.put(_END)

    def _relay_stderr(self) -> None:
        """Pass on the first lines that the child prints, and discard the rest."""
        assert self.child.stderr
        with self.child.stderr as stderr:
            for _ in range(_PRINTED_LINES):
                line = stderr.readline(_PRINTED_WIDTH)
                if not line:
                    return
                console.say(line.decode("utf-8", "replace").rstrip("\r\n"))
            if stderr.read(1):
                too_much = f"the engine printed more than {_PRINTED_LINES} lines"
                console.say(f"{too_much}; the rest is left out")
            while stderr.read(2**16):
                pass
