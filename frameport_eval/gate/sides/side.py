"""Making a side, in one way for the work tree and for commits."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from frameport_eval.builds import questions
from frameport_eval.builds.model import Builds
from frameport_eval.core.engine import rules
from frameport_eval.core.errors import EvalError, Problem
from frameport_eval.core.graph.common_inputs import REPOSITORY
from frameport_eval.core.graph.declare import Job
from frameport_eval.core.inputs import crosscheck
from frameport_eval.core.inputs.catalog import names_by_package
from frameport_eval.core.records import Commit, EngineInfo, Reasons, Registry, Suggestion
from frameport_eval.lint.tasks import LintInputs, lint_problems
from frameport_eval.reach.checkout import checkout_code
from frameport_eval.reach.model import CheckoutCode

from .model import Side
from .recipe_texts import side_catalog
from .sources import Source


class _Answers(NamedTuple):
    """What a side's code says of its inputs."""

    registry: Registry
    suggestions: dict[str, Suggestion]
    firing: dict[str, list[str]]
    builds: Builds
    code: CheckoutCode
    warnings: list[Problem]


def unanswered_side(job: Job, source: Source) -> Side:
    """Return a side with only its recipes and analyses. None of its code is run."""
    inputs = source.inputs
    top = job.get(REPOSITORY).top
    folder = None
    if top and inputs.folder.is_relative_to(top):
        folder = inputs.folder.relative_to(top).as_posix()
    return Side(
        catalog=side_catalog(inputs.loaded, inputs.texts, folder),
        has_own_catalog=not inputs.is_shared,
        analyses=inputs.analyses,
        allow=list(job.settings.allow if inputs.allow is None else inputs.allow),
    )


def make_side(job: Job, source: Source, only: Collection[str] | None = None) -> Side:
    """Make a side, by asking its code about all its games, or about `only` some."""
    side = unanswered_side(job, source)
    cache_key = "answers" if only is None else f"answers for {sorted(only)}"
    answers = source.remember(cache_key, lambda: _ask(job, source, only))
    side.registry = answers.registry
    side.suggestions = answers.suggestions
    side.firing = answers.firing
    side.builds = answers.builds
    side.code = answers.code
    side.warnings = answers.warnings
    return side


def missing_side(job: Job, commit: Commit, failure: EvalError) -> Side:
    """Return a side that only says why a commit's files are not available."""
    job.transient = True  # so that the next run tries again
    problem = failure.problems[0]
    return Side(commit, missing=f"{problem.cause}; {problem.hint}")


def _ask(job: Job, source: Source, only: Collection[str] | None) -> _Answers:
    """Run a side's code on its inputs."""
    analyses = source.inputs.analyses.by_package
    recipes = source.inputs.loaded.recipes
    if only is not None:
        analyses = {package: analyses[package] for package in analyses if package in only}
        recipes = {package: recipes[package] for package in recipes if package in only}
    engine = source.engine
    registry = rules.registry(engine)
    suggestions, reasons = rules.suggest(engine, analyses)
    builds = questions.all_builds(engine, analyses, source.inputs.texts, recipes)
    return _Answers(
        registry=registry,
        suggestions=suggestions,
        firing=_games_by_fired_rule(suggestions, reasons),
        builds=builds,
        code=checkout_code(job, engine),
        warnings=engine.warnings(),
    )


def _games_by_fired_rule(
    suggestions: Mapping[str, Suggestion], reasons: Mapping[str, Reasons]
) -> dict[str, list[str]]:
    """Map each patch to the games that its rule picks it for, in the main or alternate build."""
    games: dict[str, list[str]] = {}
    for package, suggestion in suggestions.items():
        picked = [*reasons[package]["fits"], *suggestion["got"]["alt"]]
        for patch in dict.fromkeys(picked):
            games.setdefault(patch, []).append(package)
    return games


def input_problems(source: Source) -> list[Problem]:
    """Return what is wrong with a side's files, whatever its code says."""
    return [*source.inputs.snapshot_problems, *source.inputs.loaded.problems]


def side_problems(source: Source, commit: Commit) -> list[Problem]:
    """Return what `lint` would say of a commit."""
    problems = input_problems(source)
    problems += source.remember("lint", lambda: list(engine_problems(source)))
    problems += _date_problems(source, commit["date"])
    return problems


def engine_problems(source: Source) -> Iterator[Problem]:
    """Yield what is wrong with a side's recipes, by its own code."""
    inputs = source.inputs
    files = inputs.loaded.files
    engine = source.engine
    registry = rules.registry(engine)
    info = EngineInfo(recipe_keys=engine.call("rules.recipe_keys"), analysis_version=None)
    games = inputs.analyses.games
    yield from crosscheck.check_recipes(inputs.folder, files, registry, info, games)
    lint_inputs = LintInputs(inputs.folder, files, inputs.texts, registry, info)
    yield from lint_problems(engine, lint_inputs, lambda: inputs.analyses.by_package)


def _date_problems(source: Source, day: str) -> Iterator[Problem]:
    """Yield what is wrong with the dates in a commit's recipes.

    The commit's own `day` stands for today, so that its verdict never changes.
    """
    loaded = source.inputs.loaded
    for package, name in names_by_package(loaded.files).items():
        lines_by_key = loaded.files[name]["keys"]
        for problem in crosscheck.check_dates(loaded.recipes[package], lines_by_key, day, day):
            yield problem._replace(file=str(source.inputs.folder / name))
