"""Builds take longest, so `diff` and `check` have a worker begin on them while the tasks before `_builds` run.

This only guesses the questions. `_builds` still asks its own, and takes an early answer only to an equal one.
"""

import json
from contextlib import suppress
from pathlib import Path

from frameport_eval.core.engine.client import Request
from frameport_eval.core.errors import EvalError
from frameport_eval.core.graph.session import Session
from frameport_eval.core.output.printing import request
from frameport_eval.core.settings.options import Settings, is_own_catalog
from frameport_eval.core.stages.analysis_tasks import FROZEN
from frameport_eval.core.stages.catalog_tasks import RECIPES

from . import questions

COMPARING = {"diff", "check"}


def likely_requests(settings: Settings) -> list[Request]:
    """Most edits leave the analyses and the sketches as the cache has them."""
    if settings.head or not is_own_catalog(settings):
        return []
    try:
        analyses, recipes = (json.loads(Path(file.path).read_bytes()) for file in (FROZEN, RECIPES))
        return questions.first_requests(analyses, recipes)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):  # the cache is empty or damaged
        return []


def begin_builds() -> None:
    """For a task that runs only after an edit of a recipe or of the code, which makes the builds stale too."""
    session = Session.current
    if "builds" in session.workers or COMPARING.isdisjoint(request.commands):
        return
    if requests := likely_requests(session.settings):
        with suppress(EvalError):  # `_builds` says what is wrong
            session.worker("builds").begin(requests)
