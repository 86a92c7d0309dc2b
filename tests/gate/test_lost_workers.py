"""A lost worker or a shortage gets one more try. Then the exit code is 2, with no verdict."""

import pytest
from gating import add_remote, commit, delete, failing, install_hook, rescale, run_git
from helpers import MERGE, git, slow

INIT = "src/frameport/__init__.py"
ACCIDENTS = {
    "killed": "os._exit(9)",
    "no file handles": "raise OSError(24, 'Too many open files')",
    "no memory": "raise MemoryError",
}


def unlucky(project, accident, times, indent=""):
    """Made-up code that has an accident as often as a file outside the checkout has bytes."""
    counter = project.root.with_name("accidents")
    project.write(counter, "x" * times)
    lines = [
        "import os",
        f"with open(os.open({str(counter)!r}, os.O_RDWR | os.O_CREAT), 'r+') as file:",
        "    left = len(file.read())",
        "    file.truncate(max(0, left - 1))",
        "if left:",
        f"    {ACCIDENTS[accident]}",
    ]
    return "".join(f"{indent}{line}\n" for line in lines)


@pytest.mark.parametrize(
    "accident",
    ["killed", pytest.param("no file handles", marks=slow), pytest.param("no memory", marks=slow)],
)
def test_an_accident_on_the_earlier_side_never_brings_in_an_ancestor(project, accident):
    whole = project.read(INIT)
    project.set_recipe("org.example.precious")
    project.write(INIT, whole + unlucky(project, accident, 3))
    commit(project)
    project.write(INIT, whole)
    delete(project, "org.example.precious")  # the ancestor never had it
    done = project.run("check", "--against", "HEAD", code=2)
    assert not done.stdout
    assert "ancestor" not in done.stderr
    assert failing(project.json("check", "--against", "HEAD", code=1)) == {("recipe deleted", "")}


@slow
@pytest.mark.parametrize("accident", ACCIDENTS)
def test_an_accident_in_the_release_never_skips_it(project, accident):
    whole = project.read(INIT)
    project.write(INIT, whole + unlucky(project, accident, 3))
    commit(project)
    git(project.root, "tag", "v9.0.0")
    project.write(INIT, whole)
    commit(project)
    rescale(project, verified={"date": "2026-01-01"})
    project.run("check", "--against", "HEAD", "--allow", "frame.launcher", code=2)
    result = project.json("check", "--against", "HEAD", code=1)
    assert ("release misses the edit", "adapter.scale") in failing(result)


@slow
def test_a_shortage_during_a_merge_is_no_crash(project):
    start = '    pc = a.package.startswith("rift.")\n'
    project.replace(MERGE, start, start + unlucky(project, "no file handles", 10_000, "    "))
    assert "Too many open files" in project.run("check", "--against", "HEAD", code=2).stderr
    project.write("../accidents", "x")
    assert not project.json("check", "--against", "HEAD")["worse"]


@slow
def test_the_hook_says_how_to_get_past_an_accident(project):
    add_remote(project, "main")
    install_hook(project, "pre-push", 'check --push "$@"')
    project.write(INIT, project.read(INIT) + unlucky(project, "killed", 2))
    commit(project)
    assert "git push --no-verify" in run_git(project.root, "push", code=1).said
    assert "Check passed" in run_git(project.root, "push").said
