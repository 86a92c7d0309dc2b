"""The conversation with the client.

Each line on standard input is a request, {"do": "module.function", "items": [...]}. Each item gets one line back,
{"ok": answer} or {"error": ...} with any "lookups", so the client knows which game a hang or a crash belongs to. Before
that, it may send {"need": [kind, path]} for a file of a past commit, and wait for a line that says it is in place.
"""

import json
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from types import ModuleType

from .bytecode import compile_by_content
from .checkout import EXPORT, SOURCE, failure, recorder
from .lookups import lookups
from .probes import HIDDEN_FILE, Reads, hidden

Settled = dict[str, list[str]]  # a folder that is ready -> the names in it that are not
_MAY_HOLD_NAN = ("dumps.analyse", "rules.trace")  # an analysis may, but no answer that reaches a report


def reads(_: None) -> Reads:
    """Return all that the checkout's code has looked at so far."""
    return recorder.reads


def libraries(_: None) -> list[str]:
    """List the loaded modules that are not the checkout's, in the order of their import."""
    files = ((name, getattr(module, "__dict__", {}).get("__file__")) for name, module in list(sys.modules.items()))
    return [name for name, file in files if isinstance(file, str) and not recorder.is_input(file)]


def preload(names: list[str]) -> None:
    """Import libraries ahead of time. The checkout is off the path meanwhile, since it is about to be edited."""
    sys.path.remove(SOURCE)
    for name in names:
        if name.partition(".")[0] != "frameport":
            with suppress(Exception):
                import_module(name)
    for name in ("rules", "builds", "lint", "dumps", "releases", "sketches"):
        _own_module(name)
    sys.path.insert(0, SOURCE)


def _own_module(name: str) -> ModuleType:
    """Import a module of this package, and let Python keep its bytecode: not every installer compiles it."""
    sys.dont_write_bytecode = False
    try:
        return import_module(f".{name}", __package__)
    finally:
        sys.dont_write_bytecode = True


def _leave_work_tree(*places: str) -> None:
    """Replace the user's work tree on the path, where an editable install puts it, with the export's copy."""
    real, exported = (os.path.join(place, "") for place in places)
    for index, folder in enumerate(sys.path):
        if os.path.join(folder, "").startswith(real) and recorder.is_input(folder) and folder != SOURCE:
            sys.path[index] = os.path.normpath(exported + folder[len(real) :])


class _Mirror:
    """Has the client put a past commit's files in place, just before its code looks at them."""

    def __init__(self, root: str, supply: Callable[[str, str], Settled]) -> None:
        """`root` is the export's folder. `supply` asks the client for a kind of look at a path."""
        self._root = os.path.join(root, "")
        self._supply = supply
        self._settled: Settled = {}
        self._supplied: set[tuple[str, str]] = set()
        self._lock = threading.Lock()
        self._process = os.getpid()

    def prepare(self, kind: str, path: str) -> None:
        if not path.startswith(self._root) or (kind, path) in self._supplied:
            return
        folder, name = os.path.split(path)
        if kind != "child" and folder in self._settled and name not in self._settled[folder]:
            return
        if os.getpid() == self._process:  # a forked child must keep out of its parent's conversation
            with self._lock:
                self._settled |= self._supply(kind, path)
            self._supplied.add((kind, path))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the client decides what Ctrl-C means
    # Rules may print or read, so the conversation moves to private descriptors.
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    sys.path.insert(0, SOURCE)

    def send(line: str) -> None:
        try:
            sys.stderr.flush()
            replies.write(line.encode() + b"\n")
            replies.flush()
        except OSError:
            os._exit(0)

    def supply(kind: str, path: str) -> Settled:
        send(json.dumps({"need": [kind, path]}))
        settled: Settled = json.loads(requests.readline())
        return settled

    if EXPORT:
        with open(os.path.join(EXPORT[0], HIDDEN_FILE), "rb") as file:
            hidden.update(json.load(file))
        recorder.before_look = _Mirror(EXPORT[0], supply).prepare
        _leave_work_tree(*EXPORT[1:])
    recorder.install()
    compile_by_content()
    for request in map(json.loads, requests):
        module, _, function = request["do"].partition(".")
        job = getattr(_own_module(module), function)
        for item in request["items"]:
            try:
                reply = json.dumps({"ok": job(item), **lookups.take()}, allow_nan=request["do"] in _MAY_HOLD_NAN)
            except BaseException as raised:  # a rule that calls sys.exit() is a rule that raised
                reply = json.dumps({"error": failure(raised), **lookups.take()})
            send(reply)
    os._exit(0)
