"""The screen of `check`, and its words for findings."""

import pytest
from made_up import GAME, TODAY, checked, failing
from two_sides import (
    OTHER,
    A,
    change,
    check_lines,
    check_screen,
    compare,
    game,
    lines_of,
    no_recipe,
    setting,
    side,
    sketch,
)

from frameport_eval.builds.model import Builds
from frameport_eval.gate.wording import sentence

LISTS_A = {"frame": ["frame.a"]}
DROPS_A = change(game(A, recipe=LISTS_A), game())
BY_CODE = "through the rules or the engine"


@pytest.mark.parametrize(
    ("compared", "expected"),
    [
        (change(game(A), game()), f"1 game loses frame.a, {BY_CODE}"),
        (change(game(), game(setting("x", 2))), f"1 game gains adapter.x = 2, {BY_CODE}"),
        (DROPS_A, "1 game loses frame.a, through a recipe edit"),
        (
            change(game(), game(recipe={"as_is": True}, as_is=True)),
            "as_is changes from false to true for 1 game, through a recipe edit",
        ),
        (change(game(), game(crash="E")), "the engine raises for 1 game (E)"),
        (change(game(), game(warnings=["W."])), '1 game gets the new warning "W."'),
        (
            change(game(recipe=LISTS_A, picks=["frame.a"]), game(recipe=LISTS_A)),
            "1 game lost the right decision frame.a",
        ),
        (compare(side(sketch()), side()), "1 recipe was deleted"),
        (
            compare(side(game()), side(game(), builds=Builds(unknown="why"))),
            "the builds of 1 game can no longer be checked (why)",
        ),
    ],
)
def test_a_finding_says_what_happened_why_and_to_whom(compared, expected):
    [finding] = failing(compared)
    assert sentence(finding, limit=10) == f"{expected}: {GAME}"


def test_a_failure_says_first_how_to_undo_it_and_then_gives_the_trailer():
    result = checked(DROPS_A)
    lines = check_lines(result)
    assert lines[0].startswith("Check failed.")
    assert lines[-3:] == [
        result["undo"][0],
        "Or, if it is meant as it is, put this trailer in the commit's message:",
        f"Eval-Allow: {GAME}",
    ]


@pytest.mark.parametrize("beside", [{"new_warnings": 1}, {"other_failures": ["a floor"]}])
def test_no_trailer_is_offered_beside_something_that_none_excuses(beside):
    result = checked(DROPS_A)
    assert check_screen(result, **beside).trailer == ""
    assert "Eval-Allow" not in " ".join(check_lines(result, **beside))


def test_what_is_allowed_is_listed_beside_what_fails():
    earlier = side(game(A), game(A | setting("x", 1), OTHER))
    result = checked(compare(earlier, side(game(), game(package=OTHER))), allow=["frame.a"])
    assert check_lines(result)[1:3] == [
        f"- 1 game loses adapter.x, {BY_CODE}: {OTHER}",
        f"- allowed: 2 games lose frame.a, {BY_CODE}: {OTHER}, {GAME}",
    ]


def test_an_old_crash_and_an_old_warning_are_named_in_a_pass():
    lines = check_lines(checked(change(game(crash="E"), game(crash="E"))), old_warnings=1)
    assert lines[0].startswith("Check passed.")
    assert lines[1:3] == [
        f"- no failure: the engine raises for 1 game, as before (E): {GAME}",
        "- no failure: lint has 1 warning, as before",
    ]


@pytest.mark.parametrize(
    ("before", "after", "line"),
    [
        (
            no_recipe(A),
            game(),
            f"Passes with a loss: 1 game loses frame.a, through a first recipe: {GAME}.",
        ),
        (
            no_recipe(),
            no_recipe(setting("scale", 0.1)),
            f"Passes with a loss: adapter.scale changes from 1 to 0.1 for 1 game, {BY_CODE}: "
            f"{GAME}.",
        ),
        (
            no_recipe(picks=["frame.a"]),
            no_recipe(),
            "The rule of frame.a now fires for no game, so games with no recipe lose that fix.",
        ),
        (
            game(recipe={"notes": "Leave the window off."}),
            game(recipe={"verified": {"date": TODAY, "issue": 7}}),
            f"A share has replaced what was written about {GAME} (notes).",
        ),
    ],
)
def test_a_pass_names_what_players_lose(before, after, line):
    lines = check_lines(checked(change(before, after)))
    assert lines[0].startswith("Check passed.")
    assert lines[1] == line


def test_a_pass_with_only_a_gain_has_just_its_headline_and_its_coverage():
    lines = check_lines(checked(change(game(), game(A, recipe=LISTS_A))))
    assert lines == [
        f'Check passed. Against 00000000 of {TODAY}, "Made up".',
        "Covers 1 recipe: 1 on an analysis, 0 on a sketch.",
    ]


def test_a_branch_that_lacks_the_remotes_commits_is_only_told_to_pull():
    screen = check_screen(checked(change(game(A), game())))
    assert screen.trailer in lines_of(screen.lines())
    screen.verdict["is_behind"] = True
    assert lines_of(screen.lines())[-1].endswith("Run git pull --rebase first.")
