"""What `diff` says of single recipes."""

from made_up import GAME, TODAY
from two_sides import (
    OTHER,
    THIRD,
    change,
    compare,
    diff_lines,
    diffed,
    game,
    lines_of,
    setting,
    side,
    sketch,
)

from frameport_eval.gate.diff.edits_screen import recipes_table
from frameport_eval.gate.releases.model import Acceptance, Release


def rows(diff):
    """The rows of the table of recipes, without its header."""
    return lines_of([recipes_table(diff["recipes"])])[1:]


def test_recipes_with_no_analysis_are_listed_and_a_new_one_with_its_values():
    earlier = side(sketch(), sketch(package=OTHER))
    added = sketch(package=THIRD, recipe={"frame": ["frame.a"], "adapter": {"scale": 0.7}})
    later = side(sketch(recipe={"updated": TODAY}), added)
    assert rows(diffed(compare(earlier, later))) == [
        f"{OTHER} deleted, no analysis -",
        f"{THIRD} added, no analysis: status works, frame.a, adapter.scale = 0.7 "
        "no release can say",
        f"{GAME} changed, no analysis as above",
    ]


def test_a_share_is_named_with_the_keys_that_vanished():
    before = game(setting("scale", 0.8), recipe={"adapter": {"scale": 0.8}})
    diff = diffed(change(before, game(recipe={"verified": {"date": TODAY, "issue": 7}})))
    [recipe] = diff["recipes"]
    assert recipe["share"]
    assert recipe["vanished"] == ["adapter"]
    row = f"{GAME} replaced by a share; no longer has adapter no release can say"
    assert row in diff_lines(diff)


def test_a_reason_that_recipes_share_is_printed_once():
    packages = (OTHER, THIRD, GAME)
    earlier = side(*[game(package=package) for package in packages])
    later = side(*[game(package=package, recipe={"updated": TODAY}) for package in packages])
    waits = Acceptance(oldest=None, refusal="frame.a is unknown", shut_out=[], needs="")
    release = Release("v1", acceptance=dict.fromkeys(packages, waits))
    assert rows(diffed(compare(earlier, later), release)) == [
        f"{OTHER} changed waits for the next release (the newest says: frame.a is unknown)",
        f"{THIRD} changed as above",
        f"{GAME} changed as above",
    ]


def test_only_a_new_contradiction_of_a_recipe_with_no_analysis_is_named():
    recipe = {"frame": ["frame.a"], "frame_remove": ["frame.b", "frame.core"]}
    earlier = side(sketch(recipe=recipe))
    earlier.builds.contradictions = {GAME: {"frame.core": "fires"}}
    later = side(sketch(recipe=recipe))
    later.builds.contradictions = {
        GAME: {"frame.a": "does not apply", "frame.b": "fires", "frame.core": "fires"}
    }
    diff = diffed(compare(earlier, later))
    assert diff["contradictions"] == [
        {"patch": "frame.a", "how": "does not apply", "packages": [GAME]},
        {"patch": "frame.b", "how": "fires", "packages": [GAME]},
    ]
    assert diff_lines(diff)[-2:] == [
        f"- frame.a no longer applies to 1 game whose recipe lists it: {GAME}",
        f"- frame.b now fires for 1 game whose recipe removes it: {GAME}",
    ]
