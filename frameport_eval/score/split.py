"""The split into dev and holdout: which game is in which, and which games output may name."""

from collections.abc import Mapping
from hashlib import sha256

from frameport_eval.core.records import ENGINE_GROUPS, Game, Recipe, engine_group


def assign(games: Mapping[str, Game], recipes: Mapping[str, Recipe]) -> dict[str, str]:
    """Map each package that has both an analysis and a recipe to its split, in sorted order."""
    splits = dict.fromkeys(sorted(games.keys() & recipes.keys()), "dev")
    for group in ENGINE_GROUPS:
        members = [package for package in splits if engine_group(games[package]["engine"]) == group]
        members.sort(key=lambda package: sha256(package.encode()).digest())
        splits.update(dict.fromkeys(members[: (len(members) + 2) // 5], "holdout"))
    return splits


def within(chosen: str, split: str) -> bool:
    """Whether a game's split is part of the chosen one."""
    return chosen in ("all", split)


def hidden(chosen: str, splits: Mapping[str, str]) -> set[str]:
    """Return the games that output must not name: the holdout, unless the chosen split asks for it."""
    return (
        {package for package, split in splits.items() if split == "holdout"}
        if chosen == "dev"
        else set()
    )


def moved_to_holdout(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    return sorted(
        package
        for package, split in before.items()
        if split == "dev" and after.get(package) == "holdout"
    )
