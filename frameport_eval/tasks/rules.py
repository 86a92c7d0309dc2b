"""What the working tree's rules are, and what they alone pick for each game."""

from . import artifacts as a
from .analyses import frozen_analyses
from .artifacts import paths
from .declare import ENGINE, TaskDict, action, uses
from .job import Job
from .session import Session


def task__registry() -> TaskDict:
    """ask the engine for its patches"""
    return {
        "actions": [action(list_patches)],
        "file_dep": Session.current.source_files,
        "targets": paths(a.REGISTRY, a.ENGINE_FACTS),
        **uses(*ENGINE, despite_errors=True, remembers=["engine"]),
    }


def task_suggest() -> TaskDict:
    """ask the rules what they pick for each game"""
    return {
        "actions": [action(suggest)],
        "file_dep": paths(a.FROZEN) + Session.current.source_files,
        "targets": paths(a.SUGGESTIONS, a.REASONS, a.PICKED),
        **uses(*ENGINE, after=["_registry"], despite_errors=True),
    }


def list_patches(job: Job) -> None:
    from ..engine import rules

    with job.engine() as worker:
        registry, facts = rules.registry(worker), rules.facts(worker)
    job.save(a.REGISTRY, registry)
    job.save(a.ENGINE_FACTS, facts)


def suggest(job: Job) -> None:
    from ..engine import rules

    with job.engine() as worker:
        suggestions, reasons = rules.suggest(worker, frozen_analyses(job))
    job.save(a.SUGGESTIONS, suggestions)
    job.save(a.REASONS, reasons)
    choices = (suggestion["got"] for suggestion in suggestions.values())
    job.save(a.PICKED, sorted({patch for got in choices for patch in (*got["patches"], *got["alt"])}))
