"""The tasks that run past commits: their rules on today's games, and one game's builds."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

from frameport_eval.builds.model import Build, sketch
from frameport_eval.builds.past import PAST_BUILDS, past_builds, recipe_commits, recipe_paths
from frameport_eval.core.git import revisions
from frameport_eval.core.git.revisions import Past
from frameport_eval.core.graph.common_inputs import GIT_STATE
from frameport_eval.core.graph.declare import (
    Artifact,
    ComputedInput,
    Job,
    Session,
    Settings,
    TaskSpec,
    needs,
    task,
)
from frameport_eval.core.graph.past import COMMITS
from frameport_eval.core.records import Commit, Skip
from frameport_eval.core.stages.analysis_tasks import (
    ANALYSES,
    GAMES,
    frozen_analyses,
    require_analyses,
)
from frameport_eval.core.stages.catalog_tasks import RECIPES
from frameport_eval.score.dates.tasks import INTRO_DATES
from frameport_eval.score.evaluation import Inputs
from frameport_eval.score.names import find
from frameport_eval.score.past import PAST_CALENDARS, PastCalendars, past_rules
from frameport_eval.score.split import assign, hidden, within
from frameport_eval.score.tasks import (
    SCORE_INPUTS,
    SOMETHING_TO_SCORE,
    SPLIT_GAMES,
    require_games,
    score_inputs,
)

from .actions import PAST_ACTIONS, game_actions, patch_actions
from .bisection import Runner
from .changes import (
    BuildTrace,
    DecisionTrace,
    GameDecisions,
    decisions_about,
    trace_build,
    trace_decisions,
)
from .model import History, NamedHistory
from .scores import point, trace_scores

T = TypeVar("T")

NAMED_HISTORY = Artifact[NamedHistory]("named-history.json")
HISTORY = Artifact[History]("reports/history.json")


def _past(session: Session) -> Past:
    """List the commits of the history. This is done on every run, as `since` may name a branch."""
    state = session.computed(GIT_STATE)
    settings = session.settings
    if state.unavailable or not settings.points:
        return Past([], [])
    return revisions.past(settings.checkout, state.head, settings.since)


PAST = ComputedInput("the list of past commits", _past)
_SAMPLING = needs(
    COMMITS, ANALYSES, PAST_CALENDARS, INTRO_DATES, GAMES, RECIPES, "runtime_only", "points", PAST
)


def task_score_history(settings: Settings) -> TaskSpec:
    """write reports/history.json"""
    inputs = needs(_SAMPLING, "example", "split")
    return task("_history", score_history, inputs, targets=[HISTORY], after=SOMETHING_TO_SCORE)


def task_named_history(settings: Settings) -> TaskSpec:
    """find the commits that changed one game's or patch's result"""
    inputs = needs(
        SCORE_INPUTS, _SAMPLING, PAST_BUILDS, PAST_ACTIONS, SPLIT_GAMES, "name", "snapshot", "dumps"
    )
    return task("_named-history", trace_name, inputs, targets=[NAMED_HISTORY])


def score_history(job: Job) -> None:
    settings = job.settings
    runner = _rules_runner(job, job.load(GAMES), point)
    history = trace_scores(job.get(PAST), settings.points, runner, settings.split, settings.example)
    job.save(HISTORY, history)


def trace_name(job: Job) -> None:
    """Save each commit that changed the named game or patch: its decisions, code or build."""
    revisions.require_history(job.settings.checkout, job.get(GIT_STATE))
    today = score_inputs(job)
    split = job.settings.split
    splits = assign(today.games, today.recipes)
    kind, name = find(job.settings.name, today, hidden(split, splits))
    past = job.get(PAST)
    build_history = None
    decisions = DecisionTrace(points=0, changes=[], skipped=[])
    if kind == "game":
        build_history, builds = _trace_build(job, name)
        actions = game_actions(job, past, builds)
        if name in splits:
            decisions = _trace_decisions(job, name, scored=[name], asked=[name])
    else:
        require_analyses(job)
        require_games(job)
        actions = patch_actions(job, past, name)
        in_split = [package for package in splits if within(split, splits[package])]
        # Ask about every game, as plain `history` does, so that both use the same stored answers.
        decisions = _trace_decisions(job, name, scored=in_split, asked=today.games)
    history = NamedHistory(
        kind=kind,
        name=name,
        split=split,
        commits=len(past.changed_source),
        points=decisions.points,
        changes=decisions.changes,
        skipped=decisions.skipped,
        scored=kind == "patch" or name in splits,
        build=build_history,
        actions=actions,
    )
    job.save(NAMED_HISTORY, history)


def _trace_decisions(
    job: Job, name: str, scored: list[str], asked: Collection[str]
) -> DecisionTrace:
    """Find the commits that changed a decision about the game or patch `name`.

    The past rules are run on the packages in `asked`, but only those in `scored` are compared.
    """

    def measure(_: Commit, inputs: Inputs) -> GameDecisions:
        return decisions_about(name, scored, inputs)

    recipes = job.load(RECIPES)
    titles = {package: recipes[package]["title"] for package in scored}
    runner = _rules_runner(job, asked, measure)
    return trace_decisions(job.get(PAST), job.settings.points, runner, titles)


def _rules_runner(
    job: Job, packages: Collection[str], measure: Callable[[Commit, Inputs], T]
) -> Runner[T]:
    """Return a function that runs past commits' rules on these games.

    A commit's result is what `measure` makes of its rules, with today's games and recipes.
    """
    games = {package: game for package, game in job.load(GAMES).items() if package in packages}
    analyses = {
        package: analysis for package, analysis in frozen_analyses(job).items() if package in games
    }
    recipes = job.load(RECIPES)
    calendars = PastCalendars(job, job.load(INTRO_DATES)["dates"])

    def run(commits: list[Commit]) -> Iterator[tuple[Commit, T | Skip]]:
        for commit, rules in past_rules(job, analyses, commits):
            if isinstance(rules, Skip):
                yield commit, rules
                continue
            calendar = calendars.of(rules["registry"])
            inputs = Inputs(games, recipes, rules, calendar, job.settings.runtime_only)
            yield commit, measure(commit, inputs)

    return run


def _trace_build(job: Job, package: str) -> BuildTrace:
    """Trace a game's build, on today's analysis or else on a sketch of today's recipe."""
    analyses = frozen_analyses(job)
    on_sketch = package not in analyses
    analysis = sketch(job.load(RECIPES)[package]) if on_sketch else analyses[package]

    def run(commits: list[Commit]) -> Iterator[tuple[Commit, Build | Skip]]:
        for commit, result in past_builds(job, package, analysis, commits):
            yield commit, result if isinstance(result, Skip) else result["build"]

    recipe_edits = recipe_commits(job, recipe_paths(job, package))
    return trace_build(job.get(PAST), job.settings.points, run, recipe_edits, on_sketch)
