"""The baseline: a commit and two floors, which `accept` writes and a plain `check` reads."""
