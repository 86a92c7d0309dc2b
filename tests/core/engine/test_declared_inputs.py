"""Whole commands see a change in anything that the code is declared to depend on."""

import json
import shutil
import subprocess
import sys
import sysconfig

import pytest
from helpers import DEV, Project, links, recipe
from reading import ROOT

pytestmark = pytest.mark.slow

IMPORTS_EXTRA = """try:
    from extra import ON
except ImportError:
    ON = False
return Suggestion('x') if ON else None"""


def fires(project, env=None):
    project.run("eval", env=env)
    return "frame.probe" in project.game(DEV)["got"]["frame"]


def assert_same_as_head(project):
    diff = project.json("diff", "--split", "all")
    for key in ("players", "games", "recipes", "worse"):
        assert not diff[key], key
    assert not diff["added"]["games"]


def make_venv(project, *options):
    """Give the checkout an interpreter of its own, and return its folder of packages."""
    venv = project.root / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", *options, venv], check=True)
    return sysconfig.get_path("purelib", "venv", {"base": venv})


@pytest.mark.parametrize(
    ("test", "file"),
    [
        (f"({ROOT} / 'artifacts/libx.so').exists()", "artifacts/libx.so"),
        (f"os.path.isfile({ROOT} / 'artifacts/libx.so')", "artifacts/libx.so"),
        (f"len(os.listdir({ROOT} / 'artifacts')) > 2", "artifacts/libx.so"),
        (f"list({ROOT}.glob('artifacts/**/libx.so'))", "artifacts/deep/libx.so"),
    ],
    ids=["exists", "isfile", "listdir", "glob"],
)
def test_a_shipped_file_that_a_rule_looks_for(project, test, file):
    project.write("artifacts/other", "")
    project.add_rule(f"return Suggestion('x') if {test} else None")
    assert not fires(project)
    project.write(file, "")
    assert fires(project)
    assert not project.run("eval").ran
    project.commit()
    assert_same_as_head(project)
    (project.root / file).unlink()
    assert not fires(project)


def test_a_declared_variable(project):
    project.add_rule("return Suggestion('x') if os.environ.get('FRAMEPORT_SWITCH') else None")
    assert not fires(project)
    assert fires(project, env={"FRAMEPORT_SWITCH": "1"})
    assert not fires(project)


def test_a_package_that_is_installed(project):
    site = make_venv(project)
    project.add_rule(IMPORTS_EXTRA)
    assert not fires(project)
    project.write(f"{site}/extra/__init__.py", "ON = True")
    assert fires(project)


def test_a_package_that_is_installed_for_the_user(project, tmp_path):
    make_venv(project, "--system-site-packages")
    env = {"PYTHONUSERBASE": str(tmp_path / "user")}
    scheme = sysconfig.get_preferred_scheme("user")
    site = sysconfig.get_path("purelib", scheme, {"userbase": tmp_path / "user"})
    project.add_rule(IMPORTS_EXTRA)
    assert not fires(project, env)
    project.write(f"{site}/extra/__init__.py", "ON = True")
    assert fires(project, env)


def test_an_editable_package_that_is_installed_and_edited(project, tmp_path):
    site = make_venv(project)
    project.add_rule(IMPORTS_EXTRA)
    assert not fires(project)
    project.write(f"{site}/extra.pth", str(tmp_path / "work"))
    project.write("../work/extra/__init__.py", "ON = True")
    assert fires(project)
    project.write("../work/extra/__init__.py", "ON = False")
    assert not fires(project)


@links
def test_a_recipe_may_be_a_link(project):
    shutil.move(project.root / recipe(DEV), project.root / "shared.yaml")
    (project.root / recipe(DEV)).symlink_to("../../shared.yaml")
    project.commit()
    assert_same_as_head(project)


def test_an_ignored_file_is_no_part_of_a_commit(project):
    project.write(".gitignore", project.read(".gitignore") + "*.so\n")
    project.add_rule(f"return Suggestion('x') if ({ROOT} / 'artifacts/libx.so').exists() else None")
    project.commit()
    assert_same_as_head(project)
    project.write("artifacts/libx.so", "")
    assert fires(project)
    assert {change["patch"] for change in project.json("diff")["players"]} == {"frame.probe"}
    assert not project.json("diff", "--base", "HEAD~1", "--head", "HEAD")["players"]


def test_a_revisions_one_off_failure_is_not_remembered(project, tmp_path):
    # A file that the code writes is no input, so only the failure's kind can cause another try.
    project.add_rule(
        f"with open({str(tmp_path / 'once')!r}, 'a') as tally:\n"
        "    if 'checkouts' in __file__ and not tally.tell() and tally.write('x'):\n"
        "        raise MemoryError"
    )
    project.commit()
    project.add_rule("return None")  # or the work tree's answers would serve the commit
    for skipped in (1, 0):
        project.run("history", "--points", "2")
        assert len(project.report("history")["skipped"]) == skipped


def test_apk_analyses_outlast_a_rename_but_not_a_file_that_the_analyser_reads(project, tmp_path):
    project.write("artifacts/label", "one")
    read = "(Path(__file__).parents[3] / 'artifacts/label').read_text()"
    project.replace("src/frameport/analysis/detect.py", "apk.parent.name", read)
    project.run("snapshot", "out.json", "dumps")
    renamed = Project(project.root.rename(tmp_path / "renamed"))
    assert "analysing APKs" not in renamed.run("snapshot", "out.json", "dumps").stderr
    renamed.write("artifacts/label", "two")
    renamed.run("snapshot", "out.json", "dumps")
    assert json.loads(renamed.read("out.json"))[DEV]["analysis"]["label"] == "two"
