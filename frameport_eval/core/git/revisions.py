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
    # The leading `commits` from before the period that was asked for. Their changes are left out.
    before: Sequence[Commit] = ()


def require_history(checkout: Path, state: State) -> None:
    """Raise unless the checkout has a history."""
    if state.unavailable:
        cause = f"the checkout has no history to compare with ({state.unavailable})"
        raise error("git", cause, state.hint, checkout)


def find_commit(checkout: Path, revision: str) -> Commit:
    """Return the commit that a revision names, or raise."""
    git = Git(checkout)
    commit = git.resolve_commit(revision)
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
    """Return the commit at which the later side left the history of `revision`.

    That is the merge base of `revision` and the `tips`, which are the later side's newest commits.
    If they share no history, it is the commit of `revision` itself. Return None if `revision` is a
    branch that does not exist yet, or the parent of a first commit.
    """
    git = Git(checkout)
    if is_null(revision) or _is_before_first_commit(git, revision):
        return None
    named = find_commit(checkout, revision)
    if named["commit"] in tips:
        return named
    base = git.query("merge-base", named["commit"], *tips)
    if not base and state.boundary:
        cause = f"the clone is too shallow to hold where this left {revision}"
        raise error("git", cause, UNSHALLOW, checkout)
    if not base or base == named["commit"]:
        return named
    return find_commit(checkout, base)


def _is_before_first_commit(git: Git, revision: str) -> bool:
    """Whether a revision such as `HEAD~1` asks for the parent of a commit that has none."""
    match = _FIRST_PARENT.fullmatch(revision)
    if not match or git.resolve_commit(revision):
        return False
    child = git.resolve_commit(match[1])
    return child is not None and not _recorded_parents(git, child)


def require_commits_between(checkout: Path, state: State, start: str, tips: Sequence[str]) -> None:
    """Raise if a shallow history may hide a commit that the tips hold, and `start` does not."""
    if not state.boundary:
        return
    git = Git(checkout)
    # To git, a commit at which the clone is cut off has no parents.
    parentless = git.run("rev-list", "--max-parents=0", *tips, f"^{start}", "--").decode().split()
    for commit in parentless:
        parents = _recorded_parents(git, commit)
        fetched = [parent for parent in parents if git.resolve_commit(parent)]
        held_by_start = [parent for parent in fetched if git.is_ancestor(parent, start)]
        if not parents or held_by_start != parents:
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
    # git runs its pre-merge-commit hook before it writes that file. It then names the commits in
    # the environment.
    commits = []
    for variable in os.environ:
        match = _MERGED_HEAD.fullmatch(variable)
        if match and Git(Path(state.top)).resolve_commit(match[1].lower()):
            commits.append(match[1].lower())
    return sorted(commits)


def head(checkout: Path, state: State, catalog: Path) -> Head:
    """Return the work tree's commit, and whether its source or catalog has uncommitted edits."""
    folders = ["src"]
    if catalog.is_relative_to(state.top):
        folders.append(str(catalog))
    is_dirty = _has_edits(checkout, folders)
    return {**find_commit(checkout, state.head), "dirty": is_dirty}


def _has_edits(checkout: Path, folders: Sequence[str]) -> bool:
    """Whether `git status` lists anything in these folders, apart from an editor's litter."""
    command = ("--literal-pathspecs", "status", "--porcelain", "-z", "-unormal")
    status = Git(checkout).run(*command, "--", *folders)
    for line in os.fsdecode(status).split("\0"):
        name = line.rstrip("/").rpartition("/")[2]
        if line and not is_litter(name):
            return True
    return False


def releases(checkout: Path) -> dict[str, str]:
    """Map each tag `v<version>` to its commit, oldest version first.

    Pre-releases are left out, since players do not have them.
    """
    from packaging.version import InvalidVersion, Version

    columns = "--format=%(refname:strip=2) %(objectname) %(*objectname)"
    listed = Git(checkout).run("for-each-ref", columns, "refs/tags/v*")
    found = []
    for line in listed.decode(errors="replace").splitlines():
        tag, *targets = line.split()
        commit = targets[-1]  # an annotated tag's own id comes first
        with suppress(InvalidVersion):
            found.append((Version(tag), tag, commit))
    return {tag: commit for version, tag, commit in sorted(found) if not version.is_prerelease}


def main_line(checkout: Path, span: str, *paths: str) -> list[Commit]:
    """List the first-parent commits of a span, oldest first.

    With `paths`, list only those that changed one of them.
    """
    pathspecs = [f":(literal){path}" for path in paths]
    return Git(checkout).commits("--first-parent", "--reverse", span, "--", *pathspecs)


def past(checkout: Path, head: str, since: str) -> Past:
    """List the main line's commits from a date or a revision on. An empty `since` gives all."""
    if not since or is_iso(since):
        return _past_since_date(checkout, head, since)
    return _past_since_revision(checkout, head, since)


def _past_since_date(checkout: Path, head: str, day: str) -> Past:
    commits = main_line(checkout, head)
    changed = [commit for commit in main_line(checkout, head, SOURCE) if commit["date"] >= day]
    before = list(takewhile(lambda commit: commit["date"] < day, commits))
    return Past(commits, changed, before)


def _past_since_revision(checkout: Path, head: str, revision: str) -> Past:
    if not Git(checkout).resolve_commit(revision):
        hint = "give a date as YYYY-MM-DD, or a revision that git knows"
        raise error("unknown-revision", f"since cannot be {revision}", hint)
    span = f"{find_commit(checkout, revision)['commit']}..{head}"
    commits = main_line(checkout, span)
    # The revision itself may be on a side branch, so start at the parent of the first commit.
    start_name = f"{commits[0]['commit']}^" if commits else head
    start = find_commit(checkout, start_name)
    changed = main_line(checkout, span, SOURCE)
    return Past([start, *commits], [start, *changed], before=[start])
