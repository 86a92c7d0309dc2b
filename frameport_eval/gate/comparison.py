"""One side beside an earlier one: every decision and build that differs."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from frameport_eval.builds.changes import (
    ALT,
    BuildChange,
    build_changes,
    item_change,
    keeps_its_value,
)
from frameport_eval.builds.model import Build
from frameport_eval.core.records import Recipe, Rules
from frameport_eval.gate.sides.model import Replay, Side, listed_items
from frameport_eval.score.decisions import Change, Scored, by_package, changes
from frameport_eval.score.evaluation import Inputs, score_games, supported


class Step(NamedTuple):
    """Two builds of one game that can be compared."""

    before: Build
    after: Build


@dataclass
class Comparison:
    """Two sides, and all that differs between them. Every mapping is by package."""

    earlier: Side
    later: Side
    replay: Replay
    # Each side's games, recipes and rules, as scoring takes them.
    old: Inputs
    new: Inputs
    # The later side's games and recipes, scored three times.
    with_old_rules: Scored  # and the old analyses
    with_old_analyses: Scored  # and the new rules
    now: Scored
    decisions: dict[str, list[Change]]  # what the code changed, for supported games
    # Each side's builds, including those of sketches, and how they differ.
    before: dict[str, Build]
    after: dict[str, Build]
    builds: dict[str, list[BuildChange]] = field(default_factory=dict)

    @property
    def builds_unknown(self) -> str:
        """Return why a side cannot be asked for builds, or "" if both can."""
        return self.later.builds.unknown or self.earlier.builds.unknown

    @property
    def retired_patches(self) -> set[str]:
        """Return the patches that only the earlier side has."""
        return self.earlier.registry.keys() - self.later.registry.keys()

    @property
    def silenced_rules(self) -> list[str]:
        """List the patches whose rule fired for one of today's games, and now fires for none."""
        registry = self.later.registry
        silenced = []
        for patch, packages in self.earlier.firing.items():
            is_default = patch in registry and registry[patch]["default_on"]
            if is_default or patch in self.later.firing:
                continue
            if any(package in self.new.games for package in packages):
                silenced.append(patch)
        return sorted(silenced)

    def old_recipe(self, package: str) -> Recipe | None:
        """Return a game's earlier recipe, also if that had another package."""
        return self.old.recipes.get(self.replay.renamed.get(package, package))

    def old_build(self, package: str) -> Build | None:
        """Return a game's build with its earlier recipe, also if that had another package."""
        return self.replay.before_rename.get(package, self.before.get(package))

    def kept_recipe(self, package: str) -> Recipe | None:
        """Return a game's later recipe, if it had one before too."""
        return self.new.recipes.get(package) if package in self.old.recipes else None

    def has_no_recipe(self, package: str) -> bool:
        """Whether a game has a recipe on neither side."""
        return package not in self.old.recipes and package not in self.new.recipes

    def is_by_code(self, change: BuildChange) -> bool:
        """Whether the code caused a change, itself or through a changed analyser."""
        if change.is_by("rules"):
            return True
        return change.is_by("analyses") and self.replay.reanalysed_by_new_code

    def steps(self, package: str) -> list[Step]:
        """Return the pairs of a game's builds that can be compared. Both sides must build it.

        Usually that is one pair: its earlier and its later build. But the game may have gained or
        lost its analysis, or have another sketch, which changes nothing for its players. Then one
        pair shows the code's change on the old analysis or sketch, and one shows the recipe's
        change on the new one.
        """
        if package not in self.before or package not in self.after:
            return []
        if not _is_basis_replaced(package, self.replay):
            return [Step(self.before[package], self.after[package])]
        return [
            Step(self.before[package], self.replay.on_old_inputs[package]),
            Step(self.replay.on_old_recipe[package], self.after[package]),
        ]


def compare(
    earlier: Side, later: Side, replay: Replay, runtime_only: Collection[str]
) -> Comparison:
    """Find every decision and build that differs between two sides."""
    old = _score_inputs(earlier, runtime_only)
    new = _score_inputs(later, runtime_only)
    now = by_package(score_games(new))
    with_old_rules = _score_with_old_rules(old, new, now)
    with_old_analyses = _score_with_old_analyses(new, replay, now)
    with_new_code = now if replay.reanalysed_by_new_code else with_old_analyses
    comparison = Comparison(
        earlier=earlier,
        later=later,
        replay=replay,
        old=old,
        new=new,
        with_old_rules=with_old_rules,
        with_old_analyses=with_old_analyses,
        now=now,
        decisions=changed_decisions(only_supported(with_old_rules), with_new_code),
        before=earlier.builds.by_package(),
        after=later.builds.by_package(),
    )
    for package in sorted(comparison.after):
        changed = _changes_of_game(package, comparison)
        if changed:
            comparison.builds[package] = changed
    return comparison


def only_supported(games: Scored) -> Scored:
    return by_package(supported(games.values()))


def changed_decisions(before: Scored, after: Scored) -> dict[str, list[Change]]:
    """Map each game of `before` whose decisions differ in `after` to those changes."""
    found = {}
    for package, game in before.items():
        changed = changes(game, after[package])
        if changed:
            found[package] = changed
    return found


def _score_inputs(side: Side, runtime_only: Collection[str]) -> Inputs:
    return Inputs(
        side.analyses.games, side.catalog.recipes, side.rules, side.calendar, runtime_only
    )


def _score_with_old_rules(old: Inputs, new: Inputs, now: Scored) -> Scored:
    """Score the earlier suggestions against today's recipes. A new game keeps today's score."""
    if old.rules == new.rules and old.calendar == new.calendar:
        return now
    suggested = old.rules["suggestions"]
    games = {package: game for package, game in new.games.items() if package in suggested}
    return _rescored(old._replace(games=games, recipes=new.recipes), now)


