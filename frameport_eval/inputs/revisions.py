"""Finding past states of a checkout."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..schema.errors import error
from ..schema.records import Commit, Head
from ..settings.project import SOURCE
from ..system.git import Git
from .dates import is_iso
from .intro_dates import FILE as DATES_FILE
from .repository import State
from .source import is_litter


class Past(NamedTuple):
    """The main line of a history, oldest first."""

    commits: list[Commit]
    changed_source: list[Commit]  # those that changed the engine's source


def require_history(checkout: Path, state: State) -> None:
    if state.unavailable:
        raise error(f"the checkout has no history to compare with ({state.unavailable})", state.hint, checkout)


def find_commit(checkout: Path, revision: str) -> Commit:
    git = Git(checkout)
    commit = git.resolve(f"{revision}^{{commit}}")
    if not commit:
        raise error(f"git knows no revision {revision}", "check the name, or fetch it", checkout)
    return git.commits("-1", commit, "--")[0]


def head(checkout: Path, state: State, catalog: Path) -> Head:
    folders = ["src"]
    if catalog.is_relative_to(state.top):
        folders.append(str(catalog))
    status = Git(checkout).run("--literal-pathspecs", "status", "--porcelain", "-z", "-unormal", "--", *folders)
    edited = (os.fsdecode(line).rstrip("/").rpartition("/")[2] for line in status.split(b"\0") if line)
    return {**find_commit(checkout, state.head), "dirty": not all(map(is_litter, edited))}


def releases(checkout: Path) -> dict[str, str]:
    """Each tag `v<version>` with its commit, oldest version first."""
    from packaging.version import InvalidVersion, Version

    listed = Git(checkout).run(
        "for-each-ref", "--format=%(refname:strip=2) %(objectname) %(*objectname)", "refs/tags/v*"
    )
    found = []
    for tag, *targets in map(str.split, listed.decode(errors="replace").splitlines()):
        with suppress(InvalidVersion):
            found.append((Version(tag), tag, targets[-1]))
    return {tag: commit for _, tag, commit in sorted(found)}


def past(checkout: Path, head: str, since: str) -> Past:
    """From a date or a revision on."""

    def line(span: str, *paths: str) -> list[Commit]:
        return Git(checkout).commits("--first-parent", "--reverse", span, "--", *paths)

    if not since or is_iso(since):
        return Past(line(head), [commit for commit in line(head, SOURCE) if commit["date"] >= since])
    if not Git(checkout).resolve(f"{since}^{{commit}}"):
        raise error(f"since cannot be {since}", "give a date as YYYY-MM-DD, or a revision that git knows")
    first = find_commit(checkout, since)
    span = f"{first['commit']}..{head}"
    return Past([first, *line(span)], [first, *line(span, SOURCE)])


def unversioned(state: State, cache: Path) -> list[str]:
    """What is in the work tree, yet neither in git nor shown by `git status`: ignored files, and empty folders."""

    def others(*options: str) -> set[str]:
        listed = Git(Path(state.top)).run("ls-files", "-z", "--others", "--directory", *options)
        return {path.rstrip("/") for path in os.fsdecode(listed).split("\0") if path}

    def is_noise(path: str) -> bool:
        name = path.rpartition("/")[2]
        by_editor = name.startswith(("#", ".#")) or name.endswith(("~", ".swp", ".swx"))
        return by_editor or name in ("__pycache__", DATES_FILE) or cache.is_relative_to(Path(state.top, path))

    hidden = others() - others("--exclude-standard", "--no-empty-directory")
    return [".git", *sorted(path for path in hidden if not is_noise(path))]
