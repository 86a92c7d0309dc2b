"""A checkout's code, with its answers remembered. A worker starts only for a question that is new.

An answer is stored under the contents of what it depends on, and not under whose code gave it. So
the work tree and all commits with the same files share it.
"""

import copy
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar

from frameport_eval.core.errors import InputChangedError, Problem
from frameport_eval.core.system.files import shown
from frameport_eval.core.system.store import Memo, Store, key_of
from frameport_eval.core.system.threads import together
from frameport_eval.core.worker.shared import package_of

from .catalog import RecipeSet
from .client import LOADING, AccidentError, Answerer, Reply, Worker
from .files import CheckoutFiles
from .shipped import MODULE, Manifest
from .workers import Workers

T = TypeVar("T")
Replies = dict[str, Reply]

_ALL_GAMES = ("rules.suggest", "builds.build")  # the questions that are checked for kept state
_CARRIES_STATE = "carries state"
_WHOSE_CODE = "."  # stands among the paths of an answer that read a neighbour of the checkout
_FIRST_QUESTION = "rules.registry"  # if it has no answer, the code is new
_CHUNK = 10  # questions that one of two workers takes at a time


@dataclass
class Code:
    """All that the code of the work tree or of a commit is declared to depend on."""

    files: CheckoutFiles
    manifest: Manifest
    context: str  # stands for this tool, the interpreter and the declared variables

    @cached_property
    def declared(self) -> str:
        """Return a digest of all that is known before the code runs."""
        return key_of(self.context, self.manifest.digests)

    @cached_property
    def version(self) -> str:
        """Return a digest of that, and of every module's text."""
        modules = [path for path, held in self.manifest.digests.items() if held == MODULE]
        return key_of(self.declared, [self.digest(path) for path in modules])

    def digest(self, path: str) -> str:
        """Return the digest of a depfile's path."""
        if path == _WHOSE_CODE:
            return "work tree" if self.files.is_work_tree else "commit"
        return self.files.digest(path)


