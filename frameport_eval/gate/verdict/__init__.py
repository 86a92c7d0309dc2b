"""The verdict: which differences are findings, what excuses them, and how to undo them."""
