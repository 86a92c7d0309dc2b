"""`eval`: the scores."""

from frameport_eval.core.graph.commands import SCORING, Command, on_screen, report_path
from frameport_eval.core.graph.declare import TaskDict, action, uses
from frameport_eval.core.graph.job import Job
from frameport_eval.core.graph.needs import needs
from frameport_eval.core.output.printing import Result
from frameport_eval.score.dates.tasks import CALENDAR
from frameport_eval.score.screens import evaluation

from .split import moved_to_holdout
from .tasks import ACCEPTED_SPLITS, DATASET, EVAL, PICKED, PULLED_IN, SCORED_GAMES, SUMMARY, require_games, scored_games

SCORES = needs(  # of `show_scores`
    *EVAL.values(),
    *SUMMARY.values(),
    SCORED_GAMES["all"],
    *(DATASET, CALENDAR, PICKED, PULLED_IN, ACCEPTED_SPLITS),
    *("split", "verbose", "format"),
)


def task_eval() -> TaskDict:
    """score the rules against the catalog"""
    return {"actions": [action(show_scores)], **uses(SCORES, always=True)}


def show_scores(job: Job) -> Result:
    require_games(job)
    split, dataset = job.settings.split, job.load(DATASET)
    summaries = {str(name): job.load(artifact) for name, artifact in SUMMARY.items()}
    moved = moved_to_holdout(job.load(ACCEPTED_SPLITS), dataset["split_assignments"])
    screen = evaluation.EvalScreen(
        split=split,
        summaries=summaries,
        dataset=dataset,
        calendar=job.load(CALENDAR),
        picked=job.load(PICKED),
        pulled_in=job.load(PULLED_IN),
        moved=moved,
        reports=report_path(job, "eval-{dev,holdout,all}.json"),
        games=scored_games(job, split) if job.settings.verbose else None,
    )
    data = evaluation.as_data(screen, job.load(EVAL[split])) if job.settings.format == "json" else None
    result = on_screen(evaluation.screen(screen), data)._replace(figures=evaluation.figures(screen))
    if data:
        result = result._replace(brief=evaluation.brief(data, report_path(job, f"eval-{split}.json")))
    return result


COMMAND = Command("eval", task_eval, (*SCORING, "split", "verbose", "baseline"))
