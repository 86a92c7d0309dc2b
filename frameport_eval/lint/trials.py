"""Trying recipes on the checkout's own loader and merge."""

import json
from collections.abc import Callable, Mapping
from functools import cached_property

from frameport_eval.builds.model import sketch
from frameport_eval.builds.questions import sketch_question
from frameport_eval.core.engine.catalog import RecipeSet
from frameport_eval.core.engine.engine import Engine
from frameport_eval.core.inputs.catalog import names_by_package
from frameport_eval.core.records import Analysis, Recipe, RecipeFile, Texts

from .model import Trial

_SKIPPED = "skipped"
_UNEXPLAINED = {"key": "", "line": 0, "why": "", "general": False, "only_on_sketch": False}


def trials(
    engine: Engine,
    files: Mapping[str, RecipeFile],
    texts: Texts,
    analyses: Callable[[], Mapping[str, Analysis]] = dict,
) -> dict[str, Trial]:
    """Return each file's trial, by name.

    `texts` are the whole catalog. `analyses` gives the real ones, to tell whether a crash is only
    for want of facts.
    """
    recipes = {name: file["recipe"] for name, file in files.items() if file["recipe"]}
    # A worker asks each rule once for sketches that are alike, so those go to the same one.
    in_order = sorted(recipes, key=lambda name: (recipes[name]["xr"], recipes[name]["engine"]))
    questions = {name: _question(name, recipes[name]) for name in in_order}
    engine = engine.with_recipes(RecipeSet(texts))
    answers = engine.ask("lint.trial", questions)

    diagnosis = _Diagnosis(engine, analyses)
    by_name = {}
    for name in sorted(answers):
        trial: Trial = answers[name] | _UNEXPLAINED
        if trial["skipped"] or trial["crash"]:
            diagnosis.explain(trial, name, files[name], texts[name])
        by_name[name] = trial
    return by_name


class _Diagnosis:
    """Finds out why recipes fail, by trying them again with parts left out."""

    def __init__(self, engine: Engine, analyses: Callable[[], Mapping[str, Analysis]]) -> None:
        self._engine = engine
        self._analyses = analyses

    def explain(self, trial: Trial, name: str, file: RecipeFile, text: bytes) -> None:
        """Fill in the cause of a failed trial: the YAML, the checkout's code, or one key."""
        recipe = file["recipe"]
        assert recipe
        yaml_error = None
        if trial["skipped"]:
            yaml_error = self._engine.call("lint.yaml_failure", text, name)
        if yaml_error:
            trial["why"] = yaml_error["cause"]
            trial["line"] = yaml_error["line"] or 0
        else:
            failure = trial["crash"] or _SKIPPED
            when_bare = self._failure(name, recipe, bare_recipe(recipe["package"]))
            trial["general"] = when_bare == failure

        if trial["general"] and trial["crash"]:
            question = "builds.crashes_without_recipe"
            crashes_anyway = self._engine.call(question, sketch(recipe), name)
            trial["only_on_sketch"] = self._builds_a_real_game or crashes_anyway
        if not trial["general"] and not trial["line"]:
            trial["key"] = self._key_at_fault(name, recipe, text, file["keys"])

    def _key_at_fault(self, name: str, recipe: Recipe, text: bytes, keys: Mapping[str, int]) -> str:
        """Return the first key without which the recipe works, or "" if there is none."""
        for key in keys:
            if not self._failure(name, recipe, _without_key(text, keys, key)):
                return key
        return ""

    def _failure(self, name: str, recipe: Recipe, text: bytes) -> str:
        """Return how a recipe fails with this text in place of its own, or "" if it works."""
        engine = self._engine.with_recipes(RecipeSet({name: text}))
        trial = engine.call("lint.trial", _question(name, recipe), name)
        return _SKIPPED if trial["skipped"] else str(trial["crash"])

    @cached_property
    def _builds_a_real_game(self) -> bool:
        """Whether the engine can build a bare recipe on a real analysis."""
        analysis = next(iter(self._analyses().values()), None)
        if not analysis:
            return False
        package = analysis["package"]
        engine = self._engine.with_recipes(RecipeSet({"bare.yaml": bare_recipe(package)}))
        build = engine.call("builds.build", analysis, package)
        return not build["crash"]


def _question(name: str, recipe: Recipe) -> dict[str, object]:
    """Return what the worker is given to try the recipe in the file of this name."""
    return {**sketch_question(recipe), "name": name}


def further_packages(engine: Engine, files: Mapping[str, RecipeFile], texts: Texts) -> list[str]:
    """List the packages that FramePort loads a recipe for, beside those of these files."""
    loaded = engine.with_recipes(RecipeSet(texts)).call("catalog.packages")
    return sorted(set(loaded) - names_by_package(files).keys())


def bare_recipe(package: str) -> bytes:
    """Return the text of a recipe that asks for nothing."""
    return f"package: {json.dumps(package)}\ntitle: T\n".encode()


def _without_key(text: bytes, keys: Mapping[str, int], key: str) -> bytes:
    """Return a recipe's text without the lines of one key. `keys` has each key's first line."""
    lines = text.split(b"\n")
    start = keys[key]
    later_keys = [line for line in keys.values() if line > start]
    end = min(later_keys, default=len(lines) + 1)
    return b"\n".join(lines[: start - 1] + lines[end - 1 :])
