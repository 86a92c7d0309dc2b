"""`explain`."""

import re

import pytest
import yaml
from helpers import DEV, HELD, UNITY_RULES, WEAK_RULE


def test_a_game_shows_each_decision_with_its_class_reason_and_dates(project):
    text = project.doit("explain", "name=velvet").text
    for part in (
        "Velvet Avalanche (org.example.velvet_avalanche)",
        "Recipe verified: 2026-09-12",
        "Decision Recipe Rules Class",
        "adapter.haptic_fix - 1 inherited 2026-10-08 A long rumble",
        "device.text_input_window - yes wrong 2026-09-01 Required by",
        "frame.unity_no_msaa yes yes right 2026-09-08 Multisampling",
        "frame.unity_multipass - yes newer than the recipe 2026-10-22",
    ):
        assert part in text
    assert (
        "missed 2026-10-17 The rule does not fire. The analysis lacks extra.media_codec"
        in project.run("explain", "porch").text
    )


def test_a_patch_shows_its_rule_its_games_and_the_facts_that_it_read(project):
    text = project.run("explain", "unreal_audio").text
    line = (
        project.read("src/frameport/patches/frame/media.py")
        .splitlines()
        .index("class UnrealAudio(Patch):")
        + 4
    )
    assert f"media.py:{line} " in text
    assert "Missed: 2 games The rule does not fire." in text
    assert "Cathedral of Bees facts read: engine = Unreal, extra.unreal_version = 4.27" in text
    assert "It would fit 1 recipe: Submarine Bakery. 1 recipe lists it but has no analysis." in text
    assert "Right: 2 games Newer than the recipe" in text
    verbose = project.run("explain", "unreal_audio", "--verbose").text
    assert (
        verbose.count("facts read") > text.count("facts read")
        and "Right: 2 games This version" in verbose
    )
    assert "Canyon Courier" not in verbose
    assert "Canyon Courier" in project.run("explain", "unreal_audio", "--split", "all").text
    assert "libOVRPlugin.so in libs = yes" in project.run("explain", "haptic").text


def test_a_rule_that_reads_a_fact_no_analysis_has_is_not_called_bad(project):
    text = project.run("explain", "frame.hw_video_decode").text
    assert "It never fires" in text and "It reads extra.media_codec, which no analysis has" in text
    fresh = project.run(
        "explain", "frame.hw_video_decode", "--dumps", "dumps", "--split", "all", "--verbose"
    ).text
    assert (
        "Right: 2 games" in fresh
        and "extra.media_codec = yes" in fresh
        and "no analysis has" not in fresh
    )


def test_reads_are_traced_through_properties_and_an_empty_extra(project):
    project.change_rows(lambda rows: [row["analysis"].update(extra={}) for row in rows.values()])
    project.replace(
        UNITY_RULES,
        'a.extra.get("multiview")',
        '(a.extra or {}).get("multiview") or "x" in a.extra or a.only_32bit',
    )
    text = project.run("explain", "multipass", "--verbose").text
    assert (
        "It reads extra.multiview, which no analysis has" in text and "extra.x is missing" in text
    )
    assert "armeabi-v7a in abis = no" in text


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("EMBER CLIMB", "(org.example.ember_climb)"),
        ("remove:frame.adapter", "On by default"),
        ("device.files:kiln.cfg", "It fires on"),
        ("lemon", "it has no recipe"),
        ("crossword", "it has no analysis"),
        ("frame.adapter", "On by default"),
    ],
)
def test_other_names(project, name, said):
    assert said in project.run("explain", name).text


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("text_input", "choose from device.text_input_window, frame.unity_text_input"),
        ("quiet orchid", "did you mean org.example.quiet_orchard"),
        ("haptik_fix", "did you mean adapter.haptic_fix"),
        ("snail mail", "is in the holdout"),
        ("snail mail expres5", "no game or patch"),
    ],
)
def test_an_unclear_name_gets_suggestions_but_no_holdout_game(project, name, said):
    [line] = project.run("explain", name, code=2).stderr.splitlines()
    assert said in line and HELD not in line


def test_a_rare_fact_is_not_taken_for_a_missing_one(project):
    project.change_rows(lambda rows: rows[HELD]["analysis"]["extra"].update(media_codec=True))
    text = project.run("explain", "hw_video").text
    assert "which 27 analyses lack" in text and "no analysis has" not in text


def test_a_patchs_counts_are_those_of_eval(project):
    project.run("eval")
    wrong = project.report("eval-dev")["headline_dated"]["per_patch"]["frame.unity_text_input"][
        "fp"
    ]
    text = project.run("explain", "frame.unity_text_input").text
    assert "of 29 dev games" in text and f"Wrong: {wrong} games" in text
    assert "Wrong (unsupported, so scored apart): 1 game" in text
    assert "Missed (runtime, so scored apart)" in project.run("explain", "refresh_rate").text
    assert "They inherit it, so none needs it added" in project.run("explain", "haptic").text


