"""The questions that an evaluation asks of a checkout's rules."""

from collections.abc import Collection, Mapping
from typing import Any

from frameport_eval.core.records import Analysis, EngineFacts, Reasons, Registry, Suggestion

from .client import Worker


def registry(worker: Worker) -> Registry:
    worker.call("rules.load")
    patches: Registry = worker.call("rules.registry")
    return patches


def requires(worker: Worker) -> dict[str, list[str]]:
    required: dict[str, list[str]] = worker.call("rules.requires")
    return required


def facts(worker: Worker) -> EngineFacts:
    """Ask for the keys that a recipe may have, and for the analyser's version."""
    # The version only feeds a note, so an analyser that cannot be imported here does not stop the rules.
    [(_, version, _)] = worker.each("dumps.analyser_version", {"the analyser's start-up": None}, timeout_factor=10)
    return {
        "recipe_keys": worker.call("rules.recipe_keys"),
        "analysis_version": version if isinstance(version, int) else None,
    }


def suggest(worker: Worker, analyses: Mapping[str, Analysis]) -> tuple[dict[str, Suggestion], dict[str, Reasons]]:
    """Ask what the rules alone pick for each game, and why."""
    found = ask(worker, "rules.suggest", analyses)
    return {name: pair[0] for name, pair in found.items()}, {name: pair[1] for name, pair in found.items()}


def with_patches(patches: Mapping[str, Collection[str]], analyses: Mapping[str, Analysis]) -> dict[str, Any]:
    """Pair each game's analysis with some patches, as the worker's questions about patches take them."""
    return {package: {"patches": sorted(names), "analysis": analyses[package]} for package, names in patches.items()}


def ask(worker: Worker, job: str, items: Mapping[str, Any]) -> dict[str, Any]:
    """Ask a question of the rules, once they are loaded."""
    worker.call("rules.load")
    return worker.ask(job, items)
