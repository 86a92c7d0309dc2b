"""The later side's code on the earlier side's recipes and analyses, which tells causes apart."""

from collections.abc import Collection
from pathlib import Path, PurePosixPath

from frameport_eval.builds import questions
from frameport_eval.builds.model import Build, sketch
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
    """Ask the code of the later side's `source` about whatever input differs."""
    if earlier.code is None or later.code is None:
        return Replay()
    found = Replay(
        edited=edited_packages(earlier, later),
        renamed=renamed_packages(earlier.catalog, later.catalog),
        analyses=analysis_changes(earlier.analyses.by_package, later.analyses.by_package),
        analyser_edited=earlier.code.analyser.files != later.code.analyser.files,
    )
    renewed = [package for package, how in found.analyses.items() if how["change"] == "different"]
    if renewed:
        found.reanalysed_by_new_code = _analyser_behind(job, earlier) != later.code.analyser.files
        found.suggestions = rules.suggest(source.engine, _bases(earlier, renewed))[0]
    packages = _games_with_other_inputs(earlier, later, found)
    if not later.builds.unknown and (packages or found.edited):
        _build_old_inputs(source.engine, packages, earlier, later, found)
        _build_new_recipes(source.engine, earlier, later, found)
        found.doubts = _new_doubts(source.engine, found.edited, earlier.catalog, later.catalog)
    return found


def _bases(side: Side, packages: Collection[str]) -> dict[str, Analysis]:
    """Return what these games are built on: their analyses, or else their sketches."""
    analyses = side.analyses.by_package
    return {p: analyses.get(p) or sketch(side.catalog.recipes[p]) for p in packages}


def _analyser_behind(job: Job, side: Side) -> dict[str, str]:
    """Return the analyser's files at the commit that last changed a side's snapshot."""
    assert side.commit and side.code
    path = side.analyses.file
    if not path:
        return side.code.analyser.files
    git = Git(Path(job.get(REPOSITORY).top))
    commit = side.commit["commit"]
    parents = [folder.as_posix() for folder in PurePosixPath(path).parents[:-1]]
    entries = git.tree(commit, *parents) if parents else {}
    submodules = [name for name in parents if name in entries and entries[name].mode == SUBMODULE]
    search = ("-1", "--follow", "-M100%", "--diff-filter=AM", commit)  # a move is no change
    changed = git.commits(*search, "--", submodules[0] if submodules else path)
    if not changed or changed[0]["commit"] == commit:
        return side.code.analyser.files
    with job.get(COMMITS).at(changed[0]["commit"], Folder.OTHER) as past:
        source = CommitSource(job, past)
        try:
            return source.remember("analyser", lambda: analyser_code(job, source.engine)).files
        except (CannotRunError, UnavailableError):  # it had no analyser that can be found
            return {}


def _games_with_other_inputs(earlier: Side, later: Side, found: Replay) -> list[str]:
    """List the games that both sides have built, but not from the same inputs."""
    before = earlier.builds.games | earlier.builds.sketches
    after = later.builds.games | later.builds.sketches
    differing = {*found.edited, *found.analyses}
    return [
        package
        for package, build in after.items()
        if package in before
        and (package in differing or before[package]["has_recipe"] != build["has_recipe"])
    ]


def _build_old_inputs(
    engine: Engine, packages: Collection[str], earlier: Side, later: Side, found: Replay
) -> None:
    """Fill in the builds of the earlier recipes."""
    old = earlier.catalog
    files = dict(old.files)
    # The later engine would raise on a deleted patch, and so hide what else the edit did.
    if retired := earlier.registry.keys() - later.registry.keys():
        for package in old.names.keys() & packages:
            files[old.names[package]] = rewritten(old.text(package), retired)
    old_bases = _bases(earlier, packages)
    new_bases = {
        package: basis
        for package, basis in _bases(later, packages).items()
        if package in found.analyses
        or (package not in later.analyses.games and basis != old_bases[package])
    }
    found.on_old_inputs = questions.builds(engine, old_bases, files)
    found.on_old_recipe = questions.builds(engine, new_bases, files)

    files = dict(later.catalog.files)
    for package, old_name in found.renamed.items():
        files[later.catalog.names[package]] = rewritten(old.text(old_name), retired, package)
    found.before_rename = questions.builds(engine, _bases(later, found.renamed), files)


def _build_new_recipes(engine: Engine, earlier: Side, later: Side, found: Replay) -> None:
    """Fill in the builds that show what a new recipe does, where the earlier side has none."""
    built = earlier.builds.games.keys() | earlier.builds.sketches.keys()
    added = [p for p in found.edited if p in later.catalog.recipes and p not in built]
    others = _without_recipes(later.catalog, added)
    found.without_recipe = questions.builds(engine, _bases(later, added), others)

    raising = [p for p, build in later.builds.sketches.items() if build["crash"] and p not in built]
    found.on_old_inputs |= _on_bare_recipes(engine, raising, later)


def _without_recipes(catalog: SideCatalog, packages: Collection[str]) -> Texts:
    names = {catalog.names[package] for package in packages}
    return {name: text for name, text in catalog.files.items() if name not in names}


def _on_bare_recipes(engine: Engine, packages: Collection[str], side: Side) -> dict[str, Build]:
    """Build games on recipes that ask for nothing, to show whether their own are at fault."""
    bare = {side.catalog.names[package]: trials.bare_recipe(package) for package in packages}
    return questions.builds(engine, _bases(side, packages), side.catalog.files | bare)


def _new_doubts(
    engine: Engine, edited: Collection[str], old: SideCatalog, new: SideCatalog
) -> dict[str, list[Doubt]]:
    """Return the doubts that each edit brings in. The same code judges both texts."""
    after = _doubts(engine, [package for package in edited if package in new.names], new)
    before = _doubts(engine, [package for package in after if package in old.names], old)
    found = {}
    for package, listed in after.items():
        known = {doubt["cause"] for doubt in before.get(package, ())}
        found[package] = [doubt for doubt in listed if doubt["cause"] not in known]
    return found


def _doubts(
    engine: Engine, packages: Collection[str], catalog: SideCatalog
) -> dict[str, list[Doubt]]:
    """Map those of these packages that have doubts to them."""
    if not packages:
        return {}
    files = {catalog.names[package]: catalog.parsed[catalog.names[package]] for package in packages}
    declared = engine.call("lint.declarations")
    tried = trials.trials(engine, files, catalog.files)
    found = {}
    for package in packages:
        name = catalog.names[package]
        if listed := list(doubts(name, files[name], tried[name], declared)):
            found[package] = listed
    return found
