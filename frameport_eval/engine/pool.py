"""Several workers at once, each driven by a thread."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from .client import Launch, Worker

Item = TypeVar("Item")
Result = TypeVar("Result")
Start = Callable[[Launch], Worker]


def in_parallel(job: Callable[[Item, Start], Result], items: Iterable[Item], jobs: int) -> Iterator[Result]:
    """Yields results as they come. Workers that `job` starts are ended when the loop ends, however it does."""
    workers: list[Worker] = []
    lock, over = threading.Lock(), threading.Event()

    def start(launch: Launch) -> Worker:
        with lock:
            if over.is_set():
                raise InterruptedError
            workers.append(Worker(launch))
            return workers[-1]

    with ThreadPoolExecutor(jobs) as threads:
        try:
            for future in as_completed([threads.submit(job, item, start) for item in items]):
                yield future.result()
        finally:
            with lock:
                over.set()
            threads.shutdown(wait=False, cancel_futures=True)
            for worker in workers:
                worker.close()
