"""Making a side, in one way for the work tree and for commits."""

import json
from collections.abc import Collection, Iterator
from functools import cache

from frameport_eval.builds import questions
from frameport_eval.core.engine import rules
from frameport_eval.core.errors import Problem, has_errors
from frameport_eval.core.graph.declare import Job
from frameport_eval.core.graph.facts import REPOSITORY
from frameport_eval.core.inputs import crosscheck
from frameport_eval.core.records import EngineFacts
from frameport_eval.core.settings.project import ANALYSER_FOLDER
from frameport_eval.core.system.store import cached_by_content
from frameport_eval.lint.tasks import LintInputs, lint_problems

from . import analyser
from .model import Side, empty_side
from .recipe_texts import side_catalog
from .sources import Source


def make_side(job: Job, source: Source, only: Collection[str] | None = None) -> Side:
    """Make all of a side that does not depend on its part in a comparison, for all games or for `only` some."""
    recipes = source.recipes
    found = source.analyses
    analyses = {package: one for package, one in json.loads(found.data).items() if only is None or package in only}
    to_build = {package: one for package, one in recipes.loaded.recipes.items() if only is None or package in only}
    with source.engine("rules") as engine:
        registry = rules.registry(engine)
        suggestions, reasons = rules.suggest(engine, analyses)
    with source.engine("builds") as engine:
        builds = questions.all_builds(engine, analyses, recipes.texts, recipes.is_own, to_build)
    firing: dict[str, list[str]] = {}
    for package, suggestion in suggestions.items():
        for patch in dict.fromkeys([*reasons[package]["fits"], *suggestion["got"]["alt"]]):
            firing.setdefault(patch, []).append(package)
    top = job.fact(REPOSITORY).top
    folder = recipes.folder.relative_to(top).as_posix() if top and recipes.folder.is_relative_to(top) else None
    files, reach = read_analyser(job, source)
    return {
        **empty_side(),
        "rules": {"registry": registry, "suggestions": suggestions},
        "catalog": side_catalog(recipes.loaded, recipes.texts, folder, recipes.is_shared),
        "analyses": {"origin": found.origin, "games": found.games, "file": found.file},
        "analyser": files,
        "analyser_reach": reach,
        "builds": builds,
        "firing": firing,
        "allow": list(source.settings.get("allow", ())),
        "require_trailer": source.settings.get("require_trailer"),
    }


def read_analyser(job: Job, source: Source) -> tuple[dict[str, str], str]:
    """Return the digest of each of the analyser's files, and one of the statements that can reach an analysis."""
    data_files = [path for path in source.files_below(ANALYSER_FOLDER) if not path.endswith(".py")]
    with cached_by_content(job.settings.steps / "parsed" / "modules", job.tool, analyser.statements) as parse:
        code = analyser.AnalyserCode(cache(source.read), cache(parse), data_files)
        return code.files(), code.reach()


def source_problems(job: Job, source: Source) -> Iterator[Problem]:
    """Yield what `lint` would say of a side, but for its dates."""
    recipes = source.recipes
    loaded = recipes.loaded
    yield from (*source.analyses.problems, *loaded.problems)
    with source.engine("rules") as engine:
        registry = rules.registry(engine)
        facts = EngineFacts(recipe_keys=engine.call("rules.recipe_keys"), analysis_version=None)
    yield from crosscheck.check_recipes(recipes.folder, loaded.files, registry, facts, source.analyses.games)
    is_own = recipes.is_own and not has_errors(loaded.problems)  # a file that we refuse could hang the loader
    given = LintInputs(recipes.folder, loaded.files, recipes.texts, is_own, registry, facts)
    with source.engine("builds") as engine:
        yield from lint_problems(engine, given, lambda: json.loads(source.analyses.data))
