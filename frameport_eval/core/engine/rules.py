"""The questions that an evaluation asks of a checkout's rules."""

from collections.abc import Collection, Mapping
from typing import Any

from frameport_eval.core.records import Analysis, EngineInfo, Reasons, Registry, Suggestion

from .client import Answerer


def registry(engine: Answerer) -> Registry:
    patches: Registry = engine.call("rules.registry")
    return patches


def engine_info(engine: Answerer) -> EngineInfo:
    """Ask for the keys that a recipe may have, and for the analyser's version."""
    # The version only feeds a note, so an analyser that cannot be imported here does not stop the rules.
    [(_, version, _)] = engine.each(
        "dumps.analyser_version", {"the analyser's start-up": None}, timeout_factor=10
    )
    keys = engine.call("rules.recipe_keys")
    return EngineInfo(
        recipe_keys=keys, analysis_version=version if isinstance(version, int) else None
    )


def suggest(
    engine: Answerer, analyses: Mapping[str, Analysis]
) -> tuple[dict[str, Suggestion], dict[str, Reasons]]:
    """Ask what the rules alone pick for each game, and why."""
    found = engine.ask("rules.suggest", analyses)
    return {name: pair[0] for name, pair in found.items()}, {
        name: pair[1] for name, pair in found.items()
    }


def with_patches(
    patches: Mapping[str, Collection[str]], analyses: Mapping[str, Analysis]
) -> dict[str, Any]:
    """Pair each game's analysis with some patches, as the worker's questions about patches take them."""
    return {
        package: {"patches": sorted(names), "analysis": analyses[package]}
        for package, names in patches.items()
    }
