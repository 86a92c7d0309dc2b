"""Asking the checkout how it loads and merges each recipe. Only `lint` and `check` do so."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from frameport_eval.builds import questions
from frameport_eval.core.engine.engine import Engine
from frameport_eval.core.errors import Problem
from frameport_eval.core.graph.declare import Job, Settings, TaskSpec, needs, task
from frameport_eval.core.graph.services import ENGINE
from frameport_eval.core.inputs import catalog, crosscheck
from frameport_eval.core.records import Analysis, EngineInfo, RecipeFile, Registry, Texts
from frameport_eval.core.stages import catalog_tasks
from frameport_eval.core.stages.analysis_tasks import ANALYSES, frozen_analyses
from frameport_eval.core.stages.catalog_tasks import (
    ENGINE_INFO,
    RECIPE_FILES,
    RECIPE_TEXTS,
    REGISTRY,
)

from . import problems, trials


class LintInputs(NamedTuple):
    """A catalog, and what is known of the code that it is tried on."""

    folder: Path
    files: Mapping[str, RecipeFile]
    texts: Texts
    registry: Registry
    engine_info: EngineInfo


def task_try_recipes(settings: Settings) -> TaskSpec:
    """try each recipe on FramePort's own loader and merge"""
    inputs = needs(RECIPE_FILES, REGISTRY, ENGINE_INFO, ANALYSES, RECIPE_TEXTS, ENGINE)
    return task("_lint", try_recipes, inputs, despite_errors=True)


def try_recipes(job: Job) -> None:
    given = LintInputs(
        folder=job.settings.catalog,
        files=job.load(RECIPE_FILES),
        texts=catalog_tasks.recipe_texts(job),
        registry=job.load(REGISTRY),
        engine_info=job.load(ENGINE_INFO),
    )
    engine = job.get(ENGINE)
    job.problems += lint_problems(engine, given, lambda: frozen_analyses(job))


def lint_problems(
    engine: Engine, given: LintInputs, analyses: Callable[[], Mapping[str, Analysis]]
) -> Iterator[Problem]:
    """Try each recipe and yield its problems. `analyses` is called only if the engine raises."""
    if unknown := questions.why_unknown(engine):
        cause = f"builds are unknown, since {unknown}, so no recipe was tried on FramePort's loader"
        hint = "only our own checks were made"
        yield Problem("note", "no-builds", cause, hint, str(given.folder))
        return
    declared = engine.call("lint.declarations")
    # Leave out the files that we cannot parse: a huge one could hang FramePort's loader.
    texts = {name: given.texts[name] for name, file in given.files.items() if file["recipe"]}
    tried = trials.trials(engine, given.files, texts, analyses)
    hidden_packages = []
    # A "skipped" recipe may have been loaded under another package, as when YAML reads that as a
    # number. It would then be mistaken for a hidden file's.
    if not any(trial["skipped"] for trial in tried.values()):
        hidden_packages = trials.packages_only_frameport_finds(engine, given.files, texts)
    yield from problems.general_problems(str(given.folder), tried, hidden_packages)

    crosschecked = list(
        crosscheck.check_recipes(given.folder, given.files, given.registry, given.engine_info, {})
    )
    for name, trial in tried.items():
        if trial["general"]:  # not this recipe's fault, and reported above
            continue
        file = given.files[name]
        path = os.path.join(given.folder, name)
        known = _warnings_in(path, [*catalog.file_problems(file, path), *crosschecked])
        yield from problems.recipe_problems(path, file, trial, declared, given.registry, known)


def _warnings_in(path: str, found: Iterable[Problem]) -> list[Problem]:
    return [problem for problem in found if problem.file == path and problem.level == "warning"]
