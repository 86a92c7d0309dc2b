"""Asking the checkout how it loads and merges each recipe. Only `lint` and `check` pay for this."""

import os

from ..inputs import crosscheck
from ..schema.errors import Problem, has_errors
from . import artifacts as a
from .checkout import ENGINE
from .declare import TaskDict, action, uses
from .job import Job
from .recipes import RECIPE_PATHS, RECIPE_TEXTS, STRAYS, is_own_catalog, recipe_texts


def task__lint() -> TaskDict:
    """try each recipe on FramePort's own loader and merge"""
    return {
        "actions": [action(try_recipes)],
        **uses(a.RECIPE_FILES, a.REGISTRY, a.ENGINE_FACTS, RECIPE_TEXTS, ENGINE, STRAYS, despite_errors=True),
    }


def try_recipes(job: Job) -> None:
    from ..engine import builds, lint
    from ..inputs import trials

    folder, files, registry = job.settings.catalog, job.load(a.RECIPE_FILES), job.load(a.REGISTRY)
    texts = recipe_texts(job)
    listed = sum(path.endswith(".yaml") for path in job.paths(RECIPE_PATHS))
    # A file that we refuse, such as a pipe or a huge one, could hang FramePort's loader.
    own_catalog = is_own_catalog(job.settings) and listed == sum(bool(file["recipe"]) for file in files.values())
    own_catalog &= not has_errors(job.fact(STRAYS))
    with job.engine("builds") as worker:
        if unknown := builds.why_unknown(worker):
            cause = f"builds are unknown, since {unknown}, so no recipe was tried on FramePort's loader"
            job.problems.append(Problem("note", cause, "only our own checks were made", str(job.settings.checkout)))
            return
        declared = lint.declarations(worker)
        tried, others = lint.trials(worker, files, texts, own_catalog)
    job.problems += trials.general_problems(str(folder), tried, others)
    crosschecked = list(crosscheck.check_recipes(folder, files, registry, job.load(a.ENGINE_FACTS), {}))
    for name, trial in tried.items():
        path = os.path.join(folder, name)
        known = [Problem(level, cause, hint, path, line) for level, cause, hint, line in files[name]["problems"]]
        known = [p for p in (*known, *crosschecked) if p.file == path and p.level == "warning"]
        if not trial["general"]:
            job.problems += trials.problems(path, files[name], trial, declared, registry, known)
