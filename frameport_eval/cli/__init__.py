"""The three ways in: `doit`, `frameport-eval` and `eval-heuristics`. All run the same graph.

Importing this package takes care of Ctrl-C, before any slow import can be interrupted.
"""

from .. import interrupts

interrupts.install()
