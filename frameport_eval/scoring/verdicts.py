"""A game's score read decision by decision, for the views that name causes."""

import json
from typing import Literal

from ..records import Value
from ..results import Outcome, ScoredGame, Verdict
from .signature import STATUS, decisions, patch_of

FAULTS = ("missed", "wrong")  # the real disagreements
GAPS = ("inherited", "newer")


def verdicts(game: ScoredGame, scope: Literal["headline", "runtime"] = "headline") -> dict[str, Verdict]:
    """A wrong value is one verdict, `wrong`. A differing `status_unsupported` is a verdict too."""
    score = game["score"][scope]
    aside = game["score"]["headline_dated"]["set_aside"] if scope == "headline" else {}
    want, got = decisions(game["want"]), decisions(game["got"])
    found: dict[str, Verdict] = {}
    for name, counts in score["per_patch"].items():
        outcome: Outcome = "right" if counts["tp"] else "wrong" if counts["fp"] else "missed"
        if outcome != "right" and name in aside:
            outcome = "inherited" if aside[name] == "inherited" else "newer"
        found[name] = _verdict(name, want.get(name), got.get(name), outcome)
    if not score["fields"].get(STATUS, True):
        given = game["got"][STATUS]
        found[STATUS] = _verdict(STATUS, game["want"][STATUS] or None, given or None, "wrong" if given else "missed")
    return found


def _verdict(decision: str, want: Value, got: Value, outcome: Outcome) -> Verdict:
    return {"decision": decision, "patch": patch_of(decision), "want": want, "got": got, "outcome": outcome}


def spelt(value: Value) -> str:
    """A value as text. Equal values are spelt alike: 72.0 as 72."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True, ensure_ascii=False)


def label(decision: str, value: Value) -> str:
    if value is True and decision.startswith("adapter."):
        value = 1
    return decision if value is True else f"{decision}={spelt(value)}"
