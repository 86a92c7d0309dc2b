"""The tasks that parse the recipes, list the engine's patches, and check that they agree."""

import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from frameport_eval.core.engine import rules
from frameport_eval.core.errors import Problem
from frameport_eval.core.git import revisions
from frameport_eval.core.graph.common_inputs import CHECKOUT, GIT_STATE, TODAY
from frameport_eval.core.graph.declare import (
    Artifact,
    ComputedInput,
    Job,
    Need,
    Session,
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
REQUIRES = Artifact[dict[str, list[str]]]("requires.json")  # patch id -> the patches it requires

# The workers' bytecode and parsed YAML, the stored answers, and the checkouts of commits. Many
# tasks fill these folders. `_registry` declares them, so that `clean` deletes them.
_SHARED_CACHE_FOLDERS = ("engine", "store", "checkouts")


def _catalog_subfolders(session: Session) -> Iterator[str]:
    """Yield the catalog's subfolders, so that `watch` sees a file appear in one."""
    for folder, _ in catalog.subfolders(session.settings.catalog):
        yield os.path.join(folder, "")  # the final separator means the folder's list of names


_LISTING_PROBLEM = ComputedInput(
    "the catalog folder", lambda session: catalog.listing_problem(session.settings.catalog)
)
STRAYS = ComputedInput(
    "the catalog's other files",
    lambda session: catalog.strays(session.settings.catalog),
    watched_paths=_catalog_subfolders,
)
RECIPE_PATHS = Files("the recipe files", lambda session: session.recipe_files)
RECIPE_TEXTS = needs(RECIPE_PATHS, "catalog")  # what a task declares to call `recipe_texts`


def _analyses_path(settings: Settings) -> Path | None:
    """Return the first folder of dumps, or else the snapshot, if either is set."""
    return settings.dumps[0] if settings.dumps else settings.snapshot


def task_catalog(settings: Settings) -> TaskSpec:
    """parse and check the recipes"""
    inputs = needs(RECIPE_TEXTS, _LISTING_PROBLEM, STRAYS, STORE)
    in_checkout = settings.catalog.is_relative_to(settings.checkout)
    if in_checkout:
        inputs = needs(inputs, CHECKOUT, "python")
    action = partial(load_catalog, in_checkout=in_checkout)
    return task("catalog", action, inputs, targets=[RECIPES, RECIPE_FILES], despite_errors=True)


def task_crosscheck(settings: Settings) -> TaskSpec:
    """check the recipes against the patches and the analyses"""
    games = [GAMES] if _analyses_path(settings) else []
    files = needs(*games, RECIPE_FILES, REGISTRY, ENGINE_INFO, CHECKOUT)
    others = needs("catalog", "snapshot", "dumps", GIT_STATE, TODAY)
    return task("_crosscheck", check_together, files, others, despite_errors=True)


def task_overlap(settings: Settings) -> TaskSpec:
    """check that there is something to score"""
    files: list[Need] = [GAMES, RECIPES] if _analyses_path(settings) else []
    return task("_overlap", check_overlap, *files, "snapshot", "dumps", despite_errors=True)


def load_catalog(job: Job, in_checkout: bool) -> None:
    """Save the work tree's parsed recipes, and report the catalog's problems.

    If the catalog is `in_checkout`, a wrong checkout is reported, and not a missing catalog.
    """
    if in_checkout:
        require_checkout(job.settings.checkout, job.settings.python)
    digests = {path: job.digest(path) for path in job.paths(RECIPE_PATHS)}
    read = partial(job.read_file, megabytes=RECIPE_MEGABYTES)
    recipes, files, problems = parse_catalog(job, job.settings.catalog, digests, read)
    listing_problem = job.get(_LISTING_PROBLEM)
    job.problems = [listing_problem] if listing_problem else problems
    job.problems += job.get(STRAYS)
    job.save(RECIPES, recipes)
    job.save(RECIPE_FILES, files)


def parse_catalog(
    job: Job, folder: Path, digests: Mapping[str, str], read: Callable[[str], bytes]
) -> catalog.Catalog:
    """Parse a catalog, given the digest of each recipe by its path.

    The store keeps each parsed recipe under its digest, so only a new or edited one is read.
    """
    store = job.get(STORE)
    tool = job.get(TOOL)

    def store_key(file_digest: str) -> str:
        return key_of("recipe", tool, file_digest)

    key_by_path = {path: store_key(file_digest) for path, file_digest in digests.items()}
    parsed_earlier = store.get(key_by_path.values())

    def parsed_or_bytes(path: str) -> RecipeFile | bytes:
        parsed: RecipeFile | None = parsed_earlier.get(key_by_path[path])
        return parsed if parsed else read(path)

    loaded = catalog.load(folder, list(digests), parsed_or_bytes)
    # `loaded.files` goes by printable name, not by path, so each key is made again from a digest.
    parsed_by_key = {store_key(file["digest"]): file for file in loaded.files.values()}
    store.put({key: file for key, file in parsed_by_key.items() if key not in parsed_earlier})
    return loaded


def check_together(job: Job) -> None:
    """Check the recipes against the patches, the analyses and the date."""
    files = job.load(RECIPE_FILES)
    engine_info = job.load(ENGINE_INFO)
    source = _analyses_path(job.settings)
    games = job.load(GAMES) if source else {}
    registry = job.load(REGISTRY)
    folder = job.settings.catalog
    job.problems += crosscheck.check_recipes(folder, files, registry, engine_info, games)
    if source:
        job.problems += crosscheck.check_snapshot(source, games, files, engine_info)
    job.problems += _future_date_problems(job, files)


def _future_date_problems(job: Job, files: Mapping[str, RecipeFile]) -> Iterator[Problem]:
    """Yield the problems of the recipes that are dated after today."""
    today = job.get(TODAY)
    last_commit_day = ""  # git is asked only if there is such a recipe
    for name, file in files.items():
        recipe = file["recipe"]
        if not recipe or max(recipe["updated"], recipe["verified"]) <= today:
            continue
        if not last_commit_day:
            last_commit_day = _last_commit_day(job)
        for problem in crosscheck.check_dates(recipe, file["keys"], last_commit_day, today):
            yield problem._replace(file=str(job.settings.catalog / name))


def _last_commit_day(job: Job) -> str:
    """Return the date of HEAD, or today's if there is no history."""
    state = job.get(GIT_STATE)
    if state.unavailable:
        return job.get(TODAY)
    return revisions.find_commit(job.settings.checkout, state.head)["date"]


def check_overlap(job: Job) -> None:
    """Check that some game has both a recipe and an analysis."""
    if source := _analyses_path(job.settings):
        job.problems += crosscheck.check_overlap(source, job.load(GAMES), job.load(RECIPES))


def recipe_texts(job: Job) -> Texts:
    """Map the names of the recipe files to their text."""
    return catalog.as_texts(read_all(job, job.paths(RECIPE_PATHS), RECIPE_MEGABYTES))


def task_registry(settings: Settings) -> TaskSpec:
    """ask the engine for its patches"""
    return task(
        "_registry",
        list_patches,
        ENGINE,
        targets=[REGISTRY, ENGINE_INFO, REQUIRES],
        despite_errors=True,
        remembers=_SHARED_CACHE_FOLDERS,
    )


def list_patches(job: Job) -> None:
    """Save what the engine says of its patches, and of itself."""
    engine = job.get(ENGINE)
    registry = rules.registry(engine)
    engine_info = rules.engine_info(engine)
    requires = engine.call("rules.requires")
    job.save(REQUIRES, requires)
    job.save(REGISTRY, registry)
    job.save(ENGINE_INFO, engine_info)
