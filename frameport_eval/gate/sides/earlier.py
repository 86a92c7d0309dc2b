"""The earlier side. What it cannot run or build is taken from an ancestor, so a fix hides nothing."""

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

ANCESTORS = 20  # that are tried for a side that cannot run, or for a game that it cannot build


def side_at(job: Job, commit: str, only: Collection[str] | None = None) -> Side:
    """Return the side of a commit that is neither of a comparison's own two."""
    with job.get(COMMITS).at(commit, Folder.OTHER) as past:
        return make_side(job, CommitSource(job, past), only)


def earlier_side(job: Job, source: CommitSource, start: Commit) -> Side:
    """Return the side of a commit, or of its nearest ancestor that can run."""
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
    if len(passed_over) > ANCESTORS:
        hint = f"nor can the {ANCESTORS} before it; choose another revision"
        raise error("cannot-run", f"the revision {passed_over[0]}", hint)
    if commit["commit"] in job.get(REPOSITORY).boundary:
        hint = f"to try the commits before it, {UNSHALLOW}"
        raise error("cannot-run", f"the revision {passed_over[0]}", hint)
    return Side(passed_over=passed_over)


def _with_ancestors(job: Job, start: Commit) -> Iterator[Commit]:
    yield start
    git = Git(job.settings.checkout)
    yield from git.commits("--first-parent", "--skip=1", f"-{ANCESTORS}", start["commit"], "--")


def broken_games(side: Side) -> set[str]:
    """Return the games whose build crashes, or whose recipe cannot be loaded."""
    found = {name.removesuffix(".yaml") for name in side.catalog.unreadable}
    for package, build in (side.builds.games | side.builds.sketches).items():
        is_skipped = package in side.catalog.recipes and not build["has_recipe"]
        if build["crash"] or is_skipped:
            found.add(package)
    return found


def use_last_builds(job: Job, side: Side, later: Side) -> None:
    """Give each game that only the `later` side can build its last build and recipe."""
    wanted = broken_games(side) - broken_games(later)
    side.last_builds = dict.fromkeys(sorted(wanted))
    if not (wanted and side.commit):
        return
    catalog = side.catalog
    paths = [str(job.settings.checkout / "src")]
    if side.has_own_catalog and catalog.folder:
        paths += [f"{catalog.folder}/{catalog.names.get(p, f'{p}.yaml')}" for p in sorted(wanted)]
    git = Git(Path(job.get(REPOSITORY).top))
    for change in git.commits(
        "--first-parent", f"-{ANCESTORS}", side.commit["commit"], "--", *paths
    ):
        parent = git.resolve(f"{change['commit']}^")
        if not (wanted and parent):
            return
        try:
            ancestor = side_at(job, parent, only=wanted)
        except (CannotRunError, UnavailableError):
            continue
        for package in wanted - broken_games(ancestor):
            wanted.remove(package)
            _take_over(package, ancestor, parent, side)


def _take_over(package: str, ancestor: Side, commit: str, side: Side) -> None:
    """Put an ancestor's build and recipe of a game in place of the side's own.

    Nothing is taken if one of the two was built on an analysis, and the other on a sketch.
    """
    build = ancestor.builds.by_package().get(package)
    is_analysed = package in side.builds.games
    if not build or is_analysed != (package in ancestor.builds.games):
        return
    builds = side.builds.games if is_analysed else side.builds.sketches
    builds[package] = build
    other_recipe = side.has_own_catalog and _take_recipe(package, ancestor.catalog, side.catalog)
    side.last_builds[package] = LastBuild(commit, other_recipe)


def _take_recipe(package: str, source: SideCatalog, target: SideCatalog) -> bool:
    """Give one catalog another's recipe for a game, or none. Return whether that changed it."""
    replaced = target.text(package) if package in target.names else None
    target.files.pop(target.names.pop(package, f"{package}.yaml"), None)
    target.recipes.pop(package, None)
    target.keys.pop(package, None)
    if package not in source.names:
        return replaced is not None
    target.names[package] = source.names[package]
    target.files[source.names[package]] = source.text(package)
    target.parsed[source.names[package]] = source.parsed[source.names[package]]
    target.recipes[package] = source.recipes[package]
    target.keys[package] = source.keys[package]
    return replaced != source.text(package)
