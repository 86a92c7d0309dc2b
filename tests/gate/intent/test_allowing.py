"""What is allowed between two made-up sides, and what that excuses."""

from types import SimpleNamespace

import pytest
from gating import commit, computed, tiny_clone
from helpers import git
from made_up import GAME, build, case, comparison, inputs, recipe, side, suggestion

from frameport_eval.gate.intent.allowing import find_allowed, restored_names
from frameport_eval.gate.sides.spans import AGAINST_SPAN
from frameport_eval.gate.verdict.excuses import Allowed, names_to_allow
from frameport_eval.gate.verdict.findings import Finding, FindingType

OTHER = "org.other"
TWO_GAMES = inputs([recipe(GAME), recipe(OTHER)], {GAME: suggestion(), OTHER: suggestion()})


@pytest.fixture
def clone(tmp_path):
    return tiny_clone(tmp_path)


def allowed_since(clone, start, setting=(), **given):
    """What is allowed, and the notes on that, where the code has taken frame.a from GAME.

    The commits and the command line are real, and the `setting` allow is the later side's.
    """
    span = computed(clone, AGAINST_SPAN, against=start)
    compared = comparison(TWO_GAMES, TWO_GAMES, {GAME: build({"frame.a": {}})}, {GAME: build()})
    compared.earlier.commit = span.start
    compared.later.allow = list(setting)
    job = SimpleNamespace(
        get=lambda wanted: computed(clone, wanted, **given),
        settings=SimpleNamespace(file=clone.root / "frameport-eval.toml"),
        problems=[],
    )
    return find_allowed(job, span, compared, case(compared).findings), job.problems


def test_a_name_in_the_settings_file_that_excuses_nothing_gets_a_note(clone):
    allowed, [note] = allowed_since(clone, "HEAD", ["frame.a", OTHER])
    assert allowed.stated == {"frame.a", OTHER}
    assert note.level == "note"
    assert note.code == "unused-allow"
    assert OTHER in note.cause
    assert note.file == str(clone.root / "frameport-eval.toml")


def test_a_name_on_the_command_line_that_excuses_nothing_gets_no_note(clone):
    _, notes = allowed_since(clone, "HEAD", ["frame.a", OTHER], allow=f"frame.a,{OTHER}")
    assert notes == []


def test_an_unknown_name_in_a_trailer_gets_a_note(clone):
    commit(clone, "Edit", "Eval-Allow: adapter.scal")
    _, [note] = allowed_since(clone, "HEAD^")
    assert note.code == "unknown-allow"
    assert note.hint == "did you mean adapter.scale?"


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_commit_and_its_revert_in_one_push_allow_nothing(clone, is_committed):
    clone.set_recipe(GAME)
    commit(clone)
    git(clone.root, "revert", "--no-commit", "HEAD")
    if is_committed:
        git(clone.root, "commit", "-q", "--no-edit")
    allowed, _ = allowed_since(clone, clone.new)
    assert allowed.reverted == set()


def side_with(games):
    """A side whose games have these values of two settings."""
    builds = {}
    for package, (x, scale) in games.items():
        builds[package] = build({"adapter.x": {"value": x}, "adapter.scale": {"value": scale}})
    return side(TWO_GAMES, builds)


def test_a_revert_allows_what_it_restores_in_a_game_that_was_edited_since_and_no_more():
    before = side_with({GAME: (1, 1.0), OTHER: (1, 1.0)})
    undone = side_with({GAME: (2, 1.0), OTHER: (2, 1.0)})
    later = side_with({GAME: (1, 0.7), OTHER: (1, 1.0)})
    names = restored_names(before, undone, later)
    assert names == {f"{GAME} adapter.x", OTHER, f"{OTHER} adapter.x"}
    [restored] = lost([GAME], "adapter.x")
    [edited] = lost([GAME], "adapter.scale", "recipe")
    assert Allowed(reverted=names).excuses(restored)
    assert not Allowed(reverted=names).excuses(edited)


def lost(games, patch, cause="rules", finding_type=FindingType.BUILD_BY_CODE):
    return [Finding(finding_type, game, "lost", patch, "", cause, (patch,)) for game in games]


@pytest.mark.parametrize(
    ("findings", "names"),
    [
        (lost("a", "frame.x"), ["a"]),
        (lost("ab", "frame.x"), ["frame.x"]),
        (lost("ab", "frame.x") + lost("c", "frame.y"), ["c", "frame.x"]),
        (lost("ab", "status"), ["a", "b"]),
        (lost("abcdefghij", "frame.x", "recipe"), list("abcdefghij")),
        (lost("abcdefghijk", "frame.x", "recipe"), ["frame.x"]),
        (lost("ab", "frame.x") + lost("c", "frame.x", "recipe"), ["frame.x"]),
        (lost(["held"], "frame.x", finding_type=FindingType.DECISION), ["frame.x"]),
        (lost([""], "frame.x", finding_type=FindingType.PATCH_DELETED), ["frame.x"]),
    ],
)
def test_the_trailer_is_the_narrowest_that_excuses_all(findings, names):
    assert names_to_allow(findings, holdout=["held"]) == names
    assert all(map(Allowed(names).excuses, findings))


def test_no_trailer_is_offered_beside_a_crash():
    crash = Finding(FindingType.RELEASE_CRASH, "e", "crash", "ValueError")
    assert names_to_allow([*lost("a", "frame.x"), crash]) == []
    assert not Allowed(["e"]).excuses(crash)
