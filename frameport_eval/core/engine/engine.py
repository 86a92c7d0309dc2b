"""A checkout's code, with its answers remembered. A worker starts only for a question that is new.

An answer is kept under what it depended on: all that the code had read, its item, and the recipes that it looked up.
Nothing says whose code it was, so the work tree and all commits that agree on those files share it.
"""

import marshal
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from frameport_eval.core.system.files import digest
from frameport_eval.core.system.store import ItemStore, newest

from .client import AccidentError, Answerer, EngineError, Reply, Worker
from .reads import merge
from .worker.probes import WHOLE_CATALOG, Reads

Role = Literal["rules", "builds"]  # the rules' worker is cut off from the catalog
Answers = dict[str, list[tuple[dict[str, str], bytes]]]  # by question; each follows the entries that it looked up

_MOST_QUESTIONS = 20_000  # for one state of the code
_MOST_ANSWERS = 3  # to one question, for different recipes
_MOST_STATES = 8  # of the code, for one role or one catalog
_MOST_FILES = 96


class Code(NamedTuple):
    """How to reach the work tree's code or a commit's. Reads are as its workers see them."""

    python: str
    worker: Callable[[Role], Worker]  # starts one, unless one is running
    reads_unchanged: Callable[[Reads], bool]
    depend_on: Callable[[Reads], None]
    to_checkout: Callable[[Reads], Reads | None] = lambda reads: reads  # with the user's paths; None if it has none
    from_checkout: Callable[[Reads], Reads] = lambda reads: reads


class _Catalog(NamedTuple):
    """A catalog as FramePort has loaded it."""

    job: str
    item: Any
    key: str
    entries: dict[str, str]  # package -> a digest of its entry


class Engine(Answerer):
    """Answers from what is remembered, and asks a worker for the rest. Get one from `running`."""

    def __init__(self, code: Code, role: Role, store: ItemStore) -> None:
        self.python = code.python
        self._code = code
        self._role = role
        self._store = store
        self._worker: Worker | None = None
        self._catalog: _Catalog | None = None
        self._new_loads: list[tuple[str, Reads, bytes]] = []
        self._condition, stored = self._recall(role) or ({}, marshal.dumps({}))
        self._answers: Answers = marshal.loads(stored)
        self._reads: Reads = {}  # of the code that gave those answers
        merge(self._reads, code.from_checkout(self._condition))

    def load_catalog(self, job: str, item: Any, version: object = None) -> Any:
        """Ask a question that has FramePort load a catalog, which the next questions are then about.

        `version` only tells catalogs apart ahead of time, where `item` does not.
        """
        key = _question(job, (item, version))
        if stored := self._recall(key):
            answer, entries = marshal.loads(stored[1])
        else:
            answer = self._load(job, item, key)
            loaded = self._running().call("lookups.loaded")
            entries = loaded["entries"]
            self._code.depend_on(loaded["reads"])
            self._new_loads.append((key, loaded["reads"], marshal.dumps((answer, entries))))
        self._catalog = _Catalog(job, item, key, entries)
        return answer

    def loaded_packages(self) -> set[str]:
        assert self._catalog
        return self._catalog.entries.keys() - {WHOLE_CATALOG}

    def replies(self, job: str, items: Mapping[str, Any], timeout_factor: float = 1) -> Iterator[tuple[str, Reply]]:
        questions = {name: _question(job, item) for name, item in items.items()}
        found = {name: self._remembered(question) for name, question in questions.items()}
        if new := {name: items[name] for name, reply in found.items() if not reply}:
            if self._catalog and self._running().catalog != self._catalog.key:
                self._load(*self._catalog[:3])
            for name, reply in self._running().replies(job, new, timeout_factor):
                found[name] = reply
                self._remember(questions[name], reply)
        return iter(found.items())

    def _recall(self, key: str) -> tuple[Reads, bytes] | None:
        code = self._code
        stored = self._store.recall(key, lambda reads: code.reads_unchanged(code.from_checkout(reads)))
        if stored:
            code.depend_on(code.from_checkout(stored[0]))
        return stored

    def _remembered(self, question: str) -> Reply:
        """Return the reply that still holds for this question, or an empty one."""
        for looked_up, answer in self._answers.get(question, ()):
            if looked_up == self._entries(looked_up):
                self._answers[question] = self._answers.pop(question)  # so that it is dropped last
                return {"ok": marshal.loads(answer)}
        return {}

    def _remember(self, question: str, reply: Reply) -> None:
        looked_up = self._entries(reply.get("lookups", ()))
        if "ok" in reply and looked_up is not None:
            earlier = self._answers.pop(question, [])
            self._answers[question] = [(looked_up, marshal.dumps(reply["ok"])), *earlier][:_MOST_ANSWERS]

    def _entries(self, packages: Mapping[str, str] | list[str]) -> dict[str, str] | None:
        """Return the digests of these packages' entries, or None if no catalog has been chosen for them."""
        if not self._catalog:
            return None if packages else {}
        return {package: self._catalog.entries.get(package, "") for package in packages}

    def _running(self) -> Worker:
        if not self._worker:
            self._worker = self._code.worker(self._role)
            self._worker.call(f"{self._role}.load")  # so that no game is charged for the imports
        return self._worker

    def _load(self, job: str, item: Any, key: str) -> Any:
        worker = self._running()
        if worker.keeps_recipes:  # they would show through the new catalog
            self._take_reads()
            worker.close()
            self._worker = None
            worker = self._running()
        worker.catalog = ""
        answer = worker.call(job, item, timeout_factor=10)
        worker.catalog = key
        return answer

    def _take_reads(self) -> None:
        if self._worker:
            reads = self._worker.reads()
            self._code.depend_on(reads)
            merge(self._reads, reads)

    def _save(self) -> None:
        """Store what is new, unless the code has looked at something that cannot be compared later."""
        self._take_reads()
        condition = self._code.to_checkout(self._reads)
        if not self._worker or condition is None or condition.get("child"):
            return
        self._store.forget(self._role, self._condition)
        answers = marshal.dumps(newest(self._answers, _MOST_QUESTIONS))
        self._store.keep(self._role, condition, answers, _MOST_STATES)
        for key, reads, result in self._new_loads:
            if (both := self._code.to_checkout(reads)) is not None:
                merge(both, condition)
                self._store.keep(key, both, result, _MOST_STATES)
        self._store.prune(_MOST_FILES)

    @classmethod
    @contextmanager
    def running(cls, code: Code, role: Role, store: ItemStore) -> Iterator["Engine"]:
        """Yield an engine for one piece of work. Whatever its answers rest on becomes an input of the task."""
        engine = cls(code, role, store)
        try:
            yield engine
        except AccidentError:
            if engine._worker:
                engine._worker.close()  # another try gets a new one
            raise
        except EngineError:
            engine._take_reads()  # a failure counts only if it was not caused by a half-saved file
            raise
        engine._save()


def _question(job: str, item: Any) -> str:
    return digest(marshal.dumps((job, item), 2))  # later versions write equal values in different ways
