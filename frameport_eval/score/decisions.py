"""How a game's decisions differ between two scorings, and the words for that in `diff` and `history`."""

from collections.abc import Iterable
from typing import Literal, TypedDict

from frameport_eval.core.output.blocks import Styled
from frameport_eval.core.records import Value
from frameport_eval.core.wording import format_value

from .model import Decision, ScoredGame
from .outcomes import FAULTS

Scored = dict[str, ScoredGame]  # by package
EFFECT_STYLES = {
    "broken": "bad",
    "fixed": "good",
    "neutral": "dim",
}  # in the order of a table's rows
_SET_ASIDE = {"newer": "the patch is newer than the recipe", "inherited": "players get it anyway"}


class Change(TypedDict):
    decision: str
    patch: str
    before: Decision | None
    after: Decision | None
    effect: Literal["fixed", "broken", "neutral"]  # of the rules alone


class GameChanges(TypedDict):
    package: str
    title: str
    changes: list[Change]


def by_package(games: Iterable[ScoredGame]) -> Scored:
    return {game["package"]: game for game in games}


def changes(before: ScoredGame, after: ScoredGame) -> list[Change]:
    return decision_changes(before["decisions"], after["decisions"])


def decision_changes(before: list[Decision], after: list[Decision]) -> list[Change]:
    """Return a change for each decision whose verdicts differ."""
    if before == after:
        return []
    old, new = ({verdict["decision"]: verdict for verdict in side} for side in (before, after))
    found: list[Change] = []
    for name, verdict in sorted((old | new).items()):
        was = old.get(name)
        now = new.get(name)
        if was != now:
            found.append(
                Change(
                    decision=name,
                    patch=verdict["patch"],
                    before=was,
                    after=now,
                    effect=_effect(was, now),
                )
            )
    return found


def _effect(was: Decision | None, now: Decision | None) -> Literal["fixed", "broken", "neutral"]:
    if (
        was and now and was["got"] is None and now["got"] is None
    ):  # only its date, or its being known, has changed
        return "neutral"
    if _worse(was, now):
        return "broken"
    # A right `remove:` also appears when the default itself does, which fixes nothing.
    new_and_right = not was and now and now["outcome"] == "right" and now["kind"] != "remove"
    return "fixed" if new_and_right or _worse(now, was) else "neutral"


def _worse(was: Decision | None, now: Decision | None) -> bool:
    """Whether there is a new real disagreement, or a wanted decision was lost, even if its date excuses that."""
    if not now or now["outcome"] == "right":
        return False
    outcome_was = was and was["outcome"]
    lost = outcome_was == "right" and now["want"] is not None
    return lost or (not now["runtime"] and now["outcome"] in FAULTS and outcome_was not in FAULTS)


def has_effect(found: Iterable[Change], effect: str) -> bool:
    return any(change["effect"] == effect for change in found)


def change_text(change: Change) -> Styled:
    effect = "" if change["effect"] == "neutral" else f"{change['effect']}: "
    return Styled(
        effect + _what_changed(change["before"], change["after"]), EFFECT_STYLES[change["effect"]]
    )


def _what_changed(was: Decision | None, now: Decision | None) -> str:
    """Say what the rules and the recipe now decide, where either differs from before."""
    by_rules = _statement(
        "the rules", "suggest", *(verdict["got"] if verdict else None for verdict in (was, now))
    )
    by_recipe = _statement(
        "the recipe", "has", *(verdict["want"] if verdict else None for verdict in (was, now))
    )
    text = (
        " and ".join(filter(None, (by_rules, by_recipe)))
        or "only a date, or the patch's being known, changed"
    )
    if now and now["outcome"] in _SET_ASIDE:
        return f"{text} ({_SET_ASIDE[now['outcome']]})"
    if now and now["outcome"] == "wrong" and now["want"] is None and not by_recipe:
        return f"{text}, but the recipe lacks it"
    return text


def _statement(who: str, verb: str, old: Value, new: Value) -> str:
    if old == new:
        return ""
    if new is None:
        return f"{who} no longer {verb} it"
    text = f"{who} now {verb} {'it' if new is True else format_value(new)}"
    return text if old is None else f"{text}, not {format_value(old)}"
