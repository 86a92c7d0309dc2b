"""What `diff` and `check` say of a change that no build shows. None of it fails."""

import pytest
from gating import commit
from helpers import DEV, HELD, MENDED_RULE, UNITY_RULES, WEAK_RULE, git

CORE = "src/frameport/patches/frame/core.py"
MEDIA = "src/frameport/patches/frame/media.py"
DETECT = "src/frameport/analysis/detect.py"
ARTIFACT = "artifacts/arm64-v8a/libadapter.so"
UNITY_PATCHES = [
    "frame.stable_android_id",
    "frame.unity_multipass",
    "frame.unity_no_msaa",
    "frame.unity_text_input",
]
NOTHING = {
    "updates": [],
    "to_try": [],
    "artifacts": [],
    "unexercised": [],
    "analysis_version_kept": False,
}


def break_shared_apply(project):
    project.replace(UNITY_RULES, "bytes(len(self.method))", "b''")


def declare(project, file, patch, lines):
    project.replace(
        file,
        f'    id = "{patch}"\n',
        f'    id = "{patch}"\n' + "".join(f"    {line}\n" for line in lines),
    )


def code(project):
    return project.json("check", "--against", "HEAD")["code"]


def test_a_shared_apply_names_its_patches_together_and_games_to_try(project):
    break_shared_apply(project)
    found = code(project)
    assert [update["patch"] for update in found["updates"]] == UNITY_PATCHES
    for update in found["updates"]:
        assert update["changed"] == [
            {"name": "apply", "file": UNITY_RULES, "line": 12, "removed": False}
        ]
        assert update["kept"] == update["packages"]
    assert len(found["to_try"]) == 5
    assert {patch for game in found["to_try"] for patch in game["patches"]} == set(UNITY_PATCHES)
    assert project.json("diff")["code"] == found
    first_line = project.run("diff").stdout.splitlines()[0]
    assert first_line.startswith(
        f"{', '.join(UNITY_PATCHES)}: `apply` changed (unity.py:12). 13 games have"
    )
    assert first_line.endswith("keep the old code.")


def test_a_binary_reaches_the_patch_that_names_it_and_the_games_to_try_vary(project):
    project.write(ARTIFACT, "Rebuilt.")
    project.write("artifacts/unnamed.so", "New.")
    found = code(project)
    [update] = found["updates"]
    assert (update["patch"], update["changed"][0]["file"]) == ("frame.adapter", ARTIFACT)
    assert found["artifacts"] == ["artifacts/unnamed.so"]
    assert all(game["analysed"] for game in found["to_try"])
    assert len({game["engine"] for game in found["to_try"]}) == 4


def test_comments_docstrings_and_layout_name_no_patch(project):
    project.replace(UNITY_RULES, "Each of these switches", "These switch")
    project.replace(UNITY_RULES, "        library = ", "        # A comment.\n        library  =  ")
    project.write(CORE, project.read(CORE).replace('"frame.adapter"', "'frame.adapter'"))
    assert code(project) == NOTHING


def test_the_hook_says_who_is_rebuilt_and_whom_a_pin_holds_back(project):
    declare(project, CORE, "frame.adapter", [f"package_revisions = {{{DEV!r}: 3}}"])
    commit(project)
    declare(project, CORE, "frame.adapter", ["revision = 2"])
    commit(project)
    [update] = project.json("check", "--head", "HEAD")["code"]["updates"]
    assert update["pinned"] == [DEV]
    assert {*update["rebuilt"], DEV} == set(update["packages"])
    text = project.run("check", "--head", "HEAD").text
    assert f"35 are offered a rebuild. package_revisions holds back {DEV}" in text


def test_a_revision_of_a_patch_that_acts_at_install_time_configures_its_games_again(project):
    declare(project, "src/frameport/patches/device.py", "device.hide_navbar", ["revision = 2"])
    [update] = code(project)["updates"]
    assert len(update["reconfigured"]) == 2
    assert not update["rebuilt"]
    assert "2 are configured again" in project.run("diff").text


def test_a_rule_edit_that_no_analysed_game_shows_is_named(project):
    project.replace(MEDIA, '"media_codec"', '"media_codek"')
    project.replace(UNITY_RULES, ">= 4", ">= 3")
    project.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    project.add_rule("return Suggestion('x') if a.abis == ['mips'] else None")
    edits = project.json("diff")["code"]["unexercised"]
    assert [(edit["patches"], edit["fires"], edit["analyses"]) for edit in edits] == [
        (["frame.hw_video_decode"], 0, 41),
        (["frame.probe"], 0, 41),
        (["frame.unity_no_msaa"], 3, 41),
    ]
    assert project.run("diff").text.count("nothing has exercised this edit") == 3


@pytest.mark.parametrize("is_raised", [False, True])
def test_an_analyser_that_changes_without_its_version_is_named(project, is_raised):
    project.replace(DETECT, "libs=libs,", "libs=libs[:],")
    if is_raised:
        project.replace(DETECT, "ANALYSIS_VERSION = ", "ANALYSIS_VERSION = 1 + ")
    assert code(project) == NOTHING | {"analysis_version_kept": not is_raised}


def test_history_names_each_commit_that_changed_the_code_of_a_games_patches(project):
    rally = "org.example.tin_comet_rally"  # has frame.adapter and frame.unity_no_msaa
    break_shared_apply(project)
    shared = commit(project)
    project.write(CORE, project.read(CORE) + "# A comment.\n")
    project.replace(UNITY_RULES, "DrawBothEyes", "OfAnotherPatch")
    commit(project)
    project.write(ARTIFACT, "Rebuilt.")
    binary = commit(project)
    git(project.root, "mv", UNITY_RULES, UNITY_RULES.replace("unity.py", "moved.py"))
    commit(project)

    def actions(*arguments):
        found = project.json("history", *arguments, "--points", "2")["actions"]
        return [(one["commit"], action["patches"]) for one in found for action in one["actions"]]

    assert actions(rally) == [(shared, ["frame.unity_no_msaa"]), (binary, ["frame.adapter"])]
    assert actions(rally, "--since", shared) == [(binary, ["frame.adapter"])]
    assert actions("frame.unity_no_msaa") == [(shared, ["frame.unity_no_msaa"])]
    assert "`apply` changed (unity.py:12)" in project.run("history", rally, "--points", "2").text


def test_release_notes_group_by_change_and_name_no_game_without_a_recipe(project):
    git(project.root, "tag", "v0.4.0")
    break_shared_apply(project)
    declare(project, CORE, "frame.adapter", ["revision = 2"])
    notes = project.json("diff", "--release")["release"]
    text = project.reports()["diff.md"].decode()
    private = [game for game in notes["games"] if game["package"] not in notes["titles"]]
    assert private
    assert not [game for game in private if game["title"] in text or game["package"] in text]
    bullets = [line for line in text.splitlines() if "updated" in line]
    assert len(bullets) == 2
    assert "frame.adapter updated: 34 games are offered a rebuild" in bullets[0]
    assert "24 more" in bullets[0]
    assert "unity.py:12" in bullets[1]


def test_explain_shows_a_patchs_revision_its_pins_and_its_games(project):
    declare(project, CORE, "frame.adapter", ["revision = 2", f"package_revisions = {{{DEV!r}: 3}}"])
    found = project.json("explain", "frame.adapter")["in_builds"]
    assert (found["revision"], found["pins"], found["games"]) == (2, {DEV: 3}, 36)
    assert HELD not in [game["package"] for game in found["named"]]
    assert (
        f"Revision: 2. Pinned: {DEV} at 3. In the build of 36 games"
        in project.run("explain", "frame.adapter").text
    )
