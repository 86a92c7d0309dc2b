"""What one patch's rule does across the games."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from frameport_eval.core.records import Analysis, Reasons
from frameport_eval.fit.candidates import proposals
from frameport_eval.fit.lacking import lacking_facts
from frameport_eval.fit.model import Reading
from frameport_eval.score.evaluation import Inputs, score_games, supported
from frameport_eval.score.model import ScoredGame
from frameport_eval.score.names import named_patches
from frameport_eval.score.outcomes import GAPS
from frameport_eval.score.split import within
from frameport_eval.score.truth import introduced, is_inherited, wanted

from .contrasts import contrast
from .game import reason
from .model import Contrast, EngineEvidence, Group, InBuilds, PatchCase, PatchStory, Place

BY_DEFAULT = "on by default"
NEITHER = "neither wanted nor got"
_ORDER = ("wrong", "missed", "right", "newer", "inherited", BY_DEFAULT, NEITHER)


class Evidence(NamedTuple):
    """What the engine has said. `readings` cover every analysed game."""

    reasons: Mapping[str, Reasons]
    analyses: Mapping[str, Analysis]
    rule: Place | None = None  # this and the rest stay empty if the checkout has no such patch
    named_at: Place | None = None
    readings: Mapping[str, Reading] = {}
    typos: Mapping[str, str] = {}
    by_key: Collection[str] = ()  # the recipes that switch it on with a key of its own
    in_builds: InBuilds | None = None


def patch_story(patch: str, split: str, inputs: Inputs, evidence: Evidence) -> PatchStory:
    scored = score_games(inputs)
    games = [game for game in scored if within(split, game["split"])]
    groups = _groups(patch, games, inputs, evidence)
    readings = [
        evidence.readings[game["package"]] for game in supported(games) if evidence.readings
    ]
    idle = [
        reading["idle"] for reading in evidence.readings.values() if reading["idle"] is not None
    ]
    proposed = proposals(inputs.recipes, inputs.rules, evidence.reasons)
    registry = inputs.rules["registry"]
    every_fit = {
        package for package, proposal in proposed.items() if patch in proposal["additions"]
    }
    every_fit -= {game["package"] for game in scored if _is_wrong(patch, game)}
    fits = [game for game in games if game["package"] in every_fit]
    choices = [suggestion["got"] for suggestion in inputs.rules["suggestions"].values()]
    outcomes = Counter(
        group["outcome"] for group in groups if not group["apart"] for _ in group["cases"]
    )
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
        "lacking": lacking_facts(readings, evidence.analyses, evidence.typos),
        "outcomes": dict(outcomes),
        "groups": groups,
        "fits": [{"package": game["package"], "title": game["title"]} for game in fits],
        "fits_elsewhere": len(every_fit) - len(fits),
        "contrasts": _contrasts(patch, supported(games), inputs, evidence),
        "inherited": all(
            is_inherited(patch, inputs.recipes[game["package"]], registry) for game in fits
        ),
        "unanalysed": sum(engine["listing"] for engine in by_engine),
        "unanalysed_by_engine": by_engine,
        "analyses": len(evidence.analyses),
        "in_builds": evidence.in_builds,
    }


def _is_wrong(patch: str, game: ScoredGame) -> bool:
    """Whether the dated score calls the rules' pick of the patch for this game wrong."""
    own = (one for one in game["decisions"] if one["patch"] == patch and one["kind"] == "add")
    return any(verdict["outcome"] == "wrong" for verdict in own)


def _contrasts(
    patch: str, games: Iterable[ScoredGame], inputs: Inputs, evidence: Evidence
) -> list[Contrast]:
    """Contrast the games that need the patch with the others, and the rules' right picks with their wrong ones.

    Games of the other platform are left out, and so are those whose recipe could not have listed the pick.
    """
    analyses = {}
    values = {}  # of the games whose recipe wants it
    picked = set()
    wrong = set()
    for game in games:
        package = game["package"]
        outcomes = {
            verdict["outcome"] for verdict in game["decisions"] if verdict["patch"] == patch
        }
        if inputs.recipes[package]["pc"] != patch.startswith("pcvr.") or not outcomes.isdisjoint(
            GAPS
        ):
            continue
        analyses[package] = {
            "converted": inputs.games[package]["converted"],
            **evidence.analyses[package],
        }
        suggestion = inputs.rules["suggestions"][package]
        want = wanted(inputs.recipes[package], suggestion, inputs.rules["registry"])
        if patch in want["patches"] or patch in want["alt"] or package in evidence.by_key:
            values[package] = want["patches"].get(patch, {}).get("value", True)
        if patch in suggestion["got"]["patches"] or patch in suggestion["got"]["alt"]:
            picked.add(package)
            if package not in values or "wrong" in outcomes:
                wrong.add(package)
    # Where some recipes switch a setting on, those that switch it off do not need it.
    need = {package for package, value in values.items() if value} or set(values)
    groups = {"need": (need, analyses.keys() - need), "pick": (picked - wrong, wrong)}
    if groups["pick"] == groups["need"]:
        del groups["pick"]
    return [contrast(between, *pair, analyses) for between, pair in groups.items() if all(pair)]


def _unanalysed_by_engine(
    patch: str, inputs: Inputs, by_key: Collection[str]
) -> list[EngineEvidence]:
    """Count the unanalysed recipes that list the patch, for every engine that any declares: none is evidence too."""
    found: dict[str, EngineEvidence] = {}
    for package, recipe in inputs.recipes.items():
        if package in inputs.games:
            continue
        name = recipe["engine"].strip()
        engine = found.setdefault(
            name.casefold(), EngineEvidence(engine=name, recipes=0, listing=0, listed_by=[])
        )
        engine["recipes"] += 1
        if patch in named_patches(recipe) or package in by_key:
            engine["listing"] += 1
            engine["listed_by"].append({"package": package, "title": recipe["title"]})
    return sorted(
        found.values(),
        key=lambda engine: (-engine["listing"], -engine["recipes"], engine["engine"]),
    )


def _groups(
    patch: str, games: Sequence[ScoredGame], inputs: Inputs, evidence: Evidence
) -> list[Group]:
    """Group the games by why they are scored apart, by their outcome for the patch, and by the reason for it."""
    grouped: defaultdict[tuple[str, str, str], list[PatchCase]] = defaultdict(list)
    for game in games:
        package = game["package"]
        unsupported = "unsupported" if game["status"] == "unsupported" else ""
        reading = evidence.readings.get(package)
        facts, lacking = (reading["facts"], reading["lacking"]) if reading else (None, [])
        case = PatchCase(
            package=package, title=game["title"], decision=None, facts=facts, lacking=lacking
        )
        verdicts = [verdict for verdict in game["decisions"] if verdict["patch"] == patch]
        for verdict in verdicts:
            apart = unsupported or ("runtime" if verdict["runtime"] else "")
            why = reason(verdict, evidence.reasons[package]["picks"], reading)
            grouped[apart, verdict["outcome"], why].append(
                {**case, "decision": verdict["decision"]}
            )
        if verdicts or unsupported:
            continue
        if patch in inputs.rules["suggestions"][package]["got"]["patches"]:
            grouped["", BY_DEFAULT, reading["reason"] if reading else ""].append(case)
        else:
            grouped["", NEITHER, ""].append(case)
    groups = [
        Group(apart=apart, outcome=outcome, reason=why, games=len(cases), cases=cases)
        for (apart, outcome, why), cases in grouped.items()
    ]
    return sorted(
        groups,
        key=lambda one: (one["apart"], _ORDER.index(one["outcome"]), -one["games"], one["reason"]),
    )
