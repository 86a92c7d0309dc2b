"""What is gathered about one patch."""

import pytest
from made_up_results import Game, story_of_patch

OLD = {"verified": "2026-08-01"}  # before any patch
UNSUPPORTED = {"status": "unsupported"}


def titles(games):
    return [game["title"] for game in games]


def titles_in_groups(story):
    found = set()
    for group in story["groups"]:
        found.update(titles(group["cases"]))
    return found


def ten_games():
    """Five need the patch, and the rules pick it for all ten."""
    return [Game(f"G{number}", listed=number < 5, picked=True) for number in range(10)]


def holdout_titles(games):
    return titles_in_groups(story_of_patch(*games, split="holdout"))


def test_games_are_grouped_by_their_outcome_with_the_worst_first():
    story = story_of_patch(
        Game("Neither"),
        Game("Right", listed=True, picked=True),
        Game("Newer", picked=True, keys=OLD),
        Game("Missed", listed=True),
        Game("Wrong", picked=True),
        Game("Apart", picked=True, keys=UNSUPPORTED),
    )
    groups = [(one["apart"], one["outcome"], titles(one["cases"])) for one in story["groups"]]
    assert groups == [
        ("", "wrong", ["Wrong"]),
        ("", "missed", ["Missed"]),
        ("", "right", ["Right"]),
        ("", "newer", ["Newer"]),
        ("", "neither wanted nor got", ["Neither"]),
        ("unsupported", "wrong", ["Apart"]),
    ]
    assert story["outcomes"]["wrong"] == 1
    assert story["games"] == 5
    assert story["fires"] == 3


def test_a_holdout_game_is_named_only_if_the_split_asks_for_it():
    games = ten_games()
    in_dev = titles_in_groups(story_of_patch(*games, split="dev"))
    assert len(holdout_titles(games)) == 2
    assert in_dev.isdisjoint(holdout_titles(games))
    assert titles_in_groups(story_of_patch(*games, split="all")) == {game.title for game in games}


def test_a_patch_does_not_fit_a_game_for_which_it_is_wrong():
    story = story_of_patch(Game("Wrong", picked=True), Game("Newer", picked=True, keys=OLD))
    assert story["outcomes"] == {"wrong": 1, "newer": 1}
    assert titles(story["fits"]) == ["Newer"]


def test_the_recipes_that_it_fits_outside_the_split_are_only_counted():
    games = [Game(f"G{number}", picked=True, keys=OLD) for number in range(10)]
    story = story_of_patch(*games, split="dev")
    assert len(story["fits"]) == 8
    assert story["fits_elsewhere"] == 2


def test_a_fact_that_only_a_holdout_game_has_is_rare_and_not_missing():
    games = [game._replace(read={"lacking": ["extra.codec"]}) for game in ten_games()]
    [lacking] = story_of_patch(*games, split="dev")["lacking"]
    assert lacking["everywhere"]

    held = holdout_titles(games)
    games = [game._replace(extra={"codec": True}) if game.title in held else game for game in games]
    [lacking] = story_of_patch(*games, split="dev")["lacking"]
    assert not lacking["everywhere"]
    assert lacking["games"] == 8


@pytest.mark.parametrize(
    ("idle", "has_rule"),
    [([True, True], False), ([True, None], False), ([True, False], True), ([None, None], True)],
)
def test_a_patch_has_no_rule_if_its_detect_never_does_anything(idle, has_rule):
    games = [Game(f"G{number}", read={"idle": value}) for number, value in enumerate(idle)]
    assert story_of_patch(*games)["has_rule"] == has_rule


def test_unanalysed_recipes_are_counted_for_every_engine():
    story = story_of_patch(
        Game("Listing", listed=True, keys={"engine": "Unreal"}, analysed=False),
        Game("Keyed", keys={"engine": "Unreal"}, analysed=False),
        Game("Without", keys={"engine": "Unreal"}, analysed=False),
        Game("Other", keys={"engine": "Unity"}, analysed=False),
        Game("Analysed", listed=True, keys={"engine": "Unity"}),
        enabled_by_key={"org.keyed"},
    )
    engines = story["unanalysed_by_engine"]
    counts = [(engine["engine"], engine["listing"], engine["recipes"]) for engine in engines]
    assert counts == [("Unreal", 2, 3), ("Unity", 0, 1)]
    assert titles(engines[0]["listed_by"]) == ["Listing", "Keyed"]
    assert story["unanalysed"] == 2


def test_a_contrast_sees_converted_apks():
    games = [game._replace(converted=not game.listed) for game in ten_games()]
    need, pick = story_of_patch(*games, Game("Neither"))["contrasts"]
    assert need["between"] == "need"
    assert pick["between"] == "pick"
    best = pick["facts"][0]
    assert best["fact"] == "the APK was converted"
    assert best["first"] == [0, 5]
    assert best["second"] == [5, 5]


@pytest.mark.parametrize(("split", "differs"), [("dev", False), ("all", True)])
def test_a_contrast_sees_only_the_chosen_split(split, differs):
    games = [game._replace(converted=not game.listed) for game in ten_games()]
    held = min(holdout_titles(games))
    changed = [
        game._replace(converted=not game.converted) if game.title == held else game
        for game in games
    ]
    before = story_of_patch(*games, split=split)["contrasts"]
    after = story_of_patch(*changed, split=split)["contrasts"]
    assert before
    assert (before != after) == differs