class Engine(Answerer):
    """Answers from the store, and asks a worker for the rest. It has no recipes until given some."""

    def __init__(self, code: Code, workers: Workers, store: Store) -> None:
        self.launch = workers.launch
        self._code = code
        self._workers = workers
        self._memo = Memo(store, code.declared, code.digest, self._depend_on)
        self._recipes: RecipeSet | None = None
        self._asked: set[str] = set()

    def with_recipes(self, recipes: RecipeSet) -> "Engine":
        """Return the same engine, with these files as its catalog."""
        engine = copy.copy(self)
        engine._recipes = recipes
        return engine

    def warnings(self) -> list[Problem]:
        """Return a warning if the code was found to keep state in what it has been asked."""
        if self._asked.isdisjoint(self._jobs_with_state()):
            return []
        cause = "the code carries state from one game to the next, so a game's build depends on "
        cause += "the games before it, and every edit builds all games again"
        hint = "look for a module-level list, set or dict that a rule or the install step changes"
        return [Problem("warning", "carries-state", cause, hint)]

    def replies(
        self, job: str, items: Mapping[str, Any], timeout_factor: float = 1
    ) -> Iterator[tuple[str, Reply]]:
        self._asked.add(job)
        found = self._recall(job, items)
        if len(found) < len(items):
            with self._workers.turn(self._code.version):
                # Another checkout with the same code may have asked meanwhile.
                found = self._recall(job, items)
                new = {name: item for name, item in items.items() if name not in found}
                if new:
                    found |= self._answer(job, items, new, timeout_factor)
        return ((name, found[name]) for name in items)

    def derive(
        self,
        question: Sequence[Any],
        compute: Callable[[Mapping[str, str], Callable[[str], bytes]], T],
    ) -> T:
        """Return what `compute` makes of the code's own files, from the store if it can.

        It is given the manifest, and a function that reads one of those paths.
        """
        files = self._code.files
        key = key_of("derived", *question)
        found: dict[str, T] = self._memo.get({key: key})
        if not found:
            paths = set()

            def read(path: str) -> bytes:
                paths.add(path)
                return files.read(path)

            found = {key: compute(self._code.manifest.digests, read)}
            self._memo.put(paths, found)
        return found[key]

    # What is remembered.

    def _jobs_with_state(self) -> list[str]:
        marks = self._memo.get({job: f"{_CARRIES_STATE} {job}" for job in _ALL_GAMES})
        return list(marks)

    def _keys(self, job: str, items: Mapping[str, Any], alone: bool) -> dict[str, str]:
        """Return each item's key: with only its own recipe if it is `alone`, else with all."""
        recipes = self._recipes
        if self._jobs_with_state():  # an answer depends on every question before it
            batch = key_of(job, dict(items), recipes and recipes.whole_key)
            return {name: key_of(batch, name) for name in items}
        keys = {}
        for name, item in items.items():
            package = package_of(item)
            if recipes is None:
                keys[name] = key_of(job, item)
            elif alone and package:
                keys[name] = key_of(job, item, recipes.own_key(package))
            else:
                keys[name] = key_of(job, item, recipes.whole_key)
        return keys

    def _recall(self, job: str, items: Mapping[str, Any]) -> Replies:
        found = self._memo.get(self._keys(job, items, alone=True))
        if self._recipes and len(found) < len(items) and not self._jobs_with_state():
            rest = {name: item for name, item in items.items() if name not in found}
            found |= self._memo.get(self._keys(job, rest, alone=False))
        return {name: {"ok": answer} for name, answer in found.items()}

    def _depend_on(self, paths: Iterable[str]) -> None:
        self._code.files.depend_on(path for path in paths if path != _WHOSE_CODE)

    # Asking.

    def _answer(
        self, job: str, items: Mapping[str, Any], new: Mapping[str, Any], timeout_factor: float
    ) -> Replies:
        """Have workers answer the `new` ones among the items, and store what they say."""
        name = self._code.version
        while True:
            has_state = bool(self._jobs_with_state())
            asked = items if has_state else new
            workers = [self._worker(name, fresh=has_state)]
            try:
                replies = self._ask(workers, job, asked, timeout_factor, may_share=not has_state)
                shows_state = not has_state and self._shows_state(workers[0], job, asked, replies)
                paths = self._files_read(workers)
            except AccidentError:
                workers[0].close()  # another try gets a new one
                raise
            if paths is None:  # the worker is another checkout's, which differs after all
                name = f"{self._code.version} {self._code.files.root}"
            elif shows_state:
                self._memo.put(paths, {f"{_CARRIES_STATE} {job}": True})
            elif any(worker.may_hold_other_recipes for worker in workers):
                for worker in workers:
                    worker.close()
            else:
                break
        if any("error" in reply for reply in replies.values()):
            for worker in workers:
                worker.close()  # an import may have stopped halfway
        alone = not any(worker.reads_other_recipes for worker in workers)
        keys = self._keys(job, asked, alone)
        self._memo.put(
            paths, {keys[n]: reply["ok"] for n, reply in replies.items() if "ok" in reply}
        )
        return replies

    def _worker(self, name: str, fresh: bool = False) -> Worker:
        """Return a worker that has this engine's recipes, and holds on to no others."""
        wanted = self._recipes.whole_key if self._recipes else ""
        worker = self._workers.get(name, self._code.files.root)
        is_switching = worker.catalogs[-1:] != [wanted]
        if worker.catalogs and (fresh or (is_switching and worker.reads_other_recipes)):
            worker.close()
            worker = self._workers.get(name, self._code.files.root)
        return worker

    def _ask(
        self,
        workers: list[Worker],
        job: str,
        items: Mapping[str, Any],
        timeout_factor: float,
        may_share: bool,
    ) -> Replies:
        """Ask the first of the `workers`, and add a second to the list for a large batch."""
        names = list(items)
        chunks = deque([names])
        second = f"{self._code.version} {self._code.files.root} second"
        if job == _FIRST_QUESTION:
            self._workers.start_ahead(second, self._code.files.root)
        if may_share and self._workers.can_share(second, len(names)):
            workers.append(self._worker(second))
            chunks = deque(names[start : start + _CHUNK] for start in range(0, len(names), _CHUNK))
        replies: Replies = {}

        def work(worker: Worker) -> None:
            if failed := self._prepare(worker):
                replies.update(failed)
                return
            while chunks:
                try:
                    chunk = chunks.popleft()
                except IndexError:
                    return
                replies.update(worker.replies(job, {n: items[n] for n in chunk}, timeout_factor))

        together(*(partial(work, worker) for worker in workers))
        if LOADING in replies and LOADING not in items:
            return {name: {**replies[LOADING], "name": LOADING} for name in names}
        return replies

    def _prepare(self, worker: Worker) -> Replies:
        """Have a worker load the recipes and import the engine. Return the reply if that fails."""
        recipes = self._recipes
        wanted = recipes.whole_key if recipes else ""
        if worker.catalogs[-1:] == [wanted]:
            return {}
        worker.catalogs.append(wanted)
        files = {"files": recipes.files, "downloads": recipes.downloads} if recipes else None
        for job, item in (("catalog.use", files), ("checkout.load", None)):
            replies = dict(worker.replies(job, {LOADING: item}, timeout_factor=10))
            if "error" in replies[LOADING]:
                return replies
        return {}

    def _shows_state(
        self, worker: Worker, job: str, items: Mapping[str, Any], replies: Replies
    ) -> bool:
        """Ask again about the first game of each game engine, and return whether an answer differs."""
        if (
            job not in _ALL_GAMES
            or len(items) < 2
            or any("error" in one for one in replies.values())
        ):
            return False
        firsts = {str(items[name].get("engine")): name for name in reversed(list(items))}
        again = worker.replies(job, {name: items[name] for name in firsts.values()})
        return any(reply.get("ok") != replies[name]["ok"] for name, reply in list(again))

    def _files_read(self, workers: list[Worker]) -> list[str] | None:
        """Return the workers' depfile, or None if it is not true of this checkout.

        Raises `InputChangedError` if a file has changed under this checkout's own worker.
        """
        files = self._code.files
        # A commit's checkout lies elsewhere, so it does not find the work tree's neighbours.
        beside = os.path.join(self.launch.checkout.parent, "")
        paths: set[str] = set()
        for worker in workers:
            depfile = worker.call("serve.reads")
            has_neighbour = any(path.startswith(beside) and path[-1] != os.sep for path in depfile)
            if worker.root == files.root:
                files.require_unchanged(depfile)
            elif has_neighbour or files.first_difference(depfile):
                return None
            paths.update(depfile, [_WHOSE_CODE] if has_neighbour else [])
        if files.is_work_tree and (changed := self._code.manifest.first_change()):
            raise InputChangedError(shown(changed))
        return sorted(paths)
