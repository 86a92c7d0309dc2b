"""Finding the commits that changed some games' decisions, or one game's build.

`past.commits` is oldest first. It starts with `past.before`, the commits ahead of the range that
was asked for. A `Gap` is the stretch between two commits that have been run.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from frameport_eval.builds.changes import differences
from frameport_eval.builds.model import Build
from frameport_eval.core.git.revisions import Past
from frameport_eval.core.records import Commit
from frameport_eval.score.decisions import GameChanges, decision_changes
from frameport_eval.score.evaluation import Inputs, score_games
from frameport_eval.score.model import Decision

from .bisection import Bisection, Gap, Runner, sample
from .model import BuildCommit, BuildHistory, ChangingCommit, Skipped

GameDecisions = dict[str, list[Decision]]  # by package


class DecisionTrace(NamedTuple):
    points: int  # how many samples were scored
    changes: list[ChangingCommit]
    skipped: list[Skipped]


class BuildTrace(NamedTuple):
    history: BuildHistory
    builds: dict[int, Build]  # all that were made, by their commit's position


def decisions_about(name: str, packages: Sequence[str], inputs: Inputs) -> GameDecisions:
    """Score these games, and return their decisions about `name`, by package.

    `name` is a patch, or else a package, whose game then keeps all its decisions.
    """
    games = {package: inputs.games[package] for package in packages}
    found = {}
    for game in score_games(inputs._replace(games=games)):
        decisions = game["decisions"]
        if name != game["package"]:
            decisions = [decision for decision in decisions if decision["patch"] == name]
        found[game["package"]] = decisions
    return found


def trace_decisions(
    past: Past, points: int, runner: Runner[GameDecisions], titles: Mapping[str, str]
) -> DecisionTrace:
    """Find each commit that changed a decision of some games, by bisecting `points` samples.

    `titles` maps the package of each of those games to its title.
    """
    bisection = Bisection(past.commits, runner)
    samples = bisection.run(sample(past.changed_source, points))
    if samples:  # the first commit's change is found by comparing with an earlier one
        bisection.run_newest(past.before)
    commits: list[ChangingCommit] = []
    for gap in bisection.changes():
        before, after = bisection.ends(gap)
        games = []
        for package, title in titles.items():
            changes = decision_changes(before[package], after[package])
            if changes:
                games.append(GameChanges(package=package, title=title, changes=changes))
        commits.append({**past.commits[gap.end], "suspects": gap.end - gap.start, "games": games})
    return DecisionTrace(len(bisection.results_at(samples)), commits, bisection.skipped_commits())


def trace_build(
    past: Past, points: int, runner: Runner[Build], recipe_edits: Collection[str], on_sketch: bool
) -> BuildTrace:
    """Find each commit that changed a game's build.

    `recipe_edits` has the ids of the commits that edited its recipe. The game is built before and
    after each of those, at `points` samples, and at the newest commit. The gaps whose ends differ
    are then bisected. `on_sketch` says that the game has no analysis.
    """
    edit_positions = [
        position
        for position in _reported_positions(past)
        if past.commits[position]["commit"] in recipe_edits
    ]
    bisection = Bisection(past.commits, runner)
    built_first = bisection.run(_commits_to_build(past, points, edit_positions))
    if built_first:  # the first commit's change is found by comparing with an earlier one
        bisection.run_newest(past.before)

    compare = partial(differences, on_sketch=on_sketch)
    commits: list[BuildCommit] = []
    last_working = None
    for gap in bisection.changes(compare):
        before, after = bisection.ends(gap)
        changes = compare(before, after)
        if not before["crash"]:
            last_working = before
        elif last_working:
            # A crash has no items to compare, so compare with the last build that worked too.
            changes += compare(last_working, after)
        commit: BuildCommit = {
            **past.commits[gap.end],
            "suspects": gap.end - gap.start,
            "edits": _what_was_edited(gap, past, recipe_edits),
            "changes": changes,
        }
        commits.append(commit)
    history = BuildHistory(
        on_sketch=on_sketch,
        points=len(bisection.results_at(built_first)),
        recipe_commits=len(edit_positions),
        changes=commits,
        skipped=bisection.skipped_commits(),
    )
    return BuildTrace(history, bisection.results)


def _reported_positions(past: Past) -> range:
    """Return the positions of the commits whose changes are reported: all but `past.before`."""
    return range(len(past.before), len(past.commits))


def _commits_to_build(past: Past, points: int, edit_positions: Sequence[int]) -> list[Commit]:
    """Return the samples, each edit of the recipe with its parent, and the newest commit."""
    positions = set(edit_positions)
    positions.update(position - 1 for position in edit_positions if position > 0)
    if reported := _reported_positions(past):
        positions.add(reported[-1])
    commits = sample(past.changed_source, points)
    commits += [past.commits[position] for position in sorted(positions)]
    each_once = {commit["commit"]: commit for commit in commits}
    return list(each_once.values())


def _what_was_edited(gap: Gap, past: Past, recipe_edits: Collection[str]) -> list[str]:
    """Return what a gap's commits changed: the game's "recipe", the "code", both or neither."""
    suspects = {commit["commit"] for commit in past.commits[gap.start + 1 : gap.end + 1]}
    edited = []
    if not suspects.isdisjoint(recipe_edits):
        edited.append("recipe")
    if any(commit["commit"] in suspects for commit in past.changed_source):
        edited.append("code")
    return edited
