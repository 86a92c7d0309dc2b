"""Running the later side's code on the earlier side's recipes and analyses.

That shows whether a build has changed through the code, an analysis or a recipe.
"""

from collections.abc import Collection
from pathlib import Path, PurePosixPath

from frameport_eval.builds import questions
from frameport_eval.builds.model import Build
from frameport_eval.core.engine import rules
from frameport_eval.core.engine.client import CannotRunError
from frameport_eval.core.engine.engine import Engine
from frameport_eval.core.git.checkouts import UnavailableError
from frameport_eval.core.git.client import SUBMODULE, Git
from frameport_eval.core.graph.common_inputs import REPOSITORY
from frameport_eval.core.graph.declare import Job
from frameport_eval.core.graph.past import COMMITS
from frameport_eval.core.records import Analysis, Texts
from frameport_eval.lint import trials
from frameport_eval.lint.doubts import doubts
from frameport_eval.lint.model import Doubt
from frameport_eval.reach.checkout import analyser_code

from .analyses import analysis_changes
from .model import Replay, Side, SideCatalog
from .recipe_texts import edited_packages, renamed_packages, rewritten
from .sources import CommitSource, Source
from .spans import Folder


def replay(job: Job, source: Source, earlier: Side, later: Side) -> Replay:
    """Find the recipes and analyses that differ, and run the later code on the earlier ones.

    `source` is the later side's.
    """
    if earlier.code is None or later.code is None:
        return Replay()
    result = Replay(
        edited=edited_packages(earlier, later),
        renamed=renamed_packages(earlier.catalog, later.catalog),
        analyses=analysis_changes(earlier.analyses.by_package, later.analyses.by_package),
        analyser_edited=earlier.code.analyser.files != later.code.analyser.files,
    )
    reanalysed = [
        package for package, change in result.analyses.items() if change["change"] == "different"
    ]
    if reanalysed:
        old_analyser = _analyser_of_snapshot(job, earlier)
        result.reanalysed_by_new_code = old_analyser != later.code.analyser.files
        result.suggestions, _ = rules.suggest(source.engine, _analyses_of(earlier, reanalysed))
    packages = _games_with_other_inputs(earlier, later, result)
    if later.builds.unknown or not (packages or result.edited):
        return result
    _add_builds_of_old_recipes(source.engine, packages, earlier, later, result)
    _add_builds_of_renamed_games(source.engine, earlier, later, result)
    _add_builds_of_new_games(source.engine, earlier, later, result)
    result.doubts = _new_doubts(source.engine, result.edited, earlier.catalog, later.catalog)
    return result


def _analyses_of(side: Side, packages: Collection[str]) -> dict[str, Analysis]:
    """Return what these games are built on: their analyses, or else their sketches."""
    return {package: side.analysis_or_sketch(package) for package in packages}


def _analyser_of_snapshot(job: Job, side: Side) -> dict[str, str]:
    """Return the digests, by file, of the analyser that made a side's analyses.

    If git holds the snapshot, that is the analyser of the commit that last changed it. Otherwise
    it is the side's own.
    """
    assert side.commit
    assert side.code
    if not side.analyses.file:
        return side.code.analyser.files
    git = Git(Path(job.get(REPOSITORY).top))
    commit = _last_change(git, side.commit["commit"], side.analyses.file)
    if not commit or commit == side.commit["commit"]:
        return side.code.analyser.files
    with job.get(COMMITS).at(commit, Folder.OTHER) as past:
        source = CommitSource(job, past)
        try:
            return source.remember("analyser", lambda: analyser_code(job, source.engine)).files
        except (CannotRunError, UnavailableError):  # it had no analyser that can be found
            return {}


def _last_change(git: Git, commit: str, path: str) -> str | None:
    """Return the last commit, up to this one, that changed a file or the submodule that has it."""
    parents = [folder.as_posix() for folder in PurePosixPath(path).parents[:-1]]
    entries = git.tree(commit, *parents) if parents else {}
    for folder in parents:
        if folder in entries and entries[folder].mode == SUBMODULE:
            path = folder
            break
    ignoring_moves = ("--follow", "-M100%", "--diff-filter=AM")
    changes = git.commits("-1", *ignoring_moves, commit, "--", path)
    return changes[0]["commit"] if changes else None


def _games_with_other_inputs(earlier: Side, later: Side, result: Replay) -> list[str]:
    """List the games that both sides have built, but not from the same inputs."""
    before = earlier.builds.games | earlier.builds.sketches
    after = later.builds.games | later.builds.sketches
    differing = {*result.edited, *result.analyses}
    packages = []
    for package, build in after.items():
        if package not in before:
            continue
        if package in differing or before[package]["has_recipe"] != build["has_recipe"]:
            packages.append(package)
    return packages


