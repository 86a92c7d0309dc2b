"""Making the earlier side of a comparison.

What it cannot run or build is taken from an ancestor. Otherwise a commit that repairs the code or
a recipe would have nothing to be compared with, and could hide any other change.
"""

from collections.abc import Collection, Iterator
from pathlib import Path

from frameport_eval.core.engine.client import CannotRunError
from frameport_eval.core.errors import error
from frameport_eval.core.git.checkouts import UnavailableError
from frameport_eval.core.git.client import Git
from frameport_eval.core.git.revisions import UNSHALLOW
from frameport_eval.core.graph.common_inputs import REPOSITORY
from frameport_eval.core.graph.declare import Job
from frameport_eval.core.graph.past import COMMITS
from frameport_eval.core.records import Commit

from .model import LastBuild, Side, SideCatalog
from .side import make_side, missing_side
from .sources import CommitSource
from .spans import Folder

# How many ancestors are tried for a side that cannot run, or for a game that it cannot build.
MAX_ANCESTORS = 20


def side_at(job: Job, commit: str, only: Collection[str] | None = None) -> Side:
    """Make the side of a third commit, such as an ancestor. `only` limits it to some games."""
    with job.get(COMMITS).at(commit, Folder.OTHER) as past:
        return make_side(job, CommitSource(job, past), only)


def earlier_side(job: Job, source: CommitSource, start: Commit) -> Side:
    """Make the side of `start`, or of its nearest ancestor that can run.

    The side is empty if no commit of the whole history can run.
    """
    passed_over: list[str] = []
    for commit in _with_ancestors(job, start):
        try:
            side = make_side(job, source) if commit is start else side_at(job, commit["commit"])
        except UnavailableError as failure:
            return missing_side(job, commit, failure)
        except CannotRunError as failure:
            passed_over.append(f"{commit['commit'][:8]} cannot run, {failure.reason}")
            continue
        side.commit = commit
        side.passed_over = passed_over
        if side.builds.unknown:
            side.builds.unknown = f"at {commit['commit'][:8]} {side.builds.unknown}"
        return side

    cause = f"the revision {passed_over[0]}"
    if len(passed_over) > MAX_ANCESTORS:
        hint = f"nor can the {MAX_ANCESTORS} before it; choose another revision"
        raise error("cannot-run", cause, hint)
    if commit["commit"] in job.get(REPOSITORY).boundary:
        raise error("cannot-run", cause, f"to try the commits before it, {UNSHALLOW}")
    return Side(passed_over=passed_over)


def _with_ancestors(job: Job, start: Commit) -> Iterator[Commit]:
    """Yield a commit and then its first parents. git is asked only once those are needed."""
    yield start
    git = Git(job.settings.checkout)
    yield from git.commits("--first-parent", "--skip=1", f"-{MAX_ANCESTORS}", start["commit"], "--")


def use_last_builds(job: Job, earlier: Side, later: Side) -> None:
    """Give the `earlier` side the last working build and recipe of each game that `later` mends.

    They are looked for just before each commit that changed the source or one of those recipes.
    """
    wanted = _broken_games(earlier) - _broken_games(later)
    earlier.last_builds = dict.fromkeys(sorted(wanted))
    if not wanted or not earlier.commit:
        return
    git = Git(Path(job.get(REPOSITORY).top))
    paths = [str(job.settings.checkout / "src"), *_recipe_paths(earlier, wanted)]
    newest = earlier.commit["commit"]
    for change in git.commits("--first-parent", f"-{MAX_ANCESTORS}", newest, "--", *paths):
        parent = git.resolve(f"{change['commit']}^")
        if not wanted or not parent:
            return
        try:
            ancestor = side_at(job, parent, only=wanted)
        except (CannotRunError, UnavailableError):
            continue
        for package in wanted - _broken_games(ancestor):
            wanted.remove(package)
            _copy_build(package, ancestor, parent, earlier)


def _broken_games(side: Side) -> set[str]:
    """Return the games whose build crashes, or whose recipe cannot be loaded."""
    broken = {name.removesuffix(".yaml") for name in side.catalog.unreadable}
    for package, build in (side.builds.games | side.builds.sketches).items():
        is_skipped = package in side.catalog.recipes and not build["has_recipe"]
        if build["crash"] or is_skipped:
            broken.add(package)
    return broken


def _recipe_paths(side: Side, packages: Collection[str]) -> list[str]:
    """List where git keeps these games' recipes, if it keeps the catalog."""
    catalog = side.catalog
    if not side.has_own_catalog or not catalog.folder:
        return []
    names = [catalog.names.get(package, f"{package}.yaml") for package in sorted(packages)]
    return [f"{catalog.folder}/{name}" for name in names]


def _copy_build(package: str, ancestor: Side, commit: str, side: Side) -> None:
    """Put an ancestor's build and recipe of a game in place of the side's own.

    Nothing is copied if one of the two was built on an analysis, and the other on a sketch.
    """
    build = ancestor.builds.by_package().get(package)
    is_analysed = package in side.builds.games
    was_analysed = package in ancestor.builds.games
    if not build or is_analysed != was_analysed:
        return
    builds = side.builds.games if is_analysed else side.builds.sketches
    builds[package] = build
    other_recipe = False
    if side.has_own_catalog:
        own_text = _recipe_text(package, side.catalog)
        other_recipe = own_text != _recipe_text(package, ancestor.catalog)
        _copy_recipe(package, ancestor.catalog, side.catalog)
    side.last_builds[package] = LastBuild(commit, other_recipe)


def _recipe_text(package: str, catalog: SideCatalog) -> bytes | None:
    return catalog.text(package) if package in catalog.names else None


def _copy_recipe(package: str, source: SideCatalog, target: SideCatalog) -> None:
    """Replace a game's recipe in `target` with that of `source`. If that has none, delete it."""
    old_name = target.names.pop(package, f"{package}.yaml")
    target.files.pop(old_name, None)
    target.recipes.pop(package, None)
    target.keys.pop(package, None)
    if package not in source.names:
        return
    name = source.names[package]
    target.names[package] = name
    target.files[name] = source.text(package)
    target.parsed[name] = source.parsed[name]
    target.recipes[package] = source.recipes[package]
    target.keys[package] = source.keys[package]
