"""Running calls in threads, so as to wait for several processes at once."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_POLL_SECONDS = 0.1  # waits are short, since Ctrl-C cannot end one on Windows


def in_parallel(
    work: Callable[[Item], Answer], items: Iterable[Item], jobs: int
) -> Iterator[Answer]:
    """Run `work` on each item in `jobs` threads, and yield the answers as they come.

    After an exception, the items that have not begun are dropped.
    """
    from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

    with ThreadPoolExecutor(jobs) as threads:
        waiting = {threads.submit(work, item) for item in items}
        try:
            while waiting:
                done, waiting = wait(waiting, _POLL_SECONDS, FIRST_COMPLETED)
                for future in done:
                    yield future.result()
        finally:
            threads.shutdown(cancel_futures=True)


def together(*calls: Callable[[], Any]) -> list[Any]:
    """Make all the calls at once, and return their results in order.

    If several raise, the exception is that of the first in that order, whichever was quicker.
    """
    if len(calls) == 1:
        return [calls[0]()]
    from concurrent.futures import ThreadPoolExecutor, wait

    with ThreadPoolExecutor(len(calls)) as threads:
        futures = [threads.submit(call) for call in calls]
        while wait(futures, _POLL_SECONDS).not_done:
            pass
    return [future.result() for future in futures]
