"""Choose the commits that a history scores, and find the very commits at which a result moved."""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Generic, Literal, TypeVar

from frameport_eval.core.records import SPLITS, Commit, Skip
from frameport_eval.score.evaluation import Inputs, figures, score_games
from frameport_eval.score.split import within

from .model import Point, Skipped, Step

MEASURES: dict[str, Literal["strict_f1", "dated_f1"]] = {"strict": "strict_f1", "dated": "dated_f1"}
DIRECTIONS = {"fall": -1, "rise": 1}
_WIDE_ROUNDS = 4  # after these, a search keeps to the gap that it is in
_MOST_SKIPPED = 6  # in one gap, before the search gives up on it
T = TypeVar("T")
Span = tuple[int, int]  # two neighbours among the commits that have a result


def sample(commits: Sequence[Commit], points: int) -> list[Commit]:
    """Pick evenly spaced commits, with the newest and, from two points on, the oldest."""
    if len(commits) <= points or points < 2:
        return list(commits[max(0, len(commits) - points) :])
    return [commits[index * (len(commits) - 1) // (points - 1)] for index in range(points)]


def point(commit: Commit, inputs: Inputs) -> Point:
    """Score a commit's rules on every split."""
    scored = score_games(inputs)
    return {
        **commit,
        "splits": {
            split: figures(g for g in scored if within(split, g["split"])) for split in SPLITS
        },
    }


class Bisection(Generic[T]):
    """Results along a line of commits, by index. `run` gives each commit's result, or why it cannot run."""

    def __init__(
        self,
        commits: Sequence[Commit],
        run: Callable[[list[Commit]], Iterable[tuple[Commit, T | Skip]]],
    ):
        self.commits = commits
        self._run = run
        self.results: dict[int, T] = {}
        self.skipped: dict[int, str] = {}
        self._index = {commit["commit"]: index for index, commit in enumerate(commits)}

    def run(self, commits: Iterable[Commit]) -> list[int]:
        """Record the results of these commits, and return their indexes."""
        wanted = list(commits)
        for commit, result in self._run(wanted):
            if isinstance(result, Skip):
                self.skipped[self._index[commit["commit"]]] = result.reason
            else:
                self.results[self._index[commit["commit"]]] = result
        return [self._index[commit["commit"]] for commit in wanted]

    def run_newest(self, commits: Sequence[Commit]) -> None:
        """Run these commits from the newest back, until one has a result or too many could not run."""
        for commit in reversed(commits[-_MOST_SKIPPED:]):
            [index] = self.run([commit])
            if index in self.results:
                return

    def skipped_commits(self) -> list[Skipped]:
        return [
            {**self.commits[index], "reason": reason}
            for index, reason in sorted(self.skipped.items())
        ]

    def gaps(self) -> Iterator[Span]:
        return pairwise(sorted(self.results))

    def untried(self, gap: Span) -> list[int]:
        """Return the indexes left to try in a gap: none, once too many of its commits could not run."""
        inside = range(gap[0] + 1, gap[1])
        left = [index for index in inside if index not in self.skipped]
        return left if len(inside) - len(left) < _MOST_SKIPPED else []

    def narrow(self, gaps: Iterable[Span]) -> bool:
        """Run the middle of each gap. Return False if none has a commit left to try."""
        middles = [self.commits[left[len(left) // 2]] for left in map(self.untried, gaps) if left]
        return bool(middles and self.run(middles))

    def changes(self, differ: Callable[[T, T], object] = operator.ne) -> list[Span]:
        """Return every gap whose ends differ, each as narrow as it can be made."""
        while True:
            differing = [
                gap for gap in self.gaps() if differ(self.results[gap[0]], self.results[gap[1]])
            ]
            if not self.narrow(differing):
                return differing

    def largest(self, size: Callable[[T, T], float]) -> Span | None:
        """Narrow and return the gap with the largest positive step. What looks like one step may be several."""
        within_gap = (0, len(self.commits))
        rounds = 0
        while True:
            gaps = [
                gap for gap in self.gaps() if within_gap[0] <= gap[0] and gap[1] <= within_gap[1]
            ]
            sizes = {gap: size(self.results[gap[0]], self.results[gap[1]]) for gap in gaps}
            best = max(sizes, key=sizes.__getitem__, default=None)
            if best is None or sizes[best] <= 0:
                return None
            if not self.narrow([best]):
                return best
            rounds += 1
            if rounds >= _WIDE_ROUNDS:
                within_gap = best


def steps(line: Bisection[Point], split: str) -> list[Step]:
    """Find the largest fall and the largest rise of each measure."""
    searches = {
        (direction, name): _step_size(sign, split, measure)
        for direction, sign in DIRECTIONS.items()
        for name, measure in MEASURES.items()
    }
    for size in searches.values():
        line.largest(size)
    gaps = [gap for gap in line.gaps() if not line.untried(gap)]
    found: list[Step] = []
    for (
        direction,
        name,
    ), size in searches.items():  # a later search may have uncovered a larger step
        narrowed = {gap: size(line.results[gap[0]], line.results[gap[1]]) for gap in gaps}
        best = max(narrowed, key=narrowed.__getitem__, default=None)
        if best is not None and narrowed[best] > 0:
            start, end = best
            change = narrowed[best] * DIRECTIONS[direction]
            after = line.results[end]
            found.append(
                {
                    **after,
                    "direction": direction,
                    "measure": name,
                    "change": change,
                    "suspects": end - start,
                }
            )
    return found


def _step_size(
    sign: int, split: str, measure: Literal["strict_f1", "dated_f1"]
) -> Callable[[Point, Point], float]:
    return lambda before, after: (
        sign * (after["splits"][split][measure] - before["splits"][split][measure])
    )
