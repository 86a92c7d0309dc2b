"""Which commit each pushed branch or tag is compared with. The hook and CI share this."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from frameport_eval.core.errors import error
from frameport_eval.core.git.client import SUBMODULE, Git
from frameport_eval.core.git.revisions import is_null
from frameport_eval.core.settings.project import SOURCE

from .remote import BRANCHES, NO_COMMIT, Remote
from .updates import Update, assumed_update, current_branch

TAGS = "refs/tags/"
_RELEASE_TAG = re.compile(rf"{TAGS}v\d")  # a pre-release ships its code too


class Branch(NamedTuple):
    """A branch or a release tag to judge."""

    name: str
    tip: str
    against: str  # the commit to compare with, or `NO_COMMIT`
    replaces_tip: bool  # compare with `against` itself, and not with its merge base with `tip`
    assumed: bool = False  # git gave the hook no line for it, so it is a guess
    is_tag: bool = False


def branches_to_judge(remote: Remote, updates: Iterable[Update]) -> list[Branch]:
    """List the branches and then the release tags to judge. No deletion is among them."""
    pushed = [update for update in updates if not is_null(update.tip)]
    branches = []
    for update in pushed:
        if not update.ref.startswith(BRANCHES):
            continue
        if branch := _branch(remote, update):
            branches.append(branch)
    for update in pushed:
        if not _RELEASE_TAG.match(update.ref):
            continue
        tag = _release_tag(remote, update)
        if tag and not any(_same_commits(tag, branch) for branch in branches):
            branches.append(tag)
    return branches


def as_if_pushed(git: Git) -> Branch | None:
    """Return the branch that a push of `HEAD` would be judged as, without asking the remote."""
    remote = Remote(git, _remote_of_current_branch(git))
    default = remote.fetched_default()
    if not default:
        return None
    remote.default = default
    update = assumed_update(remote)
    old_tip = remote.fetched_tip(update.ref) or NO_COMMIT
    return _branch(remote, update._replace(old_tip=old_tip))


def default_branch_has_source(remote: Remote) -> bool:
    """Whether the remote's default branch has the source, whatever is checked out here."""
    tip = remote.default.tip
    if not remote.git.resolve(f"{tip}^{{commit}}"):
        return False
    return _has_source(remote.git, tip)


def _remote_of_current_branch(git: Git) -> str:
    branch = current_branch(git)
    if not branch:
        return "origin"
    return git.query("config", f"branch.{branch}.remote") or "origin"


def _same_commits(one: Branch, other: Branch) -> bool:
    return one.tip == other.tip and one.against == other.against


def _branch(remote: Remote, update: Update) -> Branch | None:
    """Return a pushed branch with the commit to compare it with, or None if neither has the source.

    The default branch is compared with the tip that it replaces. Any other branch, and a default
    branch that the remote lacks, is compared with its merge base with the remote's default branch.
    """
    name = update.ref.removeprefix(BRANCHES)
    old_tip = NO_COMMIT
    if remote.is_judged_as_default(update.ref):
        old_tip = update.old_tip or remote.ask_for_tip(update.ref)
    if is_null(old_tip):
        branch = Branch(name, update.tip, _default_tip(remote), replaces_tip=False)
    else:
        _require_fetched(remote, name, old_tip, "git pull --rebase")
        branch = Branch(name, update.tip, old_tip, replaces_tip=True)
    branch = branch._replace(assumed=update.assumed)
    if not _either_side_has_source(remote.git, branch):
        return None
    return _without_upstream_commits(remote.git, branch)


def _release_tag(remote: Remote, update: Update) -> Branch | None:
    """Return a pushed release tag with the commit to compare it with.

    Return None if it tags no commit, if the remote's default branch has its commit already, or if
    neither side has the source.
    """
    git = remote.git
    commit = git.resolve(f"{update.tip}^{{commit}}")
    if not commit:
        if git.resolve(f"{update.tip}^{{object}}"):  # it tags a tree or a file
            return None
        commit = update.tip
    against = _default_tip(remote)
    if not is_null(against) and git.is_ancestor(commit, against):
        return None
    tag = Branch(update.ref.removeprefix(TAGS), commit, against, replaces_tip=False, is_tag=True)
    if not _either_side_has_source(git, tag):
        return None
    return _without_upstream_commits(git, tag)


def _default_tip(remote: Remote) -> str:
    """Return the tip of the remote's default branch. Raise if this clone lacks that commit."""
    default = remote.default
    if not is_null(default.tip):
        _require_fetched(remote, default.name, default.tip, "git fetch")
    return default.tip


def _require_fetched(remote: Remote, name: str, tip: str, command: str) -> None:
    """Raise if this clone lacks the `tip` of the remote's branch `name`, and advise a `command`."""
    if not remote.git.resolve(f"{tip}^{{commit}}"):
        raise error("git", f"the remote's {name} has commits that you lack", f"run {command}")


def _either_side_has_source(git: Git, branch: Branch) -> bool:
    """Whether the pushed commit has FramePort's source, or the one that it is compared with has."""
    if _has_source(git, branch.tip):
        return True
    return _earlier_commit(git, branch) is not None and _has_source(git, branch.against)


def _without_upstream_commits(git: Git, branch: Branch) -> Branch:
    """Move `against` past the commits that the remote named upstream has. They need no judging."""
    start = _earlier_commit(git, branch)
    if newest := _newest_of_upstream(git, branch.tip, start):
        return branch._replace(against=newest)
    return branch


def _earlier_commit(git: Git, branch: Branch) -> str | None:
    """Return the commit of a branch's earlier side, if it has one."""
    if is_null(branch.against):
        return None
    if branch.replaces_tip:
        return branch.against
    return git.query("merge-base", branch.against, branch.tip)


def _newest_of_upstream(git: Git, tip: str, start: str | None) -> str | None:
    """Return the newest commit from `start` to `tip` that the remote named upstream has."""
    upstream = Remote(git, "upstream").fetched_default()
    if not upstream:
        return None
    newest = git.query("merge-base", upstream.tip, tip)
    if not newest:
        return None
    if start and git.query("merge-base", start, newest) != start:
        return None
    return newest


def _has_source(git: Git, commit: str) -> bool:
    """Whether a commit has FramePort's source. git cannot look into a submodule, so one counts."""
    entries = git.tree(commit, "src")
    is_submodule = "src" in entries and entries["src"].mode == SUBMODULE
    return SOURCE in entries or is_submodule
