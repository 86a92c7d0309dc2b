"""What a push does to a remote's branches, and so which commits are to be compared. The hook and CI share this."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from frameport_eval.core.errors import error
from frameport_eval.core.git.client import SUBMODULE, Git
from frameport_eval.core.git.revisions import is_null
from frameport_eval.core.settings.project import SOURCE

from .remote import BRANCHES, NO_COMMIT, Remote

TAGS = "refs/tags/"
_RELEASE_TAG = re.compile(rf"{TAGS}v\d")  # a pre-release ships its code too


class Update(NamedTuple):
    """One line of git's: a ref of the remote, with the commit that it is to have and the one that it has."""

    tip: str
    ref: str
    old_tip: str | None = None  # None if only the remote can say
    assumed: bool = False  # git gave no line for it


class Branch(NamedTuple):
    """A branch or a release tag to judge."""

    name: str
    tip: str
    against: str
    replaces_tip: bool  # `against` is compared as it is, and not where the tip left it
    assumed: bool = False
    is_tag: bool = False


def parse(text: str) -> list[Update]:
    found = []
    for line in filter(None, map(str.strip, text.splitlines())):
        words = line.rsplit(" ", 3)  # the local ref is as it was typed, and may hold spaces
        if len(words) != 4 or "\0" in line:
            raise error(
                "usage",
                f"this is no line of git's pre-push hook: {line[:80]}",
                "let git run check --push",
            )
        found.append(Update(words[1], words[2], words[3]))
    return found


def assumed_update(remote: Remote) -> Update:
    """Return a push of `HEAD` to its upstream, else to the default branch."""
    git = remote.git
    branch = git.query("symbolic-ref", "--quiet", "--short", "HEAD")
    follows_remote = branch and git.query("config", f"branch.{branch}.remote") == remote.name
    upstream = git.query("config", f"branch.{branch}.merge") if follows_remote else None
    ref = upstream or BRANCHES + (remote.default[0] or branch or "main")
    return Update(git.resolve("HEAD") or NO_COMMIT, ref, assumed=True)


def branches(remote: Remote, updates: Iterable[Update]) -> list[Branch]:
    """List the branches and then the release tags to judge. No deletion is among them."""
    pushed = [update for update in updates if not is_null(update.tip)]
    heads = (_branch(remote, update) for update in pushed if update.ref.startswith(BRANCHES))
    found = list(filter(None, heads))
    tags = (_release_tag(remote, update) for update in pushed if _RELEASE_TAG.match(update.ref))
    for tag in filter(None, tags):
        if not any((one.tip, one.against) == (tag.tip, tag.against) for one in found):
            found.append(tag)
    return found


def _branch(remote: Remote, update: Update) -> Branch | None:
    """Return what a push of a branch is compared with. None if neither side has the source."""
    name = update.ref.removeprefix(BRANCHES)
    old_tip = NO_COMMIT
    if remote.is_live(update.ref):
        old_tip = update.old_tip or remote.tip(update.ref)
    if is_null(old_tip):
        branch = Branch(name, update.tip, _default_tip(remote), replaces_tip=False)
    else:
        _require_fetched(remote, name, old_tip, "git pull --rebase, or git fetch to force the push")
        branch = Branch(name, update.tip, old_tip, replaces_tip=True)
    return _if_it_has_source(remote.git, branch._replace(assumed=update.assumed))


def _release_tag(remote: Remote, update: Update) -> Branch | None:
    """Return what a push of a release tag is compared with. None if it ships nothing new."""
    git = remote.git
    commit = git.resolve(f"{update.tip}^{{commit}}")
    if not commit and git.resolve(f"{update.tip}^{{object}}"):  # it tags a tree or a file
        return None
    commit = commit or update.tip
    against = _default_tip(remote)
    if not is_null(against) and git.is_ancestor(commit, against):
        return None
    tag = Branch(update.ref.removeprefix(TAGS), commit, against, replaces_tip=False, is_tag=True)
    return _if_it_has_source(git, tag)


def _default_tip(remote: Remote) -> str:
    name, tip = remote.default
    if not is_null(tip):
        _require_fetched(remote, name, tip, "git fetch")
    return tip


def _require_fetched(remote: Remote, name: str, tip: str, command: str) -> None:
    if not remote.git.resolve(f"{tip}^{{commit}}"):
        raise error("git", f"the remote's {name} has commits that you lack", f"run {command}")


def _if_it_has_source(git: Git, branch: Branch) -> Branch | None:
    """Return the branch if either side has the source. What upstream has is not judged again."""
    if is_null(branch.against):
        side = None
    elif branch.replaces_tip:
        side = branch.against
    else:
        side = git.query("merge-base", branch.against, branch.tip)
    if not (_has_source(git, branch.tip) or (side and _has_source(git, branch.against))):
        return None
    return branch._replace(against=_newest_of_upstream(git, branch.tip, side) or branch.against)


def require_not_behind(remote: Remote, update: Update) -> None:
    """Raise if the remote's branch has commits that the update lacks.

    git gives no line for a push that it is about to reject for that reason.
    """
    git = remote.git
    if is_null(update.tip) or not update.old_tip or is_null(update.old_tip):
        return
    is_fetched = git.resolve(f"{update.old_tip}^{{commit}}")
    if not (is_fetched and git.is_ancestor(update.old_tip, update.tip)):
        cause = f"the remote's {update.ref.removeprefix(BRANCHES)} has commits that you lack"
        raise error("behind", cause, "run git pull --rebase")


def as_if_pushed(git: Git) -> Branch | None:
    """Return the branch that a push of `HEAD` would be judged as, without asking the remote."""
    current = git.query("symbolic-ref", "--quiet", "--short", "HEAD")
    name = (current and git.query("config", f"branch.{current}.remote")) or "origin"
    remote = Remote(git, name)
    if not (default := remote.fetched_default()):
        return None
    remote.default = default
    update = assumed_update(remote)
    return _branch(remote, update._replace(old_tip=remote.fetched_tip(update.ref) or NO_COMMIT))


def _newest_of_upstream(git: Git, tip: str, side: str | None) -> str | None:
    """Return the newest commit of a push that the remote named upstream has, if that comes after the earlier side."""
    upstream = Remote(git, "upstream").fetched_default()
    newest = upstream and git.query("merge-base", upstream[1], tip)
    return (
        newest if newest and (not side or git.query("merge-base", side, newest) == side) else None
    )


def is_frameport(remote: Remote) -> bool:
    """Whether the remote's default branch has the source, whatever is checked out here."""
    tip = remote.default[1]
    return bool(remote.git.resolve(f"{tip}^{{commit}}")) and _has_source(remote.git, tip)


def _has_source(git: Git, commit: str) -> bool:
    """Whether the commit has FramePort's source. `src` may be a submodule, which git does not look into."""
    source = git.tree(commit, "src")
    return SOURCE in source or ("src" in source and source["src"].mode == SUBMODULE)
