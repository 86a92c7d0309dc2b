"""Where things are in the user's project, and how it is found from any subfolder."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

DATES_FILE = "patch-intro-dates.json"

FILE = "frameport-eval.toml"
CACHE = ".eval-results"
SOURCE = "src/frameport"
SHIPPED_FOLDERS = ("src", "artifacts", "agent", "bootstrap", "catalog")  # all that a release has
ANALYSER_FOLDER = f"{SOURCE}/analysis"
CATALOG_FOLDER = "catalog/games"
# A file in the root of a checkout that is the example or a copy of it.
EXAMPLE_MARK = ".frameport-eval-example"
PUBLIC_ANALYSES = "docs/showcase/demo-analyses.json"
PACKAGE = Path(__file__).parents[2]  # this tool's own code
BASELINE_MEGABYTES = 64
RECIPE_MEGABYTES = 1
SOURCE_MEGABYTES = 64


def _searched_folders(start: Path) -> Iterator[Path]:
    """Yield the folders from `start` up to the top of its git repository."""
    for folder in (start, *start.parents):
        yield folder
        if os.path.lexists(folder / ".git"):
            return


def _top_folder(start: Path) -> Path:
    """Return the top of the git repository that holds a folder, or else the root of its drive."""
    return list(_searched_folders(start))[-1]


def find_project(start: Path) -> tuple[Path | None, Path | None]:
    """Return the nearest settings file and the nearest checkout."""
    folders = list(_searched_folders(start))
    files = (folder / FILE for folder in folders if os.path.lexists(folder / FILE))
    checkouts = (folder for folder in folders if os.path.isdir(folder / SOURCE))
    return next(files, None), next(checkouts, None)


def foreign_repository(start: Path) -> Path | None:
    """Return the top of a folder's git repository. None if it has none, or that is this tool's."""
    top = _top_folder(start)
    if not os.path.lexists(top / ".git"):
        return None
    is_ours = (top / "dodo.py").is_file() and (top / PACKAGE.name).is_dir()
    return None if is_ours else top


def project_markers(start: Path) -> Iterator[Path]:
    """Yield every path whose presence `find_project` depends on."""
    for folder in _searched_folders(start):
        yield from (folder / FILE, folder / SOURCE, folder / ".git")


def interpreters(environment: Path) -> tuple[Path, Path]:
    """Return where a virtual environment may keep its Python."""
    return environment / "bin" / "python", environment / "Scripts" / "python.exe"


class _Worktree(NamedTuple):
    top: Path
    shared_git_dir: Path  # the git folder that all worktrees of the repository share
    is_linked: bool  # `git worktree add` made it


def _worktree(start: Path) -> _Worktree:
    """Describe the worktree that holds a folder, without running git."""
    top = _top_folder(start)
    git_dir = top / ".git"
    # In a linked worktree, `.git` is a file that names the git folder, whose file `commondir` names
    # the shared one. Anywhere else, one of these two reads fails.
    with suppress(OSError, ValueError):
        git_dir = top / _read_line(git_dir).removeprefix("gitdir: ")
        shared = git_dir / _read_line(git_dir / "commondir")
        return _Worktree(top, shared.resolve(), is_linked=True)
    return _Worktree(top, git_dir, is_linked=False)


def _read_line(file: Path) -> str:
    return file.read_text(encoding="utf-8").strip()


def git_config(start: Path) -> Path:
    """Return the config file of the git repository that holds a folder."""
    return _worktree(start).shared_git_dir / "config"


def in_main_worktree(folder: Path) -> Path | None:
    """Given a folder of a linked worktree, return the same folder of the main one. Else None."""
    worktree = _worktree(folder)
    if not worktree.is_linked:
        return None
    return worktree.shared_git_dir.parent / folder.relative_to(worktree.top)


def main_settings_file(root: Path) -> Path | None:
    """Return the settings file that a linked worktree uses if it has none."""
    main = in_main_worktree(root)
    if main and os.path.lexists(main / FILE):
        return main / FILE
    return None


def environments(checkout: Path) -> list[Path]:
    """Return where the checkout's virtual environment may be: in it, or in the main worktree."""
    return [place / ".venv" for place in (checkout, in_main_worktree(checkout)) if place]


def example_catalog(clone: Path | None) -> Path:
    """Return the example's recipes: in the clone whose dodo.py runs, else as installed."""
    if clone:
        return clone / CATALOG_FOLDER
    in_wheel = PACKAGE / "example" / "games"
    return in_wheel if in_wheel.is_dir() else PACKAGE.parent / CATALOG_FOLDER
