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
    """List the errors and warnings that the earlier tasks have found."""
    problems = job.get(EARLIER_PROBLEMS)
    errors = {problem for problem in problems if problem.level == "error"}
    warnings = {problem for problem in problems if problem.level == "warning"}
    noted_files = {problem.file for problem in problems if problem.file.endswith(".yaml")}
    recipes = len(job.load(RECIPE_FILES))
    old_packages = old_analyses(job.load(GAMES), job.load(ENGINE_INFO))

    lines = _old_analysis_lines(job, old_packages) if job.settings.verbose else []
    lines += problem_lines(errors | warnings)
    lines.append(_total_line(len(errors), len(warnings), len(noted_files), recipes))
    text = "".join(f"{line}\n" for line in lines)
    code = 0
    if errors:
        code = 2
    elif warnings:
        code = 1
    figures = {"errors": len(errors), "warnings": len(warnings)}
    data = {"recipes": recipes, **figures, "old_analyses": old_packages}
    return Result(text, data, code, lists_problems=True, figures=figures)


def _total_line(errors: int, warnings: int, noted_files: int, recipes: int) -> str:
    catalog = count(recipes, "recipe")
    if errors or warnings:
        return f"{count(errors, 'error')} and {count(warnings, 'warning')} in {catalog}."
    if noted_files:
        return f"No errors or warnings in {catalog}, but a note on {count(noted_files, 'file')}."
    return f"No problems in {catalog}."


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
