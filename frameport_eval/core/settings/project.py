"""Where things are in the user's project, and how it is found from any subfolder."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

DATES_FILE = "patch-intro-dates.json"

FILE = "frameport-eval.toml"
CACHE = ".eval-results"
SOURCE = "src/frameport"
SHIPPED_FOLDERS = ("src", "artifacts", "agent", "bootstrap", "catalog")  # all that a release has
ANALYSER_FOLDER = f"{SOURCE}/analysis"
CATALOG_FOLDER = "catalog/games"
EXAMPLE_MARK = (
    ".frameport-eval-example"  # in the root of a checkout that is the example or a copy of it
)
PUBLIC_ANALYSES = "docs/showcase/demo-analyses.json"
PACKAGE = Path(__file__).parents[2]
BASELINE_MEGABYTES = 64
RECIPE_MEGABYTES = 1
SOURCE_MEGABYTES = 64


def _searched_folders(start: Path) -> Iterator[Path]:
    """Yield the folders from `start` up to the top of its git repository."""
    for folder in (start, *start.parents):
        yield folder
        if os.path.lexists(folder / ".git"):
            return


def find_project(start: Path) -> tuple[Path | None, Path | None]:
    """Return the nearest settings file and the nearest checkout."""
    folders = list(_searched_folders(start))
    files = (folder / FILE for folder in folders if os.path.lexists(folder / FILE))
    checkouts = (folder for folder in folders if os.path.isdir(folder / SOURCE))
    return next(files, None), next(checkouts, None)


def foreign_repository(start: Path) -> Path | None:
    """Return the top of the git repository round a folder, unless there is none or it is a clone of this tool."""
    *_, top = _searched_folders(start)
    is_ours = (top / "dodo.py").is_file() and (top / PACKAGE.name).is_dir()
    return top if os.path.lexists(top / ".git") and not is_ours else None


def project_markers(start: Path) -> Iterator[Path]:
    """Yield every path whose presence `find_project` depends on."""
    for folder in _searched_folders(start):
        yield from (folder / FILE, folder / SOURCE, folder / ".git")


def interpreters(environment: Path) -> tuple[Path, Path]:
    """Return where a virtual environment may keep its Python."""
    return environment / "bin" / "python", environment / "Scripts" / "python.exe"


def _git_folders(start: Path) -> tuple[Path, Path, bool]:
    """Return the top of a worktree, the git folder that all worktrees share, and whether this one is linked."""
    *_, top = _searched_folders(start)
    git_dir = top / ".git"
    with suppress(OSError, ValueError):
        git_dir = top / git_dir.read_text(encoding="utf-8").strip().removeprefix("gitdir: ")
        return (
            top,
            (git_dir / (git_dir / "commondir").read_text(encoding="utf-8").strip()).resolve(),
            True,
        )
    return top, git_dir, False


def git_config(start: Path) -> Path:
    return _git_folders(start)[1] / "config"


def in_main_worktree(folder: Path) -> Path | None:
    """Return the main worktree's counterpart of a folder, if that is in a linked one."""
    top, shared, is_linked = _git_folders(folder)
    return shared.parent / folder.relative_to(top) if is_linked else None


def main_settings_file(root: Path) -> Path | None:
    """Return the settings file that a linked worktree uses if it has none."""
    main = in_main_worktree(root)
    return main / FILE if main and os.path.lexists(main / FILE) else None


def environments(checkout: Path) -> list[Path]:
    """Return where the checkout's virtual environment may be: in it, or in the main worktree."""
    return [place / ".venv" for place in (checkout, in_main_worktree(checkout)) if place]


def example_catalog(clone: Path | None) -> Path:
    """Return the folder of the example's recipes: that of the clone whose dodo.py runs, else the installed one."""
    if clone:
        return clone / CATALOG_FOLDER
    in_wheel = PACKAGE / "example" / "games"
    return in_wheel if in_wheel.is_dir() else PACKAGE.parent / CATALOG_FOLDER
