"""The names that `explain` takes for a game or a patch."""

import pytest
from made_up import inputs, recipe, suggestion
from made_up_results import problem_of

from frameport_eval.score.names import find

HELD = "org.snail_mail_express"


def find_name(name):
    recipes = [
        recipe("org.ember_climb", title="Ember Climb"),
        recipe("org.quiet_orchard", title="Quiet Orchard"),
        recipe("org.crossword_volcano", title="Crossword Volcano"),
        recipe(HELD, title="Snail Mail Express"),
    ]
    given = inputs(recipes, {"org.lemon_orbit": suggestion()})
    patches = ["frame.adapter", "device.files", "adapter.haptic_fix"]
    patches += ["device.text_input_window", "frame.unity_text_input"]
    rules = {**given.rules, "registry": dict.fromkeys(patches)}
    return find(name, given._replace(rules=rules), {HELD})


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("EMBER CLIMB", ("game", "org.ember_climb")),
        ("lemon", ("game", "org.lemon_orbit")),  # it has no recipe
        ("crossword", ("game", "org.crossword_volcano")),  # it has no analysis
        ("frame.adapter", ("patch", "frame.adapter")),
        ("remove:frame.adapter", ("patch", "frame.adapter")),
        ("device.files:kiln.cfg", ("patch", "device.files")),
    ],
)
def test_a_title_a_part_or_a_printed_decision_will_do(name, found):
    assert find_name(name) == found


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("text_input", "choose from device.text_input_window, frame.unity_text_input"),
        ("quiet orchid", "did you mean org.quiet_orchard"),
        ("haptik_fix", "did you mean adapter.haptic_fix"),
        ("snail mail", "is in the holdout"),
        ("snail mail expres5", "no game or patch"),
    ],
)
def test_an_unclear_name_gets_suggestions_but_no_holdout_game(name, said):
    problem = problem_of(find_name, name)
    message = f"{problem.cause}: {problem.hint}"
    assert problem.code == "unknown-name"
    assert said in message
    assert HELD not in message
