"""`history GAME` on the game's build, and `explain GAME --head`."""

import pytest
from helpers import RALLY, SETTINGS_RULES, git, recipe

MSAA = "frame.unity_no_msaa"
UNANALYSED = "org.example.crossword_volcano"


def changes(project, name, *arguments):
    """Of the commits that the test has made."""
    build = project.json("history", name, "--since", "2026-12-01", *arguments)["build"]
    return [
        (
            commit["date"][-2:],
            commit["edits"],
            [(one["item"], one["change"]) for one in commit["changes"]],
        )
        for commit in build["changes"]
    ]


def test_an_edit_of_the_recipe_is_found_though_it_is_undone_between_two_samples(project):
    text = project.read(recipe(RALLY))
    project.set_recipe(RALLY, frame=[])
    project.commit("2026-12-01")
    project.write(recipe(RALLY), text)
    project.commit("2026-12-02")
    project.write(recipe(RALLY), text + "notes: Only prose\n")
    project.commit("2026-12-03")
    project.replace(SETTINGS_RULES, '"scale": 1.0', '"scale": 0.8')
    project.commit("2026-12-04")
    project.commit("2026-12-05")
    assert changes(project, RALLY, "--points", "1") == [
        ("01", ["recipe"], [(MSAA, "lost")]),
        ("02", ["recipe"], [(MSAA, "gained")]),
        ("04", ["code"], [("adapter.scale", "changed")]),
    ]
    shown = project.run("history", RALLY, "--since", "2026-12-01").text
    assert (
        f'"Edit of 2026-12-01": edits the recipe {MSAA} lost' in shown
        and "changed (from 1 to 0.8)" in shown
    )
    assert (
        "Every edit of its recipe was tried (3 commits). The code's commits were sampled" in shown
    )
    assert len(project.run("history", RALLY, "--since", "2026-12-01", "--brief").stdout) < 10_000


def test_a_game_needs_no_analysis_no_recipe_and_no_snapshot(project):
    project.set_recipe(UNANALYSED, adapter={"scale": 0.7})
    project.commit("2026-12-01")
    assert changes(project, "lemon") == []
    assert changes(project, UNANALYSED) == [("01", ["recipe"], [("adapter.scale", "gained")])]
    project.write("frameport-eval.toml", "")
    text = project.doit("history", "name=crossword", "since=2026-12-01").text
    assert (
        "Built on a sketch" in text
        and "adapter.scale gained (0.7)" in text
        and "rules are not scored" in text
    )


def test_a_crash_a_skipped_recipe_and_what_was_lost_meanwhile_are_named(project):
    project.set_recipe(RALLY, frame=["frame.misspelt"])
    project.commit("2026-12-01")
    project.set_recipe(RALLY, frame=[])
    project.commit("2026-12-02")
    text = project.read(recipe(RALLY))
    project.write(recipe(RALLY), text + "broken: [")
    project.commit("2026-12-03")
    project.write(recipe(RALLY), text)
    first, second, third = changes(project, RALLY)
    assert (first[2], second[2]) == ([("crash", "gained")], [("crash", "lost"), (MSAA, "lost")])
    assert third[2][0] == ("recipe", "lost")


def test_a_renamed_file_changes_nothing(project):
    git(project.root, "mv", recipe(RALLY), "catalog/games/rally.yaml")
    project.commit("2026-11-30")
    git(project.root, "mv", "catalog/games/rally.yaml", recipe(RALLY))
    project.commit("2026-12-01")
    assert changes(project, RALLY) == []


@pytest.mark.parametrize("game", [RALLY, UNANALYSED])
def test_explain_shows_the_build_at_a_commit(project, game):
    project.set_recipe(game, adapter={"scale": 0.7})
    project.commit()
    project.set_recipe(game, adapter={"scale": 0.9})
    head = project.json("explain", game, "--head", "HEAD")["head"]
    assert (
        head["build"]["patches"]["adapter.scale"] == {"value": 0.7}
        and head["build"]["settings"]["scale"] == 0.7
    )
    assert head["since"] == [
        {"item": "adapter.scale", "change": "changed", "detail": "from 0.7 to 0.9"}
    ]
    text = project.run("explain", game, "--head", "HEAD~").text
    assert (
        '"Keep the device id stable"' in text
        and "0.7" not in text
        and "adapter.scale gained (0.9)" in text
    )
    assert ("not the real game's build" in text) == (game == UNANALYSED)


def test_explain_says_why_it_cannot_show_a_commit(project):
    engine = project.read("src/frameport/recommend/engine.py")
    project.write("src/frameport/recommend/engine.py", "def (")
    project.commit()
    project.write("src/frameport/recommend/engine.py", engine)
    assert (
        "cannot build it: src/frameport/recommend/engine.py:1"
        in project.run("explain", RALLY, "--head", "HEAD", code=2).stderr
    )
    assert "knows no revision" in project.run("explain", RALLY, "--head", "nonsense", code=2).stderr
    assert "not a patch" in project.run("explain", MSAA, "--head", "HEAD", code=2).stderr


def test_a_revision_is_the_starting_state_even_on_a_side_branch(project):
    git(project.root, "switch", "-qc", "side")
    project.set_recipe(RALLY, frame=[])
    project.commit()
    assert project.json("history", RALLY, "--since", "HEAD")["build"]["recipe_commits"] == 0
    git(project.root, "switch", "-q", "main")
    project.commit()
    assert project.json("history", RALLY, "--since", "side")["build"]["changes"] == []


def test_a_copied_recipe_has_only_its_own_commits_and_a_sketch_no_past_before_it(project):
    copy = "org.example.tin_comet_copy"
    project.write(recipe(copy), project.read(recipe(RALLY)).replace(RALLY, copy))
    project.commit("2026-12-01")
    project.set_recipe(RALLY, notes="Reworded")
    project.commit("2026-12-02")
    build = project.json("history", copy)["build"]
    assert build["recipe_commits"] == 1
    assert [commit["changes"] for commit in build["changes"]] == [
        [{"item": "recipe", "change": "gained", "detail": ""}]
    ]
