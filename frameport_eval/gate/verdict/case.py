"""A comparison with its findings, and what `check` makes of that."""

from dataclasses import dataclass, field

from frameport_eval.gate.code_changes import code_changes
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.model import TRAILER, Check
from frameport_eval.gate.rebuilds import rebuild_causes
from frameport_eval.gate.releases.model import Release
from frameport_eval.score.decisions import has_effect
from frameport_eval.score.evaluation import Inputs
from frameport_eval.score.split import assign, hidden, moved_to_holdout

from .coverage import coverage
from .excuses import Allowed, names_to_allow
from .findings import Finding, grouped
from .passing import gains_without_recipe, tolerated_findings, wiped_notes
from .undo import Trail, how_to_undo


@dataclass
class Case:
    """All that `diff` and `check` report on."""

    comparison: Comparison
    release: Release
    findings: list[Finding]
    allowed: Allowed = field(default_factory=Allowed)
    trail: Trail = field(default_factory=Trail)

    @property
    def failing(self) -> list[Finding]:
        """List the findings that nothing excuses."""
        return [finding for finding in self.findings if not self.allowed.excuses(finding)]


def check(case: Case, split: str) -> Check:
    """Return the result of `check`. `split` decides whether holdout games are named."""
    comparison = case.comparison
    old_splits = assign(comparison.old.games, comparison.old.recipes)
    new_splits = assign(comparison.new.games, comparison.new.recipes)
    moved = moved_to_holdout(old_splits, new_splits)
    unnamed = unnamed_games(comparison, split) - set(moved)
    improved = [found for found in comparison.decisions.values() if has_effect(found, "fixed")]
    is_allowed = case.allowed.excuses
    failing = case.failing
    trailer_names = names_to_allow(failing, unnamed)
    return Check(
        builds_unknown=comparison.builds_unknown,
        analyser_changed=comparison.replay.analyser_edited,
        worse=grouped(case.findings, is_allowed, unnamed),
        losses=grouped(tolerated_findings(comparison, case.findings), is_allowed),
        gains=grouped(gains_without_recipe(comparison), is_allowed),
        rebuild_causes=rebuild_causes(comparison),
        code=code_changes(comparison),
        wiped_notes=wiped_notes(comparison),
        silenced_rules=comparison.silenced_rules,
        improved=len(improved),
        new_games=len(_supported_games(comparison.new) - _supported_games(comparison.old)),
        moved_to_holdout=moved,
        coverage=coverage(comparison, case.release),
        undo=how_to_undo(comparison, failing, case.trail),
        trailer=f"{TRAILER}: {', '.join(trailer_names)}" if trailer_names else "",
    )


def _supported_games(inputs: Inputs) -> set[str]:
    """Return the games that have an analysis and a recipe, and are not marked unsupported."""
    scored = inputs.games.keys() & inputs.recipes.keys()
    return {package for package in scored if inputs.recipes[package]["status"] != "unsupported"}


def unnamed_games(comparison: Comparison, split: str) -> set[str]:
    """Return the games whose scores must not be shown.

    For the split "dev", those are the holdout games whose recipe is not edited. Other splits hide
    no game.
    """
    splits = assign(comparison.old.games, comparison.old.recipes)
    splits |= assign(comparison.new.games, comparison.new.recipes)
    holdout = hidden(split, splits) & comparison.new.games.keys()
    return holdout - set(comparison.replay.edited)
