"""`lint`: what is wrong with the catalog or the snapshot."""

from frameport_eval.commands.common import PROJECT, Command
from frameport_eval.render.output import Result, problem_lines
from frameport_eval.schema.errors import count
from frameport_eval.tasks import artifacts as a
from frameport_eval.tasks.declare import TaskDict, action, uses
from frameport_eval.tasks.job import Job


def task_lint() -> TaskDict:
    """list every problem of the catalog and the snapshot"""
    return {
        "actions": [action(show_problems)],
        **uses(a.RECIPE_FILES, after=["_crosscheck", "_overlap", "_lint"], despite_errors=True, always=True),
    }


def show_problems(job: Job) -> Result:
    found = {problem for problem in job.earlier_problems if problem.level != "note"}
    errors = sum(problem.level == "error" for problem in found)
    recipes = len(job.load(a.RECIPE_FILES))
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
