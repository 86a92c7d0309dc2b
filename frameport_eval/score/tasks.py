"""Scoring the work tree: what the rules suggest, the outcome of each decision, then each split's report."""

from collections.abc import Iterable
from functools import partial

from frameport_eval.core.engine import rules
from frameport_eval.core.errors import error
from frameport_eval.core.graph.declare import Artifact, Job, Settings, TaskSpec, needs, task
from frameport_eval.core.graph.services import ENGINE
from frameport_eval.core.records import SPLITS, Reasons, Registry, Rules, Split, Suggestion
from frameport_eval.core.settings.options import RUNTIME_ONLY
from frameport_eval.core.stages.analysis_tasks import ANALYSES, GAMES, frozen_analyses
from frameport_eval.core.stages.catalog_tasks import RECIPES, REGISTRY, REQUIRES
from frameport_eval.core.wording import nearest
from frameport_eval.score.dates.tasks import CALENDAR

from . import evaluation
from .evaluation import Inputs
from .model import DatasetInfo, Evaluation, ScoredGame, Summary
from .requirements import pulled_in
from .signature import FIELDS
from .split import within

SUGGESTIONS = Artifact[dict[str, Suggestion]]("suggestions.json")
REASONS = Artifact[dict[str, Reasons]]("reasons.json")
PICKED = Artifact[list[str]]("picked.json")
PULLED_IN = Artifact[dict[str, list[str]]]("pulled-in.json")
DATASET = Artifact[DatasetInfo]("dataset.json")
SCORED = {split: Artifact[list[ScoredGame]](f"scored-{split}.json") for split in ("dev", "holdout")}
SUMMARY = {split: Artifact[Summary](f"summary-{split}.json") for split in SPLITS}
ACCEPTED_SPLITS = Artifact[dict[str, str]]("baseline-splits.json")

EVAL = {split: Artifact[Evaluation](f"reports/eval-{split}.json") for split in SPLITS}

SPLIT_GAMES = needs(DATASET, "split")  # of `require_games`

SOMETHING_TO_SCORE = (
    "_has-analyses",
    "_overlap",
)  # for the `after` of a task that means nothing without scores
SCORE_INPUTS = needs(
    GAMES, RECIPES, REGISTRY, SUGGESTIONS, CALENDAR, "runtime_only"
)  # of `score_inputs`
SCORED_GAMES = {  # of `scored_games`, by split
    split: needs(*(games for part, games in SCORED.items() if within(split, part)))
    for split in SPLITS
}


def task_score(settings: Settings) -> TaskSpec:
    """give each game a split, and each of its decisions an outcome"""
    return task(
        "score",
        score,
        SCORE_INPUTS,
        "example",
        targets=[DATASET, *SCORED.values()],
        after=["_crosscheck"],
    )


def task_eval_dev(settings: Settings) -> TaskSpec:
    """write reports/eval-dev.json"""
    return _evaluation_task("dev")


def task_eval_holdout(settings: Settings) -> TaskSpec:
    """write reports/eval-holdout.json"""
    return _evaluation_task("holdout")


def task_eval_all(settings: Settings) -> TaskSpec:
    """write reports/eval-all.json"""
    return _evaluation_task("all")


def _evaluation_task(split: Split) -> TaskSpec:
    inputs = needs(DATASET, SCORED_GAMES[split])
    targets = (EVAL[split], SUMMARY[split])
    action = partial(evaluate, split)
    return task(f"eval:{split}", action, inputs, targets=targets, after=SOMETHING_TO_SCORE)


def score(job: Job) -> None:
    inputs = score_inputs(job)
    check_runtime_only(inputs.runtime_only, inputs.rules["registry"])
    scored = evaluation.score_games(inputs)
    job.save(DATASET, evaluation.dataset_info(inputs, scored, job.settings.example))
    for split, artifact in SCORED.items():
        job.save(artifact, [game for game in scored if game["split"] == split])


def check_runtime_only(names: Iterable[str], registry: Registry) -> None:
    """Raise if the setting `runtime_only` names something that is no field and no adapter setting."""
    known = [*FIELDS, *RUNTIME_ONLY, *(patch for patch in registry if patch.startswith("adapter."))]
    for name in names:
        if name not in known:
            hint = nearest(
                name, known, "list fields, such as use_alt, and settings, such as adapter.scale"
            )
            raise error("bad-setting", f"runtime_only cannot hold {name}", hint)


def evaluate(split: Split, job: Job) -> None:
    report, summary = evaluation.evaluate(split, scored_games(job, split), job.load(DATASET))
    job.save(EVAL[split], report)
    job.save(SUMMARY[split], summary)


def score_inputs(job: Job) -> Inputs:
    answers = Rules(registry=job.load(REGISTRY), suggestions=job.load(SUGGESTIONS))
    return Inputs(
        job.load(GAMES), job.load(RECIPES), answers, job.load(CALENDAR), job.settings.runtime_only
    )


def scored_games(job: Job, chosen: Split = "all") -> list[ScoredGame]:
    games = [
        game
        for split, artifact in SCORED.items()
        if within(chosen, split)
        for game in job.load(artifact)
    ]
    return sorted(games, key=lambda game: game["package"])


def task_suggest(settings: Settings) -> TaskSpec:
    """ask the rules what they pick for each game"""
    targets = (SUGGESTIONS, REASONS, PICKED, PULLED_IN)
    inputs = needs(ANALYSES, ENGINE, REQUIRES)
    return task(
        "suggest", suggest, inputs, targets=targets, after=["_registry"], despite_errors=True
    )


def suggest(job: Job) -> None:
    engine = job.get(ENGINE)
    suggestions, reasons = rules.suggest(engine, frozen_analyses(job))
    job.problems += engine.warnings()
    job.save(SUGGESTIONS, suggestions)
    job.save(REASONS, reasons)
    choices = (suggestion["got"] for suggestion in suggestions.values())
    job.save(PICKED, sorted({patch for got in choices for patch in (*got["patches"], *got["alt"])}))
    job.save(PULLED_IN, pulled_in(suggestions, reasons, job.load(REQUIRES)))


def require_games(job: Job) -> None:
    """Raise an error if the chosen split has no games."""
    if not any(
        within(job.settings.split, split)
        for split in job.load(DATASET)["split_assignments"].values()
    ):
        cause = f"the {job.settings.split} split has no games, so there is nothing to score"
        hint = "an engine group needs three games to have a holdout; choose another split"
        raise error("nothing-to-score", cause, hint)
