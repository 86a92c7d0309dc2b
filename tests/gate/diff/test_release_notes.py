"""`diff --release`."""

import subprocess

from helpers import HELD, RALLY, SETTINGS_RULES, git, recipe

WAITING = (
    "org.example.clockwork_picnic",
    "org.example.dune_sled_diaries",
    "org.example.moth_post_office",
)


def prepare(project):
    """Since v0.3.0: three recipes that it cannot use, and one that it can."""
    patch = project.run("fit-report", "stable_android_id", "--diff").stdout
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=project.root, check=True)
    project.set_recipe(RALLY, frame=[], updated="2026-11-20")
    project.commit()


def games(project, *arguments):
    return {
        game["package"]: game
        for game in project.json("diff", "--release", *arguments)["release"]["games"]
    }


def items(differences):
    return [(one["item"], one["change"]) for one in differences]


def test_what_arrives_is_apart_from_what_is_live_and_only_that_is_rebuilt(project):
    prepare(project)
    found = games(project)
    assert items(found[RALLY]["live"]) == [("frame.unity_no_msaa", "lost")]
    assert not found[RALLY]["arrives"] and not found[RALLY]["rebuild"]
    for package in WAITING:
        assert items(found[package]["arrives"]) == [("frame.stable_android_id", "gained")]
        assert found[package]["waited"] and found[package]["rebuild"] and not found[package]["live"]
    text = project.doit("diff", "release=1").text
    assert text.startswith("Changes since v0.3.0") and "F1" not in text
    assert (
        "- frame.stable_android_id gained: Clockwork Picnic, Dune Sled Diaries, Moth Post Office"
        in text
    )
    notes = project.reports()["diff.md"].decode()
    assert (
        notes.index("## Arrives")
        < notes.index("## Will be offered")
        < notes.index("## Live already")
    )
    assert "- frame.unity_no_msaa lost: Tin Comet Rally" in notes.partition("## Live already")[2]
    assert project.json("diff")["release"] is None


def test_a_change_of_the_code_arrives_for_every_game_by_title_even_beside_a_live_edit(project):
    prepare(project)
    project.replace(SETTINGS_RULES, '"scale": 1.0', '"scale": 0.8')
    (project.root / recipe("org.example.crossword_volcano")).unlink()
    found = games(project)
    assert (
        items(found[HELD]["arrives"])
        == items(found[RALLY]["arrives"])
        == [("adapter.scale", "changed")]
    )
    assert found[RALLY]["live"] and items(found["org.example.crossword_volcano"]["arrives"]) == [
        ("recipe", "lost")
    ]
    text = project.run("diff", "--release").text
    assert "adapter.scale changed" in text
    assert "may get more than is listed: Crossword Volcano" in text
    assert "with uncommitted edits" in text
    assert len(project.run("diff", "--release", "--brief").stdout) < 10_000


def test_it_compares_with_the_newest_release_before_the_later_side(project):
    def tag(*arguments):
        return project.json("diff", "--release", *arguments)["release"]["tag"]

    prepare(project)
    before = games(project)
    git(project.root, "tag", "-a", "-m", "Release", "v0.4.0")
    git(project.root, "tag", "v0.5.0rc1", "HEAD~")
    assert tag() == "v0.3.0" and games(project) == before
    assert tag("--head", "v0.3.0") == "v0.2.0"
    project.commit()
    assert tag() == "v0.4.0" and not games(project)
    assert (
        "no earlier release" in project.run("diff", "--release", "--head", "v0.1.0", code=2).stderr
    )
    assert (
        "release chooses the base"
        in project.run("diff", "--release", "--base", "HEAD", code=2).stderr
    )


def test_an_edit_is_not_called_live_if_the_release_cannot_be_handed_it(project):
    catalog = "src/frameport/recommend/catalog.py"
    project.write(catalog, project.read(catalog).replace("REMOTE", "FAR").replace("remote", "far"))
    project.commit()
    git(project.root, "tag", "v0.4.0")
    project.set_recipe(RALLY, frame=[])
    project.commit()
    [game] = games(project).values()
    assert game["may_be_live"] and game["arrives"] and not game["live"]
    assert "may be live already" in project.run("diff", "--release").text


def test_a_reason_that_recipes_share_is_printed_once(project):
    prepare(project)
    text = project.run("diff", "--base", "HEAD~").text
    assert text.count("frame.stable_android_id is unknown") == 1 and text.count("as above") == 2


def test_uncommitted_edits_come_after_a_tag_on_head_and_a_new_sketch_only_gains_its_recipe(project):
    git(project.root, "tag", "v0.4.0")
    project.set_recipe("org.example.new", status="works", engine="Unity")
    notes = project.json("diff", "--release")["release"]
    [game] = notes["games"]
    assert (
        notes["tag"] == "v0.4.0"
        and items(game["live"]) == [("recipe", "gained")]
        and not game["rebuild"]
    )
