"""The conversation with the client. The process's arguments are the checkout's `src` and a folder for bytecode.

A request is one line of JSON on standard input: {"do": name, "items": [...]}. Each item gets one line back,
{"ok": answer} or {"error": ...}, so the client knows which game a hang or a crash belongs to.
"""

import json
import os
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from typing import IO

from .checkout import compile_by_content, inside_checkout, note_reads
from .questions import JOBS, Json, RefusedError, text


def failure(raised: BaseException) -> Json:
    frames = [frame for frame in traceback.extract_tb(raised.__traceback__) if inside_checkout(frame.filename)]
    file, line = (frames[-1].filename, frames[-1].lineno) if frames else ("", 0)
    if isinstance(raised, SyntaxError) and raised.filename:
        file, line = raised.filename, raised.lineno
    missing = (raised.name or "") if isinstance(raised, ModuleNotFoundError) else ""
    return {
        "message": text(raised if isinstance(raised, RefusedError) else f"{type(raised).__name__}: {raised}"),
        "file": file,
        "line": line or 0,
        "dependency": bool(missing) and missing.partition(".")[0] != "frameport",
        "transient": isinstance(raised, ImportError | MemoryError) or getattr(raised, "errno", None) is not None,
    }


def requests(stream: IO[bytes]) -> Iterator[Json]:
    """Read ahead in a thread, so that this process ends with its client even while a rule hangs."""
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        for line in stream:
            lines.put(line)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        yield json.loads(lines.get())


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the client decides what Ctrl-C means
    # Rules may print or read, so the conversation moves to private descriptors.
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    sys.path.insert(0, sys.argv[1])
    compile_by_content("".join(sys.argv[2:]))
    note_reads()
    for request in requests(incoming):
        for item in request["items"]:
            try:
                # An analysis may hold NaN, but no answer that reaches a report may.
                reply = json.dumps({"ok": JOBS[request["do"]](item)}, allow_nan=request["do"] in ("analyse", "trace"))
            except BaseException as raised:  # a rule that calls sys.exit() is a rule that raised
                reply = json.dumps({"error": failure(raised)})
            sys.stderr.flush()
            try:
                replies.write(reply.encode() + b"\n")
                replies.flush()
            except OSError:
                os._exit(0)
