"""The JSON of `snapshot`. Its keys are a public promise: add, never rename."""

from typing import TypedDict


class Written(TypedDict):
    file: str
    games: int
    added: list[str]
    replaced: list[str]
    kept: list[str]  # their new analysis does not beat the one that was there
    carried_over: list[str]  # they have no new analysis, as when a dump is gone
    dropped: list[str]  # always empty
    backup: str | None
