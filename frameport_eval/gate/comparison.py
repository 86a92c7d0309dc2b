"""One side beside an earlier one: every decision and build that differs."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from frameport_eval.builds.changes import (
    ALT,
    BuildChange,
    build_changes,
    item_change,
    keeps_its_value,
)
from frameport_eval.builds.model import Build
from frameport_eval.core.records import Recipe, Rules
from frameport_eval.gate.sides.model import Replay, Side, listed
from frameport_eval.score.decisions import Change, Scored, by_package, changes
from frameport_eval.score.evaluation import Inputs, score_games, supported

Step = tuple[Build, Build]


@dataclass
class Comparison:
    earlier: Side
    later: Side
    replay: Replay
    old: Inputs
    new: Inputs
    # The later side's games and recipes, scored three times.
    with_old_rules: Scored  # and the old analyses
    with_old_analyses: Scored  # and the new rules
    now: Scored
    decisions: dict[str, list[Change]]  # what the code changed, for supported games
    before: dict[str, Build]  # sketches' too, as is `after`
    after: dict[str, Build]
    builds: dict[str, list[BuildChange]] = field(default_factory=dict)

    @property
    def builds_unknown(self) -> str:
        return self.later.builds.unknown or self.earlier.builds.unknown

    @property
    def retired_patches(self) -> set[str]:
        """Return the patches that only the earlier side has."""
        return self.earlier.registry.keys() - self.later.registry.keys()

    @property
    def silenced_rules(self) -> list[str]:
        """List the patches whose rule fired for one of today's games, and now fires for none."""
        registry = self.later.registry
        found = []
        for patch, games in self.earlier.firing.items():
            is_default = patch in registry and registry[patch]["default_on"]
            if self.new.games.keys() & games and patch not in self.later.firing and not is_default:
                found.append(patch)
        return sorted(found)

    def old_recipe(self, package: str) -> Recipe | None:
        """Return a game's earlier recipe, also if that had another package."""
        return self.old.recipes.get(self.replay.renamed.get(package, package))

    def has_no_recipe(self, package: str) -> bool:
        """Whether a game has a recipe on neither side."""
        return package not in self.old.recipes and package not in self.new.recipes

    def is_by_code(self, change: BuildChange) -> bool:
        """Whether the code caused a change, itself or through a changed analyser."""
        if change.is_by("rules"):
            return True
        return change.is_by("analyses") and self.replay.reanalysed_by_new_code

    def steps(self, package: str) -> list[Step]:
        """Return the pairs of a game's builds that can be compared.

        That is its first and its last, unless it has gained or lost an analysis or has another
        sketch. Those change nothing for its players, so what came before and after is set apart.
        """
        if package not in self.before or package not in self.after:
            return []
        if not _has_other_basis(package, self.replay):
            return [(self.before[package], self.after[package])]
        return [
            (self.before[package], self.replay.on_old_inputs[package]),
            (self.replay.on_old_recipe[package], self.after[package]),
        ]


def compare(
    earlier: Side, later: Side, replay: Replay, runtime_only: Collection[str]
) -> Comparison:
    old = _score_inputs(earlier, runtime_only)
    new = _score_inputs(later, runtime_only)

    now = by_package(score_games(new))
    with_old_rules = now
    if (old.rules, old.calendar) != (new.rules, new.calendar):
        known = {p: game for p, game in new.games.items() if p in earlier.suggestions}
        with_old_rules = _rescored(old._replace(games=known, recipes=new.recipes), now)
    renewed = {package: new.games[package] for package in replay.suggestions}
    on_old_analyses = Rules(registry=later.registry, suggestions=replay.suggestions)
    with_old_analyses = _rescored(new._replace(games=renewed, rules=on_old_analyses), now)

    with_new_code = now if replay.reanalysed_by_new_code else with_old_analyses
    decisions = {}
    for game in supported(with_old_rules.values()):
        if found := changes(game, with_new_code[game["package"]]):
            decisions[game["package"]] = found

    comparison = Comparison(
        earlier=earlier,
        later=later,
        replay=replay,
        old=old,
        new=new,
        with_old_rules=with_old_rules,
        with_old_analyses=with_old_analyses,
        now=now,
        decisions=decisions,
        before=earlier.builds.by_package(),
        after=later.builds.by_package(),
    )
    for package in sorted(comparison.after):
        if changed := _changes_of_game(package, comparison):
            comparison.builds[package] = changed
    return comparison


