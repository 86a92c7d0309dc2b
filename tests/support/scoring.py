"""Scores, reports and screens of made-up games, with no project."""

from made_up import inputs, suggestion

from frameport_eval.core.records import SPLITS
from frameport_eval.score.evaluation import score_games
from frameport_eval.score.report import dataset_info, evaluate
from frameport_eval.score.screen.sections import EvalScreen
from frameport_eval.score.split import within


def games(*pairs, dates=None):
    """The inputs of a scoring. Each pair is a recipe, and the patches that the rules pick."""
    recipes = [recipe for recipe, _ in pairs]
    suggestions = {recipe["package"]: suggestion(*picks) for recipe, picks in pairs}
    return inputs(recipes, suggestions, dates)


def evaluated(given, split="all"):
    """The report and the summary of one split."""
    scored = score_games(given)
    chosen = [game for game in scored if within(split, game["split"])]
    return evaluate(split, chosen, dataset_info(given, scored, example=False))


def view_of(given, split="all", **fields):
    """What the screens of `eval` are drawn from."""
    scored = score_games(given)
    picked = set()
    for one in given.rules["suggestions"].values():
        picked.update(one["got"]["patches"])
    view = EvalScreen(
        split=split,
        summaries={name: evaluated(given, name)[1] for name in SPLITS},
        dataset=dataset_info(given, scored, example=False),
        calendar=given.calendar,
        picked=picked,
        pulled_in={},
        moved=[],
        reports="reports",
    )
    return view._replace(**fields)
