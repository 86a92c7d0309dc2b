"""`lint`: what is wrong with the catalog or the snapshot."""

from frameport_eval.core.graph.commands import PROJECT, Command
from frameport_eval.core.graph.declare import Job, TaskDict, task
from frameport_eval.core.output.printing import Result, problem_lines
from frameport_eval.core.stages.catalog_tasks import RECIPE_FILES
from frameport_eval.core.wording import count


def task_lint() -> TaskDict:
    """list every problem of the catalog and the snapshot"""
    checks = ["_crosscheck", "_overlap", "_lint"]
    return task("lint", show_problems, RECIPE_FILES, after=checks, despite_errors=True, always=True)


def show_problems(job: Job) -> Result:
    found = {problem for problem in job.earlier_problems if problem.level != "note"}
    errors = sum(problem.level == "error" for problem in found)
    recipes = len(job.load(RECIPE_FILES))
    figures = {"errors": errors, "warnings": len(found) - errors}
    noted = {problem.file for problem in job.earlier_problems if problem.file.endswith(".yaml")}
    if found:
        total = f"{count(errors, 'error')} and {count(figures['warnings'], 'warning')} in {count(recipes, 'recipe')}."
    elif noted:
        total = f"No errors or warnings in {count(recipes, 'recipe')}, but a note on {count(len(noted), 'file')}."
    else:
        total = f"No problems in {count(recipes, 'recipe')}."
    text = "\n".join([*problem_lines(found), f"{total}\n"])
    code = 2 if errors else 1 if found else 0
    return Result(text, {"recipes": recipes, **figures}, code, lists_problems=True, figures=figures)


COMMAND = Command("lint", task_lint, PROJECT)
