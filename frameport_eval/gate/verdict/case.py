"""A comparison with its findings, and what `check` makes of that."""

from dataclasses import dataclass, field

from frameport_eval.gate.code_changes import code_changes
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.model import TRAILER, Check
from frameport_eval.gate.rebuilds import rebuild_causes
from frameport_eval.gate.releases.model import Release
from frameport_eval.score.decisions import has_effect
from frameport_eval.score.evaluation import supported
from frameport_eval.score.split import assign, hidden, moved_to_holdout

from .coverage import coverage
from .excuses import Allowed, names_to_allow
from .findings import Finding, grouped
from .passing import gains_without_recipe, other_losses, wiped_notes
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
        return [finding for finding in self.findings if not self.allowed.excuses(finding)]


def check(case: Case, split: str) -> Check:
    """Return the result of `check`. `split` decides whether holdout games are named."""
    comparison = case.comparison
    old = comparison.old
    new = comparison.new
    old_splits = assign(old.games, old.recipes)
    was_scored = {
        package for package in old_splits if old.recipes[package]["status"] != "unsupported"
    }
    is_scored = {game["package"] for game in supported(comparison.now.values())}
    moved = moved_to_holdout(old_splits, assign(new.games, new.recipes))
    holdout = unnamed_games(comparison, split) - set(moved)
    failing = case.failing
    names = names_to_allow(failing, holdout)
    return Check(
        builds_unknown=comparison.builds_unknown,
        analyser_changed=comparison.replay.analyser_edited,
        worse=grouped(case.findings, case.allowed.excuses, holdout),
        losses=grouped(other_losses(comparison, case.findings), case.allowed.excuses),
        gains=grouped(gains_without_recipe(comparison), case.allowed.excuses),
        rebuild_causes=rebuild_causes(comparison),
        code=code_changes(comparison),
        wiped_notes=wiped_notes(comparison),
        silenced_rules=comparison.silenced_rules,
        improved=sum(has_effect(found, "fixed") for found in comparison.decisions.values()),
        new_games=len(is_scored - was_scored),
        moved_to_holdout=moved,
        coverage=coverage(comparison, case.release),
        undo=how_to_undo(comparison, failing, case.trail),
        trailer=f"{TRAILER}: {', '.join(names)}" if names else "",
    )


def unnamed_games(comparison: Comparison, split: str) -> set[str]:
    """Return the holdout games whose scores must not be shown. An edited recipe's may be."""
    splits = assign(comparison.old.games, comparison.old.recipes)
    splits |= assign(comparison.new.games, comparison.new.recipes)
    return (hidden(split, splits) & comparison.new.games.keys()) - set(comparison.replay.edited)
