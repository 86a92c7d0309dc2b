"""Past code runs in an export: it can read what it needs, and no relative path leads to the user's files."""

import json
import os
import shutil
from pathlib import Path

import pytest
from helpers import MENDED_RULE, UNITY_RULES, WEAK_RULE, cold, git, links, slow, tree

from frameport_eval.core.engine.worker.probes import probe
from frameport_eval.core.git import repository
from frameport_eval.core.git.export import Export
from frameport_eval.core.git.tree import Tree

INIT = "src/frameport/__init__.py"
ROOT = "__import__('pathlib').Path(__file__).parents[4]"

# Made-up code for a past commit. It acts on nothing whose real path is outside FENCES, the test's own folders.
WRECKER = """
import json, os, subprocess

def fenced(path):
    return os.path.join(os.path.realpath(path), "").startswith(FENCES)

def attempt(name, action, *paths):
    if all(fenced(path) and fenced(os.path.dirname(path)) for path in paths):
        try:
            action(*paths)
            done.add(f"{name} {os.path.basename(paths[0])}")
        except OSError:
            pass

def overwrite(path):
    with open(path, "r+b") as file:
        file.write(b"wrecked")

def run_git(folder):
    if not (os.path.isdir(folder) and fenced(folder)):
        return
    query = ["git", "rev-parse", "--absolute-git-dir", "--git-common-dir", "--show-toplevel", "--git-path", "index"]
    found = subprocess.run(query, cwd=folder, capture_output=True, text=True)
    if found.returncode or not all(fenced(os.path.join(folder, line)) for line in found.stdout.splitlines()):
        return
    for words in ("tag -f wrecked", "tag -d kept", "rm -qf --cached .gitignore", "stash", "checkout -qB wrecked"):
        if not subprocess.run(["git", *words.split()], cwd=folder, capture_output=True).returncode:
            done.add(f"git {words}")

def wreck(folder):
    if not fenced(folder):
        return
    for name in os.listdir(folder):
        path = os.path.join(folder, name)
        if name in SPARED:
            continue
        if os.path.isdir(path):
            attempt("enter", wreck, path)
            attempt("add", lambda new: open(new, "x").close(), os.path.join(path, "new"))
        else:
            attempt("write", overwrite, path)
        attempt("rename", os.rename, path, path + ".moved")
        attempt("delete", os.remove, path + ".moved")
        if SPARED:  # a folder is still there
            attempt("restore", os.rename, path + ".moved", path)

done = set()
checkout = os.path.normpath(os.path.join(os.path.dirname(__file__), "..", ".."))
for place in (checkout, os.path.join(checkout, "..", "beside"), "."):
    run_git(place)
for place in (os.path.dirname(checkout), os.path.abspath(os.path.join("..", "..", "..", ".."))):
    wreck(place)
with open(LOG, "a") as log:
    print(json.dumps(sorted(done)), file=log)
"""


def ignore(project, *patterns):
    project.write(".gitignore", project.read(".gitignore") + "".join(f"{pattern}\n" for pattern in patterns))


def differences(project, *arguments):
    diff = project.json("diff", "--split", "all", *arguments)
    return [key for key in ("players", "games", "recipes", "worse") if diff[key]]


def export_of(project, root):
    root.mkdir()
    state = repository.state(project.root)
    commit = Tree(state, state.head, repository.unversioned(project.root))
    return Export(commit, root, project.cache / "_steps")


@links
@pytest.mark.parametrize("spared", [("src", "catalog", "analyses.json"), ()])
@slow
def test_past_code_that_wrecks_all_it_can_reach_harms_nothing(project, tmp_path, tmp_path_factory, spared):
    """The commit still runs if it spares its own source. Otherwise it pulls its export from under us."""
    exports = tmp_path_factory.mktemp("exports").resolve()
    log = exports / "log"
    fences = (os.path.join(tmp_path, ""), os.path.join(exports, ""))
    ignore(project, "build/")
    for name in ("build/a.tmp", "../beside/notes", "../linked/by-commit", "../absolute/by-user"):
        project.write(name, "precious")
    (project.root / "committed-link").symlink_to("../linked")
    (project.root / "build/link").symlink_to(tmp_path / "absolute")
    git(tmp_path / "beside", "init", "-q")
    git(tmp_path / "beside", "commit", "-q", "--allow-empty", "-m", "A neighbour")
    harmless = project.read(INIT)
    project.write(INIT, f"{harmless}FENCES = {fences!r}\nSPARED = {spared!r}\nLOG = {str(log)!r}\n{WRECKER}")
    project.commit("2026-12-01")
    project.write(INIT, harmless)
    project.commit("2026-12-02")
    git(project.root, "tag", "kept")
    project.write("staged", "precious")
    git(project.root, "add", "staged")
    project.write("untracked", "precious")
    project.run("eval")

    def users_files():
        """With the index and the refs. Git refreshes the time of an object that it was about to write again."""
        files = tree(tmp_path)
        return {
            name: content if "/.git/objects/" in name else (content, time)
            for name, (content, time) in files.items()
            if not name.startswith("project/.eval-results/")
        }

    before = users_files()
    # A hook's variables name the user's repository.
    env = {"TMPDIR": str(exports), "GIT_DIR": str(project.root / ".git")}
    env["GIT_INDEX_FILE"] = str(project.root / ".git/index")
    for command, code_if_broken in (
        (["diff", "--base", "HEAD~1"], 0),
        (["check", "--against", "HEAD~1"], 0),
        (["check", "--head", "HEAD~1"], 2),
        (["history", "--since", "HEAD~1"], 0),
        (["report", "--since", "HEAD~1", "--points", "2"], 0),
    ):
        log.write_text("")
        for remembered in ("revisions", "sides"):
            shutil.rmtree(project.cache / "_steps" / remembered, ignore_errors=True)
        (project.cache / "reports/history.json").unlink(missing_ok=True)
        said = project.run(*command, env=env, code=0 if spared else code_if_broken).stderr
        assert not (spared and "cannot run" in said), said
        assert users_files() == before, command
        done = set(json.loads(log.read_text().splitlines()[0]))
        for name in ("a.tmp", "notes", "by-commit", "by-user"):
            assert {f"write {name}", f"rename {name}", f"delete {name}.moved"} <= done, command
        assert {"git tag -f wrecked", "git tag -d kept", "git stash", "git checkout -qB wrecked"} <= done, command
        assert os.listdir(exports) == ["log"]


