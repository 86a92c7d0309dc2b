"""A comparison as the report of `diff`."""

from collections.abc import Mapping
from typing import NamedTuple

from frameport_eval.core.records import Head
from frameport_eval.gate.code_changes import code_changes
from frameport_eval.gate.rebuilds import rebuild_causes
from frameport_eval.gate.verdict.case import Case, unnamed_games
from frameport_eval.gate.verdict.coverage import coverage
from frameport_eval.gate.verdict.findings import FindingType, grouped
from frameport_eval.gate.verdict.undo import how_to_undo

from . import edits, players
from .model import Diff, Members
from .release_notes import release_notes
from .scores import ScoreChanges, by_patch


class Context(NamedTuple):
    """What the report says beside the comparison."""

    split: str
    head: Head
    example: bool
    by_name: Mapping[str, list[str]] = {}  # package -> the patches that fixed it by its name
    for_release: bool = False


def report(case: Case, context: Context) -> Diff:
    """Return the JSON of `diff`, from which its screens are made too."""
    comparison = case.comparison
    scores = ScoreChanges(comparison, context.split)
    games = scores.changed_games(context.by_name)
    unnamed = unnamed_games(comparison, context.split)
    failing = case.failing
    return Diff(
        example=context.example,
        base=comparison.earlier.commit,
        head=context.head,
        split=context.split,
        scored=bool(comparison.now),
        coverage=coverage(comparison, case.release),
        catalog_compared=comparison.earlier.has_own_catalog,
        overall=scores.overall_effect(),
        rules=scores.rules_effect(),
        catalog=scores.catalog_effect(),
        analyses_effect=scores.analyses_effect(),
        own_games=scores.own_games_effect(),
        holdout=scores.holdout_effect(also_touched=_affected_games(case)),
        by_patch=by_patch(games),
        games=games,
        players=players.change_groups(comparison, failing),
        added=_members(scores.added_games(), unnamed),
        removed=_members(scores.removed_games(), unnamed),
        moved_to_holdout=scores.moved_to_holdout(),
        unreadable_at_base=comparison.earlier.catalog.unreadable,
        builds=players.build_counts(comparison, case.findings),
        rebuild_causes=rebuild_causes(comparison),
        code=code_changes(comparison),
        worse=grouped(case.findings, case.allowed.excuses, unnamed),
        worse_games=len({finding.package for finding in failing if finding.package}),
        undo=how_to_undo(comparison, failing, case.trail),
        silenced_rules=comparison.silenced_rules,
        recipes=edits.edited_recipes(comparison, case.release),
        release=release_notes(comparison, case.release) if context.for_release else None,
        analyses=edits.changed_analyses(comparison),
        contradictions=edits.contradictions(comparison),
        analyser_changed=comparison.replay.analyser_edited,
    )


def _affected_games(case: Case) -> set[str]:
    """Return the games whose build differs, or that have a finding other than an old crash."""
    packages = set(case.comparison.builds)
    for finding in case.findings:
        if finding.type is not FindingType.OLD_CRASH:
            packages.add(finding.package)
    return packages


def _members(packages: set[str], unnamed: set[str]) -> Members:
    return Members(games=len(packages), packages=sorted(packages - unnamed))
