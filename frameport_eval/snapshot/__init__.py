"""Analysing folders of APKs, and `snapshot`, which writes analyses to a file."""
