"""The code depends on what FramePort ships, on the files that it opens, and on its own variables."""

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
    assert not (
        diff["players"]
        or diff["games"]
        or diff["recipes"]
        or diff["added"]["games"]
        or diff["worse"]
    ), diff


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
@pytest.mark.slow
def test_a_shipped_file_that_a_rule_looks_for(project, test, file):
    project.write("artifacts/other", "")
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


def test_a_module_from_scripts(project):
    project.add_rule(
        f"import sys; sys.path.append(str({ROOT} / 'scripts')); import mine\n"
        "return Suggestion('x') if mine.ON else None"
    )
    for on in (True, False):
        project.write("scripts/mine.py", f"ON = {on}")
        assert fires(project) == on


@pytest.mark.parametrize(("name", "is_passed"), [("FRAMEPORT_SWITCH", True), ("MY_SWITCH", False)])
@pytest.mark.parametrize("read", ["os.environ.get({!r})", "os.path.expandvars('${}') == '1'"])
def test_the_code_gets_only_the_declared_variables(project, name, is_passed, read):
    project.add_rule(f"return Suggestion('x') if {read.format(name)} else None")
    assert not fires(project)
    assert fires(project, env={name: "1"}) == is_passed
    assert fires(project, "--cache", project.cache, env={name: "0"}) == (
        is_passed and "get" in read
    )
    assert not fires(project)


def test_a_shipped_file_that_a_child_process_reads(project):
    child = f"[sys.executable, '-c', 'import sys; print(open(sys.argv[1]).read())', {ROOT} / 'artifacts/on']"
    project.add_rule(
        "import subprocess, sys\n"
        "if not hasattr(self, 'on'):\n"
        f"    self.on = int(subprocess.check_output({child}))\n"
        "return Suggestion('x') if self.on else None"
    )
    for on in (1, 0):
        project.write("artifacts/on", str(on))
        assert fires(project) == on


def test_an_edit_of_a_module_that_is_not_imported_starts_no_worker(project):
    project.write("src/frameport/ui/window.py", "TITLE = 'one'")
    project.log_calls()
    project.commit()
    project.run("check", "--against", "HEAD")
    project.calls()
    project.write("src/frameport/ui/window.py", "TITLE = 'two'")
    project.write("docs/manual.md", "Words.")
    project.run("eval")
    project.run("check", "--against", "HEAD")
    project.commit()
    project.run("check", "--head", "HEAD")
    assert not project.calls()


@pytest.mark.parametrize("place", ["site", "editable", "user"])
@pytest.mark.slow
def test_a_package_that_is_installed_or_edited(project, tmp_path, place):
    options = ["--system-site-packages"] if place == "user" else []
    subprocess.run(
        [sys.executable, "-m", "venv", "--without-pip", *options, project.root / ".venv"],
        check=True,
    )
    env = {"PYTHONUSERBASE": str(tmp_path / "user")}
    site = sysconfig.get_path("purelib", "venv", {"base": project.root / ".venv"})
    if place == "user":
        site = sysconfig.get_path(
            "purelib", sysconfig.get_preferred_scheme("user"), {"userbase": tmp_path / "user"}
        )
    project.add_rule(
        "try:\n    from extra import ON\nexcept ImportError:\n    ON = False\nreturn Suggestion('x') if ON else None"
    )
    assert not fires(project, env=env)
    if place == "editable":
        project.write(f"{site}/extra.pth", str(tmp_path / "work"))
    project.write(
        f"{tmp_path / 'work' if place == 'editable' else site}/extra/__init__.py", "ON = True"
    )
    assert fires(project, env=env)
    if place == "editable":
        project.write("../work/extra/__init__.py", "ON = False")
        assert not fires(project, env=env)


@links
def test_a_recipe_may_be_a_link(project):
    shutil.move(project.root / recipe(DEV), project.root / "shared.yaml")
    (project.root / recipe(DEV)).symlink_to("../../shared.yaml")
    project.commit()
    assert_clean(project)


def test_an_ignored_file_is_no_part_of_a_commit(project):
    project.write(".gitignore", project.read(".gitignore") + "*.so\n")
    project.add_rule(f"return Suggestion('x') if ({ROOT} / 'artifacts/libx.so').exists() else None")
    project.commit()
    assert_clean(project)
    project.write("artifacts/libx.so", "")
    assert fires(project)
    assert {row["patch"] for row in project.json("diff")["players"]} == {"frame.probe"}
    assert not project.json("diff", "--base", "HEAD~1", "--head", "HEAD")["players"]


def test_a_revisions_one_off_failure_is_not_remembered(project, tmp_path):
    once = tmp_path / "once"
    # A write makes a file no input, so only the failure's kind can tell that the revision deserves another try.
    project.add_rule(
        f"with open({str(once)!r}, 'a') as tally:\n"
        "    if 'checkouts' in __file__ and not tally.tell() and tally.write('x'):\n        raise MemoryError"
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


def test_a_squash_merge_corrects_our_own_date_but_not_the_users(project):
    project.run("eval")
    git(project.root, "checkout", "-qb", "side")
    project.add_rule("return None")
    project.commit("2026-11-10")
    project.replace(DATES, "2026-09-19", "2026-09-20")
    project.run("eval")
    assert json.loads(project.read(DATES))["frame.probe"] == "2026-11-10"
    (
        git(project.root, "checkout", "-q", "main"),
        git(project.root, "merge", "-q", "--squash", "side"),
    )
    project.commit("2026-12-05")
    assert (
        "frame.unity_text_input is dated 2026-09-20 here, but 2026-09-19"
        in project.run("eval").stderr
    )
    dates = json.loads(project.read(DATES))
    assert (dates["frame.probe"], dates["frame.unity_text_input"]) == ("2026-12-05", "2026-09-20")


def test_a_copy_of_the_example_leaves_no_made_up_dates_beside_another_snapshot(project, tmp_path):
    project.write("../real/analyses.json", project.read("analyses.json"))
    project.run("eval", "--snapshot", "../real/analyses.json")
    assert os.listdir(tmp_path / "real") == ["analyses.json"]


@pytest.mark.parametrize("test", ["entry.stat().st_size > 1", "entry.is_dir()"])
def test_what_a_rule_learns_from_the_entries_of_a_folder(project, test):
    project.write("agent/one", "x")
    project.add_rule(
        f"return Suggestion('x') if any({test} for entry in os.scandir({ROOT} / 'agent')) else None"
    )
    assert not fires(project)
    (project.root / "agent/one").unlink()
    project.write("agent/one/below" if "is_dir" in test else "agent/one", "xx")
    assert fires(project)
