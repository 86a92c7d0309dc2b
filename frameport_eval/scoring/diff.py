"""Two states of the rules and the catalog, compared decision by decision."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from ..records import Commit
from ..results import Change, ChangedGame, Diff, Effect, Members, PatchChange, ScoredGame, Verdict
from . import players
from .evaluation import Inputs, figures, score_games, supported
from .split import hidden, moved_to_holdout, within
from .verdicts import FAULTS

Scored = Mapping[str, ScoredGame]


def compare(
    old: Inputs, new: Inputs, chosen: str, base: Commit, catalog_compared: bool, unreadable: list[str], example: bool
) -> Diff:
    """Every effect is measured on today's games, so adding a game, or moving the holdout's cutoff, is none."""
    all_then, all_now = score_games(old), score_games(new)
    then, now = _by_package(all_then), _by_package(all_now)
    between = then if old.recipes == new.recipes else _by_package(score_games(old._replace(recipes=new.recipes)))
    before = {package: then.get(package) or between[package] for package in now}

    splits_then, splits_now = ({game["package"]: game["split"] for game in games} for games in (all_then, all_now))
    moved = moved_to_holdout(splits_then, splits_now)
    unnamed = hidden(chosen, splits_then | splits_now)
    shown = [package for package, game in now.items() if within(chosen, game["split"])]
    held = [package for package, game in now.items() if game["split"] == "holdout"]
    held_then = [package for package, game in then.items() if game["split"] == "holdout"]
    given = {package: players.changes(package, old, new) for package in new.games}

    games: list[ChangedGame] = []
    for package in shown:
        if found := changes(before[package], now[package]):
            causes = (("catalog", before, between), ("rules", between, now))
            cause = " and ".join(name for name, one, other in causes if changes(one[package], other[package]))
            games.append({"package": package, "title": now[package]["title"], "cause": cause, "changes": found})
    overall, holdout = _effect(before, now, shown), _effect(before, now, held)
    touched = bool(holdout["changed"]) or held != held_then or any(given[package] for package in held)
    return {
        "example": example,
        "base": base,
        "split": chosen,
        "catalog_compared": catalog_compared,
        "overall": overall,
        "rules": _effect(between, now, shown),
        "catalog": _effect(before, between, shown),
        "own_games": {**overall, "before": figures(game for game in all_then if within(chosen, game["split"]))},
        "holdout": {**holdout, "touched": touched},
        "by_patch": _by_patch(games),
        "games": sorted(
            games, key=lambda game: (not _has(game["changes"], "broken"), not _has(game["changes"], "fixed"))
        ),
        "players": players.deliveries(given, unnamed),
        "added": _members(now.keys() - then.keys(), unnamed),
        "removed": _members(then.keys() - now.keys(), unnamed),
        "moved_to_holdout": moved,
        "unreadable_at_base": [name for name in unreadable if name.removesuffix(".yaml") not in unnamed],
    }


def changes(before: ScoredGame, after: ScoredGame) -> list[Change]:
    if before["verdicts"] == after["verdicts"]:
        return []
    old, new = ({verdict["decision"]: verdict for verdict in game["verdicts"]} for game in (before, after))
    return [
        {"decision": name, "patch": verdict["patch"], "before": was, "after": now, "effect": _judge(was, now)}
        for name, verdict in sorted((old | new).items())
        if (was := old.get(name)) != (now := new.get(name))
    ]


def _judge(was: Verdict | None, now: Verdict | None) -> Literal["fixed", "broken", "neutral"]:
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


def _by_package(games: Iterable[ScoredGame]) -> dict[str, ScoredGame]:
    return {game["package"]: game for game in supported(games)}


def _has(found: Iterable[Change], effect: str) -> bool:
    return any(change["effect"] == effect for change in found)


def _effect(before: Scored, after: Scored, packages: Collection[str]) -> Effect:
    found = [changes(before[package], after[package]) for package in packages]
    return {
        "before": figures(before[package] for package in packages),
        "after": figures(after[package] for package in packages),
        "fixed": sum(_has(game, "fixed") for game in found),
        "broken": sum(_has(game, "broken") for game in found),
        "changed": sum(map(bool, found)),
    }


def _by_patch(games: Iterable[ChangedGame]) -> list[PatchChange]:
    tally = Counter(
        key for game in games for key in {(change["patch"], change["effect"]) for change in game["changes"]}
    )
    rows: list[PatchChange] = [
        {
            "patch": patch,
            "fixed": tally[patch, "fixed"],
            "broken": tally[patch, "broken"],
            "neutral": tally[patch, "neutral"],
        }
        for patch in {patch for patch, _ in tally}
    ]
    return sorted(rows, key=lambda row: (-row["broken"], -row["fixed"], -row["neutral"], row["patch"]))


def _members(packages: Collection[str], unnamed: Collection[str]) -> Members:
    return {"games": len(packages), "packages": sorted(package for package in packages if package not in unnamed)}
