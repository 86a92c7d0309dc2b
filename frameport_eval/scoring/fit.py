"""Which suggested patches would fit each recipe."""

from collections import Counter
from collections.abc import Mapping
from typing import TypedDict

from ..records import Answer, Entry, Patches, Reasons, Recipe, Rules
from ..results import Candidate, FitEntry, FitGame, FitReport
from .dated import is_inherited, is_newer
from .evaluation import Inputs
from .truth import wanted

_ADD_LISTS = {"overport": "overport_extra"}


class Proposal(TypedDict):
    """A recipe and the patches to try on it, one at a time: all that the engine's warnings() depend on."""

    recipe: Recipe
    status: str
    as_is: bool
    additions: Patches


def candidates(entry: Entry, want: Recipe, answer: Answer, reasons: Reasons) -> Patches:
    return {
        patch: answer["got"]["patches"][patch]
        for patch in sorted(reasons["fits"])
        if patch not in want["patches"] and patch not in entry["alt"] and patch not in entry["remove"]
    }


def proposals(entries: Mapping[str, Entry], rules: Rules, reasons: Mapping[str, Reasons]) -> dict[str, Proposal]:
    found: dict[str, Proposal] = {}
    registry = rules["registry"]
    for package in sorted(entries.keys() & reasons.keys()):
        entry, answer = entries[package], rules["answers"][package]
        want = wanted(entry, answer, registry)
        if additions := candidates(entry, want, answer, reasons[package]):
            want["patches"] = {patch: params for patch, params in want["patches"].items() if patch in registry}
            want["alt"] = [patch for patch in want["alt"] if patch in registry]
            found[package] = {
                "recipe": want,
                "status": entry["status"],
                "as_is": entry["as_is"],
                "additions": additions,
            }
    return found


def recipe_line(entry: Entry, patch: str, category: str) -> str:
    """The entry's whole list with the patch in it, since a second `frame:` key would break the file."""
    listed = [other for other, named_in in entry["add"].items() if named_in == category]
    return f"{_ADD_LISTS.get(category, category)}: [{', '.join([*listed, patch])}]"


def fit_report(
    inputs: Inputs,
    reasons: Mapping[str, Reasons],
    proposed: Mapping[str, Proposal],
    warnings: Mapping[str, Mapping[str, list[str]]],
    example: bool,
) -> FitReport:
    games, entries, registry, calendar = inputs.games, inputs.entries, inputs.rules["registry"], inputs.calendar

    def candidate(entry: Entry, patch: str) -> Candidate:
        facts, inherited = registry[patch], is_inherited(patch, entry, registry)
        return {
            "patch": patch,
            "category": facts["category"],
            "reason": reasons[entry["package"]]["fits"][patch],
            "experimental": facts["experimental"],
            "strict": facts["strict"],
            "intro_date": calendar["dates"].get(patch),
            "uncommitted": patch in calendar["uncommitted"],
            "newer_patch": is_newer(patch, _header(entry)["entry_date"], calendar),
            "inherited": inherited,
            "recipe_line": "" if inherited else recipe_line(entry, patch, facts["category"]),
            "warnings": warnings[entry["package"]][patch],
        }

    analysed: list[FitGame] = []
    for package in sorted(entries.keys() & games.keys()):
        additions = proposed[package]["additions"] if package in proposed else {}
        found = [candidate(entries[package], patch) for patch in additions]
        analysed.append({**_header(entries[package]), "converted": games[package]["converted"], "candidates": found})
    by_patch = Counter(found["patch"] for game in analysed for found in game["candidates"])
    return {
        "example": example,
        "candidate_count": by_patch.total(),
        "games_with_candidates": len(proposed),
        "totals_by_patch": dict(by_patch),
        "games": analysed,
        "metadata_only": [_header(entries[package]) for package in sorted(entries.keys() - games.keys())],
    }


def _header(entry: Entry) -> FitEntry:
    return {
        "package": entry["package"],
        "title": entry["title"],
        "engine": entry["engine"],
        "xr": entry["xr"],
        "status": entry["status"],
        "verified_date": entry["verified"],
        "updated": entry["updated"],
        "entry_date": entry["verified"] or entry["updated"],
    }
