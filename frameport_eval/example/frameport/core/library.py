"""Stored analyses and builds."""

from dataclasses import asdict, fields
from typing import Any

from .models import Analysis, Recipe


def analysis_from_dict(stored: dict[str, Any]) -> Analysis:
    return Analysis(**{known.name: stored[known.name] for known in fields(Analysis) if known.name in stored})


def recipe_to_dict(recipe: Recipe) -> dict[str, Any]:
    return asdict(recipe)


def game(package: str) -> dict[str, Any] | None:
    """A game's record. The example's library is empty."""
    return None
