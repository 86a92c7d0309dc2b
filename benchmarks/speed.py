"""Times the commands after each kind of edit. See docs/performance.md."""

import argparse
import shlex
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import watching
from bench import DOIT, Bench, Case, print_peak_memory, seconds
from corpus import COMMITTER, copied, scaled_example
from edits import Edit

from frameport_eval.core.git import repository
from frameport_eval.core.git.client import Git
from frameport_eval.core.inputs.dates import is_iso
from frameport_eval.core.resolution import resolve
from frameport_eval.core.settings.project import PACKAGE
from frameport_eval.score.dates import intro_dates


def evaluation(bench: Bench) -> None:
    """Time `eval` after each kind of edit, and from an empty cache."""
    cases = {
        "eval, nothing changed": Case(lambda: None, bench.timer("eval")),
        "eval, a UI edit": Case(bench.ui_edit, bench.timer("eval")),
    }
    for name, edit in bench.edits.items():
        cases[f"eval, {name}"] = Case(edit, bench.timer("eval", must_say="eval:dev"))
    from_nothing = bench.timer("eval", must_say="intro-dates")
    cases["eval, empty cache"] = Case(bench.empty_cache, from_nothing)
    bench.measure(cases)
    for edit in (bench.ui_edit, *bench.edits.values()):
        edit.undo()
    bench.empty_cache()
    print_peak_memory("eval, empty cache", bench.command("eval"))


def comparisons(bench: Bench) -> None:
    """Time `diff` and `check`, with the base revision and the baseline cached beforehand."""
    bench.run("accept")
    commands = {"diff": ["diff"], "check": ["check"], "check --against": ["check", "against=HEAD"]}
    for command, words in commands.items():
        for name, edit in bench.comparison_edits.items():
            title = f"{command}, {name}"
            edit()
            bench.run(*words)
            bench.measure({title: Case(edit, bench.timer(*words, must_say=edit.file.name))})
            edit()
            print_peak_memory(title, bench.command(*words))
            edit.undo()


def pushes(bench: Bench) -> None:
    """Time `git push` through the hook, to a remote beside the checkout."""
    git = Git(bench.checkout)
    start = git.resolve("HEAD")
    assert start
    remote = bench.folder / "remote.git"
    git.run("clone", "--quiet", "--bare", ".", str(remote))
    _install_hook(bench)
    readme = bench.checkout / "README.md"
    readme.touch()
    push = ["git", "-C", str(bench.checkout), "push", "--quiet", str(remote), "HEAD:main"]
    timed_push = partial(seconds, push, bench.folder, must_say="passed for main.")

    def commit(edit: Edit, empty_cache: bool = False) -> None:
        edit()
        git.run("add", "--", str(edit.file))
        trailer = f"Eval-Allow: adapter.scale, {bench.dropped_patch}"
        git.run(*COMMITTER, "commit", "--quiet", f"--message=Edit\n\n{trailer}")
        if empty_cache:
            bench.empty_cache()

    value_edit = bench.comparison_edits["a changed value"]
    commits = {
        "empty cache": partial(commit, value_edit, empty_cache=True),
        "a changed value": partial(commit, value_edit),
        "a rule edit": partial(commit, bench.edits["a rule edit"]),
        "a UI edit": partial(commit, bench.ui_edit),
        "a README edit": partial(commit, Edit(readme)),
    }
    for name, make_commit in commits.items():
        title = f"git push, {name}"
        bench.measure({title: Case(make_commit, timed_push)})
        make_commit()
        print_peak_memory(title, push)
    git.run("reset", "--quiet", "--hard", start)


def _install_hook(bench: Bench) -> None:
    """Write a pre-push hook that runs `check` with the bench's settings."""
    flags = [f"--{setting}" for setting in (*bench.settings, f"snapshot={bench.snapshot}")]
    check = shlex.join([sys.executable, "-m", "frameport_eval", "check", *flags, "--push"])
    hook = bench.checkout / ".git" / "hooks" / "pre-push"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f'#!/bin/sh\nexec {check} "$@"\n', encoding="utf-8", newline="\n")
    hook.chmod(0o755)


def lint(bench: Bench) -> None:
    """Time `lint` from an empty cache."""
    case = Case(bench.empty_cache, bench.timer("lint", must_say="not built yet"))
    bench.measure({"lint, empty cache": case})


def dates(bench: Bench) -> None:
    """Time our one walk of the history against a `git log -S` for each patch. They must agree."""
    bench.run("eval")
    patches = bench.patches()
    start = time.perf_counter()
    walked = intro_dates.look_up(bench.checkout, repository.state(bench.checkout), patches)
    walk_time = time.perf_counter() - start

    start = time.perf_counter()
    for patch in patches:
        our_date = walked[patch] if is_iso(walked[patch]) else ""
        if _date_by_git_log(bench.checkout, patch) != our_date:
            sys.exit(f"the walk and git log -S differ on {patch}")
    git_time = time.perf_counter() - start
    title = "intro dates, against git log -S"
    ratio = git_time / walk_time
    print(f"{title:48}{ratio:6.1f} times faster ({walk_time:.2f} s, {git_time:.1f} s)")


def _date_by_git_log(checkout: Path, patch: str) -> str:
    """Return the day of the first commit that names a patch, or an empty text."""
    path, name = intro_dates.where_to_search(patch)
    options = [f'-S"{name.decode()}"', "--reverse", "--format=%ad", "--date=short"]
    command = ["git", "log", *options, "--", path]
    done = subprocess.run(command, cwd=checkout, capture_output=True, text=True, check=True)
    return done.stdout.partition("\n")[0]


def dumps(bench: Bench, folder: Path) -> None:
    """Time the analysis of a folder of APKs with one job, and with two."""

    def analyse(jobs: int) -> float:
        bench.empty_cache()
        command = [*DOIT, "_analyse", *bench.settings, f"dumps={folder}", f"jobs={jobs}"]
        return seconds(command, PACKAGE.parent, must_say="analysing")

    one_job = analyse(1)
    two_jobs = analyse(2)
    title = "dumps, two jobs against one"
    print(f"{title:48}{two_jobs / one_job:6.2f} ({two_jobs:.1f} s, {one_job:.1f} s)")


PARTS = {
    "eval": evaluation,
    "compare": comparisons,
    "lint": lint,
    "watch": watching.measure,
    "dates": dates,
    "push": pushes,
}


def _options() -> argparse.Namespace:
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
    return options


def _make_bench(folder: Path, options: argparse.Namespace) -> Bench:
    if options.checkout:
        python = resolve({"checkout": options.checkout.resolve()}, folder, folder).python
        checkout, snapshot = copied(folder, options.checkout, options.snapshot)
    else:
        python = sys.executable
        checkout, snapshot = scaled_example(folder, options.scale, options.commits)
    return Bench(folder, checkout, snapshot, python, options.runs)


def main() -> None:
    options = _options()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        bench = _make_bench(Path(temporary), options)
        for part in options.only or PARTS:
            PARTS[part](bench)
        if options.dumps:
            dumps(bench, options.dumps.resolve())


if __name__ == "__main__":
    main()
