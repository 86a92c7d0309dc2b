"""Problems that show only when the catalog, the snapshot and the engine are compared."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, partial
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
    analysed_by_lower_case = {package.lower(): package for package in games}
    hint_for_patch = cache(partial(_hint_for_unknown_patch, registry))
    for name, file in files.items():
        problems = [
            *_unknown_keys(file, valid_keys),
            *_unknown_patches(file, registry, hint_for_patch),
            *_bad_setting_values(file, registry),
        ]
        if recipe := file["recipe"]:
            problems += _patches_of_other_platform(recipe, file["ids"], registry)
            package = recipe["package"]
            if package in games:
                problems += _unlike_analysis(recipe, file["keys"], games[package])
            elif analysed := analysed_by_lower_case.get(package.lower()):
                problems.append(_wrong_letter_case(package, analysed, file["keys"]["package"]))
        for problem in problems:
            yield problem._replace(file=os.path.join(folder, name))


def _unknown_keys(file: RecipeFile, valid_keys: Collection[str]) -> Iterator[Problem]:
    if not valid_keys:  # the engine does not say which there are
        return
    for key, line in file["keys"].items():
        if key not in valid_keys:
            hint = nearest(key, valid_keys, "delete it")
            yield Problem("warning", "unknown-key", f"unknown key {key}", hint, line=line)


def _unknown_patches(
    file: RecipeFile, registry: Registry, hint_for: Callable[[str], str]
) -> Iterator[Problem]:
    for patch, line in file["ids"].items():
        if patch in registry:
            continue
        if patch.startswith("adapter."):
            cause = f"unknown setting {patch.removeprefix('adapter.')}"
        else:
            cause = f"unknown patch {patch}"
        yield Problem("warning", "unknown-patch", cause, hint_for(patch), line=line)


def _hint_for_unknown_patch(registry: Registry, patch: str) -> str:
    if not patch.startswith("adapter."):
        return nearest(patch, registry, "use an id that the checkout has")
    settings = [name.removeprefix("adapter.") for name in registry if name.startswith("adapter.")]
    return nearest(patch.removeprefix("adapter."), settings, "use a setting that the checkout has")


def _bad_setting_values(file: RecipeFile, registry: Registry) -> Iterator[Problem]:
    """Yield those problems of adapter values that hold for the kind of value that each takes."""
    for patch, if_takes_text, *fields in file["by_kind"]:
        takes_text = patch in registry and registry[patch]["takes_text"]
        if takes_text == if_takes_text:
            yield Problem(*fields)


def _patches_of_other_platform(
    recipe: Recipe, lines: Mapping[str, int], registry: Registry
) -> Iterator[Problem]:
    """Warn of each Quest patch in a PC VR game's lists, and the other way round."""
    is_pc = recipe["pc"]
    listed_under = dict.fromkeys(recipe["alt"], "overport") | recipe["add"]
    for patch, category in listed_under.items():
        is_in_pc_list = category == "pcvr"
        if patch not in registry or is_in_pc_list != is_pc:
            continue  # an unknown id, or a whole list of the other platform, is reported elsewhere
        is_pc_patch = registry[patch]["category"] == "pcvr"
        if is_pc_patch != is_pc:
            cause = f"{patch} has no effect on a {_platform(is_pc)} game"
            yield Problem("warning", "wrong-platform", cause, "delete it", line=lines[patch])


def _platform(is_pc: bool) -> str:
    return "PC VR" if is_pc else "Quest"


def _unlike_analysis(recipe: Recipe, lines: Mapping[str, int], game: Game) -> Iterator[Problem]:
    """Report where a recipe's platform, engine or XR API contradicts its game's analysis."""
    if recipe["pc"] != game["pc"]:
        platform = _platform(game["pc"])
        cause = f"the analysis is of a {platform} game, so FramePort ignores these patches"
        hint = "correct kind, or the package"
        yield Problem("warning", "unlike-analysis", cause, hint, line=lines.get("kind", 1))
    hint = "check that both are of the same build"
    if _engines_differ(recipe["engine"], game["engine"]):
        cause = f"engine is {recipe['engine']} here, but {game['engine']} in the analysis"
        yield Problem("note", "unlike-analysis", cause, hint, line=lines["engine"])
    if _xr_apis_differ(recipe["xr"], game["xr"]):
        cause = f"xr is {recipe['xr']} here, but {game['xr']} in the analysis"
        yield Problem("note", "unlike-analysis", cause, hint, line=lines["xr"])


def _engines_differ(in_recipe: str, in_analysis: str) -> bool:
    if not in_recipe or not in_analysis or in_recipe == in_analysis:
        return False
    if "Other" in (in_recipe, in_analysis):  # the analyser's word for any engine it does not know
        return engine_group(in_recipe) != engine_group(in_analysis)
    return True


def _xr_apis_differ(in_recipe: str, in_analysis: str) -> bool:
    """Return whether both name APIs, and share none. A recipe may name just one of a game's."""
    if not in_recipe or in_recipe == in_analysis:
        return False
    named = _xr_apis(in_recipe)
    found = _xr_apis(in_analysis)
    if not named or not found:
        return False
    return named.isdisjoint(found)


def _xr_apis(text: str) -> set[str]:
    """Return the APIs in a text such as `OpenXR+VrApi`. The analyser calls an unknown one `?`."""
    return set(text.lower().replace("+", " ").split()) - {"?"}


def _wrong_letter_case(package: str, analysed: str, line: int) -> Problem:
    cause = f"{package} differs from its analysis in letter case, so it is not scored"
    return Problem("warning", "unlike-analysis", cause, f"write {analysed}", line=line)


def check_dates(
    recipe: Recipe, lines: Mapping[str, int], last_commit_day: str, today: str
) -> Iterator[Problem]:
    """Warn of dates that are after today, and over a year after the day of the last commit.

    An app keeps the recipe with the later date, so such a date shuts out every update.
    """
    a_year_later = f"{int(last_commit_day[:4]) + 1}{last_commit_day[4:]}"
    limit = max(a_year_later, today)
    for key, day in (("updated", recipe["updated"]), ("verified", recipe["verified"])):
        if day > limit:
            cause = (
                f"{day} is over a year after the newest commit, "
                "so FramePort would take no update before then"
            )
            yield Problem("warning", "future-date", cause, "correct the year", line=lines[key])


def check_snapshot(
    source: Path, games: Mapping[str, Game], files: Mapping[str, RecipeFile], engine: EngineInfo
) -> Iterator[Problem]:
    """Note how many analyses are older than the analyser, and how many have no recipe."""
    packages = {file["recipe"]["package"] for file in files.values() if file["recipe"]}
    if not games or not packages:
        return  # reading the empty snapshot or catalog has already given an error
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
    old = []
    for package in sorted(games):
        version = games[package]["analysed_by"]
        if version is not None and version < current:
            old.append(package)
    return old


def check_overlap(
    source: Path, games: Mapping[str, Game], recipes: Mapping[str, Recipe]
) -> Iterator[Problem]:
    """Yield an error if no game has both an analysis and a recipe."""
    if games and recipes and games.keys().isdisjoint(recipes):
        cause = "no game has both an analysis and a recipe, so there is nothing to score"
        hint = (
            "check that they belong together, and that checkout is set: "
            "without it the example is used"
        )
        yield Problem("error", "nothing-to-score", cause, hint, str(source))
