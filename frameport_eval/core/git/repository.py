"""Which history a checkout has."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from frameport_eval.core.settings.paths import real_path
from frameport_eval.core.settings.project import SOURCE
from frameport_eval.core.system.files import writing

from .client import NOT_INSTALLED, TRUST_IT, Git, GitError

NO_COMMITS = "it has no commits"
_NO_REPOSITORY = "it is not a git repository"
_REF_FILES = ("HEAD", "MERGE_HEAD", "REVERT_HEAD", "packed-refs", "shallow", "reftable/tables.list")
# A part of git's message -> our reason that there is no history.
_REASONS = {
    NOT_INSTALLED: NOT_INSTALLED,
    "not a git repo": _NO_REPOSITORY,
    "bad revision": NO_COMMITS,
}


class State(NamedTuple):
    """Which history a checkout has, and where its repository is.

    HEAD alone does not identify a history, since unshallowing a clone leaves HEAD as it was.
    """

    head: str = ""
    boundary: tuple[str, ...] = ()  # where a shallow clone is cut off
    replaced: tuple[str, ...] = ()  # the objects that `git replace` has put in place of others
    top: str = ""  # of the repository's work tree
    prefix: str = ""  # the checkout's path from there
    git_dir: str = ""
    unavailable: str = ""  # why there is no history
    hint: str = "use a full git clone"  # what to do if it is unavailable

    @property
    def is_whole(self) -> bool:
        """Whether there is a history, and it is not shallow."""
        return not (self.unavailable or self.boundary)

    @property
    def is_absent(self) -> bool:
        """Whether there is no history, as opposed to one that git will not read."""
        return self.unavailable in _REASONS.values()


def state(checkout: Path) -> State:
    """Ask git about the checkout's history, in one call."""
    git = Git(checkout)
    places = ("--show-toplevel", "--show-prefix", "--absolute-git-dir", "--git-path", "shallow")
    try:
        output = os.fsdecode(git.run("rev-parse", *places, "--glob=refs/replace", "HEAD", "--"))
    except GitError as failure:
        return _without_history(failure)
    lines = output.removesuffix("--\n").splitlines()
    top, prefix, git_dir, shallow_file, *replaced, head = lines
    if prefix and not git.resolve(f"{head}:{prefix}{SOURCE}"):
        # The checkout lies inside a repository that does not track it.
        return State(unavailable=_NO_REPOSITORY)
    boundary = []
    if (checkout / shallow_file).is_file():
        boundary = (checkout / shallow_file).read_text(encoding="ascii").split()
    return State(
        head=head,
        boundary=tuple(sorted(boundary)),
        replaced=tuple(replaced),
        top=str(real_path(top)),
        prefix=prefix,
        git_dir=git_dir,
    )


def _without_history(failure: GitError) -> State:
    """Return the state that says why git has failed."""
    if failure.is_about_owner:
        return State(unavailable="git refuses a repository that another user owns", hint=TRUST_IT)
    for git_words, reason in _REASONS.items():
        if git_words in failure.reason:
            return State(unavailable=reason)
    return State(unavailable=f"git says: {failure.reason}")


def ref_files(checkout: Path) -> Iterator[str]:
    """Yield the files and folders in which git keeps HEAD, branches and tags, in any layout."""
    try:
        output = Git(checkout).run("rev-parse", "--absolute-git-dir", "--git-common-dir")
    except GitError:  # there is no repository, and one would appear here
        yield str(checkout / ".git" / "HEAD")
        return
    git_dirs = {os.path.realpath(checkout / line) for line in os.fsdecode(output).splitlines()}
    for git_dir in git_dirs:
        for name in _REF_FILES:
            yield os.path.join(git_dir, name)
        for parent, _, names in os.walk(os.path.join(git_dir, "refs")):
            yield os.path.join(parent, "")
            for name in names:
                if not name.endswith(".lock"):
                    yield os.path.join(parent, name)


def only_appended(checkout: Path, old: str, new: str) -> bool:
    """Return whether `new` is `old` with a plain line of commits on top."""
    try:
        output = Git(checkout).run("rev-list", "--left-right", "--parents", f"{old}...{new}", "--")
    except GitError:  # `old` is gone, or was another repository's
        return False
    # Each commit must be in `new` alone (">"), and have one parent.
    return all(line.startswith(b">") and line.count(b" ") == 1 for line in output.splitlines())


def left_out(state: State, folders: Iterable[Path]) -> list[str]:
    """List the tracked files below these folders that a sparse checkout has not written."""
    patterns_file = os.path.join(state.git_dir, "info", "sparse-checkout")
    if state.unavailable or not os.path.exists(patterns_file):
        return []
    inside = [str(folder) for folder in folders if folder.is_relative_to(state.top)]
    listed = Git(Path(state.top)).run("--literal-pathspecs", "ls-files", "-z", "-t", "--", *inside)
    lines = os.fsdecode(listed).split("\0")
    # `-t` puts "S " before each file that git skips in the work tree.
    skipped = [line.removeprefix("S ") for line in lines if line.startswith("S ")]
    return [path for path in skipped if not os.path.lexists(os.path.join(state.top, path))]


def keep_out_of_git(file: Path) -> None:
    """Have this clone ignore a file, so that no `git add -A` publishes it."""
    git = Git(file.parent)
    try:
        if git.query("check-ignore", "--", file.name) is not None:
            return
        exclude = file.parent / (git.query("rev-parse", "--git-path", "info/exclude") or "")
    except GitError:  # it is in no repository
        return
    # Escape what has a meaning in git's patterns.
    pattern = re.sub(rb"[][*?!#\\ ]", rb"\\\g<0>", os.fsencode(file.name))
    with writing(exclude):
        exclude.parent.mkdir(exist_ok=True)
        with open(exclude, "ab") as patterns:
            patterns.write(b"\n" + pattern + b"\n")
