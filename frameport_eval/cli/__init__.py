"""The three ways in: `doit`, `frameport-eval` and `eval-heuristics`. All run the same graph.

Importing this package takes care of Ctrl-C, before any slow import can be interrupted.
"""

try:
    import gc

    from frameport_eval.core.system import interrupts

    interrupts.install()
except KeyboardInterrupt:  # before the handler was in place
    raise SystemExit(130) from None

# A run is short and its results are large trees without cycles, so searching for garbage is wasted.
gc.disable()
