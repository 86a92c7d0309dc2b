"""The tasks that score the work tree: the rules' suggestions, their outcomes, and the reports."""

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

from . import report
from .evaluation import Inputs, score_games
from .model import DatasetInfo, Evaluation, ScoredGame, Summary
from .requirements import pulled_in
from .signature import FIELDS
from .split import within

SUGGESTIONS = Artifact[dict[str, Suggestion]]("suggestions.json")
REASONS = Artifact[dict[str, Reasons]]("reasons.json")
PICKED = Artifact[list[str]]("picked.json")  # the patches that the rules pick for any game
# A patch that is only ever picked because other patches require it -> those patches.
PULLED_IN = Artifact[dict[str, list[str]]]("pulled-in.json")
DATASET = Artifact[DatasetInfo]("dataset.json")
SCORED = {split: Artifact[list[ScoredGame]](f"scored-{split}.json") for split in ("dev", "holdout")}
SUMMARY = {split: Artifact[Summary](f"summary-{split}.json") for split in SPLITS}
# A package -> the split that the baseline has it in.
ACCEPTED_SPLITS = Artifact[dict[str, str]]("baseline-splits.json")

EVAL = {split: Artifact[Evaluation](f"reports/eval-{split}.json") for split in SPLITS}

# For the `after` of a task that means nothing without scores.
SOMETHING_TO_SCORE = ("_has-analyses", "_overlap")

# The inputs of `require_games`.
SPLIT_GAMES = needs(DATASET, "split")
# The inputs of `score_inputs`.
SCORE_INPUTS = needs(GAMES, RECIPES, REGISTRY, SUGGESTIONS, CALENDAR, "runtime_only")
# The inputs of `scored_games`, by split.
SCORED_GAMES = {
    "dev": needs(SCORED["dev"]),
    "holdout": needs(SCORED["holdout"]),
    "all": needs(SCORED["dev"], SCORED["holdout"]),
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
    """Score every game, and save the games of each split apart."""
    inputs = score_inputs(job)
    check_runtime_only(inputs.runtime_only, inputs.rules["registry"])
    scored = score_games(inputs)
    job.save(DATASET, report.dataset_info(inputs, scored, job.settings.example))
    for split, artifact in SCORED.items():
        job.save(artifact, [game for game in scored if game["split"] == split])


def check_runtime_only(names: Iterable[str], registry: Registry) -> None:
    """Raise if the setting `runtime_only` names anything but fields and adapter settings."""
    adapter_settings = [patch for patch in registry if patch.startswith("adapter.")]
    known = [*FIELDS, *RUNTIME_ONLY, *adapter_settings]
    for name in names:
        if name not in known:
            advice = "list fields, such as use_alt, and settings, such as adapter.scale"
            hint = nearest(name, known, advice)
            raise error("bad-setting", f"runtime_only cannot hold {name}", hint)


def evaluate(split: Split, job: Job) -> None:
    """Save a split's report and its summary."""
    evaluation, summary = report.evaluate(split, scored_games(job, split), job.load(DATASET))
    job.save(EVAL[split], evaluation)
    job.save(SUMMARY[split], summary)


def score_inputs(job: Job) -> Inputs:
    """Load everything that the work tree's scores depend on."""
    return Inputs(
        rules=Rules(registry=job.load(REGISTRY), suggestions=job.load(SUGGESTIONS)),
        games=job.load(GAMES),
        recipes=job.load(RECIPES),
        calendar=job.load(CALENDAR),
        runtime_only=job.settings.runtime_only,
    )


def scored_games(job: Job, chosen: Split = "all") -> list[ScoredGame]:
    """Load the scored games of a split, in the order of their packages."""
    games = []
    for split, artifact in SCORED.items():
        if within(chosen, split):
            games += job.load(artifact)
    return sorted(games, key=lambda game: game["package"])


def task_suggest(settings: Settings) -> TaskSpec:
    """ask the rules what they pick for each game"""
    targets = (SUGGESTIONS, REASONS, PICKED, PULLED_IN)
    inputs = needs(ANALYSES, ENGINE, REQUIRES)
    return task(
        "suggest", suggest, inputs, targets=targets, after=["_registry"], despite_errors=True
    )


def suggest(job: Job) -> None:
    """Run the rules on every analysis, and save their suggestions, reasons and picked patches."""
    engine = job.get(ENGINE)
    suggestions, reasons = rules.suggest(engine, frozen_analyses(job))
    job.problems += engine.warnings()
    job.save(SUGGESTIONS, suggestions)
    job.save(REASONS, reasons)
    job.save(PICKED, _picked_patches(suggestions.values()))
    job.save(PULLED_IN, pulled_in(suggestions, reasons, job.load(REQUIRES)))


def _picked_patches(suggestions: Iterable[Suggestion]) -> list[str]:
    """List the patches that the rules pick for any game, in its main or its alternate build."""
    picked: set[str] = set()
    for suggestion in suggestions:
        choices = suggestion["got"]
        picked.update(choices["patches"], choices["alt"])
    return sorted(picked)


def require_games(job: Job) -> None:
    """Raise an error if the chosen split has no games."""
    chosen = job.settings.split
    splits = job.load(DATASET)["split_assignments"].values()
    if not any(within(chosen, split) for split in splits):
        cause = f"the {chosen} split has no games, so there is nothing to score"
        hint = "an engine group needs three games to have a holdout; choose another split"
        raise error("nothing-to-score", cause, hint)
