"""`lint`: what is wrong with the catalog or the snapshot."""

from frameport_eval.core.graph.commands import PROJECT, Command
from frameport_eval.core.graph.declare import Job, Settings, TaskSpec, needs, task
from frameport_eval.core.graph.services import EARLIER_PROBLEMS
from frameport_eval.core.inputs.crosscheck import old_analyses
from frameport_eval.core.output.printing import Result, problem_lines
from frameport_eval.core.stages.analysis_tasks import GAMES
from frameport_eval.core.stages.catalog_tasks import ENGINE_INFO, RECIPE_FILES
from frameport_eval.core.system.console import plain
from frameport_eval.core.wording import count


def task_lint(settings: Settings) -> TaskSpec:
    """list every problem of the catalog and the snapshot"""
    checks = ["_crosscheck", "_overlap", "_lint"]
    inputs = needs(RECIPE_FILES, GAMES, ENGINE_INFO, "verbose")
    return task(
        "lint",
        show_problems,
        EARLIER_PROBLEMS,
        inputs,
        after=checks,
        despite_errors=True,
        always=True,
    )


def show_problems(job: Job) -> Result:
    found = {problem for problem in job.get(EARLIER_PROBLEMS) if problem.level != "note"}
    errors = sum(problem.level == "error" for problem in found)
    recipes = len(job.load(RECIPE_FILES))
    figures = {"errors": errors, "warnings": len(found) - errors}
    noted = {
        problem.file for problem in job.get(EARLIER_PROBLEMS) if problem.file.endswith(".yaml")
    }
    if found:
        total = f"{count(errors, 'error')} and {count(figures['warnings'], 'warning')} in {count(recipes, 'recipe')}."
    elif noted:
        total = f"No errors or warnings in {count(recipes, 'recipe')}, but a note on {count(len(noted), 'file')}."
    else:
        total = f"No problems in {count(recipes, 'recipe')}."
    old = old_analyses(job.load(GAMES), job.load(ENGINE_INFO))
    named = _old_analysis_lines(job, old) if job.settings.verbose else []
    text = "\n".join([*named, *problem_lines(found), f"{total}\n"])
    code = 2 if errors else 1 if found else 0
    data = {"recipes": recipes, **figures, "old_analyses": old}
    return Result(text, data, code, lists_problems=True, figures=figures)


def _old_analysis_lines(job: Job, packages: list[str]) -> list[str]:
    if not packages:
        return []
    games = job.load(GAMES)
    lines = ["Analyses that are older than the analyser:"]
    for package in packages:
        game = games[package]
        lines.append(plain(f"  {game['label']} ({package}): version {game['analysed_by']}"))
    return lines


COMMAND = Command("lint", task_lint, (*PROJECT, "verbose"))
