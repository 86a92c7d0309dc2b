"""`fit-report NAME` and `fit-report --diff`."""

import json
import subprocess

import pytest
import yaml
from helpers import DEV, HELD, git, recipe, script, tree

from frameport_eval.fit.edits import edits_to_add, unified_diff

VELVET = "org.example.velvet_avalanche"


def apply(folder, patch):
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=folder, check=True)


def printed_diff(project, *arguments, folder="."):
    """As bytes, since line ends count."""
    command = [script("frameport-eval"), "fit-report", *arguments, "--diff"]
    return subprocess.run(
        command, cwd=project.root / folder, capture_output=True, check=True
    ).stdout


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a: 1\n", "a: 1\nframe:\n- x\n- y\n"),
        ("a: 1", "a: 1\nframe:\n- x\n- y"),
        (
            "frame:\r\n  - a  # why\r\n\r\nb: 1\r\n",
            "frame:\r\n  - a  # why\r\n  - x\r\n  - y\r\n\r\nb: 1\r\n",
        ),
        ("\ufeffframe: [a] # \u00e9\r\nb: 1", "\ufeffframe: [a, x, y] # \u00e9\r\nb: 1"),
        ("b: 1\r\nframe:\n- a\n\n\n", "b: 1\r\nframe:\n- a\r\n- x\r\n- y\n\n\n"),
        ("b: 1\rframe:\r- a\r", "b: 1\rframe:\r- a\r- x\r- y\r"),
    ],
)
def test_a_diff_keeps_the_files_layout_comments_and_line_ends(tmp_path, before, after):
    data = before.encode()
    (tmp_path / "a.yaml").write_bytes(data)
    apply(
        tmp_path, unified_diff("a.yaml", data, edits_to_add(data, {"frame": ["x", "y"]})).encode()
    )
    assert (tmp_path / "a.yaml").read_bytes() == after.encode()


@pytest.mark.parametrize("earlier", ["", "device:\n- a\n", "details: |+\n  abc\n\n"])
@pytest.mark.parametrize(
    "last",
    ["|\n  abc", ">\n  abc", "|-\n  abc", "|+\n  abc\n\n\n", ">+\r\n  abc\r\n\r\n"],
)
def test_a_diff_leaves_a_block_scalar_at_the_end_as_it_was(tmp_path, earlier, last):
    data = f"title: A\n{earlier}notes: {last}".encode()
    (tmp_path / "a.yaml").write_bytes(data)
    edits = edits_to_add(data, {"device": ["d"], "frame": ["x"]})
    apply(tmp_path, unified_diff("a.yaml", data, edits).encode())
    before = yaml.safe_load(data)
    lists = {"device": [*before.get("device", []), "d"], "frame": ["x"]}
    assert yaml.safe_load((tmp_path / "a.yaml").read_bytes()) == before | lists


def test_a_name_narrows_the_report_and_leaves_the_files_whole(project):
    text = project.run("fit-report", "unity_text_input", "--out", "../one.md").text
    assert "3 candidates need action, in 3 of 39 analysed recipes." in text
    assert "For Attic Astronomer, Clockwork Picnic, Velvet Avalanche." in text
    assert "stable_android_id" not in text
    assert (
        "Unsupported, so no action - frame.unity_text_input: The game may ask for typed text. For Hundred"
        in text
    )
    assert "Quiet Orchard" in project.read("../one.md") and "stable" not in project.read(
        "../one.md"
    )
    assert project.report("fit-report")["action_count"] == 8
    assert [
        game["package"] for game in project.json("fit-report", "velvet avalanche")["games"]
    ] == [VELVET]
    assert "conflicts with" in project.doit("fit-report", "name=velvet").text
    assert project.json("fit-report", HELD)["games"]
    assert "It has no analysis" in project.run("fit-report", "crossword").text
    assert "It has no recipe" in project.run("fit-report", "birdhouse").text
    assert "no game or patch is called" in project.run("fit-report", "nonsense", code=2).stderr


