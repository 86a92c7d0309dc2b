"""A checkout to time commands on, the edits to make in it, and the unit that times are given in."""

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
import yaml
from corpus import COMMITTER

from frameport_eval.core.git.client import Git
from frameport_eval.core.settings.project import DATES_FILE, PACKAGE

_UI_MODULE = "src/frameport/ui/benchmark_window.py"  # nothing imports it
DOIT = [sys.executable, "-m", "doit"]
_DROP_A_PICK = """

_suggest = suggest


def suggest(analysis, use_catalog=True):
    recipe = _suggest(analysis, use_catalog=use_catalog)
    recipe.patches.pop({patch!r}, None)
    return recipe
"""


class Case(NamedTuple):
    edit: Callable[[], object]
    run: Callable[[], float]  # gives seconds


def seconds(command: list[str], folder: Path, must_say: str = "", stdin: str = "") -> float:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, input=stdin, capture_output=True, encoding="utf-8")
    elapsed = time.perf_counter() - start
    if done.returncode not in (0, 1) or must_say not in done.stderr + done.stdout:
        sys.exit(f"{' '.join(command)} did not do the work that is to be timed:\n{done.stderr}")
    return elapsed


class Edit:
    """Each call swaps a file between two meanings, with a new comment so that no cache has seen its text."""

    def __init__(self, file: Path, edited: str) -> None:
        self.file = file
        self._original = file.read_text("utf-8")
        self._edited = edited
        self._calls = 0

    def __call__(self) -> None:
        number = self._calls
        self._calls += 1
        self.file.write_text(f"{self._text(number)}\n# edit {number}\n", encoding="utf-8")

    def _text(self, number: int) -> str:
        return self._original if number % 2 else self._edited

    def undo(self) -> None:
        self.file.write_text(self._original, encoding="utf-8")
        self._calls += self._calls % 2  # so that the next call changes the meaning again


class NewValue(Edit):
    """Each call gives a recipe's `scale` a value that it has not had."""

    def _text(self, number: int) -> str:
        recipe = yaml.safe_load(self._original)
        recipe["adapter"]["scale"] = round(0.6 + number / 1000, 3)
        return yaml.safe_dump(recipe)


class NewPatch(Edit):
    """Each call adds another patch to a recipe, so that no release has been asked about the result."""

    def __init__(self, file: Path, patches: Sequence[str]) -> None:
        super().__init__(file, "")
        self._patches = patches

    def _text(self, number: int) -> str:
        recipe = yaml.safe_load(self._original)
        listed = recipe.get("frame") or []
        others = [patch for patch in self._patches if patch not in listed]
        rounds, index = divmod(number, len(others))
        recipe["frame"] = [*listed, *dict.fromkeys([others[index], others[index - rounds]])]
        return yaml.safe_dump(recipe)


class Bench:
    def __init__(
        self, folder: Path, checkout: Path, snapshot: Path, python: str, runs: int
    ) -> None:
        self.folder = folder
        self.checkout = checkout
        self.snapshot = snapshot
        self.runs = runs
        self.cache = folder / "cache"
        self.settings = [f"checkout={checkout}", f"cache={self.cache}", f"python={python}"]
        self.settings += [f"baseline={folder / 'baseline.yaml'}"]
        (folder / "dodo.py").write_text(
            'def task_nothing():\n    return {"actions": None}\n', encoding="utf-8"
        )
        (checkout / _UI_MODULE).parent.mkdir(exist_ok=True)
        (checkout / _UI_MODULE).touch()
        Git(checkout).run("add", "--", _UI_MODULE)
        Git(checkout).run(*COMMITTER, "commit", "--quiet", "--message=Add a window")
        self.timer("eval")()
        report = json.loads((self.cache / "reports" / "eval-dev.json").read_bytes())
        print(f"{report['catalog_packages']} recipes, {report['snapshot_packages']} analyses")
        right = [
            (p, game["package"])
            for game in report["games"]
            for p in game["want"]["frame"]
            if p in game["got"]["frame"]
        ]
        [(patch, _)] = Counter(patch for patch, _ in right).most_common(1)
        file = checkout / "catalog" / "games" / f"{dict(right)[patch]}.yaml"
        recipe = yaml.safe_load(file.read_bytes())
        recipe["frame"].remove(patch)
        engine = checkout / "src" / "frameport" / "recommend" / "engine.py"
        self.dropped_patch = patch  # by the rule edit
        self.ui_edit = Edit(checkout / _UI_MODULE, "")
        self.edits = {
            "a recipe edit": Edit(file, yaml.safe_dump(recipe)),
            "a rule edit": Edit(
                engine, engine.read_text("utf-8") + _DROP_A_PICK.format(patch=patch)
            ),
        }
        scaled = next(
            game["package"] for game in report["games"] if "scale" in game["want"]["adapter"]
        )
        file = file.with_stem(scaled)
        registry = json.loads((self.cache / "_steps" / "registry.json").read_bytes())
        self.comparison_edits = {
            "a changed value": NewValue(file, ""),
            "a patch added": NewPatch(
                file, [patch for patch in registry if patch.startswith("frame.")]
            ),
            "a rule edit": self.edits["a rule edit"],
        }

    def command(self, *words: str) -> list[str]:
        return [*DOIT, *words, *self.settings, f"snapshot={self.snapshot}"]

    def timer(self, *words: str, must_say: str = "") -> Callable[[], float]:
        return lambda: seconds(self.command(*words), PACKAGE.parent, must_say)

    def empty_cache(self) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)
        self.snapshot.with_name(DATES_FILE).unlink(missing_ok=True)

    def measure(self, cases: Mapping[str, Case], pause: float = 0) -> None:
        """Prints each case's median. Runs of the unit come in between, so that a busy moment weighs on both."""
        units = []
        times = {name: list[float]() for name in cases}
        for _ in range(self.runs):
            for name, case in cases.items():
                time.sleep(pause)
                units.append(seconds(DOIT, self.folder))
                case.edit()
                times[name].append(case.run())
        for name, taken in times.items():
            print(
                f"{name:48}{median(taken) / median(units):6.1f} units{median(taken):7.2f} s",
                flush=True,
            )

    def peak_memory(self, name: str, command: list[str], stdin: str = "") -> None:
        peak = 0
        quiet = subprocess.DEVNULL
        with psutil.Popen(
            command, cwd=PACKAGE.parent, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet
        ) as run:
            run.stdin.write(stdin.encode())
            run.stdin.close()
            while run.poll() is None:
                with suppress(psutil.Error):
                    peak = max(
                        peak,
                        sum(
                            each.memory_info().rss for each in (run, *run.children(recursive=True))
                        ),
                    )
                time.sleep(0.002)
        print(f"{name + ', peak memory':48}{peak / 1e6:6.0f} MB", flush=True)
