"""Every setting, declared once: its type, its default, its parser and its line in `--help`."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_args, get_origin

from frameport_eval.core.records import SPLITS, Split

from . import parsers
from .project import DATES_FILE, PUBLIC_ANALYSES

# The fields and adapter settings that are scored apart from the headline, by default.
RUNTIME_ONLY = (
    "use_alt",
    "adapter.vk_shader_fix",
    "adapter.focus_hold",
    "adapter.focus_hold_ms",
    "adapter.sync_guard",
    "adapter.scale",
    "adapter.layer_debug",
    "adapter.refresh_rate",
    "adapter.pose_consistency",
    "lepton_env",
    "config_sync",
)


class Option(NamedTuple):
    """How a user gives a setting: its parser, and what `--help` says of it."""

    parse: Callable[[object], object]
    metavar: str  # empty for a switch
    help: str
    repeatable: bool = False  # its flag may be given several times


Names = tuple[str, ...]
_JOBS = min(4, os.cpu_count() or 1)
_FORMAT = parsers.choice("text", "json", "github")
_path = partial(Option, parsers.path)
_paths = partial(Option, parsers.paths, repeatable=True)
_text = partial(Option, parsers.text)
_switch = partial(Option, parsers.switch, "")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Settings:
    """A run's settings, as `resolve` works them out. Users can set each field with an `Option`."""

    checkout: Annotated[
        Path,
        _path("DIR", "FramePort's checkout (default: the one that you are in, else the example)"),
    ]
    snapshot: Annotated[
        Path | None, _path("FILE", "a snapshot, the app's library.json or a diagnostics zip")
    ] = None
    dumps: Annotated[
        tuple[Path, ...], _paths("DIR", "a folder of APKs to analyse, in place of a snapshot")
    ] = ()
    catalog: Annotated[
        Path, _path("DIR", "the folder of recipes (default: the checkout's catalog/games)")
    ]
    python: Annotated[
        str,
        _path("FILE", "the interpreter for the rules (default: the checkout's .venv, else ours)"),
    ]
    cache: Annotated[Path, _path("DIR", "where results and reports go (default: .eval-results)")]
    split: Annotated[
        Split, Option(parsers.choice(*SPLITS), "SPLIT", "dev (the default), holdout or all")
    ] = "dev"
    verbose: Annotated[bool, _switch("show every field, patch and game")] = False
    runtime_only: Annotated[
        Names, Option(parsers.names, "LIST", "fields and settings to score apart")
    ] = RUNTIME_ONLY
    timeout: Annotated[
        float, Option(parsers.seconds, "SECONDS", "the rules' time for one game (default: 30)")
    ] = 30
    jobs: Annotated[
        int, Option(parsers.whole(1), "N", "processes for APKs and history (default: up to 4)")
    ] = _JOBS
    baseline: Annotated[Path, _path("FILE", "the accepted results (default: eval-baseline.yaml)")]
    base: Annotated[str, _text("REV", "the git revision to compare with (default: HEAD)")] = "HEAD"
    release: Annotated[bool, _switch("say what the next release will deliver, by title")] = False
    since: Annotated[
        str, _text("WHEN", "the date (YYYY-MM-DD) or revision at which the history starts")
    ] = ""
    points: Annotated[
        int, Option(parsers.whole(0), "N", "how many commits of the history to try (default: 20)")
    ] = 20
    name: Annotated[str, _text("NAME", "a game or a patch; a unique part is enough")] = ""
    out: Annotated[Path | None, _path("OUT", "the file to write")] = None
    diff: Annotated[bool, _switch("print the edits that need action, for git apply")] = False
    portable: Annotated[bool, _switch("take the local paths out of an older snapshot")] = False
    dir: Annotated[Path | None, _path("DIR", "a new or empty folder")] = None
    command: Annotated[str, _text("COMMAND", "the command to rerun (default: eval)")] = "eval"
    against: Annotated[str, _text("REV", "the git revision to compare with")] = ""
    head: Annotated[
        str, _text("REV", "look at this git revision, in place of the working tree")
    ] = ""
    push: Annotated[
        bool, _switch("act as git's pre-push hook: judge each branch that is pushed")
    ] = False
    ci: Annotated[bool, _switch("judge the GitHub Actions event that started this job")] = False
    remote: Annotated[
        str,
        _text("REMOTE", "with --push: the remote's name (default: origin)"),
    ] = "origin"
    url: Annotated[str, _text("URL", "with --push: the remote's address")] = ""
    allow: Annotated[
        Names,
        Option(
            parsers.names, "LIST", "patch ids or packages whose changes are meant", repeatable=True
        ),
    ] = ()
    add: Annotated[
        tuple[Path, ...], _paths("PATH", "merge in dumps, a snapshot, a library.json or a zip")
    ] = ()
    format: Annotated[
        str, Option(_FORMAT, "FORMAT", "text (the default), json, or github for annotations")
    ] = "text"
    brief: Annotated[
        bool,
        _switch("print JSON of at most 10 KB: totals and the worst items"),
    ] = False
    quiet: Annotated[bool, _switch("leave out progress and notes")] = False

    # `resolve` or the push hook works out the rest. A user cannot set them.
    built_in: bool  # the checkout is the example that is generated in the cache
    example: bool  # the checkout is the built-in example, or a copy of it
    given: Mapping[str, Any]  # what the command line said, as it said it
    overriding: frozenset[str]  # the settings that win over any settings file, a commit's too
    chosen: frozenset[str]  # the `overriding` settings, and those in the settings file
    public_analyses: bool  # `snapshot` is FramePort's own, since none is chosen
    folder: Path  # where the command was typed
    start: Path  # where the search for the project began
    file: Path  # the settings file, which need not exist
    clone: Path | None  # the clone of this tool whose dodo.py runs
    pushed: str = ""  # the branch whose push is being judged
    assumed: bool = False  # git did not say what is pushed, so it is taken to be `HEAD`
    # `against` is what players have now, so it is compared even if it is no ancestor.
    replaces_tip: bool = False

    @property
    def steps(self) -> Path:
        """The folder of the tasks' own files, as opposed to the reports."""
        return self.cache / "_steps"


OPTIONS: dict[str, Option] = {
    field.name: get_args(field.type)[1]
    for field in fields(Settings)
    if get_origin(field.type) is Annotated
}
FLAGS = {name: f"--{name.replace('_', '-')}" for name in OPTIONS}


def dates_file(settings: Settings) -> Path | None:
    """Return the intro-dates file beside the analyses. None if the dates stay in the cache."""
    if settings.dumps:
        folder = settings.dumps[0]
    elif settings.snapshot:
        folder = settings.snapshot.parent
    else:
        return None
    # The example's made-up dates must not be left beside a user's analyses.
    if settings.built_in:
        return None
    if settings.example and not folder.is_relative_to(settings.checkout):
        return None
    file = folder / DATES_FILE
    is_in_frameports_tree = settings.snapshot == settings.checkout / PUBLIC_ANALYSES
    # Beside FramePort's public analyses, use only a file that exists, and only if they were chosen.
    if is_in_frameports_tree and (settings.public_analyses or not file.exists()):
        return None
    return file
