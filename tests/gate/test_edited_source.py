"""What real edits of the example's patches reach, as the commands report it."""

from gating import commit
from helpers import DEV, HELD, MENDED_RULE, RALLY, UNITY_RULES, WEAK_RULE, git, slow

CORE = "src/frameport/patches/frame/core.py"
MEDIA = "src/frameport/patches/frame/media.py"
DEVICE = "src/frameport/patches/device.py"
DETECT = "src/frameport/analysis/detect.py"
ARTIFACT = "artifacts/arm64-v8a/libadapter.so"
SKETCHED = "org.example.crossword_volcano"  # lists frame.unity_text_input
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


def declare(project, file, patch, line):
    """Add a line to a patch's class."""
    project.replace(file, f'    id = "{patch}"\n', f'    id = "{patch}"\n    {line}\n')


def code(project):
    return project.json("check", "--against", "HEAD")["code"]


def test_a_shared_apply_and_a_binary_reach_their_patches(project):
    break_shared_apply(project)
    project.write(ARTIFACT, "Rebuilt.")
    project.write("artifacts/unnamed.so", "New.")
    found = code(project)
    adapter, *unity = found["updates"]
    assert (adapter["patch"], adapter["changed"][0]["file"]) == ("frame.adapter", ARTIFACT)
    assert found["artifacts"] == ["artifacts/unnamed.so"]
    assert [update["patch"] for update in unity] == UNITY_PATCHES
    apply = {"name": "apply", "file": UNITY_RULES, "line": 12, "removed": False}
    for update in unity:
        assert update["changed"] == [apply]
        assert update["kept"] == update["packages"]
    assert project.run("diff").stdout.startswith(f"frame.adapter: {ARTIFACT} changed.")


def test_frameports_own_fingerprints_decide_who_is_rebuilt_or_configured_again(project):
    declare(project, UNITY_RULES, "frame.unity_text_input", "revision = 2")
    declare(project, DEVICE, "device.text_input_window", "revision = 2")  # it acts at install time
    declare(project, DEVICE, "device.hide_navbar", "revision = 2")  # as this does
    project.set_recipe(RALLY, adapter={"refresh_rate": 120}, lepton_env={"A": "1"})
    diff = project.json("diff", "--split", "all")
    [cause] = diff["rebuild_causes"]
    assert cause["cause"] == "frame.unity_text_input: revision 1 to 2"
    assert cause["sketches"] == [SKETCHED]
    assert RALLY not in cause["packages"]
    navbar = diff["code"]["updates"][0]
    assert navbar["patch"] == "device.hide_navbar"
    assert len(navbar["reconfigured"]) == 2
    assert navbar["rebuilt"] == []


@slow
def test_comments_docstrings_and_layout_name_no_patch(project):
    project.replace(UNITY_RULES, "Each of these switches", "These switch")
    project.replace(UNITY_RULES, "        library = ", "        # A comment.\n        library  =  ")
    project.write(CORE, project.read(CORE).replace('"frame.adapter"', "'frame.adapter'"))
    assert code(project) == NOTHING


@slow
def test_a_pin_holds_a_new_revision_back_from_its_game(project):
    declare(project, CORE, "frame.adapter", f"package_revisions = {{{DEV!r}: 3}}")
    commit(project)
    declare(project, CORE, "frame.adapter", "revision = 2")
    commit(project)
    [update] = project.json("check", "--head", "HEAD")["code"]["updates"]
    assert update["pinned"] == [DEV]
    assert {*update["rebuilt"], DEV} == set(update["packages"])
    assert f"package_revisions holds back {DEV}" in project.run("check", "--head", "HEAD").text


@slow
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


@slow
def test_an_edited_analyser_is_not_measured_and_is_named_until_its_version_rises(project):
    project.replace(DETECT, "libs=libs,", "libs=libs[:],")
    result = project.json("check", "--against", "HEAD")
    assert result["coverage"]["analyser"] == "not measured"
    assert result["code"] == NOTHING | {"analysis_version_kept": True}
    project.replace(DETECT, "ANALYSIS_VERSION = ", "ANALYSIS_VERSION = 1 + ")
    assert code(project) == NOTHING


@slow
def test_history_names_each_commit_that_changed_the_code_of_a_games_patches(project):
    def actions(*arguments):
        found = []
        for point in project.json("history", *arguments, "--points", "2")["actions"]:
            found += [(point["commit"], action["patches"]) for action in point["actions"]]
        return found

    break_shared_apply(project)
    shared = commit(project)
    project.write(CORE, project.read(CORE) + "# A comment.\n")
    project.replace(UNITY_RULES, "DrawBothEyes", "OfAnotherPatch")
    commit(project)
    project.write(ARTIFACT, "Rebuilt.")
    binary = commit(project)
    git(project.root, "mv", UNITY_RULES, UNITY_RULES.replace("unity.py", "moved.py"))
    commit(project)

    assert actions(RALLY) == [(shared, ["frame.unity_no_msaa"]), (binary, ["frame.adapter"])]
    assert actions(RALLY, "--since", shared) == [(binary, ["frame.adapter"])]
    assert actions("frame.unity_no_msaa") == [(shared, ["frame.unity_no_msaa"])]
    assert "`apply` changed (unity.py:12)" in project.run("history", RALLY, "--points", "2").text


@slow
def test_explain_shows_a_patchs_revision_its_pins_and_its_games(project):
    declare(project, CORE, "frame.adapter", "revision = 2")
    declare(project, CORE, "frame.adapter", f"package_revisions = {{{DEV!r}: 3}}")
    found = project.json("explain", "frame.adapter")["in_builds"]
    assert (found["revision"], found["pins"], found["games"]) == (2, {DEV: 3}, 36)
    assert HELD not in [game["package"] for game in found["named"]]
    text = project.run("explain", "frame.adapter").text
    assert f"Revision: 2. Pinned: {DEV} at 3. In the build of 36 games" in text


@slow
def test_line_ends_that_git_converts_change_no_artifact(project):
    git(project.root, "config", "core.autocrlf", "true")
    assert code(project) == NOTHING


def commits_named(project, patch):
    return [point["commit"] for point in project.json("history", patch)["actions"]]


@slow
def test_history_sees_a_value_of_the_instance_and_not_its_title(project):
    setup = 'def __init__(self): self.tag = "one"; self.title = "Old words"; self.libs = {"a"}'
    declare(project, CORE, "frame.launcher", setup)
    set_up = commit(project)
    project.replace(CORE, '"one"', '"two"')
    changed = commit(project)
    project.replace(CORE, "Old words", "New words")
    commit(project)
    assert commits_named(project, "frame.launcher")[-2:] == [set_up, changed]


@slow
def test_history_passes_over_a_syntax_error_that_is_taken_back(project):
    before = commits_named(project, "frame.adapter")
    project.write(CORE, project.read(CORE) + "(")
    commit(project)
    git(project.root, "revert", "--no-edit", "HEAD")
    assert commits_named(project, "frame.adapter") == before
