"""The steps that score the working tree and report which patches fit."""

from functools import partial

from ..errors import error, nearest
from ..records import SPLITS, Split
from ..render import fit as fit_text
from ..render import markdown
from ..results import ScoredGame
from ..scoring import evaluation, fit
from ..scoring.evaluation import Inputs
from ..scoring.signature import FIELDS
from ..scoring.split import within
from ..settings import RUNTIME_ONLY
from . import artifacts as a
from . import outside as watch
from .input_steps import RULES, frozen_analyses
from .job import Job
from .step import Step

INPUTS = (a.GAMES, a.RECIPES, a.REGISTRY, a.SUGGESTIONS, a.CALENDAR)
SCORING_SETTINGS = watch.setting("runtime_only", "example")


def inputs(job: Job) -> Inputs:
    """For a step that reads `INPUTS` and watches `SCORING_SETTINGS`."""
    return Inputs(
        job.load(a.GAMES),
        job.load(a.RECIPES),
        {"registry": job.load(a.REGISTRY), "suggestions": job.load(a.SUGGESTIONS)},
        job.load(a.CALENDAR),
        job.settings.runtime_only,
    )


def scored_games(job: Job, chosen: str = "all") -> list[ScoredGame]:
    games = [game for split, artifact in a.SCORED.items() if within(chosen, split) for game in job.load(artifact)]
    return sorted(games, key=lambda game: game["package"])


def _split(job: Job) -> None:
    given = inputs(job)
    known = [*FIELDS, *RUNTIME_ONLY, *(patch for patch in given.rules["registry"] if patch.startswith("adapter."))]
    for name in given.runtime_only:
        if name not in known:
            hint = nearest(name, known, "list fields, such as use_alt, and settings, such as adapter.scale")
            raise error(f"runtime_only cannot hold {name}", hint)
    scored = evaluation.score_games(given)
    job.save(a.CENSUS, evaluation.census(given, scored, job.settings.example))
    for split, artifact in a.SCORED.items():
        job.save(artifact, [game for game in scored if game["split"] == split])


def _evaluate(split: Split, job: Job) -> None:
    report, summary = evaluation.evaluate(split, scored_games(job, split), job.load(a.CENSUS))
    job.save(a.EVAL[split], report)
    job.save(a.SUMMARY[split], summary)


def _propose(job: Job) -> None:
    given = inputs(job)
    job.save(a.PROPOSALS, fit.proposals(given.recipes, given.rules, job.load(a.REASONS)))


def _ask_warnings(job: Job) -> None:
    from ..engine import rules

    with job.engine() as worker:
        job.save(a.WARNINGS, rules.warnings(worker, job.load(a.PROPOSALS), frozen_analyses(job)))


def _report_fit(job: Job) -> None:
    report = fit.fit_report(
        inputs(job), job.load(a.REASONS), job.load(a.PROPOSALS), job.load(a.WARNINGS), job.settings.example
    )
    job.save(a.FIT, report)
    job.save(a.FIT_MARKDOWN, markdown.render(fit_text.document(report)).encode())


STEPS = (
    Step(
        "split",
        "score each game and assign it a split",
        _split,
        INPUTS,
        (a.CENSUS, *a.SCORED.values()),
        (SCORING_SETTINGS,),
    ),
    *(
        Step(
            f"eval:{split}",
            f"write reports/eval-{split}.json",
            partial(_evaluate, split),
            reads=(a.CENSUS, *(artifact for part, artifact in a.SCORED.items() if within(split, part))),
            writes=(a.EVAL[split], a.SUMMARY[split]),
        )
        for split in SPLITS
    ),
    Step(
        "fit-candidates", "find the patches that would fit each recipe", _propose, (*INPUTS, a.REASONS), (a.PROPOSALS,)
    ),
    Step(
        "fit-warnings",
        "ask the engine about each candidate",
        _ask_warnings,
        (a.PROPOSALS, a.FROZEN),
        (a.WARNINGS,),
        RULES,
    ),
    Step(
        "fit-report:write",
        "write reports/fit-report.md and .json",
        _report_fit,
        reads=(*INPUTS, a.REASONS, a.PROPOSALS, a.WARNINGS),
        writes=(a.FIT, a.FIT_MARKDOWN),
        watches=(SCORING_SETTINGS,),
    ),
)
