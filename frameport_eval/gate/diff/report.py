"""A comparison as the report of `diff`."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from frameport_eval.core.records import Head
from frameport_eval.gate.code_changes import code_changes
from frameport_eval.gate.rebuilds import rebuild_causes
from frameport_eval.gate.verdict.case import Case, unnamed_games
from frameport_eval.gate.verdict.coverage import coverage
from frameport_eval.gate.verdict.findings import FindingType, grouped
from frameport_eval.gate.verdict.undo import how_to_undo
from frameport_eval.score.decisions import Change, Scored, by_package, changes, has_effect
from frameport_eval.score.evaluation import figures, score_games, supported
from frameport_eval.score.split import moved_to_holdout, within

from . import players
from .model import ChangedGame, Diff, Effect, Members, PatchChange
from .release_notes import release_notes


class Context(NamedTuple):
    """What the report says beside the comparison."""

    split: str
    head: Head
    example: bool
    by_name: Mapping[str, list[str]] = {}
    for_release: bool = False


def report(case: Case, context: Context) -> Diff:
    """Make the report. Effects are measured on today's games, so adding a game or moving the holdout has none."""
    comparison = case.comparison
    old = comparison.old
    new = comparison.new
    chosen = context.split
    by_code = comparison.decisions
    unedited = (
        p
        for p in comparison.now
        if (old.recipes.get(p), old.games.get(p)) == (new.recipes[p], new.games[p])
    )
    all_then = by_package(
        score_games(old, {package: comparison.with_old_rules[package] for package in unedited})
    )
    scorings = (all_then, comparison.with_old_rules, comparison.with_old_analyses, comparison.now)
    then, with_old_rules, with_old_analyses, now = (
        by_package(supported(games.values())) for games in scorings
    )
    before = {package: then.get(package) or with_old_rules[package] for package in now}
    by_cause = {
        "catalog": _changed(before, with_old_rules),
        "rules": _changed(with_old_rules, with_old_analyses),
        "analyses": _changed(with_old_analyses, now),
    }
    unnamed = unnamed_games(comparison, chosen)
    shown = [package for package, game in now.items() if within(chosen, game["split"])]
    held, held_then = (
        [p for p, game in games.items() if game["split"] == "holdout"] for games in (now, then)
    )
    games: list[ChangedGame] = [
        {
            "package": package,
            "title": now[package]["title"],
            "cause": " and ".join(
                cause for cause, changed in by_cause.items() if package in changed
            ),
            "changes": _merged_changes(
                [*by_cause["catalog"].get(package, ()), *by_cause["analyses"].get(package, ())],
                by_code.get(package, ()),
            ),
            "by_name": context.by_name.get(package, []),
        }
        for package in shown
        if any(package in changed for changed in by_cause.values())
    ]
    overall = _effect(before, now, shown, by_code)
    failing = case.failing
    worse_off = {one.package for one in case.findings if one.type is not FindingType.OLD_CRASH}
    touched = {*comparison.builds, *worse_off}.union(*by_cause.values())
    splits_then, splits_now = (
        {p: game["split"] for p, game in games.items()} for games in (all_then, comparison.now)
    )
    by_analyser = by_cause["analyses"] if comparison.replay.reanalysed_by_new_code else {}
    return {
        "example": context.example,
        "base": comparison.earlier.commit,
        "head": context.head,
        "split": chosen,
        "scored": bool(comparison.now),
        "coverage": coverage(comparison, case.release),
        "catalog_compared": comparison.earlier.has_own_catalog,
        "overall": overall,
        "rules": _effect(with_old_rules, with_old_analyses, shown, by_cause["rules"]),
        "catalog": _effect(before, with_old_rules, shown, {}),
        "analyses_effect": _effect(with_old_analyses, now, shown, by_analyser),
        "own_games": {
            **overall,
            "before": figures(g for g in all_then.values() if within(chosen, g["split"])),
        },
        "holdout": {
            **_effect(before, now, held, by_code),
            "touched": held != held_then or not touched.isdisjoint(held),
        },
        "by_patch": _by_patch(games),
        "games": sorted(
            games,
            key=lambda g: [not has_effect(g["changes"], effect) for effect in ("broken", "fixed")],
        ),
        "players": players.change_groups(comparison, failing),
        "added": _members(now.keys() - then.keys(), unnamed),
        "removed": _members(then.keys() - now.keys(), unnamed),
        "moved_to_holdout": moved_to_holdout(splits_then, splits_now),
        "unreadable_at_base": comparison.earlier.catalog.unreadable,
        "builds": players.build_counts(comparison, case.findings),
        "rebuild_causes": rebuild_causes(comparison),
        "code": code_changes(comparison),
        "worse": grouped(case.findings, case.allowed.excuses, unnamed),
        "worse_games": len({finding.package for finding in failing if finding.package}),
        "undo": how_to_undo(comparison, failing, case.trail),
        "silenced_rules": comparison.silenced_rules,
        "recipes": players.edited_recipes(comparison, case.release),
        "release": release_notes(comparison, case.release) if context.for_release else None,
        "analyses": players.changed_analyses(comparison),
        "contradictions": players.contradictions(comparison),
        "analyser_changed": comparison.replay.analyser_edited,
    }


def _changed(before: Scored, after: Scored) -> dict[str, list[Change]]:
    return {
        package: found for package in after if (found := changes(before[package], after[package]))
    }


def _merged_changes(by_inputs: Iterable[Change], by_rules: Iterable[Change]) -> list[Change]:
    """Merge a game's changes. A recipe edit moves the target, and a newer dump the question: both are neutral."""
    found: dict[str, Change] = {
        change["decision"]: {**change, "effect": "neutral"} for change in by_inputs
    }
    found |= {change["decision"]: change for change in by_rules}
    return [found[name] for name in sorted(found)]


def _effect(
    before: Scored, after: Scored, packages: Collection[str], by_rules: Mapping[str, list[Change]]
) -> Effect:
    return {
        "before": figures(before[package] for package in packages),
        "after": figures(after[package] for package in packages),
        "fixed": sum(has_effect(by_rules.get(package, ()), "fixed") for package in packages),
        "broken": sum(has_effect(by_rules.get(package, ()), "broken") for package in packages),
        "changed": sum(
            before[package]["decisions"] != after[package]["decisions"] for package in packages
        ),
    }


def _by_patch(games: Iterable[ChangedGame]) -> list[PatchChange]:
    tally = Counter(
        key for game in games for key in {(one["patch"], one["effect"]) for one in game["changes"]}
    )
    rows = [
        PatchChange(
            patch=p, fixed=tally[p, "fixed"], broken=tally[p, "broken"], neutral=tally[p, "neutral"]
        )
        for p in {patch for patch, _ in tally}
    ]
    return sorted(
        rows, key=lambda row: (-row["broken"], -row["fixed"], -row["neutral"], row["patch"])
    )


def _members(packages: Collection[str], unnamed: Collection[str]) -> Members:
    return {
        "games": len(packages),
        "packages": sorted(package for package in packages if package not in unnamed),
    }
