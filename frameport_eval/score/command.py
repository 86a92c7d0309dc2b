"""The command `eval`, which shows the scores."""

from frameport_eval.core.graph.commands import SCORING, Command, on_screen, report_path
from frameport_eval.core.graph.declare import Job, Settings, TaskSpec, needs, task
from frameport_eval.core.output.brief import Brief
from frameport_eval.core.output.printing import Result
from frameport_eval.core.wording import percent

from .dates.tasks import CALENDAR
from .evaluation import ranked
from .model import Evaluation, ReportedGame
from .screen.sections import EvalScreen
from .screen.short import ROWS, short_screen
from .screen.verbose import verbose_screen
from .split import moved_to_holdout
from .tasks import (
    ACCEPTED_SPLITS,
    DATASET,
    EVAL,
    PICKED,
    PULLED_IN,
    SCORED_GAMES,
    SUMMARY,
    require_games,
    scored_games,
)
from .truth import introduced

_MOST_LINES = 34  # of the short screen; the example's banner makes it 35
_RESULTS = needs(*EVAL.values(), *SUMMARY.values(), SCORED_GAMES["all"], DATASET, PICKED, PULLED_IN)
# The inputs of `show_scores`.
SCORES = needs(_RESULTS, CALENDAR, ACCEPTED_SPLITS, "split", "verbose", "format")
_NOT_IN_BRIEF = (
    "*.per_patch",
    "*.fields",
    "*.gaps",
    "*.inherited_gaps",
    "*.set_aside",
    "*.gap",
    "result.*.runtime",
    "result.*.unsupported",
    "result.*.platform",
    "result.by_engine.*_interval",
    "result.by_engine.*.headline",
    "result.games[].want",
    "result.games[].got",
    "result.games[].score.headline",
    "result.split_assignments",
    "result.intro_dates",
)


def task_eval(settings: Settings) -> TaskSpec:
    """score the rules against the catalog"""
    return task("eval", show_scores, SCORES, always=True)


def show_scores(job: Job) -> Result:
    """Return the screen of the chosen split, and its JSON if that is asked for."""
    require_games(job)
    split = job.settings.split
    dataset = job.load(DATASET)
    view = EvalScreen(
        split=split,
        summaries={str(name): job.load(artifact) for name, artifact in SUMMARY.items()},
        dataset=dataset,
        calendar=job.load(CALENDAR),
        picked=job.load(PICKED),
        pulled_in=job.load(PULLED_IN),
        moved=moved_to_holdout(job.load(ACCEPTED_SPLITS), dataset["split_assignments"]),
        reports=report_path(job, "eval-{dev,holdout,all}.json"),
    )
    if job.settings.verbose:
        result = on_screen(verbose_screen(view, scored_games(job, split)), None)
    else:
        result = _fitted_screen(view)
    result = result._replace(figures=_watched_figures(view))
    if job.settings.format != "json":
        return result
    report = job.load(EVAL[split])
    path = report_path(job, f"eval-{split}.json")
    return result._replace(data=_as_data(view, report), brief=_brief(report, path))


def _fitted_screen(view: EvalScreen) -> Result:
    """Lay out the short screen, with fewer rows where wrapped lines would make it too long."""
    for rows in range(ROWS, 0, -1):
        result = on_screen(short_screen(view, rows), None)
        if result.text.count("\n") <= _MOST_LINES:
            break
    return result


def _as_data(view: EvalScreen, report: Evaluation) -> dict[str, object]:
    """Return the JSON of the screen: the chosen split's report, and the totals of every split."""
    return {
        **report,
        "splits": {split: summary["totals"] for split, summary in view.summaries.items()},
        "disagreements": ranked(view.summaries[view.split], view.picked, view.pulled_in),
        "catalog_gaps": view.summaries[view.split]["gaps"],
        "intro_dates": {
            patch: introduced(patch, view.calendar) for patch in view.calendar["dates"]
        },
        "moved_to_holdout": view.moved,
    }


def _watched_figures(view: EvalScreen) -> dict[str, object]:
    """Return the numbers whose change `watch` points out."""
    found: dict[str, object] = {}
    for split in dict.fromkeys((view.split, "holdout")):
        totals = view.summaries[split]["totals"]
        for scope, total in (("strict", totals["headline"]), ("dated", totals["headline_dated"])):
            found[f"{split} {scope} F1"] = percent(total["patches"]["f1"])
            found[f"{split} {scope} exact"] = total["exact"]
    return found


def _brief(report: Evaluation, path: str) -> Brief:
    """Return how to shorten the JSON.

    Only the games with a real disagreement stay: the worst first, and the unsupported last.
    """

    def rank(game: ReportedGame) -> tuple[bool, int]:
        score = game["score"]["headline_dated"]
        faults = score["missing"].keys() | score["extra"].keys()
        return game["status"] == "unsupported", -len(faults)

    games = [game for game in report["games"] if not game["score"]["headline_dated"]["exact"]]
    return Brief(path, {"games": sorted(games, key=rank)}, _NOT_IN_BRIEF)


COMMAND = Command("eval", task_eval, (*SCORING, "split", "verbose", "baseline"))
