"""The event that started a job of GitHub Actions, as the update of a push."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from frameport_eval.core.errors import error
from frameport_eval.core.git.client import Git, GitError
from frameport_eval.core.git.revisions import is_null

from .remote import BRANCHES, NO_COMMIT, DefaultBranch, Remote
from .updates import Update

Event = dict[str, Any]


def as_update(remote: Remote) -> Update:
    """Return the event as the update of a push, and fetch what this clone lacks to judge it.

    This sets `remote.default` to the branch that the push is compared with.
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
    """Return the update of a push event, and fetch the commit that it is compared with."""
    update = Update(tip=event["after"], ref=event["ref"], old_tip=event["before"])
    default = event["repository"]["default_branch"]
    remote.default = DefaultBranch(default, NO_COMMIT)  # a push to it needs only its name
    if remote.is_judged_as_default(update.ref):
        _fetch(remote, event["before"])  # after a forced push, the clone may lack it
    if update.ref != BRANCHES + default:
        remote.default = DefaultBranch(default, _fetch_tip(remote, BRANCHES + default))
    return update


def _pull_request(remote: Remote, event: Event) -> Update:
    """Return a push of `HEAD`, since GitHub checks a pull request out already merged."""
    base = event["pull_request"]["base"]
    tip = remote.fetched_tip(base["ref"])
    if not tip:
        tip = _fetch(remote, base["sha"])
    remote.default = DefaultBranch(base["ref"], tip)
    return Update(_head(remote), f"{BRANCHES}the pull request")


def _merge_group(remote: Remote, event: Event) -> Update:
    group = event["merge_group"]
    name = group["base_ref"].removeprefix(BRANCHES)
    remote.default = DefaultBranch(name, _fetch(remote, group["base_sha"]))
    return Update(group["head_sha"], f"{BRANCHES}the merge group")


def _workflow_dispatch(remote: Remote, event: Event) -> Update:
    """Return a push of `HEAD` to the job's branch."""
    default = event["repository"]["default_branch"]
    remote.default = DefaultBranch(default, _fetch_tip(remote, BRANCHES + default))
    head = _head(remote)
    ref = event["ref"]
    if not ref.startswith("refs/"):  # a bare name would not count as a branch, and so would pass
        ref = BRANCHES + ref
    if not remote.is_judged_as_default(ref):
        return Update(head, ref)
    tip = _fetch_tip(remote, ref)
    if is_null(tip):
        return Update(head, ref)
    # The branch may have gained commits since the job began. Compare with the merge base, so that
    # their changes do not count as lost.
    fork = remote.git.query("merge-base", tip, head)
    return Update(head, ref, old_tip=fork or tip)


_READERS: dict[str, Callable[[Remote, Event], Update]] = {
    "push": _push,
    "pull_request": _pull_request,
    "merge_group": _merge_group,
    "workflow_dispatch": _workflow_dispatch,
}


def _head(remote: Remote) -> str:
    return remote.git.resolve("HEAD") or "HEAD"


def _fetch_tip(remote: Remote, ref: str) -> str:
    """Return a branch's tip as it was last fetched. If it never was, fetch it."""
    if tip := remote.fetched_tip(ref):
        return tip
    return _fetch(remote, remote.ask_for_tip(ref))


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
    if not _is_shallow(git):
        return
    options = ("--quiet", "--no-write-fetch-head", "--unshallow", "--tags")
    with suppress(GitError):  # it also fails if it only declines to replace the job's own tag
        git.run("fetch", *options, "--", remote.name)
    if _is_shallow(git):
        cause = "the clone is shallow, and the rest cannot be fetched"
        raise error("git", cause, "check out with fetch-depth: 0", git.folder)


def _is_shallow(git: Git) -> bool:
    return git.query("rev-parse", "--is-shallow-repository") == "true"
