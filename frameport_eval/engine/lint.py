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
    blanks = {name: blank_analysis(r["package"], r["pc"]) for name, file in files.items() if (r := file["recipe"])}
    worker.call(
        "builds.use_catalog", None if own_catalog else {name: texts[name] for name in blanks}, timeout_factor=10
    )
    answers = worker.ask("lint.trial", blanks)
    failed = [name for name, trial in answers.items() if trial["skipped"] or trial["crash"]]
    packages = {blank["package"] for blank in blanks.values()}
    # A package that YAML reads otherwise, such as a number, is no further recipe.
    others = (
        [] if any(answers[name]["skipped"] for name in failed) else sorted({*worker.call("lint.loaded")} - packages)
    )

    def fails(name: str, text: str) -> str:
        worker.call("builds.use_catalog", {name: text})
        trial = worker.call("lint.trial", blanks[name], name)
        return "skipped" if trial["skipped"] else str(trial["crash"])

    found: dict[str, Trial] = {name: trial | _UNEXPLAINED for name, trial in answers.items()}
    for name in failed:
        trial, keys = found[name], files[name]["keys"]
        if trial["skipped"] and (unreadable := worker.call("lint.yaml_failure", texts[name], name)):
            trial["why"], trial["line"] = unreadable["cause"], unreadable["line"] or 0
        elif fails(name, f"package: {json.dumps(blanks[name]['package'])}\ntitle: T\n") == (
            trial["crash"] or "skipped"
        ):
            trial["general"] = True
        if not trial["line"] and not trial["general"]:
            trial["key"] = next((key for key in keys if not fails(name, _without(texts[name], keys, key))), "")
    return found, others


def _without(text: str, keys: Mapping[str, int], key: str) -> str:
    lines = text.split("\n")
    end = min((line for line in keys.values() if line > keys[key]), default=len(lines) + 1)
    return "\n".join(lines[: keys[key] - 1] + lines[end - 1 :])
