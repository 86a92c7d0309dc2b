"""`fit-report`, end to end."""

import json
import subprocess
from collections import Counter

import pytest
import yaml
from helpers import DEV, HELD, git, recipe, script, slow, tree
from made_up_results import edited

from frameport_eval.fit.candidates import all_candidates
from frameport_eval.fit.model import ADDABLE

VELVET = "org.example.velvet_avalanche"


def apply(folder, diff):
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=diff, cwd=folder, check=True)


def printed_diff(project, *arguments, folder="."):
    """As bytes, since line ends count."""
    command = [script("frameport-eval"), "fit-report", *arguments, "--diff"]
    done = subprocess.run(command, cwd=project.root / folder, capture_output=True, check=True)
    return done.stdout


def diff_and_problems(project, *arguments):
    done = project.run("fit-report", *arguments, "--diff", "--format", "json")
    answer = json.loads(done.stdout)
    return answer["result"]["diff"], {problem["code"]: problem for problem in answer["problems"]}


def test_a_patchs_name_narrows_the_report_and_leaves_the_files_whole(project):
    result = project.json("fit-report", "unity_text_input", "--out", "../one.md")
    assert result["actions_by_patch"] == {"frame.unity_text_input": 3}
    assert list(result["totals_by_patch"]) == ["frame.unity_text_input"]
    assert len(result["games"]) == 39
    assert "For Attic Astronomer, Clockwork Picnic, Velvet Avalanche." in project.read("../one.md")
    assert "Quiet Orchard" in project.read("../one.md")
    assert "stable" not in project.read("../one.md")
    assert project.report("fit-report")["action_count"] == 8


def test_any_game_can_be_named_even_in_the_holdout(project):
    done = project.doit("fit-report", "name=velvet")
    assert VELVET in done.text
    assert "conflicts with" in done.text  # the engine's own warning
    assert [game["package"] for game in project.json("fit-report", HELD)["games"]] == [HELD]
    assert "no game or patch is called" in project.run("fit-report", "nonsense", code=2).stderr


def test_a_patch_whose_rule_reads_a_fact_that_no_analysis_has_says_so(project):
    result = project.json("fit-report", "hw_video", "--out", "../one.md")
    [lacking] = result["lacking"]
    assert result["candidate_count"] == 0
    assert lacking["fact"] == "extra.media_codec"
    assert lacking["everywhere"]
    assert "Its rule fires on none" in project.read("../one.md")
    assert "which no analysis has" in project.read("../one.md")


def test_a_default_patch_says_why_it_has_no_candidate(project):
    assert "on by default" in project.run("fit-report", "frame.adapter").text


def test_a_name_in_the_settings_file_narrows_nothing(project):
    project.write("frameport-eval.toml", project.read("frameport-eval.toml") + "name = 'velvet'\n")
    assert project.json("fit-report")["action_count"] == 8


def test_the_diff_of_a_game_has_an_older_patch_too_and_no_other_recipe(project):
    diff, problems = diff_and_problems(project, "orchard")
    assert "not-newer" in problems
    apply(project.root, diff.encode())
    assert git(project.root, "diff", "--name-only") == recipe(DEV)


@slow
def test_the_diff_keeps_line_ends_writes_nothing_and_passes_the_gate(project):
    project.write(recipe(VELVET), project.read(recipe(VELVET)).replace("\n", "\r\n"))
    before = tree(project.root / "catalog")
    diff = printed_diff(project, folder="src")
    assert tree(project.root / "catalog") == before
    assert b"hopscotch" not in diff  # it is unsupported
    assert DEV.encode() not in diff  # its candidate is older than its recipe
    apply(project.root, diff)
    velvet = (project.root / recipe(VELVET)).read_bytes()
    assert velvet.count(b"\n") == velvet.count(b"\r\n")
    frame = ["frame.unity_no_msaa", "frame.unity_text_input"]  # multipass would conflict
    assert yaml.safe_load(velvet)["frame"] == frame
    assert yaml.safe_load(velvet)["device"] == ["device.text_input_window"]

    done = project.run("fit-report", "--diff")
    assert not done.stdout
    assert not done.on_example
    assert "leaves out frame.unity_multipass, since the engine would then warn" in done.stderr
    assert project.json("check", "--against", "HEAD")["worse"] == []
    nothing_left = project.run("fit-report", "unity_text_input", "--diff")
    assert "no candidate needs action" in nothing_left.stderr