def _score_inputs(side: Side, runtime_only: Collection[str]) -> Inputs:
    return Inputs(
        side.analyses.games, side.catalog.recipes, side.rules, side.calendar, runtime_only
    )


def _rescored(inputs: Inputs, now: Scored) -> Scored:
    """Return `now`, with the games of `inputs` scored by those. Each keeps its split."""
    found = dict(now)
    for game in score_games(inputs):
        found[game["package"]] = {**game, "split": now[game["package"]]["split"]}
    return found


def _has_other_basis(package: str, replay: Replay) -> bool:
    """Whether the game has gained or lost its analysis, or has another sketch."""
    is_renewed = package in replay.analyses and replay.analyses[package]["change"] == "different"
    return package in replay.on_old_recipe and not is_renewed


def _changes_of_game(package: str, comparison: Comparison) -> list[BuildChange]:
    """List how a game's build changed, and what its recipe's edit did beside that."""
    replay = comparison.replay
    found = _build_changes(package, comparison) if package in comparison.before else []
    if before := replay.before_rename.get(package):
        found = [change for change in found if not change.is_by("recipe")]
        found += build_changes(before, comparison.after[package], on_old_inputs=before)
    elif package not in comparison.before:
        return []

    old = comparison.old_recipe(package)
    new = comparison.new.recipes.get(package)
    if not (old and new and package in replay.edited):
        return found
    # Released players lose what a recipe drops, even if the code deletes that patch too.
    dropped = listed(old).keys() - listed(new).keys()
    retired = {item for item in dropped if item.removeprefix(ALT) in comparison.retired_patches}
    found = [one._replace(cause="recipe") if one.item in retired else one for one in found]
    seen = {change.item for change in found}
    found += [one for one in _unseen_losses(package, old, new, comparison) if one.item not in seen]
    return _with_removals(old, new, found, comparison)


def _build_changes(package: str, comparison: Comparison) -> list[BuildChange]:
    before = comparison.before[package]
    after = comparison.after[package]
    on_old_inputs = comparison.replay.on_old_inputs.get(package)
    on_old_recipe = comparison.replay.on_old_recipe.get(package)
    if on_old_inputs and on_old_recipe and _has_other_basis(package, comparison.replay):
        by_code = build_changes(before, on_old_inputs)
        return by_code + build_changes(on_old_recipe, after, on_old_inputs=on_old_recipe)
    return build_changes(before, after, on_old_inputs, on_old_recipe)


def _unseen_losses(
    package: str, old: Recipe, new: Recipe, comparison: Comparison
) -> Iterator[BuildChange]:
    """Yield what a recipe has stopped listing or setting, where no earlier build can show it.

    A sketch suits few patches, and a recipe that crashed has no build. An id that was unknown is
    no loss.
    """
    replay = comparison.replay
    after = comparison.after[package]
    before = replay.before_rename.get(package) or comparison.before[package]
    replayed = replay.before_rename.get(package) or replay.on_old_inputs.get(package)
    had_no_build = before["crash"] and replayed and replayed["crash"]
    is_renamed = package in replay.renamed  # its earlier build lacks a patch that is deleted too
    if package in comparison.new.games and not (had_no_build or is_renamed):
        return
    now = listed(new)
    for item, was in listed(old).items():
        if item.removeprefix(ALT) not in comparison.earlier.registry:
            continue
        if keeps_its_value(item, before, after):
            continue
        if item not in now and item not in after["patches"]:
            yield item_change(item, was, None, "recipe")
        elif item.startswith("adapter.") and item in now and was != now[item]:
            yield item_change(item, was, now[item], "recipe")


def _with_removals(
    old: Recipe, new: Recipe, found: list[BuildChange], comparison: Comparison
) -> list[BuildChange]:
    """Add the entries that the remove lists have gained or lost, whether or not a build shows it."""
    # Released apps still have a patch that is deleted now, and so still need its removal.
    was = comparison.earlier.registry.keys() & old["remove"]
    now = comparison.earlier.registry.keys() & new["remove"]
    for patch in sorted(was ^ now):
        shown = next((one for one in found if one.item == patch and one.is_by("recipe")), None)
        change = shown or BuildChange(patch, "unchanged", "", "recipe")
        found = [one for one in found if one is not shown]
        found.append(change._replace(removal="added" if patch in now else "dropped"))
    return found
