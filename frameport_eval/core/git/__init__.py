"""The repository, and exports of its commits."""
