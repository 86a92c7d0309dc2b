"""A past commit's files are put in place by the client, just before its code looks at them."""

import os
import threading
from collections.abc import Callable

Settled = dict[str, list[str]]  # a folder that is ready -> the names in it that are not


class Mirror:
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
