"""Several workers at once, each driven by a thread."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def in_parallel(work: Callable[[Item], Answer], items: Iterable[Item], jobs: int) -> Iterator[Answer]:
    """Yields answers as they come. After an exception, no further item is begun."""
    with ThreadPoolExecutor(jobs) as threads:
        waiting = {threads.submit(work, item) for item in items}
        try:
            while waiting:
                done, waiting = wait(waiting, 0.1, FIRST_COMPLETED)  # in slices: on Windows, Ctrl-C cannot end a wait
                yield from (future.result() for future in done)
        finally:
            threads.shutdown(cancel_futures=True)
