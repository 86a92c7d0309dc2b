"""Judging a push."""
