"""Which commits a history scores, and finding the very commits at which a result moved."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Generic, Literal, TypeVar

from frameport_eval.core.records import SPLITS, Commit
from frameport_eval.score.evaluation import Inputs, figures, score_games
from frameport_eval.score.model import Skip
from frameport_eval.score.split import within

from .model import Point, Step

MEASURES: dict[str, Literal["strict_f1", "dated_f1"]] = {"strict": "strict_f1", "dated": "dated_f1"}
DIRECTIONS = {"fall": -1, "rise": 1}
_WIDE_ROUNDS = 4  # after these, a search keeps to the gap that it is in
_MOST_SKIPPED = 6  # in one gap, before the search gives up on it
T = TypeVar("T")
Span = tuple[int, int]  # two neighbours among the commits that have a result


def sample(commits: Sequence[Commit], points: int) -> list[Commit]:
    """Evenly spaced, with the newest and, from two points on, the oldest."""
    if len(commits) <= points or points < 2:
        return list(commits[max(0, len(commits) - points) :])
    return [commits[index * (len(commits) - 1) // (points - 1)] for index in range(points)]


def point(commit: Commit, inputs: Inputs) -> Point:
    scored = score_games(inputs)
    return {**commit, "splits": {split: figures(g for g in scored if within(split, g["split"])) for split in SPLITS}}


class Bisection(Generic[T]):
    """Results along a line of commits, by index. `run` gives each commit's result, or why it cannot run."""

    def __init__(self, commits: Sequence[Commit], run: Callable[[list[Commit]], Iterable[tuple[Commit, T | Skip]]]):
        self.commits = commits
        self._run = run
        self.results: dict[int, T] = {}
        self.skipped: dict[int, str] = {}
        self._index = {commit["commit"]: index for index, commit in enumerate(commits)}

    def run(self, commits: Iterable[Commit]) -> list[int]:
        """Returns their indexes."""
        wanted = list(commits)
        for commit, result in self._run(wanted):
            if isinstance(result, Skip):
                self.skipped[self._index[commit["commit"]]] = result.reason
            else:
                self.results[self._index[commit["commit"]]] = result
        return [self._index[commit["commit"]] for commit in wanted]

    def gaps(self) -> Iterator[Span]:
        return pairwise(sorted(self.results))

    def narrow(self, gaps: Iterable[Span]) -> bool:
        """Run the middle of each gap. False if none has a commit left to try."""
        middles = []
        for start, end in gaps:
            untried = [index for index in range(start + 1, end) if index not in self.skipped]
            if untried and end - start - 1 - len(untried) < _MOST_SKIPPED:
                middles.append(self.commits[untried[len(untried) // 2]])
        return bool(middles and self.run(middles))

    def changes(self) -> list[Span]:
        """Every gap whose ends differ, each as narrow as it can be made."""
        while True:
            differing = [(start, end) for start, end in self.gaps() if self.results[start] != self.results[end]]
            if not self.narrow(differing):
                return differing

    def largest(self, size: Callable[[T, T], float]) -> Span | None:
        """The gap with the largest positive step, narrowed. Several small steps may hide in what looks like one."""
        within_gap = (0, len(self.commits))
        rounds = 0
        while True:
            gaps = [gap for gap in self.gaps() if within_gap[0] <= gap[0] and gap[1] <= within_gap[1]]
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
    """The largest fall and rise of each measure, among the commits that the search has run."""
    searches = {
        (direction, name): _step_size(sign, split, measure)
        for direction, sign in DIRECTIONS.items()
        for name, measure in MEASURES.items()
    }
    for size in searches.values():
        line.largest(size)
    found: list[Step] = []
    for (direction, name), size in searches.items():  # a later search may have uncovered a larger step
        narrowed = {
            gap: size(*map(line.results.__getitem__, gap)) for gap in line.gaps() if _is_narrowed(gap, line.skipped)
        }
        best = max(narrowed, key=narrowed.__getitem__, default=None)
        if best is not None and narrowed[best] > 0:
            change = narrowed[best] * DIRECTIONS[direction]
            suspects = best[1] - best[0]
            found.append(
                {
                    **line.results[best[1]],
                    "direction": direction,
                    "measure": name,
                    "change": change,
                    "suspects": suspects,
                }
            )
    return found


def _step_size(sign: int, split: str, measure: Literal["strict_f1", "dated_f1"]) -> Callable[[Point, Point], float]:
    return lambda before, after: sign * (after["splits"][split][measure] - before["splits"][split][measure])


def _is_narrowed(gap: Span, skipped: Mapping[int, str]) -> bool:
    """Whether the search has nothing left to try in the gap."""
    tried = sum(gap[0] < index < gap[1] for index in skipped)
    return tried >= min(_MOST_SKIPPED, gap[1] - gap[0] - 1)
