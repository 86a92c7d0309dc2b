"""The questions that an evaluation asks of a checkout's rules."""

from collections.abc import Collection, Mapping
from typing import Any

from ..schema.records import Analysis, EngineFacts, Proposal, Reading, Reasons, Registry, Suggestion
from .client import Worker


def registry(worker: Worker) -> Registry:
    worker.call("rules.load")
    patches: Registry = worker.call("rules.registry")
    return patches


def requires(worker: Worker) -> dict[str, list[str]]:
    required: dict[str, list[str]] = worker.call("rules.requires")
    return required


def facts(worker: Worker) -> EngineFacts:
    # The version only feeds a note, so an analyser that cannot be imported here does not stop the rules.
    [(_, version, _)] = worker.each("dumps.analyser_version", {"the analyser's start-up": None}, timeout_factor=10)
    return {
        "recipe_keys": worker.call("rules.recipe_keys"),
        "analysis_version": version if isinstance(version, int) else None,
    }


def suggest(worker: Worker, analyses: Mapping[str, Analysis]) -> tuple[dict[str, Suggestion], dict[str, Reasons]]:
    found = _ask(worker, "rules.suggest", analyses)
    return {name: pair[0] for name, pair in found.items()}, {name: pair[1] for name, pair in found.items()}


def warnings(
    worker: Worker, proposals: Mapping[str, Proposal], analyses: Mapping[str, Analysis]
) -> dict[str, dict[str, list[str]]]:
    """Package -> candidate -> the engine's warnings for the recipe with that patch added."""
    items = {package: {**proposal, "analysis": analyses[package]} for package, proposal in proposals.items()}
    return _ask(worker, "rules.warnings", items)


def readings(
    worker: Worker, patches: Mapping[str, Collection[str]], analyses: Mapping[str, Analysis]
) -> dict[str, dict[str, Reading]]:
    """For each package, what the rules of its `patches` say and which facts they read."""
    return _ask(worker, "rules.trace", _with_patches(patches, analyses))


def name_dependent(
    worker: Worker, patches: Mapping[str, Collection[str]], analyses: Mapping[str, Analysis]
) -> dict[str, list[str]]:
    """For each package, those of its `patches` that are decided by its package name or label."""
    items = _with_patches(patches, analyses)
    worker.call("rules.load")
    # Rules may well fail on a masked name, and then nothing is known.
    return {package: found for package, found, _ in worker.each("rules.depends_on_name", items) if found}


def locate(worker: Worker, patch: str) -> tuple[str, int]:
    """The file and line of a patch's detect()."""
    place = _ask(worker, "rules.locate", {patch: patch})[patch]
    return place["file"], place["line"]


def keys_for(worker: Worker, patch: str) -> list[str]:
    """The recipe keys that switch a patch on without naming it, such as `shared_folder`."""
    keys: list[str] = _ask(worker, "rules.keys_for", {patch: patch})[patch]
    return keys


def _with_patches(patches: Mapping[str, Collection[str]], analyses: Mapping[str, Analysis]) -> dict[str, Any]:
    return {package: {"patches": sorted(names), "analysis": analyses[package]} for package, names in patches.items()}


def _ask(worker: Worker, job: str, items: Mapping[str, Any]) -> dict[str, Any]:
    worker.call("rules.load")
    return worker.ask(job, items)