def test_the_diff_of_a_patch_has_what_needs_action_and_warns_of_what_it_lacks(project):
    project.write(recipe(VELVET), project.read(recipe(VELVET)) + "...\n")
    diff, problems = diff_and_problems(project, "unity_text_input")
    assert problems["no-edit"]["file"].endswith(f"{VELVET}.yaml")
    assert "not-newer" not in problems
    assert VELVET not in diff
    assert DEV not in diff
    assert diff.count("diff --git") == 2


def add_first_candidates(project, report):
    """Make the edits of each game's first addable candidate. Returns the patches, by package."""
    added = {}
    for game in report["games"]:
        addable = [candidate for candidate in game["candidates"] if candidate["need"] in ADDABLE]
        if not addable:
            continue
        candidate = addable[0]
        assert candidate["edits"], (game["package"], candidate)
        name = recipe(game["package"])
        project.write(name, edited(project.read(name), candidate["edits"]))
        added[game["package"]] = {candidate["patch"], *candidate["requires"]}
    return added


def restyle_recipes(project):
    """Give half of the recipes inline lists, and the others indented ones."""
    paths = sorted(project.root.glob("catalog/games/*.yaml"))
    for path in paths[::2]:
        content = yaml.safe_load(project.read(path))
        project.write(path, yaml.safe_dump(content, default_flow_style=None))
    for path in paths[1::2]:
        project.write(path, project.read(path).replace("\n- ", "\n  - "))


@slow
@pytest.mark.parametrize("restyled", [False, True])
def test_every_offered_line_gives_a_reference_recipe_that_builds_with_the_patch(standin, restyled):
    if restyled:
        restyle_recipes(standin)
    total = 0
    report = standin.json("fit-report")
    while added := add_first_candidates(standin, report):
        done = standin.run("fit-report", "--format", "json")
        assert not done.problems
        report = json.loads(done.stdout)["result"]
        standin.run("report", "--points", "0")
        stories = json.loads((standin.cache / "_steps" / "stories.json").read_bytes())
        builds = {story["package"]: story["build"] for story in stories}
        for package, patches in added.items():
            assert builds[package]["has_recipe"], package
            assert patches <= builds[package]["patches"].keys(), package
        total += len(added)
    assert total == 71


@slow
def test_the_needs_of_the_reference_catalog(standin):
    report = standin.json("fit-report")
    needs = Counter(candidate["need"] for candidate in all_candidates(report["games"]))
    assert needs == {"action": 37, "older": 28, "undated": 6, "anyway": 62, "unsupported": 5}
    assert report["actions_by_patch"]["frame.stable_android_id"] == 27
    assert "frame.meta_permissions" not in report["actions_by_patch"]
    [demeo] = [game for game in report["games"] if game["title"] == "Demeo"]
    candidates = {candidate["patch"]: candidate for candidate in demeo["candidates"]}
    permissions = candidates["frame.meta_permissions"]
    assert permissions["in_build"]
    assert not permissions["edits"]
    assert not permissions["inherited"]


@slow
def test_the_diff_of_the_reference_catalog_applies(standin):
    apply(standin.root, printed_diff(standin))
    assert standin.json("fit-report")["action_count"] == 0


@slow
def test_explain_counts_the_same_recipes_as_the_report(standin):
    patch = "frame.stable_android_id"
    story = standin.json("explain", patch)
    candidates = all_candidates(standin.json("fit-report", patch)["games"])
    newer = [candidate for candidate in candidates if candidate["newer_patch"]]
    assert story["fits_elsewhere"] > 0
    assert len(story["fits"]) + story["fits_elsewhere"] == len(newer)
