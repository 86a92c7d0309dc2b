"""Times `watch`, from the save to the verdict."""

import signal
import subprocess
import sys
import time
from functools import partial
from typing import IO

from bench import Bench, Case, seconds

from frameport_eval.core.settings.project import PACKAGE

# Like FramePort's own, these take about 0.2 s. The benchmark prints how long.
LIBRARIES = (
    "import yaml, jinja2, git, rich.table, rich.progress, dateutil.parser, asyncio, http.client"
)
PAUSE = 1.5  # seconds between saves, in which watch starts the next run's processes


def measure(bench: Bench) -> None:
    package = bench.checkout / "src" / "frameport" / "__init__.py"
    original = package.read_bytes()
    package.write_bytes(original + f"\n{LIBRARIES}\n".encode())
    empty, full = (
        min(seconds([sys.executable, "-c", code], bench.folder) for _ in range(3))
        for code in ("", LIBRARIES)
    )
    print(f"{'the libraries that the checkout imports':60}{full - empty:7.2f} s")
    for command, edits in (("eval", bench.edits), ("diff", bench.comparison_edits)):
        for name, edit in edits.items():
            words = bench.command("watch", f"command={command}")
            with subprocess.Popen(
                words, cwd=PACKAGE.parent, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
            ) as run:
                assert run.stdout
                _next_verdict(run.stdout)
                bench.measure(
                    {f"watch {command}, {name}": Case(edit, partial(_next_verdict, run.stdout))},
                    PAUSE,
                )
                run.send_signal(signal.SIGTERM)
            edit.undo()
    package.write_bytes(original)


def _next_verdict(screen: IO[bytes]) -> float:
    start = time.perf_counter()
    shown = b""
    while not (line := screen.readline()).startswith(b"watching for changes"):
        shown += line
        if not line:
            sys.exit(f"watch has ended:\n{shown.decode()}")
    if b"Reports:" not in shown and b"Covers" not in shown:
        sys.exit(f"watch showed no verdict:\n{shown.decode()}")
    return time.perf_counter() - start
