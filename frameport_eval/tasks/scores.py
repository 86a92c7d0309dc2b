"""Scoring the working tree: a verdict for each decision, then each split's report."""

from collections.abc import Iterator
from functools import partial

from frameport_eval.schema.errors import error, nearest
from frameport_eval.schema.records import SPLITS, Split
from frameport_eval.schema.results import ScoredGame
from frameport_eval.scoring import evaluation
from frameport_eval.scoring.evaluation import Inputs
from frameport_eval.scoring.signature import FIELDS
from frameport_eval.scoring.split import within
from frameport_eval.settings.options import RUNTIME_ONLY

from . import artifacts as a
from .declare import TaskDict, action, uses
from .job import Job
from .needs import needs

SOMETHING_TO_SCORE = ("_has-analyses", "_overlap")  # for the `after` of a task that means nothing without scores
SCORE_INPUTS = needs(a.GAMES, a.RECIPES, a.REGISTRY, a.SUGGESTIONS, a.CALENDAR, "runtime_only")  # of `score_inputs`
SCORED_GAMES = {  # of `scored_games`, by split
    split: needs(*(games for part, games in a.SCORED.items() if within(split, part))) for split in SPLITS
}


def task_score() -> TaskDict:
    """give each game a split, and each of its decisions a verdict"""
    return {
        "actions": [action(score)],
        **uses(SCORE_INPUTS, "example", targets=[a.DATASET, *a.SCORED.values()], after=["_crosscheck"]),
    }


def task_evaluations() -> Iterator[TaskDict]:
    for split in SPLITS:
        yield {
            "basename": f"eval:{split}",
            "doc": f"write reports/eval-{split}.json",
            "actions": [action(partial(evaluate, split))],
            **uses(
                a.DATASET,
                SCORED_GAMES[split],
                targets=[a.EVAL[split], a.SUMMARY[split]],
                after=SOMETHING_TO_SCORE,
            ),
        }


def score(job: Job) -> None:
    given = score_inputs(job)
    known = [*FIELDS, *RUNTIME_ONLY, *(patch for patch in given.rules["registry"] if patch.startswith("adapter."))]
    for name in given.runtime_only:
        if name not in known:
            hint = nearest(name, known, "list fields, such as use_alt, and settings, such as adapter.scale")
            raise error("bad-setting", f"runtime_only cannot hold {name}", hint)
    scored = evaluation.score_games(given)
    job.save(a.DATASET, evaluation.dataset_info(given, scored, job.settings.example))
    for split, artifact in a.SCORED.items():
        job.save(artifact, [game for game in scored if game["split"] == split])


def evaluate(split: Split, job: Job) -> None:
    report, summary = evaluation.evaluate(split, scored_games(job, split), job.load(a.DATASET))
    job.save(a.EVAL[split], report)
    job.save(a.SUMMARY[split], summary)


def score_inputs(job: Job) -> Inputs:
    return Inputs(
        job.load(a.GAMES),
        job.load(a.RECIPES),
        {"registry": job.load(a.REGISTRY), "suggestions": job.load(a.SUGGESTIONS)},
        job.load(a.CALENDAR),
        job.settings.runtime_only,
    )


def scored_games(job: Job, chosen: Split = "all") -> list[ScoredGame]:
    games = [game for split, artifact in a.SCORED.items() if within(chosen, split) for game in job.load(artifact)]
    return sorted(games, key=lambda game: game["package"])
