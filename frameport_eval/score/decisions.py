"""How a game's decisions differ between two scorings, and the words for that."""

from collections.abc import Iterable
from typing import Literal, TypedDict

from frameport_eval.core.output.blocks import Styled
from frameport_eval.core.records import Value
from frameport_eval.core.wording import format_value

from .model import Decision, ScoredGame
from .outcomes import FAULTS

Scored = dict[str, ScoredGame]  # by package
Effect = Literal["fixed", "broken", "neutral"]

# In the order of a table's rows.
EFFECT_STYLES = {"broken": "bad", "fixed": "good", "neutral": "dim"}
_SET_ASIDE = {"newer": "the patch is newer than the recipe", "inherited": "players get it anyway"}


class Change(TypedDict):
    """One decision in two scorings.

    `before` or `after` is None where neither the recipe nor the rules made the decision.
    """

    decision: str
    patch: str
    before: Decision | None
    after: Decision | None
    effect: Effect  # of the rules alone


class GameChanges(TypedDict):
    package: str
    title: str
    changes: list[Change]


def by_package(games: Iterable[ScoredGame]) -> Scored:
    return {game["package"]: game for game in games}


def changes(before: ScoredGame, after: ScoredGame) -> list[Change]:
    """Return a change for each decision that differs between two scorings of a game."""
    return decision_changes(before["decisions"], after["decisions"])


def decision_changes(before: list[Decision], after: list[Decision]) -> list[Change]:
    """Return a change for each decision that differs, sorted by name."""
    if before == after:
        return []
    old = {decision["decision"]: decision for decision in before}
    new = {decision["decision"]: decision for decision in after}
    found: list[Change] = []
    for name, decision in sorted((old | new).items()):
        was = old.get(name)
        now = new.get(name)
        if was != now:
            change: Change = {
                "decision": name,
                "patch": decision["patch"],
                "before": was,
                "after": now,
                "effect": _effect(was, now),
            }
            found.append(change)
    return found


def _effect(was: Decision | None, now: Decision | None) -> Effect:
    """Return whether the rules have fixed or broken a decision, or neither."""
    if was and now and was["got"] is None and now["got"] is None:
        return "neutral"  # the rules make it in neither scoring, so the change is not theirs
    if _is_worse(now, than=was):
        return "broken"
    if _is_worse(was, than=now):
        return "fixed"
    if was is None and now and now["outcome"] == "right":
        # A right `remove:` also appears when the default itself does, which fixes nothing.
        return "neutral" if now["kind"] == "remove" else "fixed"
    return "neutral"


def _is_worse(decision: Decision | None, than: Decision | None) -> bool:
    """Return whether `decision` is a real disagreement and `than` is not.

    A decision that the recipe wants is also worse if only `than` is right, even if it is set aside
    or is a runtime setting.
    """
    if decision is None or decision["outcome"] == "right":
        return False
    other_outcome = than["outcome"] if than else None
    if other_outcome == "right" and decision["want"] is not None:
        return True
    if decision["runtime"]:
        return False
    return decision["outcome"] in FAULTS and other_outcome not in FAULTS


def has_effect(found: Iterable[Change], effect: str) -> bool:
    """Return whether any of the changes has this effect."""
    return any(change["effect"] == effect for change in found)


def change_text(change: Change) -> Styled:
    """Describe a change, as in "fixed: the rules now suggest it"."""
    effect = change["effect"]
    text = _what_changed(change["before"], change["after"])
    if effect != "neutral":
        text = f"{effect}: {text}"
    return Styled(text, EFFECT_STYLES[effect])


def _what_changed(was: Decision | None, now: Decision | None) -> str:
    """Say what the rules and the recipe now decide, where either differs from before."""
    by_rules = _statement("the rules", "suggest", _value(was, "got"), _value(now, "got"))
    by_recipe = _statement("the recipe", "has", _value(was, "want"), _value(now, "want"))
    statements = [statement for statement in (by_rules, by_recipe) if statement]
    if statements:
        text = " and ".join(statements)
    else:
        text = "only a date, or the patch's being known, changed"
    if now is None:
        return text
    if now["outcome"] in _SET_ASIDE:
        return f"{text} ({_SET_ASIDE[now['outcome']]})"
    if now["outcome"] == "wrong" and now["want"] is None and not by_recipe:
        return f"{text}, but the recipe lacks it"
    return text


def _value(decision: Decision | None, key: Literal["want", "got"]) -> Value:
    return decision[key] if decision else None


def _statement(who: str, verb: str, old: Value, new: Value) -> str:
    """Say how a value has changed, or return an empty text if it has not."""
    if old == new:
        return ""
    if new is None:
        return f"{who} no longer {verb} it"
    what = "it" if new is True else format_value(new)
    if old is None:
        return f"{who} now {verb} {what}"
    return f"{who} now {verb} {what}, not {format_value(old)}"
