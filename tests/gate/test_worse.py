"""The definition of worse, the gate and the report of `diff`, with no process."""

import pytest
from made_up import COMMIT, GAME, TODAY, build, case, comparison, failing, inputs, recipe, suggestion

from frameport_eval.builds.changes import build_changes
from frameport_eval.gate import verdict as gate
from frameport_eval.gate.baseline import file as baseline
from frameport_eval.gate.baseline.verdict import check_baseline, record
from frameport_eval.gate.diff import report as diff
from frameport_eval.gate.rules.harms import Allowed
from frameport_eval.score.evaluation import score_games

A, X = {"frame.a": {}}, {"adapter.x": {"value": 1}}


def state(*picks, dates=None, **keys):
    return inputs([recipe(**keys)], {GAME: suggestion(*picks)}, dates)


def found(compared, allow=()):
    return [(f["kind"], f["item"], f["cause"]) for f in failing(compared, allow)]


def by_rules(before, after, allow=(), **keys):
    return found(comparison(state(**keys), state(**keys), {GAME: before}, {GAME: after}), allow)


def by_recipe(before, after, old=None, **keys):
    return found(comparison(state(**old or {}), state(**keys), {GAME: before}, {GAME: after}, {GAME: before}))


def report(compared):
    return diff.report(case(compared), diff.Context("all", COMMIT | {"dirty": True}, False))


@pytest.mark.parametrize(
    ("was", "now", "change", "detail"),
    [
        (X, {}, "lost", ""),
        ({}, X, "gained", "= 1"),
        (X, {"adapter.x": {"value": 0.5}}, "changed", "from 1 to 0.5"),
        ({"p": {"env": {"A": "1"}}}, {"p": {"env": {"A": "1", "B": "2"}}}, "gained", "in B"),
        ({"p": {"env": {"A": "1", "B": "2"}}}, {"p": {"env": {"A": "1"}}}, "changed", "in B"),
        ({"p": {"env": "A=1"}}, {"p": {"env": "A=1\nB=2"}}, "gained", "in env"),
        ({"p": {"files": {"a": "x"}}}, {"p": {"files": {"a": "x\ny"}}}, "changed", "in a"),
        ({"p": {"files": {"a.cfg": "x\n"}}}, {"p": {"files": {"a.cfg": "y\n"}}}, "changed", "in a.cfg"),
    ],
)
def test_how_two_builds_differ(was, now, change, detail):
    [one] = build_changes(build(was), build(now), None)
    assert (one.change, one.detail, one.cause) == (change, detail, "rules")


@pytest.mark.parametrize(("middle", "cause"), [(1, "recipe"), (2, "rules"), (3, "rules and recipe")])
def test_the_old_recipe_on_todays_engine_tells_the_cause(middle, cause):
    before, after, between = (build({"adapter.x": {"value": value}}) for value in (1, 2, middle))
    assert [one.cause for one in build_changes(before, after, between)] == [cause]


def test_an_engine_that_cannot_build_the_old_recipe_is_the_cause():
    crashed = build(crash="KeyError", status="")
    assert [one.cause for one in build_changes(build(A), build(X), crashed)] == ["rules", "rules"]


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (build(), ("lost", "frame.a")),
        (build(A | X), ("gained", "adapter.x")),
        (build(A, alt=["frame.b"]), ("gained", "alt:frame.b")),
        (build(A, as_is=True), ("changed", "as_is")),
        (build(A, use_alt=True), ("changed", "use_alt")),
        (build(A, overport=False), ("changed", "overport")),
        (build(A, status="unknown"), ("changed", "status")),
    ],
)
def test_the_rules_may_not_change_a_supported_games_build_in_any_way(after, expected):
    assert by_rules(build(A), after) == [(*expected, "rules")]
    assert by_rules(build(A), after, allow=[GAME]) == by_rules(build(A), after, status="unsupported") == []


def test_a_game_with_no_recipe_is_the_rules_to_change_but_not_to_crash():
    none = inputs([], {GAME: suggestion()})
    assert found(comparison(none, none, {GAME: build(A, has_recipe=False)}, {GAME: build(has_recipe=False)})) == []
    assert found(comparison(none, none, {GAME: build(A)}, {GAME: build(crash="E")})) == [("crash", "E", None)]


