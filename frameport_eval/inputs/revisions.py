"""Past states of a checkout, read from git's objects."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import error
from ..files import writing
from ..records import Commit
from ..settings import GAMES, SOURCE
from .catalog import MEGABYTES, Contents, is_recipe_name
from .dates import is_iso
from .git import Blob, Repository, State
from .source import ROOTS, is_source


def require_history(checkout: Path, state: State) -> None:
    if state.trouble:
        raise error(f"the checkout has no history to compare with ({state.trouble})", "use a git clone", checkout)


def find_commit(repository: Repository, revision: str) -> Commit:
    if not (commit := repository.resolve(revision)):
        raise error(f"git knows no revision {revision}", "check the name, or fetch it", repository.checkout)
    return repository.commits("-1", commit, "--")[0]


def source_commits(repository: Repository, head: str, since: str) -> list[Commit]:
    """The main line's commits that changed the engine's source, oldest first, from a date or a revision on."""
    if not since or is_iso(since):
        commits = repository.commits("--first-parent", "--reverse", head, "--", SOURCE)
        return [commit for commit in commits if commit["date"] >= since]
    if not (first := repository.resolve(since)):
        raise error(f"since cannot be {since}", "give a date as YYYY-MM-DD, or a revision that git knows")
    later = repository.commits("--first-parent", "--reverse", f"{first}..{head}", "--", SOURCE)
    return repository.commits("-1", first, "--") + later


def source_at(repository: Repository, commit: str) -> list[Blob]:
    return [blob for blob in repository.tree(commit, *ROOTS) if is_source(blob.path)]


def export(repository: Repository, blobs: Sequence[Blob], folder: Path) -> None:
    """Unlike `git archive`, this heeds no attributes, so it leaves nothing out."""
    contents = dict(repository.contents(blob.id for blob in blobs))
    with writing(folder):
        (folder / GAMES).mkdir(parents=True)  # FramePort expects it; rules that are measured may not read it
        for blob in sorted(blobs, key=lambda blob: blob.link):
            (path := folder / blob.path).parent.mkdir(parents=True, exist_ok=True)
            if not blob.link:
                path.write_bytes(contents[blob.id])
                continue
            with suppress(OSError):  # on Windows, links are a privilege
                path.symlink_to(os.fsdecode(contents[blob.id]))


def catalog_at(repository: Repository, commit: str, folder: Path) -> Contents | None:
    """The recipes that `folder` held, or None if that commit does not track it."""
    if not folder.is_relative_to(repository.checkout):
        return None
    inside = folder.relative_to(repository.checkout)
    blobs = [blob for blob in repository.tree(commit, f"{inside.as_posix()}/") if Path(blob.path).parent == inside]
    blobs = [blob for blob in blobs if is_recipe_name(Path(blob.path).name)]
    contents = dict(repository.contents(blob.id for blob in blobs))
    return {
        str(repository.checkout / blob.path): data
        if len(data := contents[blob.id]) <= MEGABYTES * 2**20
        else "too large"
        for blob in blobs
    } or None