def test_a_patch_whose_rule_reads_a_fact_that_no_analysis_has_says_so(project):
    result = project.json("fit-report", "hw_video")
    [lacking] = result["lacking"]
    assert result["candidate_count"] == 0
    assert (lacking["fact"], lacking["everywhere"]) == ("extra.media_codec", True)
    assert "extra.media_codec, which no analysis has" in project.run("fit-report", "hw_video").text


@pytest.mark.parametrize(
    ("name", "why"),
    [("frame.adapter", "on by default"), ("foveation", "on none"), ("no_msaa", "mentions it")],
)
def test_a_patch_with_no_candidate_says_why(project, name, why):
    assert why in project.run("fit-report", name).text


def test_a_name_in_the_settings_file_narrows_nothing(project):
    project.write("frameport-eval.toml", project.read("frameport-eval.toml") + "name = 'velvet'\n")
    assert project.json("fit-report")["action_count"] == 8


def test_the_diff_merges_edits_writes_nothing_and_leaves_no_action(project):
    project.write(recipe(VELVET), project.read(recipe(VELVET)).replace("\n", "\r\n"))
    before = tree(project.root / "catalog")
    patch = printed_diff(project, folder="src")
    assert tree(project.root / "catalog") == before and b"hopscotch" not in patch
    apply(project.root, patch)
    velvet = (project.root / recipe(VELVET)).read_bytes()
    assert velvet.count(b"\n") == velvet.count(b"\r\n")
    assert yaml.safe_load(velvet)["frame"] == [
        "frame.unity_no_msaa",
        "frame.unity_multipass",
        "frame.unity_text_input",
    ]
    assert yaml.safe_load(velvet)["device"] == ["device.text_input_window"]
    done = project.run("fit-report", "--diff")
    assert not done.stdout and not done.on_example and "no candidate needs action" in done.stderr


@pytest.mark.parametrize(
    ("name", "is_edited"),
    [([], False), (["unity_text_input"], False), ([DEV], True)],
)
def test_an_older_patch_is_in_the_diff_only_if_the_game_is_named(project, name, is_edited):
    answer = json.loads(project.run("fit-report", *name, "--diff", "--format", "json").stdout)
    assert (recipe(DEV) in answer["result"]["diff"]) == is_edited
    assert ("not-newer" in [problem["code"] for problem in answer["problems"]]) == is_edited


def test_explain_does_not_say_that_a_patch_fits_a_game_that_it_calls_wrong(project):
    story = project.json("explain", "unity_text_input")
    fits = [game["title"] for game in story["fits"]]
    assert story["outcomes"]["wrong"] == 5
    assert fits == ["Attic Astronomer", "Clockwork Picnic", "Velvet Avalanche"]


def test_the_diff_of_one_name_holds_only_its_edits_and_warns_of_those_it_lacks(project):
    apply(project.root, printed_diff(project, "orchard"))
    assert git(project.root, "diff", "--name-only") == recipe(DEV)
    project.write(recipe(VELVET), project.read(recipe(VELVET)) + "...\n")
    done = project.run("fit-report", "unity_text_input", "--diff", "--format", "json")
    answer = json.loads(done.stdout)
    [warning] = (one for one in answer["problems"] if one["code"] == "no-edit")
    assert warning["file"].endswith(f"{VELVET}.yaml") and VELVET not in answer["result"]["diff"]
    assert answer["result"]["diff"].count("diff --git") == 2


@pytest.mark.slow
def test_the_diff_of_the_reference_catalog_applies(standin):
    apply(standin.root, printed_diff(standin))
    assert standin.json("fit-report")["action_count"] == 0


@pytest.mark.slow
def test_explain_says_why_it_counts_fewer_recipes_than_the_report(standin):
    patch = "frame.stable_android_id"
    story = standin.json("explain", patch)
    games = standin.json("fit-report", patch)["games"]
    newer = [one for game in games for one in game["candidates"] if one["newer_patch"]]
    assert len(story["fits"]) + story["fits_elsewhere"] == len(newer)
    assert (
        f"{story['fits_elsewhere']} more outside the dev split"
        in standin.run("explain", patch).text
    )
