"""The loop of `watch`. Each run is a fresh process that has imported its libraries before the save."""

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
_ATTEMPTS = 3


class WatchRequest(NamedTuple):
    """What a standby process is told when it starts."""

    command: str
    given: dict[str, Any]
    folder: str
    cache: str
    clone: str  # empty unless doit runs the watch
    libraries: list[str] | None = None  # the modules that FramePort imports, once they are known


class Reply(NamedTuple):
    printout: Printout
    inputs: dict[str, str]  # all that the run looked at, as it saw it
    libraries: list[str] | None


def worker_homes(cache: str, process: int) -> Path:
    """Return where a standby process's workers have their FRAMEPORT_HOME, from before it has the lock."""
    return Path(cache, "_steps", "standby", str(process))


class _Standby:
    def __init__(self, order: WatchRequest) -> None:
        root = PACKAGE.parent  # a clone that is not installed is importable only from there
        start = (
            f"import sys; sys.path.insert(0, {str(root)!r}); "
            if (root / "dodo.py").exists()
            else ""
        )
        command = [
            sys.executable,
            "-Pc",
            f"{start}from frameport_eval.cli.standby import main; main()",
        ]
        _require_folder(order)
        self._process = children.start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.homes = worker_homes(order.cache, self._process.pid)
        self._send(order)

    def run(self) -> Reply | None:
        """Run the command and return the reply, or None if the process has died."""
        assert self._process.stdout
        self._send(console.screen())
        with ThreadPoolExecutor(1) as reader:
            line = reader.submit(self._process.stdout.readline)
            while not wait([line], 0.1).done:  # in slices: on Windows, Ctrl-C cannot end a read
                pass
        if not line.result().endswith(b"\n"):
            return None
        printout, inputs, libraries = json.loads(line.result())
        return Reply(Printout(*printout), inputs, libraries)

    def close(self) -> None:
        children.stop(self._process)
        remove_tree(self.homes)
        for stream in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError, RuntimeError):
                stream.close()

    def _send(self, message: object) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()


def _require_folder(order: WatchRequest) -> None:
    """Raise once the working folder has been removed or moved: a run would only create its cache there again."""
    if working_folder() != Path(order.folder):
        raise working_folder_gone()


def run(order: WatchRequest) -> None:
    """Rerun the command on each change until Ctrl-C, or until nobody reads the output."""
    gc.enable()  # unlike a run, this lasts
    from .changes import Changes

    changes = Changes()
    standby = _Standby(order)
    changed_input = ""
    deaths = 0
    last: Printout | None = None
    with interrupts.cleaning_up(lambda: remove_tree(standby.homes)):
        while True:
            if console.screen().redraws:
                console.out(_CLEAR)  # the last verdict is no longer true
            _require_folder(order)
            reply = standby.run()
            _require_folder(order)
            current = reply and not changes.first(reply.inputs)
            if reply and current:
                if not emit(reply.printout):
                    standby.close()
                    return
                if changed_input:
                    console.status(
                        f"{changed_input} changed. {what_moved(last, reply.printout)}".strip()
                    )
                console.status("watching for changes; Ctrl-C stops")
                if reply.printout.code != 2:
                    last = reply.printout
            deaths = 0 if reply else deaths + 1
            if deaths == _ATTEMPTS:
                raise error(
                    "engine-lost",
                    "the runs of watch keep dying",
                    "run the command by itself to see why",
                )
            if reply:
                order = order._replace(libraries=reply.libraries)
            standby.close()
            standby = _Standby(order)
            if reply and current:
                changed_input = changes.wait(reply.inputs)


def what_moved(last: Printout | None, now: Printout) -> str:
    """Say in one sentence how a verdict differs from the one before."""
    if not last or now.code == 2:
        return ""
    before = last.figures
    moved = [
        f"{name} {before[name]} -> {new}"
        for name, new in now.figures.items()
        if before.get(name, new) != new
    ]
    if moved:
        return f"Since the last verdict: {', '.join(moved)}."
    if last.text == now.text:
        return "The verdict reads as the last one did."
    return "The headline figures are as in the last verdict." if now.figures else ""
