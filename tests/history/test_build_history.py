"""`history GAME` on the game's build, end to end."""

import json

from helpers import RALLY, SETTINGS_RULES, git, recipe, slow

MSAA = "frame.unity_no_msaa"
UNANALYSED = "org.example.crossword_volcano"


def new_changes(project, name, *arguments):
    """The changes of the commits that the test has made."""
    return project.json("history", name, "--since", "2026-12-01", *arguments)["build"]["changes"]


def items(commit):
    return [(change["item"], change["change"]) for change in commit["changes"]]


def test_an_edit_of_the_recipe_and_one_of_the_code_are_each_found(project):
    project.set_recipe(RALLY, frame=[])
    project.commit("2026-12-01")
    project.replace(SETTINGS_RULES, '"scale": 1.0', '"scale": 0.8')
    project.commit("2026-12-02")
    of_recipe, of_code = new_changes(project, RALLY, "--points", "1")
    assert of_recipe["date"] == "2026-12-01"
    assert of_recipe["edits"] == ["recipe"]
    assert items(of_recipe) == [(MSAA, "lost")]
    assert of_code["date"] == "2026-12-02"
    assert of_code["edits"] == ["code"]
    assert of_code["changes"] == [
        {"item": "adapter.scale", "change": "changed", "detail": "from 1 to 0.8"}
    ]
    brief = project.run("history", RALLY, "--since", "2026-12-01", "--points", "1", "--brief")
    assert len(brief.stdout) < 10_000


@slow
def test_a_game_needs_no_analysis_no_recipe_and_no_snapshot(project):
    project.set_recipe(UNANALYSED, adapter={"scale": 0.7})
    project.commit("2026-12-01")
    assert new_changes(project, "lemon") == []
    [commit] = new_changes(project, UNANALYSED)
    assert commit["edits"] == ["recipe"]
    assert commit["changes"] == [{"item": "adapter.scale", "change": "gained", "detail": "0.7"}]

    project.write("frameport-eval.toml", "")
    done = project.doit("history", "name=crossword", "since=2026-12-01", "format=json")
    history = json.loads(done.stdout)["result"]
    assert history["build"]["on_sketch"]
    assert history["build"]["changes"] == [commit]
    assert not history["scored"]


@slow
def test_a_past_recipe_that_crashes_the_engine_or_is_no_yaml_is_still_built(project):
    project.set_recipe(RALLY, frame=["frame.misspelt"])
    project.commit("2026-12-01")
    project.set_recipe(RALLY, frame=[])
    project.commit("2026-12-02")
    text = project.read(recipe(RALLY))
    project.write(recipe(RALLY), text + "broken: [")
    project.commit("2026-12-03")
    project.write(recipe(RALLY), text)
    crashing, mended, skipped = new_changes(project, RALLY)
    assert items(crashing) == [("crash", "gained")]
    assert items(mended) == [("crash", "lost"), (MSAA, "lost")]
    assert items(skipped)[0] == ("recipe", "lost")


@slow
def test_a_renamed_or_reworded_file_changes_nothing(project):
    git(project.root, "mv", recipe(RALLY), "catalog/games/rally.yaml")
    project.commit("2026-11-30")
    git(project.root, "mv", "catalog/games/rally.yaml", recipe(RALLY))
    project.commit("2026-12-01")
    project.set_recipe(RALLY, notes="Only prose")
    project.commit("2026-12-02")
    assert new_changes(project, RALLY) == []


@slow
def test_a_revision_is_the_starting_state_even_on_a_side_branch(project):
    git(project.root, "switch", "-qc", "side")
    project.set_recipe(RALLY, frame=[])
    project.commit()
    assert project.json("history", RALLY, "--since", "HEAD")["build"]["recipe_commits"] == 0
    git(project.root, "switch", "-q", "main")
    project.commit()
    assert project.json("history", RALLY, "--since", "side")["build"]["changes"] == []


@slow
def test_a_copied_recipe_has_only_its_own_commits(project):
    copy = "org.example.tin_comet_copy"
    project.write(recipe(copy), project.read(recipe(RALLY)).replace(RALLY, copy))
    project.commit("2026-12-01")
    project.set_recipe(RALLY, notes="Reworded")
    project.commit("2026-12-02")
    build = project.json("history", copy)["build"]
    assert build["recipe_commits"] == 1
    [commit] = build["changes"]
    assert commit["changes"] == [{"item": "recipe", "change": "gained", "detail": ""}]
