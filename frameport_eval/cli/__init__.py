"""The three ways in: `doit`, `frameport-eval` and `eval-heuristics`. All run the same graph."""
