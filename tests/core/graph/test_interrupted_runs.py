"""Runs that are raced, killed or interrupted never show a stale or partial result."""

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
    cold,
    is_gone,
    recipe,
    slow,
    wait_for,
)

DATES = "patch-intro-dates.json"
EVAL_STEPS = ["freeze", "catalog", "_registry", "_crosscheck", "suggest", "intro-dates"]
EVAL_STEPS += ["_calendar", "score", "eval:dev", "eval:holdout", "eval:all"]
FIT_STEPS = ["_fit-candidates", "_fit-warnings", "_fit-report"]
KILL = "import os, signal; os.kill(os.getpid(), getattr(signal, 'SIGKILL', signal.SIGTERM))"
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals or limits")


@slow
@pytest.mark.parametrize("step", EVAL_STEPS + FIT_STEPS)
def test_killed_after_a_step_and_then_reverted(project, clean_reports, step):
    project.results()
    names = (UNITY_RULES, recipe(DEV), "analyses.json", DATES)
    originals = {name: project.read(name) for name in names}
    project.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    project.set_recipe(DEV, frame=["frame.unity_multipass"])
    project.change_rows(lambda rows: rows.pop("org.example.porch_cinema"))
    project.replace(DATES, "2026-09-19", "2027-01-01")

    command = "fit-report" if step in FIT_STEPS else "eval"
    killed = project.spy(command, after=step, then=KILL, code=None)
    assert killed.returncode not in (0, 1, 2)
    assert not killed.stdout
    assert project.reports() == clean_reports

    for name, text in originals.items():
        project.write(name, text)
    assert project.results() == clean_reports
    assert not list(project.cache.rglob("*.tmp"))


@slow
@cold
@pytest.mark.parametrize(
    ("step", "name", "old", "new"),
    [
        ("catalog", recipe(DEV), "works", "unsupported"),
        ("freeze", "analyses.json", '"Unity"', '"Other"'),
        ("_registry", UNITY_RULES, WEAK_RULE, MENDED_RULE),
        ("suggest", UNITY_RULES, WEAK_RULE, MENDED_RULE),
        ("intro-dates", DATES, "2026-09-19", "2027-01-01"),
    ],
)
def test_an_input_edited_during_a_run(project, clean_reports, step, name, old, new):
    edit = (
        f"import pathlib; file = pathlib.Path({name!r})\n"
        f"file.write_text(file.read_text().replace({old!r}, {new!r}))"
    )
    project.spy("eval", after=step, then=edit)
    shown = project.reports()["eval-all.json"]
    after = project.results()
    assert after == project.fresh_results()
    assert after != clean_reports
    # It has shown one state or the other, and never a mix.
    assert shown in (clean_reports["eval-all.json"], after["eval-all.json"])


@slow
@cold
def test_a_rule_that_is_edited_and_restored_while_the_engine_loads(project, clean_reports):
    """Digests before and after agree, yet the engine has read something else."""
    project.write("once", "")
    project.write(
        "src/frameport/patches/frame/a_first.py",
        f"""import importlib, pathlib
root = pathlib.Path({str(project.root)!r})
if (root / 'once').exists():
    (root / 'once').unlink()
    file = root / {UNITY_RULES!r}
    text = file.read_bytes()
    file.write_bytes(text.replace({WEAK_RULE.encode()!r}, {MENDED_RULE.encode()!r}))
    importlib.import_module('.unity', __package__)
    file.write_bytes(text)
""",
    )
    assert project.results() == clean_reports
    assert not (project.root / "once").exists()


def start_held_eval(project, log):
    """Start a run that waits inside a rule until the file `hold` is deleted."""
    hold = project.root / "hold"
    held = project.root / "held"
    hold.touch()
    project.add_rule(
        f"while os.path.exists({str(hold)!r}):\n"
        f"    open({str(held)!r}, 'w').close(); time.sleep(0.02)"
    )
    run = project.start("eval", log=log)
    wait_for(held.exists)
    return run


def assert_ctrl_c_ends_everything(project, run, log):
    workers = run.children(recursive=True)
    assert workers
    run.send_signal(signal.SIGINT)
    assert run.wait() == 130
    assert log.read_text() == "interrupted\n"
    assert all(map(is_gone, workers))
    assert not project.reports()


@posix
@cold
def test_ctrl_c_gives_one_line_and_leaves_no_worker(project, tmp_path):
    run = start_held_eval(project, tmp_path / "log")
    assert_ctrl_c_ends_everything(project, run, tmp_path / "log")


@slow
@posix
@cold
def test_ctrl_c_does_so_while_threads_run_past_commits(project, tmp_path):
    held = project.root / "held"
    project.add_rule(f"open({str(held)!r}, 'w').close(); time.sleep(600)", "past")
    project.commit()
    (project.root / "src/frameport/patches/frame/past.py").unlink()
    run = project.start("history", "--jobs", "2", "--points", "1", log=tmp_path / "log")
    wait_for(held.exists)
    assert_ctrl_c_ends_everything(project, run, tmp_path / "log")


@slow
def test_a_second_run_waits_and_says_so(project, tmp_path):
    first = start_held_eval(project, tmp_path / "first")
    second = project.start("fit-report", log=tmp_path / "second")
    wait_for(lambda: "waiting for another run" in (tmp_path / "second").read_text())
    assert second.poll() is None
    (project.root / "hold").unlink()
    assert first.wait() == 0
    assert second.wait() == 0
    assert project.reports() == project.fresh_results()


@slow
@posix
@cold
def test_a_full_disk_gives_a_clear_error_and_keeps_every_report(project):
    project.set_recipe(DEV, title="Long" * 50_000)  # so that the reports are the largest files
    clean_reports = project.results()
    project.set_recipe(DEV, frame=["frame.unity_multipass"])
    size = len(clean_reports["eval-all.json"]) - 1000  # eval-dev.json still fits
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"
    done = project.spy("eval", after="catalog", then=limit, code=2)
    assert "eval-all.json: error: cannot write this" in done.stderr
    assert not done.stdout
    assert project.reports() == clean_reports
    assert not list(project.cache.rglob("*.tmp"))
    assert project.results() == project.fresh_results()


@cold
@pytest.mark.parametrize(
    "users_file",
    [
        "_steps",
        "reports",
        pytest.param("reports/eval-all.json/mine", marks=slow),
        pytest.param("_steps/state/mine", marks=slow),
    ],
)
def test_something_in_the_way_gives_a_clear_error(project, users_file):
    project.write(f".eval-results/{users_file}", "mine")
    done = project.run("eval", code=2)
    assert "error: cannot write this" in done.stderr
    assert not done.stdout


@slow
@cold
def test_an_upgrade_of_the_tool_rebuilds(project, tmp_path):
    copy = tmp_path / "tool" / "frameport_eval"
    shutil.copytree(CLONE / "frameport_eval", copy, ignore=shutil.ignore_patterns("__pycache__"))

    def run_copy():
        command = [sys.executable, "-m", "frameport_eval", "eval"]
        return call(command, project.root, env={"PYTHONPATH": str(copy.parent)})

    run_copy()
    assert not run_copy().ran
    project.replace(copy / "score/report.py", '"schema_version": 1', '"schema_version": 100')
    assert set(run_copy().ran.values()) == {"frameport-eval or its libraries changed"}
    assert project.report()["schema_version"] == 100
