"""The parts of `diff`'s report that say how the scores moved.

Effects are measured on today's games, so adding a game or moving the holdout has none.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from frameport_eval.gate.comparison import Comparison, changed_decisions, only_supported
from frameport_eval.score.decisions import Change, Scored, by_package, has_effect
from frameport_eval.score.evaluation import figures, score_games
from frameport_eval.score.split import moved_to_holdout, within

from .model import ChangedGame, Effect, HoldoutEffect, PatchChange


class ScoreChanges:
    """How the scores of a split's supported games differ between two sides, cause by cause."""

    def __init__(self, comparison: Comparison, split: str) -> None:
        self._comparison = comparison
        self._split = split
        self._all_earlier = _score_earlier_side(comparison)
        self._earlier = only_supported(self._all_earlier)

        # Today's games, scored as the recipes, then the rules and then the analyses become today's.
        self._with_new_recipes = only_supported(comparison.with_old_rules)
        self._with_new_rules = only_supported(comparison.with_old_analyses)
        self._after = only_supported(comparison.now)
        self._before = {}
        for package, game in self._with_new_recipes.items():
            self._before[package] = self._earlier.get(package, game)

        self._by_cause = {
            "catalog": changed_decisions(self._before, self._with_new_recipes),
            "rules": changed_decisions(self._with_new_recipes, self._with_new_rules),
            "analyses": changed_decisions(self._with_new_rules, self._after),
        }
        self._packages_in_split = _in_split(self._after, split)

    def overall_effect(self) -> Effect:
        return _effect(
            self._before, self._after, self._packages_in_split, self._comparison.decisions
        )

    def catalog_effect(self) -> Effect:
        """Return what recipe edits did. They change what is right, so they fix or break nothing."""
        return _effect(self._before, self._with_new_recipes, self._packages_in_split, by_code={})

    def rules_effect(self) -> Effect:
        by_rules = self._by_cause["rules"]
        return _effect(
            self._with_new_recipes, self._with_new_rules, self._packages_in_split, by_rules
        )

    def analyses_effect(self) -> Effect:
        """Return what changed analyses did. Only a changed analyser can fix or break a game."""
        by_analyser = {}
        if self._comparison.replay.reanalysed_by_new_code:
            by_analyser = self._by_cause["analyses"]
        return _effect(self._with_new_rules, self._after, self._packages_in_split, by_analyser)

    def own_games_effect(self) -> Effect:
        """Return the overall effect, but starting from the games that the earlier side scored."""
        packages = _in_split(self._all_earlier, self._split)
        effect = self.overall_effect()
        effect["before"] = figures(self._all_earlier[package] for package in packages)
        return effect

    def holdout_effect(self, also_touched: Iterable[str]) -> HoldoutEffect:
        """Return the effect on the holdout. `also_touched` are games that differ in other ways."""
        holdout = _in_split(self._after, "holdout")
        has_other_games = holdout != _in_split(self._earlier, "holdout")
        touched = set(also_touched)
        for changed in self._by_cause.values():
            touched.update(changed)
        effect = _effect(self._before, self._after, holdout, self._comparison.decisions)
        return {**effect, "touched": has_other_games or not touched.isdisjoint(holdout)}

    def changed_games(self, by_name: Mapping[str, list[str]]) -> list[ChangedGame]:
        """List the games with a changed decision: the broken first, and then the fixed."""
        games = []
        for package in self._packages_in_split:
            causes = [cause for cause, changed in self._by_cause.items() if package in changed]
            if not causes:
                continue
            game = ChangedGame(
                package=package,
                title=self._after[package]["title"],
                cause=" and ".join(causes),
                changes=self._changes_of(package),
                by_name=by_name.get(package, []),
            )
            games.append(game)
        return sorted(games, key=_broken_then_fixed)

    def _changes_of(self, package: str) -> list[Change]:
        """List one change for each of a game's decisions that differs.

        Only the code fixes or breaks one. A recipe edit changes the right answer, and a newer dump
        changes the rules' input, so what those do is neutral.
        """
        by_decision: dict[str, Change] = {}
        for cause in ("catalog", "analyses"):
            for change in self._by_cause[cause].get(package, ()):
                by_decision[change["decision"]] = {**change, "effect": "neutral"}
        for change in self._comparison.decisions.get(package, ()):
            by_decision[change["decision"]] = change
        return [by_decision[name] for name in sorted(by_decision)]

    def added_games(self) -> set[str]:
        return self._after.keys() - self._earlier.keys()

    def removed_games(self) -> set[str]:
        """Return the games that are no longer scored, or are now unsupported."""
        return self._earlier.keys() - self._after.keys()

    def moved_to_holdout(self) -> list[str]:
        return moved_to_holdout(_splits(self._all_earlier), _splits(self._comparison.now))


def _score_earlier_side(comparison: Comparison) -> Scored:
    """Score the earlier side's own games, reusing the score of each whose inputs are as today."""
    old = comparison.old
    new = comparison.new
    known = {}
    for package in comparison.now:
        has_same_recipe = old.recipes.get(package) == new.recipes[package]
        if has_same_recipe and old.games.get(package) == new.games[package]:
            known[package] = comparison.with_old_rules[package]
    return by_package(score_games(old, known))


def _in_split(games: Scored, split: str) -> list[str]:
    return [package for package, game in games.items() if within(split, game["split"])]


def _splits(games: Scored) -> dict[str, str]:
    return {package: game["split"] for package, game in games.items()}


def _effect(
    before: Scored, after: Scored, packages: Collection[str], by_code: Mapping[str, list[Change]]
) -> Effect:
    """Return these games' scores before and after, and how many are fixed, broken or changed.

    Only the changes `by_code` count as fixing or breaking a game.
    """
    effect = Effect(
        before=figures(before[package] for package in packages),
        after=figures(after[package] for package in packages),
        fixed=0,
        broken=0,
        changed=0,
    )
    for package in packages:
        changes = by_code.get(package, ())
        if has_effect(changes, "fixed"):
            effect["fixed"] += 1
        if has_effect(changes, "broken"):
            effect["broken"] += 1
        if before[package]["decisions"] != after[package]["decisions"]:
            effect["changed"] += 1
    return effect


def _broken_then_fixed(game: ChangedGame) -> tuple[bool, bool]:
    return not has_effect(game["changes"], "broken"), not has_effect(game["changes"], "fixed")


def by_patch(games: Iterable[ChangedGame]) -> list[PatchChange]:
    """Count, for each patch, the games that it fixed, broke or merely changed. Worst first."""
    tallies: dict[str, Counter[str]] = {}
    for game in games:
        effects = {(change["patch"], change["effect"]) for change in game["changes"]}
        for patch, effect in effects:
            tallies.setdefault(patch, Counter())[effect] += 1
    patches = []
    for patch, tally in tallies.items():
        counted = PatchChange(
            patch=patch, fixed=tally["fixed"], broken=tally["broken"], neutral=tally["neutral"]
        )
        patches.append(counted)
    return sorted(patches, key=_worst_first)


def _worst_first(change: PatchChange) -> tuple[int, int, int, str]:
    return -change["broken"], -change["fixed"], -change["neutral"], change["patch"]
