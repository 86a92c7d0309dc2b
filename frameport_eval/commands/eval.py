"""`eval`: the scores."""

from frameport_eval.render import brief_forms, evaluation
from frameport_eval.render.output import Result
from frameport_eval.scoring.split import moved_to_holdout
from frameport_eval.tasks import artifacts as a
from frameport_eval.tasks.declare import TaskDict, action, uses
from frameport_eval.tasks.job import Job
from frameport_eval.tasks.needs import needs
from frameport_eval.tasks.scores import SCORED_GAMES, scored_games

from .common import SCORING, Command, on_screen, report_path, require_games

SCORES = needs(  # of `show_scores`
    *a.EVAL.values(),
    *a.SUMMARY.values(),
    SCORED_GAMES["all"],
    *(a.DATASET, a.CALENDAR, a.PICKED, a.PULLED_IN, a.BASELINE_SPLITS),
    *("split", "verbose", "format"),
)


def task_eval() -> TaskDict:
    """score the rules against the catalog"""
    return {"actions": [action(show_scores)], **uses(SCORES, always=True)}


def show_scores(job: Job) -> Result:
    require_games(job)
    split, dataset = job.settings.split, job.load(a.DATASET)
    summaries = {str(name): job.load(artifact) for name, artifact in a.SUMMARY.items()}
    moved = moved_to_holdout(job.load(a.BASELINE_SPLITS), dataset["split_assignments"])
    screen = evaluation.Screen(
        split=split,
        summaries=summaries,
        dataset=dataset,
        calendar=job.load(a.CALENDAR),
        picked=job.load(a.PICKED),
        pulled_in=job.load(a.PULLED_IN),
        moved=moved,
        reports=report_path(job, "eval-{dev,holdout,all}.json"),
        games=scored_games(job, split) if job.settings.verbose else None,
    )
    data = evaluation.as_data(screen, job.load(a.EVAL[split])) if job.settings.format == "json" else None
    result = on_screen(evaluation.screen(screen), data)._replace(figures=evaluation.figures(screen))
    if data:
        result = result._replace(brief=brief_forms.evaluation(data, report_path(job, f"eval-{split}.json")))
    return result


COMMAND = Command("eval", task_eval, (*SCORING, "split", "verbose", "baseline"))
