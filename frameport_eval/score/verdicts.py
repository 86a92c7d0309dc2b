"""How each decision of a game came out. Every screen and comparison reads these verdicts."""

from collections.abc import Mapping

from frameport_eval.core.records import Value
from frameport_eval.core.wording import format_value

from .model import Outcome, ScoredGame, SetAside, Verdict
from .signature import Decision

FAULTS = ("missed", "wrong")  # the real disagreements
GAPS = ("inherited", "newer")


def judge(
    want: Mapping[str, Decision], got: Mapping[str, Decision], aside: Mapping[str, SetAside], runtime: bool
) -> list[Verdict]:
    """A verdict for each decision of either side, by name. A wrong value is one verdict, `wrong`."""
    found: list[Verdict] = []
    for name, (patch, kind, _) in sorted({**want, **got}.items()):
        wanted = want.get(name)
        given = got.get(name)
        outcome: Outcome
        if wanted == given:
            outcome = "right"
        elif name in aside:
            outcome = aside[name]
        else:
            outcome = "wrong" if given else "missed"
        found.append(
            {
                "decision": name,
                "patch": patch,
                "kind": kind,
                "runtime": runtime,
                "want": wanted.value if wanted else None,
                "got": given.value if given else None,
                "outcome": outcome,
            }
        )
    return found


def headline(game: ScoredGame) -> list[Verdict]:
    """The game's verdicts, without those that are scored apart."""
    return [verdict for verdict in game["verdicts"] if not verdict["runtime"]]


def faults(game: ScoredGame) -> list[Verdict]:
    """The game's real disagreements."""
    return [verdict for verdict in game["verdicts"] if verdict["outcome"] in FAULTS and not verdict["runtime"]]


def standing(game: ScoredGame) -> str:
    """One word for how the game scores."""
    score = game["score"]
    if score["headline"]["exact"]:
        return "exact"
    if score["headline_dated"]["exact"]:
        return "dated-exact"
    return "disagrees"


def label(decision: str, value: Value) -> str:
    """A decision with its value, as in `adapter.scale=0.8`."""
    if value is True and decision.startswith("adapter."):
        value = 1
    return decision if value is True else f"{decision}={format_value(value)}"


def verdict_label(verdict: Verdict) -> str:
    """The decision with the rules' value, or with the recipe's if the rules give none."""
    return label(verdict["decision"], verdict["want"] if verdict["got"] is None else verdict["got"]).strip()
