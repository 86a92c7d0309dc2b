"""What the rules of past commits suggest, and the dates to score them by."""

import json
from collections.abc import Iterator, Mapping, Sequence

from frameport_eval.core.engine import rules
from frameport_eval.core.graph.common_inputs import CHECKOUT, GIT_STATE
from frameport_eval.core.graph.declare import Job, needs
from frameport_eval.core.graph.past import COMMITS, PastCommit
from frameport_eval.core.inputs.dates import is_iso
from frameport_eval.core.records import Analysis, Commit, Registry, Rules, Skip
from frameport_eval.core.system.files import digest
from frameport_eval.score.dates import intro_dates

from .model import Calendar

PAST_CALENDARS = needs(CHECKOUT, GIT_STATE)


def past_rules(
    job: Job, analyses: Mapping[str, Analysis], commits: Sequence[Commit]
) -> Iterator[tuple[Commit, Rules | Skip]]:
    """Yield what each commit's rules suggest for these analyses, in any order."""

    def ask(past: PastCommit) -> Rules:
        engine = past.engine
        registry = rules.registry(engine)
        suggestions, _ = rules.suggest(engine, analyses)
        return Rules(registry=registry, suggestions=suggestions)

    question = ("rules", digest(json.dumps(analyses).encode()))
    return job.get(COMMITS).ask_each(commits, question, ask)


class PastCalendars:
    """Makes the calendar for a past commit's patches.

    It has today's dates, so that only the rules vary, and those of patches that are gone by now.
    """

    def __init__(self, job: Job, dates: Mapping[str, str | None]) -> None:
        self._job = job
        self._dates = dict(dates)

    def of(self, registry: Registry) -> Calendar:
        """Return the calendar for these patches, and look up any that it has not met."""
        state = self._job.get(GIT_STATE)
        gone = registry.keys() - self._dates.keys()
        found = {}
        if gone and not state.unavailable:
            found = intro_dates.look_up(self._job.settings.checkout, state, gone)
        for patch in gone:
            day = found.get(patch)
            self._dates[patch] = day if is_iso(day) else None
        return {"dates": {patch: self._dates[patch] for patch in registry}, "uncommitted": []}