def _score_with_old_analyses(new: Inputs, replay: Replay, now: Scored) -> Scored:
    """Score what today's rules suggest for the earlier analyses, where those differ."""
    games = {package: new.games[package] for package in replay.suggestions}
    rules = Rules(registry=new.rules["registry"], suggestions=replay.suggestions)
    return _rescored(new._replace(games=games, rules=rules), now)


def _rescored(inputs: Inputs, now: Scored) -> Scored:
    """Return a copy of `now` in which the games of `inputs` are scored anew, in the same split."""
    rescored = dict(now)
    for game in score_games(inputs):
        rescored[game["package"]] = {**game, "split": now[game["package"]]["split"]}
    return rescored


def _is_basis_replaced(package: str, replay: Replay) -> bool:
    """Whether the game has gained or lost its analysis, or has another sketch."""
    if package not in replay.on_old_recipe:  # both sides build it on the same analysis or sketch
        return False
    is_reanalysed = package in replay.analyses and replay.analyses[package]["change"] == "different"
    return not is_reanalysed


def _changes_of_game(package: str, comparison: Comparison) -> list[BuildChange]:
    """List how a game's build changed, and what its recipe's edit did that no build shows."""
    if not comparison.old_build(package):
        return []
    changed = _build_changes(package, comparison)
    changed = _with_renamed_recipe(changed, package, comparison)

    old = comparison.old_recipe(package)
    new = comparison.new.recipes.get(package)
    if not old or not new or package not in comparison.replay.edited:
        return changed
    changed = _blame_recipe_for_retired(changed, old, new, comparison)
    if _builds_may_hide_edit(package, comparison):
        seen = {change.item for change in changed}
        in_text = _changes_in_recipe(package, old, new, comparison)
        changed += [change for change in in_text if change.item not in seen]
    return _with_removals(changed, old, new, comparison)


def _build_changes(package: str, comparison: Comparison) -> list[BuildChange]:
    """List how a game's build differs between the sides, each change with its cause."""
    if package not in comparison.before:
        return []
    before = comparison.before[package]
    after = comparison.after[package]
    on_old_inputs = comparison.replay.on_old_inputs.get(package)
    on_old_recipe = comparison.replay.on_old_recipe.get(package)
    if on_old_inputs and on_old_recipe and _is_basis_replaced(package, comparison.replay):
        by_code = build_changes(before, on_old_inputs)
        by_recipe = build_changes(on_old_recipe, after, on_old_inputs=on_old_recipe)
        return by_code + by_recipe
    return build_changes(before, after, on_old_inputs, on_old_recipe)


def _with_renamed_recipe(
    changed: list[BuildChange], package: str, comparison: Comparison
) -> list[BuildChange]:
    """If a game is renamed, measure its recipe's changes from the recipe under its old package."""
    before_rename = comparison.replay.before_rename.get(package)
    if not before_rename:
        return changed
    by_other_causes = [change for change in changed if not change.is_by("recipe")]
    after = comparison.after[package]
    return by_other_causes + build_changes(before_rename, after, on_old_inputs=before_rename)


def _blame_recipe_for_retired(
    changed: list[BuildChange], old: Recipe, new: Recipe, comparison: Comparison
) -> list[BuildChange]:
    """Make the recipe the cause where it drops a patch that the code deletes too.

    Released apps still have the patch, so their players lose it through the recipe.
    """
    dropped = listed_items(old).keys() - listed_items(new).keys()
    blamed = []
    for change in changed:
        if change.item in dropped and change.patch in comparison.retired_patches:
            change = change._replace(cause="recipe")
        blamed.append(change)
    return blamed


def _builds_may_hide_edit(package: str, comparison: Comparison) -> bool:
    """Whether a game's earlier build may lack something that its earlier recipe listed."""
    if package not in comparison.new.games:  # few patches apply to a sketch
        return True
    if package in comparison.replay.renamed:  # its earlier build is made without deleted patches
        return True
    replayed = comparison.replay.on_old_inputs.get(package)
    if not replayed:
        return False
    return bool(comparison.before[package]["crash"] and replayed["crash"])  # there is no build


def _changes_in_recipe(
    package: str, old: Recipe, new: Recipe, comparison: Comparison
) -> Iterator[BuildChange]:
    """Yield what a recipe has stopped listing, and each setting that it gives another value."""
    before = comparison.old_build(package)
    after = comparison.after[package]
    assert before
    new_items = listed_items(new)
    for item, old_value in listed_items(old).items():
        if item.removeprefix(ALT) not in comparison.earlier.registry:
            continue  # an unknown id gave players nothing
        if keeps_its_value(item, before, after):
            continue
        if item not in new_items:
            if item not in after["patches"]:
                yield item_change(item, old_value, None, "recipe")
        elif item.startswith("adapter.") and old_value != new_items[item]:
            yield item_change(item, old_value, new_items[item], "recipe")


def _with_removals(
    changed: list[BuildChange], old: Recipe, new: Recipe, comparison: Comparison
) -> list[BuildChange]:
    """Add the entries that the remove lists gained or lost, whether or not a build shows it."""
    # Released apps still have a patch that is deleted now, and so still need its removal.
    known = comparison.earlier.registry.keys()
    removed_before = known & old["remove"]
    removed_now = known & new["remove"]
    changed = list(changed)
    for patch in sorted(removed_before ^ removed_now):
        in_build = [change for change in changed if change.item == patch and change.is_by("recipe")]
        if in_build:
            change = in_build[0]
            changed.remove(change)
        else:
            change = BuildChange(patch, "unchanged", "", "recipe")
        changed.append(change._replace(removal="added" if patch in removed_now else "dropped"))
    return changed
