"""`spy.py STEP CODE ARGUMENTS...` runs frameport-eval, and reports its slow work.

It runs the Python CODE once, as soon as the task STEP is done.
"""

import sys

from frameport_eval.cli.main import main
from frameport_eval.core.graph.freshness.backend import SealedBackend
from frameport_eval.core.inputs import yaml_tree
from frameport_eval.score.dates import intro_dates

step = sys.argv.pop(1)
code = sys.argv.pop(1)
original_set = SealedBackend.set


def reporting(work, function):
    def report(*arguments):
        print(f"spy: {work}", file=sys.stderr)
        return function(*arguments)

    return report


def set_and_run_code(backend, name, key, value):
    global step
    original_set(backend, name, key, value)
    if name == step and key == "deps:":  # the last thing that doit saves of a task
        step = None
        exec(code, {})


yaml_tree.parse = reporting("parse", yaml_tree.parse)
intro_dates.look_up = reporting("walk", intro_dates.look_up)
SealedBackend.set = set_and_run_code
sys.exit(main())
