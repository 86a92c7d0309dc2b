"""Finding past states of a checkout."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from frameport_eval.core.errors import error
from frameport_eval.core.inputs.dates import is_iso
from frameport_eval.core.records import Commit, Head
from frameport_eval.core.settings.project import SOURCE
from frameport_eval.core.worker.shared import is_litter

from .client import Git
from .repository import State

UNSHALLOW = "run git fetch --unshallow, or in GitHub Actions check out with fetch-depth: 0"
_MERGED_HEAD = re.compile(r"GITHEAD_([0-9a-fA-F]{40,64})")
_FIRST_PARENT = re.compile(r"(.+)(?:\^1?|~1?)")


class Past(NamedTuple):
    """The main line of a history, oldest first."""

    commits: list[Commit]
    changed_source: list[Commit]  # those that changed the engine's source
    before: Sequence[Commit] = ()  # the first of `commits`, whose own changes are left out


def require_history(checkout: Path, state: State) -> None:
    if state.unavailable:
        raise error(
            "git",
            f"the checkout has no history to compare with ({state.unavailable})",
            state.hint,
            checkout,
        )


def find_commit(checkout: Path, revision: str) -> Commit:
    git = Git(checkout)
    commit = git.resolve(f"{revision}^{{commit}}")
    if not commit:
        hint = "check the name, or fetch it"
        if git.query("rev-parse", "--is-shallow-repository") == "true":
            hint = f"check the name; the clone is shallow, so {UNSHALLOW}"
        raise error("unknown-revision", f"git knows no revision {revision}", hint, checkout)
    return git.commits("-1", commit, "--")[0]


def is_null(revision: str) -> bool:
    """Return whether this is the id that git and GitHub give for a branch that does not exist."""
    return len(revision) >= 40 and not revision.strip("0")


def earlier_commit(
    checkout: Path, state: State, revision: str, tips: Sequence[str]
) -> Commit | None:
    """Find where the later side, which has these commits as its tips, left the history of `revision`.

    None if nothing comes before it.
    """
    git = Git(checkout)
    if is_null(revision) or _is_before_first_commit(git, revision):
        return None
    named = find_commit(checkout, revision)
    if named["commit"] in tips:
        return named
    base = git.query("merge-base", named["commit"], *tips)
    if not base and state.boundary:
        raise error(
            "git",
            f"the clone is too shallow to hold where this left {revision}",
            UNSHALLOW,
            checkout,
        )
    return find_commit(checkout, base) if base and base != named["commit"] else named


def _is_before_first_commit(git: Git, revision: str) -> bool:
    parent_of = _FIRST_PARENT.fullmatch(revision)
    if not parent_of or git.resolve(f"{revision}^{{commit}}"):
        return False
    child = git.resolve(f"{parent_of[1]}^{{commit}}")
    return child is not None and not _recorded_parents(git, child)


def require_commits_between(checkout: Path, state: State, start: str, tips: Sequence[str]) -> None:
    """Raise if a shallow history may hide a commit that the tips hold, and `start` does not."""
    if not state.boundary:
        return
    git = Git(checkout)
    oldest = git.run("rev-list", "--max-parents=0", *tips, f"^{start}", "--").decode().split()
    for commit in oldest:
        parents = _recorded_parents(git, commit)
        fetched = [parent for parent in parents if git.resolve(f"{parent}^{{commit}}")]
        held = [parent for parent in fetched if git.is_ancestor(parent, start)]
        if not parents or held != parents:
            cause = f"the clone is too shallow to hold all the commits since {start[:8]}"
            raise error("git", cause, UNSHALLOW, checkout)


def _recorded_parents(git: Git, commit: str) -> list[str]:
    """List a commit's parents, even those that a shallow history hides."""
    header = git.run("cat-file", "commit", commit).partition(b"\n\n")[0]
    return [line.split()[1].decode() for line in header.split(b"\n") if line.startswith(b"parent ")]


def merging(state: State) -> list[str]:
    """List the commits that an unfinished merge brings in."""
    with suppress(OSError):
        return Path(state.git_dir, "MERGE_HEAD").read_text(encoding="ascii").split()
    # git runs its pre-merge-commit hook before it writes that file, but names them in the environment.
    named = sorted(found[1].lower() for found in map(_MERGED_HEAD.fullmatch, os.environ) if found)
    return [commit for commit in named if Git(Path(state.top)).resolve(f"{commit}^{{commit}}")]


def head(checkout: Path, state: State, catalog: Path) -> Head:
    """Return the work tree's commit, and whether the source or the catalog has uncommitted edits."""
    folders = ["src"]
    if catalog.is_relative_to(state.top):
        folders.append(str(catalog))
    status = Git(checkout).run(
        "--literal-pathspecs", "status", "--porcelain", "-z", "-unormal", "--", *folders
    )
    edited = (
        os.fsdecode(line).rstrip("/").rpartition("/")[2] for line in status.split(b"\0") if line
    )
    return {**find_commit(checkout, state.head), "dirty": not all(map(is_litter, edited))}


def releases(checkout: Path) -> dict[str, str]:
    """Map each tag `v<version>` to its commit, oldest version first. Players have no pre-release."""
    from packaging.version import InvalidVersion, Version

    columns = "--format=%(refname:strip=2) %(objectname) %(*objectname)"
    listed = Git(checkout).run("for-each-ref", columns, "refs/tags/v*")
    found = []
    for tag, *targets in map(str.split, listed.decode(errors="replace").splitlines()):
        with suppress(InvalidVersion):
            found.append((Version(tag), tag, targets[-1]))
    return {tag: commit for version, tag, commit in sorted(found) if not version.is_prerelease}


def main_line(checkout: Path, span: str, *paths: str) -> list[Commit]:
    """List the first-parent commits of a span, oldest first: all, or those that changed one of these paths."""
    return Git(checkout).commits(
        "--first-parent", "--reverse", span, "--", *(f":(literal){path}" for path in paths)
    )


def past(checkout: Path, head: str, since: str) -> Past:
    """List the main line's commits from a date or a revision on."""
    if not since or is_iso(since):
        commits = main_line(checkout, head)
        changed = [
            commit for commit in main_line(checkout, head, SOURCE) if commit["date"] >= since
        ]
        return Past(
            commits, changed, list(takewhile(lambda commit: commit["date"] < since, commits))
        )
    if not Git(checkout).resolve(f"{since}^{{commit}}"):
        hint = "give a date as YYYY-MM-DD, or a revision that git knows"
        raise error("unknown-revision", f"since cannot be {since}", hint)
    span = f"{find_commit(checkout, since)['commit']}..{head}"
    commits = main_line(checkout, span)
    start = find_commit(
        checkout, f"{commits[0]['commit']}^" if commits else head
    )  # `since` may be on a side branch
    return Past([start, *commits], [start, *main_line(checkout, span, SOURCE)], before=[start])
