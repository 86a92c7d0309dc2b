"""A revert passes `check` only as far as it really undoes a commit."""

import pytest
from gating import commit, drop_haptic_fix, failing
from helpers import git, recipe, slow

pytestmark = slow  # each needs real commits, and builds of them


def test_a_revert_passes_if_the_builds_return_to_what_they_were(project):
    drop_haptic_fix(project)
    past_the_hook = commit(project)
    readme = commit(project, "Say more")
    git(project.root, "revert", "--no-edit", past_the_hook)
    result = project.json("check", "--head", "HEAD")
    assert result["worse"]
    assert not failing(result)

    drop_haptic_fix(project)  # its builds are as before that commit too, but not by undoing it
    commit(project, "Revert", f"This reverts commit {readme}.")
    assert failing(project.json("check", "--head", "HEAD", code=1))


@pytest.mark.parametrize("committed", [True, False])
def test_a_revert_of_a_merge_is_compared_with_the_parent_that_it_keeps(project, committed):
    git(project.root, "branch", "topic")
    drop_haptic_fix(project)
    commit(project)
    git(project.root, "switch", "-q", "topic")
    project.set_recipe("org.example.new")
    commit(project)
    git(project.root, "switch", "-q", "main")
    git(project.root, "merge", "-q", "--no-edit", "topic")
    merge = git(project.root, "rev-parse", "HEAD")
    git(project.root, "revert", "-m2", "--no-edit" if committed else "--no-commit", "HEAD")
    assert project.json("check", "--against", merge)["worse"]
    (project.root / recipe("org.example.new")).unlink()  # the other parent brought this
    assert failing(project.json("check", "--against", merge, code=1)) == {("recipe deleted", "")}
