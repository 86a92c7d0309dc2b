"""The loop of `watch`.

Each run is a fresh *standby* process, which has imported its libraries before the save.
"""

import gc
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from frameport_eval.core.errors import error
from frameport_eval.core.output.printing import Printout, emit
from frameport_eval.core.settings.project import PACKAGE
from frameport_eval.core.system import children, console, interrupts
from frameport_eval.core.system.files import remove_tree, working_folder, working_folder_gone

_CLEAR = "\x1b[H\x1b[2J"
_MOST_DEATHS = 3  # `watch` gives up once so many standby processes have died in a row
_ERROR_CODE = 2  # the exit code of a run that has no result


class WatchRequest(NamedTuple):
    """What a standby process is told when it starts."""

    command: str
    given: dict[str, Any]  # the settings on the command line
    folder: str  # where the command was typed
    cache: str
    tool_clone: str  # the clone of this tool whose dodo.py runs; empty for the installed command
    libraries: list[str] | None = None  # the modules that FramePort imports, once they are known


class Reply(NamedTuple):
    """What a standby process answers after its run."""

    printout: Printout
    inputs: dict[str, str]  # each path that the run looked at -> the digest or stamp that it saw
    libraries: list[str] | None


def worker_homes(cache: str, process: int) -> Path:
    """Return the folder of FRAMEPORT_HOMEs for a standby process's workers.

    Each process has its own, since it starts its workers before it has the cache's lock.
    """
    return Path(cache, "_steps", "standby", str(process))


class _Standby:
    """A process that gets ready to run the command once, and then waits to be told to."""

    def __init__(self, request: WatchRequest) -> None:
        _require_folder(request)
        self._process = children.start(
            _standby_command(), stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.homes = worker_homes(request.cache, self._process.pid)
        self._send(request)

    def run(self) -> Reply | None:
        """Run the command and return the reply, or None if the process has died."""
        self._send(console.screen())
        line = self._read_line()
        if not line.endswith(b"\n"):
            return None
        printout, inputs, libraries = json.loads(line)
        return Reply(Printout(*printout), inputs, libraries)

    def close(self) -> None:
        children.stop(self._process)
        remove_tree(self.homes)
        for stream in (self._process.stdin, self._process.stdout):
            if stream:
                with suppress(OSError, RuntimeError):
                    stream.close()

    def _send(self, message: object) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def _read_line(self) -> bytes:
        """Read in another thread and wait in short slices: on Windows, Ctrl-C cannot end a read."""
        assert self._process.stdout
        with ThreadPoolExecutor(1) as reader:
            line = reader.submit(self._process.stdout.readline)
            while not line.done():
                wait([line], timeout=0.1)
        return line.result()


def _standby_command() -> list[str]:
    """Return the command line that starts a standby process."""
    code = "from frameport_eval.cli.standby import main; main()"
    root = PACKAGE.parent
    if (root / "dodo.py").exists():  # a clone that is not installed is importable only from there
        code = f"import sys; sys.path.insert(0, {str(root)!r}); {code}"
    return [sys.executable, "-Pc", code]


def _require_folder(request: WatchRequest) -> None:
    """Raise if the working folder was removed or moved: a run would make a cache there again."""
    if working_folder() != Path(request.folder):
        raise working_folder_gone()


def run(request: WatchRequest) -> None:
    """Rerun the command on each change until Ctrl-C, or until nobody reads the output."""
    gc.enable()  # a single run does without the collector, but this process lasts
    from .changes import Changes

    changes = Changes()
    standby = _Standby(request)
    changed_input = ""
    deaths = 0
    last_result: Printout | None = None
    with interrupts.cleaning_up(lambda: remove_tree(standby.homes)):
        while True:
            reply = _run_once(standby, request)
            if reply is None:
                deaths += 1
                if deaths == _MOST_DEATHS:
                    hint = "run the command by itself to see why"
                    raise error("engine-lost", "the runs of watch keep dying", hint)
                standby = _replace(standby, request)
                continue
            deaths = 0
            request = request._replace(libraries=reply.libraries)
            if changes.first_changed(reply.inputs):  # a save during the run made its result stale
                standby = _replace(standby, request)
                continue
            has_reader = emit(reply.printout)
            if not has_reader:
                standby.close()
                return
            if changed_input:
                moved = what_moved(last_result, reply.printout)
                console.status(f"{changed_input} changed. {moved}".strip())
            console.status("watching for changes; Ctrl-C stops")
            if reply.printout.code != _ERROR_CODE:
                last_result = reply.printout
            standby = _replace(standby, request)
            changed_input = changes.wait(reply.inputs)


def _run_once(standby: _Standby, request: WatchRequest) -> Reply | None:
    """Clear the terminal and run the command. Return None if the standby process has died."""
    if console.screen().redraws:
        console.out(_CLEAR)  # the last result is no longer true
    _require_folder(request)
    reply = standby.run()
    _require_folder(request)
    return reply


def _replace(standby: _Standby, request: WatchRequest) -> _Standby:
    """End a standby process, and start the next."""
    standby.close()
    return _Standby(request)


def what_moved(last: Printout | None, now: Printout) -> str:
    """Say in one sentence how a run's result differs from the one before, or return ""."""
    if not last or now.code == _ERROR_CODE:
        return ""
    moved = []
    for name, figure in now.figures.items():
        if name in last.figures and last.figures[name] != figure:
            moved.append(f"{name} {last.figures[name]} -> {figure}")
    if moved:
        return f"Since the last result: {', '.join(moved)}."
    if last.text == now.text:
        return "The result reads as the last one did."
    if now.figures:
        return "The headline figures are as in the last result."
    return ""
