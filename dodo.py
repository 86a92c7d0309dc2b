"""The graph. `doit list` names its commands and stages, and `doit info TASK` shows what one reads.

    snapshot or dumps -> freeze -> suggest <- the checkout's source
                                      |
    recipes -> catalog -----------> score <- intro-dates <- git history
                  |                   |
                  |                   +--> eval:dev, eval:holdout, eval:all --> eval
                  |                   +--> candidates -> their warnings --> fit-report
                  |                   +--> past commits' rules --> history, report
                  |                   +--> each rule's reasons --> explain
                  +--> each recipe's trial --> lint
                  |
                  +--> the later side ---+--> comparison --> diff, check, accept
         a commit ---> the earlier side -+        ^
                                                  +-- trailers, the newest release

`watch` reruns one of these commands, `snapshot` analyses dumps, and `example` writes a checkout.

Each task is a `task_*` function in its feature's folder. frameport_eval/cli/tasks.py lists them,
for this file and for the installed command. Settings are `name=value` arguments: see
docs/commands.md.
"""

import sys

# No installer compiles a clone. Under PYTHONDONTWRITEBYTECODE, every run would compile it anew.
sys.dont_write_bytecode = False

from collections.abc import Iterator
from typing import Any

from frameport_eval.cli.dodo import start
from frameport_eval.cli.tasks import TASKS
from frameport_eval.core.graph.doit_tasks import doit_tasks

session, DOIT_CONFIG = start(__file__)


def task_graph() -> Iterator[dict[str, Any]]:
    """Yield every task, with its `file_dep`, `targets` and `uptodate`."""
    yield from doit_tasks(session, TASKS)
