"""The questions that an evaluation asks of a checkout's rules."""

from collections.abc import Mapping
from typing import Any

from ..errors import EvalError, Problem, count
from ..records import Analysis, EngineFacts, Reasons, Registry, Suggestion, Trace
from ..scoring.fit import Proposal
from .client import CHOOSE_PYTHON, Failure, Worker

_LOADING = "FramePort's start-up"


def ask(worker: Worker, job: str, items: Mapping[str, Any], patience: float = 1) -> dict[str, Any]:
    """Every item's answer, or an error with one line for each place that raised."""
    answers: dict[str, Any] = {}
    failed: dict[tuple[str, int], tuple[Failure, list[str]]] = {}
    for name, answer, failure in worker.each(job, items, patience):
        if failure:
            failed.setdefault((failure["file"], failure["line"]), (failure, []))[1].append(name)
        answers[name] = answer
    if failed:
        raise EvalError(*(problem(worker, failure, names) for failure, names in failed.values()))
    return answers


def problem(worker: Worker, failure: Failure, names: list[str]) -> Problem:
    others = f" and {count(len(names) - 1, 'more game')}" if len(names) > 1 else ""
    cause, hint = f"the engine failed on {names[0]}{others} ({failure['message']})", "fix the code"
    if failure["dependency"]:
        cause, hint = f"FramePort cannot run with {worker.launch.python} ({failure['message']})", CHOOSE_PYTHON
    elif not failure["file"] and names == [_LOADING]:
        cause = f"this FramePort cannot be evaluated with {worker.launch.python} ({failure['message']})"
        hint = f"check the setting checkout, or {CHOOSE_PYTHON}"
    return Problem("error", cause, hint, failure["file"], failure["line"])


def describe(worker: Worker) -> tuple[Registry, list[str] | None]:
    """The patches, and the keys that a recipe may have."""
    found = ask(worker, "describe", {_LOADING: None})[_LOADING]
    return found["registry"], found["recipe_keys"]


def facts(worker: Worker, recipe_keys: list[str] | None) -> EngineFacts:
    # The version only feeds a note, so an analyser that cannot be imported here does not stop the rules.
    [(_, version, _)] = worker.each("analyser_version", {"the analyser's start-up": None}, patience=10)
    return {"recipe_keys": recipe_keys, "analysis_version": version if isinstance(version, int) else None}


def suggest(worker: Worker, analyses: Mapping[str, Analysis]) -> tuple[dict[str, Suggestion], dict[str, Reasons]]:
    found = _ask_rules(worker, "suggest", analyses)
    return {name: reply["suggestion"] for name, reply in found.items()}, {
        n: reply["reasons"] for n, reply in found.items()
    }


def warnings(
    worker: Worker, proposals: Mapping[str, Proposal], analyses: Mapping[str, Analysis]
) -> dict[str, dict[str, list[str]]]:
    items = {package: {**proposal, "analysis": analyses[package]} for package, proposal in proposals.items()}
    return _ask_rules(worker, "warnings", items)


def trace(worker: Worker, patch: str, analyses: Mapping[str, Analysis]) -> Trace:
    place = ask(worker, "locate", {patch: patch})[patch]
    games = ask(worker, "trace", {package: {"patch": patch, "analysis": a} for package, a in analyses.items()})
    return {"file": place["file"], "line": place["line"], "games": games}


def used(worker: Worker) -> dict[str, int | None]:
    """The checkout's files that the worker has imported or read, with their modification times then."""
    files: dict[str, int | None] = ask(worker, "used", {"its list of files": None}).popitem()[1]
    return files


def _ask_rules(worker: Worker, job: str, items: Mapping[str, Any]) -> dict[str, Any]:
    describe(worker)  # so that loading FramePort is not charged to the first game
    return ask(worker, job, items)
