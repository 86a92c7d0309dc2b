"""A run's settings: from the command line, then git's config, then `frameport-eval.toml`, then the defaults."""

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


def resolve(
    given: Mapping[str, Any],
    folder: Path,
    default_cache: Path | None = None,
    clone: Path | None = None,
    stored: bytes | None = None,
    start: Path | None = None,
) -> Settings:
    """Work out a run's settings. `stored` takes the place of the settings file's bytes.

    A relative path counts from `folder` if it was typed, else from its file. The project is
    looked for upward from `start`, which is `folder` by default.
    """
    start = start or folder
    file, enclosing = project.find_project(start)
    root = file.parent if file else enclosing or start
    file = file or project.main_settings_file(root)
    if stored is None and file:
        stored = settings_file.read(file)
    values = _stored_values(stored, file or root / FILE, root) if stored else {}
    typed = settings_file.checked_values(given, folder)
    checkout = (values | typed).get("checkout", enclosing)
    if (
        checkout
        and not typed.keys() & {"snapshot", "dumps"}
        and (private := _private_snapshot(checkout))
    ):
        typed["snapshot"] = private
    if typed.keys() & {"snapshot", "dumps"}:
        values.pop("snapshot", None)
        values.pop("dumps", None)
    if typed.get("brief"):  # in the settings file, it only shortens the JSON that is asked for
        typed.setdefault("format", "json")
    values |= typed
    chosen = frozenset(values)

    cache = values.setdefault("cache", default_cache or root / project.CACHE)
    built_in = not checkout
    if not checkout:
        checkout = cache / "_steps" / "example" / "frameport"
        values.setdefault("catalog", project.example_catalog(clone))
        if "dumps" not in values:
            values.setdefault("snapshot", checkout.parent / "analyses.json")
    public = checkout / project.PUBLIC_ANALYSES
    values["public_analyses"] = not values.keys() & {"snapshot", "dumps"} and public.is_file()
    if values["public_analyses"]:
        values["snapshot"] = public
    values.setdefault("catalog", checkout / CATALOG_FOLDER)
    values.setdefault("baseline", root / "eval-baseline.yaml")
    values |= {"checkout": checkout, "python": _interpreter(values.get("python"), checkout)}
    if os.path.isdir(values["catalog"] / "games"):
        values["catalog"] /= "games"
    if cache.is_relative_to(checkout / "src") or cache.is_relative_to(checkout / "catalog"):
        cause = "the cache would be among the files that it keeps track of"
        raise error("bad-setting", cause, "choose another cache", cache)
    values |= {"built_in": built_in, "example": built_in or os.path.exists(checkout / EXAMPLE_MARK)}
    return Settings(
        given=given,
        overriding=frozenset(typed),
        chosen=chosen,
        folder=folder,
        start=start,
        file=root / FILE,
        clone=clone,
        **values,
    )


def _stored_values(data: bytes, file: Path, root: Path) -> dict[str, Any]:
    """Parse the settings file. An input that is missing beside a linked worktree is looked for from the main one."""
    values = settings_file.stored_values(data, file, root)
    if main := project.in_main_worktree(root):
        there = settings_file.stored_values(data, file, main)

        def existing(own: Path, mains: Path) -> Path:
            return mains if not os.path.exists(own) and os.path.exists(mains) else own

        values |= {
            name: existing(values[name], there[name])
            for name in values.keys() & {"snapshot", "python"}
        }
        if "dumps" in values:
            values["dumps"] = tuple(map(existing, values["dumps"], there["dumps"]))
    return values


def _private_snapshot(checkout: Path) -> Path | None:
    """Return the snapshot that `init` has recorded for a clone. Most have none, and that is seen without git."""
    config = project.git_config(checkout)
    if b"frameport-eval" not in (read_optional(config, 16) or b"").lower():
        return None
    # git refuses --local in a repository that another user owns.
    named = Git(checkout).query("config", "--file", str(config), "--path", PRIVATE_SNAPSHOT)
    return real_path(checkout / named) if named else None


def naming_git_config(problems: Iterable[Problem], settings: Settings) -> list[Problem]:
    """Return the problems. One about reading a recorded snapshot says where its path comes from."""
    is_recorded = "snapshot" in settings.overriding and "snapshot" not in settings.given
    hint = (
        "its path comes from git's config, so run frameport-eval init --snapshot FILE, "
        f"or git config --unset {PRIVATE_SNAPSHOT}"
    )
    named = []
    for problem in problems:
        is_unread = problem.code == "cannot-read" and problem.file == str(settings.snapshot)
        named.append(problem._replace(hint=hint) if is_recorded and is_unread else problem)
    return named


def _interpreter(chosen: Path | None, checkout: Path) -> str:
    places = [chosen] if chosen else project.environments(checkout)
    for candidate in (python for place in places for python in project.interpreters(place)):
        if os.path.lexists(
            candidate
        ):  # a broken one must fail, since another would analyse APKs more poorly
            return str(candidate)
    return str(chosen or sys.executable)
