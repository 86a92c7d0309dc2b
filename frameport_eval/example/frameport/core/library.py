"""Stored analyses."""

from dataclasses import fields
from typing import Any

from .models import Analysis


def analysis_from_dict(stored: dict[str, Any]) -> Analysis:
    return Analysis(**{known.name: stored[known.name] for known in fields(Analysis) if known.name in stored})
