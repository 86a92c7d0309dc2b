"""How a game's decisions differ between two scorings."""

from collections.abc import Iterable
from typing import Literal, TypedDict

from .model import ScoredGame, Verdict
from .verdicts import FAULTS


class Change(TypedDict):
    decision: str
    patch: str
    before: Verdict | None
    after: Verdict | None
    effect: Literal["fixed", "broken", "neutral"]  # of the rules alone


class GameChanges(TypedDict):
    package: str
    title: str
    changes: list[Change]


Scored = dict[str, ScoredGame]


def by_package(games: Iterable[ScoredGame]) -> Scored:
    return {game["package"]: game for game in games}


def changes(before: ScoredGame, after: ScoredGame) -> list[Change]:
    return verdict_changes(before["verdicts"], after["verdicts"])


def verdict_changes(before: list[Verdict], after: list[Verdict]) -> list[Change]:
    """The decisions whose verdicts differ."""
    if before == after:
        return []
    old, new = ({verdict["decision"]: verdict for verdict in side} for side in (before, after))
    found: list[Change] = []
    for name, verdict in sorted((old | new).items()):
        was = old.get(name)
        now = new.get(name)
        if was != now:
            found.append(Change(decision=name, patch=verdict["patch"], before=was, after=now, effect=_effect(was, now)))
    return found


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
