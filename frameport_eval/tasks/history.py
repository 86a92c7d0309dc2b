"""The rules of past commits, scored on today's catalog and analyses."""

from ..changes import History, Point, Skipped
from ..scoring.evaluation import Inputs
from . import artifacts as a
from .artifacts import paths
from .declare import ENGINE, TaskDict, action, uses
from .facts import HISTORY, PAST, UNVERSIONED
from .job import Job


def task__history() -> TaskDict:
    """write reports/history.json"""
    return {
        "actions": [action(score_history)],
        "file_dep": paths(a.FROZEN, a.GAMES, a.RECIPES, a.INTRO_DATES),
        "targets": paths(a.HISTORY),
        **uses(*ENGINE, "runtime_only", "example", "points", HISTORY, PAST, UNVERSIONED, remembers=["revisions"]),
    }


def score_history(job: Job) -> None:
    from ..scoring import history
    from .past_code import PastCode
    from .past_rules import PastCalendars, PastRules

    commits = history.sample(job.fact(PAST).changed_source, job.settings.points)
    points: dict[str, Point] = {}
    skipped: dict[str, Skipped] = {}
    games, recipes, calendars = job.load(a.GAMES), job.load(a.RECIPES), PastCalendars(job)
    for commit, rules in PastRules(job, PastCode(job)).each(commits):
        if isinstance(rules, str):
            skipped[commit["commit"]] = {**commit, "reason": rules}
        else:
            then = Inputs(games, recipes, rules, calendars.of(rules["registry"]), job.settings.runtime_only)
            points[commit["commit"]] = history.point(commit, then)
    order = [commit["commit"] for commit in commits]
    found: History = {
        "example": job.settings.example,
        "commits": len(job.fact(PAST).changed_source),
        "points": [points[commit] for commit in order if commit in points],
        "skipped": [skipped[commit] for commit in order if commit in skipped],
    }
    job.save(a.HISTORY, found)
