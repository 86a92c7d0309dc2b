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

from .client import AccidentError, Answer, Answerer, EngineError, Reply, Worker, in_parallel
from .reads import merge
from .worker.probes import WHOLE_CATALOG, Reads

Role = Literal["rules", "builds"]  # the rules' worker is cut off from the catalog
Answers = dict[str, list[tuple[dict[str, str], bytes]]]  # by question; each follows the entries that it looked up

_MANY_QUESTIONS = 60  # are worth a second worker
_MOST_QUESTIONS = 20_000  # for one state of the code
_MOST_ANSWERS = 3  # to one question, for different recipes
_MOST_STATES = 8  # of the code, for one role or one catalog
_MOST_FILES = 96


class Code(NamedTuple):
    """How to reach the work tree's code or a commit's. Reads are as its workers see them."""

    python: str
    jobs: int
    worker: Callable[[str], Worker]  # starts the one of this name, unless it is running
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
        self._workers: dict[int, Worker] = {}
        self._catalog: _Catalog | None = None
        self._new_loads: list[tuple[str, Reads, bytes]] = []
        self._condition, stored = self._recall(role) or ({}, marshal.dumps({}))
        self._answers: Answers = marshal.loads(stored)
        self._reads: Reads = {}  # of the code that gave those answers
        merge(self._reads, code.from_checkout(self._condition))

    def expect(self, questions: int) -> None:
        """Start both workers at once, if nothing is remembered of this code and that many questions are to come."""
        if not self._answers and questions > _MANY_QUESTIONS:
            _for_each_worker(self._running, min(2, self._code.jobs))

    def load_catalog(self, job: str, item: Any, version: object = None) -> Any:
        """Load a catalog, unless that is remembered. `version` tells catalogs apart where `item` does not."""
        key = _question(job, (item, version))
        if stored := self._recall(key):
            answer, entries = marshal.loads(stored[1])
        else:
            number = len(self._workers) or 1
            answer, loaded = _for_each_worker(lambda index: self._load(index, job, item, key), number)[0]
            entries = loaded["entries"]
            self._new_loads.append((key, loaded["reads"], marshal.dumps((answer, entries))))
        self._catalog = _Catalog(job, item, key, entries)
        return answer

    def loaded_packages(self) -> set[str]:
        assert self._catalog
        return self._catalog.entries.keys() - {WHOLE_CATALOG}

    def replies(self, job: str, items: Mapping[str, Any], timeout_factor: float = 1) -> Iterator[tuple[str, Reply]]:
        questions = {name: _question(job, item) for name, item in items.items()}
        found = {name: self._remembered(question) for name, question in questions.items()}
        new = [name for name, reply in found.items() if not reply]
        number = self._workers_for(len(new))

        def ask(index: int) -> list[tuple[str, Reply]]:
            if self._catalog and self._running(index).catalog != self._catalog.key:
                self._load(index, *self._catalog[:3])
            share = new[len(new) * index // number : len(new) * (index + 1) // number]
            return list(self._running(index).replies(job, {name: items[name] for name in share}, timeout_factor))

        for replies in _for_each_worker(ask, number):
            for name, reply in replies:
                found[name] = reply
                self._remember(questions[name], reply)
        return iter(found.items())

    def _workers_for(self, questions: int) -> int:
        """Return how many workers share some new questions. A second one must load the catalog too."""
        is_worth_it = questions > _MANY_QUESTIONS or (questions > 1 and len(self._workers) > 1)
        return min(2, self._code.jobs) if is_worth_it and self._catalog else min(1, questions)

    def _recall(self, key: str) -> tuple[Reads, bytes] | None:
        code = self._code
        stored = self._store.recall(key, lambda reads: code.reads_unchanged(code.from_checkout(reads)))
        if stored:
            code.depend_on(code.from_checkout(stored[0]))
        return stored

    def _remembered(self, question: str) -> Reply:
        """Return the reply that still holds for this question, or an empty one."""
        for index, (looked_up, answer) in enumerate(answers := self._answers.get(question, [])):
            if looked_up == self._entries(looked_up):
                answers.insert(0, answers.pop(index))  # what has been used last is dropped last
                self._answers[question] = self._answers.pop(question)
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

    def _running(self, index: int) -> Worker:
        if index not in self._workers or self._workers[index].closed:
            self._workers[index] = self._code.worker(worker_name(self._role, index))
            self._workers[index].call(f"{self._role}.load")  # so that no game is charged for the imports
        return self._workers[index]

    def _load(self, index: int, job: str, item: Any, key: str) -> tuple[Any, dict[str, Any]]:
        """Have a worker load a catalog. Return the answer, and what `lookups.loaded` says."""
        if self._running(index).keeps_recipes:  # they would show through the new catalog
            self._take_reads(self._workers[index])
            self._workers[index].close()
        worker = self._running(index)
        worker.catalog = ""
        answer = worker.load_catalog(job, item)
        loaded = worker.call("lookups.loaded")
        self._code.depend_on(loaded["reads"])
        worker.catalog = key
        return answer, loaded

    def _take_reads(self, *workers: Worker) -> None:
        for worker in workers:
            reads = worker.reads()
            self._code.depend_on(reads)
            merge(self._reads, reads)

    def _save(self) -> None:
        """Store what is new, unless the code has looked at something that cannot be compared later."""
        self._take_reads(*self._workers.values())
        condition = self._code.to_checkout(self._reads)
        if not self._workers or condition is None or condition.get("child"):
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
            for worker in engine._workers.values():
                worker.close()  # another try gets a new one
            raise
        except EngineError:
            engine._take_reads(*engine._workers.values())  # a half-saved file may have caused the failure
            raise
        engine._save()


def worker_name(role: Role, index: int) -> str:
    return f"{role}-{index}"


def _for_each_worker(work: Callable[[int], Answer], number: int) -> list[Answer]:
    """Call `work` with each worker's index, all at once, and return the results in that order."""
    if number < 2:
        return [work(index) for index in range(number)]
    results = dict(in_parallel(lambda index: (index, work(index)), range(number), number))
    return [results[index] for index in range(number)]


def _question(job: str, item: Any) -> str:
    return digest(marshal.dumps((job, item), 2))  # later versions write equal values in different ways
