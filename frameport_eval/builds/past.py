"""One game's build at past commits: each commit's code and recipe, on today's analysis or sketch."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from frameport_eval.core.errors import error
from frameport_eval.core.git.client import Git
from frameport_eval.core.git.revisions import main_line
from frameport_eval.core.graph.declare import Job, needs
from frameport_eval.core.graph.facts import CHECKOUT, GIT_STATE
from frameport_eval.core.graph.past_answers import PastAnswers
from frameport_eval.core.graph.past_code import PAST_CODE, PastCommit
from frameport_eval.core.inputs import catalog
from frameport_eval.core.records import Analysis
from frameport_eval.core.settings.project import CATALOG_FOLDER, RECIPE_MEGABYTES
from frameport_eval.core.stages.catalog_tasks import RECIPE_FILES
from frameport_eval.core.system.files import read_optional

from . import questions
from .model import Build

PAST_BUILDS = needs(PAST_CODE, CHECKOUT, GIT_STATE, RECIPE_FILES, "catalog")  # of all that is here


class PastBuild(TypedDict):
    build: Build
    reasons: dict[str, str]


def recipe_paths(job: Job, package: str) -> list[str]:
    """List the paths that a game's recipe may have had: today's, and those that git follows it back to."""
    settings = job.settings
    state = job.fact(GIT_STATE)
    today = settings.catalog / catalog.names_by_package(job.load(RECIPE_FILES)).get(package, f"{package}.yaml")
    if not today.is_relative_to(state.top):
        return [str(today)]
    options = ("--first-parent", "--follow", "--diff-filter=R", "--name-status", "--format=", "-z", state.head)
    listed = os.fsdecode(Git(settings.checkout).log(*options, "--", f":(literal){today}"))
    names = [today.name, *(path.rpartition("/")[2] for path in listed.split("\0"))]
    folders = (settings.checkout / CATALOG_FOLDER, settings.catalog)
    return list(dict.fromkeys(str(one / name) for one in folders for name in names if catalog.is_recipe_name(name)))


def recipe_commits(job: Job, paths: Sequence[str]) -> set[str]:
    """Return the ids of the main line's commits that changed one of these `recipe_paths`."""
    state = job.fact(GIT_STATE)
    if not Path(paths[0]).is_relative_to(state.top):
        return set()
    return {commit["commit"] for commit in main_line(job.settings.checkout, state.head, *paths)}


def past_builds(job: Job, package: str, analysis: Analysis, paths: Sequence[str]) -> PastAnswers[PastBuild]:
    """Return the game's builds, with a catalog of those of its `recipe_paths` that each commit has."""

    def ask(past: PastCommit) -> PastBuild:
        files = ((path, read_optional(past.export.read_name(path), RECIPE_MEGABYTES)) for path in paths)
        texts = catalog.as_texts((path, data) for path, data in files if data is not None)
        with past.new_worker() as worker:
            if unknown := questions.why_unknown(worker):
                raise past.cannot_run(error("no-builds", unknown, "choose a later revision"))
            [build] = questions.builds(worker, {package: analysis}, texts).values()
            reasons = {} if build["crash"] else worker.call("builds.reasons", analysis, package)
        return PastBuild(build=build, reasons=reasons)

    return PastAnswers(job, json.dumps([package, analysis, paths]), ask)
