"""The three ways in: `doit`, `frameport-eval` and `eval-heuristics`. All run the same graph.

Importing this package takes care of Ctrl-C, before any slow import can be interrupted.
"""

import gc

from .. import interrupts

interrupts.install()
gc.disable()  # a run is short and its results are large trees without cycles, so searching for garbage is wasted time
