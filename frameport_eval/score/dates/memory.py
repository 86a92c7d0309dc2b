"""Remembering what the git history has said of each patch, so that it is walked only for more."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TypedDict

from frameport_eval.core.git import repository
from frameport_eval.core.graph.declare import Job
from frameport_eval.core.inputs.dates import is_iso
from frameport_eval.core.system.files import read_sealed, write_sealed

from . import intro_dates

# The names of the two memories: of the work tree's look-ups, and of those for a commit.
WORK_TREE_MEMORY = "memory"
COMMIT_MEMORY = "judged"
_MEMORY_VERSION = "1"  # a memory that was stored under another counts as absent


class LookUpMemory(TypedDict):
    """The results of earlier look-ups, which outlast a run and an upgrade."""

    history: list[object]  # identifies the history that `found` is true of
    found: dict[str, str]  # patch id -> its date, or why it has none
    ours: dict[str, str]  # the dates that we wrote in the file, and so may correct


def recall(job: Job, name: str) -> LookUpMemory:
    """Load a memory from the cache. One that is absent or damaged is empty."""
    stored = read_sealed(job.settings.steps / "dates" / name, _MEMORY_VERSION)
    if not stored:
        return LookUpMemory(history=[], found={}, ours={})
    memory: LookUpMemory = json.loads(stored)
    return memory


def remember(job: Job, name: str, memory: LookUpMemory) -> None:
    write_sealed(job.settings.steps / "dates" / name, _MEMORY_VERSION, json.dumps(memory).encode())


def updated_memory(
    memory: LookUpMemory,
    state: repository.State,
    found: dict[str, str],
    in_file: Mapping[str, str | None],
) -> LookUpMemory:
    """Return what to remember of this look-up.

    A date in the file counts as written by us, and not by the user, if it equals the history's.
    """
    from_history = {patch: day for patch, day in found.items() if in_file.get(patch) == day}
    ours = memory["ours"] | from_history
    return LookUpMemory(history=history_key(state), found=found, ours=ours)


def history_key(state: repository.State) -> list[object]:
    """Return what identifies a history: its head, and then all else that it depends on."""
    return [state.head, state.prefix, *state.boundary, *state.replaced]


def history_dates(
    checkout: Path, state: repository.State, patches: Collection[str], memory: LookUpMemory
) -> dict[str, str]:
    """Return what the history says of each patch. Only what is not remembered is looked up."""
    found = _still_true(memory, checkout, state)
    if new := [patch for patch in patches if patch not in found]:
        found |= intro_dates.look_up(checkout, state, new)
    return found


def _still_true(memory: LookUpMemory, checkout: Path, state: repository.State) -> dict[str, str]:
    """Return the remembered answers that hold for this history too."""
    old_key = memory["history"]
    new_key = history_key(state)
    if old_key == new_key:
        return dict(memory["found"])
    if old_key[1:] != new_key[1:]:  # more than the head has changed
        return {}
    old_head = str(old_key[0])
    if not repository.only_appended(checkout, old_head, state.head):
        return {}
    # New commits move no date, but they may give one to a patch that had none.
    undated = [patch for patch, day in memory["found"].items() if not is_iso(day)]
    named = intro_dates.named_by_commits(checkout, f"{old_head}..{state.head}", undated)
    return {patch: day for patch, day in memory["found"].items() if patch not in named}
