"""The fit report's JSON. Its keys are a public promise: add, never rename."""

from typing import Literal, TypedDict

from frameport_eval.core.records import Choices, Patches, Value

# What a candidate asks of the catalog's maintainer:
#   action       the game's build lacks the patch, which is newer than the recipe
#   older        the build lacks it, but the recipe's verifier could have chosen it
#   undated      the build lacks it, and the patch or the recipe has no date
#   anyway       players get it without the recipe listing it
#   unsupported  the game is unsupported
Need = Literal["action", "older", "undated", "anyway", "unsupported"]
# The needs for which an edit is offered: the game is supported, and its build lacks the patch.
ADDABLE: tuple[Need, ...] = ("action", "older", "undated")


class Proposal(TypedDict):
    """What a recipe wants, and the patches to try on it one at a time.

    This is all that the engine's warnings() depend on.
    """

    want: Choices
    status: str
    as_is: bool
    additions: Patches  # the candidates, each with the parameters that the rules give it


class RecipeEdit(TypedDict):
    """Text to put into a recipe's file."""

    key: str  # of the list that it adds to
    action: Literal["append", "insert", "replace"]  # at the end, below `line`, or in place of it
    line: int  # from 1; the file's last line for `append`
    text: str


class Candidate(TypedDict):
    """An opt-in patch that the rules suggest for a game, and that its recipe does not mention."""

    patch: str
    category: str
    reason: str
    experimental: bool
    strict: bool
    intro_date: str | None
    uncommitted: bool
    newer_patch: bool
    inherited: bool
    # The recipe's whole list with the patch in it, since a second `frame:` would break the file.
    recipe_line: str
    warnings: list[str]
    in_build: bool | None  # players get it anyway; None if the game's build is unknown
    need: Need
    needs_action: bool  # its need is "action"
    requires: list[str]  # the patches that it requires, and that the recipe does not want yet
    edits: list[RecipeEdit]  # add it and its `requires`, in order; only if its need is `ADDABLE`
    why_no_edits: str  # why `edits` is empty though its need is `ADDABLE`, or ""


class FitRecipe(TypedDict):
    package: str
    title: str
    engine: str
    xr: str
    status: str
    verified_date: str
    updated: str
    entry_date: str  # `verified_date`, or else `updated`, or ""


class FitGame(FitRecipe):
    converted: bool
    file: str  # its recipe's name in the catalog
    build_unknown: str  # why its build is unknown, or ""
    candidates: list[Candidate]


class FitReport(TypedDict):
    example: bool
    candidate_count: int
    games_with_candidates: int
    totals_by_patch: dict[str, int]
    action_count: int  # this and the next two count only the candidates that need action
    games_with_actions: int
    actions_by_patch: dict[str, int]
    games: list[FitGame]
    metadata_only: list[FitRecipe]  # the recipes with no analysis


class Reading(TypedDict):
    """One rule, run on one game while its reads are traced."""

    fires: bool  # detect() recommends the patch
    idle: bool | None  # detect() read nothing and said nothing; None for the other platform's patch
    applies: bool  # what applies() says
    reason: str  # that detect() gives
    facts: dict[str, Value]  # those that the rule read
    lacking: list[str]  # the facts that it tried to read, and the analysis does not have


class Lacking(TypedDict):
    """A fact that a rule reads, and that some analyses do not have."""

    fact: str
    games: int
    everywhere: bool  # no analysis of the snapshot has it
    nearest: str | None  # the fact that it is a likely typo of
