"""Declaring doit tasks, and running them."""
