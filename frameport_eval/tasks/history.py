"""The rules of past commits, scored on today's catalog and analyses."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, TypeVar

from frameport_eval.schema.changes import GameChanges, History, NamedHistory, Skipped
from frameport_eval.schema.records import Commit, Skip
from frameport_eval.schema.results import Verdict
from frameport_eval.scoring.evaluation import Inputs

from . import artifacts as a
from .analyses import ANALYSES
from .declare import TaskDict, action, uses
from .facts import PAST
from .job import Job
from .needs import needs
from .past_code import PAST_CODE, PastCode
from .past_rules import PAST_CALENDARS, PastCalendars, PastRules
from .scores import SCORE_INPUTS, SOMETHING_TO_SCORE, score_inputs

if TYPE_CHECKING:
    from frameport_eval.scoring.history import Bisection


T = TypeVar("T")
_SAMPLING = needs(
    PAST_CODE, ANALYSES, PAST_CALENDARS, a.INTRO_DATES, a.GAMES, a.RECIPES, "runtime_only", "points", PAST
)  # of `_sampled`


def task_score_history() -> TaskDict:
    """write reports/history.json"""
    return {
        "basename": "_history",
        "actions": [action(score_history)],
        **uses(_SAMPLING, "example", "split", targets=[a.HISTORY], after=SOMETHING_TO_SCORE, remembers=["revisions"]),
    }


def task_named_history() -> TaskDict:
    """find the commits that changed one game's or patch's result"""
    return {
        "basename": "_named-history",
        "actions": [action(trace_name)],
        **uses(
            SCORE_INPUTS,
            _SAMPLING,
            "split",
            "name",
            targets=[a.NAMED_HISTORY],
            after=SOMETHING_TO_SCORE,
            remembers=["revisions"],
        ),
    }


def _sampled(job: Job, measure: Callable[[Commit, Inputs], T]) -> tuple["Bisection[T]", list[int]]:
    """The line of commits with its samples measured, and the samples' indexes."""
    from frameport_eval.scoring import history

    games = job.load(a.GAMES)
    recipes = job.load(a.RECIPES)
    past = job.fact(PAST)
    past_rules = PastRules(job, PastCode(job), job.read(a.FROZEN))
    calendars = PastCalendars(job, job.load(a.INTRO_DATES)["dates"])

    def run(commits: list[Commit]) -> Iterator[tuple[Commit, T | Skip]]:
        for commit, rules in past_rules.each(commits):
            if isinstance(rules, Skip):
                yield commit, rules
            else:
                calendar = calendars.of(rules["registry"])
                yield commit, measure(commit, Inputs(games, recipes, rules, calendar, job.settings.runtime_only))

    line = history.Bisection[T](past.commits, run)
    return line, line.run(history.sample(past.changed_source, job.settings.points))


def _skipped(line: "Bisection[T]") -> list[Skipped]:
    return [{**line.commits[index], "reason": reason} for index, reason in sorted(line.skipped.items())]


def score_history(job: Job) -> None:
    from frameport_eval.scoring import history

    line, samples = _sampled(job, history.point)
    steps = history.steps(line, job.settings.split)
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
    job.save(a.HISTORY, found)


def trace_name(job: Job) -> None:
    from frameport_eval.schema.errors import error
    from frameport_eval.scoring.decisions import verdict_changes
    from frameport_eval.scoring.evaluation import score_games
    from frameport_eval.scoring.explain import find
    from frameport_eval.scoring.split import assign, hidden, within

    today = score_inputs(job)
    split = job.settings.split
    splits = assign(today.games, today.recipes)
    kind, name = find(job.settings.name, today, hidden(split, splits))
    if kind == "game" and name not in splits:
        lacks = "a recipe" if name in today.games else "an analysis"
        raise error(
            "nothing-to-score", f"{name} is not scored, as it lacks {lacks}", "so it has no history; see explain"
        )
    packages = [name] if kind == "game" else [package for package in splits if within(split, splits[package])]
    chosen = {package: today.games[package] for package in packages}

    def verdicts(_: Commit, then: Inputs) -> Mapping[str, list[Verdict]]:
        games = score_games(then._replace(games=chosen))
        return {g["package"]: [v for v in g["verdicts"] if kind == "game" or v["patch"] == name] for g in games}

    line, samples = _sampled(job, verdicts)
    found = NamedHistory(
        kind=kind,
        name=name,
        split=split,
        commits=len(job.fact(PAST).changed_source),
        points=sum(i in line.results for i in samples),
        changes=[],
        skipped=[],
    )
    for start, end in line.changes():
        before = line.results[start]
        after = line.results[end]
        changed = {package: verdict_changes(before[package], after[package]) for package in packages}
        games = [
            GameChanges(package=p, title=today.recipes[p]["title"], changes=one) for p, one in changed.items() if one
        ]
        found["changes"].append({**line.commits[end], "suspects": end - start, "games": games})
    found["skipped"] = _skipped(line)
    job.save(a.NAMED_HISTORY, found)
