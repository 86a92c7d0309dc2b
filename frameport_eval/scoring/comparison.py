"""The working tree beside a reference: every decision and build that differs. `diff` and `check` both start here."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from ..schema.changes import Change
from ..schema.records import Build, Patches, Recipe
from ..schema.results import ScoredGame, Verdict
from ..schema.sides import Side
from .builds import ALT, BuildChange, build_changes
from .evaluation import Inputs, score_games
from .verdicts import FAULTS

Scored = dict[str, ScoredGame]


class Comparison(NamedTuple):
    old: Inputs
    new: Inputs
    between: Scored  # the old rules on today's recipes
    now: Scored
    decisions: dict[str, list[Change]]  # what the rules changed, for supported games
    builds_unknown: str
    before: Mapping[str, Build]
    after: Mapping[str, Build]
    builds: dict[str, list[BuildChange]]  # for a recipe with no analysis, on a blank one
    titles: Mapping[str, str]
    edited: list[str]
    analyser_changed: bool


def compare(earlier: Side, later: Side, runtime_only: Collection[str], scored: Iterable[ScoredGame]) -> Comparison:
    """`scored` is the later side, scored."""
    assert later["games"] is not None and later["catalog"] and later["calendar"] and earlier["calendar"]
    new = Inputs(later["games"], later["catalog"]["recipes"], later["rules"], later["calendar"], runtime_only)
    reference, calendar, builds, edits = earlier, earlier["calendar"], later["builds"], later["replay"]
    assert edits
    rules, recipes = earlier["rules"], earlier["catalog"]["recipes"] if earlier["catalog"] else None
    games = {package: game for package, game in new.games.items() if package in rules["suggestions"]}
    old = Inputs(games, new.recipes if recipes is None else recipes, rules, calendar, new.runtime_only)
    now, unedited = by_package(scored), old._replace(recipes=new.recipes)
    between = now if unedited == new else by_package(score_games(unedited))
    decisions = {
        package: found
        for package, game in between.items()
        if game["status"] != "unsupported" and (found := changes(game, now[package]))
    }
    before, after, middle = reference["builds"]["games"], builds["games"], edits["with_old_recipe"]
    changed = {p: build_changes(before[p], after[p], middle.get(p)) for p in after if p in before}
    for package in middle.keys() & old.recipes.keys() & new.recipes.keys():
        then, today = middle[package], after.get(package) or edits["blank"][package]
        if package not in after:
            changed[package] = build_changes(then, today, then)
        if package not in after or (then["crash"] and before[package]["crash"]):
            known = {change.item for change in changed[package]}
            changed[package] += (one for one in _dropped(package, old, new, today) if one.item not in known)
    return Comparison(
        old=old,
        new=new,
        between=between,
        now=now,
        decisions=decisions,
        builds_unknown=builds["unknown"] or reference["builds"]["unknown"],
        before={p: middle[p] for p in edits["blank"] if p in middle} | before,
        after=edits["blank"] | after,
        builds={package: found for package, found in sorted(changed.items()) if found},
        titles=builds["titles"],
        edited=edits["edited"],
        analyser_changed=earlier["analyser"] != later["analyser"],
    )


def _dropped(package: str, old: Inputs, new: Inputs, build: Build) -> Iterator[BuildChange]:
    """What a recipe has stopped listing or setting, for when no earlier build can show it.

    A blank analysis suits few patches, and a recipe that crashed has no build. An id that was unknown is no loss.
    """

    def listed(recipe: Recipe) -> Patches:
        return {item: {} for item in (*recipe["add"], *(ALT + patch for patch in recipe["alt"]))} | recipe["settings"]

    was, now = listed(old.recipes[package]), listed(new.recipes[package])
    for item in (item for item in was if item.removeprefix(ALT) in old.rules["registry"]):
        if item not in now and item not in build["patches"]:
            yield BuildChange(item, "lost", "", "recipe")
        elif item.startswith("adapter.") and item in now and was[item] != now[item]:
            yield BuildChange(item, "changed", "", "recipe")


def by_package(games: Iterable[ScoredGame]) -> Scored:
    return {game["package"]: game for game in games}


def changes(before: ScoredGame, after: ScoredGame) -> list[Change]:
    return verdict_changes(before["verdicts"], after["verdicts"])


def verdict_changes(before: list[Verdict], after: list[Verdict]) -> list[Change]:
    """The decisions whose verdicts differ."""
    if before == after:
        return []
    old, new = ({verdict["decision"]: verdict for verdict in side} for side in (before, after))
    return [
        {"decision": name, "patch": verdict["patch"], "before": was, "after": now, "effect": _effect(was, now)}
        for name, verdict in sorted((old | new).items())
        if (was := old.get(name)) != (now := new.get(name))
    ]


def _effect(was: Verdict | None, now: Verdict | None) -> Literal["fixed", "broken", "neutral"]:
    if was and now and was["got"] is None and now["got"] is None:  # only its date, or its being known, has changed
        return "neutral"
    if _worse(was, now):
        return "broken"
    # A right `remove:` also appears when the default itself does, which fixes nothing.
    new_and_right = not was and now and now["outcome"] == "right" and now["kind"] != "remove"
    return "fixed" if new_and_right or _worse(now, was) else "neutral"


def _worse(was: Verdict | None, now: Verdict | None) -> bool:
    """A new real disagreement; or a wanted decision that is no longer made, even if its date would excuse that."""
    if not now or now["outcome"] == "right":
        return False
    outcome_was = was and was["outcome"]
    lost = outcome_was == "right" and now["want"] is not None
    return lost or (not now["runtime"] and now["outcome"] in FAULTS and outcome_was not in FAULTS)


def has_effect(found: Iterable[Change], effect: str) -> bool:
    return any(change["effect"] == effect for change in found)
