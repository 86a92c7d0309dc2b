"""The baseline that `accept` records, and the verdict of `check` against it."""

from collections.abc import Mapping, Sequence
from typing import cast

from frameport_eval.builds.model import Build
from frameport_eval.core.records import Recipe
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.coverage import coverage
from frameport_eval.gate.model import Check, Floor
from frameport_eval.gate.rules.harms import Allowed
from frameport_eval.gate.rules.worse import Case
from frameport_eval.gate.verdict import check
from frameport_eval.score.decisions import by_package
from frameport_eval.score.evaluation import Inputs, score_games, supported
from frameport_eval.score.metrics import f1_fraction, ratio, summed
from frameport_eval.score.model import ScoredGame
from frameport_eval.score.split import moved_to_holdout
from frameport_eval.score.verdicts import FAULTS, GAPS, headline, verdict_label

from .model import Baseline, BaselineGame, baseline_splits

VERSION = 2
_LIMIT = "a baseline holds no sketches, adapter settings or analyses, so those were not compared"


def record(
    scored: Sequence[ScoredGame], inputs: Inputs, builds: Mapping[str, Build], texts: Mapping[str, str]
) -> Baseline:
    """Return today's state as a baseline. `texts` are the recipes without their prose, by package."""
    by_name = by_package(scored)
    games: dict[str, BaselineGame] = {}
    for package, suggestion in sorted(inputs.rules["suggestions"].items()):
        game = games[package] = decisions(by_name.get(package))
        game["suggestion"] = {**suggestion, "got": {**suggestion["got"], "alt": sorted(set(suggestion["got"]["alt"]))}}
        if package in texts:
            game["recipe"] = texts[package]
        if package in builds:
            kept = {key: held for key, held in builds[package].items() if key in Build.__required_keys__}
            game["build"] = cast(Build, kept | {"fingerprint": ""})  # a patch's new revision is nothing to accept
    measures = _measures(supported(scored))
    return {
        "version": VERSION,
        "floors": {name: (100 * part // whole) / 100 if whole else 0.0 for name, (part, whole) in measures.items()},
        "patches": inputs.rules["registry"],
        "unanalysed": sorted(inputs.recipes.keys() - inputs.games.keys()),
        "games": games,
    }


def decisions(game: ScoredGame | None) -> BaselineGame:
    """Return a game's verdicts as the baseline lists them."""
    found: BaselineGame = {"split": game["split"] if game else "", "right": [], "disagreements": [], "gaps": []}
    if not game or game["status"] == "unsupported":
        return found
    for verdict in game["verdicts"]:
        if verdict["outcome"] == "right":
            found["right"].append(verdict_label(verdict))
        elif verdict["outcome"] not in FAULTS:
            found["gaps"].append(verdict["decision"])
        elif not verdict["runtime"]:
            found["disagreements"].append(f"{verdict['outcome']} {verdict_label(verdict)}")
    return found


def baseline_case(comparison: Comparison, today: str) -> Case:
    """Narrow a comparison to what a baseline judges: analysed games with a recipe, without their remove lists."""
    old = comparison.old
    built = comparison.later["builds"]["games"]
    builds = {
        package: [change._replace(removal="") for change in changes if change.change != "unchanged"]
        for package, changes in comparison.builds.items()
        if package in built and package in comparison.new.recipes
    }
    unsupported = {package for package, recipe in old.recipes.items() if recipe["status"] == "unsupported"}
    gone = unsupported - comparison.new.games.keys()  # they had no score to lose with their analysis
    suggestions = {package: found for package, found in old.rules["suggestions"].items() if package not in gone}
    old = old._replace(rules={**old.rules, "suggestions": suggestions})

    def is_dated(was: Recipe, now: Recipe, _: str) -> bool:
        """There are no commits to go by. A newly added date must be later than the recipe's other date."""
        return (
            today in (now["updated"], now["verified"])
            or now["updated"] > (was["updated"] or was["verified"])
            or now["verified"] > (was["verified"] or was["updated"])
        )

    return Case(comparison._replace(old=old, after=built, builds=builds), is_dated, status_may_rise=False)


def check_without_floors(case: Case, allowed: Allowed, split: str, limit: str = _LIMIT) -> Check:
    """Judge by the verdict rules alone. No trailer counts, since a baseline has no commits."""
    covered = coverage(case.comparison, None, [limit])
    return {**check(case, allowed, split), "losses": [], "coverage": covered, "trailer": ""}


def check_baseline(case: Case, allowed: Allowed, split: str, baseline: Baseline, now: Baseline) -> Check:
    """Judge a case against a baseline and its floors. `now` is what `accept` would record."""
    comparison = case.comparison
    found = check_without_floors(case, allowed, split)
    new = comparison.new
    games = supported(comparison.now.values())
    others = any(finding["kind"] in ("right", "disagreement", "unscored") for finding in found["worse"])
    found["floors"] = floors(baseline, games, others)
    if missed := [floor for floor in found["floors"] if not floor["passed"]]:
        unedited = {p: new.recipes[p] for p in baseline["unanalysed"] if p in new.recipes} | {**comparison.old.recipes}
        without_edits = _measures(supported(score_games(new._replace(recipes=unedited))))
        for floor in missed:
            if unedited != new.recipes and ratio(*without_edits[floor["measure"]]) >= floor["floor"]:
                floor.update({"passed": True, "only": "recipe edits"})
    found["baseline_version"] = baseline["version"]
    found["moved_to_holdout"] = moved_to_holdout(baseline_splits(baseline), baseline_splits(now))
    found["differs"] = now["games"] != baseline["games"]
    return found


def floors(baseline: Baseline, games: Sequence[ScoredGame], other_causes: bool) -> list[Floor]:
    """Hold the games to each floor. With `other_causes`, gaps and new games are not the only cause of a fall."""
    found: list[Floor] = []
    for measure, pair in _measures(games).items():
        value = ratio(*pair)
        floor = baseline["floors"][measure]
        missed = value < floor
        only = _only_cause(measure, games, baseline) if missed and not other_causes else ""
        found.append({"measure": measure, "value": value, "floor": floor, "passed": not missed, "only": only})
    return found


def _measures(games: Sequence[ScoredGame], excused: Mapping[str, set[str]] = {}) -> dict[str, tuple[int, int]]:
    """Return the strict figures as exact fractions, as if each game's `excused` differences were not there."""
    counts = summed(game["score"]["headline"] for game in games)
    faults = counts["fp"] + counts["fn"]
    exact = 0
    for game in games:
        score = game["score"]["headline"]
        skip = excused.get(game["package"], set())
        differences = [*score["missing"], *score["extra"]]
        faults -= sum(decision in skip for decision in differences)
        all_excused = bool(skip) and skip.issuperset(differences) and game["score"]["headline_dated"]["exact"]
        exact += score["exact"] or all_excused
    return {"exact_ratio": (exact, len(games)), "f1": f1_fraction(counts["tp"], faults)}


def _only_cause(measure: str, games: Sequence[ScoredGame], baseline: Baseline) -> str:
    """Return what alone explains a fall below the floor: gaps, new games, both, or nothing."""
    then = baseline_splits(baseline)
    known = [game for game in games if game["package"] in then]
    new_gaps = {
        game["package"]: {v["decision"] for v in headline(game) if v["outcome"] in GAPS and v["want"] is None}
        - set(baseline["games"][game["package"]]["gaps"])
        for game in known
    }
    for cause, group, excused in (
        ("gaps", games, new_gaps),
        ("new games", known, {}),
        ("gaps and new games", known, new_gaps),
    ):
        if ratio(*_measures(group, excused)[measure]) >= baseline["floors"][measure]:
            return cause
    return ""
