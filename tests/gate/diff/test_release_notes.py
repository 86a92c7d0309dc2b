"""What `diff --release` says arrives, is live already, and is rebuilt."""

from made_up import GAME, TODAY
from two_sides import (
    DEFAULTS,
    OTHER,
    THIRD,
    A,
    B,
    as_built,
    change,
    compare,
    diff_lines,
    diffed,
    game,
    no_recipe,
    side,
    sketch,
)

from frameport_eval.core.output import markdown
from frameport_eval.gate.diff import screen
from frameport_eval.gate.releases.model import Download, Release
from frameport_eval.reach.model import AnalyserCode, CheckoutCode, PatchCode, Piece

LISTS_A = {"frame": ["frame.a"]}


def notes(compared, downloads=None):
    return diffed(compared, Release("v1", downloads=downloads or {}), for_release=True)


def games_of(diff):
    return {one["package"]: one for one in diff["release"]["games"]}


def items(differences):
    return [(one["item"], one["change"]) for one in differences]


def taken(before, after):
    return Download("taken", "", as_built(before), as_built(after))


def test_what_arrives_is_apart_from_what_is_live_and_only_that_is_rebuilt():
    live_before = game(A, recipe=LISTS_A, fingerprint="with a")
    live_after = game(recipe={"title": "Live"}, fingerprint="plain")
    bundled = game(package=OTHER, fingerprint="plain")
    waiting = game(B, OTHER, recipe={"title": "Waits", "frame": ["frame.b"]}, fingerprint="with b")
    downloads = {
        GAME: taken(live_before, live_after),
        OTHER: Download("refused", "frame.b is unknown", as_built(bundled), as_built(bundled)),
    }
    diff = notes(compare(side(live_before, bundled), side(live_after, waiting)), downloads)

    games = games_of(diff)
    assert items(games[GAME]["live"]) == [("frame.a", "lost")]
    assert games[GAME]["arrives"] == []
    assert games[GAME]["rebuild"] == []
    assert games[OTHER]["live"] == []
    assert items(games[OTHER]["arrives"]) == [("frame.b", "gained")]
    assert games[OTHER]["rebuild"] == ["frame.b: gained"]
    assert diff_lines(diff) == [
        "Changes since v1",
        f'Up to 11111111 of {TODAY}, "Later", with uncommitted edits.',
        "Arrives with this release",
        "Games whose recipe waited for it (v1: frame.b is unknown), with any change by the code:",
        "- frame.b gained: Waits",
        "Will be offered a rebuild",
        "1 game: Waits.",
        "Live already",
        "v1 downloads these recipe edits once they are pushed:",
        "- frame.a lost: Live",
        "Limits",
        f"Covers {diff['coverage']['text']}.",
    ]


def test_a_change_of_the_code_arrives_for_every_game_even_beside_a_live_edit():
    before = game(A, recipe=LISTS_A)
    deleted = sketch(package=THIRD, recipe={"title": "Deleted"})
    earlier = side(before, game(package=OTHER), deleted)
    later = side(game(), game(package=OTHER), delivery={"defaults": DEFAULTS | {"scale": 0.8}})
    diff = notes(compare(earlier, later), {GAME: taken(before, game())})

    games = games_of(diff)
    assert items(games[GAME]["live"]) == [("frame.a", "lost")]
    assert items(games[GAME]["arrives"]) == [("adapter.scale", "changed")]
    assert items(games[OTHER]["arrives"]) == [("adapter.scale", "changed")]
    assert items(games[THIRD]["arrives"]) == [("recipe", "lost")]
    lines = diff_lines(diff)
    assert f"- adapter.scale changed (from 1 to 0.8): {OTHER}, {GAME}" in lines
    assert "1 game has no analysis, and may get more than is listed: Deleted." in lines


def test_an_edit_is_not_called_live_if_the_release_cannot_be_handed_it():
    diff = notes(change(game(A, recipe=LISTS_A), game()), {GAME: Download("unknown", None)})
    [edited] = diff["release"]["games"]
    assert edited["may_be_live"]
    assert items(edited["arrives"]) == [("frame.a", "lost")]
    assert edited["live"] == []
    line = "Edited recipes that may be live already, as v1 could not be handed them:"
    assert line in diff_lines(diff)


def test_a_new_sketch_only_gains_its_recipe():
    added = sketch(A, recipe=LISTS_A, fingerprint="with a")
    download = taken(no_recipe(fingerprint="plain"), added)
    [new] = notes(compare(side(), side(added)), {GAME: download})["release"]["games"]
    assert items(new["live"]) == [("recipe", "gained")]
    assert new["rebuild"] == []


def test_updates_are_grouped_by_change_and_name_no_game_without_a_recipe():
    def version(number):
        apply = frozenset([Piece("src/unity.py", 12, "apply", f"digest {number}")])
        patches = {
            "frame.core": PatchCode(frozenset(), frozenset(), revision=number, pins={}),
            "frame.a": PatchCode(frozenset(), apply, revision=1, pins={}),
            "frame.b": PatchCode(frozenset(), apply, revision=1, pins={}),
        }
        core = {"patches": {"frame.core": {}}, "fingerprint": f"revision {number}"}
        games = [game(package=f"org.game{index:02}", **core) for index in range(12)]
        games += [no_recipe(package="org.private", **core), game(A | B, fingerprint="same")]
        return side(*games, code=CheckoutCode(AnalyserCode({}, "", ""), patches))

    diff = notes(compare(version(1), version(2)))
    assert "org.private" in games_of(diff)
    assert "org.private" not in markdown.render(screen.document(diff, 100))
    first_ten = ", ".join(f"org.game{index:02}" for index in range(10))
    assert [line for line in diff_lines(diff) if "updated" in line] == [
        f"- frame.core updated: 12 games are offered a rebuild ({first_ten}, 2 more).",
        "- frame.a, frame.b updated (apply changed (unity.py:12)): "
        f"1 game is not offered it, but a new install gets it ({GAME}).",
    ]
