"""The baseline that `accept` records, and what `check` holds against it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..records import Baseline, BaselineGame, Params
from ..results import ScoredGame
from .evaluation import Inputs, supported
from .metrics import ratio
from .players import LISTED, delivered
from .split import moved_to_holdout
from .verdicts import FAULTS, GAPS, headline, label


class Cause(NamedTuple):
    kind: str  # right, disagreement, pick or unscored
    item: str
    packages: list[str]


class Shortfall(NamedTuple):
    measure: str
    value: float
    floor: float
    only: str  # "gaps", "new games" or "gaps and new games", where nothing else causes it


class Checked(NamedTuple):
    causes: list[Cause]
    shortfalls: list[Shortfall]
    measures: dict[str, float]
    floors: dict[str, float]
    improved: int
    new_games: int
    moved: list[str]
    differs: bool


def accept(scored: Sequence[ScoredGame], inputs: Inputs) -> Baseline:
    games = supported(scored)
    return {
        "floors": {
            name: (100 * part // whole) / 100 if whole else 0.0 for name, (part, whole) in _measures(games).items()
        },
        "games": {game["package"]: _record(game, inputs) for game in games},
    }


def check(baseline: Baseline, scored: Sequence[ScoredGame], inputs: Inputs) -> Checked:
    today = accept(scored, inputs)
    causes: dict[tuple[str, str], list[str]] = {}
    improved = 0
    for package, was in sorted(baseline["games"].items()):
        if not (now := today["games"].get(package)):
            causes.setdefault(("unscored", _why_unscored(package, inputs)), []).append(package)
            continue
        # A pick that the recipe has come to list itself still reaches players, whatever value it gives it.
        listed = {patch for patch, pick in delivered(package, inputs).items() if pick.kind == LISTED}
        lost_picks = {pick for pick in set(was["given"]) - set(now["given"]) if pick.partition("=")[0] not in listed}
        for kind, items in (
            ("right", set(was["right"]) - set(now["right"]) - set(now["given"])),  # unless it is now inherited
            ("disagreement", set(now["disagreements"]) - set(was["disagreements"])),
            ("pick", lost_picks),
        ):
            for item in sorted(items):
                causes.setdefault((kind, item), []).append(package)
        improved += bool(set(was["disagreements"]) - set(now["disagreements"]) or set(now["right"]) - set(was["right"]))

    games = supported(scored)
    measures = {name: ratio(*pair) for name, pair in _measures(games).items()}
    worse = any(kind != "pick" for kind, _ in causes)  # then gaps and new games are not the only cause of a fall
    return Checked(
        causes=[Cause(kind, item, packages) for (kind, item), packages in causes.items()],
        shortfalls=[
            Shortfall(name, measures[name], floor, "" if worse else _only_cause(name, games, baseline))
            for name, floor in baseline["floors"].items()
            if measures[name] < floor
        ],
        measures=measures,
        floors=baseline["floors"],
        improved=improved,
        new_games=len(today["games"].keys() - baseline["games"].keys()),
        moved=moved_to_holdout(splits(baseline), {game["package"]: game["split"] for game in scored}),
        differs=today["games"] != baseline["games"],
    )


def splits(baseline: Baseline) -> dict[str, str]:
    return {package: game["split"] for package, game in baseline["games"].items()}


def _record(game: ScoredGame, inputs: Inputs) -> BaselineGame:
    record: BaselineGame = {"split": game["split"], "right": [], "disagreements": [], "gaps": [], "given": []}
    for verdict in headline(game):
        name = verdict["decision"]
        text = label(name, verdict["want"] if verdict["got"] is None else verdict["got"]).strip()
        if verdict["outcome"] == "right":
            record["right"].append(text)
        elif verdict["outcome"] in FAULTS:
            record["disagreements"].append(f"{verdict['outcome']} {text}")
        else:
            record["gaps"].append(name)
    runtime = [(v["decision"], v) for v in game["verdicts"] if v["runtime"]]
    record["right"] += sorted(label(name, v["got"]).strip() for name, v in runtime if v["outcome"] == "right")
    for patch, pick in sorted(delivered(game["package"], inputs).items()):
        record["given"] += sorted(_labels(patch, pick.params)) if pick.kind in ("default", "inherited") else []
    return record


def _labels(patch: str, params: Params) -> list[str]:
    if patch == "device.files":
        return [label(patch, name).strip() for name in params.get("files") or [True]]
    return [label(patch, params.get("value", params) if params else True).strip()]


def _why_unscored(package: str, inputs: Inputs) -> str:
    if package not in inputs.recipes:
        return "its recipe is gone"
    return "it is now unsupported" if package in inputs.games else "its analysis is gone"


def _measures(games: Iterable[ScoredGame], excused: Mapping[str, set[str]] = {}) -> dict[str, tuple[int, int]]:
    """The strict figures as exact fractions, as if each game's `excused` differences were not there."""
    exact = total = tp = faults = 0
    for game in games:
        score, skip = game["score"]["headline"], excused.get(game["package"], set())
        wrong = len(score["missing"].keys() - skip) + len(score["extra"].keys() - skip)
        exact += score["exact"] or (bool(skip) and not wrong and game["score"]["headline_dated"]["exact"])
        total, faults = total + 1, faults + wrong
        tp += sum(counts["tp"] for counts in score["per_patch"].values())
    return {"exact_ratio": (exact, total), "f1": (2 * tp, 2 * tp + faults)}


def _only_cause(measure: str, games: Sequence[ScoredGame], baseline: Baseline) -> str:
    known = [game for game in games if game["package"] in baseline["games"]]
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
