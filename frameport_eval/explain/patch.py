"""What one patch's rule does across the games."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from frameport_eval.core.records import Analysis, Reasons
from frameport_eval.fit.candidates import proposals
from frameport_eval.score.evaluation import Inputs, supported
from frameport_eval.score.model import ScoredGame
from frameport_eval.score.names import named_patches
from frameport_eval.score.truth import introduced, is_inherited

from .facts import known_facts
from .game import reason
from .model import EngineEvidence, PatchCase, PatchStory, Place, Reading

BY_DEFAULT = "on by default"
NEITHER = "neither wanted nor got"
_ORDER = ("wrong", "missed", "right", "newer", "inherited", BY_DEFAULT, NEITHER)


class Evidence(NamedTuple):
    """What the engine has said. `readings` cover every analysed game."""

    rule: Place | None
    named_at: Place | None
    readings: Mapping[str, Reading]
    reasons: Mapping[str, Reasons]
    analyses: Mapping[str, Analysis]
    typos: Mapping[str, str] = {}
    by_key: Collection[str] = ()  # the recipes that switch it on with a key of its own


def patch_story(patch: str, split: str, games: Sequence[ScoredGame], inputs: Inputs, evidence: Evidence) -> PatchStory:
    groups: dict[tuple[str, str, str], list[PatchCase]] = {}
    for game in games:
        for key, case in _cases(patch, game, inputs, evidence):
            groups.setdefault(key, []).append(case)
    order = sorted(groups, key=lambda key: (key[0], _ORDER.index(key[1]), -len(groups[key]), key[2]))
    readings = [evidence.readings[game["package"]] for game in supported(games) if evidence.readings]
    idle = [reading["idle"] for reading in evidence.readings.values() if reading["idle"] is not None]
    lacking = Counter(fact for reading in readings for fact in reading["lacking"])
    proposed = proposals(inputs.recipes, inputs.rules, evidence.reasons)
    registry = inputs.rules["registry"]
    fits = [game for game in games if game["package"] in proposed and patch in proposed[game["package"]]["additions"]]
    choices = [suggestion["got"] for suggestion in inputs.rules["suggestions"].values()]
    outcomes: Counter[str] = Counter()
    for apart, outcome, why in order:
        if not apart:
            outcomes[outcome] += len(groups[apart, outcome, why])
    known = known_facts(evidence.analyses.values())
    by_engine = _unanalysed_by_engine(patch, inputs, evidence.by_key)
    return {
        "kind": "patch",
        "patch": patch,
        "split": split,
        "rule": evidence.rule,
        "named_at": evidence.named_at,
        "has_rule": bool(evidence.rule) and not (idle and all(idle)),
        "introduced": introduced(patch, inputs.calendar),
        "games": len(supported(games)),
        "fires": sum(reading["fires"] for reading in readings),
        "picked": any(patch in got["patches"] or patch in got["alt"] for got in choices),
        "lacking": [
            {"fact": fact, "games": n, "everywhere": fact not in known, "nearest": evidence.typos.get(fact)}
            for fact, n in sorted(lacking.items())
        ],
        "outcomes": dict(outcomes),
        "groups": [
            {"apart": key[0], "outcome": key[1], "reason": key[2], "games": len(groups[key]), "cases": groups[key]}
            for key in order
        ],
        "fits": [{"package": game["package"], "title": game["title"]} for game in fits],
        "inherited": all(is_inherited(patch, inputs.recipes[game["package"]], registry) for game in fits),
        "unanalysed": sum(engine["listing"] for engine in by_engine),
        "unanalysed_by_engine": by_engine,
        "analyses": len(evidence.analyses),
    }


def _unanalysed_by_engine(patch: str, inputs: Inputs, by_key: Collection[str]) -> list[EngineEvidence]:
    """Every engine that such a recipe declares, since none of many is evidence too. The most listings come first."""
    found: dict[str, EngineEvidence] = {}
    for package, recipe in inputs.recipes.items():
        if package in inputs.games:
            continue
        name = recipe["engine"].strip()
        engine = found.setdefault(name.casefold(), EngineEvidence(engine=name, recipes=0, listing=0, listed_by=[]))
        engine["recipes"] += 1
        if patch in named_patches(recipe) or package in by_key:
            engine["listing"] += 1
            engine["listed_by"].append({"package": package, "title": recipe["title"]})
    return sorted(found.values(), key=lambda engine: (-engine["listing"], -engine["recipes"], engine["engine"]))


def _cases(
    patch: str, game: ScoredGame, inputs: Inputs, evidence: Evidence
) -> Iterator[tuple[tuple[str, str, str], PatchCase]]:
    """The game's cases, each with its group: why it is scored apart, its outcome, and the reason."""
    package = game["package"]
    unsupported = game["status"] == "unsupported"
    reading = evidence.readings.get(package)
    facts, lacking = (reading["facts"], reading["lacking"]) if reading else (None, [])
    case: PatchCase = {"package": package, "title": game["title"], "decision": None, "facts": facts, "lacking": lacking}
    verdicts = [verdict for verdict in game["verdicts"] if verdict["patch"] == patch]
    for verdict in verdicts:
        if unsupported:
            apart = "unsupported"
        elif verdict["runtime"]:
            apart = "runtime"
        else:
            apart = ""
        why = reason(verdict, evidence.reasons[package]["picks"], reading)
        yield (apart, verdict["outcome"], why), {**case, "decision": verdict["decision"]}
    if not verdicts and not unsupported:
        if patch in inputs.rules["suggestions"][package]["got"]["patches"]:
            why = reading["reason"] if reading else ""
            yield ("", BY_DEFAULT, why), case
        else:
            yield ("", NEITHER, ""), case