def test_a_game_shows_its_build_or_why_it_has_none(project):
    before, _, build = project.run("explain", "iron meadow").text.partition("What players get")
    assert (
        "Its recipe foveation: fixed foveation_radius: 0.5 adapter.scale: 0.8 Notes: Smooth only with"
        in before
    )
    assert (
        "Status issues; overport yes, as_is no, use_alt no." in build
        and "adapter.scale 0.8 The recipe sets it." in build
    )
    project.set_recipe(DEV, frame=["frame.nothing"])
    assert "the engine raises KeyError: 'frame.nothing'" in project.run("explain", DEV).text
    project.set_recipe(DEV, origin="user")
    assert "FramePort skips its recipe" in project.run("explain", DEV).text


def test_a_patch_with_no_rule_says_where_it_comes_from(project):
    assert re.search(
        "It has no rule: .* So it can only come from recipes",
        project.run("explain", "foveation").text,
    )
    assert re.search(
        "It has no rule: .* So the engine adds it", project.run("explain", "text_input_window").text
    )
    assert "It has no rule" not in project.run("explain", "hw_video").text


def test_games_with_the_same_facts_share_a_row(project):
    text = project.run("explain", "frame.unity_text_input").text
    assert (
        "Kitchen Table Giants, Quiet Orchard, Teacup Regatta, Tin Comet Rally, Umbrella Fencing facts read"
        in text
    )


@pytest.mark.parametrize("width", [60, 100, 200])
def test_reasons_use_the_terminals_width(project, width):
    project.add_rule("return Suggestion('word ' * 80)")
    lines = project.run("explain", DEV, env={"COLUMNS": str(width)}).stdout.splitlines()
    assert (
        width - 6 <= max(len(line) for line in lines if line.lstrip().startswith("word")) <= width
    )


def test_with_no_snapshot_a_game_is_built_on_a_sketch_and_a_patch_has_the_recipes_as_evidence(
    project,
):
    project.write("frameport-eval.toml", "")
    project.set_recipe(
        "org.example.new", engine="Unity", adapter={"scale": 50}, tested_version="1.10"
    )
    text = project.run("explain", "org.example.new").text
    recipe, _, build = text.partition("Its build on a sketch This is not the real game's build.")
    assert (
        "adapter.scale: 50" in recipe
        and "Game version unknown; the recipe's tested_version is 1.10." in recipe
    )
    assert "(engine Unity)" in build and "adapter.scale 50 The recipe sets it." in build
    assert "What players get" not in text
    story = project.json("explain", "org.example.new")
    assert story["build"] is story["facts"] is None
    assert story["sketch"]["build"]["patches"]["adapter.scale"] == {"value": 50}

    text = project.run("explain", "unreal_audio").text
    assert (
        "There are no analyses, so no rule was run" in text
        and "fires" not in text
        and "would fit" not in text
    )
    recipes = [
        yaml.safe_load(path.read_bytes()) for path in project.root.glob("catalog/games/*.yaml")
    ]
    unreal = [one for one in recipes if one.get("engine") == "Unreal"]
    listing = sorted(one["title"] for one in unreal if "frame.unreal_audio" in one.get("frame", ()))
    assert f"Unreal: {len(listing)} of {len(unreal)}: {', '.join(listing)} Unity: 0 of " in text


def test_a_recipe_lists_the_patch_that_one_of_its_keys_switches_on(project):
    catalog = "src/frameport/recommend/catalog.py"
    project.write(
        catalog, project.read(catalog) + "FIELD_PATCHES = {'shared_folder': 'device.foveation'}\n"
    )
    project.set_recipe("org.example.sets_it", engine="Made-up", shared_folder={"folder": "Movies"})
    project.set_recipe("org.example.leaves_it", engine="Made-up", shared_folder={})
    engines = project.json("explain", "device.foveation")["unanalysed_by_engine"]
    listed_by = [{"package": "org.example.sets_it", "title": "org.example.sets_it"}]
    assert {"engine": "Made-up", "recipes": 2, "listing": 1, "listed_by": listed_by} in engines


def test_a_misspelt_fact_gets_the_nearest_name_unless_the_analyser_knows_it(project):
    project.replace(UNITY_RULES, WEAK_RULE, '        if a.extra.get("text_feilds"):\n')
    text = project.run("explain", "frame.unity_text_input").text
    assert (
        "extra.text_feilds, which no analysis has: did you mean extra.text_fields?" in text
        and "again" not in text
    )
    assert (
        "did the rule mean extra.text_fields?"
        in project.run("explain", "org.example.paper_lantern_harbor").text
    )
    project.write("src/frameport/analysis/newer.py", "FACT = 'text_feilds'\n")
    text = project.run("explain", "frame.unity_text_input").text
    assert "analyse the games again" in text and "did you mean" not in text
