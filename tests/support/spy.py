"""`spy.py STEP CODE ARGUMENTS...` runs frameport-eval, reports its slow work, and runs CODE once after STEP."""

import sys

from frameport_eval.cli.main import main
from frameport_eval.core.graph.freshness.backend import SealedBackend
from frameport_eval.core.inputs import yaml_tree
from frameport_eval.score.dates import intro_dates

step, code = sys.argv.pop(1), sys.argv.pop(1)


def reporting(work, function):
    def report(*arguments):
        print(f"spy: {work}", file=sys.stderr)
        return function(*arguments)

    return report


def store(backend, name, key, value, usual=SealedBackend.set):
    global step
    usual(backend, name, key, value)
    if name == step and key == "deps:":  # the last thing that doit saves of a task
        step = None
        exec(code, {})


yaml_tree.parse = reporting("parse", yaml_tree.parse)
intro_dates.look_up = reporting("walk", intro_dates.look_up)
SealedBackend.set = store
sys.exit(main())
