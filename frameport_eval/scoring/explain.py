"""Finding what a name stands for, and gathering what is known of it."""

import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import NamedTuple

from ..schema.errors import error
from ..schema.records import Analysis, Builds, Reading, Recipe
from ..schema.results import ScoredGame, Verdict
from ..schema.stories import ExplainedDecision, GameStory, RecipeDetails, SketchBuild
from .dated import introduced
from .evaluation import Inputs
from .signature import STATUS
from .verdicts import standing


class Answers(NamedTuple):
    """What the engine and the files have said of one game, and of the builds."""

    picks: Mapping[str, str]
    readings: Mapping[str, Reading]
    builds: Builds
    build_reasons: Mapping[str, dict[str, str]]
    analysis: Analysis  # what it was built from: its own, or else a sketch
    details: RecipeDetails | None
    typos: Mapping[str, str]


def named_patches(recipe: Recipe) -> set[str]:
    """The ids of the patches that a recipe adds or sets, in either of its builds."""
    return {*recipe["add"], *recipe["settings"], *recipe["alt"]}


def find(name: str, inputs: Inputs, unnamed: Collection[str]) -> tuple[str, str]:
    """("patch", id) or ("game", package). A whole name beats a part of one."""
    patches = {
        *inputs.rules["registry"],
        *(patch for recipe in inputs.recipes.values() for patch in named_patches(recipe)),
    }
    titles = {p: game["label"] for p, game in inputs.games.items()} | {p: e["title"] for p, e in inputs.recipes.items()}
    names: dict[tuple[str, str], tuple[str, ...]] = {
        ("patch", patch): (patch, patch.partition(".")[2] or patch) for patch in sorted(patches)
    }
    names |= {
        ("game", package): (package, title, package.rpartition(".")[2]) for package, title in sorted(titles.items())
    }
    folded = {key: [text.casefold() for text in texts] for key, texts in names.items()}
    sought = name.strip().casefold()
    decision = re.fullmatch(
        r"(?:remove:|alt:)(.+)|(device\.(?:files|lepton_env|config_sync))[:.].+|.+ \((\S+\.\S+)\)", name
    )
    name = next(filter(None, decision.groups())) if decision else name  # as the screens print them
    found = (
        [key for key in names if key[1] == name]
        or [key for key, texts in folded.items() if sought in texts]
        or [key for key, texts in folded.items() if any(sought in text for text in texts)]
    )
    open_to_view = [key for key in found if key[1] not in unnamed]
    if len(open_to_view) == 1:
        return open_to_view[0]
    if open_to_view:
        more = f", and {len(open_to_view) - 8} more" if len(open_to_view) > 8 else ""
        raise error(
            "unknown-name",
            f"{name} matches several",
            f"choose from {', '.join(key[1] for key in open_to_view[:8])}{more}",
        )
    if found:
        raise error(
            "unknown-name",
            f"{name} is in the holdout, which is not for tuning",
            "to look anyway, add split=all (--split all)",
        )
    spellings = {text: key[1] for key, texts in folded.items() if key[1] not in unnamed for text in texts}
    near = dict.fromkeys(spellings[text] for text in get_close_matches(sought, spellings, n=4))
    raise error(
        "unknown-name",
        f"no game or patch is called {name}",
        f"did you mean {' or '.join(near)}?" if near else "try a shorter part",
    )


def reason(verdict: Verdict, picks: Mapping[str, str], reading: Reading | None) -> str:
    """Why the rules made a decision, or did not. `picks` holds the engine's own words for this game."""
    made = verdict["got"] is not None
    if verdict["decision"] == STATUS:
        return "The rules call the game unsupported." if made else "The rules take the game for supported."
    if verdict["kind"] == "remove":
        return "The engine drops this default." if made else "The recipe removes this default; the engine keeps it."
    if made:
        return picks.get(verdict["patch"]) or (reading["reason"] if reading else "") or "The engine gives no reason."
    if reading and reading["fires"] and not reading["applies"]:
        return "The rule fires, but applies() says no."
    if reading and reading["fires"]:
        return f"The rule fires, but the engine does not make this decision. {reading['reason']}".strip()
    if not reading:
        return "The rules do not suggest it." if verdict["kind"] == "flag" else "The checkout has no such patch."
    return "No rule looks for it." if reading["idle"] else f"The rule does not fire. {reading['reason']}".strip()


def game_story(package: str, inputs: Inputs, scored: ScoredGame | None, answers: Answers) -> GameStory:
    recipe, game, calendar = inputs.recipes.get(package), inputs.games.get(package), inputs.calendar
    decisions: list[ExplainedDecision] = []
    for verdict in scored["verdicts"] if scored else ():
        reading = answers.readings.get(verdict["patch"])
        why = reason(verdict, answers.picks, reading)
        if verdict["outcome"] == "missed" and reading and reading["lacking"]:
            why += f" The analysis lacks {', '.join(reading['lacking'])}."
        day = introduced(verdict["patch"], calendar) if reading else None
        decisions.append({**verdict, "introduced": day, "reason": why})
    build = answers.builds["games"].get(package)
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
        "listed": sorted(named_patches(recipe)) if recipe else [],
        "decisions": decisions,
        "picks": [
            {"patch": p, "introduced": introduced(p, calendar), "reason": why}
            for p, why in sorted(answers.picks.items())
        ],
        "lacking": lacking,
        "build": build if game else None,
        "build_reasons": build_reasons if game else {},
        "builds_unknown": answers.builds["unknown"],
        "recipe": answers.details,
        "version": str(answers.analysis.get("version") or "").encode("utf-8", "replace").decode(),
        "sketch": None if game else SketchBuild(analysis=answers.analysis, build=build, reasons=build_reasons),
        "misspelt": {fact: answers.typos[fact] for fact in lacking if fact in answers.typos},
    }
