"""Runs that are raced, killed, interrupted or misused never show a stale or partial result."""

import os
import shutil
import signal
import sys

import pytest
from helpers import (
    CLONE,
    DEV,
    MENDED_RULE,
    UNITY_RULES,
    WEAK_RULE,
    call,
    is_gone,
    recipe,
    tree,
    wait_for,
)

STEPS = "freeze catalog _registry _crosscheck suggest intro-dates _calendar score eval:dev eval:holdout eval:all"
FIT_STEPS = "_fit-candidates _fit-warnings _fit-report"
KILL = "import os, signal; os.kill(os.getpid(), getattr(signal, 'SIGKILL', signal.SIGTERM))"
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals or limits")


def change_everything(project):
    """Returns the function that reverts it."""
    before = {
        name: project.read(name)
        for name in (UNITY_RULES, recipe(DEV), "analyses.json", "patch-intro-dates.json")
    }
    project.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    project.set_recipe(DEV, frame=["frame.unity_multipass"])
    project.change_rows(lambda rows: rows.pop("org.example.porch_cinema"))
    project.replace("patch-intro-dates.json", "2026-09-19", "2027-01-01")
    return lambda: [project.write(name, text) for name, text in before.items()]


@pytest.mark.parametrize("step", f"{STEPS} {FIT_STEPS}".split())
@pytest.mark.slow
def test_killed_after_a_step_and_then_reverted(project, clean_reports, step):
    project.results()
    revert = change_everything(project)
    killed = project.spy(
        "fit-report" if step.startswith("_fit") else "eval", after=step, then=KILL, code=None
    )
    assert (
        killed.returncode not in (0, 1, 2)
        and not killed.stdout
        and project.reports() == clean_reports
    )
    revert()
    assert project.results() == clean_reports
    assert not list(project.cache.rglob("*.tmp"))


@pytest.mark.parametrize(
    ("step", "name", "old", "new"),
    [
        ("catalog", recipe(DEV), "works", "unsupported"),
        ("freeze", "analyses.json", '"Unity"', '"Other"'),
        ("_registry", UNITY_RULES, WEAK_RULE, MENDED_RULE),
        ("suggest", UNITY_RULES, WEAK_RULE, MENDED_RULE),
        ("intro-dates", "patch-intro-dates.json", "2026-09-19", "2027-01-01"),
    ],
)
@pytest.mark.cold
@pytest.mark.slow
def test_an_input_edited_during_a_run(project, clean_reports, step, name, old, new):
    edit = f"import pathlib; p = pathlib.Path({name!r}); p.write_text(p.read_text().replace({old!r}, {new!r}))"
    project.spy("eval", after=step, then=edit)
    shown = project.reports()["eval-all.json"]
    after = project.results()
    assert after == project.fresh_results() != clean_reports
    assert shown in (
        clean_reports["eval-all.json"],
        after["eval-all.json"],
    )  # one state or the other, never a mix


@pytest.mark.cold
def test_a_rule_that_is_edited_and_restored_while_the_engine_loads(project, clean_reports):
    """Digests before and after agree, yet the engine has read something else."""
    project.write("once", "")
    project.write(
        "src/frameport/patches/frame/a_first.py",
        f"import importlib, pathlib\nroot = pathlib.Path({str(project.root)!r})\n"
        "if (root / 'once').exists():\n"
        f"    (root / 'once').unlink(); file = root / {UNITY_RULES!r}; text = file.read_bytes()\n"
        f"    file.write_bytes(text.replace({WEAK_RULE.encode()!r}, {MENDED_RULE.encode()!r}))\n"
        "    importlib.import_module('.unity', __package__); file.write_bytes(text)\n",
    )
    assert project.results() == clean_reports and not (project.root / "once").exists()


def start_and_hold(project, log, *arguments):
    """A run that waits inside a rule until the file `hold` is deleted."""
    hold, held = project.root / "hold", project.root / "held"
    hold.touch()
    project.add_rule(
        f"while os.path.exists({str(hold)!r}):\n    open({str(held)!r}, 'w').close(); time.sleep(0.02)"
    )
    run = project.start(*arguments, log=log)
    wait_for(held.exists)
    return run


@posix
@pytest.mark.parametrize("arguments", [["eval"], ["history", "--jobs", "2"]])
@pytest.mark.cold
def test_ctrl_c_gives_one_line_and_leaves_no_worker(project, tmp_path, arguments):
    if "history" in arguments:  # only a past revision hangs, so the pool is at work
        project.add_rule(
            f"open({str(project.root / 'held')!r}, 'w').close(); time.sleep(600)", "past"
        )
        project.commit()
        (project.root / "src/frameport/patches/frame/past.py").unlink()
        run = project.start(*arguments, "--points", "1", log=tmp_path / "log")
        wait_for((project.root / "held").exists)
    else:
        run = start_and_hold(project, tmp_path / "log", *arguments)
    workers = run.children(recursive=True)
    run.send_signal(signal.SIGINT)
    assert run.wait() == 130 and (tmp_path / "log").read_text() == "interrupted\n"
    assert workers and all(map(is_gone, workers)) and not project.reports()


