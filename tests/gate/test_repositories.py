"""Repositories as people really have them: other line ends, sparse, filtered or shallow."""

import re

import pytest
from helpers import DEV, UNITY_RULES, Project, git, recipe, slow

pytestmark = slow  # each is a corner of real git

ROOT = "__import__('pathlib').Path(__file__).parents[4]"


def clone(project, *options):
    git(project.root.parent, "clone", "-q", *options, project.root.as_uri(), "clone")
    return Project(project.root.with_name("clone"))


def test_other_line_ends_are_no_change(project):
    project.write("limit.txt", "4\n")
    project.write("src/frameport/analysis/names.txt", "one\ntwo\n")
    project.replace(UNITY_RULES, ">= 4", f">= 2 * len(({ROOT} / 'limit.txt').read_bytes())")
    project.commit("2026-12-01")
    project.commit("2026-12-02")
    windows = clone(project, "-c", "core.autocrlf=true")
    assert b"\r\n" in (windows.root / recipe(DEV)).read_bytes()
    diff = windows.json("diff", "--split", "all")
    for key in ("players", "games", "recipes", "worse"):
        assert diff[key] == []
    assert diff["coverage"]["analyser"] == "same"
    assert diff["coverage"]["limits"] == []
    assert windows.json("check", "--head", "HEAD")["coverage"] == diff["coverage"]
    windows.write(recipe(DEV), (windows.root / recipe(DEV)).read_bytes().replace(b"Quiet", b"Loud"))
    assert [edited["package"] for edited in windows.json("diff")["recipes"]] == [DEV]
    windows.run("check", "--against", "HEAD")


@pytest.mark.parametrize("left_out", [recipe(DEV), "src/frameport/patches/frame/media.py"])
def test_a_sparse_checkout_is_named_and_its_commits_can_be_judged(project, left_out):
    # Until it has looked, git takes a copied file for edited, and leaves it in place.
    git(project.root, "status")
    git(project.root, "sparse-checkout", "set", "--no-cone", "/*", f"!/{left_out}")
    for command in (["diff"], ["check", "--against", "HEAD"]):
        done = project.run(*command, code=2)
        [problem] = [problem for problem in done.problems if "error: " in problem]
        assert "sparse" in problem
        assert left_out in problem
        assert not done.stdout
    project.run("check", "--head", "HEAD", "--against", "HEAD")


def test_a_sparse_checkout_with_all_that_is_compared_works(project):
    project.write("docs/guide.md", "")
    project.commit()
    expected = project.json("diff")
    git(project.root, "status")
    git(project.root, "sparse-checkout", "set", "src", "catalog", "artifacts")
    assert not (project.root / "docs").exists()
    assert project.json("diff") == expected
    git(project.root, "sparse-checkout", "set", "src", "catalog")
    without_binaries = project.json("diff")
    assert without_binaries["code"] == expected["code"]
    assert without_binaries["coverage"]["limits"] == [
        "the sparse checkout leaves out 1 file of artifacts/"
    ]


def test_a_shallow_clone_is_told_how_to_get_more(project):
    shallow = clone(project, "--depth", "1")
    for command in (
        ["check", "--against", "HEAD^1"],
        ["diff", "--base", "HEAD~2"],
        ["check", "--head", "HEAD"],
    ):
        [problem] = shallow.run(*command, code=2).problems
        assert "git fetch --unshallow" in problem
        assert "fetch-depth: 0" in problem


def test_an_unloadable_earlier_recipe_that_is_edited_as_a_patch_retires(project):
    text = re.sub(r"(?m)^notes:.*\n", "", project.read(recipe(DEV)))
    project.add_rule("return None", "retired")
    project.write(recipe(DEV), text + "notes: !!bool x\n")
    project.commit()
    project.write(recipe(DEV), text + "notes: Mended.\n")
    (project.root / "src/frameport/patches/frame/retired.py").unlink()
    for command in (["diff"], ["check", "--against", "HEAD"]):
        assert not project.run(*command).problems
