"""The definition of worse, the gate and the report of `diff`, with no process."""

import pytest
from made_up import (
    COMMIT,
    GAME,
    REGISTRY,
    TODAY,
    build,
    case,
    checked,
    comparison,
    failing,
    inputs,
    recipe,
    suggestion,
)

from frameport_eval.builds.changes import build_changes
from frameport_eval.gate.diff import report as diff
from frameport_eval.gate.releases.model import Download, Release
from frameport_eval.score.evaluation import score_games

A, X = {"frame.a": {}}, {"adapter.x": {"value": 1}}


def state(*picks, dates=None, **keys):
    return inputs([recipe(**keys)], {GAME: suggestion(*picks)}, dates)


def found(compared, allow=()):
    return [(f["kind"], f["item"], f["cause"]) for f in failing(compared, allow)]


def by_rules(before, after, allow=(), **keys):
    return found(comparison(state(**keys), state(**keys), {GAME: before}, {GAME: after}), allow)


def by_recipe(before, after, old=None, **keys):
    return found(
        comparison(state(**old or {}), state(**keys), {GAME: before}, {GAME: after}, {GAME: before})
    )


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
        (
            {"p": {"files": {"a.cfg": "x\n"}}},
            {"p": {"files": {"a.cfg": "y\n"}}},
            "changed",
            "in a.cfg",
        ),
    ],
)
def test_how_two_builds_differ(was, now, change, detail):
    [one] = build_changes(build(was), build(now), None)
    assert (one.change, one.detail, one.cause) == (change, detail, "rules")


@pytest.mark.parametrize(
    ("middle", "cause"), [(1, "recipe"), (2, "rules"), (3, "rules and recipe")]
)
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
    assert (
        by_rules(build(A), after, allow=[GAME])
        == by_rules(build(A), after, status="unsupported")
        == []
    )


def test_a_game_with_no_recipe_is_the_rules_to_change_but_not_to_crash():
    none = inputs([], {GAME: suggestion()})
    assert (
        found(
            comparison(
                none, none, {GAME: build(A, has_recipe=False)}, {GAME: build(has_recipe=False)}
            )
        )
        == []
    )
    assert found(comparison(none, none, {GAME: build(A)}, {GAME: build(crash="E")})) == [
        ("crash", "E", None)
    ]


def test_nothing_excuses_a_crash_and_ending_one_passes():
    assert by_rules(build(A), build(crash="E"), allow=[GAME]) == [("crash", "E", None)]
    assert (
        by_rules(build(crash="E"), build(crash="E")) == []
    )  # a change answers only for what it does
    assert by_rules(build(crash="E"), build(A)) == by_rules(build(warnings=["w"]), build()) == []


def test_a_new_warning_fails_unless_a_patch_that_it_names_is_allowed():
    after = build(warnings=["old", "Patch A conflicts with Patch AB."])
    assert by_rules(build(warnings=["old"]), after, allow=["frame.b"]) == [
        ("warning", after["warnings"][1], None)
    ]
    assert by_rules(build(warnings=["old"]), after, allow=["frame.a"]) == []


@pytest.mark.parametrize(
    "dates", [{}, {"verified": "2026-10-02"}, {"updated": "2026-10-02"}, {"updated": TODAY}]
)
def test_no_date_excuses_what_a_recipe_takes_away(dates):
    assert by_recipe(build(A), build(), **dates) == [("lost", "frame.a", "recipe")]


def test_a_date_does_not_excuse_what_the_rules_did():
    old, new = state(), state(verified=TODAY)
    assert found(comparison(old, new, {GAME: build(X)}, {GAME: build()}, {GAME: build()})) == [
        ("lost", "adapter.x", "rules")
    ]


def test_a_value_that_both_causes_changed_is_one_finding():
    before, after, middle = ({GAME: build({"adapter.x": {"value": value}})} for value in (1, 2, 3))
    both = comparison(state(), state(verified=TODAY), before, after, middle)
    assert found(both) == [("changed", "adapter.x", "rules and recipe")]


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
    old, new = (
        inputs([recipe()], {GAME: suggestion(defaults=d, flat=True)}) for d in ([], ["frame.core"])
    )
    assert [change["effect"] for change in comparison(old, new).decisions[GAME]] == ["neutral"]


def test_an_addition_and_a_first_recipe_pass():
    assert by_recipe(build(), build(A), frame=["frame.a"]) == []
    none = inputs([], {GAME: suggestion("frame.b")})
    first = comparison(none, state("frame.b"), {GAME: build(X)}, {GAME: build()}, {GAME: build(X)})
    assert found(first) == []


@pytest.mark.parametrize("status", ["issues", "unknown", "unsupported"])
def test_only_a_fall_to_unsupported_is_a_finding_of_the_status(status):
    expected = [("changed", "status", "recipe")] if status == "unsupported" else []
    assert by_recipe(build(), build(status=status), status=status) == expected


def test_a_wanted_decision_is_lost_even_if_its_date_would_excuse_that():
    newer = {"dates": {"frame.a": "2026-11-11"}, "frame": ["frame.a"]}
    assert found(comparison(state("frame.a", **newer), state(**newer))) == [
        ("right", "frame.a", "rules")
    ]
    scale = {"adapter": {"scale": 1}}
    assert found(comparison(state("adapter.scale", **scale), state(**scale))) == [
        ("right", "adapter.scale=1", "rules")
    ]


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


def test_a_recipe_with_no_analysis_may_not_lose_a_patch_or_vanish():
    old, new = inputs([recipe(frame=["frame.a"])], {}), inputs([recipe()], {})
    strict_and_so_skipped = comparison(old, new, {GAME: build()}, {GAME: build()}, {GAME: build()})
    assert found(strict_and_so_skipped) == [("lost", "frame.a", "recipe")]
    assert found(comparison(old, inputs([], {}))) == [("deleted", "", "recipe")]


