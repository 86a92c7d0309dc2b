"""The questions that an evaluation asks of a checkout's rules."""

from collections.abc import Collection, Mapping
from typing import Any

from frameport_eval.core.records import Analysis, EngineInfo, Reasons, Registry, Suggestion

from .client import Answerer


def registry(engine: Answerer) -> Registry:
    """Ask for the checkout's patches."""
    patches: Registry = engine.call("rules.registry")
    return patches


def engine_info(engine: Answerer) -> EngineInfo:
    """Ask for the keys that a recipe may have, and for the analyser's version."""
    # The version only feeds a note, so an analyser that cannot be imported here is no error.
    start_up = {"the analyser's start-up": None}
    [(_, version, _)] = engine.each("dumps.analyser_version", start_up, timeout_factor=10)
    if not isinstance(version, int):
        version = None
    return EngineInfo(recipe_keys=engine.call("rules.recipe_keys"), analysis_version=version)


def suggest(
    engine: Answerer, analyses: Mapping[str, Analysis]
) -> tuple[dict[str, Suggestion], dict[str, Reasons]]:
    """Ask what the rules alone pick for each game, and why."""
    suggestions = {}
    reasons = {}
    for package, answer in engine.ask("rules.suggest", analyses).items():
        suggestions[package], reasons[package] = answer
    return suggestions, reasons


def with_patches(
    patches: Mapping[str, Collection[str]], analyses: Mapping[str, Analysis]
) -> dict[str, Any]:
    """Return the items for a job such as `rules.trace`. Both arguments are by package."""
    return {
        package: {"patches": sorted(names), "analysis": analyses[package]}
        for package, names in patches.items()
    }
