"""The outcome of each decision of a game, which every screen and comparison reads."""

from collections.abc import Mapping

from frameport_eval.core.records import Value
from frameport_eval.core.wording import format_value

from .model import Decision, Outcome, ScoredGame, SetAside
from .signature import Choice

FAULTS = ("missed", "wrong")  # the real disagreements
GAPS = ("inherited", "newer")  # the differences that the dated score sets aside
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
    set_aside: Mapping[str, SetAside],
    runtime: bool,
) -> list[Decision]:
    """Give an outcome to each decision that the recipe or the rules make, sorted by name.

    A wrong value is one decision, whose outcome is `wrong`.
    """
    found: list[Decision] = []
    for name, choice in sorted({**want, **got}.items()):
        wanted = want.get(name)
        given = got.get(name)
        outcome: Outcome
        if wanted == given:
            outcome = "right"
        elif name in set_aside:
            outcome = set_aside[name]
        elif given:
            outcome = "wrong"
        else:
            outcome = "missed"
        decision: Decision = {
            "decision": name,
            "patch": choice.patch,
            "kind": choice.kind,
            "runtime": runtime,
            "want": wanted.value if wanted else None,
            "got": given.value if given else None,
            "outcome": outcome,
        }
        found.append(decision)
    return found


def headline(game: ScoredGame) -> list[Decision]:
    """Return the game's decisions, without the runtime settings."""
    return [decision for decision in game["decisions"] if not decision["runtime"]]


def faults(game: ScoredGame) -> list[Decision]:
    """Return the game's real disagreements."""
    return [
        decision
        for decision in game["decisions"]
        if decision["outcome"] in FAULTS and not decision["runtime"]
    ]


def standing(game: ScoredGame) -> str:
    """Return one word for how the game scores."""
    score = game["score"]
    if score["headline"]["exact"]:
        return "exact"
    if score["headline_dated"]["exact"]:
        return "dated-exact"
    return "disagrees"


def label(name: str, value: Value) -> str:
    """Format a decision with its value, as in `adapter.scale=0.8`."""
    if value is not True:
        return f"{name}={format_value(value)}"
    if name.startswith("adapter."):
        return f"{name}=1"
    return name


def decision_label(decision: Decision) -> str:
    """Format the decision with the rules' value, or with the recipe's if the rules give none."""
    value = decision["want"] if decision["got"] is None else decision["got"]
    return label(decision["decision"], value).strip()
