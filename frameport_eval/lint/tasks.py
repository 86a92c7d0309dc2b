"""Asking the checkout how it loads and merges each recipe. Only `lint` and `check` pay for this."""

import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from frameport_eval.builds import questions
from frameport_eval.core.engine.engine import Engine
from frameport_eval.core.errors import Problem, has_errors
from frameport_eval.core.graph.declare import Job, TaskDict, needs, task
from frameport_eval.core.graph.facts import ENGINE
from frameport_eval.core.inputs import catalog, crosscheck
from frameport_eval.core.records import Analysis, EngineFacts, RecipeFile, Registry, Texts
from frameport_eval.core.settings.options import is_own_catalog
from frameport_eval.core.stages import catalog_tasks
from frameport_eval.core.stages.analysis_tasks import ANALYSES, frozen_analyses
from frameport_eval.core.stages.catalog_tasks import ENGINE_FACTS, RECIPE_FILES, RECIPE_TEXTS, REGISTRY, STRAYS

from . import problems, trials


class LintInputs(NamedTuple):
    folder: Path
    files: Mapping[str, RecipeFile]
    texts: Texts
    own_catalog: bool  # FramePort's loader can be left to find the files by itself
    registry: Registry
    engine: EngineFacts


def task_try_recipes() -> TaskDict:
    """try each recipe on FramePort's own loader and merge"""
    inputs = needs(RECIPE_FILES, REGISTRY, ENGINE_FACTS, ANALYSES, RECIPE_TEXTS, ENGINE, STRAYS)
    return task("_lint", try_recipes, inputs, despite_errors=True)


def try_recipes(job: Job) -> None:
    files = job.load(RECIPE_FILES)
    listed = sum(path.endswith(".yaml") for path in job.paths(catalog_tasks.RECIPE_PATHS))
    # A file that we refuse, such as a pipe or a huge one, could hang FramePort's loader.
    all_read = listed == sum(bool(file["recipe"]) for file in files.values()) and not has_errors(job.fact(STRAYS))
    given = LintInputs(
        folder=job.settings.catalog,
        files=files,
        texts=catalog_tasks.recipe_texts(job),
        own_catalog=is_own_catalog(job.settings) and all_read,
        registry=job.load(REGISTRY),
        engine=job.load(ENGINE_FACTS),
    )
    with job.engine("builds") as engine:
        job.problems += lint_problems(engine, given, lambda: frozen_analyses(job))


def lint_problems(
    engine: Engine, given: LintInputs, analyses: Callable[[], Mapping[str, Analysis]]
) -> Iterator[Problem]:
    """Try each recipe and yield its problems. `analyses` is called only if the engine raises for any recipe."""
    engine.expect(len(given.files))
    if unknown := questions.why_unknown(engine):
        cause = f"builds are unknown, since {unknown}, so no recipe was tried on FramePort's loader"
        yield Problem("note", "no-builds", cause, "only our own checks were made", str(given.folder))
        return
    declared = engine.call("lint.declarations")
    tried, others = trials.trials(engine, given.files, given.texts, given.own_catalog, analyses)
    yield from problems.general_problems(str(given.folder), tried, others)
    crosschecked = list(crosscheck.check_recipes(given.folder, given.files, given.registry, given.engine, {}))
    for name, trial in tried.items():
        path = os.path.join(given.folder, name)
        own = catalog.file_problems(given.files[name], path)
        known = [problem for problem in (*own, *crosschecked) if problem.file == path and problem.level == "warning"]
        if not trial["general"]:
            yield from problems.problems(path, given.files[name], trial, declared, given.registry, known)
