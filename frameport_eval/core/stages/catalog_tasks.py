"""The tasks that parse the recipes, list the engine's patches, and check recipes against patches and analyses."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from frameport_eval.core.engine import rules
from frameport_eval.core.git import revisions
from frameport_eval.core.graph.common_inputs import CHECKOUT, GIT_STATE, TODAY
from frameport_eval.core.graph.declare import (
    Artifact,
    ComputedInput,
    Job,
    Need,
    Settings,
    TaskSpec,
    needs,
    task,
)
from frameport_eval.core.graph.job import read_all
from frameport_eval.core.graph.needs import Files
from frameport_eval.core.graph.services import ENGINE, STORE
from frameport_eval.core.graph.session import TOOL
from frameport_eval.core.inputs import catalog, crosscheck
from frameport_eval.core.inputs.source import require_checkout
from frameport_eval.core.records import EngineInfo, Recipe, RecipeFile, Registry, Texts
from frameport_eval.core.settings.project import RECIPE_MEGABYTES
from frameport_eval.core.system.store import key_of

from .analysis_tasks import GAMES

RECIPE_FILES = Artifact[dict[str, RecipeFile]]("recipe-files.json")
RECIPES = Artifact[dict[str, Recipe]]("recipes.json")
REGISTRY = Artifact[Registry]("registry.json")
ENGINE_INFO = Artifact[EngineInfo]("engine.json")
REQUIRES = Artifact[dict[str, list[str]]]("requires.json")

_LISTING = ComputedInput(
    "the catalog folder", lambda session: catalog.listing_problem(session.settings.catalog)
)
STRAYS = ComputedInput(
    "the catalog's other files",
    lambda session: catalog.strays(session.settings.catalog),
    lambda session: (
        os.path.join(folder, "") for folder, _ in catalog.subfolders(session.settings.catalog)
    ),
)
RECIPE_PATHS = Files("the recipe files", lambda session: session.recipe_files)
RECIPE_TEXTS = needs(RECIPE_PATHS, "catalog")  # of `recipe_texts`


def _analyses_path(settings: Settings) -> Path | None:
    """Return the first folder of dumps, or else the snapshot, if either is set."""
    return settings.dumps[0] if settings.dumps else settings.snapshot


def task_catalog(settings: Settings) -> TaskSpec:
    """parse and check the recipes"""
    in_checkout = (CHECKOUT, "python") if settings.catalog.is_relative_to(settings.checkout) else ()
    inputs = needs(RECIPE_TEXTS, _LISTING, STRAYS, STORE, *in_checkout)
    work = partial(load_catalog, in_checkout=bool(in_checkout))
    return task("catalog", work, inputs, targets=[RECIPES, RECIPE_FILES], despite_errors=True)


def task_crosscheck(settings: Settings) -> TaskSpec:
    """check the recipes against the patches and the analyses"""
    games = [GAMES] if _analyses_path(settings) else []
    inputs = needs(
        *games, RECIPE_FILES, REGISTRY, ENGINE_INFO, CHECKOUT, "catalog", "snapshot", "dumps"
    )
    return task("_crosscheck", check_together, inputs, GIT_STATE, TODAY, despite_errors=True)


def task_overlap(settings: Settings) -> TaskSpec:
    """check that there is something to score"""
    both: list[Need] = [GAMES, RECIPES] if _analyses_path(settings) else []
    return task("_overlap", check_overlap, *both, "snapshot", "dumps", despite_errors=True)


def load_catalog(job: Job, in_checkout: bool) -> None:
    """Parse the recipes whose bytes are new."""
    if in_checkout:
        require_checkout(job.settings.checkout, job.settings.python)
    digests = {path: job.digest(path) for path in job.paths(RECIPE_PATHS)}
    recipes, files, job.problems = parse_catalog(
        job, job.settings.catalog, digests, lambda path: job.read_file(path, RECIPE_MEGABYTES)
    )
    if unlistable := job.get(_LISTING):
        job.problems = [unlistable]
    job.problems += job.get(STRAYS)
    job.save(RECIPES, recipes)
    job.save(RECIPE_FILES, files)


def parse_catalog(
    job: Job, folder: Path, digests: Mapping[str, str], read: Callable[[str], bytes]
) -> catalog.Catalog:
    """Parse the files with these paths and digests, unless that is remembered. It needs `STORE`."""
    store = job.get(STORE)
    keys = {path: key_of("recipe", job.get(TOOL), held) for path, held in digests.items()}
    known = store.get(keys.values())
    loaded = catalog.load(folder, list(digests), lambda path: known.get(keys[path]) or read(path))
    parsed = {
        key_of("recipe", job.get(TOOL), file["digest"]): file for file in loaded.files.values()
    }
    store.put({key: file for key, file in parsed.items() if key not in known})
    return loaded


def check_together(job: Job) -> None:
    settings = job.settings
    files = job.load(RECIPE_FILES)
    engine = job.load(ENGINE_INFO)
    source = _analyses_path(settings)
    games = job.load(GAMES) if source else {}
    job.problems += crosscheck.check_recipes(
        settings.catalog, files, job.load(REGISTRY), engine, games
    )
    if source:
        job.problems += crosscheck.check_snapshot(source, games, files, engine)
    today = job.get(TODAY)
    state = job.get(GIT_STATE)
    last_day = today if state.unavailable else ""
    for name, file in files.items():
        if (recipe := file["recipe"]) and max(recipe["updated"], recipe["verified"]) > today:
            last_day = last_day or revisions.find_commit(settings.checkout, state.head)["date"]
            found = crosscheck.check_dates(recipe, file["keys"], last_day, today)
            job.problems += (
                problem._replace(file=str(settings.catalog / name)) for problem in found
            )


def check_overlap(job: Job) -> None:
    if source := _analyses_path(job.settings):
        job.problems += crosscheck.check_overlap(source, job.load(GAMES), job.load(RECIPES))


def recipe_texts(job: Job) -> Texts:
    """Map the names of the recipe files to their text."""
    return catalog.as_texts(read_all(job, job.paths(RECIPE_PATHS), RECIPE_MEGABYTES))


def task_registry(settings: Settings) -> TaskSpec:
    """ask the engine for its patches"""
    targets = (REGISTRY, ENGINE_INFO, REQUIRES)
    return task(
        "_registry",
        list_patches,
        ENGINE,
        targets=targets,
        despite_errors=True,
        remembers=["engine", "store", "checkouts"],
    )


def list_patches(job: Job) -> None:
    engine = job.get(ENGINE)
    registry = rules.registry(engine)
    facts = rules.engine_info(engine)
    requires = engine.call("rules.requires")
    job.save(REQUIRES, requires)
    job.save(REGISTRY, registry)
    job.save(ENGINE_INFO, facts)
