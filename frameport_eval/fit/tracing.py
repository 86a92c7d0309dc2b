"""Asking the engine which facts a rule reads, and finding the misspelt ones."""

import re
from collections.abc import Iterable, Mapping

from frameport_eval.core.engine.rules import with_patches
from frameport_eval.core.graph.common_inputs import CHECKOUT, SOURCE_FILES
from frameport_eval.core.graph.declare import Job, needs
from frameport_eval.core.graph.job import read_all
from frameport_eval.core.graph.services import ENGINE
from frameport_eval.core.records import Analysis
from frameport_eval.core.settings.project import ANALYSER_FOLDER, SOURCE_MEGABYTES

from .lacking import likely_typos
from .model import Reading

# What a task must declare to call `trace` and `find_typos`.
TRACING = needs(ENGINE, SOURCE_FILES, CHECKOUT)


def trace(job: Job, patch: str, analyses: Mapping[str, Analysis]) -> dict[str, Reading]:
    """Run a patch's rule on each game, and return what it read and said, by package."""
    items = with_patches({package: [patch] for package in analyses}, analyses)
    traces = job.get(ENGINE).ask("rules.trace", items)
    return {package: by_patch[patch] for package, by_patch in traces.items()}


def find_typos(job: Job, lacked: Iterable[str], analyses: Mapping[str, Analysis]) -> dict[str, str]:
    """Map each misspelt fact among `lacked` to the nearest real one.

    A fact that the analyser's source names is not misspelt, but newer than the snapshot.
    """
    suspects = likely_typos(lacked, analyses)
    if not suspects:
        return {}
    files = job.paths(SOURCE_FILES, job.settings.checkout / ANALYSER_FOLDER)
    source = b"\n".join(data for _, data in read_all(job, files, SOURCE_MEGABYTES))
    words = re.findall(r"\w+", source.decode("utf-8", "replace"))
    named_by_analyser = {f"extra.{word}" for word in words}
    return {fact: nearest for fact, nearest in suspects.items() if fact not in named_by_analyser}
