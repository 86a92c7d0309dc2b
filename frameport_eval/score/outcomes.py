"""How each decision of a game came out. Every screen and comparison reads these verdicts."""

from collections.abc import Mapping

from frameport_eval.core.records import Value
from frameport_eval.core.wording import format_value

from .model import Decision, Outcome, ScoredGame, SetAside
from .signature import Choice

FAULTS = ("missed", "wrong")  # the real disagreements
GAPS = ("inherited", "newer")
OUTCOME_STYLES = {
    "right": "good",
    "missed": "bad",
    "wrong": "bad",
    "inherited": "dim",
    "newer": "warn",
}


def judge(
    want: Mapping[str, Choice],
    got: Mapping[str, Choice],
    aside: Mapping[str, SetAside],
    runtime: bool,
) -> list[Decision]:
    """Return a verdict for each decision of either side, sorted by name. A wrong value is one verdict, `wrong`."""
    found: list[Decision] = []
    for name, (patch, kind, _) in sorted({**want, **got}.items()):
        wanted = want[name].value if name in want else None
        given = got[name].value if name in got else None
        outcome: Outcome
        if want.get(name) == got.get(name):
            outcome = "right"
        elif name in aside:
            outcome = aside[name]
        else:
            outcome = "wrong" if name in got else "missed"
        one = Decision(
            decision=name,
            patch=patch,
            kind=kind,
            runtime=runtime,
            want=wanted,
            got=given,
            outcome=outcome,
        )
        found.append(one)
    return found


def headline(game: ScoredGame) -> list[Decision]:
    """Return the game's verdicts, without those that are scored apart."""
    return [verdict for verdict in game["decisions"] if not verdict["runtime"]]


def faults(game: ScoredGame) -> list[Decision]:
    """Return the game's real disagreements."""
    return [
        verdict
        for verdict in game["decisions"]
        if verdict["outcome"] in FAULTS and not verdict["runtime"]
    ]


def standing(game: ScoredGame) -> str:
    """Return one word for how the game scores."""
    score = game["score"]
    if score["headline"]["exact"]:
        return "exact"
    if score["headline_dated"]["exact"]:
        return "dated-exact"
    return "disagrees"


def label(decision: str, value: Value) -> str:
    """Format a decision with its value, as in `adapter.scale=0.8`."""
    if value is True and decision.startswith("adapter."):
        value = 1
    return decision if value is True else f"{decision}={format_value(value)}"


def decision_label(verdict: Decision) -> str:
    """Format the decision with the rules' value, or with the recipe's if the rules give none."""
    return label(
        verdict["decision"], verdict["want"] if verdict["got"] is None else verdict["got"]
    ).strip()
