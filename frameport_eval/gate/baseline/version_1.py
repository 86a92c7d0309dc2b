"""`check` against a baseline of version 1, which holds decisions and picks as text, but no builds or recipes."""

import re
from collections.abc import Iterator

from frameport_eval.core.records import Params
from frameport_eval.gate.model import Check
from frameport_eval.gate.rules import harms, worse
from frameport_eval.gate.rules.harms import Allowed, Harm
from frameport_eval.score.decisions import by_package
from frameport_eval.score.evaluation import Inputs, supported
from frameport_eval.score.split import hidden, moved_to_holdout
from frameport_eval.score.truth import mentions
from frameport_eval.score.verdicts import label

from .model import Baseline, BaselineGame, baseline_splits
from .verdict import check_without_floors, decisions, floors

_LIMIT = "a baseline of version 1 holds no builds, recipes or analyses, so only decisions and picks were compared"


def check(baseline: Baseline, case: worse.Case, allowed: Allowed, split: str) -> Check:
    comparison = case.comparison
    inputs = comparison.new
    builds = comparison.later["builds"]
    games = by_package(supported(comparison.now.values()))
    found = list(worse.crashes({}, builds["games"]))
    improved = 0
    for package, was in baseline["games"].items():
        if package not in games:
            found.append(_unscored(package, inputs))
            continue
        now = decisions(games[package])
        found += _harms(package, was, now, inputs)
        improved += bool(set(was["disagreements"]) - set(now["disagreements"]) or set(now["right"]) - set(was["right"]))
    new_games = len(games.keys() - baseline["games"].keys())
    other_causes = any(harm.type is not harms.SUGGESTION for harm in found)
    splits = {package: game["split"] for package, game in comparison.now.items()}
    moved = moved_to_holdout(baseline_splits(baseline), splits)
    return {
        **check_without_floors(case, allowed, split, _LIMIT),
        "baseline_version": 1,
        "builds_unknown": builds["unknown"],
        "worse": harms.findings(found, allowed, hidden(split, splits) - set(moved)),
        "undo": [],
        "floors": floors(baseline, list(games.values()), other_causes),
        "improved": improved,
        "new_games": new_games,
        "moved_to_holdout": moved,
        "differs": bool(improved or new_games),
    }


def _unscored(package: str, inputs: Inputs) -> Harm:
    if package not in inputs.recipes:
        return Harm(harms.RECIPE_DELETED, package, "unscored", "its recipe is gone")
    if package in inputs.games:
        return Harm(harms.UNSCORED, package, "unscored", "it is now unsupported")
    return Harm(harms.ANALYSIS_LOST, package, "unscored", "its analysis is gone")


def _harms(package: str, was: BaselineGame, now: BaselineGame, inputs: Inputs) -> Iterator[Harm]:
    recipe = inputs.recipes[package]
    picks = inputs.rules["suggestions"][package]["got"]["patches"]
    unmentioned = (patch for patch in picks if not mentions(recipe, patch))
    unlisted = {text for patch in unmentioned for text in _labels(patch, picks[patch])}
    inherited = {text for text in unlisted if text.startswith(("adapter.", "device."))}
    for text in set(was["right"]) - set(now["right"]) - inherited:
        yield Harm(harms.DECISION, package, "right", text, patches=(_patch_of_label(text),))
    for outcome, _, text in (line.partition(" ") for line in set(now["disagreements"]) - set(was["disagreements"])):
        yield Harm(harms.DECISION, package, "disagreement", text, outcome, patches=(_patch_of_label(text),))
    for text in set(was["given"]) - unlisted:
        if _patch_of_label(text) not in (*recipe["add"], *recipe["settings"]):
            yield Harm(harms.SUGGESTION, package, "unsuggested", text, patches=(_patch_of_label(text),))


def _labels(patch: str, params: Params) -> list[str]:
    """Return a pick as version 1 wrote it."""
    if patch == "device.files":
        return [label(patch, name).strip() for name in params.get("files") or [True]]
    return [label(patch, params.get("value", params) if params else True).strip()]


def _patch_of_label(text: str) -> str:
    return re.split("[:=]", text.removeprefix("remove:").removeprefix("alt:"))[0]
