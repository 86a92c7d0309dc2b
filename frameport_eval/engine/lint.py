"""Trying recipes on the checkout's own loader and merge."""

import json
from collections.abc import Mapping

from ..schema.records import Declarations, RecipeFile, Texts, Trial
from .builds import blank_analysis
from .client import Worker

_UNEXPLAINED = {"key": "", "line": 0, "why": "", "general": False}


def declarations(worker: Worker) -> Declarations:
    found: Declarations = worker.call("lint.declarations")
    return found


def trials(
    worker: Worker, files: Mapping[str, RecipeFile], texts: Texts, own_catalog: bool
) -> tuple[dict[str, Trial], list[str]]:
    """Each file's trial, by name, and the packages that FramePort loads beyond these."""
    recipes = {name: file["recipe"] for name, file in files.items() if file["recipe"]}
    blanks = {name: blank_analysis(recipe["package"], recipe["pc"]) for name, recipe in recipes.items()}
    worker.call(
        "builds.use_catalog", None if own_catalog else {name: texts[name] for name in blanks}, timeout_factor=10
    )
    answers = worker.ask("lint.trial", blanks)
    failed = [name for name, trial in answers.items() if trial["skipped"] or trial["crash"]]
    packages = {blank["package"] for blank in blanks.values()}
    # A package that YAML reads otherwise, such as a number, is no further recipe.
    others: list[str] = []
    if not any(answers[name]["skipped"] for name in failed):
        others = sorted({*worker.call("lint.loaded")} - packages)

    def failure_with(name: str, text: str) -> str:
        """How the recipe fails with this text in place of its own. Empty if it works."""
        worker.call("builds.use_catalog", {name: text})
        trial = worker.call("lint.trial", blanks[name], name)
        return "skipped" if trial["skipped"] else str(trial["crash"])

    found: dict[str, Trial] = {name: trial | _UNEXPLAINED for name, trial in answers.items()}
    for name in failed:
        trial = found[name]
        keys = files[name]["keys"]
        unreadable = worker.call("lint.yaml_failure", texts[name], name) if trial["skipped"] else None
        if unreadable:
            trial["why"] = unreadable["cause"]
            trial["line"] = unreadable["line"] or 0
        else:
            minimal_recipe = f"package: {json.dumps(blanks[name]['package'])}\ntitle: T\n"
            if failure_with(name, minimal_recipe) == (trial["crash"] or "skipped"):
                trial["general"] = True
        if not trial["line"] and not trial["general"]:
            trial["key"] = next(
                (key for key in keys if not failure_with(name, _without_key(texts[name], keys, key))), ""
            )
    return found, others


def _without_key(text: str, keys: Mapping[str, int], key: str) -> str:
    lines = text.split("\n")
    end = min((line for line in keys.values() if line > keys[key]), default=len(lines) + 1)
    return "\n".join(lines[: keys[key] - 1] + lines[end - 1 :])
