"""The questions that need the checkout's catalog: what players get. Ask them of a worker of their own."""

from collections.abc import Mapping

from ..schema.records import Analysis, Build, Builds, Texts
from .client import Worker


def why_unknown(worker: Worker) -> str:
    """Why this checkout cannot be asked, or nothing."""
    reason: str = worker.call("builds.load")
    return reason


def all_builds(worker: Worker, analyses: Mapping[str, Analysis], catalog: Texts | None) -> Builds:
    """With FramePort's own catalog, or else with one of just these files."""
    if unknown := why_unknown(worker):
        return {"unknown": unknown, "games": {}, "titles": {}}
    return {"unknown": "", "games": builds(worker, analyses, catalog), "titles": worker.call("builds.titles")}


def builds(worker: Worker, analyses: Mapping[str, Analysis], catalog: Texts | None) -> dict[str, Build]:
    worker.call("builds.use_catalog", catalog, timeout_factor=10)
    return worker.ask("builds.build", analyses)


def reasons(worker: Worker, analyses: Mapping[str, Analysis]) -> dict[str, dict[str, str]]:
    """The engine's reason for each patch, for games that `builds` has just built without a crash."""
    return worker.ask("builds.reasons", analyses)


def blank_analysis(package: str, pc: bool) -> Analysis:
    """Enough to run the merge, though not to show a game's real build."""
    return {"package": package, **({"extra": {"kind": "rift"}} if pc else {})}
