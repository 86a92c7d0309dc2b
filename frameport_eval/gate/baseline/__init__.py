"""The baseline: accepted results in a file, as an earlier side."""
