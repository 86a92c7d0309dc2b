"""The words for how a decision changed, which `diff` and `history` share."""

from frameport_eval.core.output.blocks import Styled
from frameport_eval.core.records import Value
from frameport_eval.core.wording import format_value
from frameport_eval.score.decisions import Change
from frameport_eval.score.model import Verdict

_STYLES = {"broken": "bad", "fixed": "good", "neutral": "dim"}  # in the order of the rows
_SET_ASIDE = {"newer": "the patch is newer than the recipe", "inherited": "players get it anyway"}


def change_text(change: Change) -> Styled:
    effect = "" if change["effect"] == "neutral" else f"{change['effect']}: "
    return Styled(effect + _what_changed(change["before"], change["after"]), _STYLES[change["effect"]])


def _what_changed(was: Verdict | None, now: Verdict | None) -> str:
    """What the rules and the recipe now say, where either differs from what they said."""
    by_rules = _statement("the rules", "suggest", *(verdict["got"] if verdict else None for verdict in (was, now)))
    by_recipe = _statement("the recipe", "has", *(verdict["want"] if verdict else None for verdict in (was, now)))
    text = " and ".join(filter(None, (by_rules, by_recipe))) or "only a date, or the patch's being known, changed"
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
