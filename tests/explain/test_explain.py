"""`explain`, end to end."""

import json

import pytest
from helpers import DEV, ENGINE, HELD, RALLY, UNITY_RULES, WEAK_RULE, slow

UNANALYSED = "org.example.crossword_volcano"


def cases(story, outcome):
    """The games of a patch that have this outcome and are not scored apart, by title."""
    found = {}
    for group in story["groups"]:
        if group["outcome"] == outcome and not group["apart"]:
            found |= {case["title"]: case for case in group["cases"]}
    return found


def test_a_game_has_each_decision_with_its_outcome_date_and_reason(project):
    story = json.loads(project.doit("explain", "name=velvet", "format=json").stdout)["result"]
    assert story["package"] == "org.example.velvet_avalanche"
    assert story["verified"] == "2026-09-12"
    decisions = {decision["decision"]: decision for decision in story["decisions"]}
    for name, outcome, introduced, reason in (
        ("adapter.haptic_fix", "inherited", "2026-10-08", "A long rumble"),
        ("device.text_input_window", "wrong", "2026-09-01", "Required by"),
        ("frame.unity_no_msaa", "right", "2026-09-08", "Multisampling"),
        ("frame.unity_multipass", "newer", "2026-10-22", "Drawing both eyes"),
    ):
        assert decisions[name]["outcome"] == outcome
        assert decisions[name]["introduced"] == introduced
        assert decisions[name]["reason"].startswith(reason)


def test_a_patch_has_its_rule_its_games_and_the_facts_that_it_read(project):
    story = project.json("explain", "unreal_audio")
    source = project.read("src/frameport/patches/frame/media.py").splitlines()
    assert story["rule"]["file"].endswith("media.py")
    assert story["rule"]["line"] == source.index("class UnrealAudio(Patch):") + 4
    assert story["outcomes"]["missed"] == 2
    assert story["outcomes"]["right"] == 2
    facts = cases(story, "missed")["Cathedral of Bees"]["facts"]
    assert facts == {"engine": "Unreal", "extra.unreal_version": "4.27"}
    assert [game["title"] for game in story["fits"]] == ["Submarine Bakery"]
    assert story["unanalysed"] == 1
    assert "Canyon Courier" not in json.dumps(story)  # it is in the holdout


def test_a_weak_rule_has_evals_counts_and_the_fact_that_it_should_read(project):
    printed = project.run("explain", "unity_text_input", "--brief").stdout
    assert len(printed) < 10_000
    story = json.loads(printed)["result"]
    dated = project.report("eval-dev")["headline_dated"]
    assert story["games"] == dated["games"]
    assert story["outcomes"]["wrong"] == dated["per_patch"]["frame.unity_text_input"]["fp"]
    best = [contrast["facts"][0] for contrast in story["contrasts"]]
    assert [telling["fact"] for telling in best] == ["extra.text_fields is set"] * 2
    assert [telling["first"] for telling in best] == [[5, 5], [5, 5]]
    assert [telling["second"] for telling in best] == [[0, 19], [0, 5]]
    assert all(telling["beats_chance"] for telling in best)


def test_a_holdout_game_is_refused_in_one_line(project):
    [line] = project.run("explain", "snail mail", code=2).stderr.splitlines()
    assert "is in the holdout" in line
    assert HELD not in line


def test_with_no_snapshot_a_game_is_built_on_a_sketch(project):
    project.write("frameport-eval.toml", "")
    project.set_recipe("org.example.new", engine="Unity", adapter={"scale": 50})
    story = project.json("explain", "org.example.new")
    assert story["build"] is None
    assert story["facts"] is None
    assert story["sketch"]["analysis"]["engine"] == "Unity"
    assert story["sketch"]["build"]["patches"]["adapter.scale"] == {"value": 50}
    assert story["sketch"]["reasons"]["adapter.scale"] == "The recipe sets it."


@slow
def test_with_no_snapshot_a_patch_has_the_recipes_as_evidence(project):
    project.write("frameport-eval.toml", "")
    story = project.json("explain", "unreal_audio")
    assert story["analyses"] == 0
    recipes = [project.read(path) for path in project.root.glob("catalog/games/*.yaml")]
    unreal = [text for text in recipes if "engine: Unreal" in text]
    listing = [text for text in unreal if "frame.unreal_audio" in text]
    evidence = story["unanalysed_by_engine"][0]
    assert evidence["engine"] == "Unreal"
    assert evidence["recipes"] == len(unreal)
    assert evidence["listing"] == len(listing)


@slow
def test_the_split_and_verbose_reach_the_screen(project):
    text = project.run("explain", "unreal_audio", "--split", "all", "--verbose").text
    assert "Canyon Courier" in text
    assert "games This version" in text  # the reason of the right games


@slow
def test_a_fact_that_the_snapshot_lacks_comes_with_new_analyses(project):
    [lacking] = project.json("explain", "frame.hw_video_decode")["lacking"]
    assert lacking["fact"] == "extra.media_codec"
    assert lacking["everywhere"]
    assert project.json("explain", "porch")["lacking"] == ["extra.media_codec"]
    fresh = project.json("explain", "frame.hw_video_decode", "--dumps", "dumps", "--split", "all")
    assert fresh["outcomes"]["right"] == 2
    assert all(case["facts"]["extra.media_codec"] for case in cases(fresh, "right").values())
    assert not any(fact["everywhere"] for fact in fresh["lacking"])


