"""Making a side, in one way for the work tree and for commits."""

import json
from collections.abc import Iterator
from functools import cache

from frameport_eval.builds import questions
from frameport_eval.core.engine import rules
from frameport_eval.core.errors import Problem
from frameport_eval.core.graph.facts import REPOSITORY
from frameport_eval.core.graph.job import Job
from frameport_eval.core.inputs import crosscheck
from frameport_eval.core.records import EngineFacts, Rules
from frameport_eval.core.settings.project import ANALYSER_FOLDER, CATALOG_FOLDER
from frameport_eval.core.system.store import cached_by_content
from frameport_eval.lint.tasks import LintInputs, lint_problems

from . import analyser
from .model import Side, empty_side
from .recipe_texts import side_catalog
from .sources import Source


def make_side(job: Job, source: Source) -> Side:
    """Make all of a side that does not depend on the part that it plays in a comparison."""
    recipes = source.recipes
    found = source.analyses
    analyses = json.loads(found.data)
    with source.engine("rules") as engine:
        answers = Rules(registry=rules.registry(engine), suggestions=rules.suggest(engine, analyses)[0])
    with source.engine("builds") as engine:
        is_own = recipes.folder == job.settings.checkout / CATALOG_FOLDER
        builds = questions.all_builds(engine, analyses, recipes.texts, is_own, recipes.loaded.recipes)
    top = job.fact(REPOSITORY).top
    folder = recipes.folder.relative_to(top).as_posix() if top and recipes.folder.is_relative_to(top) else None
    return {
        **empty_side(),
        "rules": answers,
        "catalog": side_catalog(recipes.loaded, recipes.texts, folder, recipes.is_shared),
        "analyses": {"origin": found.origin, "games": found.games, "file": found.file},
        "analyser": analyser_files(job, source),
        "builds": builds,
        "allow": list(source.settings.get("allow", ())),
    }


def analyser_files(job: Job, source: Source) -> dict[str, str]:
    """Map each of the analyser's files to its digest."""
    data_files = (path for path in source.files_below(ANALYSER_FOLDER) if not path.endswith(".py"))
    with cached_by_content(job.settings.steps / "parsed" / "imports", job.tool, analyser.imports) as imports:
        return analyser.files(cache(source.read), data_files, imports)


def source_problems(job: Job, source: Source) -> Iterator[Problem]:
    """Yield what `lint` would say of a side, but for its dates."""
    recipes = source.recipes
    loaded = recipes.loaded
    yield from (*source.analyses.problems, *loaded.problems)
    with source.engine("rules") as engine:
        registry = rules.registry(engine)
        facts = EngineFacts(recipe_keys=engine.call("rules.recipe_keys"), analysis_version=None)
    yield from crosscheck.check_recipes(recipes.folder, loaded.files, registry, facts, source.analyses.games)
    is_own = recipes.folder == job.settings.checkout / CATALOG_FOLDER
    given = LintInputs(recipes.folder, loaded.files, recipes.texts, is_own, registry, facts)
    with source.engine("builds") as engine:
        yield from lint_problems(engine, given, lambda: json.loads(source.analyses.data))
