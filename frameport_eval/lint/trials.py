"""Trying recipes on the checkout's own loader and merge."""

import json
from collections.abc import Callable, Mapping
from functools import cache

from frameport_eval.builds.questions import sketch_question
from frameport_eval.core.engine.catalog import RecipeSet
from frameport_eval.core.engine.engine import Engine
from frameport_eval.core.inputs.catalog import names_by_package
from frameport_eval.core.records import Analysis, RecipeFile, Texts

from .model import Trial

_UNEXPLAINED = {"key": "", "line": 0, "why": "", "general": False, "only_on_sketch": False}


def trials(
    engine: Engine,
    files: Mapping[str, RecipeFile],
    texts: Texts,
    analyses: Callable[[], Mapping[str, Analysis]] = dict,
) -> dict[str, Trial]:
    """Return each file's trial, by name.

    `texts` are the whole catalog. `analyses` gives the real ones, to tell whether a crash is only for want of facts.
    """
    recipes = {name: file["recipe"] for name, file in files.items() if file["recipe"]}
    questions = {
        name: {**sketch_question(recipe), "name": name} for name, recipe in recipes.items()
    }
    engine = engine.with_recipes(RecipeSet(texts))
    # A worker asks each rule once for sketches that are alike, so those go to the same one.
    alike = sorted(recipes, key=lambda name: (recipes[name]["xr"], recipes[name]["engine"]))
    answers = dict(
        sorted(engine.ask("lint.trial", {name: questions[name] for name in alike}).items())
    )
    failed = [name for name, trial in answers.items() if trial["skipped"] or trial["crash"]]

    def failure_with(name: str, text: bytes) -> str:
        """How the recipe fails with this text in place of its own. Empty if it works."""
        trial = engine.with_recipes(RecipeSet({name: text})).call(
            "lint.trial", questions[name], name
        )
        return "skipped" if trial["skipped"] else str(trial["crash"])

    @cache
    def merges_a_real_game() -> bool:
        analysis = next(iter(analyses().values()), None)
        if not analysis:
            return False
        bare = RecipeSet({"bare.yaml": bare_recipe(analysis["package"])})
        return not engine.with_recipes(bare).call("builds.build", analysis, analysis["package"])[
            "crash"
        ]

    found: dict[str, Trial] = {name: trial | _UNEXPLAINED for name, trial in answers.items()}
    for name in failed:
        trial = found[name]
        keys = files[name]["keys"]
        unreadable = (
            engine.call("lint.yaml_failure", texts[name], name) if trial["skipped"] else None
        )
        if unreadable:
            trial["why"] = unreadable["cause"]
            trial["line"] = unreadable["line"] or 0
        else:
            when_bare = failure_with(name, bare_recipe(recipes[name]["package"]))
            trial["general"] = when_bare == (trial["crash"] or "skipped")
        if trial["general"] and trial["crash"]:
            trial["only_on_sketch"] = engine.call(
                "builds.crashes_without_recipe", questions[name]["sketch"], name
            )
            trial["only_on_sketch"] |= merges_a_real_game()
        if not trial["line"] and not trial["general"]:
            at_fault = (
                key for key in keys if not failure_with(name, _without_key(texts[name], keys, key))
            )
            trial["key"] = next(at_fault, "")
    return found


def further_packages(engine: Engine, files: Mapping[str, RecipeFile], texts: Texts) -> list[str]:
    """List the packages that FramePort loads a recipe for, beside those of these files."""
    loaded = engine.with_recipes(RecipeSet(texts)).call("catalog.packages")
    return sorted(set(loaded) - names_by_package(files).keys())


def bare_recipe(package: str) -> bytes:
    """Return the text of a recipe that asks for nothing."""
    return f"package: {json.dumps(package)}\ntitle: T\n".encode()


def _without_key(text: bytes, keys: Mapping[str, int], key: str) -> bytes:
    lines = text.split(b"\n")
    end = min((line for line in keys.values() if line > keys[key]), default=len(lines) + 1)
    return b"\n".join(lines[: keys[key] - 1] + lines[end - 1 :])
