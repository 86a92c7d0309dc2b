"""A crash or a warning that the earlier side has too fails nothing, and hides nothing."""

import pytest
from gating import commit, failing, rescale
from helpers import DEV, MERGE, RALLY, SETTINGS_RULES, git, recipe, slow

WORK_TREE = ("--against", "HEAD")
COMMIT = ("--head", "HEAD")


def check(project, later=WORK_TREE, code=0):
    """Judge the edits, as they are or as a commit."""
    if later == COMMIT:
        commit(project)
    return project.json("check", *later, "--split", "all", code=code)


@pytest.mark.parametrize("later", [WORK_TREE, pytest.param(COMMIT, marks=slow)])
def test_an_old_crash_and_an_old_warning_are_named_and_fail_nothing(project, later):
    project.set_recipe(RALLY, frame=["frame.typo"])
    project.write(recipe("org.example.broken"), "package: [")
    commit(project)
    (project.root / recipe("org.example.broken")).unlink()
    project.replace(MERGE, '"""A recipe,', '# Every line moves.\n"""A recipe,')
    project.write(recipe(RALLY), "# And every line of the recipe.\n" + project.read(recipe(RALLY)))
    result = check(project, later)
    assert [(one["type"], one["allowed"]) for one in result["worse"]] == [("old crash", True)]
    assert result["lint_warnings"] == 0
    assert result["old_lint_warnings"] == 1


@slow
@pytest.mark.parametrize("later", [WORK_TREE, COMMIT])
def test_another_cause_or_another_file_is_new(project, later):
    project.set_recipe(RALLY, frame=["frame.typo"])
    commit(project)
    project.set_recipe(RALLY, frame=["frame.other_typo"])
    project.set_recipe(DEV, frame=["frame.typo"])
    result = check(project, later, code=1)
    assert [one["type"] for one in result["worse"]] == ["crash", "crash"]
    assert result["lint_warnings"] == 2


@slow
def test_a_baseline_still_fails_on_an_old_crash(project):
    project.set_recipe(RALLY, frame=["frame.typo"])
    project.run("accept")
    result = project.json("check", code=1)
    assert [finding_type for finding_type, _ in failing(result)] == ["crash"]
    assert result["lint_warnings"] == 1


@slow
@pytest.mark.parametrize("fault", ["origin: user", "frame_remove: 3", "title: ["])
def test_a_mended_recipe_is_compared_with_its_last_build(project, fault):
    whole = project.read(recipe(RALLY))
    project.write(recipe(RALLY), f"{whole}{fault}\n")
    commit(project)
    rescale(project, updated="2026-12-01")
    commit(project)
    project.write(recipe(RALLY), whole)
    assert "compared with an ancestor's build" in check(project)["coverage"]["text"]
    assert project.json("diff")["builds"]["mended"] == 1
    project.set_recipe(RALLY, frame=[])
    assert failing(check(project, code=1)) == {("edit with no trailer", "frame.unity_no_msaa")}


@slow
@pytest.mark.parametrize("culprit", ["engine", "recipe"])
def test_the_end_of_a_crash_hides_no_finding_of_a_recipe(project, culprit):
    if culprit == "engine":
        project.replace(MERGE, "entry.use_alt", "entry.usealt")
    else:
        project.set_recipe(RALLY, frame=["frame.unity_no_msaa", "frame.typo"])
    commit(project)
    git(project.root, "checkout", "HEAD~1", "--", ".")
    check(project)
    project.set_recipe(RALLY, frame=[], adapter={"refresh_rate": 72})
    found = failing(check(project, code=1))
    assert ("edit with no trailer", "frame.unity_no_msaa") in found
    assert ("edit with no trailer", "adapter.refresh_rate") in found


@slow
def test_the_fix_for_a_crash_in_the_code_hides_no_finding_of_the_code(project):
    project.replace(MERGE, "entry.use_alt", "entry.usealt")
    commit(project)
    git(project.root, "checkout", "HEAD~1", "--", MERGE)
    project.replace(MERGE, " + entry.frame + ", " + ")
    assert ("build changed by code", "frame.unity_no_msaa") in failing(check(project, code=1))


@slow
def test_a_trailer_counts_for_a_game_that_was_broken_at_the_time(project):
    whole = project.read(recipe(RALLY))
    project.set_recipe(RALLY, frame=["frame.typo"])
    commit(project)
    project.replace(SETTINGS_RULES, '"scale": 1.0', '"scale": 0.8')
    commit(project, "Edit", "Eval-Allow: adapter.scale")
    project.write(recipe(RALLY), whole)
    assert [one["item"] for one in check(project)["worse"]] == ["adapter.scale"]


@slow
def test_a_recipe_that_never_had_a_build_is_said_so(project):
    project.set_recipe("org.example.new", frame=["frame.typo"])
    commit(project)
    project.set_recipe("org.example.new", frame=[])
    assert "no earlier build to compare for 1 game" in check(project)["coverage"]["text"]
