"""The verdict of `check`."""

from frameport_eval.gate.rules import worse
from frameport_eval.gate.rules.harms import Allowed, findings, names_to_allow
from frameport_eval.gate.rules.worse import Case
from frameport_eval.score.decisions import has_effect
from frameport_eval.score.evaluation import supported
from frameport_eval.score.split import assign, hidden, moved_to_holdout

from .comparison import Comparison
from .coverage import coverage
from .model import TRAILER, Check
from .undo import how_to_undo


def check(case: Case, allowed: Allowed, split: str) -> Check:
    """Judge a case by the verdict rules."""
    comparison = case.comparison
    old = comparison.old
    new = comparison.new
    harms = worse.find_harms(case)
    was_scored = {p for p in old.games.keys() & old.recipes.keys() if old.recipes[p]["status"] != "unsupported"}
    moved = moved_to_holdout(assign(old.games, old.recipes), assign(new.games, new.recipes))
    unnamed = unnamed_games(comparison, split) - set(moved)
    names = names_to_allow(harms, allowed)
    return {
        "baseline_version": None,
        "builds_unknown": comparison.builds_unknown,
        "analyser_changed": comparison.replay["analyser_changed"],
        "worse": findings(harms, allowed, unnamed),
        "losses": findings(worse.passing_losses(case, harms), allowed, unnamed),
        "silenced_rules": comparison.silenced_rules,
        "floors": [],
        "improved": sum(has_effect(found, "fixed") for found in comparison.decisions.values()),
        "new_games": sum(game["package"] not in was_scored for game in supported(comparison.now.values())),
        "moved_to_holdout": moved,
        "differs": False,
        "coverage": coverage(comparison, case.release),
        "undo": how_to_undo(comparison, [harm for harm in harms if not allowed.excuses(harm)]),
        "trailer": f"{TRAILER}: {', '.join(names)}" if names else "",
    }


def unnamed_games(comparison: Comparison, split: str) -> set[str]:
    """Return the holdout games that must not be named: not one whose recipe was edited or whose analysis is gone."""
    splits = assign(comparison.old.games, comparison.old.recipes) | assign(comparison.new.games, comparison.new.recipes)
    return (hidden(split, splits) & comparison.new.games.keys()) - set(comparison.replay["edited"])


def passes(found: Check) -> bool:
    return all(finding["allowed"] for finding in found["worse"]) and all(floor["passed"] for floor in found["floors"])
