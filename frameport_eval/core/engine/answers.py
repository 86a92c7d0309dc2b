"""The stored answers of one checkout's code, and the keys that they are stored under.

A key is made of the contents that the answer depends on, and not of whose code gave it. So the
work tree and all commits with the same files share their answers.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from frameport_eval.core.system.store import Memo, key_of
from frameport_eval.core.worker.shared import package_of

from .catalog import RecipeSet
from .client import Replies

# These jobs are asked about every game, and checked for state that the code carries between games.
CHECKED_FOR_STATE = ("rules.suggest", "builds.build")


class Batch(NamedTuple):
    """Questions for one job of the worker. Each item is the argument of one call."""

    job: str
    items: Mapping[str, Any]  # by name
    recipes: RecipeSet | None = None  # None switches the catalog off
    timeout_factor: float = 1

    def without(self, names: Mapping[str, Any]) -> "Batch":
        """Return the batch less the items of these names."""
        rest = {name: item for name, item in self.items.items() if name not in names}
        return self._replace(items=rest)


class StoredAnswers:
    """Finds and stores the answers to batches of questions."""

    def __init__(self, memo: Memo) -> None:
        self._memo = memo

    def find(self, batch: Batch) -> Replies:
        """Return the replies that are stored and still hold, by name.

        An answer is stored under its game's own recipe, or else under all the recipes.
        """
        found = self._memo.get(self._keys(batch, own_recipe_only=True))
        if batch.recipes and len(found) < len(batch.items) and not self.jobs_with_state():
            found |= self._memo.get(self._keys(batch.without(found), own_recipe_only=False))
        return {name: {"ok": answer} for name, answer in found.items()}

    def keep(
        self, batch: Batch, replies: Replies, files_read: Iterable[str], own_recipe_only: bool
    ) -> None:
        """Store the replies that are no failures.

        `own_recipe_only` says that the code has read no other recipe than each game's own.
        """
        keys = self._keys(batch, own_recipe_only)
        answers = {keys[name]: reply["ok"] for name, reply in replies.items() if "ok" in reply}
        self._memo.put(files_read, answers)

    def jobs_with_state(self) -> list[str]:
        """List the jobs in which this code is known to carry state from one game to the next."""
        return list(self._memo.get({job: _state_key(job) for job in CHECKED_FOR_STATE}))

    def note_state(self, job: str, files_read: Iterable[str]) -> None:
        """Remember that the code carries state in this job, until one of these files changes."""
        self._memo.put(files_read, {_state_key(job): True})

    def _keys(self, batch: Batch, own_recipe_only: bool) -> dict[str, str]:
        """Return each item's key, by name."""
        if self.jobs_with_state():  # an answer depends on every question before it
            all_recipes = batch.recipes.whole_key if batch.recipes else None
            batch_key = key_of(batch.job, dict(batch.items), all_recipes)
            return {name: key_of(batch_key, name) for name in batch.items}
        return {name: _item_key(batch, item, own_recipe_only) for name, item in batch.items.items()}


def _item_key(batch: Batch, item: Any, own_recipe_only: bool) -> str:
    """Return a key of the job, the item, and the recipes that the answer may depend on."""
    if batch.recipes is None:
        return key_of(batch.job, item)
    package = package_of(item)
    if own_recipe_only and package:
        return key_of(batch.job, item, batch.recipes.own_key(package))
    return key_of(batch.job, item, batch.recipes.whole_key)


def _state_key(job: str) -> str:
    return f"carries state {job}"
