"""One game's past builds: each commit's code and recipe, on today's analysis or sketch."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypedDict

from frameport_eval.core.engine.catalog import RecipeSet
from frameport_eval.core.engine.client import CannotRunError
from frameport_eval.core.errors import Problem
from frameport_eval.core.git.client import Git
from frameport_eval.core.git.revisions import main_line
from frameport_eval.core.graph.common_inputs import CHECKOUT, GIT_STATE
from frameport_eval.core.graph.declare import Job, needs
from frameport_eval.core.graph.past import COMMITS, PastCommit
from frameport_eval.core.graph.services import LAUNCH
from frameport_eval.core.inputs import catalog
from frameport_eval.core.records import Analysis, Commit, Skip
from frameport_eval.core.settings.project import CATALOG_FOLDER
from frameport_eval.core.stages.catalog_tasks import RECIPE_FILES
from frameport_eval.core.stages.past_recipes import find_recipes

from . import questions
from .model import Build

# What a task must declare to call the functions of this module.
PAST_BUILDS = needs(COMMITS, LAUNCH, CHECKOUT, GIT_STATE, RECIPE_FILES, "catalog")


class PastBuild(TypedDict):
    build: Build
    reasons: dict[str, str]  # the engine's, by patch


def recipe_paths(job: Job, package: str) -> list[str]:
    """List the paths that a game's recipe may have had, under today's name or an earlier one."""
    settings = job.settings
    state = job.get(GIT_STATE)
    names_today = catalog.names_by_package(job.load(RECIPE_FILES))
    path = settings.catalog / names_today.get(package, f"{package}.yaml")
    if not path.is_relative_to(state.top):
        return [str(path)]
    names = [path.name, *_names_in_renames(Git(settings.checkout), state.head, path)]
    paths = []
    for folder in (settings.checkout / CATALOG_FOLDER, settings.catalog):
        paths += [str(folder / name) for name in names if catalog.is_recipe_name(name)]
    return list(dict.fromkeys(paths))


def _names_in_renames(git: Git, head: str, path: Path) -> list[str]:
    """List the file names in git's log of a file's renames, mixed with its status codes."""
    options = ("--first-parent", "--follow", "--diff-filter=R", "--name-status", "--format=", "-z")
    output = os.fsdecode(git.log(*options, head, "--", f":(literal){path}"))
    return [field.rpartition("/")[2] for field in output.split("\0")]


def recipe_commits(job: Job, paths: Sequence[str]) -> set[str]:
    """Return the ids of the main line's commits that changed one of these `recipe_paths`."""
    state = job.get(GIT_STATE)
    if not Path(paths[0]).is_relative_to(state.top):
        return set()
    return {commit["commit"] for commit in main_line(job.settings.checkout, state.head, *paths)}


def past_builds(
    job: Job, package: str, analysis: Analysis, commits: Sequence[Commit]
) -> Iterator[tuple[Commit, PastBuild | Skip]]:
    """Yield each commit with the game's build by that commit's code and catalog, in any order.

    A commit whose code cannot run comes with a `Skip`, which says why.
    """
    folders = (job.settings.catalog, job.settings.checkout / CATALOG_FOLDER)

    def ask(past: PastCommit) -> PastBuild:
        engine = past.engine
        unknown = questions.why_unknown(engine)
        if unknown:
            problem = Problem("error", "no-builds", unknown, "choose a later revision")
            raise CannotRunError([problem], job.get(LAUNCH))
        texts = find_recipes(job, past, folders).texts
        build = questions.builds(engine, {package: analysis}, texts)[package]
        if build["crash"]:
            return PastBuild(build=build, reasons={})
        reasons = engine.with_recipes(RecipeSet(texts)).call("builds.reasons", analysis, package)
        return PastBuild(build=build, reasons=reasons)

    cache_key = ("build", json.dumps(analysis), *map(str, folders))
    return job.get(COMMITS).ask_each(commits, cache_key, ask)
