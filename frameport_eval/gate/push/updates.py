"""Finding out what is being pushed: from git, from a hook manager, or else by assumption."""

import os
import stat
import sys
from typing import NamedTuple

from frameport_eval.core.errors import error
from frameport_eval.core.git.client import Git
from frameport_eval.core.git.revisions import is_null

from .remote import BRANCHES, NO_COMMIT, Remote


class Update(NamedTuple):
    """One ref that a push moves. git gives its pre-push hook a line for each."""

    tip: str  # what the ref is to point to
    ref: str  # its name on the remote
    old_tip: str | None = None  # None if only the remote can say
    assumed: bool = False  # git gave the hook no line for it, so it is a guess


def pushed_updates(remote: Remote) -> list[Update]:
    """List the updates of the push for which this process runs as the pre-push hook."""
    if updates := _from_hook_manager(remote):
        return updates
    if updates := parse(_standard_input()):
        return updates
    return [_push_of_head(remote)]


def parse(text: str) -> list[Update]:
    """Parse the lines that git gives a pre-push hook."""
    updates = []
    for line in text.splitlines():
        line = line.strip()
        if not line:
            continue
        words = line.rsplit(" ", 3)  # the local ref is as it was typed, and may hold spaces
        if len(words) != 4 or "\0" in line:
            cause = f"this is no line of git's pre-push hook: {line[:80]}"
            raise error("usage", cause, "let git run check --push")
        _local_ref, tip, ref, old_tip = words
        updates.append(Update(tip, ref, old_tip))
    return updates


def assumed_update(remote: Remote) -> Update:
    """Return a push of `HEAD` to its upstream, else to the default branch."""
    git = remote.git
    branch = current_branch(git)
    ref = None
    if branch and git.query("config", f"branch.{branch}.remote") == remote.name:
        ref = git.query("config", f"branch.{branch}.merge")
    if not ref:
        name = remote.default.name or branch or "main"
        ref = BRANCHES + name
    return Update(git.resolve("HEAD") or NO_COMMIT, ref, assumed=True)


def current_branch(git: Git) -> str | None:
    """Return the name of the branch that is checked out, or None if `HEAD` is detached."""
    return git.query("symbolic-ref", "--quiet", "--short", "HEAD")


def require_not_behind(remote: Remote, update: Update) -> None:
    """Raise if the remote's branch has commits that the update lacks.

    git gives no line for a push that it is about to reject for that reason.
    """
    git = remote.git
    if is_null(update.tip) or not update.old_tip or is_null(update.old_tip):
        return
    is_fetched = git.resolve(f"{update.old_tip}^{{commit}}")
    if not is_fetched or not git.is_ancestor(update.old_tip, update.tip):
        cause = f"the remote's {update.ref.removeprefix(BRANCHES)} has commits that you lack"
        raise error("behind", cause, "run git pull --rebase")


def _from_hook_manager(remote: Remote) -> list[Update]:
    """List the updates that the variables of pre-commit or prek describe, if those are set.

    Those managers pass on only the first of git's lines that has new commits. Their "from" commit
    is not the ref's old tip, so in a real push that is left for the remote to say.
    """
    tip = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH")
    if not tip:
        return []
    ref = os.environ.get("PRE_COMMIT_REMOTE_BRANCH", "")
    if ref.startswith(BRANCHES):
        return [Update(remote.git.resolve(tip) or tip, ref)]
    if ref:  # a tag
        return [Update(tip, ref), *_branches_hidden_by_tag(remote)]
    # There is no push, as with pre-commit run --from-ref --to-ref.
    old_tip = None if remote.is_known() else os.environ.get("PRE_COMMIT_FROM_REF")
    return [assumed_update(remote)._replace(tip=tip, old_tip=old_tip)]


def _branches_hidden_by_tag(remote: Remote) -> list[Update]:
    """Guess the branches that are pushed after a tag, whose lines a hook manager drops.

    They are `HEAD`, and the local default branch if that has unpushed commits.
    """
    head = _push_of_head(remote)
    default_ref = BRANCHES + remote.default.name
    local_tip = remote.git.resolve(default_ref)
    if not local_tip:
        return [head]
    is_head = head.tip == local_tip and head.ref == default_ref
    if is_head or remote.git.is_ancestor(local_tip, remote.default.tip):
        return [head]
    return [head, Update(local_tip, default_ref, assumed=True)]


def _push_of_head(remote: Remote) -> Update:
    """Return `assumed_update` with the remote's current tip. Raise if `HEAD` lacks that commit."""
    update = assumed_update(remote)
    update = update._replace(old_tip=remote.ask_for_tip(update.ref))
    require_not_behind(remote, update)
    return update


def _standard_input() -> str:
    """Read git's lines from stdin. If that is a file, rewind it for the rest of the hook."""
    if sys.stdin is None or sys.stdin.isatty():
        return ""
    lines = sys.stdin.buffer.read()
    descriptor = sys.stdin.fileno()
    if stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.lseek(descriptor, -len(lines), os.SEEK_CUR)
    return os.fsdecode(lines)
