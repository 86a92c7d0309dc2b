"""The one list of tasks, for dodo.py and the console scripts. dodo.py has a drawing of them."""

from frameport_eval.core.graph.declare import TaskCreator
from frameport_eval.core.stages import analysis_tasks, catalog_tasks
from frameport_eval.example import command as example
from frameport_eval.explain import command as explain
from frameport_eval.explain import tasks as explain_tasks
from frameport_eval.fit import command as fit_report
from frameport_eval.fit import tasks as fit_tasks
from frameport_eval.gate import command as check
from frameport_eval.gate.baseline import command as accept
from frameport_eval.gate.baseline import tasks as baseline_tasks
from frameport_eval.gate.diff import command as diff
from frameport_eval.gate.sides import later
from frameport_eval.history import command as history
from frameport_eval.history import tasks as history_tasks
from frameport_eval.lint import command as lint
from frameport_eval.lint import tasks as lint_tasks
from frameport_eval.page import command as report
from frameport_eval.score import command as evaluation
from frameport_eval.score import tasks as score_tasks
from frameport_eval.score.dates import tasks as date_tasks
from frameport_eval.snapshot import command as snapshot
from frameport_eval.snapshot import tasks as snapshot_tasks
from frameport_eval.watch import command as watch

# The stages are cached: doit decides which of them are stale.
STAGES: list[TaskCreator] = [
    snapshot_tasks.task_analyse,
    example.task_example_checkout,
    analysis_tasks.task_has_analyses,
    analysis_tasks.task_freeze,
    catalog_tasks.task_catalog,
    catalog_tasks.task_registry,
    catalog_tasks.task_crosscheck,
    catalog_tasks.task_overlap,
    score_tasks.task_suggest,
    date_tasks.task_intro_dates,
    date_tasks.task_calendar,
    score_tasks.task_score,
    score_tasks.task_eval_dev,
    score_tasks.task_eval_holdout,
    score_tasks.task_eval_all,
    fit_tasks.task_fit_candidates,
    fit_tasks.task_fit_warnings,
    fit_tasks.task_write_fit_report,
    lint_tasks.task_try_recipes,
    baseline_tasks.task_baseline,
    later.task_whole_checkout,
    diff.task_write_diff,
    check.task_verdict,
    history_tasks.task_score_history,
    history_tasks.task_named_history,
    explain_tasks.task_stories,
    report.task_page,
]

# The commands run every time, and show what the stages have made. This is the order of --help.
COMMANDS = {
    command.name: command
    for command in (
        evaluation.COMMAND,
        fit_report.COMMAND,
        lint.COMMAND,
        diff.COMMAND,
        accept.COMMAND,
        check.COMMAND,
        history.COMMAND,
        report.COMMAND,
        explain.COMMAND,
        watch.COMMAND,
        snapshot.COMMAND,
        example.COMMAND,
    )
}

TASKS: list[TaskCreator] = [*STAGES, *(command.task for command in COMMANDS.values())]
