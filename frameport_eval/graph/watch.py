"""The command `watch`. Each rerun is a new process, so no broken file can end the loop or leave state behind."""

import gc
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from .. import console
from ..errors import EvalError, error, nearest
from ..files import file_digest, shown
from ..inputs.source import ROOTS, is_source
from ..settings import FILE, FLAGS, Settings, resolve
from .job import Job
from .outside import Outside
from .step import Shown, View

WATCHABLE = ("eval", "fit-report", "lint", "diff", "explain", "check", "history", "report")


def _watch(job: Job) -> Shown:
    settings = job.settings
    words = settings.command.split(maxsplit=1)  # only explain takes an argument
    if words[0] not in WATCHABLE:
        raise error(f"cannot watch {words[0]}", nearest(words[0], WATCHABLE, f"choose from {', '.join(WATCHABLE)}"))
    try:
        _loop(words, settings)
    except KeyboardInterrupt:  # what watchfiles makes of the exit that our own handler asks for
        raise SystemExit(130) from None


def _loop(words: list[str], settings: Settings) -> NoReturn:
    import watchfiles

    gc.enable()  # unlike a run, this lasts
    while True:
        with suppress(EvalError):  # the rerun says what is wrong with the settings file
            settings = resolve(settings.given, settings.folder, settings.cache)
        (trees, files), dates = _watched(settings), Outside(settings).dates_file
        folders = {Path(parent) for tree in trees for parent, _, _ in os.walk(tree)}
        folders |= {next(parent for parent in path.parents if parent.is_dir()) for path in (*trees, *files)}
        batches = watchfiles.watch(
            *folders,
            watch_filter=None,
            recursive=False,
            step=30,
            rust_timeout=100,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        with suppress(FileNotFoundError):  # a folder went away just now: look again
            next(batches)  # watching has begun, so a save during the run is not missed
            _rerun(words, settings)
            settled = dates and file_digest(dates)  # the run itself may have written that file
            console.say("watching for changes; Ctrl-C stops")
            changed = (Path(path) for batch in batches for _, path in sorted(batch))
            saved = next(p for p in changed if (file_digest(p) != settled if p == dates else _matters(p, trees, files)))
            console.say("")
            console.say(f"{shown(saved)} changed")
        batches.close()


def _watched(settings: Settings) -> tuple[list[Path], list[Path]]:
    trees, files = [settings.catalog, *settings.dumps], [settings.folder / FILE, settings.baseline]
    if not settings.built_in:
        trees += [settings.checkout / root for root in ROOTS]
        files.append(settings.checkout / ".git" / "logs" / "HEAD")
    if settings.snapshot and not settings.snapshot.is_relative_to(settings.steps):
        files.append(settings.snapshot)
    return trees, files


def _matters(path: Path, trees: list[Path], files: list[Path]) -> bool:
    below = (path.relative_to(tree).as_posix() for tree in trees if path.is_relative_to(tree))
    return path in files or any(name == "." or is_source(name) for name in below)


def _rerun(words: list[str], settings: Settings) -> None:
    given = {**settings.given, "cache": settings.cache}
    flags = [
        f"{FLAGS[name]}={item}"
        for name, value in given.items()
        if name != "command"
        for item in (value if isinstance(value, list) else [value])
    ]
    command = [sys.executable, "-m", "frameport_eval", *words, *flags]
    subprocess.run(command, cwd=settings.folder, stdin=subprocess.DEVNULL, start_new_session=True)


VIEW = View("watch", "rerun eval, or another command, on each save", _watch, positional=("command",), locks=False)
