"""Gathering what is known of one game."""

from collections.abc import Mapping
from typing import NamedTuple

from frameport_eval.builds.changes import items
from frameport_eval.builds.model import Build, Builds, all_settings
from frameport_eval.core.records import Analysis, PlayerBuild
from frameport_eval.fit.model import Reading
from frameport_eval.score.evaluation import Inputs
from frameport_eval.score.model import Decision, ScoredGame
from frameport_eval.score.names import named_patches
from frameport_eval.score.outcomes import standing
from frameport_eval.score.signature import STATUS
from frameport_eval.score.truth import introduced

from .model import Difference, ExplainedDecision, GameStory, Player, RecipeDetails, SketchBuild


class GameAnswers(NamedTuple):
    """What the engine and the files have said of one game, and of the builds."""

    picks: Mapping[str, str]
    readings: Mapping[str, Reading]
    builds: Builds
    build_reasons: Mapping[str, dict[str, str]]
    analysis: Analysis  # what it was built from: its own, or else a sketch
    details: RecipeDetails | None
    typos: Mapping[str, str]


def reason(verdict: Decision, picks: Mapping[str, str], reading: Reading | None) -> str:
    """Say why the rules made a decision, or did not. `picks` holds the engine's own words for this game."""
    made = verdict["got"] is not None
    if verdict["decision"] == STATUS:
        return (
            "The rules call the game unsupported."
            if made
            else "The rules take the game for supported."
        )
    if verdict["kind"] == "remove":
        return (
            "The engine drops this default."
            if made
            else "The recipe removes this default; the engine keeps it."
        )
    if made:
        return (
            picks.get(verdict["patch"])
            or (reading["reason"] if reading else "")
            or "The engine gives no reason."
        )
    if reading and reading["fires"] and not reading["applies"]:
        return "The rule fires, but applies() says no."
    if reading and reading["fires"]:
        return f"The rule fires, but the engine does not make this decision. {reading['reason']}".strip()
    if not reading:
        return (
            "The rules do not suggest it."
            if verdict["kind"] == "flag"
            else "The checkout has no such patch."
        )
    return (
        "No rule looks for it."
        if reading["idle"]
        else f"The rule does not fire. {reading['reason']}".strip()
    )


def game_story(
    package: str, inputs: Inputs, scored: ScoredGame | None, answers: GameAnswers
) -> GameStory:
    recipe, game, calendar = inputs.recipes.get(package), inputs.games.get(package), inputs.calendar
    decisions: list[ExplainedDecision] = []
    for verdict in scored["decisions"] if scored else ():
        reading = answers.readings.get(verdict["patch"])
        why = reason(verdict, answers.picks, reading)
        if verdict["outcome"] == "missed" and reading and reading["lacking"]:
            why += f" The analysis lacks {', '.join(reading['lacking'])}."
        day = introduced(verdict["patch"], calendar) if reading else None
        decisions.append({**verdict, "introduced": day, "reason": why})
    build = answers.builds.games.get(package)
    if build and "settings" in build:
        build = {**build, "settings": all_settings({**build, "delivery": answers.builds.delivery})}
    build_reasons = answers.build_reasons.get(package, {})
    lacking = sorted({fact for reading in answers.readings.values() for fact in reading["lacking"]})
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
        "converted": bool(game and game["converted"]),
        "verified": (recipe["verified"] if recipe else None) or None,
        "updated": (recipe["updated"] if recipe else None) or None,
        "listed": sorted(named_patches(recipe)) if recipe else [],
        "decisions": decisions,
        "picks": [
            {"patch": p, "introduced": introduced(p, calendar), "reason": why}
            for p, why in sorted(answers.picks.items())
        ],
        "lacking": lacking,
        "build": build if game else None,
        "build_reasons": build_reasons if game else {},
        "builds_unknown": answers.builds.unknown,
        "recipe": answers.details,
        "version": str(answers.analysis.get("version") or "").encode("utf-8", "replace").decode(),
        "sketch": None
        if game
        else SketchBuild(analysis=answers.analysis, build=build, reasons=build_reasons),
        "misspelt": {fact: answers.typos[fact] for fact in lacking if fact in answers.typos},
    }


def player_story(theirs: PlayerBuild | None, today: Build | None) -> Player:
    """Compare the build in a bug report with today's."""
    if not theirs or not today or today["crash"]:
        return {"build": theirs, "differences": None}
    player = items(theirs)
    now = items(today)
    differing = sorted(
        item for item in player.keys() | now.keys() if player.get(item) != now.get(item)
    )
    differences = [
        Difference(item=item, player=player.get(item), today=now.get(item)) for item in differing
    ]
    # The player's own values are the likeliest cause of a report, so what they only lack comes last.
    return {
        "build": theirs,
        "differences": sorted(differences, key=lambda one: one["player"] is None),
    }
