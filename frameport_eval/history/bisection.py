"""Sampling a line of commits, and finding the very commits at which a result changed."""

import operator
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

from frameport_eval.core.records import Commit, Skip

from .model import Skipped

_WIDE_ROUNDS = 4  # after these, a search keeps to the gap that it is in
_MOST_SKIPPED = 6  # in one gap, before the search gives up on it

T = TypeVar("T")
# Yields each of these commits with its result, or with why it cannot run, in any order.
Runner = Callable[[list[Commit]], Iterable[tuple[Commit, T | Skip]]]


class Gap(NamedTuple):
    """The positions of two commits that have a result, while none between them has one."""

    start: int
    end: int


def sample(commits: Sequence[Commit], points: int) -> list[Commit]:
    """Pick evenly spaced commits, with the newest and, from two points on, the oldest."""
    if points <= 0:
        return []
    if len(commits) <= points:
        return list(commits)
    if points == 1:
        return [commits[-1]]
    last = len(commits) - 1
    return [commits[index * last // (points - 1)] for index in range(points)]


class Bisection(Generic[T]):
    """The results that are known so far along a line of commits, by each commit's position."""

    def __init__(self, commits: Sequence[Commit], runner: Runner[T]) -> None:
        self.commits = commits
        self.results: dict[int, T] = {}
        self.skipped: dict[int, str] = {}  # why the commit cannot run
        self._runner = runner
        self._positions = {commit["commit"]: position for position, commit in enumerate(commits)}

    def run(self, commits: Iterable[Commit]) -> list[int]:
        """Record the results of these commits, and return their positions."""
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
        """Return the results of those of these commits that have one."""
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
        """Return every gap whose ends differ, each as narrow as it can be made."""
        while True:
            differing = [gap for gap in self._gaps() if differ(*self.ends(gap))]
            if not self._narrow(differing):
                return differing

    def narrow_largest(self, size: Callable[[T, T], float]) -> Gap | None:
        """Narrow and return the gap with the largest positive step.

        What looks like one step may be several, so the first rounds choose among all gaps again.
        """
        first = 0
        last = len(self.commits)
        rounds = 0
        while True:
            gaps = [gap for gap in self._gaps() if first <= gap.start and gap.end <= last]
            best = self._largest_of(gaps, size)
            if best is None or not self._narrow([best]):
                return best
            rounds += 1
            if rounds >= _WIDE_ROUNDS:
                first, last = best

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
        """Run the middle of each gap. Return False if none has a commit left to try."""
        middles = []
        for gap in gaps:
            untried = self._untried(gap)
            if untried:
                middles.append(self.commits[untried[len(untried) // 2]])
        if not middles:
            return False
        self.run(middles)
        return True
