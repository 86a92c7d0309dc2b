"""What one patch's rule does across the games."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from frameport_eval.builds.model import has_patch
from frameport_eval.core.records import Analysis, Reasons, Value
from frameport_eval.fit.candidates import proposals
from frameport_eval.fit.lacking import lacking_facts
from frameport_eval.fit.model import Reading
from frameport_eval.score.evaluation import Inputs, score_games, supported
from frameport_eval.score.model import Decision, ScoredGame
from frameport_eval.score.names import named_patches
from frameport_eval.score.outcomes import GAPS
from frameport_eval.score.split import within
from frameport_eval.score.truth import introduced, is_inherited, wanted

from .contrasts import contrast
from .game import reason
from .model import Contrast, EngineEvidence, Group, InBuilds, PatchCase, PatchStory, Place

# The outcomes that `explain` gives to a game with no scored decision on the patch.
BY_DEFAULT = "on by default"
NEITHER = "neither wanted nor got"
_OUTCOME_ORDER = ("wrong", "missed", "right", "newer", "inherited", BY_DEFAULT, NEITHER)


class Evidence(NamedTuple):
    """What the engine says about a patch. The defaults are for one that the checkout lacks."""

    reasons: Mapping[str, Reasons]  # by package
    analyses: Mapping[str, Analysis]
    rule: Place | None = None  # where its detect() is
    named_at: Place | None = None  # where the source has its id, if that is in another file
    readings: Mapping[str, Reading] = {}  # by package, for every analysed game
    typos: Mapping[str, str] = {}  # a misspelt fact -> the nearest real one
    enabled_by_key: Collection[str] = ()  # packages whose recipe has a key that switches it on
    in_builds: InBuilds | None = None


class _GroupKey(NamedTuple):
    """What the games of a `Group` have in common."""

    apart: str
    outcome: str
    reason: str


def patch_story(patch: str, split: str, inputs: Inputs, evidence: Evidence) -> PatchStory:
    """Return all that is known of a patch, for the games of one split."""
    all_games = score_games(inputs)
    games = [game for game in all_games if within(split, game["split"])]
    supported_games = supported(games)
    readings = []
    if evidence.readings:
        readings = [evidence.readings[game["package"]] for game in supported_games]
    groups = _groups(patch, games, inputs, evidence)
    fitting_in_any_split = _fitting_packages(patch, all_games, inputs, evidence)
    fitting = [game for game in games if game["package"] in fitting_in_any_split]
    fitting_recipes = [inputs.recipes[game["package"]] for game in fitting]
    registry = inputs.rules["registry"]
    suggestions = inputs.rules["suggestions"].values()
    by_engine = _unanalysed_by_engine(patch, inputs, evidence.enabled_by_key)
    return {
        "kind": "patch",
        "patch": patch,
        "split": split,
        "rule": evidence.rule,
        "named_at": evidence.named_at,
        "has_rule": _has_rule(evidence),
        "introduced": introduced(patch, inputs.calendar),
        "games": len(supported_games),
        "fires": len([reading for reading in readings if reading["fires"]]),
        "picked": any(has_patch(suggestion["got"], patch) for suggestion in suggestions),
        "lacking": lacking_facts(readings, evidence.analyses, evidence.typos),
        "outcomes": _count_outcomes(groups),
        "groups": groups,
        "fits": [{"package": game["package"], "title": game["title"]} for game in fitting],
        "fits_elsewhere": len(fitting_in_any_split) - len(fitting),
        "contrasts": _contrasts(patch, supported_games, inputs, evidence),
        "inherited": all(is_inherited(patch, recipe, registry) for recipe in fitting_recipes),
        "unanalysed": sum(engine["listing"] for engine in by_engine),
        "unanalysed_by_engine": by_engine,
        "analyses": len(evidence.analyses),
        "in_builds": evidence.in_builds,
    }


def _decisions_on(patch: str, game: ScoredGame) -> list[Decision]:
    return [decision for decision in game["decisions"] if decision["patch"] == patch]


def _has_rule(evidence: Evidence) -> bool:
    """Whether the patch exists, and its detect() reads or says something for some game.

    A detect() that was run on no game is taken to be a rule.
    """
    if not evidence.rule:
        return False
    tried = [reading for reading in evidence.readings.values() if reading["idle"] is not None]
    if not tried:
        return True
    return not all(reading["idle"] for reading in tried)


def _fitting_packages(
    patch: str, games: Iterable[ScoredGame], inputs: Inputs, evidence: Evidence
) -> set[str]:
    """Return the packages that the patch is a candidate for, unless that pick is scored wrong."""
    proposed = proposals(inputs.recipes, inputs.rules, evidence.reasons)
    packages = {package for package in proposed if patch in proposed[package]["additions"]}
    for game in games:
        for decision in _decisions_on(patch, game):
            if decision["kind"] == "add" and decision["outcome"] == "wrong":
                packages.discard(game["package"])
    return packages


def _contrasts(
    patch: str, games: Iterable[ScoredGame], inputs: Inputs, evidence: Evidence
) -> list[Contrast]:
    """Find the facts that tell games apart, in up to two contrasts.

    One is between the games that need the patch and the others. The other is between the games
    for which the rules pick it rightly and wrongly.
    """
    analyses = {}
    wanted_values: dict[str, Value] = {}  # for the games whose recipe wants the patch
    right_picks = set()
    wrong_picks = set()
    for game in games:
        package = game["package"]
        recipe = inputs.recipes[package]
        outcomes = {decision["outcome"] for decision in _decisions_on(patch, game)}
        is_pc_patch = patch.startswith("pcvr.")
        if recipe["pc"] != is_pc_patch:
            continue  # the patch is for the other platform
        if outcomes.intersection(GAPS):
            continue  # a catalog gap does not say whether the game needs the patch
        analyses[package] = {"converted": game["converted"], **evidence.analyses[package]}
        suggestion = inputs.rules["suggestions"][package]
        want = wanted(recipe, suggestion, inputs.rules["registry"])
        if has_patch(want, patch) or package in evidence.enabled_by_key:
            wanted_values[package] = want["patches"].get(patch, {}).get("value", True)
        if not has_patch(suggestion["got"], patch):
            continue
        if package in wanted_values and "wrong" not in outcomes:
            right_picks.add(package)
        else:
            wrong_picks.add(package)

    needing = _needing(wanted_values)
    not_needing = analyses.keys() - needing
    found = []
    if needing and not_needing:
        found.append(contrast("need", needing, not_needing, analyses))
    is_same_contrast = right_picks == needing and wrong_picks == not_needing
    if right_picks and wrong_picks and not is_same_contrast:
        found.append(contrast("pick", right_picks, wrong_picks, analyses))
    return found


def _needing(wanted_values: Mapping[str, Value]) -> set[str]:
    """Return the packages that need a patch, from the value that each one's recipe gives it.

    If some recipes switch a setting on, only their games need it. Otherwise all these games do.
    """
    switched_on = {package for package, value in wanted_values.items() if value}
    return switched_on if switched_on else set(wanted_values)


def _unanalysed_by_engine(
    patch: str, inputs: Inputs, enabled_by_key: Collection[str]
) -> list[EngineEvidence]:
    """Count the unanalysed recipes that list the patch, by the engine that they declare.

    An engine is included even if none of its recipes lists the patch, since that is evidence too.
    """
    found: dict[str, EngineEvidence] = {}
    for package, recipe in inputs.recipes.items():
        if package in inputs.games:
            continue
        name = recipe["engine"].strip()
        empty = EngineEvidence(engine=name, recipes=0, listing=0, listed_by=[])
        engine = found.setdefault(name.casefold(), empty)
        engine["recipes"] += 1
        if patch in named_patches(recipe) or package in enabled_by_key:
            engine["listing"] += 1
            engine["listed_by"].append({"package": package, "title": recipe["title"]})
    return sorted(
        found.values(),
        key=lambda engine: (-engine["listing"], -engine["recipes"], engine["engine"]),
    )


def _groups(
    patch: str, games: Sequence[ScoredGame], inputs: Inputs, evidence: Evidence
) -> list[Group]:
    """Group the games by why they are scored apart, by their outcome, and by the reason for it."""
    grouped: defaultdict[_GroupKey, list[PatchCase]] = defaultdict(list)
    for game in games:
        for key, case in _cases(patch, game, inputs, evidence):
            grouped[key].append(case)
    groups = [
        Group(
            apart=key.apart, outcome=key.outcome, reason=key.reason, games=len(cases), cases=cases
        )
        for key, cases in grouped.items()
    ]
    return sorted(groups, key=_group_order)


def _group_order(group: Group) -> tuple[str, int, int, str]:
    return group["apart"], _OUTCOME_ORDER.index(group["outcome"]), -group["games"], group["reason"]


def _cases(
    patch: str, game: ScoredGame, inputs: Inputs, evidence: Evidence
) -> Iterator[tuple[_GroupKey, PatchCase]]:
    """Yield a case for each of a game's decisions on the patch, with the group that it is in.

    A supported game that has no such decision yields one case too.
    """
    package = game["package"]
    reading = evidence.readings.get(package)
    case = PatchCase(
        package=package,
        title=game["title"],
        decision=None,
        facts=reading["facts"] if reading else None,
        lacking=reading["lacking"] if reading else [],
    )
    decisions = _decisions_on(patch, game)
    for decision in decisions:
        why = reason(decision, evidence.reasons[package]["picks"], reading)
        key = _GroupKey(_why_scored_apart(game, decision), decision["outcome"], why)
        yield key, {**case, "decision": decision["decision"]}
    if decisions or game["status"] == "unsupported":
        return
    if patch in inputs.rules["suggestions"][package]["got"]["patches"]:
        yield _GroupKey("", BY_DEFAULT, reading["reason"] if reading else ""), case
    else:
        yield _GroupKey("", NEITHER, ""), case


def _why_scored_apart(game: ScoredGame, decision: Decision) -> str:
    if game["status"] == "unsupported":
        return "unsupported"
    return "runtime" if decision["runtime"] else ""


def _count_outcomes(groups: Iterable[Group]) -> dict[str, int]:
    """Count the games with each outcome, without those that are scored apart."""
    counts: Counter[str] = Counter()
    for group in groups:
        if not group["apart"]:
            counts[group["outcome"]] += group["games"]
    return dict(counts)
