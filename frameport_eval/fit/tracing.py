"""Asking the engine what a rule reads, and finding the misspelt facts among that."""

import re
from collections.abc import Iterable, Mapping

from frameport_eval.core.engine.rules import with_patches
from frameport_eval.core.graph.common_inputs import CHECKOUT, SOURCE_FILES
from frameport_eval.core.graph.declare import Job, needs
from frameport_eval.core.graph.job import read_all
from frameport_eval.core.graph.services import ENGINE
from frameport_eval.core.records import Analysis
from frameport_eval.core.settings.project import ANALYSER_FOLDER, SOURCE_MEGABYTES
from frameport_eval.core.wording import nearest_name

from .lacking import known_facts
from .model import Reading

TRACING = needs(ENGINE, SOURCE_FILES, CHECKOUT)  # of `trace` and `typos`


def trace(job: Job, patch: str, analyses: Mapping[str, Analysis]) -> dict[str, Reading]:
    """Run a patch's rule on each game, and return what it read and said, by package."""
    items = with_patches(dict.fromkeys(analyses, (patch,)), analyses)
    traces = job.get(ENGINE).ask("rules.trace", items)
    return {package: by_patch[patch] for package, by_patch in traces.items()}


def typos(
    job: Job,
    readings: Iterable[Reading],
    analyses: Mapping[str, Analysis],
) -> dict[str, str]:
    """Map each misspelt fact to the nearest one. One that the analyser's source names is new."""
    known = known_facts(analyses.values())
    unknown = {fact for reading in readings for fact in reading["lacking"]} - known
    suspects = {}
    for fact in unknown:
        # Only a key of `extra` can be misspelt in silence.
        if fact.startswith("extra.") and (name := nearest_name(fact, known)):
            suspects[fact] = name
    if not suspects:
        return {}
    files = job.paths(SOURCE_FILES, job.settings.checkout / ANALYSER_FOLDER)
    source = b"\n".join(data for _, data in read_all(job, files, SOURCE_MEGABYTES))
    named = {f"extra.{word}" for word in re.findall(r"\w+", source.decode("utf-8", "replace"))}
    return {fact: name for fact, name in suspects.items() if fact not in named}
