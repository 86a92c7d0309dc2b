"""The tasks that score the rules of past commits on today's catalog and analyses."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from frameport_eval.core.errors import error
from frameport_eval.core.git import revisions
from frameport_eval.core.graph.artifacts import Artifact
from frameport_eval.core.graph.declare import TaskDict, action, uses
from frameport_eval.core.graph.facts import GIT_STATE
from frameport_eval.core.graph.job import Job
from frameport_eval.core.graph.needs import needs
from frameport_eval.core.graph.past_code import PAST_CODE, PastCode
from frameport_eval.core.graph.session import Fact, Session
from frameport_eval.core.records import Commit
from frameport_eval.core.stages.analysis_tasks import ANALYSES, FROZEN, GAMES
from frameport_eval.core.stages.catalog_tasks import RECIPES
from frameport_eval.score.dates.tasks import INTRO_DATES
from frameport_eval.score.decisions import GameChanges, verdict_changes
from frameport_eval.score.evaluation import Inputs, score_games
from frameport_eval.score.model import Skip, Verdict
from frameport_eval.score.names import find
from frameport_eval.score.past import PAST_CALENDARS, PastCalendars, PastRules
from frameport_eval.score.split import assign, hidden, within
from frameport_eval.score.tasks import SCORE_INPUTS, SOMETHING_TO_SCORE, score_inputs

from . import bisection
from .bisection import Bisection
from .model import ChangingCommit, History, NamedHistory, Skipped

NAMED_HISTORY = Artifact[NamedHistory]("named-history.json")
HISTORY = Artifact[History]("reports/history.json")


def _past(session: Session) -> revisions.Past:
    """List the commits of the history. This is done on every run, as `since` may name a branch."""
    state = session.fact(GIT_STATE)
    settings = session.settings
    if state.unavailable or not settings.points:
        return revisions.Past([], [])
    return revisions.past(settings.checkout, state.head, settings.since)


PAST = Fact("the list of past commits", _past)
_SAMPLING = needs(PAST_CODE, ANALYSES, PAST_CALENDARS, INTRO_DATES, GAMES, RECIPES, "runtime_only", "points", PAST)
T = TypeVar("T")


def task_score_history() -> TaskDict:
    """write reports/history.json"""
    return {
        "basename": "_history",
        "actions": [action(score_history)],
        **uses(_SAMPLING, "example", "split", targets=[HISTORY], after=SOMETHING_TO_SCORE, remembers=["revisions"]),
    }


def task_named_history() -> TaskDict:
    """find the commits that changed one game's or patch's result"""
    inputs = needs(SCORE_INPUTS, _SAMPLING, "split", "name")
    return {
        "basename": "_named-history",
        "actions": [action(trace_name)],
        **uses(inputs, targets=[NAMED_HISTORY], after=SOMETHING_TO_SCORE, remembers=["revisions"]),
    }


def _measure_samples(job: Job, measure: Callable[[Commit, Inputs], T]) -> tuple[Bisection[T], list[int]]:
    """Measure the sampled commits. Return the line of commits, ready to bisect, and the samples' indexes."""
    games = job.load(GAMES)
    recipes = job.load(RECIPES)
    past = job.fact(PAST)
    past_rules = PastRules(job, PastCode(job), job.read(FROZEN))
    calendars = PastCalendars(job, job.load(INTRO_DATES)["dates"])

    def run(commits: list[Commit]) -> Iterator[tuple[Commit, T | Skip]]:
        for commit, rules in past_rules.each(commits):
            if isinstance(rules, Skip):
                yield commit, rules
            else:
                calendar = calendars.of(rules["registry"])
                yield commit, measure(commit, Inputs(games, recipes, rules, calendar, job.settings.runtime_only))

    line = Bisection[T](past.commits, run)
    return line, line.run(bisection.sample(past.changed_source, job.settings.points))


def _skipped(line: Bisection[T]) -> list[Skipped]:
    return [{**line.commits[index], "reason": reason} for index, reason in sorted(line.skipped.items())]


def score_history(job: Job) -> None:
    line, samples = _measure_samples(job, bisection.point)
    steps = bisection.steps(line, job.settings.split)
    stepped = {step["commit"] for step in steps}
    found: History = {
        "example": job.settings.example,
        "commits": len(job.fact(PAST).changed_source),
        "points": [line.results[index] for index in samples if index in line.results],
        "skipped": _skipped(line),
        "split": job.settings.split,
        "steps": steps,
        "order": [c["commit"] for i, c in enumerate(line.commits) if i in samples or c["commit"] in stepped],
    }
    job.save(HISTORY, found)


def trace_name(job: Job) -> None:
    """Find and save each commit that changed the verdicts of the named game or patch."""
    today = score_inputs(job)
    split = job.settings.split
    splits = assign(today.games, today.recipes)
    kind, name = find(job.settings.name, today, hidden(split, splits))
    if kind == "game" and name not in splits:
        lacks = "a recipe" if name in today.games else "an analysis"
        cause = f"{name} is not scored, as it lacks {lacks}"
        raise error("nothing-to-score", cause, "so it has no history; see explain")
    packages = [name] if kind == "game" else [package for package in splits if within(split, splits[package])]
    chosen = {package: today.games[package] for package in packages}

    def verdicts(_: Commit, then: Inputs) -> Mapping[str, list[Verdict]]:
        games = score_games(then._replace(games=chosen))
        return {g["package"]: [v for v in g["verdicts"] if kind == "game" or v["patch"] == name] for g in games}

    line, samples = _measure_samples(job, verdicts)
    if samples:  # the first commit's change shows only beside the state before it
        line.run_newest(job.fact(PAST).before)
    changes: list[ChangingCommit] = []
    for start, end in line.changes():
        games: list[GameChanges] = []
        for package in packages:
            if changed := verdict_changes(line.results[start][package], line.results[end][package]):
                games.append({"package": package, "title": today.recipes[package]["title"], "changes": changed})
        changes.append({**line.commits[end], "suspects": end - start, "games": games})
    found = NamedHistory(
        kind=kind,
        name=name,
        split=split,
        commits=len(job.fact(PAST).changed_source),
        points=sum(index in line.results for index in samples),
        changes=changes,
        skipped=_skipped(line),
    )
    job.save(NAMED_HISTORY, found)
