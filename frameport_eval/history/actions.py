"""Finding the commits that changed the code of a patch, or of the patches in a game's build."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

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

PAST_ACTIONS = needs(COMMITS, CHECKOUT, READING_CODE)  # of all that is here

_MOST_TRIED = 6  # of the newest commits, for one whose registry can be asked


def patch_actions(job: Job, past: Past, patch: str) -> list[ActionCommit]:
    """List the commits that changed one patch's action, oldest first."""
    describe = _describer(job)
    positions = range(len(past.commits))[-_MOST_TRIED:]
    newest = next((one for one in reversed(positions) if describe(past.commits[one])), None)
    if newest is None:
        return []
    history = ActionHistory(Git(job.settings.checkout), past.commits, stored_parser(job), describe)
    return _by_commit(list(history.changes({patch: _first_position(past)}, newest)), past.commits)


def game_actions(job: Job, past: Past, builds: Mapping[int, Build]) -> list[ActionCommit]:
    """List the commits that changed the action of a patch that the game had then, oldest first.

    `builds` are by position. Each is taken to hold until the next.
    """
    working = {
        position: builds[position] for position in sorted(builds) if not builds[position]["crash"]
    }
    if not working:
        return []
    oldest: dict[str, int] = {}
    newest: dict[str, int] = {}
    for position, build in working.items():
        for patch in (*build["patches"], *build["alt"]):
            oldest.setdefault(patch, max(position, _first_position(past)))
            newest[patch] = position

    def had(patch: str, position: int) -> bool:
        return has_patch(working[max(one for one in working if one <= position)], patch)

    history = ActionHistory(
        Git(job.settings.checkout), past.commits, stored_parser(job), _describer(job)
    )
    found: list[ActionChange] = []
    for start in set(newest.values()):
        found += history.changes(
            {patch: oldest[patch] for patch in oldest if newest[patch] == start}, start
        )
    return _by_commit(
        [change for change in found if had(change.patch, change.position)], past.commits
    )


def _first_position(past: Past) -> int:
    """Return the position of the oldest commit whose state counts, though its own change does not."""
    return max(0, len(past.before) - 1)


def _describer(job: Job) -> Callable[[Commit], Descriptions | None]:
    @cache
    def describe_id(commit: str) -> Descriptions | None:
        commits = [Commit(commit=commit, date="", subject="")]
        answers = job.get(COMMITS).ask_each(
            commits, ["code"], lambda past: describe_patches(past.engine)
        )
        [(_, answer)] = answers
        return None if isinstance(answer, Skip) else answer

    return lambda commit: describe_id(commit["commit"])


def _by_commit(changes: Sequence[ActionChange], commits: Sequence[Commit]) -> list[ActionCommit]:
    found: dict[int, ActionCommit] = {}
    for position, patch, changed in sorted(changes, key=lambda change: change[:2]):
        actions = found.setdefault(position, {**commits[position], "actions": []})["actions"]
        if alike := [action for action in actions if action["changed"] == changed]:
            alike[0]["patches"].append(patch)
        else:
            actions.append(ChangedAction(patches=[patch], changed=changed))
    return list(found.values())
