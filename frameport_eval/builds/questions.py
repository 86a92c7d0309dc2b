"""Asking the checkout's code for builds."""

from collections.abc import Mapping

from frameport_eval.core.engine.catalog import RecipeSet
from frameport_eval.core.engine.engine import Engine
from frameport_eval.core.records import Analysis, Recipe, Texts

from .model import Build, Builds, sketch, with_delivery


def why_unknown(engine: Engine) -> str:
    """Return why this checkout cannot be asked for builds, or "" if it can."""
    reason: str = engine.call("builds.why_unknown")
    return reason


def all_builds(
    engine: Engine,
    analyses: Mapping[str, Analysis],
    files: Texts,
    recipes: Mapping[str, Recipe] = {},
) -> Builds:
    """Build every analysed game, and a sketch for each of the other `recipes`."""
    reason = why_unknown(engine)
    if reason:
        return Builds(unknown=reason)
    unanalysed = {package: recipes[package] for package in recipes if package not in analyses}
    sketches = {package: sketch(recipe) for package, recipe in unanalysed.items()}
    with_catalog = engine.with_recipes(RecipeSet(files))
    built = with_catalog.ask("builds.build", {**sketches, **analyses})
    questions = {package: sketch_question(recipe) for package, recipe in unanalysed.items()}
    contradictions = with_catalog.ask("sketches.contradictions", questions)
    return Builds(
        games={package: built[package] for package in analyses},
        sketches={package: built[package] for package in sketches},
        contradictions={package: found for package, found in contradictions.items() if found},
        **engine.call("builds.declarations"),
    )


def sketch_question(recipe: Recipe) -> dict[str, object]:
    """Return what the worker needs to test a recipe: its sketch, listed and removed patches."""
    added_or_set = [*recipe["add"], *recipe["settings"]]
    listed = [patch for patch in added_or_set if patch not in recipe["remove"]]
    return {"sketch": sketch(recipe), "listed": listed, "removed": recipe["remove"]}


def builds(engine: Engine, analyses: Mapping[str, Analysis], files: Texts) -> dict[str, Build]:
    """Build some games, with these files as the catalog."""
    if not analyses:
        return {}
    built = engine.with_recipes(RecipeSet(files)).ask("builds.build", analyses)
    return with_delivery(built, engine.call("builds.declarations")["delivery"])
