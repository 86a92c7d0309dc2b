"""Finding the commits that changed the code of a patch, or of the patches in a game's build."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from frameport_eval.builds.model import Build, has_patch
from frameport_eval.core.git.client import Git
from frameport_eval.core.git.revisions import Past
from frameport_eval.core.graph.common_inputs import CHECKOUT
from frameport_eval.core.graph.declare import Job, needs
from frameport_eval.core.graph.past import COMMITS
from frameport_eval.core.records import Commit, Skip
from frameport_eval.reach.checkout import READING_CODE, describe_patches, stored_parser
from frameport_eval.reach.model import Descriptions
from frameport_eval.reach.past import ActionChange, ActionHistory

from .model import ActionCommit, ChangedAction

# What a task must declare to call the functions of this module.
PAST_ACTIONS = needs(COMMITS, CHECKOUT, READING_CODE)

_MOST_TRIED = 6  # how many of the newest commits are tried, to find one that can run

# Returns the descriptions of a commit's patches, or None if the commit cannot run.
_Describer = Callable[[Commit], Descriptions | None]


def patch_actions(job: Job, past: Past, patch: str) -> list[ActionCommit]:
    """List the commits that changed one patch's action, oldest first."""
    describe = _describer(job)
    newest = _newest_describable(past.commits, describe)
    if newest is None:
        return []
    history = ActionHistory(Git(job.settings.checkout), past.commits, stored_parser(job), describe)
    return _by_commit(history.changes({patch: _starting_position(past)}, newest), past.commits)


def game_actions(job: Job, past: Past, builds: Mapping[int, Build]) -> list[ActionCommit]:
    """List the commits that changed the action of a patch that the game had then, oldest first.

    `builds` are by their commit's position in `past.commits`. A commit with no working build is
    taken to have the last one before it.
    """
    working = {position: build for position, build in builds.items() if not build["crash"]}
    if not working:
        return []
    first_had: dict[str, int] = {}  # a patch -> the first position at which the game had it
    last_had: dict[str, int] = {}  # a patch -> the last such position
    for position in sorted(working):
        for patch in (*working[position]["patches"], *working[position]["alt"]):
            first_had.setdefault(patch, max(position, _starting_position(past)))
            last_had[patch] = position

    git = Git(job.settings.checkout)
    history = ActionHistory(git, past.commits, stored_parser(job), _describer(job))
    found = []
    # Search back from where the game last had each patch. Patches that agree on that go together.
    for search_from in set(last_had.values()):
        patches = {patch: first_had[patch] for patch in first_had if last_had[patch] == search_from}
        for change in history.changes(patches, search_from):
            if has_patch(_build_at(change.position, working), change.patch):
                found.append(change)
    return _by_commit(found, past.commits)


def _build_at(position: int, builds: Mapping[int, Build]) -> Build:
    """Return the last build at or before a position."""
    return builds[max(built for built in builds if built <= position)]


def _starting_position(past: Past) -> int:
    """Return the position of the commit that the history's first change is compared with.

    That is the last commit before the setting `since`, or else the very first commit.
    """
    return max(0, len(past.before) - 1)


def _newest_describable(commits: Sequence[Commit], describe: _Describer) -> int | None:
    """Return the position of the newest commit that can run, if one of the last few can."""
    positions = range(len(commits))
    for position in reversed(positions[-_MOST_TRIED:]):
        if describe(commits[position]):
            return position
    return None


def _describer(job: Job) -> _Describer:
    """Return a function that asks a commit's registry about its patches, once for each commit."""
    known: dict[str, Descriptions | None] = {}

    def describe(commit: Commit) -> Descriptions | None:
        commit_id = commit["commit"]
        if commit_id not in known:
            commits = [Commit(commit=commit_id, date="", subject="")]
            [(_, answer)] = job.get(COMMITS).ask_each(
                commits, ["code"], lambda past: describe_patches(past.engine)
            )
            known[commit_id] = None if isinstance(answer, Skip) else answer
        return known[commit_id]

    return describe


def _by_commit(changes: Iterable[ActionChange], commits: Sequence[Commit]) -> list[ActionCommit]:
    """Group the changes by commit, oldest first."""
    found: dict[int, ActionCommit] = {}
    for change in sorted(changes, key=lambda change: (change.position, change.patch)):
        commit = found.setdefault(change.position, {**commits[change.position], "actions": []})
        _add_action(commit["actions"], change)
    return list(found.values())


def _add_action(actions: list[ChangedAction], change: ActionChange) -> None:
    """Add a change to a commit's list. Patches that changed through the same code share an item."""
    for action in actions:
        if action["changed"] == change.changed:
            action["patches"].append(change.patch)
            return
    actions.append(ChangedAction(patches=[change.patch], changed=change.changed))