def test_nothing_excuses_a_crash_and_ending_one_passes():
    assert by_rules(build(A), build(crash="E"), allow=[GAME]) == [("crash", "E", None)]
    assert by_rules(build(crash="E"), build(crash="E")) == [("crash", "E", None)]
    assert by_rules(build(crash="E"), build(A)) == by_rules(build(warnings=["w"]), build()) == []


def test_a_new_warning_fails_unless_a_patch_that_it_names_is_allowed():
    after = build(warnings=["old", "Patch A conflicts with Patch AB."])
    assert by_rules(build(warnings=["old"]), after, allow=["frame.b"]) == [("warning", after["warnings"][1], None)]
    assert by_rules(build(warnings=["old"]), after, allow=["frame.a"]) == []


@pytest.mark.parametrize(
    ("old", "new", "dated"),
    [
        ({}, {}, False),
        ({}, {"verified": "2026-10-02"}, True),
        ({}, {"verified": "2026-09-30"}, False),
        ({}, {"updated": "2026-10-02"}, True),
        ({}, {"updated": "2026-10-01"}, False),
        ({"updated": "2026-11-01"}, {"updated": "2026-11-01"}, False),
        ({"updated": TODAY}, {"updated": TODAY}, True),
        ({"verified": TODAY}, {"verified": TODAY}, True),
    ],
)
def test_a_recipe_may_take_something_away_only_with_a_new_date(old, new, dated):
    assert by_recipe(build(A), build(), old, **new) == ([] if dated else [("lost", "frame.a", "recipe")])


def test_a_date_does_not_excuse_what_the_rules_did():
    old, new = state(), state(verified=TODAY)
    assert found(comparison(old, new, {GAME: build(X)}, {GAME: build()}, {GAME: build()})) == [
        ("lost", "adapter.x", "rules")
    ]


def test_a_value_that_both_causes_changed_fails_unless_the_game_is_now_unsupported():
    before, after, middle = ({GAME: build({"adapter.x": {"value": value}})} for value in (1, 2, 3))
    both = comparison(state(), state(verified=TODAY), before, after, middle)
    assert found(both) == [("changed", "adapter.x", "rules and recipe")]
    assert found(comparison(state(), state(verified=TODAY, status="unsupported"), before, after, middle)) == []


def test_a_game_that_becomes_supported_is_protected_at_once():
    old, new = state(status="unsupported"), state(verified=TODAY)
    assert found(comparison(old, new, {GAME: build(A)}, {GAME: build()}, {GAME: build()})) == [
        ("lost", "frame.a", "rules")
    ]


def test_a_new_patch_whose_rule_does_not_fire_fixes_nothing():
    new = state(frame=["frame.a"], dates={"frame.a": TODAY})
    old = new._replace(rules=new.rules | {"registry": {}})
    assert [change["effect"] for change in comparison(old, new).decisions[GAME]] == ["neutral"]


def test_a_new_default_that_a_flat_app_rightly_lacks_fixes_nothing():
    old, new = (inputs([recipe()], {GAME: suggestion(defaults=d, flat=True)}) for d in ([], ["frame.core"]))
    assert [change["effect"] for change in comparison(old, new).decisions[GAME]] == ["neutral"]


def test_an_addition_a_first_recipe_and_a_dated_unsupported_pass():
    assert by_recipe(build(), build(A), frame=["frame.a"]) == []
    none = inputs([], {GAME: suggestion("frame.b")})
    first = comparison(none, state("frame.b"), {GAME: build(X)}, {GAME: build()}, {GAME: build(X)})
    assert found(first) == []
    assert by_recipe(build(), build(status="unsupported"), status="unsupported", updated=TODAY) == []
    undated = by_recipe(build(), build(status="unsupported"), status="unsupported")
    assert [kind for kind, _, _ in undated] == ["changed", "unscored"]


def test_a_wanted_decision_is_lost_even_if_its_date_would_excuse_that():
    newer = {"dates": {"frame.a": "2026-11-11"}, "frame": ["frame.a"]}
    assert found(comparison(state("frame.a", **newer), state(**newer))) == [("right", "frame.a", "rules")]
    scale = {"adapter": {"scale": 1}}
    assert found(comparison(state("adapter.scale", **scale), state(**scale))) == [("right", "adapter.scale=1", "rules")]