def _deleted_patches(earlier: Side, later: Side) -> set[str]:
    """Return the patches to take out of an earlier recipe before it is replayed.

    The later engine would raise on them, and so hide what else the edit did.
    """
    return earlier.registry.keys() - later.registry.keys()


def _add_builds_of_old_recipes(
    engine: Engine, packages: Collection[str], earlier: Side, later: Side, result: Replay
) -> None:
    """Fill in `on_old_inputs` and `on_old_recipe`, by building these games' earlier recipes."""
    old = earlier.catalog
    files = dict(old.files)
    if deleted := _deleted_patches(earlier, later):
        for package in old.names.keys() & packages:
            files[old.names[package]] = rewritten(old.text(package), deleted)

    old_analyses = _analyses_of(earlier, packages)
    new_analyses = {}
    for package, analysis in _analyses_of(later, packages).items():
        is_sketch = package not in later.analyses.games
        has_other_sketch = is_sketch and analysis != old_analyses[package]
        if package in result.analyses or has_other_sketch:
            new_analyses[package] = analysis
    result.on_old_inputs = questions.builds(engine, old_analyses, files)
    result.on_old_recipe = questions.builds(engine, new_analyses, files)


def _add_builds_of_renamed_games(
    engine: Engine, earlier: Side, later: Side, result: Replay
) -> None:
    """Fill in `before_rename`, by building each renamed game with its old package's recipe."""
    deleted = _deleted_patches(earlier, later)
    files = dict(later.catalog.files)
    for package, old_package in result.renamed.items():
        old_text = earlier.catalog.text(old_package)
        files[later.catalog.names[package]] = rewritten(old_text, deleted, package)
    result.before_rename = questions.builds(engine, _analyses_of(later, result.renamed), files)


def _add_builds_of_new_games(engine: Engine, earlier: Side, later: Side, result: Replay) -> None:
    """Add builds that show what the recipe does, for games that the earlier side did not build.

    `without_recipe` gets each one's build with no recipe. If its sketch crashes, `on_old_inputs`
    gets its build with a recipe that asks for nothing.
    """
    built_before = earlier.builds.games.keys() | earlier.builds.sketches.keys()
    new_games = later.catalog.recipes.keys() - built_before
    added = [package for package in result.edited if package in new_games]
    other_files = _without_recipes(later.catalog, added)
    result.without_recipe = questions.builds(engine, _analyses_of(later, added), other_files)

    crashing = []
    for package, build in later.builds.sketches.items():
        if build["crash"] and package not in built_before:
            crashing.append(package)
    result.on_old_inputs |= _build_on_bare_recipes(engine, crashing, later)


def _without_recipes(catalog: SideCatalog, packages: Collection[str]) -> Texts:
    """Return the catalog's files, less the recipes of these games."""
    names = {catalog.names[package] for package in packages}
    return {name: text for name, text in catalog.files.items() if name not in names}


def _build_on_bare_recipes(
    engine: Engine, packages: Collection[str], side: Side
) -> dict[str, Build]:
    """Build games on recipes that ask for nothing, to tell if their real recipes cause a crash."""
    bare = {side.catalog.names[package]: trials.bare_recipe(package) for package in packages}
    return questions.builds(engine, _analyses_of(side, packages), side.catalog.files | bare)


def _new_doubts(
    engine: Engine, edited: Collection[str], old: SideCatalog, new: SideCatalog
) -> dict[str, list[Doubt]]:
    """Return the doubts that each edit brings in. The same code judges both texts."""
    after = _doubts(engine, edited, new)
    before = _doubts(engine, after.keys(), old)
    new_doubts = {}
    for package in after:
        known = {doubt["cause"] for doubt in before.get(package, ())}
        new_doubts[package] = [doubt for doubt in after[package] if doubt["cause"] not in known]
    return new_doubts


def _doubts(
    engine: Engine, packages: Collection[str], catalog: SideCatalog
) -> dict[str, list[Doubt]]:
    """Return `lint`'s doubts about these games' recipes, for the games that have any."""
    names = {package: catalog.names[package] for package in packages if package in catalog.names}
    if not names:
        return {}
    files = {name: catalog.parsed[name] for name in names.values()}
    declared = engine.call("lint.declarations")
    tried = trials.trials(engine, files, catalog.files)
    by_package = {}
    for package, name in names.items():
        if found := list(doubts(name, files[name], tried[name], declared)):
            by_package[package] = found
    return by_package
