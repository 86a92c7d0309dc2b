"""What `accept` records, and which findings that excuses."""

from made_up import GAME, case
from two_sides import CORE, OTHER, THIRD, change, compare, game, no_recipe, setting, side

from frameport_eval.gate.baseline import file
from frameport_eval.gate.baseline.record import accepted_findings, record

COMMIT = "a" * 40


def rescaled(scale):
    def scaled(value):
        return game(setting("scale", value), recipe={"adapter": {"scale": value}})

    return case(change(scaled(0.8), scaled(scale)))


def lose_default(*private):
    """A case in which one game with a recipe, and these without, lose a default patch."""
    earlier = side(game(CORE), *[no_recipe(CORE, package) for package in private])
    later = side(game(), *[no_recipe(package=package) for package in private])
    return case(compare(earlier, later))


def test_a_finding_is_excused_only_with_the_value_that_was_accepted():
    baseline = record(rescaled(0.9), COMMIT)
    [finding] = rescaled(0.9).findings
    assert accepted_findings(baseline, rescaled(0.9)) == {finding}
    assert accepted_findings(baseline, rescaled(0.6)) == set()


def test_the_file_only_counts_the_games_that_have_no_recipe():
    judged = lose_default(OTHER)
    baseline = record(judged, COMMIT)
    assert OTHER.encode() not in file.encode(baseline)
    assert {one.package for one in accepted_findings(baseline, judged)} == {GAME, OTHER}
    one_more = lose_default(OTHER, THIRD)
    assert {one.package for one in accepted_findings(baseline, one_more)} == {GAME}


def test_a_crash_cannot_be_accepted():
    judged = case(change(game(), game(crash="E")))
    assert len(judged.failing) == 1
    assert record(judged, COMMIT)["findings"] == []
