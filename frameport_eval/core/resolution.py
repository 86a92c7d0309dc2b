"""Work out a run's settings.

The command line wins, then git's config, then `frameport-eval.toml`, then the defaults.
"""

import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from frameport_eval.core.errors import Problem, error
from frameport_eval.core.git.client import Git
from frameport_eval.core.settings import file as settings_file
from frameport_eval.core.settings import project
from frameport_eval.core.settings.options import Settings
from frameport_eval.core.settings.paths import real_path
from frameport_eval.core.settings.project import CATALOG_FOLDER, EXAMPLE_MARK, FILE
from frameport_eval.core.system.files import read_optional

PRIVATE_SNAPSHOT = "frameport-eval.snapshot"  # the key in git's config
_ANALYSES_SETTINGS = frozenset({"snapshot", "dumps"})  # the two ways to give analyses


def resolve(
    given: Mapping[str, Any],
    folder: Path,
    default_cache: Path | None = None,
    clone: Path | None = None,
    stored: bytes | None = None,
    start: Path | None = None,
) -> Settings:
    """Work out a run's settings.

    given: the settings on the command line.
    folder: where the command was typed. A relative path in `given` counts from there.
    clone: the clone of this tool whose dodo.py runs, if one does.
    stored: bytes to use in place of the settings file's, such as a commit's version of it.
    start: where the upward search for the project begins; `folder` by default.
    """
    start = start or folder
    file, enclosing_checkout = project.find_project(start)
    if file:
        root = file.parent
    else:
        root = enclosing_checkout or start
        file = project.main_settings_file(root)
    if stored is None and file:
        stored = settings_file.read(file)
    values = _stored_values(stored, file or root / FILE, root) if stored else {}

    overriding = settings_file.checked_values(given, folder)
    checkout = (values | overriding).get("checkout", enclosing_checkout)
    if checkout and not _has_analyses_setting(overriding):
        private_snapshot = _private_snapshot(checkout)
        if private_snapshot:
            overriding["snapshot"] = private_snapshot
    if _has_analyses_setting(overriding):
        values.pop("snapshot", None)
        values.pop("dumps", None)
    # On the command line, `brief` implies JSON. In the settings file it does not.
    if overriding.get("brief"):
        overriding.setdefault("format", "json")
    values |= overriding
    chosen = frozenset(values)

    values.setdefault("cache", default_cache or root / project.CACHE)
    values.setdefault("baseline", root / "eval-baseline.yaml")
    if checkout:
        values["checkout"] = checkout
    else:
        _use_built_in_example(values, clone)
    _fill_in_from_checkout(values)
    _require_cache_apart(values["cache"], values["checkout"])
    built_in = not checkout
    return Settings(
        built_in=built_in,
        example=built_in or os.path.exists(values["checkout"] / EXAMPLE_MARK),
        given=given,
        overriding=frozenset(overriding),
        chosen=chosen,
        folder=folder,
        start=start,
        file=root / FILE,
        clone=clone,
        **values,
    )


def _has_analyses_setting(values: Mapping[str, Any]) -> bool:
    """Return whether a snapshot or dumps are among these settings."""
    return not _ANALYSES_SETTINGS.isdisjoint(values)


def _use_built_in_example(values: dict[str, Any], clone: Path | None) -> None:
    """Point the settings at the example that is generated in the cache."""
    example = values["cache"] / "_steps" / "example"
    values["checkout"] = example / "frameport"
    values.setdefault("catalog", project.example_catalog(clone))
    if not _has_analyses_setting(values):
        values["snapshot"] = example / "analyses.json"


def _fill_in_from_checkout(values: dict[str, Any]) -> None:
    """Set the analyses, the catalog and the interpreter, whose defaults are in the checkout."""
    checkout = values["checkout"]
    public = checkout / project.PUBLIC_ANALYSES
    values["public_analyses"] = not _has_analyses_setting(values) and public.is_file()
    if values["public_analyses"]:
        values["snapshot"] = public
    values.setdefault("catalog", checkout / CATALOG_FOLDER)
    if os.path.isdir(values["catalog"] / "games"):
        values["catalog"] /= "games"
    values["python"] = _interpreter(values.get("python"), checkout)


def _require_cache_apart(cache: Path, checkout: Path) -> None:
    """Raise if the cache is inside the checkout's source or catalog."""
    if cache.is_relative_to(checkout / "src") or cache.is_relative_to(checkout / "catalog"):
        cause = "the cache would be among the files that it keeps track of"
        raise error("bad-setting", cause, "choose another cache", cache)


def _stored_values(data: bytes, file: Path, root: Path) -> dict[str, Any]:
    """Parse the settings file.

    In a linked worktree, an input that is missing is looked for from the main worktree.
    """
    values = settings_file.stored_values(data, file, root)
    main_root = project.in_main_worktree(root)
    if not main_root:
        return values
    from_main = settings_file.stored_values(data, file, main_root)
    for name in ("snapshot", "python"):
        if name in values:
            values[name] = _existing(values[name], from_main[name])
    if "dumps" in values:
        values["dumps"] = tuple(map(_existing, values["dumps"], from_main["dumps"]))
    return values


def _existing(path: Path, fallback: Path) -> Path:
    """Return `path`, unless only `fallback` exists."""
    if not os.path.exists(path) and os.path.exists(fallback):
        return fallback
    return path


def _private_snapshot(checkout: Path) -> Path | None:
    """Return the snapshot that `init` has recorded in git's config, if there is one."""
    config = project.git_config(checkout)
    text = read_optional(config, megabytes=16) or b""
    if b"frameport-eval" not in text.lower():  # most clones have none, so this spares starting git
        return None
    # git refuses --local in a repository that another user owns.
    named = Git(checkout).query("config", "--file", str(config), "--path", PRIVATE_SNAPSHOT)
    return real_path(checkout / named) if named else None


def with_git_config_hints(problems: Iterable[Problem], settings: Settings) -> list[Problem]:
    """Return the problems, with a better hint for an unreadable snapshot named in git's config."""
    is_from_git_config = "snapshot" in settings.overriding and "snapshot" not in settings.given
    hint = (
        "its path comes from git's config, so run frameport-eval init --snapshot FILE, "
        f"or git config --unset {PRIVATE_SNAPSHOT}"
    )
    hinted = []
    for problem in problems:
        is_unreadable = problem.code == "cannot-read" and problem.file == str(settings.snapshot)
        needs_hint = is_from_git_config and is_unreadable
        hinted.append(problem._replace(hint=hint) if needs_hint else problem)
    return hinted


def _interpreter(chosen: Path | None, checkout: Path) -> str:
    """Return the Python for the checkout's code. `chosen` may be a virtual environment's folder."""
    environments = [chosen] if chosen else project.environments(checkout)
    for environment in environments:
        for python in project.interpreters(environment):
            # A broken link is taken too, and fails: another Python would analyse APKs more poorly.
            if os.path.lexists(python):
                return str(python)
    return str(chosen or sys.executable)
