"""A comparison as the report of `diff`."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from ..schema.changes import (
    BuildChangeGroup,
    BuildCounts,
    Cause,
    Change,
    ChangedGame,
    Diff,
    EditedRecipe,
    Effect,
    Members,
    PatchChange,
    Releases,
)
from ..schema.records import Commit, Head
from . import worse
from .builds import BuildChange
from .comparison import Comparison, Scored, by_package, changes, has_effect
from .evaluation import figures, score_games, supported
from .split import hidden, moved_to_holdout, within
from .truth import mentions

NO_RECIPE, UNSUPPORTED, NO_ANALYSIS = "no recipe", "unsupported", "no analysis"


class Context(NamedTuple):
    """What the report says beside the comparison."""

    split: str
    base: Commit
    head: Head
    example: bool
    today: str
    allow: Collection[str] = ()
    catalog_compared: bool = True
    unreadable: Collection[str] = ()
    by_name: Mapping[str, list[str]] = {}
    releases: Mapping[str, Releases] = {}


def report(comparison: Comparison, context: Context) -> Diff:
    """Every effect is measured on today's games, so adding a game, or moving the holdout's cutoff, is none."""
    old, new, chosen, by_rules = comparison.old, comparison.new, context.split, comparison.decisions
    all_then = comparison.between if old.recipes == new.recipes else by_package(score_games(old))
    then, between, now = (
        by_package(supported(games.values())) for games in (all_then, comparison.between, comparison.now)
    )
    before = {package: then.get(package) or between[package] for package in now}
    by_catalog = {package: found for package in now if (found := changes(before[package], between[package]))}

    splits_then, splits_now = ({p: game["split"] for p, game in games.items()} for games in (all_then, comparison.now))
    unnamed = hidden(chosen, splits_then | splits_now)
    shown = [package for package, game in now.items() if within(chosen, game["split"])]
    held, held_then = ([p for p, game in games.items() if game["split"] == "holdout"] for games in (now, then))
    games: list[ChangedGame] = [
        {
            "package": package,
            "title": now[package]["title"],
            "cause": " and ".join(name for name, by in (("catalog", by_catalog), ("rules", by_rules)) if package in by),
            "changes": _together(by_catalog.get(package, []), by_rules.get(package, [])),
            "by_name": context.by_name.get(package, []),
        }
        for package in shown
        if package in by_catalog or package in by_rules
    ]
    overall, holdout = _effect(before, now, shown, by_rules), _effect(before, now, held, by_rules)
    touched = held != held_then or any(
        p in changed for p in held for changed in (by_catalog, by_rules, comparison.builds)
    )
    harms = list(worse.harms(comparison, context.today))
    findings = worse.findings(harms, context.allow)
    touched |= any(harm.package in held and harm.detail != worse.STILL for harm in harms)
    recipes = _edited_recipes(comparison, context.releases)
    return {
        "example": context.example,
        "base": context.base,
        "head": context.head,
        "split": chosen,
        "catalog_compared": context.catalog_compared,
        "overall": overall,
        "rules": _effect(between, now, shown, by_rules),
        "catalog": _effect(before, between, shown, {}),
        "own_games": {**overall, "before": figures(g for g in all_then.values() if within(chosen, g["split"]))},
        "holdout": {**holdout, "touched": touched},
        "by_patch": _by_patch(games),
        "games": sorted(games, key=lambda g: [not has_effect(g["changes"], effect) for effect in ("broken", "fixed")]),
        "players": _deliveries(comparison, context, unnamed),
        "added": _members(now.keys() - then.keys(), unnamed),
        "removed": _members(then.keys() - now.keys(), unnamed),
        "moved_to_holdout": moved_to_holdout(splits_then, splits_now),
        "unreadable_at_base": [name for name in context.unreadable if name.removesuffix(".yaml") not in unnamed],
        "builds": _build_counts(comparison, harms),
        "worse": worse.without(findings, unnamed),
        "worse_games": len(
            {p for f in findings if not f["allowed"] and f["detail"] != worse.STILL for p in f["packages"]}
        ),
        "recipes": [recipe for recipe in recipes if recipe["package"] not in unnamed],
        "holdout_shut_out": sum(
            r["package"] in unnamed for r in recipes if r["releases"] and r["releases"]["shut_out"]
        ),
        "analyser_changed": comparison.analyser_changed,
    }


def _together(by_catalog: Iterable[Change], by_rules: Iterable[Change]) -> list[Change]:
    """A recipe edit moves the target, so it neither fixes nor breaks."""
    found: dict[str, Change] = {change["decision"]: {**change, "effect": "neutral"} for change in by_catalog}
    found |= {change["decision"]: change for change in by_rules}
    return [found[name] for name in sorted(found)]


def _effect(before: Scored, after: Scored, packages: Collection[str], by_rules: Mapping[str, list[Change]]) -> Effect:
    return {
        "before": figures(before[package] for package in packages),
        "after": figures(after[package] for package in packages),
        "fixed": sum(has_effect(by_rules.get(package, ()), "fixed") for package in packages),
        "broken": sum(has_effect(by_rules.get(package, ()), "broken") for package in packages),
        "changed": sum(before[package]["verdicts"] != after[package]["verdicts"] for package in packages),
    }


def _by_patch(games: Iterable[ChangedGame]) -> list[PatchChange]:
    tally = Counter(key for game in games for key in {(one["patch"], one["effect"]) for one in game["changes"]})
    rows = [
        PatchChange(patch=p, fixed=tally[p, "fixed"], broken=tally[p, "broken"], neutral=tally[p, "neutral"])
        for p in {patch for patch, _ in tally}
    ]
    return sorted(rows, key=lambda row: (-row["broken"], -row["fixed"], -row["neutral"], row["patch"]))


def _members(packages: Collection[str], unnamed: Collection[str]) -> Members:
    return {"games": len(packages), "packages": sorted(package for package in packages if package not in unnamed)}


def _deliveries(comparison: Comparison, context: Context, unnamed: Collection[str]) -> list[BuildChangeGroup]:
    groups: dict[tuple[str, str, str, bool, Cause], list[str]] = {}
    for package, changed in comparison.builds.items():
        for one in changed:
            allowed = package in context.allow or one.patch in context.allow
            flagged = not allowed and worse.is_harmful(package, one, comparison, context.today)
            change = f"changed {one.detail}".strip() if one.change == "changed" else one.change
            key = one.item, change, _kind(package, one, comparison), flagged, one.cause
            groups.setdefault(key, []).append(package)
    found: list[BuildChangeGroup] = [
        {"patch": item, "change": change, "kind": kind, "flagged": flagged, "cause": cause, **_members(games, unnamed)}
        for (item, change, kind, flagged, cause), games in groups.items()
    ]
    return sorted(found, key=lambda row: (not row["flagged"], -row["games"], row["patch"], row["change"], row["kind"]))


def _kind(package: str, change: BuildChange, comparison: Comparison) -> str:
    """What sort of game it is or, for a supported one, what sort of pick."""
    sides = comparison.new, comparison.old
    recipes = [side.recipes[package] for side in sides if package in side.recipes]
    if package not in comparison.new.games:
        return NO_ANALYSIS
    if package not in comparison.new.recipes or recipes[0]["status"] == "unsupported":
        return UNSUPPORTED if package in comparison.new.recipes else NO_RECIPE
    patch = next((side.rules["registry"][change.item] for side in sides if change.item in side.rules["registry"]), None)
    if not patch or any(mentions(recipe, change.item) for recipe in recipes):
        return "listed"
    return "default" if patch["default_on"] else "PC VR" if patch["category"] == "pcvr" else "inherited"


def _build_counts(comparison: Comparison, harms: Collection[worse.Harm]) -> BuildCounts:
    pairs = [
        (comparison.before[p], comparison.after[p])
        for p in comparison.new.games
        if p in comparison.before and p in comparison.after
    ]
    whole = [(was, now) for was, now in pairs if not was["crash"] and not now["crash"]]
    games = Counter(how for changed in comparison.builds.values() for how in {one.change for one in changed})
    told = all(was["fingerprint"] and now["fingerprint"] for was, now in whole)
    return {
        "unknown": comparison.builds_unknown,
        "games": len(pairs),
        "lost": games["lost"],
        "changed": games["changed"],
        "gained": games["gained"],
        "crashes": sum(harm.kind == "crash" and harm.detail != worse.STILL for harm in harms),
        "new_warnings": len({harm.package for harm in harms if harm.kind == "warning"}),
        "mended": sum(
            not now["crash"] and bool(was["crash"] or set(was["warnings"]) - set(now["warnings"])) for was, now in pairs
        ),
        "rebuilds": sum(was["fingerprint"] != now["fingerprint"] for was, now in whole) if pairs and told else None,
    }


def _edited_recipes(comparison: Comparison, releases: Mapping[str, Releases]) -> list[EditedRecipe]:
    old, new = comparison.old.recipes, comparison.new.recipes
    return [
        {
            "package": package,
            "change": "added" if package not in old else "changed" if package in new else "deleted",
            "analysed": package in comparison.new.games,
            "releases": releases.get(package),
        }
        for package in comparison.edited
    ]
