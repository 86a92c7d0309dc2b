"""Problems that show only when the catalog, the snapshot and the engine are laid side by side."""

import os
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from frameport_eval.core.errors import Problem
from frameport_eval.core.records import EngineInfo, Game, Recipe, RecipeFile, Registry, engine_group
from frameport_eval.core.wording import count, nearest


def check_recipes(
    folder: Path,
    files: Mapping[str, RecipeFile],
    registry: Registry,
    engine: EngineInfo,
    games: Mapping[str, Game],
) -> Iterator[Problem]:
    """Check each recipe against the engine's keys and patches, and against its game's analysis."""
    valid_keys = set(engine["recipe_keys"] or ())
    by_lower = {package.lower(): package for package in games}

    @cache
    def hint_for_unknown(patch: str) -> str:
        if patch.startswith("adapter."):
            settings = [
                known.removeprefix("adapter.") for known in registry if known.startswith("adapter.")
            ]
            return nearest(
                patch.removeprefix("adapter."), settings, "use a setting that the checkout has"
            )
        return nearest(patch, registry, "use an id that the checkout has")

    for name, file in files.items():
        path = os.path.join(folder, name)
        for key, line in file["keys"].items():
            if valid_keys and key not in valid_keys:
                hint = nearest(key, valid_keys, "delete it")
                yield Problem("warning", "unknown-key", f"unknown key {key}", hint, path, line)
        for patch, line in file["ids"].items():
            if patch not in registry:
                what = (
                    f"setting {patch.removeprefix('adapter.')}"
                    if patch.startswith("adapter.")
                    else f"patch {patch}"
                )
                yield Problem(
                    "warning",
                    "unknown-patch",
                    f"unknown {what}",
                    hint_for_unknown(patch),
                    path,
                    line,
                )
        for patch, takes_text, *fields in file["by_kind"]:
            if takes_text == (patch in registry and registry[patch]["takes_text"]):
                yield Problem(*fields)._replace(file=path)
        recipe = file["recipe"]
        if not recipe:
            continue
        pc = recipe["pc"]
        for patch, category in (dict.fromkeys(recipe["alt"], "overport") | recipe["add"]).items():
            listed_for_its_platform = (
                category == "pcvr"
            ) == pc  # a whole list on the wrong one has its own warning
            if (
                patch in registry
                and listed_for_its_platform
                and (registry[patch]["category"] == "pcvr") != pc
            ):
                cause = f"{patch} has no effect on a {'PC VR' if pc else 'Quest'} game"
                yield Problem(
                    "warning", "wrong-platform", cause, "delete it", path, file["ids"][patch]
                )
        package = recipe["package"]
        if package in games:
            if pc != games[package]["pc"]:
                cause = f"the analysis is of a {'Quest' if pc else 'PC VR'} game, so FramePort ignores these patches"
                hint = "correct kind, or the package"
                yield Problem(
                    "warning", "unlike-analysis", cause, hint, path, file["keys"].get("kind", 1)
                )
            for key, own, found in _differences_from_analysis(recipe, games[package]):
                cause = f"{key} is {own} here, but {found} in the analysis"
                hint = "check that both are of the same build"
                yield Problem("note", "unlike-analysis", cause, hint, path, file["keys"][key])
        elif analysed := by_lower.get(package.lower()):
            cause = f"{package} differs from its analysis in letter case, so it is not scored"
            yield Problem(
                "warning",
                "unlike-analysis",
                cause,
                f"write {analysed}",
                path,
                file["keys"]["package"],
            )


def _differences_from_analysis(recipe: Recipe, game: Game) -> Iterator[tuple[str, str, str]]:
    """Yield the key and both values where the recipe's engine or XR API contradicts the analysis."""
    own = recipe["engine"]
    found = game[
        "engine"
    ]  # the analyser calls an engine that it does not know Other, and such an API `?`
    if (
        own
        and found
        and own != found
        and (engine_group(own) != engine_group(found) or "Other" not in (own, found))
    ):
        yield "engine", own, found
    if recipe["xr"] and recipe["xr"] != game["xr"]:
        ours, theirs = (
            {*xr.lower().replace("+", " ").split()} - {"?"} for xr in (recipe["xr"], game["xr"])
        )
        if (
            ours and theirs and ours.isdisjoint(theirs)
        ):  # a recipe may name just one of a game's APIs
            yield "xr", recipe["xr"], game["xr"]


def check_dates(
    recipe: Recipe, keys: Mapping[str, int], last_commit: str, today: str
) -> Iterator[Problem]:
    """Warn of dates far in the future. An app keeps the recipe with the later date, so they shut out every update."""
    limit = max(f"{int(last_commit[:4]) + 1}{last_commit[4:]}", today)
    for key, day in (("updated", recipe["updated"]), ("verified", recipe["verified"])):
        if day > limit:
            cause = f"{day} is over a year after the newest commit, so FramePort would take no update before then"
            yield Problem("warning", "future-date", cause, "correct the year", line=keys[key])


def check_snapshot(
    source: Path, games: Mapping[str, Game], files: Mapping[str, RecipeFile], engine: EngineInfo
) -> Iterator[Problem]:
    """Note how many analyses are older than the analyser, and how many have no recipe."""
    packages = {file["recipe"]["package"] for file in files.values() if file["recipe"]}
    if not games or not packages:
        return  # the reader of whichever is empty has said why
    if old := old_analyses(games, engine):
        cause = f"{count(len(old), 'analysis is', 'analyses are')} older than the analyser"
        cause += f" (version {engine['analysis_version']})"
        hint = "analyse again, or rules miss the newer facts; lint --verbose names them"
        yield Problem("note", "old-analyses", cause, hint, str(source))
    if unlisted := len(games.keys() - packages):
        cause = f"{count(unlisted, 'analysis has', 'analyses have')} no recipe"
        yield Problem("note", "no-recipe", cause, "add a recipe to have a game scored", str(source))


def old_analyses(games: Mapping[str, Game], engine: EngineInfo) -> list[str]:
    """Return the packages whose analysis is known to be older than the checkout's analyser."""
    current = engine["analysis_version"] or 0
    versions = {package: game["analysed_by"] for package, game in sorted(games.items())}
    return [package for package, own in versions.items() if own is not None and own < current]


def check_overlap(
    source: Path, games: Mapping[str, Game], recipes: Mapping[str, Recipe]
) -> Iterator[Problem]:
    """Yield an error if no game has both an analysis and a recipe."""
    if games and recipes and games.keys().isdisjoint(recipes):
        cause = "no game has both an analysis and a recipe, so there is nothing to score"
        hint = "check that they belong together, and that checkout is set: without it the example is used"
        yield Problem("error", "nothing-to-score", cause, hint, str(source))
