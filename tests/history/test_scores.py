"""The scores of past commits, their largest steps, and their screen."""

from made_up_results import past_of, runner_of, text_of

from frameport_eval.core.graph.commands import on_screen
from frameport_eval.core.records import Skip
from frameport_eval.history.scores import trace_scores
from frameport_eval.history.screen import scores_screen

BROKEN = Skip("rules.py:8: ZeroDivisionError")


def history_of(*scores, points=20):
    """The history of commits that have these F1 scores, or cannot run."""
    past = past_of(len(scores))
    results = []
    for commit, score in zip(past.commits, scores, strict=True):
        point = {**commit, "splits": {"dev": {"strict_f1": score, "dated_f1": score}}}
        results.append(score if isinstance(score, Skip) else point)
    return trace_scores(past, points, runner_of(results), "dev", example=False)


def test_the_largest_fall_and_rise_are_found_and_a_broken_commit_is_skipped():
    history = history_of(0.75, 0.5, BROKEN, 1.0)
    dated = [step for step in history["steps"] if step["measure"] == "dated"]
    assert [step["direction"] for step in dated] == ["fall", "rise"]
    assert [step["commit"] for step in dated] == ["1", "3"]
    assert [step["change"] for step in dated] == [-0.25, 0.5]
    assert [step["suspects"] for step in dated] == [1, 2]
    assert [point["commit"] for point in history["points"]] == ["0", "1", "3"]
    [skipped] = history["skipped"]
    assert skipped["commit"] == "2"
    assert skipped["reason"] == BROKEN.reason


def test_a_step_between_two_samples_joins_them_in_order():
    history = history_of(*[0.75] * 7, *[0.5] * 13, points=2)
    assert [point["commit"] for point in history["points"]] == ["0", "19"]
    assert history["order"] == ["0", "7", "19"]


def test_the_screen_marks_the_steps_and_counts_the_other_suspects():
    blocks = list(scores_screen(history_of(0.75, 0.5, BROKEN, 1.0)))
    lines = on_screen(blocks, None).text.splitlines()
    marked = [line.split()[1] for line in lines if line.endswith(("largest fall", "largest rise"))]
    assert marked == ["1", "3"]
    assert '"Edit 3", or 1 commit just before it that could not be scored.' in text_of(blocks)
    assert "A change that is undone between two samples can be missed" in text_of(blocks)
