"""The fit report: which patches would fit which recipes."""

from frameport_eval.builds import questions
from frameport_eval.core.graph.declare import Artifact, Job, Settings, TaskSpec, needs, task
from frameport_eval.core.graph.services import ENGINE
from frameport_eval.core.inputs.catalog import names_by_package
from frameport_eval.core.output import markdown
from frameport_eval.core.records import Rules
from frameport_eval.core.stages import catalog_tasks
from frameport_eval.core.stages.analysis_tasks import ANALYSES, frozen_analyses
from frameport_eval.core.stages.catalog_tasks import (
    RECIPE_FILES,
    RECIPE_TEXTS,
    RECIPES,
    REGISTRY,
    REQUIRES,
)
from frameport_eval.score.tasks import (
    REASONS,
    SCORE_INPUTS,
    SOMETHING_TO_SCORE,
    SUGGESTIONS,
    score_inputs,
)

from .candidates import FitInputs, fit_report, proposals
from .document import document
from .model import FitReport, Proposal

PROPOSALS = Artifact[dict[str, Proposal]]("proposals.json")
# A package -> a candidate -> the engine's warnings with that patch added.
WARNINGS = Artifact[dict[str, dict[str, list[str]]]]("warnings.json")
FIT = Artifact[FitReport]("reports/fit-report.json")
FIT_MARKDOWN = Artifact[bytes]("reports/fit-report.md")

# What a task must declare to call `recipe_contents`.
RECIPE_CONTENTS = needs(RECIPE_FILES, RECIPE_TEXTS)


def task_fit_candidates(settings: Settings) -> TaskSpec:
    """find the patches that would fit each recipe"""
    inputs = needs(RECIPES, REGISTRY, SUGGESTIONS, REASONS)
    after = ["_crosscheck", *SOMETHING_TO_SCORE]
    return task("_fit-candidates", propose, inputs, targets=[PROPOSALS], after=after)


def task_fit_warnings(settings: Settings) -> TaskSpec:
    """ask the engine about each candidate"""
    return task("_fit-warnings", ask_warnings, PROPOSALS, ANALYSES, ENGINE, targets=[WARNINGS])


def task_write_fit_report(settings: Settings) -> TaskSpec:
    """write reports/fit-report.md and .json"""
    answers = needs(REASONS, PROPOSALS, WARNINGS, REQUIRES, ANALYSES, ENGINE)
    inputs = needs(SCORE_INPUTS, answers, RECIPE_CONTENTS, "example")
    return task("_fit-report", write_report, inputs, targets=[FIT, FIT_MARKDOWN])


def propose(job: Job) -> None:
    rules = Rules(registry=job.load(REGISTRY), suggestions=job.load(SUGGESTIONS))
    job.save(PROPOSALS, proposals(job.load(RECIPES), rules, job.load(REASONS)))


def ask_warnings(job: Job) -> None:
    analyses = frozen_analyses(job)
    items = {
        package: {**proposal, "analysis": analyses[package]}
        for package, proposal in job.load(PROPOSALS).items()
    }
    job.save(WARNINGS, job.get(ENGINE).ask("rules.warnings", items))


def write_report(job: Job) -> None:
    texts = catalog_tasks.recipe_texts(job)
    engine = job.get(ENGINE)
    builds = questions.all_builds(engine, frozen_analyses(job), texts)
    job.problems += engine.warnings()
    fit = FitInputs(
        proposals=job.load(PROPOSALS),
        reasons=job.load(REASONS),
        warnings=job.load(WARNINGS),
        builds=builds,
        requires=job.load(REQUIRES),
        file_names=names_by_package(job.load(RECIPE_FILES)),
        file_contents=recipe_contents(job),
    )
    report = fit_report(score_inputs(job), fit, job.settings.example)
    job.save(FIT, report)
    job.save(FIT_MARKDOWN, markdown.render(document(report), report["example"]).encode())


def recipe_contents(job: Job) -> dict[str, bytes]:
    """Map each package to the bytes of its recipe's file."""
    texts = catalog_tasks.recipe_texts(job)
    names = names_by_package(job.load(RECIPE_FILES))
    return {package: texts[name] for package, name in names.items()}
