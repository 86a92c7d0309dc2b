"""Sampling a line of commits, and finding the very commits at which a result changed."""

import operator
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

from frameport_eval.core.records import Commit, Skip

from .model import Skipped

_WIDE_ROUNDS = 4  # how many rounds of `narrow_largest` choose among all the gaps
_MOST_SKIPPED = 6  # a search gives up once this many commits in a gap cannot run

T = TypeVar("T")
# Yields each of these commits with its result, or with why it cannot run, in any order.
Runner = Callable[[list[Commit]], Iterable[tuple[Commit, T | Skip]]]


class Gap(NamedTuple):
    """The positions of two commits that have a result, while none between them has one."""

    start: int
    end: int


def sample(commits: Sequence[Commit], points: int) -> list[Commit]:
    """Pick up to `points` evenly spaced commits, including the newest and oldest.

    A single point is the newest commit.
    """
    if points <= 0:
        return []
    if len(commits) <= points:
        return list(commits)
    if points == 1:
        return [commits[-1]]
    last = len(commits) - 1
    return [commits[index * last // (points - 1)] for index in range(points)]


class Bisection(Generic[T]):
    """Runs commits to find where their result changes, and keeps each result.

    A commit's *position* is its index in `commits`, which are oldest first.
    """

    def __init__(self, commits: Sequence[Commit], runner: Runner[T]) -> None:
        self.commits = commits
        self.results: dict[int, T] = {}
        self.skipped: dict[int, str] = {}  # why the commit cannot run
        self._runner = runner
        self._positions = {commit["commit"]: position for position, commit in enumerate(commits)}

    def run(self, commits: Iterable[Commit]) -> list[int]:
        """Run these commits and record their results. Return their positions, skipped or not."""
        wanted = list(commits)
        for commit, result in self._runner(wanted):
            position = self._positions[commit["commit"]]
            if isinstance(result, Skip):
                self.skipped[position] = result.reason
            else:
                self.results[position] = result
        return [self._positions[commit["commit"]] for commit in wanted]

    def run_newest(self, commits: Sequence[Commit]) -> None:
        """Run these commits from the newest back, until one has a result or too many cannot run."""
        for commit in reversed(commits[-_MOST_SKIPPED:]):
            [position] = self.run([commit])
            if position in self.results:
                return

    def results_at(self, positions: Iterable[int]) -> list[T]:
        """Return the results at these positions, leaving out the commits that have none."""
        return [self.results[position] for position in positions if position in self.results]

    def ends(self, gap: Gap) -> tuple[T, T]:
        """Return the results before and after a gap."""
        return self.results[gap.start], self.results[gap.end]

    def skipped_commits(self) -> list[Skipped]:
        return [
            {**self.commits[position], "reason": reason}
            for position, reason in sorted(self.skipped.items())
        ]

    def changes(self, differ: Callable[[T, T], object] = operator.ne) -> list[Gap]:
        """Bisect each gap whose ends differ as far as possible, and return the narrowed gaps."""
        while True:
            differing = [gap for gap in self._gaps() if differ(*self.ends(gap))]
            if not self._narrow(differing):
                return differing

    def narrow_largest(self, size: Callable[[T, T], float]) -> Gap | None:
        """Bisect and return the gap with the largest step, or None if no step is positive.

        `size` measures the step between the results at a gap's ends. What looks like one step may
        be several, so each of the first rounds chooses among all the gaps again. Each later round
        stays inside the gap that was chosen last.
        """
        search_start = 0
        search_end = len(self.commits)
        rounds = 0
        while True:
            gaps = [
                gap for gap in self._gaps() if search_start <= gap.start and gap.end <= search_end
            ]
            largest = self._largest_of(gaps, size)
            if largest is None or not self._narrow([largest]):
                return largest
            rounds += 1
            if rounds >= _WIDE_ROUNDS:
                search_start, search_end = largest

    def largest_narrowed(self, size: Callable[[T, T], float]) -> Gap | None:
        """Return the gap with the largest positive step, of those with no commit left to try."""
        return self._largest_of([gap for gap in self._gaps() if not self._untried(gap)], size)

    def _largest_of(self, gaps: Iterable[Gap], size: Callable[[T, T], float]) -> Gap | None:
        sizes = {gap: size(*self.ends(gap)) for gap in gaps}
        positive = [gap for gap in sizes if sizes[gap] > 0]
        return max(positive, key=lambda gap: sizes[gap], default=None)

    def _gaps(self) -> list[Gap]:
        return [Gap(start, end) for start, end in pairwise(sorted(self.results))]

    def _untried(self, gap: Gap) -> list[int]:
        """Return the positions left to try in a gap: none, once too many in it cannot run."""
        inside = range(gap.start + 1, gap.end)
        untried = [position for position in inside if position not in self.skipped]
        if len(inside) - len(untried) >= _MOST_SKIPPED:
            return []
        return untried

    def _narrow(self, gaps: Iterable[Gap]) -> bool:
        """Run the middle untried commit of each gap. Return False if no gap has one."""
        middles = []
        for gap in gaps:
            untried = self._untried(gap)
            if untried:
                middles.append(self.commits[untried[len(untried) // 2]])
        if not middles:
            return False
        self.run(middles)
        return True