def test_a_real_disagreement_fails_but_a_gap_does_not():
    assert found(comparison(state(), state("frame.a"))) == [("disagreement", "frame.a", "rules")]
    assert found(comparison(state(), state("frame.a")), allow=["frame.a"]) == []
    assert found(comparison(state(), state("frame.a", dates={"frame.a": "2026-10-02"}))) == []


def test_only_the_rules_fix_and_break():
    moved_target = report(comparison(state(frame=["frame.a"]), state(updated=TODAY)))
    assert [moved_target["overall"][key] for key in ("fixed", "broken", "changed")] == [0, 0, 1]
    assert [change["effect"] for change in moved_target["games"][0]["changes"]] == ["neutral"]
    both = report(comparison(state(), state("frame.a", frame=["frame.a"])))
    assert (both["overall"]["fixed"], both["catalog"]["broken"], both["worse"]) == (1, 0, [])


def test_a_recipe_with_no_analysis_is_held_to_its_dates_and_may_not_vanish():
    old, new = inputs([recipe(frame=["frame.a"])], {}), inputs([recipe()], {})
    strict_and_so_skipped = comparison(old, new, {GAME: build()}, {GAME: build()}, {GAME: build()})
    assert found(strict_and_so_skipped) == [("lost", "frame.a", "recipe")]
    assert found(comparison(old, inputs([], {}))) == [("deleted", "", "recipe")]


@pytest.mark.parametrize(("before", "after", "rebuilds"), [("a", "a", 0), ("a", "b", 1), ("", "b", None)])
def test_rebuilds_are_counted_by_frameports_own_fingerprint(before, after, rebuilds):
    compared = comparison(state(), state(), {GAME: build(fingerprint=before)}, {GAME: build(fingerprint=after)})
    assert report(compared)["builds"]["rebuilds"] == rebuilds


def two_games(*picks, **keys):
    return inputs(
        [recipe(**keys), recipe("org.made.other", frame=["frame.a"])],
        {GAME: suggestion(*picks), "org.made.other": suggestion()},
    )


def recorded(given, builds=None):
    return record(score_games(given), given, builds or {}, dict.fromkeys(given.recipes, "title: T\n"))


def verdict(old, new):
    return check_baseline(case(comparison(old, new)), Allowed(), "all", recorded(old), recorded(new))


def test_a_score_exactly_at_its_floor_passes():
    checked = verdict(two_games(), two_games())
    assert checked["floors"][0] == {"measure": "exact_ratio", "value": 0.5, "floor": 0.5, "passed": True, "only": ""}
    assert gate.passes(checked) and not checked["differs"]


def test_a_missed_floor_passes_only_if_recipe_edits_alone_explain_it():
    edited = verdict(two_games(), two_games(frame=["frame.b"]))
    assert gate.passes(edited) and edited["floors"][0]["only"] == "recipe edits" and edited["differs"]
    gaps = verdict(two_games(), two_games("adapter.x", updated=TODAY))
    assert not gate.passes(gaps) and not gaps["worse"] and gaps["floors"][0]["only"] == "gaps"


def test_a_baseline_reads_back_as_it_was_recorded():
    odd = {"device.files": {"files": {"on": "a\n  b\t\n", "010": "#1: é \u2028"}}, "adapter.x": {"value": 1e-07}}
    given = inputs(
        [recipe()], {GAME: suggestion("frame.a", defaults=["frame.core"], flat=True), "rift.x": suggestion()}
    )
    builds = {
        GAME: build(odd, alt=["frame.b"], warnings=["w"], has_recipe=False),
        "rift.x": build(crash="E", has_recipe=False),
    }
    accepted = recorded(given, builds)
    for earlier in (b"", b"a\r\n"):
        data = baseline.encode(accepted, earlier)
        assert baseline.parse(data) == accepted and (b"\r\n" in data) == bool(earlier)


def test_kind_rift_makes_a_pc_vr_game_whatever_its_package():
    given = inputs([recipe(kind="rift")], {GAME: suggestion("frame.core", defaults=["frame.core"])})
    assert score_games(given)[0]["want"]["frame_removed"] == ["frame.core"]
    assert score_games(given._replace(recipes={GAME: recipe()}))[0]["want"]["frame_removed"] == []
