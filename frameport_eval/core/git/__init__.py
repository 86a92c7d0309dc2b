"""The repository, and checkouts of its commits."""
