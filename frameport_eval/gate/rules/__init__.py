"""The verdict rules: which differences are harms, and what may excuse each."""
