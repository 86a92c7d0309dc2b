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
        return Rules(
            registry=rules.registry(engine), suggestions=rules.suggest(engine, analyses)[0]
        )

    return job.get(COMMITS).ask_each(commits, ("rules", digest(json.dumps(analyses).encode())), ask)


class PastCalendars:
    """Today's dates, so that only the rules vary, with those of any patch that has since been deleted."""

    def __init__(self, job: Job, dates: Mapping[str, str | None]) -> None:
        self._job = job
        self._dates = dates

    def of(self, registry: Registry) -> Calendar:
        state = self._job.get(GIT_STATE)
        if gone := registry.keys() - self._dates.keys():
            found = (
                {}
                if state.unavailable
                else intro_dates.look_up(self._job.settings.checkout, state, gone)
            )
            self._dates = {
                **self._dates,
                **{p: found[p] if is_iso(found.get(p)) else None for p in gone},
            }
        return {"dates": {patch: self._dates[patch] for patch in registry}, "uncommitted": []}
