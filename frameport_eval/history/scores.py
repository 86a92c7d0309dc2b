"""The scores of past commits, and their largest rises and falls."""

from collections.abc import Callable
from itertools import product
from typing import Literal

from frameport_eval.core.git.revisions import Past
from frameport_eval.core.records import SPLITS, Commit
from frameport_eval.score.evaluation import Inputs, figures, score_games
from frameport_eval.score.model import Figures
from frameport_eval.score.split import within

from .bisection import Bisection, Runner, sample
from .model import History, Point, Step

# The name of a measure -> its key in `Figures`.
MEASURES: dict[str, Literal["strict_f1", "dated_f1"]] = {"strict": "strict_f1", "dated": "dated_f1"}
_SIGNS = {"fall": -1, "rise": 1}


def point(commit: Commit, inputs: Inputs) -> Point:
    """Score a commit's rules on every split."""
    games = score_games(inputs)
    splits: dict[str, Figures] = {}
    for split in SPLITS:
        splits[split] = figures(game for game in games if within(split, game["split"]))
    return {**commit, "splits": splits}


def trace_scores(
    past: Past, points: int, runner: Runner[Point], split: str, example: bool
) -> History:
    """Score `points` evenly spaced commits, then bisect to the split's largest rises and falls."""
    bisection = Bisection(past.commits, runner)
    samples = bisection.run(sample(past.changed_source, points))
    steps = _largest_steps(bisection, split)
    shown = {past.commits[position]["commit"] for position in samples}
    shown.update(step["commit"] for step in steps)
    return {
        "example": example,
        "commits": len(past.changed_source),
        "points": bisection.results_at(samples),
        "skipped": bisection.skipped_commits(),
        "split": split,
        "steps": steps,
        "order": [commit["commit"] for commit in past.commits if commit["commit"] in shown],
    }


def _largest_steps(bisection: Bisection[Point], split: str) -> list[Step]:
    """Find the largest fall and the largest rise of each measure."""
    searches = list(product(_SIGNS, MEASURES))
    for direction, measure in searches:
        bisection.narrow_largest(_step_size(direction, measure, split))
    # The steps are chosen only now, since a later search may have uncovered a larger one.
    steps: list[Step] = []
    for direction, measure in searches:
        size = _step_size(direction, measure, split)
        gap = bisection.largest_narrowed(size)
        if gap is None:
            continue
        before, after = bisection.ends(gap)
        step: Step = {
            **after,
            "direction": direction,
            "measure": measure,
            "change": _SIGNS[direction] * size(before, after),
            "suspects": gap.end - gap.start,
        }
        steps.append(step)
    return steps


def _step_size(direction: str, measure: str, split: str) -> Callable[[Point, Point], float]:
    """Return a function that says how far a measure moves in this direction between two points."""
    key = MEASURES[measure]

    def size(before: Point, after: Point) -> float:
        return _SIGNS[direction] * (after["splits"][split][key] - before["splits"][split][key])

    return size
