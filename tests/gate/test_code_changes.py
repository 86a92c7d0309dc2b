"""What `diff` and `check` say of a change that no build shows. None of it fails."""

import pytest
from made_up import GAME, checked
from two_sides import OTHER, THIRD, A, B, compare, diffed, game, lines_of, side, sketch

from frameport_eval.gate.code_changes import code_changes
from frameport_eval.gate.code_wording import unexercised_lines, update_lines
from frameport_eval.reach.model import AnalyserCode, CheckoutCode, PatchCode, Piece

ANALYSER = AnalyserCode({}, "reach", "version")


def patch_code(apply="old", detect="old", revision=1, pins=None, line=5):
    """A patch, given by the digests of its `apply` and of its `detect`, which is on `line`."""
    rule = frozenset([Piece("src/unity.py", line, "detect", f"detect {detect}")])
    action = frozenset([Piece("src/unity.py", 12, "apply", f"apply {apply}")])
    return PatchCode(rule, action, revision, pins or {})


def code(patches=None, analyser=ANALYSER, artifacts=None):
    """A checkout with two patches that share their code, unless `patches` replaces one."""
    usual = {"frame.a": patch_code(), "frame.b": patch_code()}
    return CheckoutCode(analyser, usual | (patches or {}), artifacts or {})


def edit(games, patches):
    """Compare two sides with the same builds, whose code differs in these patches."""
    return compare(side(*games, code=code()), side(*games, code=code(patches)))


def test_a_shared_apply_names_its_patches_together_and_fails_nothing():
    edited = {"frame.a": patch_code(apply="new"), "frame.b": patch_code(apply="new")}
    compared = edit([game(A), game(B, OTHER), game(package=THIRD)], edited)
    result = checked(compared)
    assert result["worse"] == []
    assert diffed(compared)["code"] == result["code"]
    assert [update["kept"] for update in result["code"]["updates"]] == [[GAME], [OTHER]]
    assert lines_of(update_lines(result["code"], verbose=False)) == [
        "frame.a, frame.b: `apply` changed (unity.py:12). 2 games have one of them. Their "
        "revisions are as before, so players who have installed one keep the old code.",
        f"Try in a headset: {OTHER} (Other), {GAME} (Other).",
    ]


def test_five_working_games_are_chosen_to_cover_the_patches_and_the_engines():
    games = [game(A, f"org.unity{number}", engine="Unity") for number in range(6)]
    games += [
        game(B, "org.with_b", engine="Unity"),
        game(A, "org.with_unreal", engine="Unreal"),
        game(A, "org.has_issues", engine="Godot", recipe={"status": "issues"}),
        sketch(A | B, "org.not_analysed"),
    ]
    edited = {"frame.a": patch_code(apply="new"), "frame.b": patch_code(apply="new")}
    to_try = code_changes(edit(games, edited))["to_try"]
    assert [one["package"] for one in to_try] == [
        "org.unity0",
        "org.with_b",
        "org.with_unreal",
        "org.unity1",
        "org.unity2",
    ]


def test_an_artifact_is_listed_apart_only_if_no_patch_names_it():
    def with_artifacts(digest):
        action = frozenset([Piece("artifacts/named.so", 0, "named.so", digest)])
        artifacts = {"artifacts/named.so": digest, "artifacts/unnamed.so": digest}
        patches = {"frame.a": patch_code()._replace(action=action)}
        return side(game(A), code=code(patches, artifacts=artifacts))

    changes = code_changes(compare(with_artifacts("old"), with_artifacts("new")))
    assert [update["patch"] for update in changes["updates"]] == ["frame.a"]
    assert changes["artifacts"] == ["artifacts/unnamed.so"]


def test_a_new_revision_says_who_is_rebuilt_configured_again_or_held_back():
    def games(digest):
        return [
            game(A, fingerprint=digest),
            game(A, OTHER, fingerprint="same", configuration_fingerprint=digest),
            game(A, THIRD, fingerprint="same"),
        ]

    pins = {THIRD: 3}
    earlier = side(*games("old"), code=code({"frame.a": patch_code(pins=pins)}))
    later = side(*games("new"), code=code({"frame.a": patch_code(revision=2, pins=pins)}))
    later.builds.reconfiguring = ["frame.a"]
    changes = code_changes(compare(earlier, later))
    [update] = changes["updates"]
    assert update["rebuilt"] == [GAME]
    assert update["reconfigured"] == [OTHER]
    assert update["pinned"] == [THIRD]
    assert lines_of(update_lines(changes, verbose=False)) == [
        "frame.a: revision 1 to 2. 3 games have it. 1 is offered a rebuild. "
        "1 is configured again, with no rebuild. "
        f"package_revisions holds back {THIRD}, whose players keep the old code."
    ]


def test_a_game_that_is_configured_again_keeps_the_old_code_of_a_patch_in_its_apk():
    earlier = side(game(A, configuration_fingerprint="old"), code=code())
    edited = code({"frame.a": patch_code(apply="new")})
    later = side(game(A, configuration_fingerprint="new"), code=edited)
    [update] = code_changes(compare(earlier, later))["updates"]
    assert update["kept"] == [GAME]
    assert update["reconfigured"] == []


def test_a_rule_edit_is_named_unless_it_gives_some_game_another_pick():
    edited = {
        "frame.a": patch_code(detect="same picks"),
        "frame.b": patch_code(detect="other picks", line=20),
        "frame.new": patch_code(detect="never fires", line=30),
    }
    earlier = side(game(picks=["frame.a", "frame.b"]), game(package=OTHER), code=code())
    later = side(game(picks=["frame.a"]), game(package=OTHER), code=code(edited))
    changes = code_changes(compare(earlier, later))
    edits = [(one["patches"], one["fires"], one["analyses"]) for one in changes["unexercised"]]
    assert edits == [(["frame.a"], 1, 2), (["frame.new"], 0, 2)]
    lines = lines_of(unexercised_lines(changes, verbose=False))
    assert len(lines) == 2
    assert lines[0] == (
        "frame.a: `detect` changed (unity.py:5), and nothing has exercised this edit: "
        "no analysed game gets another pick. The rule fires on 1 of 2 analyses."
    )


@pytest.mark.parametrize(("version", "is_named"), [("version", True), ("raised", False)])
def test_an_analyser_that_changes_without_its_version_is_named(version, is_named):
    later = side(game(), code=code(analyser=AnalyserCode({}, "other reach", version)))
    assert code_changes(compare(side(game(), code=code()), later)) == {
        "updates": [],
        "to_try": [],
        "artifacts": [],
        "unexercised": [],
        "analysis_version_kept": is_named,
    }
