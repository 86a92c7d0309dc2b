"""Times `watch`, from the save to the result."""

import signal
import subprocess
import sys
import time
from functools import partial
from typing import IO

from bench import Bench, Case, seconds
from edits import Edit

from frameport_eval.core.settings.project import PACKAGE

# Like FramePort's own, these take about 0.2 s. The benchmark prints how long.
LIBRARIES = (
    "import yaml, jinja2, git, rich.table, rich.progress, dateutil.parser, asyncio, http.client"
)
PAUSE = 1.5  # seconds between saves, in which watch starts the next run's processes


def measure(bench: Bench) -> None:
    """Time `watch eval` and `watch diff` on a checkout whose imports are as slow as FramePort's."""
    package = bench.checkout / "src" / "frameport" / "__init__.py"
    original = package.read_bytes()
    package.write_bytes(original + f"\n{LIBRARIES}\n".encode())
    start_up = _python_seconds(bench, "")
    imports = _python_seconds(bench, LIBRARIES) - start_up
    print(f"{'the libraries that the checkout imports':60}{imports:7.2f} s")
    for name, edit in bench.edits.items():
        _measure_edit(bench, "eval", name, edit)
    for name, edit in bench.comparison_edits.items():
        _measure_edit(bench, "diff", name, edit)
    package.write_bytes(original)


def _python_seconds(bench: Bench, code: str) -> float:
    """Time a new interpreter that runs some code. The best of three runs counts."""
    return min(seconds([sys.executable, "-c", code], bench.folder) for _ in range(3))


def _measure_edit(bench: Bench, command: str, name: str, edit: Edit) -> None:
    words = bench.command("watch", f"command={command}")
    with subprocess.Popen(
        words, cwd=PACKAGE.parent, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as run:
        assert run.stdout
        _wait_for_result(run.stdout)
        case = Case(edit, partial(_wait_for_result, run.stdout))
        bench.measure({f"watch {command}, {name}": case}, PAUSE)
        run.send_signal(signal.SIGTERM)
    edit.undo()


def _wait_for_result(screen: IO[bytes]) -> float:
    """Read until `watch` has shown its next result, and return the seconds that this took."""
    start = time.perf_counter()
    shown = b""
    while True:
        line = screen.readline()
        if not line:
            sys.exit(f"watch has ended:\n{shown.decode()}")
        if line.startswith(b"watching for changes"):
            break
        shown += line
    if b"Reports:" not in shown and b"Covers" not in shown:
        sys.exit(f"watch showed no result:\n{shown.decode()}")
    return time.perf_counter() - start
