"""The graph. `doit list` names its commands and stages, and `doit info TASK` shows what one depends on.

    snapshot or dumps -> freeze -> suggest <- the checkout's source
                                      |
    recipes -> catalog -----------> score <- intro-dates <- git history
                  |                   |
                  |                   +--> eval:dev, eval:holdout, eval:all --> eval
                  |                   +--> fit candidates -> their warnings, with builds --> fit-report
                  |                   +--> past commits' rules --> history, report
                  +--> builds --------+--> comparison --> diff, check, accept
                                              ^
                    a commit -> earlier side -+-- replay, trailers, the newest release

Settings are `name=value` arguments: see docs/commands.md.
"""

import sys

# No installer compiles a clone. Under PYTHONDONTWRITEBYTECODE, every run would compile it anew.
sys.dont_write_bytecode = False

from frameport_eval.cli.dodo import configure

# The stages, in the order of the chain. doit decides which of them are stale.
from frameport_eval.snapshot.tasks import task_analyse
from frameport_eval.example.command import task_example_checkout
from frameport_eval.core.stages.analysis_tasks import task_has_analyses, task_freeze
from frameport_eval.core.stages.catalog_tasks import task_crosscheck, task_overlap, task_catalog, task_registry
from frameport_eval.score.tasks import task_suggest, task_evaluations, task_score
from frameport_eval.score.dates.tasks import task_calendar, task_intro_dates
from frameport_eval.fit.tasks import task_fit_candidates, task_fit_warnings, task_write_fit_report
from frameport_eval.lint.tasks import task_try_recipes
from frameport_eval.gate.baseline.tasks import task_baseline
from frameport_eval.gate.sides.later import task_whole_checkout
from frameport_eval.gate.diff.command import task_write_diff
from frameport_eval.gate.command import task_verdict
from frameport_eval.history.tasks import task_score_history, task_named_history
from frameport_eval.explain.tasks import task_stories
from frameport_eval.page.command import task_page

# The commands. They run every time, and show what the stages have made.
from frameport_eval.score.command import task_eval
from frameport_eval.fit.command import task_fit_report
from frameport_eval.lint.command import task_lint
from frameport_eval.gate.diff.command import task_diff
from frameport_eval.gate.command import task_check
from frameport_eval.gate.baseline.command import task_accept
from frameport_eval.explain.command import task_explain
from frameport_eval.history.command import task_history
from frameport_eval.page.command import task_report
from frameport_eval.watch.command import task_watch
from frameport_eval.snapshot.command import task_snapshot
from frameport_eval.example.command import task_example

DOIT_CONFIG = configure(__file__)
