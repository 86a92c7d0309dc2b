"""Patches that are picked only because others require them."""

from made_up import inputs, recipe, suggestion

from frameport_eval.score.evaluation import ranked, score_games
from frameport_eval.score.report import evaluate
from frameport_eval.score.requirements import pulled_in

REQUIRES = {"frame.a": ["frame.b"], "frame.b": ["adapter.x"]}


def pulled(*games):
    """Each game is its picks, and those of them that their own rule recommends."""
    suggestions = {number: suggestion(*picks) for number, (picks, _) in enumerate(games)}
    reasons = {
        number: {"picks": dict.fromkeys(picks, ""), "fits": dict.fromkeys(fits, "")}
        for number, (picks, fits) in enumerate(games)
    }
    return pulled_in(suggestions, reasons, REQUIRES)


def test_a_patch_is_pulled_in_only_if_nothing_else_ever_picks_it():
    chain = (["frame.a", "frame.b", "adapter.x"], ["frame.a"])
    assert pulled(chain) == {"adapter.x": ["frame.a"], "frame.b": ["frame.a"]}
    assert pulled(chain, (["adapter.x"], ["adapter.x"])) == {"frame.b": ["frame.a"]}
    assert pulled(chain, (["adapter.x"], [])) == {
        "frame.b": ["frame.a"]
    }  # the engine adds it for another reason


def test_it_ranks_under_its_parent_and_the_two_rank_as_the_worse():
    picks = {"a.one": ["frame.a", "frame.b"], "a.two": ["frame.b"], "a.three": ["frame.b"]}
    recipes = [
        recipe("a.one"),
        recipe("a.two", adapter={"x": 1}),
        recipe("a.three", adapter={"x": 1}),
    ]
    scored = score_games(
        inputs(recipes, {package: suggestion(*own) for package, own in picks.items()})
    )
    _, summary = evaluate("all", scored, {})

    def order(parents):
        return [
            row["decision"] for row in ranked(summary, {"frame.a", "frame.b", "adapter.x"}, parents)
        ]

    assert order({}) == order({"frame.b": ["frame.core"]}) == ["frame.b", "adapter.x", "frame.a"]
    assert order({"frame.b": ["frame.a"]}) == ["frame.a", "frame.b", "adapter.x"]


def test_eval_says_so_and_says_once_whom_a_miss_affects(project):
    done = project.run("eval")
    assert (
        "frame.unity_text_input - 5 5 device.text_input_window - 8 5 pulled in by frame.unity_text_input"
        in done.text
    )
    assert done.text.count("A missed decision affects only games with no recipe") == 1
