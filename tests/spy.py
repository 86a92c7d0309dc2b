"""`spy.py STEP CODE ARGUMENTS...` runs frameport-eval, reports its slow work, and runs CODE once after STEP."""

import sys

from frameport_eval.cli.main import main
from frameport_eval.graph.state import State
from frameport_eval.inputs import intro_dates, yaml_tree

step, code = sys.argv.pop(1), sys.argv.pop(1)


def reporting(work, function):
    def report(*arguments):
        print(f"spy: {work}", file=sys.stderr)
        return function(*arguments)

    return report


def put(state, name, record, usual=State.put):
    global step
    usual(state, name, record)
    if name == step:
        step = None
        exec(code, {})


yaml_tree.parse = reporting("parse", yaml_tree.parse)
intro_dates.look_up = reporting("walk", intro_dates.look_up)
State.put = put
sys.exit(main())
