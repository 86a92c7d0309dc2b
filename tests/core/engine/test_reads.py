"""Whatever the checkout's code looks at is an input: for the working tree, for APKs and for past revisions."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
from helpers import DEV, Project, git, links, recipe
from reading import READERS, limit_read_by, set_limit

ROOT = "__import__('pathlib').Path(__file__).parents[4]"
DATES = "patch-intro-dates.json"


def fires(project, *arguments, env=None):
    project.run("eval", *arguments, env=env)
    return "frame.probe" in project.game(DEV)["got"]["frame"]


def assert_clean(project):
    diff = project.json("diff", "--split", "all")
    assert not (diff["players"] or diff["games"] or diff["recipes"] or diff["added"]["games"] or diff["worse"]), diff


@pytest.mark.parametrize(
    ("test", "file"),
    [
        (f"({ROOT} / 'artifacts/libx.so').exists()", "artifacts/libx.so"),
        (f"os.path.isfile({ROOT} / 'artifacts/libx.so')", "artifacts/libx.so"),
        (f"len(os.listdir({ROOT} / 'artifacts')) > 1", "artifacts/libx.so"),
        (f"list({ROOT}.glob('artifacts/**/*.so'))", "artifacts/deep/libx.so"),
        (
            f"__import__('importlib.machinery').machinery.PathFinder.find_spec('mine', [str({ROOT} / 'scripts')])",
            "scripts/mine.py",
        ),
        (f"({ROOT} / '../beside/flag').exists()", "../beside/flag"),
    ],
    ids=["exists", "isfile", "listdir", "glob", "module", "beside"],
)
@pytest.mark.slow
def test_a_file_that_a_rule_looks_for(project, test, file):
    project.write("artifacts/other", ""), project.write("scripts/other.py", ""), project.write("../beside/other", "")
    project.add_rule(f"return Suggestion('x') if {test} else None")
    assert not fires(project)
    project.write(file, "")
    assert fires(project) and not project.run("eval").ran
    project.commit()
    assert_clean(project)
    (project.root / file).unlink()
    assert not fires(project)


@pytest.mark.parametrize("way", READERS)
def test_a_limit_that_a_rule_reads_in_any_way(project, way):
    project.add_rule(f"return Suggestion('x') if {limit_read_by(way)} == 2 else None")
    for limit in (2, 1):
        env = set_limit(project, limit)
        assert fires(project, env=env) == (limit == 2)


def test_a_module_from_scripts_and_a_variable(project):
    project.add_rule(
        f"import sys; sys.path.append(str({ROOT} / 'scripts')); import mine\n"
        "return Suggestion('x') if mine.ON or os.environ.get('MY_SWITCH') else None"
    )
    for on in (True, False):
        project.write("scripts/mine.py", f"ON = {on}")
        assert fires(project) == on
    assert fires(project, env={"MY_SWITCH": "1"}) and not fires(project)


@pytest.mark.parametrize("place", ["site", "editable", "user"])
@pytest.mark.slow
def test_a_package_that_is_installed_or_edited(project, tmp_path, place):
    options = ["--system-site-packages"] if place == "user" else []
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", *options, project.root / ".venv"], check=True)
    env = {"PYTHONUSERBASE": str(tmp_path / "user")}
    site = sysconfig.get_path("purelib", "venv", {"base": project.root / ".venv"})
    if place == "user":
        site = sysconfig.get_path("purelib", sysconfig.get_preferred_scheme("user"), {"userbase": tmp_path / "user"})
    project.add_rule(
        "try:\n    from extra import ON\nexcept ImportError:\n    ON = False\nreturn Suggestion('x') if ON else None"
    )
    assert not fires(project, env=env)
    if place == "editable":
        project.write(f"{site}/extra.pth", str(tmp_path / "work"))
    project.write(f"{tmp_path / 'work' if place == 'editable' else site}/extra/__init__.py", "ON = True")
    assert fires(project, env=env)
    if place == "editable":
        project.write("../work/extra/__init__.py", "ON = False")
        assert not fires(project, env=env)


@links
def test_a_clean_tree_never_differs_from_head(project):
    project.write(".gitignore", project.read(".gitignore") + "built/\n")
    project.write("built/libx.so", "")
    project.add_rule(f"return Suggestion('x') if ({ROOT} / 'built/libx.so').exists() else None")
    for package, target in ((DEV, "shared.yaml"), ("org.example.porch_cinema", "../outside.yaml")):
        shutil.move(project.root / recipe(package), project.root / target)
        (project.root / recipe(package)).symlink_to(f"../../{target}")
    project.commit()
    assert_clean(project)
    (project.root / "built/libx.so").unlink()
    project.replace("../outside.yaml", "status: ", "as_is: true\nstatus: ")
    assert not git(project.root, "status", "--porcelain")
    assert_clean(project)


@links
@pytest.mark.parametrize("ignored", ["built/libx.so", "built/arm64/libx.so"])
@pytest.mark.slow
def test_an_ignored_folder_that_appears_later_reaches_past_revisions(project, ignored):
    project.write(".gitignore", project.read(".gitignore") + "built/\n")
    project.add_rule(f"return Suggestion('x') if ({ROOT} / '{ignored}').exists() else None")
    project.commit()
    assert_clean(project)
    project.write(ignored, "")
    assert fires(project)
    assert_clean(project)


@links
def test_an_ignored_file_brings_its_folder_into_a_revision_that_lacked_it(project):
    project.write(".gitignore", project.read(".gitignore") + "*.so\n")
    project.add_rule(f"return Suggestion('x') if ({ROOT} / 'vendor').exists() else None")
    project.commit()
    project.write("vendor/README", "")
    project.commit()
    project.results("diff", "base=HEAD~1")
    project.write("vendor/libx.so", "")
    assert project.results("diff", "base=HEAD~1") == project.fresh_results("diff", "base=HEAD~1")


def test_a_revisions_one_off_failure_is_not_remembered(project, tmp_path):
    once = tmp_path / "once"
    # A write makes a file no input, so only the failure's kind can tell that the revision deserves another try.
    project.add_rule(
        f"with open({str(once)!r}, 'a') as tally:\n"
        "    if '-export-' in __file__ and not tally.tell() and tally.write('x'):\n        raise MemoryError"
    )
    project.commit()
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


def test_a_squash_merge_corrects_our_own_date_but_not_the_users(project):
    project.run("eval")
    git(project.root, "checkout", "-qb", "side")
    project.add_rule("return None")
    project.commit("2026-11-10")
    project.replace(DATES, "2026-09-19", "2026-09-20")
    project.run("eval")
    assert json.loads(project.read(DATES))["frame.probe"] == "2026-11-10"
    git(project.root, "checkout", "-q", "main"), git(project.root, "merge", "-q", "--squash", "side")
    project.commit("2026-12-05")
    assert "frame.unity_text_input is dated 2026-09-20 here, but 2026-09-19" in project.run("eval").stderr
    dates = json.loads(project.read(DATES))
    assert (dates["frame.probe"], dates["frame.unity_text_input"]) == ("2026-12-05", "2026-09-20")


def test_a_copy_of_the_example_leaves_no_made_up_dates_beside_another_snapshot(project, tmp_path):
    project.write("../real/analyses.json", project.read("analyses.json"))
    project.run("eval", "--snapshot", "../real/analyses.json")
    assert os.listdir(tmp_path / "real") == ["analyses.json"]


@pytest.mark.parametrize("test", ["entry.stat().st_size > 1", "entry.is_dir()"])
def test_what_a_rule_learns_from_the_entries_of_a_folder(project, test):
    project.write("assets/one", "x")
    project.add_rule(f"return Suggestion('x') if any({test} for entry in os.scandir({ROOT} / 'assets')) else None")
    assert not fires(project)
    (project.root / "assets/one").unlink()
    project.write("assets/one/below" if "is_dir" in test else "assets/one", "xx")
    assert fires(project)
