"""`watch` misses no save, and its last screen is a clean run's."""

import os
import random
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest
from helpers import (
    DEV,
    MENDED_RULE,
    UNITY_RULES,
    WEAK_RULE,
    Project,
    git,
    is_gone,
    recipe,
    script,
    wait_for,
)

pytestmark = pytest.mark.slow

WAITING = "watching for changes; Ctrl-C stops\n"
posix = pytest.mark.skipif(os.name == "nt", reason="needs links or a pseudo-terminal")


@contextmanager
def watching(project, log, *command, env=None):
    """Yields a function that gives the screens so far. No process may outlive the block."""
    words = [script("frameport-eval"), "watch", *command]
    environment = os.environ | (env or {})
    with open(log, "wb") as output:
        run = psutil.Popen(words, cwd=project.root, stdout=output, stderr=output, env=environment)
    try:
        wait_for(lambda: WAITING in log.read_text("utf-8") or run.poll() is not None)
        yield lambda: log.read_text("utf-8").split(WAITING)[:-1]
    finally:
        others = run.children(recursive=True)
        run.send_signal(signal.SIGTERM if psutil.WINDOWS else signal.SIGINT)
        code = run.wait()
        if not psutil.WINDOWS:
            assert code == 130
    wait_for(lambda: all(map(is_gone, others)))
    assert "Traceback" not in log.read_text("utf-8")


def shows(screens, text):
    """Waits until the last screen has a text, and returns that screen."""
    return wait_for(lambda: text in screens()[-1] and screens()[-1])


@pytest.mark.parametrize("command", [[], ["explain", "quiet orchard"]])
def test_each_save_is_answered_and_a_broken_file_is_survived(project, tmp_path, command):
    with watching(project, tmp_path / "log", *command) as screens:
        shows(screens, "Quiet Orchard (" if command else "Dated")
        text = project.read(recipe(DEV))
        project.write(recipe(DEV), text + "\tbroken")
        shows(screens, "error: a tab")
        project.write(recipe(DEV), text.replace("Orchard", "Orchard II"))
        shows(screens, "Orchard II")
        project.add_rule("return (")
        shows(screens, "SyntaxError")
        project.add_rule("return Suggestion('new')")
        screen = shows(screens, "frame.probe")
        if not command:
            assert "Since the last result: dev strict F1 66.7% ->" in screen
        project.replace("patch-intro-dates.json", "2026-09-19", "2027-01-01")
        shows(screens, "2027-01-01")
        project.write("frameport-eval.toml", "snapshit = 'x'")
        shows(screens, "did you mean snapshot?")


def swap_keeping_mtime(project, name, one, other):
    """Swaps one text for the other, either way, as a second save within one second would."""
    text = project.read(name)
    status = (project.root / name).stat()
    project.write(name, text.replace(one, other) if one in text else text.replace(other, one))
    os.utime(project.root / name, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize(
    ("seed", "polling", "command"), [(0, "", "eval"), (1, "1", "eval"), (2, "1", "diff")]
)
def test_the_last_screen_equals_a_clean_runs_after_bursts_of_saves(
    project, tmp_path, seed, polling, command
):
    chance = random.Random(seed)
    swaps = [
        (UNITY_RULES, ">= 4", ">= 8"),
        (recipe(DEV), "-10-", "-09-"),
        ("analyses.json", '"Unreal"', '"Others"'),
    ]
    environment = {"WATCHFILES_FORCE_POLLING": polling}
    with watching(project, tmp_path / "log", command, "--verbose", env=environment) as screens:
        for burst in range(3):
            for _ in range(chance.randint(2, 6)):
                swap_keeping_mtime(project, *chance.choice(swaps))
                time.sleep(chance.choice([0, 0.01, 0.1, 0.4]))
            done = project.run(command, "--verbose", "--cache", tmp_path / f"empty{burst}")
            clean = done.stdout.rpartition("Reports:")[0]
            shows(screens, clean)
            time.sleep(0.6)
            assert clean in screens()[-1]


def test_a_checkout_that_comes_back_and_a_new_interpreter_are_noticed(project, tmp_path):
    with watching(project, tmp_path / "log", "lint") as screens:
        project.set_recipe(DEV, frames=[])
        shows(screens, "1 warning")
        (project.root / "src/frameport").rename(project.root / "src/away")
        shows(screens, "No problems")  # in the built-in example
        (project.root / "src/away").rename(project.root / "src/frameport")
        shows(screens, "1 warning")
        subprocess.run(
            [sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"], check=True
        )
        shows(screens, "No module named 'yaml'")


def test_a_new_shipped_file_is_answered(project, tmp_path):
    project.add_rule("return Suggestion('x') if os.path.exists(__file__ + '.flag') else None")
    project.commit()
    with watching(project, tmp_path / "log", "diff") as screens:
        shows(
            screens,
            "the same builds for all 41 analysed games and 2 sketches, and the same dev scores",
        )
        project.write("src/frameport/patches/frame/probe.py.flag", "")
        shows(screens, "frame.probe")


@posix
def test_linked_files_and_whatever_a_rule_reads_are_followed(project, tmp_path):
    for name, target in ((recipe(DEV), "recipe.yaml"), (UNITY_RULES, "rule.py")):
        (project.root / name).rename(tmp_path / target)
        (project.root / name).symlink_to(tmp_path / target)
    project.write("../flag", "")
    project.add_rule(f"return Suggestion('x') if open({str(tmp_path / 'flag')!r}).read() else None")
    with watching(project, tmp_path / "log", "explain", DEV) as screens:
        project.replace("../recipe.yaml", "Quiet Orchard", "Loud Orchard")
        shows(screens, "Loud Orchard")
        project.replace("../rule.py", WEAK_RULE, MENDED_RULE)
        shows(screens, "both leave it with its defaults")
        project.write("../flag", "on")
        shows(screens, "frame.probe")


@pytest.mark.parametrize("layout", ["worktree", "submodule", "reftable"])
def test_a_commit_is_noticed_in_any_kind_of_repository(project, tmp_path, layout):
    if layout == "worktree":
        git(project.root, "worktree", "add", "-q", tmp_path / "there")
    elif layout == "submodule":
        git(tmp_path, "init", "-q")
        allow_files = ("-c", "protocol.file.allow=always")
        git(tmp_path, *allow_files, "submodule", "add", "-q", project.root.as_uri(), "there")
    else:
        clone = ["git", "clone", "-q", "--ref-format=reftable", project.root, tmp_path / "there"]
        if subprocess.run(clone).returncode:
            pytest.skip("needs git 2.45 or later")
    there = Project(tmp_path / "there")
    there.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    with watching(there, tmp_path / "log", "diff") as screens:
        shows(screens, "8 games fixed")
        there.commit()
        shows(screens, "and the same dev scores")


@posix
def test_on_a_terminal_each_result_replaces_the_last(project):
    reader, writer = os.openpty()
    environment = os.environ | {"TERM": "xterm"}
    words = [script("frameport-eval"), "watch"]
    shown = b""
    with subprocess.Popen(
        words, cwd=project.root, stdout=writer, stderr=writer, env=environment
    ) as run:
        while b"watching for changes" not in shown:
            shown += os.read(reader, 65536)
        project.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
        while shown.count(b"watching for changes") < 2:
            shown += os.read(reader, 65536)
        run.kill()
    os.close(reader)
    os.close(writer)
    last = shown.decode().rpartition("\x1b[2J")[2]
    assert last.count("Rules against the catalog") == 1
    assert "dev strict F1 66.7% -> " in last
