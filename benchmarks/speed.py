"""Times the commands after each kind of edit, in units of an empty doit run. See docs/performance.md."""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import watching
from bench import DOIT, Bench, Case, Edit, seconds
from corpus import COMMITTER, copied, scaled_example

from frameport_eval.core.git import repository
from frameport_eval.core.git.client import Git
from frameport_eval.core.inputs.dates import is_iso
from frameport_eval.core.resolution import resolve
from frameport_eval.core.settings.project import PACKAGE
from frameport_eval.score.dates import intro_dates


def evaluation(bench: Bench) -> None:
    cases = {"eval, nothing changed": Case(lambda: None, bench.timer("eval"))}
    cases["eval, a UI edit"] = Case(bench.ui_edit, bench.timer("eval"))
    cases |= {
        f"eval, {name}": Case(edit, bench.timer("eval", must_say="eval:dev"))
        for name, edit in bench.edits.items()
    }
    bench.measure(
        cases
        | {
            "eval, empty cache": Case(
                bench.empty_cache, bench.timer("eval", must_say="intro-dates")
            )
        }
    )
    for edit in (bench.ui_edit, *bench.edits.values()):
        edit.undo()
    bench.empty_cache()
    bench.peak_memory("eval, empty cache", bench.command("eval"))


def comparisons(bench: Bench) -> None:
    """The base revision and the baseline are cached beforehand."""
    bench.timer("accept")()
    for title, words in (
        ("diff", ["diff"]),
        ("check", ["check"]),
        ("check --against", ["check", "against=HEAD"]),
    ):
        for name, edit in bench.comparison_edits.items():
            edit()
            bench.timer(*words)()
            bench.measure(
                {f"{title}, {name}": Case(edit, bench.timer(*words, must_say=edit.file.name))}
            )
            edit()
            bench.peak_memory(f"{title}, {name}", bench.command(*words))
            edit.undo()


def pushes(bench: Bench) -> None:
    """`git push` through the hook, to a remote beside the checkout."""
    git = Git(bench.checkout)
    start = git.resolve("HEAD") or ""
    remote = bench.folder / "remote.git"
    git.run("clone", "--quiet", "--bare", ".", str(remote))
    flags = [f"--{setting}" for setting in (*bench.settings, f"snapshot={bench.snapshot}")]
    check = shlex.join([sys.executable, "-m", "frameport_eval", "check", *flags, "--push"])
    hook = bench.checkout / ".git" / "hooks" / "pre-push"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f'#!/bin/sh\nexec {check} "$@"\n', encoding="utf-8", newline="\n")
    hook.chmod(0o755)
    (bench.checkout / "README.md").touch()
    command = ["git", "-C", str(bench.checkout), "push", "--quiet", str(remote), "HEAD:main"]

    def commit(edit: Edit, empty_cache: bool = False) -> None:
        edit()
        git.run("add", "--", str(edit.file))
        trailer = f"Eval-Allow: adapter.scale, {bench.dropped_patch}"
        git.run(*COMMITTER, "commit", "--quiet", f"--message=Edit\n\n{trailer}")
        if empty_cache:
            bench.empty_cache()

    value = bench.comparison_edits["a changed value"]
    edits = {
        "empty cache": partial(commit, value, empty_cache=True),
        "a changed value": partial(commit, value),
        "a rule edit": partial(commit, bench.edits["a rule edit"]),
        "a UI edit": partial(commit, bench.ui_edit),
        "a README edit": partial(commit, Edit(bench.checkout / "README.md", "")),
    }
    for name, edit in edits.items():
        bench.measure(
            {
                f"git push, {name}": Case(
                    edit, lambda: seconds(command, bench.folder, "passed for main.")
                )
            }
        )
        edit()
        bench.peak_memory(f"git push, {name}", command)
    git.run("reset", "--quiet", "--hard", start)


def lint(bench: Bench) -> None:
    bench.measure(
        {
            "lint, empty cache": Case(
                bench.empty_cache, bench.timer("lint", must_say="not built yet")
            )
        }
    )


def dates(bench: Bench) -> None:
    bench.timer("eval")()
    patches = list(json.loads((bench.cache / "_steps" / "registry.json").read_bytes()))
    start = time.perf_counter()
    walked = intro_dates.look_up(bench.checkout, repository.state(bench.checkout), patches)
    middle = time.perf_counter()
    for patch in patches:
        path, name = intro_dates.search_for(patch)
        search = [
            "git",
            "log",
            f'-S"{name.decode()}"',
            "--reverse",
            "--format=%ad",
            "--date=short",
            "--",
            path,
        ]
        first = subprocess.run(
            search, cwd=bench.checkout, capture_output=True, text=True, check=True
        ).stdout[:10]
        if first != (walked[patch] if is_iso(walked[patch]) else ""):
            sys.exit(f"the walk and git log -S differ on {patch}")
    slow = time.perf_counter() - middle
    fast = middle - start
    print(
        f"{'intro dates, against git log -S':48}{slow / fast:6.1f} times faster ({fast:.2f} s, {slow:.1f} s)"
    )


def dumps(bench: Bench, folder: Path) -> None:
    taken = []
    for jobs in (1, 2):
        bench.empty_cache()
        command = [*DOIT, "_analyse", *bench.settings, f"dumps={folder}", f"jobs={jobs}"]
        taken.append(seconds(command, PACKAGE.parent, "analysing"))
    print(
        f"{'dumps, two jobs against one':48}{taken[1] / taken[0]:6.2f} ({taken[1]:.1f} s, {taken[0]:.1f} s)"
    )


PARTS = {
    "eval": evaluation,
    "compare": comparisons,
    "lint": lint,
    "watch": watching.measure,
    "dates": dates,
    "push": pushes,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--scale", type=int, default=5, help="copies of each of the example's games (default: 5)"
    )
    parser.add_argument(
        "--commits", type=int, default=1500, help="commits to add to the example (default: 1500)"
    )
    parser.add_argument("--checkout", type=Path, help="run on a copy of this checkout instead")
    parser.add_argument("--snapshot", type=Path, help="its snapshot")
    parser.add_argument("--dumps", type=Path, help="also time the analysis of these APKs")
    parser.add_argument("--runs", type=int, default=9, help="runs of each case (default: 9)")
    parser.add_argument(
        "--only", choices=PARTS, action="append", help="run just this part; may be repeated"
    )
    options = parser.parse_args()
    if bool(options.checkout) != bool(options.snapshot):
        parser.error("--checkout and --snapshot go together")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary)
        if options.checkout:
            python = resolve({"checkout": options.checkout.resolve()}, folder, folder).python
            bench = Bench(
                folder, *copied(folder, options.checkout, options.snapshot), python, options.runs
            )
        else:
            bench = Bench(
                folder,
                *scaled_example(folder, options.scale, options.commits),
                sys.executable,
                options.runs,
            )
        for part in options.only or PARTS:
            PARTS[part](bench)
        if options.dumps:
            dumps(bench, options.dumps.resolve())


if __name__ == "__main__":
    main()
