"""A change answers only for what it does: an earlier crash or warning fails nothing, and hides nothing."""

import pytest
from gating import commit, failing, rescale
from helpers import DEV, MERGE, RALLY, git, recipe

LATER = [["--against", "HEAD"], ["--head", "HEAD"]]


def check(project, side, code=0):
    if "--head" in side:
        commit(project)
    return project.json("check", *side, "--split", "all", code=code)


@pytest.mark.parametrize("side", LATER)
def test_an_old_crash_and_an_old_warning_are_named_and_fail_nothing(project, side):
    project.set_recipe(RALLY, frame=["frame.typo"])
    project.write(recipe("org.example.broken"), "package: [")
    commit(project)
    (project.root / recipe("org.example.broken")).unlink()
    project.replace(MERGE, '"""A recipe,', '# Every line moves.\n"""A recipe,')
    project.write(recipe(RALLY), "# And every line of the recipe.\n" + project.read(recipe(RALLY)))
    result = check(project, side)
    assert [(one["type"], one["allowed"]) for one in result["worse"]] == [("old crash", True)]
    assert (result["lint_warnings"], result["old_lint_warnings"]) == (0, 1)
    text = project.run("check", *side).text
    assert (
        "- no failure: the engine raises for 1 game, as before" in text
        and "lint has 1 warning, as before" in text
    )


@pytest.mark.parametrize("side", LATER)
def test_another_cause_or_another_file_is_new(project, side):
    project.set_recipe(RALLY, frame=["frame.typo"])
    commit(project)
    project.set_recipe(RALLY, frame=["frame.other_typo"])
    project.set_recipe(DEV, frame=["frame.typo"])
    result = check(project, side, code=1)
    assert [one["type"] for one in result["worse"]] == ["crash", "crash"] and result[
        "lint_warnings"
    ] == 2


def test_a_baseline_still_fails_on_an_old_crash(project):
    project.set_recipe(RALLY, frame=["frame.typo"])
    project.run("accept")
    result = project.json("check", code=1)
    assert failing(result) and result["lint_warnings"] == 1


@pytest.mark.parametrize("fault", ["origin: user", "frame_remove: 3", "title: ["])
def test_a_mended_recipe_is_compared_with_its_last_build(project, fault):
    whole = project.read(recipe(RALLY))
    project.write(recipe(RALLY), f"{whole}{fault}\n")
    commit(project)
    rescale(project, updated="2026-12-01")
    commit(project)
    project.write(recipe(RALLY), whole)
    assert "compared with an ancestor's build" in check(project, LATER[0])["coverage"]["text"]
    assert "1 game is rid of a crash or a warning" in project.run("diff").text
    project.set_recipe(RALLY, frame=[])
    assert failing(check(project, LATER[0], code=1)) == {
        ("edit with no trailer", "frame.unity_no_msaa")
    }


def test_the_fix_for_a_crash_in_the_code_hides_no_harm_by_the_code(project):
    project.replace(MERGE, "entry.use_alt", "entry.usealt")
    commit(project)
    git(project.root, "checkout", "HEAD~1", "--", MERGE)
    project.replace(MERGE, " + entry.frame + ", " + ")
    assert ("build changed by code", "frame.unity_no_msaa") in failing(
        check(project, LATER[0], code=1)
    )


def test_a_trailer_counts_for_a_game_that_was_broken_at_the_time(project):
    whole = project.read(recipe(RALLY))
    project.set_recipe(RALLY, frame=["frame.typo"])
    commit(project)
    project.replace("src/frameport/patches/settings.py", '"scale": 1.0', '"scale": 0.8')
    commit(project, "Edit", "Eval-Allow: adapter.scale")
    project.write(recipe(RALLY), whole)
    assert [one["item"] for one in check(project, LATER[0])["worse"]] == ["adapter.scale"]


def test_a_recipe_that_never_had_a_build_is_said_so(project):
    project.set_recipe("org.example.new", frame=["frame.typo"])
    commit(project)
    project.set_recipe("org.example.new", frame=[])
    assert "no earlier build to compare for 1 game" in check(project, LATER[0])["coverage"]["text"]
