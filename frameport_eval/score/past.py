"""What the rules of past commits suggest, and the dates to score them by."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence

from frameport_eval.core.engine import rules
from frameport_eval.core.graph.common_inputs import CHECKOUT, GIT_STATE
from frameport_eval.core.graph.declare import Job, needs
from frameport_eval.core.graph.past import COMMITS, PastCommit
from frameport_eval.core.inputs.dates import is_iso
from frameport_eval.core.records import Analysis, Commit, Registry, Rules, Skip
from frameport_eval.core.system.files import digest
from frameport_eval.score.dates import intro_dates

from .model import Calendar

# What a task must declare to use `PastCalendars`.
PAST_CALENDARS = needs(CHECKOUT, GIT_STATE)


def past_rules(
    job: Job, analyses: Mapping[str, Analysis], commits: Sequence[Commit]
) -> Iterator[tuple[Commit, Rules | Skip]]:
    """Yield each commit with what its rules suggest for these analyses, in any order.

    A commit whose code cannot run comes with a `Skip`, which says why.
    """

    def ask(past: PastCommit) -> Rules:
        engine = past.engine
        registry = rules.registry(engine)
        suggestions, _ = rules.suggest(engine, analyses)
        return Rules(registry=registry, suggestions=suggestions)

    cache_key = ("rules", digest(json.dumps(analyses).encode()))
    return job.get(COMMITS).ask_each(commits, cache_key, ask)


class PastCalendars:
    """Makes the calendar of intro dates for a past commit's patches.

    Every commit gets the same `dates`, so that only the rules vary between their scores. A patch
    that is not in `dates`, such as one that has since been deleted, is dated by the git history.
    """

    def __init__(self, job: Job, dates: Mapping[str, str | None]) -> None:
        self._job = job
        self._dates = dict(dates)

    def of(self, registry: Registry) -> Calendar:
        """Return the calendar of a commit that has the patches of this registry."""
        self._look_up(registry.keys() - self._dates.keys())
        return {"dates": {patch: self._dates[patch] for patch in registry}, "uncommitted": []}

    def _look_up(self, patches: Collection[str]) -> None:
        """Remember each patch's date from the git history, or None where that gives no date."""
        state = self._job.get(GIT_STATE)
        found = {}
        if patches and not state.unavailable:
            found = intro_dates.look_up(self._job.settings.checkout, state, patches)
        for patch in patches:
            day = found.get(patch)
            self._dates[patch] = day if is_iso(day) else None
