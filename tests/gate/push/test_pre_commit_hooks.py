"""The pre-commit hooks, run by pre-commit itself."""

import pytest
import yaml
from gating import add_remote, run_git
from helpers import DEV, Project, call, copy_clone, git, recipe, script

pytestmark = pytest.mark.slow


def test_the_hooks_stop_a_bad_commit_or_push_and_let_a_good_one_through(project, tmp_path):
    clone = copy_clone(tmp_path / "clone")
    git(clone, "init", "-q")
    Project(clone).commit()
    hooks = [{"id": "lint"}, {"id": "check"}, {"id": "check-push"}]
    used = {"repo": clone.as_uri(), "rev": git(clone, "rev-parse", "HEAD"), "hooks": hooks}
    project.write(".pre-commit-config.yaml", yaml.safe_dump({"repos": [used]}))
    project.commit()
    remote = add_remote(project)
    home = {"PRE_COMMIT_HOME": str(tmp_path / "home")}
    install = [script("pre-commit"), "install", "--install-hooks", "-tpre-commit", "-tpre-push"]
    call(install, project.root, env=home)

    def commit(code):
        return call(["git", "commit", "-am", "Edit"], project.root, code, home).stderr

    def push(refspec, code):
        return run_git(project.root, "push", "origin", refspec, code=code, env=home).said

    project.set_recipe(DEV, frame=["frame.unity_multipas"])
    assert "did you mean frame.unity_multipass?" in commit(code=1)
    project.set_recipe(DEV, frame=["frame.unity_multipass"])
    assert commit(code=0).count("Passed") == 2
    (project.root / recipe(DEV)).unlink()
    assert "no longer scored, as its recipe is gone" in commit(code=1)

    project.write(recipe("org.example.draft"), "package: [")
    assert push("main", code=0).count("Passed") == 1
    good = git(project.root, "rev-parse", "HEAD")
    git(project.root, "commit", "-qam", "Bad", "--no-verify")
    git(project.root, "commit", "-qm", "Good", "--no-verify", "--allow-empty")
    for name in ("main", "topic"):
        said = push(f"main:{name}", code=1)
        assert f"Check failed for {name}." in said
        assert "its recipe is gone" in said
    git(project.root, "tag", "early", "HEAD^")
    said = run_git(project.root, "push", "origin", "early", "main:other", code=1, env=home).said
    assert "its recipe is gone" in said
    assert git(remote, "for-each-ref", "--format=%(objectname)") == good
