"""Child processes that never outlive this one, however it ends.

A child cannot watch for that itself: a runaway regular expression holds the GIL against its other
threads. So one small guard process is told each child's id, and kills those that are left when its
standard input closes.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from . import interrupts

# The guard reads each id twice: when the child has started, and when it has ended.
_GUARD_PROGRAM = """
import os, sys
alive = set()
for line in sys.stdin:
    alive ^= {int(line)}
for child in alive:
    try:
        getattr(os, "killpg", os.kill)(child, 9)
    except OSError:
        pass
"""
_running: set[subprocess.Popen[bytes]] = set()
_guard: subprocess.Popen[bytes] | None = None
_lock = threading.RLock()


def own_process_group() -> dict[str, Any]:
    """Return the arguments of `Popen` that keep a terminal's Ctrl-C from a child."""
    if group := getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0):  # only Windows has it
        return {"creationflags": group}
    return {"start_new_session": True}


def start(command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    """Start a child, with the options of `Popen`. End it with `stop`."""
    with _lock:
        child = subprocess.Popen(command, **options, **own_process_group())
        _running.add(child)
        _start_guard()
        _tell_guard(child)
    return child


def stop(child: subprocess.Popen[bytes]) -> None:
    """Kill a child and, where the system has process groups, whatever it started."""
    with _lock:
        if child not in _running:
            return
        _running.remove(child)
        with suppress(OSError):
            if sys.platform == "win32":
                child.kill()
            else:
                os.killpg(child.pid, signal.SIGKILL)
        _tell_guard(child)
    with suppress(subprocess.TimeoutExpired):
        child.wait(2)


def stop_all() -> None:
    """Kill every child, and the guard."""
    global _guard
    with _lock:
        for child in list(_running):
            stop(child)
        if _guard:
            guard, _guard = _guard, None
            guard.kill()
            guard.communicate()


def _start_guard() -> None:
    """Start the guard, unless it is running."""
    global _guard
    if not _guard:
        _guard = subprocess.Popen(
            [sys.executable, "-ISc", _GUARD_PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            **own_process_group(),
        )


def _tell_guard(child: subprocess.Popen[bytes]) -> None:
    """Send the guard a child's id. The first time means "started", and the second "ended"."""
    if _guard and _guard.stdin:
        with suppress(OSError):
            os.write(_guard.stdin.fileno(), b"%d\n" % child.pid)


def _stop_on_ctrl_c() -> None:
    _lock.acquire(timeout=2)  # never released, so no thread starts another child
    stop_all()


interrupts.register(_stop_on_ctrl_c)
