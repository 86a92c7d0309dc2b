"""A checkout to time commands on. Times are given in *units*: one is an empty doit run."""

import json
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil
from corpus import COMMITTER
from edits import Edit, NewPatch, NewValue, drop_from_recipe, drop_from_rules

from frameport_eval.core.git.client import Git
from frameport_eval.core.settings.project import DATES_FILE, PACKAGE
from frameport_eval.score.model import ReportedGame

DOIT = [sys.executable, "-m", "doit"]
_UI_MODULE = "src/frameport/ui/benchmark_window.py"  # nothing imports it
_EMPTY_DODO = 'def task_nothing():\n    return {"actions": None}\n'


class Case(NamedTuple):
    edit: Callable[[], object]  # is called before each run, and is not timed
    run: Callable[[], float]  # returns seconds


def seconds(command: list[str], folder: Path, must_say: str = "") -> float:
    """Time a command. Exit if it fails, or if its output lacks `must_say`."""
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, input="", capture_output=True, encoding="utf-8")
    elapsed = time.perf_counter() - start
    if done.returncode not in (0, 1) or must_say not in done.stderr + done.stdout:
        sys.exit(f"{' '.join(command)} did not do the work that is to be timed:\n{done.stderr}")
    return elapsed


class Bench:
    """A checkout with a warm cache, and the edits to time in it. All is kept below `folder`."""

    def __init__(
        self, folder: Path, checkout: Path, snapshot: Path, python: str, runs: int
    ) -> None:
        self.folder = folder
        self.checkout = checkout
        self.snapshot = snapshot
        self.runs = runs
        self.cache = folder / "cache"
        self.settings = [
            f"checkout={checkout}",
            f"cache={self.cache}",
            f"python={python}",
            f"baseline={folder / 'baseline.yaml'}",
        ]
        (folder / "dodo.py").write_text(_EMPTY_DODO, encoding="utf-8")
        self.ui_edit = Edit(_commit_ui_module(checkout))
        self.run("eval")
        report = json.loads((self.cache / "reports" / "eval-dev.json").read_bytes())
        print(f"{report['catalog_packages']} recipes, {report['snapshot_packages']} analyses")

        games = report["games"]
        self.dropped_patch, package = _commonest_right_pick(games)
        rule_edit = drop_from_rules(checkout, self.dropped_patch)
        self.edits = {
            "a recipe edit": drop_from_recipe(self._recipe_file(package), self.dropped_patch),
            "a rule edit": rule_edit,
        }
        scaled_games = [game for game in games if "scale" in game["want"]["adapter"]]
        scaled_recipe = self._recipe_file(scaled_games[0]["package"])
        frame_patches = [patch for patch in self.patches() if patch.startswith("frame.")]
        self.comparison_edits = {
            "a changed value": NewValue(scaled_recipe),
            "a patch added": NewPatch(scaled_recipe, frame_patches),
            "a rule edit": rule_edit,
        }

    def _recipe_file(self, package: str) -> Path:
        return self.checkout / "catalog" / "games" / f"{package}.yaml"

    def patches(self) -> list[str]:
        """Return the ids of the checkout's patches, as the last run has found them."""
        return list(json.loads((self.cache / "_steps" / "registry.json").read_bytes()))

    def command(self, *words: str) -> list[str]:
        return [*DOIT, *words, *self.settings, f"snapshot={self.snapshot}"]

    def run(self, *words: str, must_say: str = "") -> float:
        """Run one of our commands on the checkout, and return its seconds."""
        return seconds(self.command(*words), PACKAGE.parent, must_say)

    def timer(self, *words: str, must_say: str = "") -> Callable[[], float]:
        """Return a function that does `run`, for a `Case`."""
        return lambda: self.run(*words, must_say=must_say)

    def empty_cache(self) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)
        self.snapshot.with_name(DATES_FILE).unlink(missing_ok=True)

    def measure(self, cases: Mapping[str, Case], pause: float = 0) -> None:
        """Print each case's median time.

        The unit is timed in between, so that a busy moment weighs on both.
        """
        units = []
        times: dict[str, list[float]] = {name: [] for name in cases}
        for _ in range(self.runs):
            for name, case in cases.items():
                time.sleep(pause)
                units.append(seconds(DOIT, self.folder))
                case.edit()
                times[name].append(case.run())
        unit = median(units)
        for name in cases:
            taken = median(times[name])
            print(f"{name:48}{taken / unit:6.1f} units{taken:7.2f} s", flush=True)


def _commit_ui_module(checkout: Path) -> Path:
    """Add an empty module that the engine does not use, and return its path."""
    module = checkout / _UI_MODULE
    module.parent.mkdir(exist_ok=True)
    module.touch()
    git = Git(checkout)
    git.run("add", "--", _UI_MODULE)
    git.run(*COMMITTER, "commit", "--quiet", "--message=Add a window")
    return module


def _commonest_right_pick(games: Sequence[ReportedGame]) -> tuple[str, str]:
    """Return the `frame` patch that the rules get right most often, and one such game."""
    counts: Counter[str] = Counter()
    last_game = {}
    for game in games:
        for patch in game["want"]["frame"]:
            if patch in game["got"]["frame"]:
                counts[patch] += 1
                last_game[patch] = game["package"]
    [(patch, _)] = counts.most_common(1)
    return patch, last_game[patch]


def print_peak_memory(name: str, command: list[str]) -> None:
    """Run a command, and print the most memory that it and its children held at once."""
    peak = 0
    quiet = subprocess.DEVNULL
    with psutil.Popen(command, cwd=PACKAGE.parent, stdin=quiet, stdout=quiet, stderr=quiet) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, _memory_of(run))
            time.sleep(0.002)
    print(f"{name + ', peak memory':48}{peak / 1e6:6.0f} MB", flush=True)


def _memory_of(process: psutil.Process) -> int:
    """Return the resident size of a process and of all below it."""
    total: int = process.memory_info().rss
    for child in process.children():
        # Until a new child has loaded its own program, it shares its parent's memory.
        if child.cmdline() != process.cmdline():
            total += _memory_of(child)
    return total
