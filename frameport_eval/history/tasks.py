"""The tasks that run past commits: their rules on today's catalog and analyses, and one game's builds."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import TypeVar

from frameport_eval.builds.changes import differences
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
from frameport_eval.score.decisions import GameChanges, decision_changes
from frameport_eval.score.evaluation import Inputs, score_games
from frameport_eval.score.model import Decision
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

from . import bisection
from .actions import PAST_ACTIONS, game_actions, patch_actions
from .bisection import Bisection, sample
from .model import BuildCommit, BuildHistory, History, NamedHistory

NAMED_HISTORY = Artifact[NamedHistory]("named-history.json")
HISTORY = Artifact[History]("reports/history.json")


def _past(session: Session) -> revisions.Past:
    """List the commits of the history. This is done on every run, as `since` may name a branch."""
    state = session.computed(GIT_STATE)
    settings = session.settings
    if state.unavailable or not settings.points:
        return revisions.Past([], [])
    return revisions.past(settings.checkout, state.head, settings.since)


PAST = ComputedInput("the list of past commits", _past)
_SAMPLING = needs(
    COMMITS, ANALYSES, PAST_CALENDARS, INTRO_DATES, GAMES, RECIPES, "runtime_only", "points", PAST
)
T = TypeVar("T")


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


def _measure_samples(
    job: Job, packages: Collection[str], measure: Callable[[Commit, Inputs], T]
) -> tuple[Bisection[T], list[int]]:
    """Measure the samples on these games. Return the line of commits, ready to bisect, and the samples' indexes."""
    games = {package: game for package, game in job.load(GAMES).items() if package in packages}
    recipes = job.load(RECIPES)
    past = job.get(PAST)
    analyses = {package: one for package, one in frozen_analyses(job).items() if package in games}
    calendars = PastCalendars(job, job.load(INTRO_DATES)["dates"])

    def run(commits: list[Commit]) -> Iterator[tuple[Commit, T | Skip]]:
        for commit, rules in past_rules(job, analyses, commits):
            if isinstance(rules, Skip):
                yield commit, rules
            else:
                calendar = calendars.of(rules["registry"])
                yield (
                    commit,
                    measure(
                        commit, Inputs(games, recipes, rules, calendar, job.settings.runtime_only)
                    ),
                )

    line = Bisection[T](past.commits, run)
    return line, line.run(bisection.sample(past.changed_source, job.settings.points))


def score_history(job: Job) -> None:
    line, samples = _measure_samples(job, job.load(GAMES), bisection.point)
    steps = bisection.steps(line, job.settings.split)
    stepped = {step["commit"] for step in steps}
    found: History = {
        "example": job.settings.example,
        "commits": len(job.get(PAST).changed_source),
        "points": [line.results[index] for index in samples if index in line.results],
        "skipped": line.skipped_commits(),
        "split": job.settings.split,
        "steps": steps,
        "order": [
            c["commit"]
            for i, c in enumerate(line.commits)
            if i in samples or c["commit"] in stepped
        ],
    }
    job.save(HISTORY, found)


def trace_name(job: Job) -> None:
    """Find and save each commit that changed the verdicts of the named game or patch, or the game's build."""
    revisions.require_history(job.settings.checkout, job.get(GIT_STATE))
    today = score_inputs(job)
    split = job.settings.split
    splits = assign(today.games, today.recipes)
    kind, name = find(job.settings.name, today, hidden(split, splits))
    if kind == "patch":
        require_analyses(job)
        require_games(job)
    found = NamedHistory(
        kind=kind,
        name=name,
        split=split,
        commits=len(job.get(PAST).changed_source),
        points=0,
        changes=[],
        skipped=[],
        scored=kind == "patch" or name in splits,
        build=None,
        actions=[],
    )
    past = job.get(PAST)
    if kind == "game":
        found["build"], builds = _trace_build(job, name, past)
        found["actions"] = game_actions(job, past, builds)
    else:
        found["actions"] = patch_actions(job, past, name)
    if found["scored"]:
        _trace_verdicts(
            job,
            found,
            [name] if kind == "game" else [p for p in splits if within(split, splits[p])],
        )
    job.save(NAMED_HISTORY, found)


def _trace_verdicts(job: Job, found: NamedHistory, packages: list[str]) -> None:
    """Fill in the commits that changed these games' verdicts: all of a named game's, or those on a named patch."""

    def verdicts(_: Commit, then: Inputs) -> Mapping[str, list[Decision]]:
        games = score_games(
            then._replace(games={package: then.games[package] for package in packages})
        )
        return {
            g["package"]: [v for v in g["decisions"] if found["name"] in (g["package"], v["patch"])]
            for g in games
        }

    # A patch is asked about every game, so that it shares the answers of `history` with no name.
    line, samples = _measure_samples(job, packages if found["build"] else job.load(GAMES), verdicts)
    if samples:  # the first commit's change shows only beside the state before it
        line.run_newest(job.get(PAST).before)
    for start, end in line.changes():
        games: list[GameChanges] = []
        for package in packages:
            if changed := decision_changes(
                line.results[start][package], line.results[end][package]
            ):
                games.append(
                    {
                        "package": package,
                        "title": job.load(RECIPES)[package]["title"],
                        "changes": changed,
                    }
                )
        found["changes"].append({**line.commits[end], "suspects": end - start, "games": games})
    found["points"] = sum(index in line.results for index in samples)
    found["skipped"] = line.skipped_commits()


def _trace_build(job: Job, package: str, past: Past) -> tuple[BuildHistory, dict[int, Build]]:
    """Build the game before and after each edit of its recipe, and at the samples. Bisect wherever those differ.

    The builds are returned too, by their commits' positions.
    """
    analysis = frozen_analyses(job).get(package)
    paths = recipe_paths(job, package)
    editing = recipe_commits(job, paths)
    coding = {commit["commit"] for commit in past.changed_source}
    window = range(len(past.before), len(past.commits))
    edits = [index for index in window if past.commits[index]["commit"] in editing]
    exact = {*edits, *(index - 1 for index in edits if index), *window[-1:]}
    chosen = [
        *sample(past.changed_source, job.settings.points),
        *(past.commits[index] for index in sorted(exact)),
    ]
    basis = analysis or sketch(job.load(RECIPES)[package])
    line = Bisection(past.commits, partial(past_builds, job, package, basis))
    points = line.run({commit["commit"]: commit for commit in chosen}.values())
    line.run_newest(past.before if points else [])

    changes: list[BuildCommit] = []
    last_working = None
    for start, end in line.changes(
        lambda before, after: differences(before["build"], after["build"], not analysis)
    ):
        before = line.results[start]["build"]
        after = line.results[end]["build"]
        found = differences(before, after, not analysis)
        if not before["crash"]:
            last_working = before
        elif last_working:  # the end of a crash must not hide what was lost meanwhile
            found += differences(last_working, after, not analysis)
        suspects = {commit["commit"] for commit in past.commits[start + 1 : end + 1]}
        edited = ["recipe"] if suspects & editing else []
        if suspects & coding or not edited:
            edited.append("code")
        changes.append(
            {**past.commits[end], "suspects": end - start, "edits": edited, "changes": found}
        )
    built = len(line.results.keys() & points)
    skipped = line.skipped_commits()
    history = BuildHistory(
        on_sketch=not analysis,
        points=built,
        recipe_commits=len(edits),
        changes=changes,
        skipped=skipped,
    )
    return history, {position: result["build"] for position, result in line.results.items()}
