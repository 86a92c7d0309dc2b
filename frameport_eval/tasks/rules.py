"""What the working tree's rules are, and what they alone pick for each game."""

from frameport_eval.scoring.requirements import pulled_in

from . import artifacts as a
from .analyses import ANALYSES, frozen_analyses
from .checkout import ENGINE
from .declare import TaskDict, action, uses
from .job import Job
from .session import Session


def task_registry() -> TaskDict:
    """ask the engine for its patches"""
    return {
        "basename": "_registry",
        "actions": [action(list_patches)],
        **uses(ENGINE, targets=[a.REGISTRY, a.ENGINE_FACTS, a.REQUIRES], despite_errors=True, remembers=["engine"]),
    }


def task_suggest() -> TaskDict:
    """ask the rules what they pick for each game"""
    return {
        "actions": [action(suggest)],
        **uses(
            ANALYSES,
            ENGINE,
            a.REQUIRES,
            targets=[a.SUGGESTIONS, a.REASONS, a.PICKED, a.PULLED_IN],
            after=["_registry"],
            despite_errors=True,
        ),
    }


def list_patches(job: Job) -> None:
    from frameport_eval.engine import rules

    Session.current.on_edit()
    with job.engine() as worker:
        registry, facts = rules.registry(worker), rules.facts(worker)
        requires = rules.requires(worker)
    job.save(a.REQUIRES, requires)
    job.save(a.REGISTRY, registry)
    job.save(a.ENGINE_FACTS, facts)


def suggest(job: Job) -> None:
    from frameport_eval.engine import rules

    with job.engine() as worker:
        suggestions, reasons = rules.suggest(worker, frozen_analyses(job))
    job.save(a.SUGGESTIONS, suggestions)
    job.save(a.REASONS, reasons)
    choices = (suggestion["got"] for suggestion in suggestions.values())
    job.save(a.PICKED, sorted({patch for got in choices for patch in (*got["patches"], *got["alt"])}))
    job.save(a.PULLED_IN, pulled_in(suggestions, reasons, job.load(a.REQUIRES)))
