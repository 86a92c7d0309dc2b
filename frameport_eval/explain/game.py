"""Gathering what is known of one game."""

from collections.abc import Mapping
from typing import NamedTuple

from frameport_eval.builds.changes import items
from frameport_eval.builds.model import Build, Builds, all_settings
from frameport_eval.core.records import Analysis, PlayerBuild
from frameport_eval.fit.lacking import facts_lacked
from frameport_eval.fit.model import Reading
from frameport_eval.score.evaluation import Inputs
from frameport_eval.score.model import Calendar, Decision, ScoredGame
from frameport_eval.score.names import named_patches
from frameport_eval.score.outcomes import standing
from frameport_eval.score.signature import STATUS
from frameport_eval.score.truth import introduced

from .model import (
    Difference,
    ExplainedDecision,
    GameStory,
    Pick,
    Player,
    RecipeDetails,
    SketchBuild,
)


class GameAnswers(NamedTuple):
    """What the engine and the recipe's file say about one game."""

    picks: Mapping[str, str]  # an opt-in patch -> why the rules suggest it
    readings: Mapping[str, Reading]  # by patch
    builds: Builds
    build_reasons: dict[str, str]  # a patch -> why the game's build has it
    analysis: Analysis  # the game's own analysis, or else its sketch
    details: RecipeDetails | None
    typos: Mapping[str, str]  # a misspelt fact -> the nearest real one


def reason(decision: Decision, pick_reasons: Mapping[str, str], reading: Reading | None) -> str:
    """Say why the rules made a decision, or did not.

    `pick_reasons` has the engine's own reasons, by patch. `reading` is None if no rule was run.
    """
    rules_made_it = decision["got"] is not None
    if decision["decision"] == STATUS:
        if rules_made_it:
            return "The rules call the game unsupported."
        return "The rules take the game for supported."
    if decision["kind"] == "remove":
        if rules_made_it:
            return "The engine drops this default."
        return "The recipe removes this default; the engine keeps it."
    if rules_made_it:
        return _why_made(decision["patch"], pick_reasons, reading)
    if reading:
        return _why_not_made(reading)
    if decision["kind"] == "flag":
        return "The rules do not suggest it."
    return "The checkout has no such patch."


def _why_made(patch: str, pick_reasons: Mapping[str, str], reading: Reading | None) -> str:
    if pick_reasons.get(patch):
        return pick_reasons[patch]
    if reading and reading["reason"]:
        return reading["reason"]
    return "The engine gives no reason."


def _why_not_made(reading: Reading) -> str:
    if reading["fires"] and not reading["applies"]:
        return "The rule fires, but applies() says no."
    if reading["fires"]:
        summary = "The rule fires, but the engine does not make this decision."
    elif reading["idle"]:
        return "No rule looks for it."
    else:
        summary = "The rule does not fire."
    return f"{summary} {reading['reason']}".strip()


def game_story(
    package: str, inputs: Inputs, scored: ScoredGame | None, answers: GameAnswers
) -> GameStory:
    """Return all that is known of a game. `scored` is None if it lacks a recipe or an analysis."""
    recipe = inputs.recipes.get(package)
    game = inputs.games.get(package)
    decisions = scored["decisions"] if scored else []
    lacking = sorted(facts_lacked(answers.readings.values()))
    build = _build_with_all_settings(package, answers.builds)
    sketch = None
    if not game:
        sketch = SketchBuild(analysis=answers.analysis, build=build, reasons=answers.build_reasons)
    return {
        "kind": "game",
        "package": package,
        "title": recipe["title"] if recipe else inputs.games[package]["label"],
        "has_recipe": bool(recipe),
        "has_analysis": bool(game),
        "engine": game["engine"] if game else "",
        "status": recipe["status"] if recipe else "",
        "split": scored["split"] if scored else None,
        "standing": standing(scored) if scored else None,
        "converted": game["converted"] if game else False,
        "verified": recipe["verified"] if recipe and recipe["verified"] else None,
        "updated": recipe["updated"] if recipe and recipe["updated"] else None,
        "listed": sorted(named_patches(recipe)) if recipe else [],
        "decisions": [_explained(decision, answers, inputs.calendar) for decision in decisions],
        "picks": _dated_picks(answers.picks, inputs.calendar),
        "lacking": lacking,
        "build": build if game else None,
        "build_reasons": answers.build_reasons if game else {},
        "builds_unknown": answers.builds.unknown,
        "recipe": answers.details,
        "version": _game_version(answers.analysis),
        "sketch": sketch,
        "misspelt": {fact: answers.typos[fact] for fact in lacking if fact in answers.typos},
    }


def _explained(decision: Decision, answers: GameAnswers, calendar: Calendar) -> ExplainedDecision:
    """Return the decision with its reason and its patch's intro date."""
    reading = answers.readings.get(decision["patch"])
    why = reason(decision, answers.picks, reading)
    if not reading:
        return {**decision, "introduced": None, "reason": why}
    if decision["outcome"] == "missed" and reading["lacking"]:
        why += f" The analysis lacks {', '.join(reading['lacking'])}."
    return {**decision, "introduced": introduced(decision["patch"], calendar), "reason": why}


def _dated_picks(pick_reasons: Mapping[str, str], calendar: Calendar) -> list[Pick]:
    return [
        Pick(patch=patch, introduced=introduced(patch, calendar), reason=pick_reasons[patch])
        for patch in sorted(pick_reasons)
    ]


def _build_with_all_settings(package: str, builds: Builds) -> Build | None:
    """Return the game's build, with the adapter settings that are at their defaults too."""
    build = builds.games.get(package)
    if not build or "settings" not in build:
        return build
    return {**build, "settings": all_settings({**build, "delivery": builds.delivery})}


def _game_version(analysis: Analysis) -> str:
    """Return the analysed game's version, without any character that UTF-8 cannot hold."""
    version = str(analysis.get("version") or "")
    return version.encode("utf-8", "replace").decode()


def player_story(reported: PlayerBuild | None, today: Build | None) -> Player:
    """Compare the build in a bug report with today's."""
    if not reported or not today or today["crash"]:
        return {"build": reported, "differences": None}
    reported_items = items(reported)
    todays_items = items(today)
    differences = []
    for item in sorted(reported_items.keys() | todays_items.keys()):
        pair = Difference(item=item, player=reported_items.get(item), today=todays_items.get(item))
        if pair["player"] != pair["today"]:
            differences.append(pair)
    # What the player's build has is the likeliest cause of the bug, so what it lacks comes last.
    differences.sort(key=lambda difference: difference["player"] is None)
    return {"build": reported, "differences": differences}
