"""The event that started a job of GitHub Actions, as a line of a push."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from frameport_eval.core.errors import error
from frameport_eval.core.git.client import GitError
from frameport_eval.core.git.revisions import is_null

from .branches import Update
from .remote import BRANCHES, NO_COMMIT, Remote

Event = dict[str, Any]


def as_update(remote: Remote) -> Update:
    """Return the event as a line of a push, and fetch what this clone lacks to judge it.

    `remote` is told which branch the push is compared with.
    """
    try:
        read = _READERS[os.environ["GITHUB_EVENT_NAME"]]
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
        _unshallow(remote)
        return read(remote, event)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        cause = f"--ci finds none of the events {', '.join(_READERS)}"
        hint = "run it in GitHub Actions on those events; elsewhere, use --against REV"
        raise error("usage", cause, hint) from None


def _push(remote: Remote, event: Event) -> Update:
    update = Update(event["after"], event["ref"], event["before"])
    default = event["repository"]["default_branch"]
    remote.default = default, NO_COMMIT
    if remote.is_live(update.ref):
        _fetch(remote, event["before"])  # a forced push has dropped it
    if update.ref != BRANCHES + default:
        remote.default = default, _tip(remote, BRANCHES + default)
    return update


def _pull_request(remote: Remote, event: Event) -> Update:
    """Return a push of `HEAD`, since GitHub checks a pull request out already merged."""
    base = event["pull_request"]["base"]
    remote.default = base["ref"], remote.fetched_tip(base["ref"]) or _fetch(remote, base["sha"])
    return Update(_head(remote), f"{BRANCHES}the pull request")


def _merge_group(remote: Remote, event: Event) -> Update:
    group = event["merge_group"]
    remote.default = group["base_ref"].removeprefix(BRANCHES), _fetch(remote, group["base_sha"])
    return Update(group["head_sha"], f"{BRANCHES}the merge group")


def _workflow_dispatch(remote: Remote, event: Event) -> Update:
    """Return a push of `HEAD` to the job's branch. What that has gained since is not lost by it."""
    default = event["repository"]["default_branch"]
    remote.default = default, _tip(remote, BRANCHES + default)
    update = Update(_head(remote), event["ref"])
    if not update.ref.startswith("refs/"):  # or it would be no branch, and pass
        update = update._replace(ref=BRANCHES + update.ref)
    if remote.is_live(update.ref) and not is_null(tip := _tip(remote, update.ref)):
        return update._replace(old_tip=remote.git.query("merge-base", tip, update.tip) or tip)
    return update


_READERS: dict[str, Callable[[Remote, Event], Update]] = {
    "push": _push,
    "pull_request": _pull_request,
    "merge_group": _merge_group,
    "workflow_dispatch": _workflow_dispatch,
}


def _head(remote: Remote) -> str:
    return remote.git.resolve("HEAD") or "HEAD"


def _tip(remote: Remote, ref: str) -> str:
    return remote.fetched_tip(ref) or _fetch(remote, remote.tip(ref))


def _fetch(remote: Remote, commit: str) -> str:
    """Fetch a commit if this clone lacks it, and return it."""
    git = remote.git
    if is_null(commit) or git.resolve(f"{commit}^{{commit}}"):
        return commit
    try:
        git.run("fetch", "--quiet", "--no-write-fetch-head", "--", remote.name, commit)
    except GitError as failure:
        cause = f"this clone lacks the commit {commit[:8]}, and cannot fetch it ({failure.reason})"
        raise error("git", cause, "let the job fetch from the remote") from None
    return commit


def _unshallow(remote: Remote) -> None:
    """Give a shallow clone its history and tags, which hold the trailers, dates and releases."""
    git = remote.git
    if git.query("rev-parse", "--is-shallow-repository") != "true":
        return
    options = ("--quiet", "--no-write-fetch-head", "--unshallow", "--tags")
    with suppress(GitError):  # it also fails if it only declines to replace the job's own tag
        git.run("fetch", *options, "--", remote.name)
    if git.query("rev-parse", "--is-shallow-repository") == "true":
        cause = "the clone is shallow, and the rest cannot be fetched"
        raise error("git", cause, "check out with fetch-depth: 0", git.folder)
