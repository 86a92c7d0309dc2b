"""Times `doit eval` after each kind of edit, in units of an empty doit run. See docs/performance.md."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil
import yaml
from corpus import copied, scaled_example

from frameport_eval.inputs import git, intro_dates
from frameport_eval.inputs.dates import is_iso
from frameport_eval.settings import PACKAGE, resolve

DOIT = [sys.executable, "-m", "doit"]
DROP_A_PICK = """

_suggest = suggest


def suggest(analysis, use_catalog=True):
    recipe = _suggest(analysis, use_catalog=use_catalog)
    recipe.patches.pop({patch!r}, None)
    return recipe
"""


def seconds(command: list[str], folder: Path, must_say: str = "") -> float:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    elapsed = time.perf_counter() - start
    if done.returncode or must_say not in done.stderr:
        sys.exit(f"{' '.join(command)} did not do the work that is to be timed:\n{done.stderr}")
    return elapsed


def flipper(file: Path, other: str) -> Callable[[], object]:
    """Each call swaps the file between two texts."""
    texts = [other, file.read_text(encoding="utf-8")]

    def flip() -> None:
        file.write_text(texts[0], encoding="utf-8")
        texts.reverse()

    return flip


class Bench:
    def __init__(self, folder: Path, checkout: Path, snapshot: Path, python: str) -> None:
        self.folder, self.checkout, self.snapshot, self.cache = folder, checkout, snapshot, folder / "cache"
        self.settings = [f"checkout={checkout}", f"cache={self.cache}", f"python={python}"]
        self.eval = [*DOIT, "eval", *self.settings, f"snapshot={snapshot}"]
        (folder / "dodo.py").write_text('def task_nothing():\n    return {"actions": None}\n', encoding="utf-8")

    def empty_cache(self) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)
        self.snapshot.with_name(intro_dates.FILE).unlink(missing_ok=True)

    def edits(self, runs: int) -> None:
        seconds(self.eval, PACKAGE.parent)
        report = json.loads((self.cache / "reports" / "eval-dev.json").read_bytes())
        right = [
            (p, game["package"]) for game in report["games"] for p in game["want"]["frame"] if p in game["got"]["frame"]
        ]
        [(patch, _)] = Counter(patch for patch, _ in right).most_common(1)
        package = dict(right)[patch]
        recipe = self.checkout / "catalog" / "games" / f"{package}.yaml"
        entry = yaml.safe_load(recipe.read_bytes())
        entry["frame"].remove(patch)
        engine = self.checkout / "src" / "frameport" / "recommend" / "engine.py"
        cases: dict[str, tuple[Callable[[], object], str]] = {
            "nothing changed": (lambda: None, ""),
            "one recipe edited": (flipper(recipe, yaml.safe_dump(entry)), "eval:dev"),
            "a rule edited": (flipper(engine, engine.read_text("utf-8") + DROP_A_PICK.format(patch=patch)), "eval:dev"),
            "empty cache, dates included": (self.empty_cache, "intro-dates"),
        }
        units, times = [], {name: list[float]() for name in cases}
        for _ in range(runs):  # interleaved, so that a busy moment weighs on the unit too
            for name, (edit, must_say) in cases.items():
                units.append(seconds(DOIT, self.folder))
                edit()
                times[name].append(seconds(self.eval, PACKAGE.parent, must_say))
        unit = median(units)
        print(
            f"{report['catalog_packages']} recipes, {report['snapshot_packages']} analyses; unit {unit * 1000:.0f} ms"
        )
        for name, taken in times.items():
            print(f"{name:32}{median(taken) / unit:6.1f} units{median(taken):7.2f} s")

    def memory(self) -> None:
        self.empty_cache()
        peak = 0
        with psutil.Popen(self.eval, cwd=PACKAGE.parent, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            while run.poll() is None:
                with suppress(psutil.Error):
                    peak = max(peak, sum(each.memory_info().rss for each in (run, *run.children(recursive=True))))
                time.sleep(0.002)
        print(f"{'peak memory, all processes':32}{peak / 1e6:6.0f} MB")

    def dates(self) -> None:
        patches = list(json.loads(self.snapshot.with_name(intro_dates.FILE).read_bytes()))
        start = time.perf_counter()
        walked = intro_dates.look_up(self.checkout, git.state(self.checkout), patches)
        middle = time.perf_counter()
        for patch in patches:
            path, name = intro_dates.search_for(patch)
            search = ["git", "log", f'-S"{name.decode()}"', "--reverse", "--format=%ad", "--date=short", "--", path]
            first = subprocess.run(search, cwd=self.checkout, capture_output=True, text=True, check=True).stdout[:10]
            if first != (walked[patch] if is_iso(walked[patch]) else ""):
                sys.exit(f"the walk and git log -S differ on {patch}")
        slow, fast = time.perf_counter() - middle, middle - start
        print(f"{'intro dates, against git log -S':32}{slow / fast:6.1f} times faster ({fast:.2f} s, {slow:.1f} s)")

    def dumps(self, dumps: Path) -> None:
        taken = []
        for jobs in (1, 2):
            self.empty_cache()
            command = [*DOIT, "_analyse", *self.settings, f"dumps={dumps}", f"jobs={jobs}"]
            taken.append(seconds(command, PACKAGE.parent, "analysing"))
        print(f"{'dumps, two jobs against one':32}{taken[1] / taken[0]:6.2f} ({taken[1]:.1f} s, {taken[0]:.1f} s)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=int, default=5, help="copies of each of the example's games (default: 5)")
    parser.add_argument("--commits", type=int, default=1500, help="commits to add to the example (default: 1500)")
    parser.add_argument("--checkout", type=Path, help="run on a copy of this checkout instead")
    parser.add_argument("--snapshot", type=Path, help="its snapshot")
    parser.add_argument("--dumps", type=Path, help="also time the analysis of these APKs")
    parser.add_argument("--runs", type=int, default=9, help="runs of each case (default: 9)")
    options = parser.parse_args()
    if bool(options.checkout) != bool(options.snapshot):
        parser.error("--checkout and --snapshot go together")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary)
        if options.checkout:
            python = resolve({"checkout": options.checkout.resolve()}, folder, folder).python
            bench = Bench(folder, *copied(folder, options.checkout, options.snapshot), python)
        else:
            bench = Bench(folder, *scaled_example(folder, options.scale, options.commits), sys.executable)
        bench.edits(options.runs)
        bench.memory()
        bench.dates()
        if options.dumps:
            bench.dumps(options.dumps.resolve())


if __name__ == "__main__":
    main()
