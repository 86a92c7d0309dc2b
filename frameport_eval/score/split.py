"""The split into dev and holdout: which game is in which, and which games output may name."""

from collections.abc import Mapping
from hashlib import sha256

from frameport_eval.core.records import ENGINE_GROUPS, Game, Recipe, engine_group


def assign(games: Mapping[str, Game], recipes: Mapping[str, Recipe]) -> dict[str, str]:
    """Map each package that has both an analysis and a recipe to its split, in sorted order.

    The holdout is the fifth of each engine group whose packages have the lowest digests.
    """
    splits = dict.fromkeys(sorted(games.keys() & recipes.keys()), "dev")
    for group in ENGINE_GROUPS:
        members = [package for package in splits if engine_group(games[package]["engine"]) == group]
        members.sort(key=lambda package: sha256(package.encode()).digest())
        for package in members[: round(len(members) / 5)]:
            splits[package] = "holdout"
    return splits


def within(chosen: str, split: str) -> bool:
    """Whether a game's split is part of the chosen one."""
    return chosen in ("all", split)


def hidden(chosen: str, splits: Mapping[str, str]) -> set[str]:
    """Return the games that output must not name: the holdout, unless the chosen split has it."""
    if chosen != "dev":
        return set()
    return {package for package, split in splits.items() if split == "holdout"}


def moved_to_holdout(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    """Return the packages that were in dev before, and are in the holdout now."""
    return sorted(
        package
        for package, split in before.items()
        if split == "dev" and after.get(package) == "holdout"
    )
