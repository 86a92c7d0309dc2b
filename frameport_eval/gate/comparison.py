"""One side beside an earlier one: every decision and build that differs. `diff` and `check` both start here."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from frameport_eval.builds.changes import ALT, BuildChange, build_changes, item_change
from frameport_eval.builds.model import Build, every_build
from frameport_eval.core.records import Rules
from frameport_eval.gate.sides.model import Replay, Side, listed
from frameport_eval.score.decisions import Change, Scored, by_package, changes
from frameport_eval.score.evaluation import Inputs, score_games, supported

Step = tuple[Build, Build]


class Comparison(NamedTuple):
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
    before: Mapping[str, Build]  # sketches' too, as is `after`
    after: Mapping[str, Build]
    builds: dict[str, list[BuildChange]]

    @property
    def builds_unknown(self) -> str:
        return self.later["builds"]["unknown"] or self.earlier["builds"]["unknown"]

    @property
    def silenced_rules(self) -> list[str]:
        """List the patches whose rule fired for one of today's games, and now fires for none."""
        fired = (patch for patch, games in self.earlier["firing"].items() if self.new.games.keys() & games)
        registry = self.new.rules["registry"]
        silent = (patch for patch in fired if patch not in self.later["firing"])
        return sorted(patch for patch in silent if not (patch in registry and registry[patch]["default_on"]))

    def is_by_code(self, change: BuildChange) -> bool:
        """Whether the code caused a change. An analysis that differs counts as code if the analyser differs too."""
        return change.is_by("rules") or (change.is_by("analyses") and self.replay["analyser_differs"])

    def steps(self, package: str) -> list[Step]:
        """Return the pairs of a game's builds that can be compared.

        That is its first and its last, unless it has gained or lost an analysis or has another sketch. Those change
        nothing for its players, so what came before and after that is compared apart.
        """
        if package not in self.before or package not in self.after:
            return []
        if not _has_other_basis(package, self.replay):
            return [(self.before[package], self.after[package])]
        on_old_inputs = self.replay["on_old_inputs"][package]
        return [(self.before[package], on_old_inputs), (self.replay["on_old_recipe"][package], self.after[package])]


def compare(earlier: Side, later: Side, replay: Replay, runtime_only: Collection[str]) -> Comparison:
    """Compare two sides. The later one supplies any part that the earlier lacks."""
    assert later["analyses"] and later["catalog"] and later["calendar"]
    games = later["analyses"]["games"]
    new = Inputs(games, later["catalog"]["recipes"], later["rules"], later["calendar"], runtime_only)
    suggested = {package: game for package, game in new.games.items() if package in earlier["rules"]["suggestions"]}
    old = Inputs(
        games=earlier["analyses"]["games"] if earlier["analyses"] else suggested,
        recipes=earlier["catalog"]["recipes"] if earlier["catalog"] else new.recipes,
        rules=earlier["rules"],
        calendar=earlier["calendar"] or new.calendar,
        runtime_only=runtime_only,
    )
    now = by_package(score_games(new))
    with_old_rules = now
    if (old.rules, old.calendar) != (new.rules, new.calendar):
        with_old_rules = _rescored(old._replace(games=suggested, recipes=new.recipes), now)
    replayed = {package: new.games[package] for package in replay["suggestions"]}
    replayed_rules: Rules = {**new.rules, "suggestions": replay["suggestions"]}
    with_old_analyses = _rescored(new._replace(games=replayed, rules=replayed_rules), now)
    by_code = now if replay["analyser_differs"] else with_old_analyses
    decisions = {
        game["package"]: changes(game, by_code[game["package"]]) for game in supported(with_old_rules.values())
    }
    decisions = {package: found for package, found in decisions.items() if found}
    before = every_build(earlier["builds"])
    after = every_build(later["builds"])
    scored = (with_old_rules, with_old_analyses, now)
    comparison = Comparison(earlier, later, replay, old, new, *scored, decisions, before, after, builds={})
    edited = set(replay["edited"]) & old.recipes.keys() & new.recipes.keys()
    for package in sorted(before.keys() & after.keys()):
        found = _build_changes(package, comparison)
        if package in edited:
            found += list(_unseen_losses(package, found, comparison))
            found = _with_removals(package, found, comparison)
        if found:
            comparison.builds[package] = found
    return comparison


def _rescored(inputs: Inputs, now: Scored) -> Scored:
    """Return `now`, with the games of `inputs` scored by those. Each keeps its split."""
    return now | {game["package"]: {**game, "split": now[game["package"]]["split"]} for game in score_games(inputs)}


def _has_other_basis(package: str, replay: Replay) -> bool:
    """Whether the game has gained or lost its analysis, or has another sketch."""
    is_renewed = package in replay["analyses"] and replay["analyses"][package]["change"] == "different"
    return package in replay["on_old_recipe"] and not is_renewed


def _build_changes(package: str, comparison: Comparison) -> list[BuildChange]:
    before = comparison.before[package]
    after = comparison.after[package]
    on_old_inputs = comparison.replay["on_old_inputs"].get(package)
    on_old_recipe = comparison.replay["on_old_recipe"].get(package)
    if on_old_inputs and on_old_recipe and _has_other_basis(package, comparison.replay):
        return build_changes(before, on_old_inputs) + build_changes(on_old_recipe, after, on_old_recipe)
    return build_changes(before, after, on_old_inputs, on_old_recipe)


def _unseen_losses(package: str, seen: Iterable[BuildChange], comparison: Comparison) -> Iterator[BuildChange]:
    """Yield what a recipe has stopped listing or setting, where no earlier build can show it.

    A sketch suits few patches, and a recipe that crashed has no build. An id that was unknown is no loss.
    """
    replayed = comparison.replay["on_old_inputs"].get(package)
    had_no_build = comparison.before[package]["crash"] and replayed and replayed["crash"]
    if package in comparison.new.games and not had_no_build:
        return
    was = listed(comparison.old.recipes[package])
    now = listed(comparison.new.recipes[package])
    known = {change.item for change in seen}
    for item in was:
        if item in known or item.removeprefix(ALT) not in comparison.old.rules["registry"]:
            continue
        if item not in now and item not in comparison.after[package]["patches"]:
            yield item_change(item, was[item], None, "recipe")
        elif item.startswith("adapter.") and item in now and was[item] != now[item]:
            yield item_change(item, was[item], now[item], "recipe")


def _with_removals(package: str, found: list[BuildChange], comparison: Comparison) -> list[BuildChange]:
    """Add the entries that the remove lists have gained or lost, whether or not the build shows it."""
    patches = comparison.old.rules["registry"].keys() & comparison.new.rules["registry"].keys()
    was = patches.intersection(comparison.old.recipes[package]["remove"])
    now = patches.intersection(comparison.new.recipes[package]["remove"])
    for patch in sorted(was ^ now):
        shown = next((one for one in found if one.item == patch and one.is_by("recipe")), None)
        change = shown or BuildChange(patch, "unchanged", "", "recipe")
        found = [one for one in found if one is not shown]
        found.append(change._replace(removal="added" if patch in now else "dropped"))
    return found
