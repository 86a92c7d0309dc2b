"""The short and the verbose screen of `eval`, drawn for a few made-up games."""

from made_up import GAME, inputs, recipe, suggestion
from scoring import games, view_of

from frameport_eval.core.output import terminal
from frameport_eval.score.evaluation import score_games
from frameport_eval.score.screen import MISSED
from frameport_eval.score.screen.short import short_screen
from frameport_eval.score.screen.verbose import verbose_screen

# The rules are right for two games, miss a patch for one, and pick a wrong patch for one.
MIXED = games(
    (recipe("a.right", frame=["frame.a"]), ["frame.a"]),
    (recipe("a.missed", frame=["frame.b"]), []),
    (recipe("a.wrong"), ["frame.a"]),
    (recipe("a.right_too", frame=["frame.a"]), ["frame.a"]),
)


def text_of(blocks):
    """The screen's words, free of wrapping and padding."""
    return " ".join(terminal.render(blocks, width=100, colour=False).split())


def short(given, **fields):
    return text_of(short_screen(view_of(given, **fields)))


def verbose(given):
    return text_of(verbose_screen(view_of(given), score_games(given)))


def test_the_short_screen_has_the_strict_and_the_dated_score_of_each_split():
    newer = (recipe("a.newer"), ["frame.b"])
    right = (recipe("a.right", frame=["frame.a"]), ["frame.a"])
    text = short(games(newer, right, dates={"frame.b": "2026-11-01"}), split="dev")
    scores = "1/2 50.0% 100.0% 66.7% 2/2 100.0% 100.0% 100.0%"
    assert f"> dev {scores} holdout - - - - - - - - all {scores}" in text


def test_the_patch_to_start_with_comes_before_the_scores():
    opening, _, _ = short(MIXED).partition("Strict")
    assert "Real disagreements in 2 of 4 games. Start with frame.a." in opening


def test_a_small_split_gets_a_warning():
    assert "Too small to trust: dev (3 games), holdout (1 game), all (4 games)." in short(MIXED)


def test_only_the_verbose_screen_has_intervals_engines_and_the_second_f1():
    given = inputs([recipe()], {GAME: suggestion(defaults=["frame.core"], flat=True)})
    for part in ("95% interval", "F1*", "By engine"):
        assert part in verbose(given)
        assert part not in short(given)
    assert "of 1 flat or 32-bit game (1 of 1 right on all)" in verbose(given)


def test_a_patch_that_the_rules_never_pick_is_marked():
    assert "frame.b 1 - - the rules pick it for no game" in verbose(MIXED)


def test_a_pulled_in_patch_names_its_parent():
    given = games((recipe(), ["frame.a", "frame.b"]))
    text = short(given, pulled_in={"frame.b": ["frame.a"]})
    assert "frame.a - 1 - frame.b - 1 - pulled in by frame.a" in text


def test_it_is_said_once_whom_a_miss_affects():
    assert short(games((recipe(frame=["frame.a", "frame.b"]), []))).count(MISSED) == 1


def test_games_with_one_title_are_told_apart():
    one = (recipe("a.one", title="Orchard"), ["frame.a"])
    two = (recipe("a.two", title="Orchard"), ["frame.b"])
    assert "Orchard (a.one) wrong frame.a Orchard (a.two) wrong frame.b" in short(games(one, two))


def test_verbose_shows_runtime_differences_and_wrong_values():
    text = verbose(games((recipe(adapter={"scale": 2, "x": 0}), ["adapter.x"])))
    assert "runtime, missed: adapter.scale=2" in text
    assert "wrong: adapter.x=1, wanted adapter.x=0" in text
    assert "pcvr_removed 1/1" in text


def test_verbose_lists_unsupported_games_apart():
    text = verbose(games((recipe(title="Broken", status="unsupported"), [])))
    assert f"Unsupported games Broken ({GAME}): disagrees missed: status_unsupported" in text


def test_without_intro_dates_the_screen_says_so():
    undated = MIXED._replace(calendar={"dates": {}, "uncommitted": []})
    assert "No intro dates are known" in short(undated)
    assert "No intro dates are known" not in short(MIXED)


def test_a_gap_of_an_uncommitted_patch_is_shown_as_such():
    given = games((recipe(), ["frame.a"]))
    given = given._replace(calendar={"dates": {}, "uncommitted": ["frame.a"]})
    assert "frame.a 1 uncommitted newer" in short(given)