def test_a_second_run_waits_and_says_so(project, tmp_path):
    first = start_and_hold(project, tmp_path / "first", "eval")
    second = project.start("fit-report", log=tmp_path / "second")
    wait_for(lambda: "waiting for another run" in (tmp_path / "second").read_text())
    assert second.poll() is None
    (project.root / "hold").unlink()
    assert (first.wait(), second.wait()) == (0, 0)
    assert project.reports() == project.fresh_results()


@posix
@pytest.mark.cold
@pytest.mark.slow
def test_a_full_disk_gives_a_clear_error_and_keeps_every_report(project):
    project.set_recipe(DEV, title="Long" * 50_000)  # so that the reports are the largest files
    clean_reports = project.results()
    project.set_recipe(DEV, frame=["frame.unity_multipass"])
    size = len(clean_reports["eval-all.json"]) - 1000  # eval-dev.json still fits
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"
    done = project.spy("eval", after="catalog", then=limit, code=2)
    assert "eval-all.json: error: cannot write this" in done.stderr and not done.stdout
    assert project.reports() == clean_reports and not list(project.cache.rglob("*.tmp"))
    assert project.results() == project.fresh_results()


@pytest.mark.parametrize("blocked", ["reports", "reports/eval-all.json", "_steps", "_steps/state"])
@pytest.mark.cold
def test_something_in_the_way_gives_a_clear_error(project, blocked):
    project.write(f".eval-results/{blocked}" + ("/mine" if "/" in blocked else ""), "mine")
    done = project.run("eval", code=2)
    assert "error: cannot write this" in done.stderr and not done.stdout


@pytest.mark.cold
def test_an_upgrade_of_the_tool_rebuilds(project, tmp_path):
    shutil.copytree(
        CLONE / "frameport_eval",
        tmp_path / "tool/frameport_eval",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    command, tool = (
        [sys.executable, "-m", "frameport_eval", "eval"],
        {"PYTHONPATH": str(tmp_path / "tool")},
    )
    call(command, project.root, env=tool)
    assert not call(command, project.root, env=tool).ran
    project.replace(
        "../tool/frameport_eval/score/evaluation.py", '"schema_version": 1', '"schema_version": 100'
    )
    assert set(call(command, project.root, env=tool).ran.values()) == {
        "frameport-eval or its libraries changed"
    }
    assert project.report()["schema_version"] == 100


@pytest.mark.parametrize(
    "misuse",
    [
        [["-s", "eval"]],
        [["-a", "eval"]],
        [["ignore", "catalog"], ["eval"]],
        [["reset-dep"], ["eval"]],
    ],
)
@pytest.mark.slow
def test_skipping_doits_checks_shows_no_stale_score(project, misuse):
    before = project.doit("eval").stdout
    project.set_recipe(DEV, status="unsupported")
    shown = [project.doit(*arguments) for arguments in misuse][-1].stdout
    assert before != shown == project.doit("eval").stdout
    assert project.results() == project.fresh_results()


@pytest.mark.cold
def test_single_mode_builds_what_a_step_needs(project, clean_reports):
    project.doit("-s", "eval:dev")
    assert project.reports() == {"eval-dev.json": clean_reports["eval-dev.json"]}


@pytest.mark.parametrize(
    "flag", [["-n", "2"], ["-n2"], ["--process=2"], ["run", "-an", "2"], ["-kn2"]]
)
def test_parallel_doit_is_refused(project, flag):
    [line] = project.doit(*flag, "eval", code=2).stderr.splitlines()
    assert "doit -n is not supported" in line


def test_always_and_forget_rerun(project):
    listed = {name for name in STEPS.split() if not name.startswith("_")}
    project.doit("eval")
    assert listed <= project.doit("-a", "eval").ran.keys()
    project.doit("forget", "suggest")
    assert project.doit("eval").ran == {"suggest": "not built yet"}
    project.doit("forget")
    assert listed <= project.doit("eval").ran.keys()


def test_list_and_info_tell_the_truth(project):
    project.doit("eval")
    info = project.doit("info", "eval:dev").stdout
    assert "up-to-date" in info and "eval-dev.json" in info and "scored-dev.json" in info
    project.set_recipe(DEV, status="issues")
    assert f"{DEV}.yaml changed" in project.doit("info", "eval:dev", code=1).stdout
    statuses = {
        name: status
        for status, name, *_ in map(
            str.split, project.doit("list", "--all", "-s").stdout.splitlines()
        )
    }
    assert (statuses["catalog"], statuses["suggest"], statuses["eval:all"]) == ("R", "U", "R")


@pytest.mark.cold
def test_clean_deletes_only_what_was_generated(project, clean_reports):
    project.cache = project.root  # the worst place for a cache
    project.results()
    project.doit("accept")
    project.write("reports/index.html", "mine")  # the name of a report that was never asked for

    def mine():
        return {
            name: file
            for name, file in tree(project.root).items()
            if not name.startswith(("_steps/", "reports/"))
        }

    before = mine()
    project.doit("clean", "-n")
    assert len(project.reports()) == 6
    project.doit("clean")
    assert mine() == before and project.reports() == {"index.html": b"mine"}
    assert project.results() == clean_reports | {"index.html": b"mine"}
    project.run("clean", "--cache", ".")
    assert list(project.reports()) == ["index.html"]