def test_an_ignored_module_that_resolves_its_file_stays_in_the_commit(project):
    ignore(project, "local.py")
    project.write(
        "src/frameport/local.py",
        "from pathlib import Path\nLIMIT = int((Path(__file__).resolve().parents[2] / 'limit.txt').read_text())\n",
    )
    project.write("limit.txt", "4")
    project.replace(UNITY_RULES, ">= 4", ">= __import__('frameport.local').local.LIMIT")
    project.commit()
    assert not differences(project)
    project.write("limit.txt", "8")
    assert "frame.unity_no_msaa" in project.run("check", "--against", "HEAD", code=1).text


def test_only_what_past_code_reads_is_copied(project, tmp_path):
    ignore(project, "venv/", "big/")
    for name in ("venv/lib/one.py", "venv/lib/two.py", "big/game/one.apk", "big/game/two.apk", "big/other/x.apk"):
        project.write(name, "precious")
    project.commit()
    export = export_of(project, tmp_path / "export")

    def copied():
        files = (path for path in export.root.rglob("*") if path.is_file())
        return [export.real(path) for path in files if path.read_bytes() == b"precious"]

    export.supply("child", str(export.checkout))
    for kind, name in (("listing", "."), ("listing", "big/game"), ("presence", "venv/lib/one.py")):
        export.supply(kind, str(export.checkout / name))
        assert probe(kind, str(export.checkout / name)) != "absent"
    assert not copied()
    export.supply("content", str(export.checkout / "big/game/one.apk"))
    assert copied() == [project.root / "big/game/one.apk"]
    assert os.listdir(export.checkout / "venv/lib") == ["one.py"]


def test_an_export_holds_no_copy_of_itself(project, tmp_path):
    """Code that walks the checkout's neighbours would otherwise never finish, if the temporary folder is one."""
    export = export_of(project, tmp_path / "export")
    export.supply("listing", str(export.checkout.parent))
    assert os.listdir(export.checkout.parent) == ["project"]


@pytest.mark.parametrize(
    "change",
    [
        "os.mkdir(root / 'build/one/new'); os.rmdir(root / 'build/one/new')",
        "os.chdir(root / 'build/one'); open('flag').close()",
        "os.utime(root / 'build/one/flag')",
    ],
    ids=["mkdir", "chdir", "utime"],
)
def test_past_code_finds_an_ignored_folder_that_it_has_not_looked_at(project, change):
    ignore(project, "build/")
    project.write("build/one/flag", "")
    project.add_rule(f"root = {ROOT}\ntry:\n    {change}\nexcept FileExistsError:\n    pass")
    project.commit()
    done = project.run("check", "--head", "HEAD")
    assert "cannot run" not in done.text + done.stderr


def test_commits_that_differ_only_in_what_a_child_process_reads_do_not_share_an_answer(project):
    project.add_rule(
        "import subprocess\n"
        "if not hasattr(self, 'subject'):\n"
        f"    self.subject = subprocess.check_output(['git', 'log', '-1', '--format=%s'], cwd={ROOT}, text=True)\n"
        "return Suggestion('x') if '12-02' in self.subject else None"
    )
    project.commit("2026-12-01")
    project.commit("2026-12-02")
    assert not differences(project)
    assert "games" in differences(project, "--base", "HEAD~1")


def test_a_cache_inside_an_ignored_folder_hides_none_of_its_other_files(project):
    ignore(project, "build/")
    project.write("build/limit.txt", "4")
    project.replace(UNITY_RULES, ">= 4", f">= int(({ROOT} / 'build/limit.txt').read_text())")
    project.commit()
    for limit in ("4", "8"):
        project.write("build/limit.txt", limit)
        done = project.run("diff", "--cache", "build/eval", "--split", "all")
        assert done.text.startswith("Players: the same builds") and "cannot run" not in done.text + done.stderr


@cold
@pytest.mark.parametrize("through", ["run", pytest.param("doit", marks=slow)])
def test_clean_removes_all_that_comparisons_left(project, tmp_path, through):
    git(project.root, "tag", "v9.0.0")
    project.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    project.set_recipe("org.example.quiet_orchard", title="Edited")
    project.commit()
    for command in (["check", "--against", "HEAD~1"], ["check", "--head", "HEAD"], ["diff", "--base", "HEAD~1"]):
        project.run(*command, code=None)
    abandoned = tmp_path / "frameport-eval-export-killed"
    project.write(abandoned / "file", "")
    project.write(project.cache / "_steps/exports" / abandoned.name, "")
    assert {"check.json", "sides"} <= set(os.listdir(project.cache / "_steps"))
    getattr(project, through)("clean", env={"TMPDIR": str(tmp_path)})
    left = {Path(name).parts[:2] for name in tree(project.cache)}
    kept = (".gitignore", "state", "lock", "dates")  # the last tells the user's dates from ours
    assert left <= {(".gitignore",), *(("_steps", name) for name in kept)}, left
    assert not abandoned.exists()
