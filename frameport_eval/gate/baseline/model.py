"""What a baseline holds, and what it adds to the JSON of `check`."""

from typing import TypedDict

from frameport_eval.core.records import Value

VERSION = 3


class AcceptedFinding(TypedDict):
    """A finding of the edits that were not committed when `accept` ran."""

    type: str
    kind: str
    item: str
    value: str  # what the item then became
    games: list[str]
    without_recipe: int  # how many more games had it; their names may be private


class Baseline(TypedDict):
    version: int
    floors: dict[str, float]
    commit: str  # empty before version 3, and outside git
    findings: list[AcceptedFinding]
    splits: dict[str, str]  # of each game that was scored


class StoredBaseline(TypedDict):
    baseline: Baseline | None
    problems: list[list[Value]]  # why the file cannot be used, as the fields of each `Problem`


class Floor(TypedDict):
    """One measure's value today, beside its floor."""

    measure: str
    value: float
    floor: float
    passed: bool
    only: str  # what alone explains a value below the floor


class BaselineResult(TypedDict):
    """The keys that a baseline adds to the JSON of `check`."""

    baseline_version: int | None
    floors: list[Floor]
    differs: bool  # `accept` would change the file


NO_BASELINE = BaselineResult(baseline_version=None, floors=[], differs=False)
