"""Run `doit list` for the tasks, and see docs/commands.md for their settings."""

import sys

# No installer compiles a clone. Under PYTHONDONTWRITEBYTECODE, every run would compile it anew.
sys.dont_write_bytecode = False

from frameport_eval.cli.dodo import load  # noqa: E402

globals().update(load(__file__))
