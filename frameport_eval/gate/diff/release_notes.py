"""`diff --release`: what a release delivers, and what the last one has downloaded already."""

from frameport_eval.builds.changes import differences
from frameport_eval.builds.model import BuildDifference
from frameport_eval.core.wording import distinct_titles
from frameport_eval.gate.comparison import Comparison, Step
from frameport_eval.gate.rebuilds import why_rebuilt
from frameport_eval.gate.releases.model import Download, Release

from .edits_screen import NOT_TAKEN
from .model import ReleasedGame, ReleaseNotes


def release_notes(comparison: Comparison, release: Release) -> ReleaseNotes:
    """List, by title, each game for which anything has changed since the last release."""
    games = []
    for package in comparison.before.keys() | comparison.after.keys():
        game = _released_game(package, comparison, release.downloads.get(package))
        if game["arrives"] or game["rebuild"] or game["live"]:
            games.append(game)
    games.sort(key=lambda game: (game["title"].casefold(), game["package"]))
    recipes = {**comparison.old.recipes, **comparison.new.recipes}
    return ReleaseNotes(tag=release.tag, games=games, titles=distinct_titles(recipes.values()))


def _released_game(package: str, comparison: Comparison, download: Download | None) -> ReleasedGame:
    """Split a game's changes into what is live and what arrives with the next release.

    What the last release builds once it has downloaded today's recipe is live. The step from there
    to today's build arrives.
    """
    on_sketch = package not in comparison.new.games
    today = comparison.after.get(package)
    if today and download and download.before and download.after:
        live = differences(download.before, download.after, on_sketch)
        steps = [Step(download.after, today)]
    else:
        live = []
        steps = comparison.steps(package)

    arrives = []
    for before, after in steps:
        arrives += differences(before, after, on_sketch)
    if not steps:
        arrives = _recipe_gained_or_lost(package, comparison)
    if on_sketch:  # with no recipe, a sketch says nothing of what players have installed
        steps = [step for step in steps if step.before["has_recipe"]]

    is_edited = package in comparison.new.recipes and package in comparison.replay.edited
    is_fate_unknown = not download or download.fate == "unknown"
    return ReleasedGame(
        package=package,
        title=_title(package, comparison),
        on_sketch=on_sketch,
        arrives=arrives,
        waited=_why_it_waited(download),
        may_be_live=is_edited and is_fate_unknown,
        rebuild=sorted(why_rebuilt(steps, comparison)),
        live=live,
    )


def _recipe_gained_or_lost(package: str, comparison: Comparison) -> list[BuildDifference]:
    """Return all that is known of a game that only one side builds."""
    had_recipe = package in comparison.old.recipes
    has_recipe = package in comparison.new.recipes
    if had_recipe == has_recipe:
        return []
    return [BuildDifference(item="recipe", change="gained" if has_recipe else "lost", detail="")]


def _title(package: str, comparison: Comparison) -> str:
    """Return a game's title from its recipe, else its label from its analysis, else its package."""
    for inputs in (comparison.new, comparison.old):
        if package in inputs.recipes:
            return inputs.recipes[package]["title"]
    for inputs in (comparison.new, comparison.old):
        if package in inputs.games:
            return inputs.games[package]["label"]
    return package


def _why_it_waited(download: Download | None) -> str:
    """Return why the last release does not use an edited recipe, or "" if it does."""
    if not download:
        return ""
    if download.refusal:
        return download.refusal
    return NOT_TAKEN.get(download.fate, "").lower()
