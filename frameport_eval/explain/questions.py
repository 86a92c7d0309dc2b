"""What `explain` asks the checkout's rules."""

from collections.abc import Collection, Mapping

from frameport_eval.core.engine.client import Worker
from frameport_eval.core.engine.rules import ask, with_patches
from frameport_eval.core.records import Analysis

from .model import Reading


def trace_rules(
    worker: Worker, patches: Mapping[str, Collection[str]], analyses: Mapping[str, Analysis]
) -> dict[str, dict[str, Reading]]:
    """For each package, what the rules of its `patches` say and which facts they read."""
    return ask(worker, "rules.trace", with_patches(patches, analyses))


def locate(worker: Worker, patch: str) -> tuple[str, int]:
    """The file and line of a patch's detect()."""
    place = ask(worker, "rules.locate", {patch: patch})[patch]
    return place["file"], place["line"]


def keys_for(worker: Worker, patch: str) -> list[str]:
    """The recipe keys that switch a patch on without naming it, such as `shared_folder`."""
    keys: list[str] = ask(worker, "rules.keys_for", {patch: patch})[patch]
    return keys
