"""Run `doit list` for the tasks, and see docs/commands.md for their settings."""

from frameport_eval.cli.dodo import load

globals().update(load(__file__))
