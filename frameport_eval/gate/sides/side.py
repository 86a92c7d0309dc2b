"""Making a side, in one way for the work tree and for commits."""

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
from .model import AnalyserDigests, Side
from .recipe_texts import side_catalog
from .sources import Source


def make_side(job: Job, source: Source, only: Collection[str] | None = None) -> Side:
    """Ask a source's code about all its games, or about `only` some."""
    recipes = source.recipes
    analyses = source.analyses.by_package
    to_build = recipes.loaded.recipes
    if only is not None:
        analyses = {package: analyses[package] for package in analyses if package in only}
        to_build = {package: to_build[package] for package in to_build if package in only}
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
    folder = None
    if top and recipes.folder.is_relative_to(top):
        folder = recipes.folder.relative_to(top).as_posix()
    return Side(
        registry=registry,
        suggestions=suggestions,
        firing=firing,
        builds=builds,
        catalog=side_catalog(recipes.loaded, recipes.texts, folder),
        has_own_catalog=not recipes.is_shared,
        analyses=source.analyses,
        analyser=read_analyser(job, source),
        allow=list(source.allow),
    )


def read_analyser(job: Job, source: Source) -> AnalyserDigests:
    data_files = [path for path in source.files_below(ANALYSER_FOLDER) if not path.endswith(".py")]
    with cached_by_content(job.settings.steps / "parsed" / "modules", job.tool, analyser.statements) as parse:
        code = analyser.AnalyserCode(cache(source.read), cache(parse), data_files)
        return AnalyserDigests(code.files(), code.reach())


def source_problems(job: Job, source: Source) -> Iterator[Problem]:
    """Yield what `lint` would say of a side, but for its dates."""
    recipes = source.recipes
    loaded = recipes.loaded
    analyses = source.analyses
    yield from source.snapshot_problems
    yield from loaded.problems
    with source.engine("rules") as engine:
        registry = rules.registry(engine)
        facts = EngineFacts(recipe_keys=engine.call("rules.recipe_keys"), analysis_version=None)
    yield from crosscheck.check_recipes(recipes.folder, loaded.files, registry, facts, analyses.games)
    is_own = recipes.is_own and not has_errors(loaded.problems)  # a file that we refuse could hang the loader
    given = LintInputs(recipes.folder, loaded.files, recipes.texts, is_own, registry, facts)
    with source.engine("builds") as engine:
        yield from lint_problems(engine, given, lambda: analyses.by_package)
