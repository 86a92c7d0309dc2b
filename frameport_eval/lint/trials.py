"""Trying recipes on the checkout's own loader and merge.

In a *trial*, FramePort loads one recipe and builds the game's sketch with it. The trial *fails* if
the loader skips the recipe or FramePort raises. A *bare* recipe has only a package and a title.
"""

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
# The fields of a `Trial` that the worker does not give. `_Diagnosis.explain` fills them in.
_UNEXPLAINED = {"key": "", "line": 0, "why": "", "general": False, "only_on_sketch": False}


def trials(
    engine: Engine,
    files: Mapping[str, RecipeFile],
    texts: Texts,
    analyses: Callable[[], Mapping[str, Analysis]] = dict,
) -> dict[str, Trial]:
    """Load and build each file's recipe, and return what became of it, by the file's name.

    `texts` are the catalog that FramePort is given. `analyses` returns the real analyses, which
    show whether a crash comes only from the facts that a sketch lacks.
    """
    recipes = {name: file["recipe"] for name, file in files.items() if file["recipe"]}
    # A worker reuses a rule's answer for sketches that are alike, so keep those together.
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
        if trial["skipped"] and (yaml_error := self._engine.call("lint.yaml_failure", text, name)):
            trial["why"] = yaml_error["cause"]
            trial["line"] = yaml_error["line"] or 0
            if not trial["line"]:
                trial["key"] = self._key_at_fault(name, recipe, text, file["keys"])
            return

        if self._bare_recipe_fails_alike(trial, name, recipe):
            trial["general"] = True
            if trial["crash"]:
                trial["only_on_sketch"] = self._is_sketch_at_fault(name, recipe)
            return

        trial["key"] = self._key_at_fault(name, recipe, text, file["keys"])

    def _bare_recipe_fails_alike(self, trial: Trial, name: str, recipe: Recipe) -> bool:
        """Whether a bare recipe fails in the same way, so that this one's text is not the cause."""
        failure = trial["crash"] or _SKIPPED
        return self._failure(name, recipe, bare_recipe(recipe["package"])) == failure

    def _is_sketch_at_fault(self, name: str, recipe: Recipe) -> bool:
        """Whether to blame a bare recipe's crash on the sketch, and not on the loader or the merge.

        Either of two signs clears those: they work on a real analysis, or the rules raise on the
        sketch even with no recipe to load.
        """
        rules_alone_raise = self._engine.call("builds.crashes_without_recipe", sketch(recipe), name)
        return self._builds_a_real_game or bool(rules_alone_raise)

    def _key_at_fault(
        self, name: str, recipe: Recipe, text: bytes, key_lines: Mapping[str, int]
    ) -> str:
        """Return the first key without which the recipe works, or "" if there is none."""
        for key in key_lines:
            if not self._failure(name, recipe, _without_key(text, key_lines, key)):
                return key
        return ""

    def _failure(self, name: str, recipe: Recipe, text: bytes) -> str:
        """Try this text as the recipe. Return `_SKIPPED`, the crash's text, or "" if it works."""
        engine = self._engine.with_recipes(RecipeSet({name: text}))
        trial = engine.call("lint.trial", _question(name, recipe), name)
        return _SKIPPED if trial["skipped"] else str(trial["crash"])

    @cached_property
    def _builds_a_real_game(self) -> bool:
        """Whether there is a real analysis, and a bare recipe builds on the first of them."""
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


def packages_only_frameport_finds(
    engine: Engine, files: Mapping[str, RecipeFile], texts: Texts
) -> list[str]:
    """List the packages that FramePort loads a recipe for, though none of `files` is theirs.

    Such a recipe comes from a hidden file, which this tool does not take for a recipe.
    """
    loaded = engine.with_recipes(RecipeSet(texts)).call("catalog.packages")
    return sorted(set(loaded) - names_by_package(files).keys())


def bare_recipe(package: str) -> bytes:
    """Return the text of a recipe that asks for nothing."""
    return f"package: {json.dumps(package)}\ntitle: T\n".encode()


def _without_key(text: bytes, key_lines: Mapping[str, int], key: str) -> bytes:
    """Return a recipe's text without one key and its value. `key_lines` has where keys start."""
    lines = text.split(b"\n")
    start = key_lines[key]
    later_starts = [line for line in key_lines.values() if line > start]
    end = min(later_starts, default=len(lines) + 1)
    return b"\n".join(lines[: start - 1] + lines[end - 1 :])