@slow
def test_reads_are_traced_through_lists_properties_and_an_empty_extra(project):
    assert "libOVRPlugin.so in libs = yes" in project.run("explain", "haptic").text

    def empty_each_extra(rows):
        for row in rows.values():
            row["analysis"]["extra"] = {}

    project.change_rows(empty_each_extra)
    reads = '(a.extra or {}).get("multiview") or "x" in a.extra or a.only_32bit'
    project.replace(UNITY_RULES, 'a.extra.get("multiview")', reads)
    story = project.json("explain", "multipass")
    lacking = [fact["fact"] for fact in story["lacking"] if fact["everywhere"]]
    assert lacking == ["extra.multiview", "extra.x"]
    facts = cases(story, "neither wanted nor got")["Quiet Orchard"]["facts"]
    assert facts["armeabi-v7a in abis"] is False


@slow
@pytest.mark.parametrize(
    ("name", "has_rule", "picked"),
    [("foveation", False, False), ("text_input_window", False, True), ("hw_video", True, False)],
)
def test_the_engine_tells_a_patch_that_has_no_rule(project, name, has_rule, picked):
    story = project.json("explain", name)
    assert story["has_rule"] == has_rule
    assert story["picked"] == picked


@slow
def test_a_recipe_that_crashes_the_engine_or_is_skipped_still_has_a_story(project):
    project.set_recipe(DEV, frame=["frame.nothing"])
    assert project.json("explain", DEV)["build"]["crash"].startswith("KeyError: 'frame.nothing'")
    project.set_recipe(DEV, origin="user")
    assert not project.json("explain", DEV)["build"]["has_recipe"]


@slow
def test_a_recipe_lists_the_patch_that_one_of_its_keys_switches_on(project):
    catalog = "src/frameport/recommend/catalog.py"
    field_patches = "FIELD_PATCHES = {'shared_folder': 'device.foveation'}\n"
    project.write(catalog, project.read(catalog) + field_patches)
    project.set_recipe("org.example.sets_it", engine="Made-up", shared_folder={"folder": "Movies"})
    project.set_recipe("org.example.leaves_it", engine="Made-up", shared_folder={})
    engines = project.json("explain", "device.foveation")["unanalysed_by_engine"]
    listed_by = [{"package": "org.example.sets_it", "title": "org.example.sets_it"}]
    assert {"engine": "Made-up", "recipes": 2, "listing": 1, "listed_by": listed_by} in engines


@slow
def test_a_fact_that_the_analysers_source_names_is_not_misspelt(project):
    project.replace(UNITY_RULES, WEAK_RULE, '        if a.extra.get("text_feilds"):\n')
    [lacking] = project.json("explain", "frame.unity_text_input")["lacking"]
    assert lacking["nearest"] == "extra.text_fields"
    game = project.json("explain", "org.example.paper_lantern_harbor")
    assert game["misspelt"] == {"extra.text_feilds": "extra.text_fields"}
    project.write("src/frameport/analysis/newer.py", "FACT = 'text_feilds'\n")
    [lacking] = project.json("explain", "frame.unity_text_input")["lacking"]
    assert lacking["nearest"] is None
    assert lacking["everywhere"]


@pytest.mark.parametrize("game", [RALLY, pytest.param(UNANALYSED, marks=slow)])
def test_head_gives_the_build_at_a_commit(project, game):
    project.set_recipe(game, adapter={"scale": 0.7})
    project.commit()
    project.set_recipe(game, adapter={"scale": 0.9})
    head = project.json("explain", game, "--head", "HEAD")["head"]
    assert head["build"]["patches"]["adapter.scale"] == {"value": 0.7}
    assert head["build"]["settings"]["scale"] == 0.7
    assert head["since"] == [
        {"item": "adapter.scale", "change": "changed", "detail": "from 0.7 to 0.9"}
    ]


@slow
@pytest.mark.parametrize("game", [RALLY, UNANALYSED])
def test_head_takes_the_recipe_of_that_commit_and_of_no_later_one(project, game):
    project.set_recipe(game, adapter={"scale": 0.7})
    project.commit()
    project.set_recipe(game, adapter={"scale": 0.9})
    head = project.json("explain", game, "--head", "HEAD~")["head"]
    assert head["subject"] == "Keep the device id stable"
    assert "adapter.scale" not in head["build"]["patches"]
    assert {"item": "adapter.scale", "change": "gained", "detail": "0.9"} in head["since"]


@slow
def test_head_says_why_it_cannot_show_a_commit(project):
    def refusal(name, revision):
        return project.run("explain", name, "--head", revision, code=2).stderr

    engine = project.read(ENGINE)
    project.write(ENGINE, "def (")
    project.commit()
    project.write(ENGINE, engine)
    assert f"cannot build it: {ENGINE}:1" in refusal(RALLY, "HEAD")
    assert "knows no revision" in refusal(RALLY, "nonsense")
    assert "not a patch" in refusal("frame.unity_no_msaa", "HEAD")