@pytest.mark.parametrize(
    ("before", "after", "rebuilds"), [("a", "a", 0), ("a", "b", 1), ("", "b", None)]
)
def test_rebuilds_are_counted_by_frameports_own_fingerprint(before, after, rebuilds):
    compared = comparison(
        state(), state(), {GAME: build(fingerprint=before)}, {GAME: build(fingerprint=after)}
    )
    assert report(compared)["builds"]["rebuilds"] == rebuilds


def types(compared, **options):
    return [finding["type"] for finding in failing(compared, **options)]


def without(patch, given):
    registry = {name: held for name, held in REGISTRY.items() if name != patch}
    return given._replace(rules=given.rules | {"registry": registry})


def sending(patches=None, default=1, **settings):
    """A build whose headset gets every setting."""
    delivery = {
        "settings_call": "configuration",
        "defaults": {"x": default},
        "install_call": "",
        "install_parts": [],
    }
    return build(patches, settings=settings, install={}, brought={}, delivery=delivery)


def test_a_warning_is_only_reworded_if_the_build_is_the_same_and_there_are_no_more():
    before = build(warnings=["old"])
    assert by_rules(before, build(warnings=["new"])) == []
    assert by_rules(before, build(warnings=["old", "new"])) == [("warning", "new", None)]
    assert ("warning", "new", None) in by_rules(before, build(A, warnings=["new"]))


def test_a_setting_that_keeps_its_value_is_no_change():
    assert by_recipe(sending(X), sending(), {"adapter": {"x": 1}}) == []
    assert by_rules(sending(), sending(X)) == []
    lost = by_recipe(sending(X, default=0, x=1), sending(default=0), {"adapter": {"x": 1}})
    assert lost == [("lost", "adapter.x", "recipe")]


def test_a_patch_that_the_earlier_side_lacks_is_newer_than_a_recipe_with_no_date():
    new = state("frame.a", verified=None)
    assert types(comparison(without("frame.a", state(verified=None)), new)) == []
    assert types(comparison(state(verified=None), new)) == ["worse decision"]


def test_a_lost_default_is_one_finding_though_it_meets_two_lines_of_the_table():
    old, new = (
        inputs([recipe()], {GAME: suggestion(*p, defaults=["frame.core"])})
        for p in (["frame.core"], [])
    )
    compared = comparison(old, new, {GAME: build({"frame.core": {}})}, {GAME: build()})
    assert compared.decisions[GAME][0]["effect"] == "broken"
    assert types(compared) == ["build changed by code"]


@pytest.mark.parametrize(
    ("release", "fails"),
    [
        (Release("v1", patches={"frame.a"}), True),
        (Release("v1", patches=set()), False),
        (Release("v1", limit="cannot run"), True),
        (Release(), False),
    ],
)
def test_deleting_a_patch_fails_if_the_release_has_it_and_is_named_otherwise(release, fails):
    compared = comparison(state(), without("frame.a", state()))
    result = checked(compared, release=release)
    assert [(one["kind"], one["item"]) for one in result["worse" if fails else "losses"]] == [
        ("retired", "frame.a")
    ]
    assert result["trailer"] == ("Eval-Allow: frame.a" if fails else "")
    assert failing(compared, ["frame.a"], release) == []


@pytest.mark.parametrize(
    ("keys", "patches", "certain"),
    [({"frame": ["frame.a"]}, A, True), ({"adapter": {"x": 1}}, X, False)],
)
def test_a_sketch_may_lose_what_the_rules_could_still_give_the_game(keys, patches, certain):
    before = {GAME: build(patches)}
    [finding] = failing(
        comparison(
            inputs([recipe(**keys)], {}), inputs([recipe()], {}), before, {GAME: build()}, before
        )
    )
    assert finding["certain"] == certain


def test_a_first_recipe_on_a_sketch_names_no_loss():
    compared = comparison(
        inputs([], {}), inputs([recipe()], {}), {}, {GAME: build()}, without_recipe={GAME: build(A)}
    )
    assert checked(compared)["losses"] == []


def test_what_the_code_changes_for_a_game_with_no_recipe_is_named():
    none = inputs([], {GAME: suggestion()})
    before = sending() | {"has_recipe": False}
    after = sending({"adapter.x": {"value": 0.1}} | A, x=0.1) | {"has_recipe": False}
    result = checked(comparison(none, none, {GAME: before}, {GAME: after}))
    assert result["worse"] == []
    assert [(one["item"], one["detail"]) for one in result["losses"]] == [
        ("adapter.x", "from 1 to 0.1")
    ]
    assert [one["item"] for one in result["gains"]] == ["frame.a"]


@pytest.mark.parametrize(("bundled", "expected"), [(A, []), ({}, ["release loses a fix"])])
def test_a_recipe_may_wait_for_the_next_release_only_if_a_fresh_install_loses_nothing(
    bundled, expected
):
    builds = {GAME: build(A)}
    compared = comparison(state(), state(updated=TODAY), builds, builds, builds)
    release = Release(
        "v1", downloads={GAME: Download("refused", "too new", build(A), build(bundled))}
    )
    assert types(compared, release=release) == expected
    assert checked(compared, release=release)["coverage"]["waiting"] == [GAME]


def test_kind_rift_makes_a_pc_vr_game_whatever_its_package():
    given = inputs([recipe(kind="rift")], {GAME: suggestion("frame.core", defaults=["frame.core"])})
    assert score_games(given)[0]["want"]["frame_removed"] == ["frame.core"]
    assert score_games(given._replace(recipes={GAME: recipe()}))[0]["want"]["frame_removed"] == []
