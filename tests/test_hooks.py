"""The pre-commit hooks, run by pre-commit itself."""

import pytest
import yaml
from helpers import DEV, Project, call, copy_clone, git, recipe, script

pytestmark = pytest.mark.slow


def test_the_hooks_stop_a_bad_commit_and_let_a_good_one_through(project, tmp_path):
    clone = copy_clone(tmp_path / "clone")
    git(clone, "init", "-q")
    Project(clone).commit()
    used = {"repo": clone.as_uri(), "rev": git(clone, "rev-parse", "HEAD"), "hooks": [{"id": "lint"}, {"id": "check"}]}
    project.write(".pre-commit-config.yaml", yaml.safe_dump({"repos": [used]}))
    project.commit()
    home = {"PRE_COMMIT_HOME": str(tmp_path / "home")}
    call([script("pre-commit"), "install", "--install-hooks"], project.root, env=home)

    def commit(code):
        return call(["git", "commit", "-am", "Edit"], project.root, code, home).stderr

    project.set_recipe(DEV, frame=["frame.unity_multipas"])
    assert "did you mean frame.unity_multipass?" in commit(code=1)
    project.set_recipe(DEV, frame=["frame.unity_multipass"])
    assert commit(code=0).count("Passed") == 2
    (project.root / recipe(DEV)).unlink()
    assert "no longer scored, as its recipe is gone" in commit(code=1)
