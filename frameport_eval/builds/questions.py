"""The questions that need the checkout's catalog: what players get. Ask them of the engine for builds."""

from collections.abc import Mapping

from frameport_eval.core.engine.client import Answerer
from frameport_eval.core.engine.engine import Engine
from frameport_eval.core.records import Analysis, Recipe, Texts

from .model import Build, Builds, sketch, with_delivery


def why_unknown(engine: Answerer) -> str:
    """Return why this checkout cannot be asked, or nothing."""
    reason: str = engine.call("builds.load")
    return reason


def use_catalog(engine: Answerer, texts: Texts, is_own: bool = False) -> None:
    """Have FramePort load a catalog of just these files. If it `is_own`, the loader is left to find them by itself."""
    engine.load_catalog("builds.use_catalog", None if is_own else texts, version=texts)


def all_builds(
    engine: Engine, analyses: Mapping[str, Analysis], texts: Texts, is_own: bool, recipes: Mapping[str, Recipe] = {}
) -> Builds:
    """Build every analysed game, and a sketch for each of the other `recipes`. See `use_catalog`."""
    engine.expect(len({*analyses, *recipes}))
    if unknown := why_unknown(engine):
        return Builds(unknown)
    unanalysed = {package: recipe for package, recipe in recipes.items() if package not in analyses}
    use_catalog(engine, texts, is_own)
    games = engine.ask("builds.build", analyses)
    sketches = engine.ask("builds.build", {package: sketch(recipe) for package, recipe in unanalysed.items()})
    questions = {package: sketch_question(recipe) for package, recipe in unanalysed.items()}
    contradictions = {p: found for p, found in engine.ask("sketches.contradictions", questions).items() if found}
    declared = engine.call("builds.declarations")
    return Builds(games=games, sketches=sketches, contradictions=contradictions, **declared)


def sketch_question(recipe: Recipe) -> dict[str, object]:
    """Return a recipe as the worker's questions about sketches take it."""
    listed = [patch for patch in (*recipe["add"], *recipe["settings"]) if patch not in recipe["remove"]]
    return {"sketch": sketch(recipe), "listed": listed, "removed": recipe["remove"]}


def builds(engine: Answerer, analyses: Mapping[str, Analysis], texts: Texts | None = None) -> dict[str, Build]:
    """Build some games, with a catalog of just these files, or else with the one that is loaded."""
    if not analyses:
        return {}
    if texts is not None:
        use_catalog(engine, texts)
    return with_delivery(engine.ask("builds.build", analyses), engine.call("builds.declarations")["delivery"])
